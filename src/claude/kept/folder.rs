//! The folder of one machine's copies. It is flat and goes by ids, so a transcript that moves keeps its copy, and one
//! listing shows all.

use std::collections::HashSet;
use std::fs;
use std::io::{self, ErrorKind, Write};
use std::os::unix::fs::DirBuilderExt;
use std::path::{Path, PathBuf};

use percent_encoding::percent_decode_str;

use super::writer::{self, Progress, Source};
use super::{KeptFile, is_copy};
use crate::claude::scan::read_small_file;
use crate::claude::transcript::{SessionPaths, TranscriptFile};

/// One name, since there is one writer, so that a kill leaves at most one stray file.
pub(super) const DRAFT: &str = "draft";
const COPY_ENDING: &str = ".jsonl.zst";
const EARLIER_ENDING: &str = ".earlier.zst";
pub(super) const META: &str = "meta.json";

/// A session, and its subagent if the transcript is one's.
pub type Name = (String, Option<String>);

#[derive(Clone)]
pub struct Folder {
    pub dir: PathBuf,
    /// The config directory whose transcripts it holds.
    pub(super) claude_dir: PathBuf,
}

#[derive(Default)]
pub struct Inventory {
    pub bytes: u64,
    /// Those that have a copy.
    pub sessions: HashSet<String>,
    pub earlier_versions: usize,
}

impl Folder {
    pub fn new(dir: PathBuf, claude_dir: PathBuf) -> Self {
        Self { dir, claude_dir }
    }

    pub(super) fn copy_of(&self, session: &str, agent: Option<&str>) -> PathBuf {
        let agent = agent.map(|agent| format!(".{}", escape(agent))).unwrap_or_default();
        self.dir.join(format!("{}{agent}{COPY_ENDING}", escape(session)))
    }

    pub(super) fn entries(&self) -> io::Result<Vec<(String, fs::DirEntry)>> {
        let entries = unless_missing(fs::read_dir(&self.dir))?.into_iter().flatten();
        let named = |entry: fs::DirEntry| (entry.file_name().to_string_lossy().into_owned(), entry);
        entries.map(|entry| entry.map(named)).collect()
    }

    /// Asks about no file by itself.
    pub fn copies(&self) -> io::Result<Vec<(Name, fs::DirEntry)>> {
        Ok(self.entries()?.into_iter().filter_map(|(name, entry)| Some((parse(&name)?, entry))).collect())
    }

    pub fn inventory(&self) -> io::Result<Inventory> {
        let mut inventory = Inventory::default();
        for (name, entry) in self.entries()?.into_iter().filter(|(name, _)| name != DRAFT) {
            inventory.bytes += unless_missing(entry.metadata())?.map_or(0, |file| file.len());
            inventory.sessions.extend(parse(&name).filter(|(_, agent)| agent.is_none()).map(|(session, _)| session));
            inventory.earlier_versions += usize::from(name.ends_with(EARLIER_ENDING));
        }
        Ok(inventory)
    }

    pub fn create(&self) -> io::Result<()> {
        fs::DirBuilder::new().recursive(true).mode(0o700).create(&self.dir)
    }

    /// Copies what is new, or a first slice of it. `room` is how much the folder may grow, and follows what it did.
    pub fn update(&self, paths: &SessionPaths, is_resting: bool, room: &mut i64) -> io::Result<Progress> {
        for (agent, path) in files_of(paths).filter(|(_, path)| !is_copy(path)) {
            let copy = self.copy_of(&paths.session, agent);
            let source = Source { path, origin: path.strip_prefix(&self.claude_dir).unwrap_or(path) };
            let progress = match writer::update(&copy, &source, room) {
                // It was deleted or cut while it was read, of which the scanner will tell.
                Err(cause) if cause.kind() == ErrorKind::UnexpectedEof || !path.exists() => Progress::Done,
                outcome => outcome?,
            };
            if progress != Progress::Done {
                return Ok(progress);
            }
            writer::repack(&copy, is_resting, room)?;
            if agent.is_some() && copy.exists() && self.update_meta(path, &copy, room)? != Progress::Done {
                return Ok(Progress::NoRoom);
            }
        }
        self.update_outputs(paths, room)
    }

