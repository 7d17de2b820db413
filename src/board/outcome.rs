//! Whether a card's work has come to rest, and how. Its column cannot tell: a move by hand hides the work, and a card
//! passes through Waiting between two queued prompts.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::activity::Phase;
use super::seat::Trouble;
use super::{Card, queue};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum WorkOutcome {
    /// Its turn or its session ended, and no prompt is left.
    Finished,
    /// It needs an answer, or has prompts that only a person can set going.
    Blocked,
    /// Its launch or its last turn went wrong, or that turn was interrupted.
    Failed,
}

pub fn outcome(card: &Card) -> Option<WorkOutcome> {
    let (facts, prompts) = (&card.facts, &card.choices.queue.prompts);
    let is_typed_into = !facts.seat.at_dialog && prompts.iter().any(|prompt| prompt.sending);
    let went_wrong = facts.seat.trouble.is_some_and(|(trouble, _)| trouble != Trouble::Question);
    match facts.activity.phase {
        _ if is_typed_into || queue::due(card).is_some() => None,
        _ if card.is_blocked() => Some(WorkOutcome::Blocked),
        _ if card.current_operation().is_some() => None,
        _ if card.choices.launch_error.is_some() && !facts.live => Some(WorkOutcome::Failed),
        Phase::NotStarted | Phase::Working => None,
        Phase::Idle if facts.live && facts.queued > 0 => None,
        _ if went_wrong => Some(WorkOutcome::Failed),
        Phase::Blocked(_) => Some(WorkOutcome::Blocked),
        _ if !prompts.is_empty() => Some(WorkOutcome::Blocked),
        _ => Some(WorkOutcome::Finished),
    }
}

#[cfg(test)]
mod tests {
    use super::WorkOutcome::{Blocked, Failed, Finished};
    use super::*;
    use crate::board::{Holder, Operation, QueuedPrompt, Reason, Setback, Time};

    fn of(phase: Phase, change: impl FnOnce(&mut Card)) -> Option<WorkOutcome> {
        let mut card = Card::default();
        (card.facts.live, card.facts.seat.holder, card.facts.activity.phase) = (true, Holder::Pane, phase);
        change(&mut card);
        outcome(&card)
    }

    /// With one prompt in its queue.
    fn of_queued(phase: Phase, change: impl FnOnce(&mut Card)) -> Option<WorkOutcome> {
        of(phase, |card| {
            card.choices.queue.prompts.push(QueuedPrompt::default());
            change(card);
        })
    }

    #[test]
    fn work_rests_only_when_nothing_will_follow_by_itself() {
        assert_eq!(of(Phase::Idle, |_| {}), Some(Finished));
        assert_eq!(of(Phase::Idle, |card| card.facts.queued = 1), None);
        assert_eq!(of(Phase::Closed, |card| card.operation = Some(Operation::Resuming)), None);
        assert_eq!(of_queued(Phase::Idle, |_| {}), None);
        assert_eq!(of_queued(Phase::Idle, |card| card.choices.queue.prompts[0].sending = true), None);
        // A job whose reply ends in a question takes the next prompt as its answer.
        assert_eq!(of_queued(Phase::Blocked(Reason::Question), |_| {}), None);
    }

    #[test]
    fn prompts_that_cannot_go_out_need_a_person() {
        assert_eq!(of_queued(Phase::Idle, |card| card.choices.queue.halt = Some(String::new())), Some(Blocked));
        assert_eq!(of_queued(Phase::Idle, |card| card.choices.queue.prompts[0].held = true), Some(Blocked));
        assert_eq!(of_queued(Phase::Idle, |card| card.facts.seat.holder = Holder::Terminal), Some(Blocked));
        let at_dialog =
            |card: &mut Card| (card.facts.seat.at_dialog, card.choices.queue.prompts[0].sending) = (true, true);
        assert_eq!(of_queued(Phase::Blocked(Reason::Permission), at_dialog), Some(Blocked));
    }

    #[test]
    fn trouble_counts_until_a_later_prompt_answers_it() {
        let (error, at) = (Phase::Wrong(Reason::Error), Time::from_millis);
        let queued_at = |millis| {
            of_queued(error, |card| {
                card.facts.seat.trouble = Some((Trouble::Error, at(2)));
                card.choices.queue.prompts[0].queued_at = at(millis);
            })
        };
        assert_eq!((queued_at(1), queued_at(3)), (Some(Failed), None));
        let not_launched = |card: &mut Card| {
            (card.facts.live, card.choices.launch_error) = (false, Some(Setback::new("No tmux", "Install it.")));
        };
        assert_eq!(of(Phase::NotStarted, not_launched), Some(Failed));
    }
}
