//! Adds and removes a repository's worktrees.

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::time::Duration;

use super::Repository;
use super::call::GitError;

/// Where Claude Code keeps its own, below the main checkout.
pub const WORKTREES_FOLDER: &str = ".claude/worktrees";
/// For writing or deleting every file of a large repository.
const CHECKOUT_LIMIT: Duration = Duration::from_mins(10);

/// A checkout as git lists it, even if its folder is gone.
#[derive(Debug, Clone)]
pub struct Registered {
    pub path: PathBuf,
    pub branch: Option<String>,
    /// The reason, which may be empty.
    pub lock: Option<String>,
}

impl Registered {
    /// git lists a checkout as detached while it rebases or bisects its branch.
    pub fn holds(&self, branch: &str) -> bool {
        let names_it = |git_dir: PathBuf| {
            let files = ["rebase-merge/head-name", "rebase-apply/head-name", "BISECT_START"];
            let mut names = files.iter().filter_map(|file| fs::read_to_string(git_dir.join(file)).ok());
            names.any(|name| name.trim().trim_start_matches("refs/heads/") == branch)
        };
        self.branch.as_deref() == Some(branch) || super::git_dir_of(&self.path).is_some_and(names_it)
    }
}

impl Repository {
    /// The main checkout comes first.
    pub async fn registered(&self) -> Result<Vec<Registered>, GitError> {
        let listing = self.git(["worktree", "list", "--porcelain"]).text().await?;
        let parse = |record: &str| {
            let field = |label: &str| record.lines().find_map(|line| line.strip_prefix(label));
            let path = Path::new(field("worktree ")?);
            Some(Registered {
                path: path.canonicalize().unwrap_or_else(|_| path.to_owned()),
                branch: field("branch refs/heads/").map(str::to_owned),
                lock: field("locked").map(|reason| reason.trim().to_owned()),
            })
        };
        Ok(listing.split("\n\n").filter_map(parse).collect())
    }

    pub async fn branches(&self) -> Result<Vec<String>, GitError> {
        let names = self.git(["for-each-ref", "--format=%(refname:lstrip=2)", "refs/heads"]).text().await?;
        Ok(names.lines().map(str::to_owned).collect())
    }

    /// With `start`, the branch is made there. The caller has seen to it that no other checkout has the branch.
    pub async fn add_worktree(&self, path: &Path, branch: &str, start: Option<&str>) -> Result<(), GitError> {
        self.exclude_worktrees()?;
        // Twice, to take over the record, locked or not, of a folder that was deleted by hand.
        let add = self.git(["worktree", "add", "--quiet", "--force", "--force"]).within(CHECKOUT_LIMIT);
        let add = match start {
            Some(start) => add.args(["--no-track", "-b", branch, "--"]).args([path]).args([start]),
            None => add.args(["--"]).args([path]).args([branch]),
        };
        add.bytes().await.map(drop)
    }

    /// Keeps the main checkout's `git status` clean, with no change to a file that is committed.
    fn exclude_worktrees(&self) -> std::io::Result<()> {
        let (file, rule) = (self.common_dir.join("info/exclude"), format!("/{WORKTREES_FOLDER}/"));
        let rules = String::from_utf8_lossy(&fs::read(&file).unwrap_or_default()).into_owned();
        if rules.lines().any(|line| line.trim_start_matches("**") == rule) {
            return Ok(());
        }
        fs::create_dir_all(self.common_dir.join("info"))?;
        let gap = if rules.is_empty() || rules.ends_with('\n') { "" } else { "\n" };
        writeln!(fs::OpenOptions::new().create(true).append(true).open(file)?, "{gap}{rule}")
    }

    /// With all that it holds, and its branch. Only for one that was made just now, and that nobody has worked in.
    pub async fn discard_worktree(&self, path: &Path, branch: &str) -> Result<(), GitError> {
        self.git(["worktree", "remove", "--force", "--"]).args([path]).within(CHECKOUT_LIMIT).bytes().await?;
        self.git(["branch", "-D", "--", branch]).bytes().await.map(drop)
    }

    /// It is never forced, so git itself looks once more for changed and untracked files.
    pub async fn remove_worktree(&self, worktree: &Registered) -> Result<(), GitError> {
        if worktree.lock.is_some() {
            self.git(["worktree", "unlock", "--"]).args([&worktree.path]).bytes().await?;
        }
        let remove = self.git(["-c", "status.showUntrackedFiles=normal", "worktree", "remove"]);
        remove.args(["--"]).args([&worktree.path]).within(CHECKOUT_LIMIT).bytes().await.map(drop)
    }
}
