//! A worktree that no work claims gets a card of its own, until some does.

use std::collections::BTreeSet;

use super::Pass;
use crate::board::CardId;
use crate::board::cards::Key;
use crate::board::observed::Worktree;
use crate::board::place::{is_subagent_worktree, is_trunk};

impl Pass<'_, '_> {
    pub(super) fn settle_worktrees(&mut self, repositories: BTreeSet<&String>) {
        // Until then, the session that claims a worktree may simply not have been read.
        if !self.world.complete {
            return;
        }
        for repository in repositories {
            for worktree in self.world.worktrees.get(repository).into_iter().flatten() {
                self.settle_worktree(repository, worktree);
            }
        }
    }

    fn settle_worktree(&mut self, repository: &str, worktree: &Worktree) {
        let at_path = Key::Worktree(worktree.path.clone());
        let on_branch = worktree.branch.clone().map(|branch| Key::Branch { project: repository.to_owned(), branch });
        let claimants = self.holding(&at_path).chain(on_branch.iter().flat_map(|key| self.holding(key)));
        let owner = claimants
            .filter(|card| !card.is_orphan_worktree())
            .min_by_key(|card| (card.facts.scripted, card.facts.forked_from.is_some()))
            .map(|card| card.id.clone());
        let orphans: Vec<CardId> =
            self.holding(&at_path).filter(|card| card.is_orphan_worktree()).map(|card| card.id.clone()).collect();

        if let Some(kept) = owner.or_else(|| orphans.first().cloned()) {
            for orphan in orphans.iter().filter(|orphan| **orphan != kept) {
                self.merge_into(&kept, orphan);
            }
        } else if !is_subagent_worktree(&worktree.path)
            && !worktree.branch.as_deref().is_some_and(is_trunk)
            && !self.draft.state.forgotten.had_worktree(repository, worktree)
        {
            let mut card = self.draft.blank(self.machine, &worktree.path, worktree.active_at);
            card.links.project = Some(repository.to_owned());
            card.links.worktree = Some(worktree.path.clone());
            self.stale.insert(card.id.clone());
            self.draft.put(card);
        }
    }
}