    fn update_meta(&self, original: &Path, copy: &Path, room: &mut i64) -> io::Result<Progress> {
        let Ok(meta) = read_small_file(&original.with_extension(META)) else { return Ok(Progress::Done) };
        let kept = read_small_file(&copy.with_extension(META)).unwrap_or_default();
        // It may have been caught half written.
        if meta == kept || serde_json::from_str::<serde::de::IgnoredAny>(&meta).is_err() {
            return Ok(Progress::Done);
        }
        let growth = meta.len() as i64 - kept.len() as i64;
        if growth > *room {
            return Ok(Progress::NoRoom);
        }
        let mut draft = writer::create_private(&self.dir.join(DRAFT))?;
        draft.write_all(meta.as_bytes())?;
        draft.sync_data()?;
        fs::rename(self.dir.join(DRAFT), copy.with_extension(META))?;
        *room -= growth;
        Ok(Progress::Done)
    }

    /// Unpacks all of each copy whose original could still replace it.
    pub fn has_damaged_spare(&self, paths: &SessionPaths) -> bool {
        let mut with_originals = files_of(paths).filter(|(_, path)| !is_copy(path));
        with_originals
            .any(|(agent, _)| KeptFile::open(&self.copy_of(&paths.session, agent)).is_ok_and(|it| it.is_damaged()))
    }

    /// Removes the copies whose originals hold all that they do, and no other.
    pub fn remove_spares(&self, paths: &SessionPaths, room: &mut i64) -> io::Result<()> {
        let is_spare = |(copy, original): &(PathBuf, &Path)| {
            let compare = || {
                let seal = KeptFile::open(copy)?.index.seal;
                TranscriptFile::open(original)?.continues(seal.length, seal.fingerprint)
            };
            !is_copy(original) && compare().unwrap_or(false)
        };
        let pairs = files_of(paths).map(|(agent, path)| (self.copy_of(&paths.session, agent), path));
        let mut copies: Vec<_> = pairs.filter(|(copy, _)| copy.exists()).collect();
        // A subagent's only copy cannot be read without its session's.
        let holds_an_only_copy = !copies.iter().all(is_spare);
        let main = self.copy_of(&paths.session, None);
        copies.retain(|pair| !holds_an_only_copy || (pair.0 != main && is_spare(pair)));
        for path in copies.into_iter().rev().flat_map(|(copy, _)| [copy.with_extension(META), copy]) {
            if let Some(file) = unless_missing(path.metadata())? {
                fs::remove_file(path)?;
                *room += file.len() as i64;
            }
        }
        self.remove_spare_outputs(paths, room)
    }

    /// Every file that holds anything of these sessions, earlier versions and a stray draft included.
    pub fn erase(&self, sessions: &[String]) -> io::Result<()> {
        let escaped: HashSet<String> = sessions.iter().map(|session| escape(session)).collect();
        let is_theirs = |name: &str| name == DRAFT || name.split_once('.').is_some_and(|(id, _)| escaped.contains(id));
        let doomed: Vec<_> = self.entries()?.into_iter().filter(|(name, _)| is_theirs(name)).collect();
        for (_, entry) in &doomed {
            unless_missing(fs::remove_file(entry.path()))?;
        }
        if doomed.is_empty() { Ok(()) } else { fs::File::open(&self.dir)?.sync_all() }
    }
}

/// The session's own transcript comes first.
pub(super) fn files_of(paths: &SessionPaths) -> impl DoubleEndedIterator<Item = (Option<&str>, &Path)> {
    let agents = paths.agents.iter().map(|(agent, path)| (Some(agent.as_str()), path.as_path()));
    paths.main.iter().map(|path| (None, path.as_path())).chain(agents)
}

/// A free name for a copy whose original was replaced by something else.
pub(super) fn earlier_version(copy: &Path) -> PathBuf {
    let name = copy.file_name().unwrap_or_default().to_string_lossy();
    let numbered = |number: u32| copy.with_file_name(name.replace(COPY_ENDING, &format!(".{number}{EARLIER_ENDING}")));
    numbered((1..u32::MAX).find(|number| !numbered(*number).exists()).unwrap_or_default())
}

/// Dots part a name.
pub(super) fn escape(id: &str) -> String {
    id.replace('%', "%25").replace('.', "%2E").replace('/', "%2F")
}

pub(super) fn unescape(part: &str) -> String {
    percent_decode_str(part).decode_utf8_lossy().into_owned()
}

fn parse(name: &str) -> Option<Name> {
    let mut parts = name.strip_suffix(COPY_ENDING)?.split('.').map(unescape);
    let name = (parts.next().filter(|session| !session.is_empty())?, parts.next());
    parts.next().is_none().then_some(name)
}

fn unless_missing<T>(outcome: io::Result<T>) -> io::Result<Option<T>> {
    match outcome {
        Err(cause) if cause.kind() == ErrorKind::NotFound => Ok(None),
        outcome => outcome.map(Some),
    }
}
