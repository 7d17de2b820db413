//! A card in a few words, as the tables, the printed board and the terminal board all give it.

use crate::api::wire::Card;
use crate::board::github::{Issue, IssueState};
use crate::board::{DiffSize, PullRequestState};

/// `card_`, five characters of time and enough of the rest to tell cards apart.
pub const SHORT_ID: usize = 15;

pub fn mark(card: &Card) -> char {
    match (card.needs_you, card.pinned) {
        (true, _) => '●',
        (_, true) => '▲',
        _ => ' ',
    }
}

/// A few words on each thing that only some cards have.
pub fn notes(card: &Card) -> Vec<String> {
    let (prompts, pause) = (card.queue.prompts.len(), if card.queue.paused.is_some() { ", paused" } else { "" });
    let notes = [
        card.issue.as_ref().map(|issue| format!("issue #{}{}", issue.number, issue_state(issue))),
        card.launch_error.is_some().then(|| "launch failed".to_owned()),
        card.pull_requests.iter().max_by_key(|pr| pr.may_be_open()).map(|pr| match pr.state {
            PullRequestState::Unknown => format!("#{}", pr.number),
            _ => format!("#{} {}", pr.number, pr.summary()),
        }),
        card.goal.as_ref().map(|goal| if goal.met { "goal met" } else { "goal set" }.to_owned()),
        (prompts > 0).then(|| format!("{prompts} to send{pause}")),
        card.diff.as_ref().filter(|diff| diff.added + diff.removed > 0).map(diff_size),
    ];
    notes.into_iter().flatten().collect()
}

pub fn issue_state(issue: &Issue) -> &'static str {
    if issue.state == IssueState::Closed { " (closed)" } else { "" }
}

pub fn diff_size(diff: &DiffSize) -> String {
    format!("+{} -{}", diff.added, diff.removed)
}

/// The parts that are not empty, with a dot between them.
pub fn joined(parts: impl IntoIterator<Item = Option<String>>) -> String {
    parts.into_iter().flatten().filter(|part| !part.is_empty()).collect::<Vec<_>>().join(" · ")
}
