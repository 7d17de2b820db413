//! The one state of the board.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;
use std::time::Duration;

use super::activity::Thread;
use super::ask::Ask;
use super::cards::{Cards, Key};
use super::github::{Lack, PullRequest};
use super::observed::Session;
use super::usage::Prices;
use super::world::World;
use super::{Card, CardId, Dependency, Forgotten, Launch, Time};

#[derive(Debug, Clone, Default)]
pub struct State {
    pub(super) cards: Cards,
    pub(super) worlds: BTreeMap<String, World>,
    pub(super) scanned_machines: BTreeSet<String>,
    pub(super) settings: Settings,
    pub(super) forgotten: Forgotten,
    pub(super) seq: u64,
    /// As of the last tick.
    pub(super) clock: Time,
}

/// The part of the state that outlives the process.
#[derive(Debug, Default)]
pub struct Stored {
    pub cards: Vec<Card>,
    /// Machines whose very first scan is over.
    pub scanned_machines: BTreeSet<String>,
    pub forgotten: Forgotten,
    pub seq: u64,
}

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Settings {
    pub archive_after: Duration,
    /// Each machine's name, and whether it is mounted.
    pub machines: BTreeMap<String, bool>,
    /// By path, the projects that the config names.
    pub projects: BTreeMap<String, ProjectLook>,
    pub missing: BTreeSet<Dependency>,
    /// Queued prompts go out by themselves, as they do only in a server.
    pub sends_queues: bool,
    /// A title follows a change of subject.
    pub retitles: bool,
    pub demo: bool,
    pub github_lack: Option<Lack>,
    pub prices: Prices,
}

#[derive(Debug, Clone, Default, PartialEq)]
pub struct ProjectLook {
    pub name: Option<String>,
    pub hidden: bool,
}

impl Settings {
    pub fn look_of(&self, card: &Card) -> Option<&ProjectLook> {
        self.projects.get(card.links.project.as_ref()?)
    }
}

impl State {
    pub fn new(stored: Stored) -> Self {
        let mut cards = Cards::default();
        for mut card in stored.cards {
            card.choices.queue.doubt_what_was_being_sent();
            card.links.launch.iter_mut().for_each(Launch::give_up_if_unfinished);
            card.links.pull_requests.iter_mut().for_each(PullRequest::doubt);
            cards.insert(Arc::new(card));
        }
        let Stored { scanned_machines, forgotten, seq, .. } = stored;
        Self { cards, scanned_machines, forgotten, seq, ..Self::default() }
    }

    pub fn forgotten(&self) -> &Forgotten {
        &self.forgotten
    }

    pub fn settings(&self) -> &Settings {
        &self.settings
    }

    /// Whether the machine's first scan is over.
    pub fn has_read(&self, machine: &str) -> bool {
        self.worlds.get(machine).is_some_and(|world| world.complete)
    }

    pub fn has_transcript(&self, machine: &str, session: &str) -> bool {
        self.worlds.get(machine).is_some_and(|world| world.sessions.contains_key(session))
    }

    pub fn session(&self, machine: &str, session: &str) -> Option<&Session> {
        self.worlds.get(machine)?.sessions.get(session).map(Box::as_ref)
    }

    pub fn card_of_session(&self, machine: &str, session: &str) -> Option<&Arc<Card>> {
        self.cards.holding(machine, &Key::Session(session.to_owned())).next()
    }

    /// Any card may be on it: a fork, a part that was split off, or the worktree's own.
    pub(super) fn is_named_after_prompt(&self, machine: &str, branch: &str) -> bool {
        self.cards.holding(machine, &Key::PromptBranch(branch.to_owned())).next().is_some()
    }

    /// Whether a live process has announced itself on the session.
    pub fn runs(&self, machine: &str, session: &str) -> bool {
        self.worlds.get(machine).is_some_and(|world| world.processes_of(session).any(|process| process.alive))
    }

    /// The asks that the terminal has answered, and whose hooks do not know it.
    pub fn passed_asks(&self) -> Vec<Arc<Ask>> {
        let of_world = |world| World::asking_sessions(world).map(move |session| Thread::of_session(world, session));
        let threads: Vec<Thread> = self.worlds.values().flat_map(of_world).collect();
        threads.iter().flat_map(Thread::passed_asks).map(|held| held.ask.clone()).collect()
    }

    pub fn card(&self, id: &CardId) -> Option<&Arc<Card>> {
        self.cards.get(id)
    }

    pub fn archived(&self) -> usize {
        self.worlds.keys().map(|machine| self.cards.archived(machine)).sum()
    }

    /// The cards of a source that is no longer configured are kept, and not shown.
    pub fn cards(&self) -> impl Iterator<Item = &Arc<Card>> {
        self.cards.all().filter(|card| self.worlds.contains_key(&card.machine))
    }
}
