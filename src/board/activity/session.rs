//! The activity of a session, from its process and its transcript. No wait is ever inferred from elapsed time.

use std::time::Duration;

use super::{Activity, Phase, Thread};
use crate::board::observed::{Process, ProcessStatus, Stage};
use crate::board::{Reason, Time};

/// Under load, a prompt can reach the transcript this long before the status says busy. The times in the two files do
/// not tell which came first: a first prompt is dated before the idle status that it ends, and a short turn may be over
/// before its reply is written.
const STATUS_LAG: Duration = Duration::from_secs(2);

const CANNOT_SEE_DIALOGS: &str =
    "This version of Claude Code does not report permission dialogs, so it may be waiting. Hooks would tell.";

pub fn activity(thread: &Thread, now: Time) -> Activity {
    match thread.process {
        Some(process) if process.alive => live(thread, process, now),
        Some(process) if died_working(thread, process) => {
            let evidence = match process.pid {
                0 => "Its process is gone, and no hook said that its turn ended.".to_owned(),
                pid => format!("Process {pid} is gone, and its session file was left in the middle of a turn."),
            };
            let at = process.status_at.max(thread.active_at());
            Activity::new(Phase::Wrong(Reason::Crashed), evidence, at)
                .with_detail(Some("Claude Code died in the middle of a turn"))
        }
        _ if thread.is_live() => from_transcript(thread),
        _ => failure(thread).unwrap_or_else(|| {
            Activity::new(Phase::Closed, "The session was closed.", thread.active_at()).with_detail(said(thread))
        }),
    }
}

fn live(thread: &Thread, process: &Process, now: Time) -> Activity {
    if let Some(dialog) = dialog(thread, process) {
        return dialog;
    }
    let unannounced = thread.turn().filter(|turn| turn.stage == Stage::Running);
    let lag_ends = unannounced.and_then(|turn| turn.started_at.grace(STATUS_LAG, now));
    match process.status {
        _ if process.scripted && thread.turn().is_none() => working(thread, "A script has just started it."),
        None => from_transcript(thread),
        Some(ProcessStatus::Busy) if process.pid == 0 => match thread.turn() {
            // Old versions fire no hook on Esc.
            Some(turn) if turn.stage == Stage::Interrupted && turn.at > process.status_at => at_rest(thread),
            _ => working(thread, "A hook said that a turn began, and none that it ended."),
        },
        Some(ProcessStatus::Busy) => {
            let mut activity = working(thread, "Its session file says that it is busy.");
            let is_watched = thread.pane.is_some_and(|pane| pane.terminal.is_some()) || thread.fresh_hooks().is_some();
            if !process.reports_dialogs && !process.scripted && !is_watched && thread.tool().is_some() {
                activity.caveat = Some(CANNOT_SEE_DIALOGS.to_owned());
            }
            activity
        }
        Some(_) if lag_ends.is_some() => {
            Activity { holds_until: lag_ends, ..working(thread, "Its transcript has just had a prompt.") }
        }
        Some(_) => at_rest(thread),
    }
}

/// The dialog that a live process is stopped at.
pub(super) fn dialog(thread: &Thread, process: &Process) -> Option<Activity> {
    let ask = thread.open_ask();
    let tool = ask.or_else(|| thread.tool());
    let asks = tool.and_then(|tool| tool.asks);
    let on_screen =
        || tool.is_some_and(|tool| thread.pane.is_some_and(|pane| pane.dialog_for.as_ref() == Some(&tool.id)));
    let (reason, evidence) = match process.status {
        Some(ProcessStatus::Permission) => {
            (asks.unwrap_or(Reason::Permission), "Its session file says that it waits at a permission prompt.")
        }
        Some(ProcessStatus::Question) => (Reason::Question, "Its session file says that it needs input."),
        Some(ProcessStatus::Dialog) if tool.is_some() => {
            (asks.unwrap_or(Reason::Permission), "Its session file says that a dialog is open during a tool call.")
        }
        // A job's state file tells of its dialogs, and also of their end.
        _ if ask.is_some() && !process.background => (asks?, "A hook said that a dialog opened."),
        Some(ProcessStatus::Idle | ProcessStatus::Dialog) => return None,
        _ if on_screen() => (asks.unwrap_or(Reason::Permission), "Its tmux pane shows a permission dialog."),
        _ => (thread.tool()?.asks?, "It is at a call that only a person can answer."),
    };
    let at = process.status_at.max(tool.map(|tool| tool.at).unwrap_or_default());
    Some(Activity::new(Phase::Blocked(reason), evidence, at).with_detail(tool.map(|tool| tool.label.as_str())))
}

pub(super) fn working(thread: &Thread, evidence: &str) -> Activity {
    let open_turn = thread.turn().filter(|turn| turn.stage.is_open());
    let detail = thread.tool().map(|tool| tool.label.as_str()).or_else(|| open_turn?.said.as_deref());
    let at = thread.active_at().max(thread.live_process().map(|process| process.status_at).unwrap_or_default());
    Activity::new(Phase::Working, evidence, at).with_detail(detail)
}

/// For something live that gives no status of its own.
fn from_transcript(thread: &Thread) -> Activity {
    let started = thread.process.map(|process| process.started_at).unwrap_or_default();
    match thread.turn() {
        Some(turn) if turn.stage == Stage::Running && turn.at >= started => {
            working(thread, "It is live, and its transcript is in the middle of a turn.")
        }
        _ => at_rest(thread),
    }
}

fn at_rest(thread: &Thread) -> Activity {
    if thread.running_subagents().any(|agent| agent.background) {
        return working(thread, "A background subagent is still running.");
    }
    if let Some(failure) = failure(thread) {
        return failure;
    }
    let Some(turn) = thread.turn() else {
        return Activity::new(
            Phase::Idle,
            "It is open, and has had no prompt since it was started or cleared.",
            thread.active_at(),
        );
    };
    let activity = match turn.stage {
        Stage::Interrupted => Activity::new(Phase::Interrupted, "Its last turn was interrupted.", turn.at),
        Stage::Running => {
            let at = turn.at.max(thread.process.map(|process| process.status_at).unwrap_or_default());
            Activity::new(Phase::Interrupted, "It is idle, and its last turn never finished.", at)
        }
        _ => Activity::new(Phase::Idle, "Its last turn ended, and it is idle.", turn.at),
    };
    activity.with_detail(said(thread))
}

pub(super) fn failure(thread: &Thread) -> Option<Activity> {
    let turn = thread.turn()?;
    let Stage::Failed(reason) = turn.stage else { return None };
    Some(Activity::new(Phase::Wrong(reason), "Its last turn ended in an API error.", turn.at).with_detail(said(thread)))
}

pub(super) fn said<'a>(thread: &Thread<'a>) -> Option<&'a str> {
    thread.turn()?.said.as_deref()
}

/// A stale file says nothing once a later run of the session has ended in good order.
fn died_working(thread: &Thread, process: &Process) -> bool {
    let was_working = !matches!(process.status, None | Some(ProcessStatus::Idle | ProcessStatus::Dialog));
    was_working && !thread.session.is_some_and(|session| session.signed_off)
}
