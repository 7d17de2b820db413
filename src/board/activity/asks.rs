//! What waiting hooks add. An open ask comes before all other evidence, and an answer before files that lag behind it.

use std::time::Duration;

use super::session::working;
use super::{Activity, Phase, Thread};
use crate::board::observed::{Held, ProcessStatus};
use crate::board::{Reason, Time};

/// For this long after an answer, a file or a screen may still tell of its dialog.
const CLOSING_TIME: Duration = Duration::from_secs(2);

/// The files can tell of a dialog this long before its hook does.
const OPENING_TIME: Duration = Duration::from_secs(1);

const CANNOT_SEE_YES: &str = "This version of Claude Code does not report a Yes in its terminal. \
    If you gave one, the tool is running, and an answer from here does nothing.";

const HIDDEN_BY_NEXT: &str = "A second dialog hides a Yes in the terminal to the first. \
    If you gave one, the tool is running, and an answer from here does nothing.";

impl<'a> Thread<'a> {
    fn held(&self) -> impl Iterator<Item = &'a Held> + use<'a> {
        self.hooked.into_iter().flat_map(|hooked| &hooked.held)
    }

    /// Oldest first.
    pub fn open_asks(&self) -> impl Iterator<Item = &'a Held> {
        self.held().filter(|held| self.live_process().is_some() && !self.has_passed(held))
    }

    /// Those whose hooks go on waiting after the terminal has answered.
    pub fn passed_asks(&self) -> impl Iterator<Item = &'a Held> {
        self.held().filter(|held| self.has_passed(held))
    }

    fn has_passed(&self, held: &Held) -> bool {
        let own = self.live_process().filter(|process| process.pid == held.pid && held.hidden_until.is_none());
        own.is_some_and(|process| self.went_on(process, held.ask.asked_at, held.ask.agent.is_some()))
    }

    pub(super) fn asking(&self) -> Option<Activity> {
        let held = self.open_asks().next()?;
        let (ask, process) = (&held.ask, self.live_process()?);
        let evidence = "Its hook waits for an answer.";
        let mut activity =
            Activity::new(Phase::Blocked(ask.kind.reason()), evidence, ask.asked_at).with_detail(Some(&ask.detail));
        let is_watched = process.reports_dialogs
            || process.background
            || self.pane.is_some_and(|pane| pane.terminal.is_some())
            || held.hidden_until.is_some();
        let has_next = held.hidden_until.is_none() && self.open_asks().skip(1).any(|next| next.hidden_until.is_none());
        let doubt = if is_watched { has_next.then_some(HIDDEN_BY_NEXT) } else { Some(CANNOT_SEE_YES) };
        activity.caveat = doubt.filter(|_| ask.may_run_unseen()).map(str::to_owned);
        Some(activity)
    }

    /// Until its hook has spoken, a permission may turn out to be a gate, and nobody can say that no ask will come.
    pub(super) fn unless_opening(&self, activity: Activity, now: Time) -> Activity {
        let is_due = self.fresh_hooks().is_some_and(|(hooked, _)| hooked.tool.is_some()) && self.open_ask().is_none();
        let holds_until = activity.evidence.at.grace(OPENING_TIME, now).filter(|_| is_due);
        match activity.phase {
            _ if holds_until.is_none() => activity,
            Phase::Blocked(Reason::Permission) => Activity { holds_until, ..working(self, "A dialog is opening.") },
            Phase::Blocked(_) => Activity { holds_until, ..activity },
            _ => activity,
        }
    }

    pub(super) fn unless_answered(&self, activity: Activity, now: Time) -> Activity {
        let is_at_dialog = matches!(activity.phase, Phase::Blocked(reason) if reason != Reason::Trust);
        let answered = self.fresh_hooks().and_then(|(hooked, process)| Some((hooked.answered_at?, process)));
        let Some((at, process)) = answered.filter(|_| is_at_dialog && self.open_ask().is_none()) else {
            return activity;
        };
        let closes_at = at.grace(CLOSING_TIME, now).filter(|_| process.status != Some(ProcessStatus::Idle));
        if activity.evidence.at > at && closes_at.is_none() {
            return activity;
        }
        Activity { holds_until: closes_at, ..working(self, "Its ask was answered in andon.") }
    }
}
