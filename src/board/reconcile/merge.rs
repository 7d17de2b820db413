//! Makes one card of two, and keeps whatever a person chose on either.

use super::Pass;
use crate::board::draft::Draft;
use crate::board::github::{Origin, PullRequest};
use crate::board::{Card, CardId};

impl Pass<'_, '_> {
    /// Returns the card that remains: one that andon is at work on, and else one that people may already know.
    pub(super) fn merge(&mut self, first: &CardId, second: &CardId) -> CardId {
        let claim = |id| {
            let is_in_hand = self.draft.state.card(id).is_some_and(|card| card.current_operation().is_some());
            (is_in_hand, self.draft.original(id).is_some())
        };
        let (kept, dropped) = if claim(second) > claim(first) { (second, first) } else { (first, second) };
        self.merge_into(kept, dropped);
        kept.clone()
    }

    pub(super) fn merge_into(&mut self, kept: &CardId, dropped: &CardId) {
        let (Some(mut card), Some(other)) = (self.draft.copy(kept), self.draft.copy(dropped)) else { return };
        absorb(self.draft, &mut card, other);
        self.draft.put(card);
        self.stale.insert(kept.clone());
    }
}

/// Takes `other` off the board. The caller puts `card` back.
pub fn absorb(draft: &mut Draft, card: &mut Card, other: Card) {
    card.take_issue_of(&other);
    other.choices.former_titles.iter().for_each(|title| card.keep_former_title(title));
    if let Some(name) = other.choices.name.as_ref().filter(|_| card.choices.name.is_some()) {
        card.keep_former_title(name);
    }
    let links = &mut card.links;
    for link in other.links.sessions {
        if !links.session_ids().any(|id| id == link.id) {
            links.sessions.push(link);
        }
    }
    for pull_request in other.links.pull_requests {
        match links.pull_requests.iter_mut().find(|known| known.is_same(&pull_request)) {
            Some(known) => known.origin = known.origin.stronger(pull_request.origin),
            None if pull_request.origin != Origin::Person && card.choices.has_dismissed(&pull_request) => {}
            None => links.pull_requests.push(pull_request),
        }
    }
    let is_off_the_card = |dismissed: &PullRequest| !links.pull_requests.iter().any(|known| known.is_same(dismissed));
    card.choices.dismissed.extend(other.choices.dismissed);
    card.choices.dismissed.retain(is_off_the_card);
    links.job = links.job.take().or(other.links.job);
    links.base = links.base.take().or(other.links.base);
    links.given_worktree = links.given_worktree.take().or(other.links.given_worktree);
    links.prompt_branches.extend(other.links.prompt_branches);
    links.combined_folders.extend(other.links.combined_folders);
    links.has_had_terminals |= other.links.has_had_terminals;
    links.stopped.extend(other.links.stopped);
    links.checkpoints.extend(other.links.checkpoints);
    links.former_ids.extend(other.links.former_ids);
    links.imported.extend(other.links.imported);
    if draft.original(&other.id).is_some() {
        links.former_ids.push(other.id.clone());
        draft.change.merged.push((other.id.clone(), card.id.clone()));
    }
    let choices = &mut card.choices;
    choices.name = choices.name.take().or(other.choices.name);
    choices.pin = choices.pin.max(other.choices.pin);
    choices.muted |= other.choices.muted;
    choices.task = choices.task.take().or(other.choices.task);
    for prompt in other.choices.queue.prompts {
        choices.queue.push(prompt);
        choices.queue.halt = Some("Some of these prompts were written for another card.".to_owned());
    }
    card.facts.last_run_at = card.facts.last_run_at.max(other.facts.last_run_at);
    card.created_at = card.created_at.min(other.created_at);
    draft.remove(&other.id);
}
