//! A folder that git has checked out: the main one or a linked worktree.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use super::call::{Call, GitError, fields, git};

#[derive(Debug, Clone, PartialEq)]
pub struct Checkout {
    pub top: PathBuf,
    /// Its own part of `.git`, which goes when a worktree is removed.
    pub git_dir: PathBuf,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Standing {
    /// It differs from the last commit, staged or not.
    Changed,
    Untracked,
    Ignored,
}

pub(super) fn path_of(bytes: &[u8]) -> PathBuf {
    OsStr::from_bytes(bytes).into()
}

impl Checkout {
    /// Only if this very folder is the top of one.
    pub fn at(top: &Path) -> Option<Self> {
        Some(Self { git_dir: super::git_dir_of(top)?, top: top.canonicalize().ok()? })
    }

    pub fn around(dir: &Path) -> Option<Self> {
        let (_, location) = super::locate(dir).filter(|_| dir.is_dir())?;
        Self::at(Path::new(&location.worktree.unwrap_or(location.repository)))
    }

    pub(super) fn git<S: AsRef<OsStr>>(&self, args: impl IntoIterator<Item = S>) -> Call {
        git(&self.top, args)
    }

    /// The commit that a name stands for, if any.
    pub async fn commit(&self, name: &str) -> Result<Option<String>, GitError> {
        self.git(["rev-parse", "--quiet", "--verify", "--end-of-options", &format!("{name}^{{commit}}")]).answer().await
    }

    /// `None` if HEAD is detached.
    pub async fn branch(&self) -> Result<Option<String>, GitError> {
        let name = self.git(["symbolic-ref", "--quiet", "HEAD"]).answer().await?;
        Ok(name.and_then(|name| Some(name.strip_prefix("refs/heads/")?.to_owned())))
    }

    /// Every file that is not as committed, whatever the user's config hides. An ignored folder is one entry.
    pub async fn status(&self) -> Result<Vec<(Standing, PathBuf)>, GitError> {
        let options = ["--untracked-files=all", "--ignored=matching", "--ignore-submodules=none", "--no-renames"];
        let output = self.git(["status", "--porcelain", "-z"]).args(options).bytes().await?;
        let entry = |field: &[u8]| {
            let standing = match field.first()? {
                b'?' => Standing::Untracked,
                b'!' => Standing::Ignored,
                _ => Standing::Changed,
            };
            Some((standing, path_of(field.get(3..)?)))
        };
        Ok(fields(&output).filter_map(entry).collect())
    }

    /// Each ends with a zero byte.
    pub async fn tracked_paths(&self) -> Result<String, GitError> {
        self.git(["ls-files", "-z"]).text().await
    }

    /// The files, ignored or not, that git does not track and that a glob names. Links are not followed.
    pub async fn untracked_matching(&self, globs: &[String]) -> Result<Vec<PathBuf>, GitError> {
        if globs.is_empty() {
            return Ok(Vec::new());
        }
        let globs = globs.iter().map(|glob| format!(":(glob){glob}"));
        let output = self.git(["ls-files", "-z", "--others", "--"]).args(globs).bytes().await?;
        // A nested repository is listed as a folder.
        Ok(fields(&output).filter(|path| !path.ends_with(b"/")).map(path_of).collect())
    }
}
