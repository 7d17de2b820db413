//! Starts or resumes a card. The launch is stored first, with the session's id, so that its files can only join this card.

use std::path::{Path, PathBuf};

use super::{follow, images, pane, prompts, setback};
use crate::board::prompt::with_template;
use crate::board::{Card, CardId, Launch, LaunchStage, Request, Step};
use crate::claude::command_line::{self, Opening, Run};
use crate::config::Project;
use crate::engine::audit::Occasion;
use crate::engine::{Handle, gates, kept, remotes, worktrees};
use crate::error::{Error, ErrorKind, Result};
use crate::host::tmux::{self, Server};

/// To be called within an operation, on a card that is not running. It returns once the launch is stored, and the rest
/// shows on the card: `links.launch` while it lasts, and `launch_error` if it fails.
pub async fn launch(handle: &Handle, id: &CardId, request: Request, occasion: Occasion) -> Result<()> {
    let card = handle.find(id.to_string()).await?;
    let project = handle.config().await?.project(Path::new(card.links.project.as_deref().unwrap_or_default()));
    let (run, goal) = plan(handle, &card, &project)?;
    let (session, is_first) = match &run.opening {
        Opening::Session(id) => (Some(id.clone()), true),
        Opening::Resume(id) => (Some(id.clone()), false),
        Opening::Job => (None, true),
    };
    // A checkpoint has used its request up.
    let unused = (occasion != Occasion::Checkpoint).then(|| request.clone());
    handle.step(id, Step::Launching { session, is_first, goal }, unused).await?;
    let Some(launch) = handle.find(id.to_string()).await?.links.launch.clone() else { return Ok(()) };
    let handle = handle.clone();
    tokio::spawn(async move {
        let outcome = async {
            begin(&handle, &card, &launch, &run, &(request, occasion)).await?;
            follow::until_over(&handle, &card.id, &launch).await
        };
        match outcome.await {
            Ok(()) => _ = prompts::send_goal(&handle, &card.id).await,
            Err(error) => _ = stage(&handle, &card.id, &launch, LaunchStage::Over(setback(error))).await,
        }
    });
    Ok(())
}

/// Also gives the command that sets the goal, if that must follow the first prompt.
fn plan(handle: &Handle, card: &Card, project: &Project) -> Result<(Run, Option<String>)> {
    // A session that was started elsewhere is not given the project's mode behind its owner's back.
    let task = card.choices.task.as_ref();
    let model = task.and_then(|task| task.model.clone().or_else(|| project.model.clone()));
    let permission_mode = task.and_then(|task| task.permission_mode.or(project.permission_mode));
    let run = |opening, name, prompt| Run { opening, name, model, permission_mode, prompt };
    if let Some(session) = &card.facts.seat.resumable {
        return Ok((run(Opening::Resume(session.clone()), None, String::new()), None));
    }
    let task = task.cloned().unwrap_or_default();
    let text = with_template(project.template.as_deref().unwrap_or_default(), &task.prompt);
    let mut prompt = command_line::as_input(&text, &images::paths(&handle.places, &task.images)?);
    let mut goal = task.goal.as_deref().map(command_line::goal_command);
    if prompt.is_empty() {
        prompt = goal.take().unwrap_or_default();
    }
    // A card holds one job, so a second start is in tmux, as a resume is.
    let opening = if task.background && card.is_planned() {
        Opening::Job
    } else {
        Opening::Session(uuid::Uuid::new_v4().to_string())
    };
    Ok((run(opening, card.choices.name.clone(), prompt), goal))
}

/// `card` is as it was before the launch.
async fn begin(handle: &Handle, card: &Card, launch: &Launch, run: &Run, cause: &(Request, Occasion)) -> Result<()> {
    // The daemon restarts a crashed job by itself, and would then share the session with the resumed one.
    if let Some(job) = card.links.job.as_ref().filter(|_| card.has_crashed()) {
        _ = pane::run_to_end(&pane::claude(handle, Path::new("/"), command_line::stop_arguments(job)).await?).await;
    }
    let mut claude = pane::claude(handle, &folder(handle, card).await?, run.arguments()).await?;
    remotes::equip(handle, card, &mut claude).await?;
    if let Opening::Resume(session) = &run.opening {
        kept::restore(handle, session).await?;
    }
    stage(handle, &card.id, launch, LaunchStage::Starting).await?;
    handle.audit_launch(&card.id, cause, run, &claude).await?;
    gates::keep_up(handle).await;
    if run.opening == Opening::Job {
        let printed = pane::run_to_end(&claude).await?;
        let job = command_line::started_job(&printed).ok_or_else(|| {
            let message = format!("Claude Code started no job: {}", crate::board::text::one_line(&printed, 300));
            Error::new(ErrorKind::Unavailable, message, "Start it in tmux instead, or update Claude Code.")
        })?;
        handle.step(&card.id, Step::JobStarted(job), None).await?;
        gates::keep_up(handle).await;
        return Ok(());
    }
    let name = tmux::session_name(&card.id, "claude");
    free_name(&name).await.map_err(pane::tmux_error)?;
    pane::run_in_tmux(handle, &name, &claude, true).await.map(drop)
}

async fn folder(handle: &Handle, card: &Card) -> Result<PathBuf> {
    if worktrees::is_wanted(card) {
        let name = card.choices.task.as_ref().and_then(|task| task.worktree_name.as_deref());
        return worktrees::provide(handle, card, name, None).await;
    }
    let dir = PathBuf::from(card.dir().unwrap_or_default());
    if tokio::fs::metadata(&dir).await.is_ok_and(|found| found.is_dir()) {
        return Ok(dir);
    }
    let hint = if card.is_planned() { "Give the task another project." } else { "Make that folder again." };
    Err(Error::new(ErrorKind::Conflict, format!("The folder {} no longer exists", dir.display()), hint))
}

/// A session of this name may still hold a person's shell, or a conversation that was branched off.
async fn free_name(name: &str) -> std::result::Result<(), crate::host::RunError> {
    let server = Server::default();
    if let Some(pane) = server.first_pane(name).await?.filter(|pane| pane.is_dead) {
        server.list(&["kill-pane", "-t", &pane.target.id]).await?;
    }
    if let Some(pane) = server.first_pane(name).await? {
        let other = format!("claude-{}", pane.target.id.trim_start_matches('%'));
        server.list(&["rename-session", "-t", &server.session(name).id, &other]).await?;
    }
    Ok(())
}

/// Refused if this launch is over, even though another may have begun.
pub async fn stage(handle: &Handle, card: &CardId, launch: &Launch, stage: LaunchStage) -> Result<()> {
    if !launch.is_on(&*handle.find(card.to_string()).await?) {
        return Err(Error::new(ErrorKind::Conflict, "The launch was stopped", "Start it again."));
    }
    handle.step(card, Step::Staged(stage), None).await.map(drop)
}
