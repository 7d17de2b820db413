//! Watches a launch until Claude Code has taken over. Before that, only its screen shows a dialog or a failure.

use std::time::{Duration, Instant};

use super::launch::stage;
use super::pane::{launch_file, tmux_error};
use super::setback;
use crate::board::prompt::slash_command;
use crate::board::{Card, CardId, Holder, Launch, LaunchStage, Step};
use crate::claude::screen;
use crate::config::LOCAL;
use crate::engine::Handle;
use crate::error::{Error, ErrorKind, Result};
use crate::host::tmux::{self, Server, Target};

const JOB_LIMIT: Duration = Duration::from_secs(60);
const COMMAND_LIMIT: Duration = Duration::from_secs(3);
const PROMPT_LIMIT: Duration = Duration::from_secs(15);
/// For a Claude Code that shows its input box, until its session file names the session.
const ANNOUNCEMENT_LIMIT: Duration = Duration::from_secs(30);
const INTERVAL: (Duration, Duration) = (Duration::from_millis(60), Duration::from_secs(1));

/// For a launch whose andon has died.
pub async fn recover(handle: Handle, id: CardId) -> Result<()> {
    let card = handle.find(id.to_string()).await?;
    let Some(launch) = &card.links.launch else { return Ok(()) };
    let outcome = if launch.session.is_some() || card.links.job.is_some() {
        until_over(&handle, &id, launch).await
    } else {
        let hint = "If the job did start, it has a card of its own.";
        Err(Error::new(ErrorKind::Unavailable, "andon stopped while Claude Code started the job", hint))
    };
    let Err(error) = outcome else { return Ok(()) };
    stage(&handle, &id, launch, LaunchStage::Over(setback(error))).await
}

/// For a command that will not stay: one look at the pane of a launch that nobody has been watching.
pub async fn catch_up(handle: &Handle, id: &CardId) -> Result<()> {
    let card = handle.find(id.to_string()).await?;
    let Some(launch) = card.links.launch.as_ref().filter(|launch| launch.session.is_some()) else { return Ok(()) };
    let Err(error) = watch(handle, id, launch, Stay::ForOneLook).await else { return Ok(()) };
    stage(handle, id, launch, LaunchStage::Over(setback(error))).await
}

pub async fn until_over(handle: &Handle, id: &CardId, launch: &Launch) -> Result<()> {
    watch(handle, id, launch, Stay::UntilOver).await
}

#[derive(PartialEq)]
enum Stay {
    ForOneLook,
    UntilOver,
}

async fn watch(handle: &Handle, id: &CardId, launch: &Launch, stay: Stay) -> Result<()> {
    let Some(session) = &launch.session else {
        let hint = "See `claude agents` before you start it again.";
        let lost = || Error::new(ErrorKind::Unavailable, "Claude Code started a job, whose files never appeared", hint);
        return handle.wait_until(id, JOB_LIMIT, |card| !launch.is_on(card)).await?.map(drop).ok_or_else(lost);
    };
    let (server, name, started) = (Server::default(), tmux::session_name(id, "claude"), Instant::now());
    let (mut ready_since, mut unannounced_since) = (None, None);
    loop {
        let pane = server.first_pane(&name).await.map_err(tmux_error)?;
        let card = handle.find(id.to_string()).await?;
        let pane = match pane {
            Some(pane) if !pane.is_dead => pane.target,
            ended => {
                _ = std::fs::remove_file(launch_file(handle, &name));
                return Err(failure(ended.map(|pane| pane.target)).await);
            }
        };
        if !launch.is_on(&card) {
            // It may have been stopped just as its pane was made.
            let was_stopped = card.choices.launch_error.is_some();
            return if was_stopped {
                server.kill_session(&name).await.map_err(tmux_error)
            } else {
                release(&pane).await
            };
        }
        let shown = pane.capture(&["-e"]).await.unwrap_or_default();
        // It announces itself once it is past the dialogs of its start. Any later one is the session's own.
        let session = session.clone();
        let runs = handle.read(move |engine| engine.state.runs(LOCAL, &session)).await?;
        let dialog = screen::start_up_dialog(&shown).filter(|_| !runs);
        let now_at = dialog.map_or(LaunchStage::Starting, |(reason, line)| LaunchStage::Asking(reason, line));
        if card.links.launch.as_ref().is_some_and(|known| known.stage != now_at) {
            _ = stage(handle, id, launch, now_at).await;
        }
        ready_since = ready_since.or_else(|| Some(Instant::now())).filter(|_| runs && screen::is_drawn(&shown));
        let is_unannounced = !runs && screen::InputBox::find(&shown).is_some();
        unannounced_since = unannounced_since.or_else(|| Some(Instant::now())).filter(|_| is_unannounced);
        if unannounced_since.is_some_and(|since| since.elapsed() >= ANNOUNCEMENT_LIMIT) {
            release(&pane).await?;
            let hint =
                format!("It still runs in the tmux session {name}. Check that it can write to its sessions folder.");
            return Err(Error::new(
                ErrorKind::Unavailable,
                "Claude Code started, but does not report this session",
                hint,
            ));
        }
        let patience = patience(&card, launch);
        let is_overdue = stay == Stay::ForOneLook && launch.at + patience < crate::engine::now();
        if ready_since.is_some_and(|since| is_overdue || since.elapsed() >= patience) {
            release(&pane).await?;
            return handle.step(id, Step::Arrived, None).await.map(drop);
        }
        if stay == Stay::ForOneLook {
            return Ok(());
        }
        let pause = (started.elapsed() / 30).clamp(INTERVAL.0, INTERVAL.1);
        handle.wait_until(id, pause, |card| !launch.is_on(card)).await?;
    }
}

/// How long to wait, once Claude Code is ready, for what should follow. A first prompt ends the launch by itself when
/// it reaches the transcript, but a hook may refuse it, and many commands leave no trace.
fn patience(card: &Card, launch: &Launch) -> Duration {
    match card.choices.task.as_ref().filter(|_| launch.is_first) {
        Some(task) if task.is_blank() => Duration::ZERO,
        Some(task) if slash_command(&task.prompt).is_some() => COMMAND_LIMIT,
        None if card.facts.seat.holder == Holder::Pane => Duration::ZERO,
        _ => PROMPT_LIMIT,
    }
}

/// From now on the pane closes when Claude Code ends.
pub async fn release(pane: &Target) -> Result<()> {
    pane.server.list(&["set-option", "-p", "-t", &pane.id, "remain-on-exit", "off"]).await.map(drop).map_err(tmux_error)
}

async fn failure(dead: Option<Target>) -> Error {
    let mut message = "Claude Code exited before it had started".to_owned();
    if let Some(pane) = dead {
        let words = screen::last_words(&pane.capture(&["-J", "-S", "-50"]).await.unwrap_or_default());
        _ = pane.server.run(&["kill-pane", "-t", &pane.id]).await;
        message.extend((!words.is_empty()).then(|| format!(": {words}")));
    }
    Error::new(ErrorKind::Unavailable, message, "Run `claude` in the project's folder to see what it needs.")
}
