//! Makes one card of two, and keeps whatever a person chose on either.

use super::Pass;
use crate::board::CardId;

impl Pass<'_, '_> {
    /// Returns the card that remains: one that people may already know, before one made just now.
    pub(super) fn merge(&mut self, first: &CardId, second: &CardId) -> CardId {
        let is_new = |id| self.draft.original(id).is_none();
        let (kept, dropped) = if is_new(first) && !is_new(second) { (second, first) } else { (first, second) };
        self.merge_into(kept, dropped);
        kept.clone()
    }

    pub(super) fn merge_into(&mut self, kept: &CardId, dropped: &CardId) {
        let (Some(mut card), Some(other)) = (self.draft.copy(kept), self.draft.copy(dropped)) else { return };
        let links = &mut card.links;
        for link in other.links.sessions {
            if !links.session_ids().any(|id| id == link.id) {
                links.sessions.push(link);
            }
        }
        links.job = links.job.take().or(other.links.job);
        links.former_ids.extend(other.links.former_ids);
        if self.draft.original(dropped).is_some() {
            links.former_ids.push(dropped.clone());
            self.draft.change.merged.push((dropped.clone(), kept.clone()));
        }
        card.choices.name = card.choices.name.or(other.choices.name);
        card.choices.pin = card.choices.pin.max(other.choices.pin);
        card.created_at = card.created_at.min(other.created_at);

        self.draft.remove(dropped);
        self.draft.put(card);
        self.stale.insert(kept.clone());
    }
}
