//! Where things are in a config directory. Every path here is relative to it.

use std::fs::{self, DirEntry, Metadata};
use std::io::{self, ErrorKind};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::Pulse;

pub const WATCHED_FOLDERS: [&str; 5] = ["projects", "jobs", "sessions", "daemon", "tasks"];

/// Workflows put their subagents some folders below `subagents`.
const MAX_SUBAGENT_DEPTH: usize = 3;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Area {
    Agents,
    Tasks,
    Transcripts,
}

impl Area {
    pub const ALL: [Self; 3] = [Self::Agents, Self::Tasks, Self::Transcripts];

    pub fn of(path: &Path) -> Option<Self> {
        match path.iter().next()?.to_str()? {
            "projects" => Some(Self::Transcripts),
            "tasks" => Some(Self::Tasks),
            // Jobs keep scratch files deeper down, and the daemon keeps a log.
            "jobs" | "sessions" | "daemon"
                if path.iter().count() <= 3 && path.extension().is_none_or(|end| end == "json") =>
            {
                Some(Self::Agents)
            }
            _ => None,
        }
    }
}

/// Differs whenever a file may have changed.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub struct Stamp {
    pub size: u64,
    pub modified: (i64, i64),
    changed: (i64, i64),
}

impl Stamp {
    /// `None` for anything but a regular file: opening a pipe would hang.
    pub fn of(file: &Metadata) -> Option<Self> {
        let (modified, changed) = ((file.mtime(), file.mtime_nsec()), (file.ctime(), file.ctime_nsec()));
        file.is_file().then_some(Self { size: file.len(), modified, changed })
    }
}

#[derive(Debug, Clone, PartialEq)]
pub struct TranscriptName {
    /// `None` for version 2.0's subagents, which lie beside their parent and name it only in their rows.
    pub session: Option<String>,
    pub agent: Option<String>,
}

pub fn transcript_at(path: &Path) -> Option<TranscriptName> {
    let parts: Vec<&str> = path.iter().map(|part| part.to_str()).collect::<Option<_>>()?;
    let name = parts.last()?.strip_suffix(".jsonl").filter(|name| !name.is_empty() && !name.starts_with('.'))?;
    let agent = name.strip_prefix("agent-").map(str::to_owned);
    match parts[..] {
        ["projects", _, _] => Some(TranscriptName { session: agent.is_none().then(|| name.to_owned()), agent }),
        ["projects", _, session, "subagents", ..] if agent.is_some() => {
            Some(TranscriptName { session: Some(session.to_owned()), agent })
        }
        _ => None,
    }
}

pub fn session_of_meta(path: &Path) -> Option<String> {
    path.to_str()?.ends_with(".meta.json").then(|| Some(path.iter().nth(2)?.to_str()?.to_owned()))?
}

/// Whether a folder that appears or vanishes here could take transcripts with it.
pub fn may_hold_transcripts(path: &Path) -> bool {
    let depth = path.iter().count();
    depth <= 2 || (path.extension().is_none() && path.iter().nth(3).is_none_or(|folder| folder == "subagents"))
}

#[derive(Default)]
pub struct Listing {
    pub files: Vec<(PathBuf, Stamp)>,
    /// Folders and files that could not be asked. What was known about them stands.
    pub failed: Vec<PathBuf>,
}

impl Listing {
    pub fn is_unsure_of(&self, path: &Path) -> bool {
        self.failed.iter().any(|failed| path.starts_with(failed))
    }

    fn entries(&mut self, root: &Path, folder: &Path, pulse: &Pulse) -> Vec<DirEntry> {
        let entries = fs::read_dir(root.join(folder)).and_then(Iterator::collect);
        pulse.beat();
        self.unless_failed(folder, entries).unwrap_or_default()
    }

    fn add(&mut self, path: PathBuf, metadata: io::Result<Metadata>, pulse: &Pulse) {
        pulse.beat();
        if let Some(stamp) = self.unless_failed(&path, metadata).as_ref().and_then(Stamp::of) {
            self.files.push((path, stamp));
        }
    }

    fn unless_failed<T>(&mut self, path: &Path, result: io::Result<T>) -> Option<T> {
        if result.as_ref().is_err_and(|error| !matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory)) {
            self.failed.push(path.to_owned());
        }
        result.ok()
    }

    /// Adds the files in `folder` that end in `extension`, and returns its other entries.
    fn add_all(&mut self, root: &Path, folder: &Path, extension: &str, pulse: &Pulse) -> Vec<PathBuf> {
        let mut others = Vec::new();
        for entry in self.entries(root, folder, pulse) {
            let path = folder.join(entry.file_name());
            let kind = entry.file_type().ok();
            if path.extension().is_some_and(|end| end == extension) {
                let is_link = kind.is_some_and(|kind| kind.is_symlink());
                self.add(path, if is_link { entry.path().metadata() } else { entry.metadata() }, pulse);
            } else if !kind.is_some_and(|kind| kind.is_file()) {
                others.push(path);
            }
        }
        others
    }

    fn subfolders(&mut self, root: &Path, folder: &str, pulse: &Pulse) -> Vec<PathBuf> {
        self.entries(root, Path::new(folder), pulse)
            .iter()
            .map(|entry| Path::new(folder).join(entry.file_name()))
            .collect()
    }
}

pub fn list_transcripts(root: &Path, pulse: &Pulse) -> Listing {
    let mut listing = Listing::default();
    for project in listing.subfolders(root, "projects", pulse) {
        let sessions = listing.add_all(root, &project, "jsonl", pulse);
        let mut folders: Vec<PathBuf> = sessions.iter().map(|session| session.join("subagents")).collect();
        for _ in 0..MAX_SUBAGENT_DEPTH {
            folders = folders.iter().flat_map(|folder| listing.add_all(root, folder, "jsonl", pulse)).collect();
        }
    }
    listing
}

pub fn task_files(root: &Path, pulse: &Pulse) -> Listing {
    let mut listing = Listing::default();
    for session in listing.subfolders(root, "tasks", pulse) {
        listing.add_all(root, &session, "json", pulse);
    }
    listing
}

pub fn session_files(root: &Path, pulse: &Pulse) -> Listing {
    let mut listing = Listing::default();
    listing.add_all(root, Path::new("sessions"), "json", pulse);
    listing
}

pub fn job_states(root: &Path, pulse: &Pulse) -> Listing {
    let mut listing = Listing::default();
    for job in listing.subfolders(root, "jobs", pulse) {
        let path = job.join("state.json");
        listing.add(path.clone(), root.join(path).metadata(), pulse);
    }
    listing
}

pub fn one_file(root: &Path, path: &str, pulse: &Pulse) -> Listing {
    let mut listing = Listing::default();
    listing.add(path.into(), root.join(path).metadata(), pulse);
    listing
}
