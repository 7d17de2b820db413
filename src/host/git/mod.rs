//! Finds repositories and lists their worktrees. It never takes a lock in one, so it cannot get in a person's way.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use tokio::process::Command;

use super::{RunError, run};
use crate::board::Time;
use crate::board::observed::{Location, Worktree};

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
            let root = common_dir.parent().filter(|_| common_dir.ends_with(".git")).unwrap_or(&common_dir).to_owned();
            (Repository { root, common_dir }, Some(checkout.to_str()?.to_owned()))
        }
        None => (Repository { root: checkout, common_dir: git_dir }, None),
    };
    let location = Location { repository: repository.root.to_str()?.to_owned(), worktree };
    Some((repository, location))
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
    pub fn fingerprint(&self) -> Fingerprint {
        let records = fs::read_dir(self.common_dir.join("worktrees")).into_iter().flatten().flatten();
        let describe = |record: PathBuf| {
            let modified = |name| record.join(name).metadata().and_then(|file| file.modified()).ok();
            let exists = pointer(&record.join("gitdir"), "").is_some_and(|dot_git| record.join(dot_git).exists());
            let (head, log) = (modified("HEAD").max(modified("gitdir")), modified("logs/HEAD"));
            (record, head, log, exists)
        };
        Fingerprint(records.map(|record| describe(record.path())).collect())
    }

    /// The linked worktrees whose folders exist.
    pub async fn worktrees(&self) -> Result<Vec<Worktree>, RunError> {
        let exists = |path: &Path| path.try_exists().map_err(|error| RunError::Failed(error.to_string()));
        if exists(&self.common_dir.join("HEAD"))? && !exists(&self.common_dir.join("worktrees"))? {
            return Ok(Vec::new());
        }
        let mut git = Command::new("git");
        git.arg("-C").arg(&self.root).args(["--no-optional-locks", "worktree", "list", "--porcelain"]);
        // Set when andon is started from a git hook, they would point git at another repository.
        git.env_remove("GIT_DIR").env_remove("GIT_WORK_TREE").env_remove("GIT_COMMON_DIR");
        git.env("GIT_CEILING_DIRECTORIES", self.root.parent().unwrap_or(&self.root));
        Ok(run(&mut git).await?.split("\n\n").skip(1).filter_map(worktree).collect())
    }
}

fn worktree(record: &str) -> Option<Worktree> {
    let field = |label: &str| record.lines().find_map(|line| line.strip_prefix(label));
    let path = Path::new(field("worktree ")?).canonicalize().ok()?;
    Some(Worktree {
        active_at: head_moved_at(&git_dir_of(&path)?),
        path: path.to_str()?.to_owned(),
        branch: field("branch refs/heads/").map(str::to_owned),
    })
}

/// From the reflog, whose times survive a restore from backup as those of files do not.
fn head_moved_at(git_dir: &Path) -> Time {
    let logged = || {
        let log = fs::read(git_dir.join("logs/HEAD")).ok()?;
        let log = String::from_utf8_lossy(&log);
        let seconds: i64 = log.lines().next_back()?.split('\t').next()?.rsplit(' ').nth(1)?.parse().ok()?;
        Some(Time::from_millis(seconds.saturating_mul(1000)))
    };
    let modified =
        || jiff::Timestamp::try_from(git_dir.join("HEAD").metadata().ok()?.modified().ok()?).ok().map(Time::from);
    logged().or_else(modified).unwrap_or_default()
}
