//! Decides whether a pass is needed and safe, makes it, and keeps the record that the card shows.

use std::path::Path;
use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};

use super::Pair;
use super::folder::{Likeness, Sighting};
use super::sync::{Care, syncer};
use super::tree::Tree;
use crate::board::remote::{SyncState, SyncStatus};
use crate::board::text::one_line;
use crate::config::{Lock, Places, SyncProgram, WhenOffline, write_private};
use crate::host::RunError;

const FILE: &str = "state.json";
pub const LOCK: &str = "lock";
const MAX_LISTED: usize = 100;
/// A server that kept a command waiting this long is left alone for a while.
const SLOW_FAILURE: Duration = Duration::from_secs(5);
const REST: Duration = Duration::from_secs(30);

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub enum Occasion {
    /// A command is about to start there. The pass is skipped if nothing has changed here.
    Before,
    /// It could not start, so something is not as it was.
    Again,
    /// One runs, and may be halfway through emptying the folder.
    During,
    /// It has ended. The pass is skipped if nothing has changed there.
    After,
    /// A command is about to start here. Only a pass that was missed is made.
    BeforeLocal,
}

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Report {
    /// Why the files are not in sync.
    pub failure: Option<String>,
    /// For Claude.
    pub notices: Vec<String>,
    pub likeness: Likeness,
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
struct Record {
    status: SyncStatus,
    likeness: Likeness,
    /// Of the files here, when the server last had them all.
    digest: Option<u64>,
    /// Of the files there, when this machine last had them all.
    digest_there: Option<String>,
    /// A command has run there since the last whole pass.
    owes_pass: bool,
    guarded: Vec<String>,
    /// Of the last scan that a pass followed.
    scanned_at: Duration,
    /// Claude is told of each once.
    skipped: Vec<String>,
    untold: Vec<String>,
}

impl Record {
    fn read(home: &Path) -> Self {
        let bytes = std::fs::read(home.join(FILE)).unwrap_or_default();
        serde_json::from_slice(&bytes).unwrap_or_default()
    }
}

pub fn status(pair: u64, places: &Places) -> SyncStatus {
    let home = Pair::home_of(pair, places);
    let mut status = Record::read(&home).status;
    if status.state == SyncState::Syncing && Lock::take(&home.join(LOCK)).is_ok_and(|free| free.is_some()) {
        status.state = SyncState::Pending;
    }
    if !status.conflicts.is_empty()
        && let Ok(pair) = Pair::read(&home)
        // Its conflicts are copies, which a person settles by deleting them.
        && pair.settings.sync == SyncProgram::Unison
    {
        status.conflicts.retain(|path| pair.local.join(path).exists());
    }
    status
}

enum Failure {
    Link(RunError),
    Files(String),
}

pub struct Passes {
    turn: Lock,
    record: Record,
    rests: Option<(Instant, String)>,
}

impl Passes {
    pub fn new(home: &Path, turn: Lock) -> Self {
        Self { turn, record: Record::read(home), rests: None }
    }

    /// `tells` says that someone is there to hear the notices.
    pub async fn make(&mut self, pair: &Pair, occasion: Occasion, tells: bool) -> Report {
        let resting = self.rests.clone().filter(|(since, _)| since.elapsed() < REST && occasion != Occasion::After);
        let failure = match resting {
            Some((_, cause)) => Some(cause),
            None => {
                let started = Instant::now();
                let outcome = self.attempt(pair, occasion).await;
                let rests = matches!(outcome, Err(Failure::Link(_))) && started.elapsed() > SLOW_FAILURE;
                let failure = outcome.err().map(|failure| self.note(pair, failure));
                self.rests = failure.clone().filter(|_| rests).map(|cause| (Instant::now(), cause));
                failure
            }
        };
        self.record.owes_pass |= tells && failure.is_none() && matches!(occasion, Occasion::Before | Occasion::Again);
        let notices = if tells { std::mem::take(&mut self.record.untold) } else { Vec::new() };
        _ = self.save(pair);
        Report { failure, notices, likeness: self.record.likeness.clone() }
    }

    fn save(&self, pair: &Pair) -> Result<(), Failure> {
        let json = serde_json::to_vec(&self.record).expect("it holds only plain data");
        write_private(&pair.home.join(FILE), &json).map_err(|error| Failure::Files(error.message))
    }

    fn note(&mut self, pair: &Pair, failure: Failure) -> String {
        let name = &pair.settings.name;
        let (state, cause) = match failure {
            Failure::Link(RunError::Missing) => (SyncState::Failed, "ssh is not installed".to_owned()),
            Failure::Link(cause) => (SyncState::Offline, format!("{name} cannot be reached ({cause})")),
            Failure::Files(cause) => (SyncState::Failed, format!("The files cannot be synced with {name} ({cause})")),
        };
        let effect = if pair.settings.offline == WhenOffline::Local { "run on this machine" } else { "fail" };
        (self.record.digest, self.record.digest_there) = (None, None);
        (self.record.status.state, self.record.status.problem) =
            (state, Some(format!("{cause}, so commands {effect}.")));
        cause
    }

    fn tell(&mut self, notice: String) {
        if !self.record.untold.contains(&notice) {
            self.record.untold.push(notice);
        }
    }

    async fn attempt(&mut self, pair: &Pair, occasion: Occasion) -> Result<(), Failure> {
        let earlier = self.record.scanned_at;
        let scan =
            || Tree::scan(pair, earlier).map_err(|cause| Failure::Files(format!("{}: {cause}", pair.local.display())));
        let tree = match occasion {
            Occasion::BeforeLocal if !self.record.owes_pass => return Ok(()),
            Occasion::Before | Occasion::Again => Some(scan()?),
            _ if !pair.local.is_dir() => Some(scan()?),
            _ => None,
        };
        tree.iter().for_each(|tree| self.record.guarded.clone_from(&tree.guarded));
        let digest = tree.as_ref().and_then(|tree| tree.digest);
        if occasion == Occasion::Before && digest.is_some() && digest == self.record.digest {
            return Ok(());
        }
        let syncer = syncer(pair.settings.sync);
        let of_program = |cause| Failure::Files(format!("{}: {cause}", syncer.program()));
        let is_last = matches!(occasion, Occasion::After | Occasion::BeforeLocal);
        let sighting = self.look_there(pair, occasion, is_last).await.map_err(Failure::Link)?;
        let (is_same, digest_there) = (sighting.is_some(), sighting.and_then(|sighting| sighting.digest));
        if digest_there.is_some() && digest_there == self.record.digest_there {
            self.record.owes_pass = false;
            return Ok(());
        }
        if !is_same && occasion == Occasion::During {
            return Ok(());
        }
        // Whatever it brings here, a later deletion must not look like no change.
        self.record.digest = None;
        // A pass during a command, or one more try, would make the card flicker.
        if occasion != Occasion::During && self.record.status.problem.is_none() {
            self.record.status.state = SyncState::Syncing;
            self.save(pair)?;
        }
        if !is_same {
            if !std::mem::take(&mut self.record.likeness).identity.is_empty() {
                let name = &pair.settings.name;
                self.tell(format!(
                    "The folder on {name} was emptied or replaced. It is filled again, and nothing was deleted here."
                ));
            }
            self.record.digest_there = None;
            self.save(pair)?;
            syncer.forget(pair).await.map_err(of_program)?;
            self.record.likeness = Likeness::claim(pair).await.map_err(|cause| Failure::Files(cause.to_string()))?;
        }
        // Taken before the pass, so that each is sure to be there after it.
        let tree = if is_same || tree.is_some() { tree } else { Some(scan()?) };
        let distrusts_times = tree.as_ref().is_some_and(|tree| tree.has_backdated_file);
        let care = Care { deletes_here: is_last, guarded: &self.record.guarded, distrusts_times };
        let passed = match syncer.pass(pair, care, &self.turn).await {
            Ok(passed) => passed,
            Err(cause) => {
                // A first pass that was cut off leaves no witnesses to go by.
                self.record.likeness.identity.retain(|_| is_same);
                return Err(pair.ssh().connect().await.map_or_else(Failure::Link, |()| of_program(cause)));
            }
        };
        let is_whole = passed.remainder.is_none() && !passed.is_unsettled;
        if let Some(tree) = tree.filter(|_| passed.remainder.is_none()) {
            (self.record.likeness.witnesses, self.record.scanned_at) = (tree.witnesses(), tree.scanned_at);
            self.record.digest = tree.digest.filter(|_| is_whole);
        }
        if is_last && is_whole {
            (self.record.digest_there, self.record.owes_pass) = (digest_there, false);
        }
        for skipped in passed.skipped {
            if self.record.skipped.len() < MAX_LISTED && !self.record.skipped.contains(&skipped) {
                self.tell(format!("This is not synced: {skipped}"));
                self.record.skipped.push(skipped);
            }
        }
        if passed.met_conflict || !self.record.status.conflicts.is_empty() {
            self.note_conflicts(pair, [passed.conflicts, syncer.conflict_copies(&scan()?)].concat());
        }
        passed.remainder.map_or(Ok(()), |cause| Err(Failure::Files(cause)))?;
        (self.record.status.state, self.record.status.problem) = (SyncState::Synced, None);
        Ok(())
    }

    async fn look_there(
        &self,
        pair: &Pair,
        occasion: Occasion,
        with_digest: bool,
    ) -> Result<Option<Sighting>, RunError> {
        // A command has just used the connection.
        if !matches!(occasion, Occasion::After | Occasion::During) || self.record.status.problem.is_some() {
            pair.ssh().connect().await?;
        }
        if let Ok(sighting) = self.record.likeness.look(pair, with_digest).await {
            return Ok(sighting);
        }
        // A connection that died while the laptop slept shows that only once it is used.
        pair.ssh().connect().await?;
        self.record.likeness.look(pair, with_digest).await
    }

    fn note_conflicts(&mut self, pair: &Pair, mut conflicts: Vec<String>) {
        conflicts.sort();
        conflicts.truncate(MAX_LISTED);
        let new: Vec<_> =
            conflicts.iter().filter(|path| !self.record.status.conflicts.contains(path)).cloned().collect();
        if !new.is_empty() {
            let (name, files) = (&pair.settings.name, one_line(&new.join(", "), 1000));
            self.tell(format!("This machine and {name} changed the same files. Both versions are kept; see {files}"));
        }
        self.record.status.conflicts = conflicts;
    }
}
