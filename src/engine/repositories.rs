//! Keeps up with the worktrees of every repository that a session has used. git only runs when something changed.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::Path;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};

use crate::board::observed::{Location, Observation, Worktree};
use crate::host::git::{self, Fingerprint, Repository};

/// With many worktrees the rounds are further apart, so that they take about a thousandth of the time.
const REPOSITORY_INTERVAL: (Duration, Duration) = (Duration::from_millis(900), Duration::from_secs(10));
/// How often folders outside git, and listings that failed, are tried again.
const RETRY_INTERVAL: Duration = Duration::from_secs(30);

/// By repository, why its worktrees could not be listed.
pub type Failures = Arc<Mutex<BTreeMap<String, String>>>;

struct Known {
    repository: Repository,
    fingerprint: Option<Fingerprint>,
    worktrees: Option<Vec<Worktree>>,
}

pub struct Repositories {
    locations: HashMap<String, Option<Location>>,
    known: BTreeMap<String, Known>,
    failures: Failures,
    next_look: Instant,
    next_retry: Instant,
}

impl Repositories {
    pub fn new(failures: Failures) -> Self {
        let now = Instant::now();
        Self {
            locations: HashMap::new(),
            known: BTreeMap::new(),
            failures,
            next_look: now,
            next_retry: now + RETRY_INTERVAL,
        }
    }

    pub async fn look(&mut self, mut dirs: Vec<String>, observation: &mut Observation) {
        let now = Instant::now();
        if now >= self.next_retry {
            self.next_retry = now + RETRY_INTERVAL;
            dirs.extend(self.locations.iter().filter(|(_, location)| location.is_none()).map(|(dir, _)| dir.clone()));
            for name in self.failures.lock().unwrap_or_else(PoisonError::into_inner).keys() {
                self.known.entry(name.clone()).and_modify(|known| known.fingerprint = None);
            }
        }
        let mut due: HashSet<String> = dirs.into_iter().filter_map(|dir| self.locate(dir, observation)).collect();
        let is_round = now >= self.next_look;
        if is_round {
            due.extend(self.known.keys().cloned());
        }
        let started = Instant::now();
        let changed: Vec<String> = due.into_iter().filter(|name| self.has_changed(name)).collect();
        if is_round {
            self.next_look = now + (started.elapsed() * 1000).clamp(REPOSITORY_INTERVAL.0, REPOSITORY_INTERVAL.1);
        }
        for name in changed {
            self.list(&name, observation).await;
        }
    }

    /// Returns the folder's repository.
    fn locate(&mut self, dir: String, observation: &mut Observation) -> Option<String> {
        let known = self.locations.entry(dir.clone()).or_default();
        let (repository, location) = git::locate(Path::new(&dir))?;
        let name = location.repository.clone();
        if known.as_ref() != Some(&location) {
            *known = Some(location.clone());
            observation.locations.push((dir, location));
        }
        self.known.entry(name.clone()).or_insert(Known { repository, fingerprint: None, worktrees: None });
        Some(name)
    }

    fn has_changed(&mut self, name: &str) -> bool {
        self.known.get_mut(name).is_some_and(|known| {
            let fingerprint = Some(known.repository.fingerprint());
            std::mem::replace(&mut known.fingerprint, fingerprint) != known.fingerprint
        })
    }

    async fn list(&mut self, name: &str, observation: &mut Observation) {
        let Some(known) = self.known.get_mut(name) else { return };
        let listing = known.repository.worktrees().await;
        let mut failures = self.failures.lock().unwrap_or_else(PoisonError::into_inner);
        let worktrees = match listing {
            Ok(worktrees) => worktrees,
            Err(cause) => {
                failures.insert(name.to_owned(), cause.to_string());
                return;
            }
        };
        failures.remove(name);
        drop(failures);
        let earlier = known.worktrees.replace(worktrees.clone());
        if earlier.as_ref() == Some(&worktrees) {
            return;
        }
        // A folder that was located while its worktree did not exist is in one now.
        let added = worktrees
            .iter()
            .filter(|new| earlier.as_ref().is_some_and(|old| !old.iter().any(|old| old.path == new.path)));
        let inside = |dir: &&String| added.clone().any(|worktree| Path::new(dir).starts_with(&worktree.path));
        for dir in self.locations.keys().filter(inside).cloned().collect::<Vec<_>>() {
            self.locate(dir, observation);
        }
        observation.worktrees.push((name.to_owned(), worktrees));
    }
}
