//! Tests of the pure rules. Those that need real files, git or tmux are in `tests/suite`.

mod columns;
mod drive;
mod driving;
mod imports;
mod issues;
mod properties;
mod pull_requests;
mod stories;
mod titles;

use std::time::Duration;

use super::observed::{Observation, Process, ProcessStatus, Session, Stage, Turn};
use super::{Action, Card, Effect, Settings, State, Stored, Time, reduce};

const MACHINE: &str = "local";
const PROJECT: &str = "/shop";

fn minute(minutes: i64) -> Time {
    Time::from_millis(1_800_000_000_000 + minutes * 60_000)
}

fn worktree(name: &str) -> String {
    format!("{PROJECT}/.claude/worktrees/{name}")
}

/// One finished turn.
fn session(id: &str, started: i64, in_worktree: Option<&str>) -> Session {
    let at = minute(started);
    Session {
        id: id.to_owned(),
        started_at: Some(at),
        active_at: Some(at),
        prompted_at: Some(at),
        dir: Some(in_worktree.map_or(PROJECT.to_owned(), worktree)),
        branch: Some(in_worktree.unwrap_or("main").to_owned()),
        turn: Some(Turn { stage: Stage::Ended, started_at: at, at, ..Turn::default() }),
        ..Session::default()
    }
}

fn process(key: &str, session: &Session) -> Process {
    let (key, status) = (key.to_owned(), Some(ProcessStatus::Idle));
    Process { key, session: session.id.clone(), dir: session.dir.clone(), alive: true, status, ..Process::default() }
}

#[derive(Clone)]
struct Board(State, Time);

impl Board {
    fn new(cards: Vec<Card>) -> Self {
        let mut board = Self(State::new(Stored { cards, ..Stored::default() }), minute(1000));
        let machines = [(MACHINE.to_owned(), false)].into();
        board.act(Action::Configured(Settings {
            archive_after: Duration::from_hours(72),
            machines,
            ..Settings::default()
        }));
        board
    }

    fn act(&mut self, action: Action) -> Vec<Effect> {
        let effects;
        (self.0, effects) = reduce(std::mem::take(&mut self.0), action, self.1);
        effects
    }

    fn observe(&mut self, observation: Observation) -> Vec<Effect> {
        self.act(Action::Observed { machine: MACHINE.to_owned(), observation: Box::new(observation) })
    }

    fn see(&mut self, sessions: &[Session], processes: &[Process]) -> Vec<Effect> {
        let mut observation = Observation { complete: true, ..Observation::default() };
        (observation.sessions.changed, observation.processes.changed) = (sessions.to_vec(), processes.to_vec());
        self.observe(observation)
    }

    fn cards(&self) -> Vec<Card> {
        self.0.cards().map(|card| Card::clone(card)).collect()
    }

    /// The sessions of each card, in an order that does not depend on card ids.
    fn groups(&self) -> Vec<String> {
        let mut groups: Vec<_> =
            self.0.cards().map(|card| card.links.session_ids().collect::<Vec<_>>().join("+")).collect();
        groups.sort();
        groups
    }
}
