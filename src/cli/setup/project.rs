//! `andon project`.

use std::io::{self, Write};
use std::path::Path;

use unicode_width::UnicodeWidthStr;

use crate::api::Client;
use crate::api::wire::setup::{Project, ProjectChange};
use crate::board::text::printable;
use crate::cli::output::{BOLD, DIM, Format, Outcome, clean, fit};
use crate::cli::{Launcher, connect};
use crate::config::project_path;
use crate::error::{Error, ErrorKind, Result};

const MAX_NAME_WIDTH: usize = 32;

#[derive(clap::Subcommand)]
pub enum Command {
    /// List this machine's projects, the last active first
    List(Format),
    /// Add a project, or change its settings. An empty value clears one
    Set(Box<Change>),
    /// Take a project's settings out of the config. Its folder and its cards stay
    Remove {
        /// Its folder or its name
        project: String,
        #[command(flatten)]
        format: Format,
    },
}

#[derive(clap::Args)]
pub struct Change {
    /// Its folder or its name
    project: String,
    /// What the board calls it
    #[arg(long)]
    name: Option<String>,
    /// Keep its cards off the board
    #[arg(long, conflicts_with = "show")]
    hide: bool,
    /// Put its cards on the board again
    #[arg(long)]
    show: bool,
    /// Send no notifications for its cards
    #[arg(long, conflicts_with = "unmute")]
    mute: bool,
    /// Send notifications for its cards again
    #[arg(long)]
    unmute: bool,
    /// Whether copies of its transcripts are kept
    #[arg(long, value_name = "BOOL", value_parser = clap::builder::BoolishValueParser::new())]
    keep_history: Option<bool>,
    /// Wraps each first prompt, which takes the place of {prompt}
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    template: Option<String>,
    /// The model for its tasks
    #[arg(long)]
    model: Option<String>,
    /// The permission mode for its tasks
    #[arg(long, value_name = "MODE")]
    permission_mode: Option<String>,
    /// A file to copy into each new worktree. Repeat it for each; together they replace the list
    #[arg(long, value_name = "FILE")]
    copy: Option<Vec<String>>,
    /// A shell command to run in each new worktree
    #[arg(long, value_name = "COMMAND")]
    setup: Option<String>,
    /// Which of its GitHub issues come to Backlog. An empty search brings none [default: "assignee:@me is:open"]
    #[arg(long, value_name = "SEARCH", allow_hyphen_values = true)]
    issue_search: Option<String>,
    /// Makes an issue's prompt, with {number}, {title}, {body}, {url}, {repo}, {labels} and {author}
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    issue_template: Option<String>,
    #[command(flatten)]
    format: Format,
}

pub async fn run(command: Command, launcher: &dyn Launcher) -> Outcome {
    connect::with_client(launcher, Vec::new(), async |client| match command {
        Command::List(format) => {
            let projects = client.projects().await?;
            format.print(&projects, |out| list(out, &projects))
        }
        Command::Set(change) => {
            let Change {
                project,
                name,
                hide,
                show,
                mute,
                unmute,
                keep_history,
                template,
                model,
                permission_mode,
                copy,
                setup,
                issue_search,
                issue_template,
                format,
            } = *change;
            let (path, hidden) = (path_of(client, &project).await?, (hide || show).then_some(hide));
            let muted = (mute || unmute).then_some(mute);
            let change = ProjectChange {
                path,
                name,
                hidden,
                muted,
                keep_history,
                template,
                model,
                permission_mode,
                copy,
                setup,
                issue_search,
                issue_template,
            };
            let project = client.set_project(&change).await?;
            format.print(&project, |out| describe(out, &project))
        }
        Command::Remove { project, format } => {
            let project = client.remove_project(path_of(client, &project).await?).await?;
            format.print(&project, |out| writeln!(out, "{} has no settings now", clean(&project.path)))
        }
    })
    .await
}

/// A project's name comes before a folder of that name, which `./` still reaches.
async fn path_of(client: &Client, given: &str) -> Result<String> {
    if given.trim().is_empty() {
        return Err(Error::new(ErrorKind::Invalid, "No project was named", "Give its folder, or . for this one."));
    }
    let mut named = client.projects().await?;
    named.retain(|project| project.name.to_lowercase() == given.trim().to_lowercase());
    match &named[..] {
        [] => Ok(project_path(given, Path::new(".")).display().to_string()),
        [project] => Ok(project.path.clone()),
        [one, other, ..] => {
            let hint = format!("Give its folder, such as {} or {}.", one.path, other.path);
            Err(Error::new(ErrorKind::Conflict, format!("{} projects are named “{given}”", named.len()), hint))
        }
    }
}

fn list(out: &mut dyn Write, projects: &[Project]) -> io::Result<()> {
    if projects.is_empty() {
        return writeln!(out, "There are no projects yet. `andon project set DIR` adds one.");
    }
    let width = projects.iter().map(|project| project.name.width()).max().unwrap_or(0).min(MAX_NAME_WIDTH);
    for project in projects {
        let cards = if project.cards == 1 { "card " } else { "cards" };
        let notes = [
            (project.settings.hidden, " (hidden)"),
            (project.settings.muted, " (muted)"),
            (!project.exists, " (missing)"),
        ];
        let notes: String = notes.into_iter().filter_map(|(holds, note)| holds.then_some(note)).collect();
        let (name, path) = (fit(&project.name, width), clean(&project.path));
        writeln!(out, "{name}  {:>3} {cards}  {DIM}{path}{notes}{DIM:#}", project.cards)?;
    }
    Ok(())
}

fn describe(out: &mut dyn Write, project: &Project) -> io::Result<()> {
    writeln!(out, "{BOLD}{}{BOLD:#} {DIM}{}{DIM:#}", clean(&project.name), clean(&project.path))?;
    let settings = project.settings.clone();
    let rows = [
        ("Hidden", settings.hidden.then(|| "yes".to_owned())),
        ("Muted", settings.muted.then(|| "yes".to_owned())),
        ("Keep history", (!project.keeps_history).then(|| "no".to_owned())),
        ("Template", settings.template),
        ("Model", settings.model),
        ("Permission mode", settings.permission_mode.map(|mode| mode.name().to_owned())),
        ("Copy", Some(settings.copy.join(", ")).filter(|files| !files.is_empty())),
        ("Set-up", settings.setup),
        ("Issue search", settings.issue_search.map(|search| if search.is_empty() { "off".to_owned() } else { search })),
        ("Issue template", settings.issue_template),
    ];
    let mut set = rows.into_iter().filter_map(|(label, value)| Some((label, value?)));
    set.try_for_each(|(label, value)| {
        writeln!(out, "  {DIM}{label:<16}{DIM:#} {}", printable(&value).replace('\n', &format!("\n{:19}", "")))
    })
}
