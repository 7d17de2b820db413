//! What hooks add to the files. They count only while they are ahead, since some endings fire no hook at all.

use super::Thread;
use crate::board::observed::{Hooked, Process, ProcessStatus, Tool};

impl<'a> Thread<'a> {
    /// What the hooks of the live process said.
    pub(super) fn fresh_hooks(&self) -> Option<(&'a Hooked, &'a Process)> {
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
        let status_went_on = process.status_at > ask.at
            && match process.status {
                Some(ProcessStatus::Idle) => true,
                Some(ProcessStatus::Busy) => process.reports_dialogs,
                _ => false,
            };
        let transcript_went_on = self.turn().is_some_and(|turn| turn.at > ask.at && turn.tool.is_none());
        let was_seen_answered = self.pane.is_some_and(|pane| pane.answered >= Some(ask.at));
        (!(status_went_on || (transcript_went_on && !hooked.subagent_asks) || was_seen_answered)).then_some(ask)
    }

    pub fn count_subagents(&self, is_working: bool) -> u32 {
        let hooked = self.fresh_hooks().filter(|_| is_working).map_or(0, |(hooked, _)| hooked.subagents);
        hooked.max(self.running_subagents().count() as u32)
    }
}
