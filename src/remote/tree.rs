//! One quick look at the files here, which spares the pass before a command when none has changed.

use std::ffi::OsStr;
use std::fs;
use std::io;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::Pair;
use crate::host::git::WORKTREES_FOLDER;

const WITNESSES_OF_A_KIND: usize = 16;

pub struct Tree {
    /// `None` if a file is so new that it could change again without showing it.
    pub digest: Option<u64>,
    /// From the root, without symlinks.
    pub files: Vec<PathBuf>,
    /// The folders below the root that hold a `.git`, or something that the person has the sync ignore.
    pub guarded: Vec<String>,
    /// Since the epoch.
    pub scanned_at: Duration,
    /// A file has changed since the earlier scan, and bears an older time, as after `cp -p`.
    pub has_backdated_file: bool,
}

impl Tree {
    pub fn scan(pair: &Pair, earlier: Duration) -> io::Result<Self> {
        let fits = |patterns: &[String], name: &OsStr| {
            patterns.iter().any(|pattern| match (pattern.strip_prefix('*'), name.as_bytes()) {
                (Some(ending), name) => name.ends_with(ending.as_bytes()) && !name.starts_with(b"."),
                (None, name) => name == pattern.as_bytes(),
            })
        };
        let now = SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default();
        let (mut digest, mut is_sure, mut files, mut folders) = (0_u64, true, Vec::new(), vec![PathBuf::new()]);
        let (mut guarded, mut has_backdated_file) = (Vec::new(), false);
        while let Some(folder) = folders.pop() {
            let entries = match fs::read_dir(pair.local.join(&folder)) {
                Ok(entries) => entries,
                Err(cause) if folder.as_os_str().is_empty() => return Err(cause),
                Err(_) => continue,
            };
            for entry in entries.flatten() {
                let name = entry.file_name();
                if fits(&pair.ignored, &name) {
                    let is_precious = name == ".git" || fits(&pair.settings.ignore, &name);
                    guarded
                        .extend((is_precious && !folder.as_os_str().is_empty()).then(|| folder.display().to_string()));
                    continue;
                }
                let path = folder.join(entry.file_name());
                let Some(found) = entry.metadata().ok().filter(|_| path != Path::new(WORKTREES_FOLDER)) else {
                    continue;
                };
                // A folder's own time also moves with the ignored things in it.
                let changed = match found.is_dir() {
                    true => Duration::ZERO,
                    false => Duration::new(found.ctime().unsigned_abs(), found.ctime_nsec() as u32),
                };
                let tick = Duration::from_millis(if changed.subsec_nanos() == 0 { 2000 } else { 20 });
                is_sure &= now.abs_diff(changed) > tick;
                has_backdated_file |= changed > earlier && found.modified().is_ok_and(|at| at < UNIX_EPOCH + earlier);
                let seed = (changed.as_nanos() as u64) ^ found.ino().rotate_left(32) ^ u64::from(found.mode());
                digest = digest.wrapping_add(xxh3_64_with_seed(path.as_os_str().as_bytes(), seed));
                if found.is_dir() {
                    folders.push(path);
                } else if found.is_file() {
                    files.push(path);
                }
            }
        }
        guarded.dedup();
        Ok(Self { digest: is_sure.then_some(digest), files, guarded, scanned_at: now, has_backdated_file })
    }

    /// Files from the top and from all over, so that no deletion of one folder takes them all.
    pub fn witnesses(&self) -> Vec<String> {
        let visible: Vec<&str> =
            self.files.iter().filter_map(|path| path.to_str()).filter(|path| !path.starts_with('.')).collect();
        let spread = visible.iter().step_by(visible.len().div_ceil(WITNESSES_OF_A_KIND).max(1));
        let top = visible.iter().filter(|path| !path.contains('/')).take(WITNESSES_OF_A_KIND);
        let mut witnesses: Vec<String> = top.chain(spread).map(|path| (*path).to_owned()).collect();
        witnesses.sort();
        witnesses.dedup();
        witnesses
    }
}
