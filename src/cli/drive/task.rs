//! `andon new` and `andon edit`.

use std::path::PathBuf;

use super::control::print;
use super::{driving, input, see_through};
use crate::api::Client;
use crate::api::wire::drive::NewCard;
use crate::board::{Edit, PermissionMode, Task};
use crate::cli::edit::Target;
use crate::cli::output::{Format, Outcome, clean};
use crate::cli::{Launcher, connect};
use crate::error::{Error, ErrorKind, Result};

#[derive(clap::Args)]
pub struct New {
    /// Start it at once
    #[arg(long)]
    start: bool,
    /// The folder to work in
    #[arg(long, value_name = "DIR", default_value = ".")]
    project: String,
    /// Run it whole on this other machine of your hub, or with `auto` on the least busy one
    #[arg(long, conflicts_with_all = ["remote", "images"])]
    machine: Option<String>,
    #[command(flatten)]
    options: Options,
    #[command(flatten)]
    format: Format,
    /// Without it, or with `-`, it is read from standard input
    prompt: Vec<String>,
}

#[derive(clap::Args)]
pub struct Rewrite {
    #[command(flatten)]
    target: Target,
    /// The folder to work in
    #[arg(long, value_name = "DIR")]
    project: Option<String>,
    #[command(flatten)]
    options: Options,
    /// Work in the project's own folder
    #[arg(long, conflicts_with_all = ["worktree", "worktree_name"])]
    no_worktree: bool,
    /// Run it in tmux
    #[arg(long, conflicts_with = "background")]
    no_background: bool,
    /// Run its shell commands on this machine
    #[arg(long, conflicts_with = "remote")]
    no_remote: bool,
    /// Remove its prompt
    #[arg(long, conflicts_with = "prompt")]
    no_prompt: bool,
    /// Remove the images that it has
    #[arg(long)]
    no_images: bool,
    /// Use the project's permission mode
    #[arg(long, conflicts_with = "permission_mode")]
    no_permission_mode: bool,
    /// The new prompt. With `-`, it is read from standard input
    prompt: Vec<String>,
}

#[derive(clap::Args)]
struct Options {
    /// Without it, the prompt's first line
    #[arg(long)]
    title: Option<String>,
    /// Work in a new git worktree
    #[arg(long)]
    worktree: bool,
    /// The same, with this name and not one from the title
    #[arg(long, value_name = "NAME")]
    worktree_name: Option<String>,
    /// Run it as a Claude Code background job, and not in tmux
    #[arg(long)]
    background: bool,
    /// Run its shell commands over SSH, on a server of `andon remote list`
    #[arg(long, value_name = "NAME")]
    remote: Option<String>,
    /// Claude goes on until this holds, such as "all tests pass"
    #[arg(long, value_name = "CONDITION")]
    goal: Option<String>,
    /// Without it, the project's model or Claude Code's own
    #[arg(long)]
    model: Option<String>,
    /// default, acceptEdits, plan, auto, dontAsk or bypassPermissions
    #[arg(long, value_name = "MODE")]
    permission_mode: Option<PermissionMode>,
    /// Add a PNG, JPEG, GIF or WebP file to the prompt
    #[arg(long = "image", value_name = "FILE")]
    images: Vec<PathBuf>,
}

impl Options {
    /// What is not given stays as it is in `task`.
    async fn apply(&self, client: &Client, task: Task) -> Result<Task> {
        Ok(Task {
            images: [task.images, input::images(client, &self.images).await?].concat(),
            goal: self.goal.clone().or(task.goal),
            worktree: self.worktree || task.worktree,
            worktree_name: self.worktree_name.clone().or(task.worktree_name),
            background: self.background || task.background,
            model: self.model.clone().or(task.model),
            permission_mode: self.permission_mode.or(task.permission_mode),
            remote: self.remote.clone().or(task.remote),
            prompt: task.prompt,
        })
    }
}

pub async fn create(arguments: New, launcher: &dyn Launcher) -> Outcome {
    let New { start, project, machine, options, format, prompt } = arguments;
    let (project, prompt) = (input::folder(&project)?, input::prompt(&prompt)?);
    driving(launcher, async |client| {
        let task = options.apply(client, Task { prompt, ..Task::default() }).await?;
        let card = client.create(&NewCard { project, title: options.title, task, start, machine }).await?;
        if card.team.is_some() {
            let hub = client.hub().await?.hub.map(|hub| hub.url).unwrap_or_default();
            let (news, place) = (if start { "is starting" } else { "was written down" }, clean(&card.machine));
            let link = clean(&format!("{hub}/cards/{}", card.id));
            let line = format!("“{}” {news} on {place}.\n{link}", clean(&card.title));
            return format.print(&card, |out| writeln!(out, "{line}")).map(|()| card);
        }
        let card = see_through(client, card).await?;
        print(&format, &card, if start { "was started" } else { "was written down" }).map(|()| card)
    })
    .await
}

pub async fn rewrite(arguments: Rewrite, launcher: &dyn Launcher) -> Outcome {
    let project = arguments.project.as_deref().map(input::folder).transpose()?;
    let prompt = (!arguments.prompt.is_empty()).then(|| input::written(&arguments.prompt)).transpose()?;
    // As an unset variable or a failed pipe gives it.
    if prompt.as_ref().is_some_and(|text| text.trim().is_empty()) {
        let hint = "Nothing was changed. `--no-prompt` removes the prompt.";
        return Err(Error::new(ErrorKind::Invalid, "The new prompt is empty", hint).into());
    }
    connect::with_client(launcher, Vec::new(), async |client| {
        let card = client.card(&arguments.target.card).await?;
        let old = card.task.unwrap_or_default();
        let kept = Task {
            prompt: if arguments.no_prompt { String::new() } else { prompt.unwrap_or(old.prompt) },
            images: if arguments.no_images { Vec::new() } else { old.images },
            worktree: old.worktree && !arguments.no_worktree,
            worktree_name: old.worktree_name.filter(|_| !arguments.no_worktree),
            background: old.background && !arguments.no_background,
            permission_mode: old.permission_mode.filter(|_| !arguments.no_permission_mode),
            remote: old.remote.filter(|_| !arguments.no_remote),
            ..old
        };
        let task = arguments.options.apply(client, kept).await?;
        let edit = Edit::EditTask { task, title: arguments.options.title, project };
        print(&arguments.target.format, &client.edit(card.id.as_str(), &edit).await?, "was changed")
    })
    .await
}
