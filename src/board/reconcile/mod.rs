//! Matches what was observed to cards. The result depends neither on the order within an observation nor on how often
//! it is given, and the cost follows what changed.

mod facts;
mod matching;
mod merge;
mod refresh;
mod worktrees;

use std::collections::BTreeSet;

pub(super) use self::merge::absorb;
use super::cards::Key;
use super::draft::Draft;
use super::observed::Observation;
use super::world::{Touched, World};
use super::{Card, CardId};

/// One run of the reconciler over one machine.
struct Pass<'a, 'b> {
    draft: &'a mut Draft<'b>,
    machine: &'a str,
    world: &'a World,
    /// Cards whose links and facts must be read again.
    stale: BTreeSet<CardId>,
}

pub fn observe(draft: &mut Draft, machine: &str, mut observation: Observation) {
    if let Some(forgotten) = draft.state.forgotten.on(machine) {
        forgotten.hide(&mut observation);
    }
    draft.is_catching_up = !draft.state.has_read(machine);
    let Some(touched) = draft.state.worlds.get_mut(machine).map(|world| world.absorb(observation)) else { return };
    in_pass(draft, machine, |pass| pass.run(&touched));
    if touched.everything && draft.state.scanned_machines.insert(machine.to_owned()) {
        draft.change.scanned_machines.push(machine.to_owned());
    }

    // A session that two machines hold counts its tokens once, so the other copy's card may change too.
    let state = &*draft.state;
    let others = state.worlds.iter().filter(|(name, _)| *name != machine);
    let copies = others.flat_map(|(name, world)| {
        let shared = touched.sessions.iter().filter(|id| world.sessions.contains_key(*id));
        shared.flat_map(|id| state.cards.holding(name, &Key::Session(id.clone())))
    });
    let copies = copies.map(|card| card.id.clone()).collect();
    review(draft, copies);
}

/// Matches the jobs that were held back while a launch waited to hear which of them is its own.
pub fn match_background_work(draft: &mut Draft, machine: &str) {
    in_pass(draft, machine, |pass| {
        let in_background = pass.world.processes.values().filter(|process| process.background);
        let sessions = in_background.map(|process| process.session.clone()).collect();
        pass.run(&Touched { sessions, jobs: pass.world.jobs.keys().cloned().collect(), ..Touched::default() });
    });
}

/// Finds a card for a session that has lost its own.
pub fn match_again(draft: &mut Draft, machine: &str, session: String) {
    in_pass(draft, machine, |pass| pass.run(&Touched { sessions: [session].into(), ..Touched::default() }));
}

/// Judges these cards again, with no new evidence.
pub fn review(draft: &mut Draft, ids: Vec<CardId>) {
    for id in ids {
        if let Some(machine) = draft.state.card(&id).map(|card| card.machine.clone()) {
            in_pass(draft, &machine, |pass| pass.refresh(&id));
        }
    }
}

/// Takes the machine's world out of the state for the while, so that it can be read as the cards change.
fn in_pass(draft: &mut Draft, machine: &str, work: impl FnOnce(&mut Pass)) {
    if let Some((name, world)) = draft.state.worlds.remove_entry(machine) {
        work(&mut Pass { draft, machine, world: &world, stale: BTreeSet::new() });
        draft.state.worlds.insert(name, world);
    }
}

impl Pass<'_, '_> {
    fn run(&mut self, touched: &Touched) {
        self.mark_stale(touched);
        self.match_work(touched);
        let moved = self.refresh_stale();
        self.settle_worktrees(touched.repositories.iter().chain(&moved).collect());
        self.refresh_stale();
    }

    fn holding(&self, key: &Key) -> impl Iterator<Item = &Card> {
        self.draft.state.cards.holding(self.machine, key).map(AsRef::as_ref)
    }

    fn card_of_session(&self, id: &str) -> Option<CardId> {
        self.holding(&Key::Session(id.to_owned())).next().map(|card| card.id.clone())
    }

    fn mark_stale(&mut self, touched: &Touched) {
        let cards = &self.draft.state.cards;
        if touched.everything {
            self.stale.extend(cards.all().filter(|card| card.machine == self.machine).map(|card| card.id.clone()));
            return;
        }
        let keys = (touched.sessions.iter().cloned().map(Key::Session))
            .chain(touched.jobs.iter().cloned().map(Key::Job))
            .chain(touched.processes.iter().cloned().map(Key::Process))
            .chain(touched.repositories.iter().chain(&touched.dirs).cloned().map(Key::Project));
        for key in keys {
            self.stale.extend(cards.holding(self.machine, &key).map(|card| card.id.clone()));
        }
    }

    /// Returns the repositories in which a card took or left a worktree or a branch.
    fn refresh_stale(&mut self) -> BTreeSet<String> {
        let mut repositories = BTreeSet::new();
        while let Some(id) = self.stale.pop_first() {
            self.refresh(&id);
            let (before, after) = (self.draft.original(&id), self.draft.state.card(&id));
            let place = |card: &Card| {
                let links = &card.links;
                (links.project.clone(), links.worktree.clone(), links.branch.clone(), card.is_orphan_worktree())
            };
            let (before, after) = (before.as_deref().map(place), after.map(|card| place(card)));
            if before != after {
                repositories.extend(before.into_iter().chain(after).filter_map(|(project, ..)| project));
            }
        }
        repositories
    }
}
