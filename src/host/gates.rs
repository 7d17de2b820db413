//! The disk and the environment, as gates see them.

use std::cell::RefCell;
use std::collections::{BTreeMap, HashMap};
use std::fs;
use std::path::{Component, Path, PathBuf};

use super::git;
use crate::board::gates::call::{Checkout, Disk, OWN_PROGRAM};

const MAX_LINKS: usize = 40;
const MAX_PATH_BYTES: usize = 4096;
const MAX_NAMES: usize = 10_000;
const MAX_REMEMBERED: usize = 4096;
/// A shell's start-up files seldom change these.
const VARIABLES: [&str; 8] =
    ["HOME", "USER", "SHELL", "TMPDIR", "ANDON_HOME", "CLAUDE_CONFIG_DIR", "XDG_CONFIG_HOME", "XDG_DATA_HOME"];

pub fn variables() -> BTreeMap<String, String> {
    let set = VARIABLES.into_iter().filter_map(|name| Some((name.to_owned(), std::env::var(name).ok()?)));
    let program = std::env::current_exe().map(|path| (OWN_PROGRAM.to_owned(), path.display().to_string()));
    set.chain(program).collect()
}

/// It remembers its answers, since many gates ask about the same folders.
#[derive(Default)]
pub struct RealDisk {
    links: Remembered<Option<PathBuf>>,
    checkouts: Remembered<Option<Checkout>>,
}

#[derive(Default)]
struct Remembered<T>(RefCell<HashMap<PathBuf, T>>);

impl<T: Clone> Remembered<T> {
    fn get(&self, path: &Path, look: impl FnOnce() -> T) -> T {
        let mut known = self.0.borrow_mut();
        if known.len() > MAX_REMEMBERED {
            known.clear();
        }
        known.entry(path.to_owned()).or_insert_with(look).clone()
    }
}

impl RealDisk {
    fn follow(&self, real: &mut PathBuf, path: &Path, links: &mut usize) {
        for part in path.components() {
            if part == Component::ParentDir {
                real.pop();
            } else if part != Component::CurDir {
                real.push(part);
                let may_be_link = *links < MAX_LINKS && real.as_os_str().len() <= MAX_PATH_BYTES;
                if let Some(target) = may_be_link.then(|| self.links.get(real, || fs::read_link(&real).ok())).flatten()
                {
                    *links += 1;
                    real.pop();
                    self.follow(real, &target, links);
                }
            }
        }
    }
}

impl Disk for RealDisk {
    fn resolve(&self, path: &Path) -> PathBuf {
        let mut real = PathBuf::new();
        self.follow(&mut real, path, &mut 0);
        real
    }

    fn names_in(&self, folder: &Path) -> Vec<String> {
        let entries = fs::read_dir(folder).into_iter().flatten().flatten().take(MAX_NAMES);
        entries.map(|entry| entry.file_name().to_string_lossy().into_owned()).collect()
    }

    fn exists(&self, path: &Path) -> bool {
        path.exists()
    }

    fn is_folder(&self, path: &Path) -> bool {
        path.is_dir()
    }

    fn checkout(&self, path: &Path) -> Option<Checkout> {
        let look = || {
            let (repository, location) = git::locate(path)?;
            let root = location.worktree.map_or_else(|| repository.root.clone(), PathBuf::from);
            Some(Checkout { root, main: repository.root })
        };
        (path.as_os_str().len() <= MAX_PATH_BYTES).then(|| self.checkouts.get(path, look)).flatten()
    }
}
