//! What the board and the config say about keeping a session. All of it runs in the loop.

use std::cmp::Reverse;
use std::path::{Path, PathBuf};

use crate::board::Time;
use crate::claude::transcript::SessionPaths;
use crate::config::LOCAL;
use crate::engine::Engine;

/// The higher goes first: pinned cards, and then what Claude Code will delete soonest.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Worth {
    pub pinned: bool,
    pub active_at: Reverse<Time>,
}

pub struct Task {
    pub paths: SessionPaths,
    pub worth: Worth,
    /// Otherwise its spare copies go.
    pub is_wanted: bool,
}

/// All that decides what is kept, but for the sessions themselves.
#[derive(Clone, Default, PartialEq)]
pub struct Policy {
    pub is_on: bool,
    pub budget: u64,
    pub budget_text: String,
    projects: Vec<(PathBuf, bool)>,
}

pub fn is_on(engine: &Engine) -> bool {
    engine.config.history.is_on() && !engine.options.demo
}

pub fn policy(engine: &Engine) -> Policy {
    let (history, projects) = (&engine.config.history, engine.config.projects.iter());
    Policy {
        is_on: is_on(engine),
        budget: history.budget,
        budget_text: history.budget_text.clone(),
        projects: projects.filter_map(|project| Some((project.path.clone(), project.keep_history?))).collect(),
    }
}

/// `None` for a session that is gone.
pub fn task(engine: &Engine, session: &str) -> Option<Task> {
    let paths = engine.sources.transcripts(LOCAL, session)?.clone();
    Some(Task { paths, worth: worth(engine, session), is_wanted: is_wanted(engine, session) })
}

/// Every session, the least worth first.
pub fn ranking(engine: &Engine) -> Vec<(Worth, String)> {
    let mut all: Vec<_> = engine.sources.sessions(LOCAL).map(|id| (worth(engine, id), id.clone())).collect();
    all.sort_unstable();
    all
}

pub fn is_worth_keeping(engine: &Engine, session: &str) -> bool {
    engine.state.session(LOCAL, session).is_some_and(|found| found.turn.is_some()) && is_wanted(engine, session)
}

fn worth(engine: &Engine, session: &str) -> Worth {
    let active_at = engine.state.session(LOCAL, session).and_then(|found| found.active_at).unwrap_or_default();
    let pinned = engine.state.card_of_session(LOCAL, session).is_some_and(|card| card.pinned());
    Worth { pinned, active_at: Reverse(active_at) }
}

fn is_wanted(engine: &Engine, session: &str) -> bool {
    let of_card = engine.state.card_of_session(LOCAL, session).and_then(|card| card.links.project.as_deref());
    let dir = engine.state.session(LOCAL, session).and_then(|found| found.dir.as_deref());
    let says = |place: &str| engine.config.keeps_history_of(Path::new(place));
    is_on(engine) && of_card.into_iter().chain(dir).find_map(says).unwrap_or(true)
}
