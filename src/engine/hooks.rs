//! Follows the spool for the local feed.

use std::collections::HashSet;
use std::path::PathBuf;

use notify::event::EventKindMask;
use notify::{Config, RecommendedWatcher, RecursiveMode, Watcher};

use super::asks::AskFeed;
use crate::api::wire::Problem;
use crate::board::observed::Observation;
use crate::claude::hooks::spool::Tail;
use crate::claude::hooks::{Tracker, What};
use crate::claude::{ProblemKind, session_file};
use crate::config::{Places, create_private_dir};
use crate::host::process::Liveness;

pub struct HookFeed {
    pub tracker: Tracker,
    tail: Tail,
    asks: AskFeed,
    claude_dir: PathBuf,
    /// Without it, the spool is still read at each tick.
    _watcher: Option<RecommendedWatcher>,
}

impl HookFeed {
    pub fn new(places: &Places, writes: bool, wake: Option<impl Fn() + Send + 'static>) -> Self {
        let (spool_dir, claude_dir, asks) =
            (places.spool_dir(), places.claude_dir.clone(), AskFeed::new(places, writes));
        let watcher = wake.and_then(|wake| {
            create_private_dir(&spool_dir).ok()?;
            let config = Config::default().with_event_kinds(EventKindMask::CORE);
            let mut watcher = RecommendedWatcher::new(move |_| wake(), config).ok()?;
            watcher.watch(&spool_dir, RecursiveMode::NonRecursive).ok().map(|()| watcher)
        });
        Self { tracker: Tracker::default(), tail: Tail::new(spool_dir), asks, claude_dir, _watcher: watcher }
    }

    /// Must follow the scanner's step, so that hooks are never behind the files that they are weighed against.
    pub fn add_to(&mut self, seen: &mut Observation, liveness: &Liveness) {
        let has_file = |pid| session_file(&self.claude_dir, pid).exists();
        self.asks.drop_ended(&mut self.tracker);
        let mut announced = HashSet::new();
        self.tail.read(|event| {
            if let What::Asked(call) = &event.what {
                announced.extend(call.ask.clone());
            }
            self.tracker.take(event, has_file);
        });
        self.asks.add_new(&mut self.tracker, &announced, has_file);
        self.tracker.report(seen, |pid, at| liveness.is_alive(pid, None, at));
    }

    pub fn problem(&self) -> Option<Problem> {
        (self.tail.damaged_lines > 0).then(|| Problem {
            kind: ProblemKind::DamagedLine.name().to_owned(),
            name: "hook event".to_owned(),
            count: self.tail.damaged_lines,
            example: self.tail.file().display().to_string(),
        })
    }
}
