//! Ends a turn, or a whole session.

use std::path::Path;
use std::time::{Duration, Instant};

use super::pane::{self, tmux_error};
use super::typing::{REDRAW, look_until};
use crate::board::{Card, CardId, Holder, LaunchStage, Setback, Step, Time, queue};
use crate::claude::command_line;
use crate::engine::Handle;
use crate::error::{Error, ErrorKind, Result};
use crate::host::process;
use crate::host::tmux::{self, Server, Target};

const END_LIMIT: Duration = Duration::from_secs(20);
const KEY_LIMIT: Duration = Duration::from_secs(4);
const ATTACH_LIMIT: Duration = Duration::from_secs(15);
const RETURN_LIMIT: Duration = Duration::from_millis(400);

/// Ends whatever runs the card, its launch included, and returns once the board has seen that.
pub async fn end_session(handle: &Handle, id: &CardId) -> Result<()> {
    let mut card = handle.find(id.to_string()).await?;
    if let Some(launch) = card.links.launch.clone() {
        let cause = Setback::new("It was stopped before Claude Code had started", "Try again when you are ready.");
        _ = handle.step(id, Step::Staged(LaunchStage::Over(cause)), None).await;
        if launch.session.is_some() && launch.has_left_andon() {
            end_pane(&tmux::session_name(id, "claude")).await?;
        }
        card = handle.find(id.to_string()).await?;
    }
    // Two terminals can run one session.
    while card.facts.live {
        let (seat, seen_at) = (card.facts.seat.clone(), card.facts.last_run_at.unwrap_or_default());
        end_holder(handle, &card).await?;
        if let Some(pid) = seat.pid() {
            await_exit(pid, seat.start_ticks(), seen_at).await?;
        }
        let (holder, process) = (seat.holder, seat.process);
        let has_gone = |now: &Card| !now.facts.live || (holder != Holder::Job && now.facts.seat.process != process);
        handle.wait_until(id, END_LIMIT, has_gone).await?.ok_or_else(still_runs)?;
        if let Some(key) = process {
            handle.step(id, Step::Exited(key), None).await?;
        }
        card = handle.find(id.to_string()).await?;
    }
    Ok(())
}

async fn end_holder(handle: &Handle, card: &Card) -> Result<()> {
    let seat = &card.facts.seat;
    if let Some(job) = card.links.job.as_ref().filter(|_| seat.holder == Holder::Job) {
        pane::run_to_end(&pane::claude(handle, Path::new("/"), command_line::stop_arguments(job)).await?).await?;
        // A key in such a pane would wake the job again.
        _ = pane::close_attachments(&card.id).await;
        return Ok(());
    }
    // The command that launched it may have left before it could do this.
    if let Ok(Some(own)) = Server::default().first_pane(&tmux::session_name(&card.id, "claude")).await {
        _ = super::follow::release(&own.target).await;
    }
    let refuse = |why: String| Error::new(ErrorKind::Conflict, why, "Close it in its own terminal.");
    let known = seat.pid().zip(seat.process.clone());
    let (pid, key) = known.ok_or_else(|| refuse("Its process is not known".to_owned()))?;
    handle.step(&card.id, Step::Stopping(key), None).await?;
    process::terminate(pid, seat.start_ticks(), card.facts.last_run_at.unwrap_or_default())
        .map_err(|cause| refuse(format!("Process {pid} could not be ended: {cause}")))
}

/// A process removes its session file well before it exits, and may even write it again.
async fn await_exit(pid: u32, start_ticks: Option<&str>, seen_at: Time) -> Result<()> {
    let started = Instant::now();
    while process::Liveness::default().is_alive(pid, start_ticks, seen_at) {
        if started.elapsed() > END_LIMIT {
            return Err(still_runs());
        }
        tokio::time::sleep(Duration::from_millis(20)).await;
    }
    Ok(())
}

/// For a Claude Code that has not announced itself yet, and so is known only by its pane.
async fn end_pane(name: &str) -> Result<()> {
    let server = Server::default();
    let (pane, seen_at) = (server.first_pane(name).await.map_err(tmux_error)?, crate::engine::now());
    server.kill_session(name).await.map_err(tmux_error)?;
    match pane.filter(|pane| !pane.is_dead) {
        Some(pane) => await_exit(pane.pid, None, seen_at).await,
        None => Ok(()),
    }
}

fn still_runs() -> Error {
    let hint = "Try again, or close it in its own terminal.";
    Error::new(ErrorKind::Unavailable, "Claude Code was asked to end, and still runs", hint)
}

pub async fn interrupt(handle: &Handle, card: &Card) -> Result<()> {
    // Until then there is no turn for Esc to end.
    handle.wait_until(&card.id, ATTACH_LIMIT, |card| !queue::awaits_first_prompt(card)).await?;
    pane::with_keyboard(handle, card, async |pane| press_escape(handle, card, pane).await).await
}

async fn press_escape(handle: &Handle, card: &Card, pane: &Target) -> Result<()> {
    let seat = &card.facts.seat;
    if seat.holder == Holder::Job {
        super::typing::await_drawing(pane, ATTACH_LIMIT).await?;
    }
    let had_draft =
        seat.at_dialog || look_until(pane, REDRAW, |_| true).await?.is_none_or(|input| !input.text.is_empty());
    let rests = |card: &Card| !card.facts.seat.is_busy && !card.facts.seat.at_dialog;
    // The first may only close a menu, or leave vim's insert mode.
    for _ in 0..2 {
        pane.press("Escape").await.map_err(tmux_error)?;
        if handle.wait_until(&card.id, KEY_LIMIT, rests).await?.is_some() {
            // Before any reply, Claude Code puts the prompt back in its box, where it would pass for a draft. It stays in
            // the conversation and in the box's history.
            if !had_draft && look_until(pane, RETURN_LIMIT, |input| !input.text.is_empty()).await?.is_some() {
                pane.press("C-c").await.map_err(tmux_error)?;
            }
            return Ok(());
        }
    }
    let hint = "A background subagent or a queued message may keep it busy. `andon stop CARD` ends the session.";
    Err(Error::new(ErrorKind::Conflict, "Esc was pressed, and Claude is still working", hint))
}
