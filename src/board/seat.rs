//! What it takes to act on a card's session: who runs it, where, and whether it is listening.

use serde::{Deserialize, Serialize};

use super::activity::{Activity, Phase, Thread};
use super::observed::{ProcessStatus, Stage};
use super::{Reason, Time};

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Seat {
    /// The newest session that has a conversation to go on from.
    pub resumable: Option<String>,
    /// Where that session must be resumed.
    pub dir: Option<String>,
    pub holder: Holder,
    /// The key of the process that speaks for the card.
    pub process: Option<String>,
    pub is_busy: bool,
    /// Enter would answer something.
    pub at_dialog: bool,
    /// What a person should see before more prompts follow, and when it happened.
    pub trouble: Option<(Trouble, Time)>,
    /// When a prompt last reached a transcript, or Claude Code's own queue.
    pub heard_at: Option<Time>,
    /// Its conversation was a job's, and has since been taken up in a terminal.
    pub has_left_job: bool,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Holder {
    #[default]
    Nobody,
    Pane,
    Job,
    /// A person's terminal or editor, outside tmux.
    Terminal,
    /// A script, or something that only hooks tell of.
    Program,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Trouble {
    RateLimit,
    Error,
    Interrupt,
    Question,
}

impl Seat {
    /// `None` also for a process that only hooks tell of.
    pub fn pid(&self) -> Option<u32> {
        self.process.as_ref()?.split(':').next()?.parse().ok().filter(|pid| *pid != 0)
    }

    /// With the pid, it tells the process from any later one.
    pub fn start_ticks(&self) -> Option<&str> {
        Some(self.process.as_ref()?.split_once(':')?.1).filter(|ticks| ticks.parse::<u64>().is_ok())
    }

    /// `threads` are oldest first.
    pub(super) fn read(threads: &[Thread], leader: &Thread, activity: &Activity) -> Self {
        let conversations = threads.iter().chain([leader]).filter(|thread| thread.turn().is_some());
        let resumable = conversations.filter_map(|thread| thread.session).rfind(|session| !session.only_in_hooks);
        let process = leader.live_process();
        let is_idle = process.is_some_and(|process| process.status == Some(ProcessStatus::Idle));
        let has_ended = leader.turn().is_none_or(|turn| turn.stage != Stage::Running);
        // A resumed process dates its status anew, which must not make old trouble newer than a prompt that answers it.
        let resumed_at =
            process.map(|process| process.started_at).filter(|at| leader.turn().is_some_and(|turn| turn.at < *at));
        let trouble_at = activity.evidence.at.min(resumed_at.unwrap_or(activity.evidence.at));
        let is_new_job = leader.job.is_some() && leader.turn().is_none();
        Self {
            resumable: resumable.map(|session| session.id.clone()),
            dir: resumable.and_then(|session| session.dir.clone()).or_else(|| Some(leader.dir()?.to_owned())),
            holder: holder(leader),
            process: process.map(|process| process.key.clone()),
            is_busy: activity.phase == Phase::Working,
            // A job also counts as blocked when its reply merely ends in a question, or it has had no prompt.
            at_dialog: matches!(activity.phase, Phase::Blocked(_)) && !(has_ended && (is_idle || is_new_job)),
            trouble: trouble(leader, activity.phase).map(|trouble| (trouble, trouble_at)),
            has_left_job: leader.job.is_some() && leader.ruling_job().is_none(),
            heard_at: threads.iter().filter_map(|thread| thread.session?.heard_at).max(),
        }
    }
}

fn trouble(thread: &Thread, phase: Phase) -> Option<Trouble> {
    Some(match phase {
        Phase::Wrong(Reason::RateLimit) => Trouble::RateLimit,
        Phase::Wrong(_) => Trouble::Error,
        Phase::Interrupted => Trouble::Interrupt,
        Phase::Closed if thread.turn()?.stage == Stage::Interrupted => Trouble::Interrupt,
        Phase::Blocked(Reason::Question) => Trouble::Question,
        Phase::Idle | Phase::Closed if thread.turn()?.ends_in_question => Trouble::Question,
        _ => return None,
    })
}

fn holder(thread: &Thread) -> Holder {
    match thread.live_process() {
        _ if !thread.is_live() => Holder::Nobody,
        None => Holder::Job,
        Some(process) if process.background => Holder::Job,
        Some(process) if process.scripted || process.pid == 0 => Holder::Program,
        Some(process) if thread.pane.map_or(&process.terminal, |pane| &pane.terminal).is_some() => Holder::Pane,
        Some(_) => Holder::Terminal,
    }
}
