//! The daemon's workers: `daemon/roster.json`. It is full of secrets, so only a few named fields are decoded.

use std::collections::BTreeMap;
use std::path::Path;

use serde::{Deserialize, Serialize};

use super::fields::Object;
use super::live::ProcessIdentity;
use super::problems::Problems;

/// By job id.
pub type Roster = BTreeMap<String, RosterEntry>;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct RosterEntry {
    pub identity: Option<ProcessIdentity>,
    pub spare: bool,
    /// The terminal session that `/bg` sent here. Newer versions put this in the job's state instead.
    pub moved_from: Option<String>,
}

pub fn parse(_: &Path, json: &str, problems: &mut Problems) -> Option<Roster> {
    let workers = Object::parse(json)?.object("workers", problems);
    let entry = |(id, raw): (&str, _)| Some((id.to_owned(), read_entry(&problems.value("worker", raw)?, problems)));
    Some(workers.entries().filter_map(entry).collect())
}

fn read_entry(worker: &Object, problems: &mut Problems) -> RosterEntry {
    let mut process = |pid, start| Some(ProcessIdentity::read(worker, worker.get(pid, problems)?, start, problems));
    // `pid` is only the terminal host, which can outlive the session.
    let identity = process("replPid", "replProcStart").or_else(|| process("pid", "procStart"));
    let dispatch = worker.object("dispatch", problems);
    let source = dispatch.text("source", problems).unwrap_or_default();
    let backgrounded_by_old_version = source == "slash" && worker.raw("rvAuth").is_none();
    let origin =
        dispatch.object("launch", problems).text("sessionId", problems).filter(|_| backgrounded_by_old_version);
    RosterEntry {
        identity,
        spare: source == "spare",
        moved_from: origin.and_then(|path| Some(Path::new(&path).file_stem()?.to_str()?.to_owned())),
    }
}
