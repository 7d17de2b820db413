//! What andon needs from a sync program.

mod mutagen;
mod unison;

use std::time::Duration;

use async_trait::async_trait;

use super::Pair;
use super::tree::Tree;
use crate::config::{Lock, SyncProgram};
use crate::host::RunError;

/// A first pass may carry gigabytes. A dead link ends one much sooner.
const PASS_LIMIT: Duration = Duration::from_hours(2);

#[derive(Default)]
pub struct Passed {
    /// Whether both sides had changed a file.
    pub met_conflict: bool,
    /// Those that the program itself keeps a list of.
    pub conflicts: Vec<String>,
    /// Why some files were left behind.
    pub remainder: Option<String>,
    /// A file was still being written, and needs another pass.
    pub is_unsettled: bool,
    /// What no further pass would carry, each with its cause.
    pub skipped: Vec<String>,
}

/// How careful a pass must be.
#[derive(Clone, Copy)]
pub struct Care<'a> {
    /// Otherwise a file that is gone there should stay here, until a later pass.
    pub deletes_here: bool,
    /// Folders here with something that is not synced, and so exists nowhere else.
    pub guarded: &'a [String],
    /// A file may have changed and kept its size and its time.
    pub distrusts_times: bool,
}

#[async_trait]
pub trait Syncer: Sync {
    fn program(&self) -> &'static str;
    /// The next pass takes both folders as new: it merges them, and deletes nothing.
    async fn forget(&self, pair: &Pair) -> Result<(), RunError>;
    /// Both ways.
    async fn pass(&self, pair: &Pair, care: Care<'_>, turn: &Lock) -> Result<Passed, RunError>;
    /// No pass is expected soon.
    async fn rest(&self, _: &Pair) {}
    /// The files here that hold the other side's version.
    fn conflict_copies(&self, _: &Tree) -> Vec<String> {
        Vec::new()
    }
}

pub fn syncer(program: SyncProgram) -> &'static dyn Syncer {
    match program {
        SyncProgram::Unison => &unison::Unison,
        SyncProgram::Mutagen => &mutagen::Mutagen,
    }
}
