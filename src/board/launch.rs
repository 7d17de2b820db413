//! A start or a resume, from the moment that it is stored until Claude Code has taken over.

use serde::{Deserialize, Serialize};

use super::activity::{Activity, Phase, Thread};
use super::world::World;
use super::{Card, Reason, Setback, Time};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Launch {
    /// `None` for a job, whose id Claude Code picks.
    pub session: Option<String>,
    /// It starts the card's work, and does not resume it.
    pub is_first: bool,
    pub at: Time,
    pub stage: LaunchStage,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum LaunchStage {
    Preparing,
    /// The project's set-up command runs.
    SettingUp,
    Starting,
    /// Its screen shows a dialog, with this line.
    Asking(Reason, String),
    /// It failed, unless the files show that the work did begin.
    Over(Setback),
}

impl Launch {
    /// Whether Claude Code, as opposed to andon, was last known to be at work on it.
    pub fn has_left_andon(&self) -> bool {
        !matches!(self.stage, LaunchStage::Preparing | LaunchStage::SettingUp)
    }

    /// What andon itself was doing ended with its process.
    pub(super) fn give_up_if_unfinished(&mut self) {
        if !self.has_left_andon() {
            self.stage = LaunchStage::Over(Setback::new("andon stopped in the middle of the launch", "Try again."));
        }
    }

    /// Whether this very launch still goes on.
    pub fn is_on(&self, card: &Card) -> bool {
        card.links.launch.as_ref().is_some_and(|launch| launch.at == self.at && launch.session == self.session)
    }

    pub(super) fn activity(&self) -> Activity {
        let (phase, evidence, detail) = match &self.stage {
            LaunchStage::Asking(reason, line) => {
                (Phase::Blocked(*reason), "Its tmux pane shows a dialog at start-up.", line.as_str())
            }
            LaunchStage::SettingUp => (Phase::Working, "andon is starting it.", "Running the set-up command…"),
            _ => (Phase::Working, "andon is starting it.", "Starting Claude Code…"),
        };
        Activity { detail: Some(detail.to_owned()), ..Activity::new(phase, evidence, self.at) }
    }
}

/// Ends the launch if the evidence says how it went.
pub(super) fn conclude(card: &mut Card, world: &World, now: Time) {
    let Some(launch) = &mut card.links.launch else { return };
    let thread = launch.session.as_deref().map(|id| Thread::of_session(world, id));
    // A process announces itself only once it is past its dialogs, and nobody may be watching its screen.
    if matches!(launch.stage, LaunchStage::Asking(..)) && thread.is_some_and(|thread| thread.is_live()) {
        launch.stage = LaunchStage::Starting;
    }
    let has_begun = match thread {
        Some(thread) => thread.turn().is_some_and(|turn| launch.is_first || turn.started_at > launch.at),
        None => !card.links.sessions.is_empty(),
    };
    if let LaunchStage::Over(cause) = &launch.stage
        && !has_begun
    {
        (card.choices.launch_error, card.choices.launch_failed_at) = (Some(cause.clone()), Some(now));
        // What was to go out at once must not surprise whoever resumes it later.
        card.choices.queue.prompts.iter_mut().for_each(|prompt| prompt.now = false);
        if launch.is_first {
            card.links.sessions.retain(|link| Some(&link.id) != launch.session.as_ref());
            card.links.job = None;
            card.choices.queue.remove(GOAL_PROMPT);
            card.choices.placement = None;
        }
    } else if !has_begun {
        return;
    }
    card.links.launch = None;
}

/// The id of the queued `/goal` that follows a first prompt.
pub const GOAL_PROMPT: &str = "goal";
