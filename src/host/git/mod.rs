//! Repositories, their worktrees and their changes. Looking never takes a lock, so it cannot get in a person's way.

mod ancestry;
mod base;
mod call;
mod checkout;
mod diff;
mod patch;
mod push;
mod pushes;
mod remotes;
#[cfg(test)]
mod tests;
mod unsaved;
mod worktree;

use std::ffi::OsStr;
use std::fs;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

pub use self::call::{GitError, INHERITED};
pub use self::checkout::{Checkout, Standing};
pub use self::diff::{Budget, Comparison};
pub use self::push::{Message, PushError};
pub use self::pushes::Pushes;
pub use self::remotes::Remotes;
pub use self::worktree::{Registered, WORKTREES_FOLDER};
use crate::board::Time;
use crate::board::observed::{Location, Worktree};

/// In a repository of that format, no other file changes when a ref does.
const REFTABLE: &str = "reftable/tables.list";

#[derive(Debug, Clone, PartialEq)]
pub struct Repository {
    /// The main checkout, or the repository itself if it is bare.
    pub root: PathBuf,
    /// The `.git` folder that its worktrees share.
    common_dir: PathBuf,
}

/// Differs whenever the list of worktrees, or the branch of one, may have changed.
#[derive(Debug, Clone, PartialEq)]
pub struct Fingerprint(Vec<(PathBuf, Option<SystemTime>, Option<SystemTime>, bool)>);

/// Reads git's own pointer files, since a history can name thousands of folders and each `git` call costs milliseconds.
pub fn locate(dir: &Path) -> Option<(Repository, Location)> {
    // A repository of dotfiles would otherwise claim every folder in the home.
    let home = std::env::home_dir();
    let mut candidates = dir
        .ancestors()
        .take_while(|folder| folder.is_absolute() && (*folder == dir || Some(*folder) != home.as_deref()));
    let (checkout, git_dir) = candidates.find_map(|folder| Some((folder, git_dir_of(folder)?)))?;
    let checkout = checkout.canonicalize().ok()?;
    let shared = pointer(&git_dir.join("commondir"), "").and_then(|path| git_dir.join(path).canonicalize().ok());
    let (repository, worktree) = match shared {
        Some(common_dir) => {
            let root = main_checkout_of(&common_dir).unwrap_or_else(|| common_dir.clone());
            (Repository { root, common_dir }, Some(checkout.to_str()?.to_owned()))
        }
        None => (Repository { root: checkout, common_dir: git_dir }, None),
    };
    let location = Location { repository: repository.root.to_str()?.to_owned(), worktree };
    Some((repository, location))
}

/// A submodule's lies elsewhere, and a bare repository has none.
fn main_checkout_of(common_dir: &Path) -> Option<PathBuf> {
    if common_dir.ends_with(".git") {
        return common_dir.parent().map(Path::to_owned);
    }
    let config = fs::read_to_string(common_dir.join("config")).ok()?;
    let path = config.lines().find_map(|line| line.trim().strip_prefix("worktree = "))?;
    common_dir.join(path.trim_matches('"')).canonicalize().ok()
}

fn git_dir_of(checkout: &Path) -> Option<PathBuf> {
    let dot_git = checkout.join(".git");
    let git_dir = pointer(&dot_git, "gitdir:").map_or(dot_git, |path| checkout.join(path));
    git_dir.join("HEAD").is_file().then_some(git_dir)
}

fn pointer(file: &Path, label: &str) -> Option<PathBuf> {
    file.metadata().ok().filter(|file| file.is_file() && file.len() < 8192)?;
    Some(fs::read_to_string(file).ok()?.strip_prefix(label)?.trim().into())
}

impl Repository {
    /// The one that `locate` calls by this name, which for a bare repository is not a checkout.
    pub fn named(root: &Path) -> Option<Self> {
        let is_bare = || root.join("HEAD").is_file() && root.join("objects").is_dir();
        match git_dir_of(root) {
            None if is_bare() => Some(Self { root: root.to_owned(), common_dir: root.to_owned() }),
            _ => locate(root).map(|(repository, _)| repository),
        }
    }

    /// Under `safe.bareRepository=explicit`, git enters a bare repository only if it is named.
    fn git<S: AsRef<OsStr>>(&self, args: impl IntoIterator<Item = S>) -> call::Call {
        call::git(&self.root, (self.root == self.common_dir).then_some("--git-dir=.")).args(args)
    }

    pub fn fingerprint(&self) -> Fingerprint {
        let records = fs::read_dir(self.common_dir.join("worktrees")).into_iter().flatten().flatten();
        let describe = |record: PathBuf| {
            let modified = |name| record.join(name).metadata().and_then(|file| file.modified()).ok();
            let exists = pointer(&record.join("gitdir"), "").is_some_and(|dot_git| record.join(dot_git).exists());
            let (head, log) = (modified("HEAD").max(modified("gitdir")), modified("logs/HEAD").max(modified(REFTABLE)));
            (record, head, log, exists)
        };
        Fingerprint(records.map(|record| describe(record.path())).collect())
    }

    /// The linked worktrees whose folders exist.
    pub async fn worktrees(&self) -> Result<Vec<Worktree>, GitError> {
        if self.common_dir.join("HEAD").try_exists()? && !self.common_dir.join("worktrees").try_exists()? {
            return Ok(Vec::new());
        }
        Ok(self.registered().await?.into_iter().skip(1).filter_map(observed).collect())
    }
}

fn observed(Registered { path, branch, .. }: Registered) -> Option<Worktree> {
    Some(Worktree { active_at: head_moved_at(&git_dir_of(&path)?), path: path.to_str()?.to_owned(), branch })
}

/// From the reflog, whose times survive a restore from backup as those of files do not.
fn head_moved_at(git_dir: &Path) -> Time {
    let logged = || {
        let log = fs::read(git_dir.join("logs/HEAD")).ok()?;
        let log = String::from_utf8_lossy(&log);
        let seconds: i64 = log.lines().next_back()?.split('\t').next()?.rsplit(' ').nth(1)?.parse().ok()?;
        Some(Time::from_millis(seconds.saturating_mul(1000)))
    };
    let modified = |name| jiff::Timestamp::try_from(git_dir.join(name).metadata().ok()?.modified().ok()?).ok();
    logged().or_else(|| modified(REFTABLE).or_else(|| modified("HEAD")).map(Time::from)).unwrap_or_default()
}
