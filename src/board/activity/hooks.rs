//! What hooks add to the files. They count only while they are ahead, since some endings fire no hook at all.

use super::Thread;
use crate::board::Time;
use crate::board::observed::{Hooked, Process, ProcessStatus, Tool};

impl<'a> Thread<'a> {
    /// What the hooks of the live process said.
    pub fn fresh_hooks(&self) -> Option<(&'a Hooked, &'a Process)> {
        self.hooked.zip(self.live_process()).filter(|(hooked, process)| hooked.at >= process.started_at)
    }

    /// A call that the transcript does not show yet.
    pub(super) fn hooked_tool(&self) -> Option<&'a Tool> {
        let (hooked, process) = self.fresh_hooks()?;
        let tool = hooked.tool.as_ref().filter(|tool| tool.at >= process.started_at)?;
        let has_rested = process.status == Some(ProcessStatus::Idle) && process.status_at > tool.at;
        (!has_rested && self.turn().is_none_or(|turn| turn.at <= tool.at)).then_some(tool)
    }

    /// The dialog that a hook announced, unless something shows that it has closed. Neither Yes nor, on old versions,
    /// No fires a hook.
    pub(super) fn open_ask(&self) -> Option<&'a Tool> {
        let (hooked, process) = self.fresh_hooks()?;
        let ask = hooked.ask.as_ref().filter(|ask| ask.at >= process.started_at)?;
        (!self.went_on(process, ask.at, hooked.subagent_asks)).then_some(ask)
    }

    /// Whether something shows that the dialog which opened at this time has closed.
    pub(super) fn went_on(&self, process: &Process, asked_at: Time, by_subagent: bool) -> bool {
        let status_went_on = process.status_at > asked_at
            && match process.status {
                Some(ProcessStatus::Idle) => true,
                Some(ProcessStatus::Busy) => process.reports_dialogs,
                _ => false,
            };
        let transcript_went_on = self.turn().is_some_and(|turn| turn.at > asked_at && turn.tool.is_none());
        let was_seen_answered = self.pane.is_some_and(|pane| pane.answered >= Some(asked_at));
        status_went_on || (transcript_went_on && !by_subagent) || was_seen_answered
    }

    pub fn count_subagents(&self, is_working: bool) -> u32 {
        let hooked = self.fresh_hooks().filter(|_| is_working).map_or(0, |(hooked, _)| hooked.subagents);
        hooked.max(self.running_subagents().count() as u32)
    }
}
