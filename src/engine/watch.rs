//! Watches the folders of one config directory, also those that appear later or are replaced.

use std::collections::HashMap;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use notify::event::{EventKindMask, ModifyKind};
use notify::{Config, ErrorKind, EventKind, RecommendedWatcher, RecursiveMode, Watcher};

use crate::claude::scan::{Pulse, WATCHED_FOLDERS};
use crate::host::mounts;

pub type Hint = notify::Result<notify::Event>;

pub struct Watch {
    root: PathBuf,
    watcher: Option<RecommendedWatcher>,
    /// By name, which is empty for the root: the folder's real path, and its device and inode.
    covered: HashMap<&'static str, (PathBuf, (u64, u64))>,
    outdated: bool,
    /// Why events cannot be relied on.
    pub fault: Option<String>,
}

impl Watch {
    pub fn new(root: PathBuf, hint: impl Fn(Hint) + Send + 'static) -> Self {
        // Without the mask, each of our own reads would be an event.
        let watcher = RecommendedWatcher::new(hint, Config::default().with_event_kinds(EventKindMask::CORE));
        let fault = watcher.as_ref().err().map(explain);
        Self { root, watcher: watcher.ok(), covered: HashMap::new(), outdated: false, fault }
    }

    pub fn is_outdated(&self) -> bool {
        self.outdated
    }

    /// Returns whether a folder came or went, in which case events may have been missed.
    pub fn cover(&mut self, pulse: &Pulse) -> bool {
        self.outdated = false;
        let mut changed = false;
        for name in [""].into_iter().chain(WATCHED_FOLDERS) {
            let folder = self.root.join(name);
            let identity = folder.metadata().ok().map(|folder| (folder.dev(), folder.ino()));
            pulse.beat();
            if identity == self.covered.get(name).map(|(_, identity)| *identity) {
                continue;
            }
            changed = true;
            self.uncover(name);
            if let Some((path, identity)) = folder.canonicalize().ok().zip(identity) {
                // Such a mount takes the watch, and then says nothing.
                if let Some(kind) = mounts::silent_kind(&path) {
                    self.fault = Some(format!("it is on {kind}, which may send no events"));
                }
                self.add(
                    &path,
                    if matches!(name, "projects" | "tasks") {
                        RecursiveMode::Recursive
                    } else {
                        RecursiveMode::NonRecursive
                    },
                );
                // One at a time, since a job may keep a whole checkout below its folder.
                for job in path.read_dir().into_iter().flatten().flatten().take_while(|_| name == "jobs") {
                    self.add(&job.path(), RecursiveMode::NonRecursive);
                    pulse.beat();
                }
                self.covered.insert(name, (path, identity));
            }
        }
        changed
    }

    fn add(&mut self, path: &Path, mode: RecursiveMode) {
        if let Some(Err(error)) =
            self.watcher.as_mut().filter(|_| path.is_dir()).map(|watcher| watcher.watch(path, mode))
        {
            self.fail(&error);
        }
    }

    fn uncover(&mut self, name: &str) {
        if let (Some((path, _)), Some(watcher)) = (self.covered.remove(name), &mut self.watcher) {
            _ = watcher.unwatch(&path);
        }
    }

    fn fail(&mut self, error: &notify::Error) {
        let vanished = match &error.kind {
            ErrorKind::Io(cause) => cause.kind() == std::io::ErrorKind::NotFound,
            kind => matches!(kind, ErrorKind::PathNotFound),
        };
        if !vanished {
            self.fault = Some(explain(error));
        }
    }

    /// The paths that changed, relative to the root. `None` means that anything may have.
    pub fn understand(&mut self, hint: Hint) -> Option<Vec<PathBuf>> {
        let event = hint.inspect_err(|error| self.fail(error)).ok().filter(|event| !event.need_rescan())?;
        let came_or_went =
            matches!(event.kind, EventKind::Create(_) | EventKind::Remove(_) | EventKind::Modify(ModifyKind::Name(_)));
        let mut paths = Vec::new();
        for path in &event.paths {
            let inside =
                self.covered.iter().filter_map(|(name, (folder, _))| Some((*name, path.strip_prefix(folder).ok()?)));
            let Some((name, rest)) = inside.max_by_key(|(name, _)| name.len()) else { continue };
            let relative: PathBuf = Path::new(name).join(rest).components().collect();
            if came_or_went && let Some(folder) = WATCHED_FOLDERS.iter().find(|folder| relative == Path::new(folder)) {
                self.uncover(folder);
                self.outdated = true;
            } else if came_or_went && relative.parent() == Some(Path::new("jobs")) {
                self.add(path, RecursiveMode::NonRecursive);
            }
            paths.push(relative);
        }
        Some(paths)
    }
}

fn explain(error: &notify::Error) -> String {
    match error.kind {
        ErrorKind::MaxFilesWatch => {
            "the system's limit of watches is reached; raise fs.inotify.max_user_watches".to_owned()
        }
        _ => format!("it cannot be watched: {error}"),
    }
}
