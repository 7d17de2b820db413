//! Compares a checkout with a commit. It works on a copy of the index, so the user's is never written or locked.

use std::collections::BTreeSet;
use std::ffi::OsStr;
use std::fs::{self, File};
use std::os::unix::ffi::OsStrExt;

use tempfile::TempDir;
use xxhash_rust::xxh3::xxh3_64;

use super::call::{Call, GitError};
use super::checkout::path_of;
use super::patch::{self, Entry};
use super::{Checkout, WORKTREES_FOLDER};
use crate::board::diff::{ChangedFile, Fold};

/// A larger file is never compared line by line.
const MAX_FILE_BYTES: u64 = 8 << 20;

/// How much of a diff is given with its lines.
#[derive(Debug, Clone, Copy)]
pub struct Budget {
    file_bytes: u64,
    file_lines: u64,
    files: usize,
    lines: u64,
    bytes: usize,
    /// For a file that does not fit.
    fold: Fold,
}

impl Budget {
    pub const GLANCE: Self =
        Self { file_bytes: 512 << 10, file_lines: 2000, files: 500, lines: 30_000, bytes: 4 << 20, fold: Fold::Large };
    pub const FULL: Self = Self {
        file_bytes: MAX_FILE_BYTES,
        file_lines: u64::MAX,
        files: usize::MAX,
        lines: u64::MAX,
        bytes: 32 << 20,
        fold: Fold::TooLarge,
    };
}

pub struct Comparison {
    checkout: Checkout,
    /// One commit to compare with the files, or two to compare with each other.
    revisions: Vec<String>,
    scratch: TempDir,
    entries: Vec<Entry>,
}

impl Comparison {
    /// Without `tip`, the new side is the files as they are, untracked ones included.
    pub async fn open(checkout: Checkout, base: Option<String>, tip: Option<String>) -> Result<Self, GitError> {
        let base = match base {
            Some(commit) => commit,
            None => checkout.git(["hash-object", "-t", "tree", "--stdin"]).text().await?,
        };
        let revisions = [base].into_iter().chain(tip).collect();
        let mut comparison = Self { checkout, revisions, scratch: tempfile::tempdir()?, entries: Vec::new() };
        if comparison.revisions.len() == 1 {
            comparison.note_untracked().await?;
        }
        let listing = comparison.diff(MAX_FILE_BYTES, &["--raw", "--numstat", "--no-abbrev", "-z"]).bytes().await?;
        comparison.entries = patch::entries(&listing);
        Ok(comparison)
    }

    async fn note_untracked(&self) -> Result<(), GitError> {
        if let Ok(mut index) = File::open(self.checkout.git_dir.join("index")) {
            let mut copy = File::create(self.scratch.path().join("index"))?;
            std::io::copy(&mut index, &mut copy)?;
            // By this time git tells which files were written too close to it for their dates to be trusted.
            copy.set_modified(index.metadata()?.modified()?)?;
        }
        let others = format!(":(exclude){WORKTREES_FOLDER}");
        let add = self.git().args([
            "-c",
            "core.sparseCheckout=false",
            "add",
            "--intent-to-add",
            "--ignore-errors",
            "--ignore-removal",
            "--",
            ".",
            &others,
        ]);
        // Status 1 says that some were passed over, such as a repository with no commit.
        add.answer().await.map(drop)
    }

    fn git(&self) -> Call {
        let config =
            ["core.splitIndex=false", "core.hooksPath=/dev/null", "core.fsmonitor=false", "core.safecrlf=false"];
        let git = self.checkout.git(config.iter().flat_map(|setting| ["-c", setting]));
        git.env("GIT_INDEX_FILE", self.scratch.path().join("index"))
    }

    /// Nothing in the user's config may change the form of the output, or run a program to make it.
    fn diff(&self, max_file_bytes: u64, form: &[&str]) -> Call {
        let threshold = format!("core.bigFileThreshold={max_file_bytes}");
        let config = [&threshold, "core.quotePath=true", "diff.suppressBlankEmpty=false", "diff.autoRefreshIndex=true"];
        let git = self.git().args(config.iter().flat_map(|setting| ["-c", setting]));
        git.args(["--literal-pathspecs", "diff", "--no-ext-diff", "--no-textconv", "--no-color", "--find-renames"])
            .args(["--src-prefix=a/", "--dst-prefix=b/", "--submodule=short", "-O/dev/null"])
            .args(form)
            .args(&self.revisions)
            .args(["--"])
    }

    /// Every changed file, without its hunks.
    pub fn files(&self) -> Vec<ChangedFile> {
        self.entries.iter().map(|entry| self.describe(entry)).collect()
    }

    /// The first `limit` files that `wanted` takes by their path, with as many hunks as the budget allows.
    pub async fn read(
        &self,
        wanted: impl Fn(&str) -> bool,
        limit: usize,
        budget: Budget,
        context: u32,
    ) -> Result<Vec<ChangedFile>, GitError> {
        let entries = self.entries.iter().filter(|entry| wanted(&String::from_utf8_lossy(&entry.paths[1])));
        let mut files: Vec<_> = entries.take(limit).map(|entry| (entry, self.describe(entry))).collect();
        let (mut chosen, mut lines_left) = (Vec::new(), budget.lines);
        for (entry, file) in files.iter_mut().filter(|(_, file)| file.added + file.removed > 0) {
            file.folded = Some(budget.fold);
            let lines = file.added + file.removed;
            if lines <= budget.file_lines.min(lines_left) && chosen.len() < budget.files {
                lines_left -= lines;
                chosen.push((*entry, file));
            }
        }
        if !chosen.is_empty() {
            let paths: BTreeSet<_> = chosen.iter().flat_map(|(entry, _)| &entry.paths).collect();
            let patch = self.patch(paths, budget, context).await?;
            let mut hunks = patch::hunks(&patch);
            for (entry, file) in chosen {
                if let Some(found) = hunks.remove(entry.header().as_str()) {
                    (file.hunks, file.folded) = (found, None);
                }
            }
        }
        Ok(files.into_iter().map(|(_, file)| file).collect())
    }

    /// Whole files only, as many as fit.
    async fn patch(&self, mut paths: BTreeSet<&Vec<u8>>, budget: Budget, context: u32) -> Result<String, GitError> {
        // git tries every name on every file, so with many names it is quicker to take them all.
        if paths.len() > 2 * Budget::GLANCE.files {
            paths.clear();
        }
        let diff = self.diff(budget.file_bytes, &["--patch", &format!("--unified={context}")]);
        let output =
            match diff.args(paths.iter().map(|path| OsStr::from_bytes(path))).at_most(budget.bytes).bytes().await {
                Err(GitError::TooMuch(mut start)) => {
                    start.truncate(memchr::memmem::rfind(&start, b"\ndiff --git ").unwrap_or(0));
                    start
                }
                output => output?,
            };
        Ok(String::from_utf8_lossy(&output).into_owned())
    }

    fn describe(&self, entry: &Entry) -> ChangedFile {
        let [old_path, path] = entry.paths.each_ref().map(|path| String::from_utf8_lossy(path).into_owned());
        let on_disk = fs::symlink_metadata(self.checkout.top.join(path_of(&entry.paths[1]))).ok();
        let stamp = on_disk.map(|file| (file.len(), file.modified().ok()));
        let is_huge = stamp.is_some_and(|(bytes, _)| bytes > MAX_FILE_BYTES);
        let ((added, removed), [old_mode, mode]) = (entry.counts.unwrap_or_default(), entry.modes.clone());
        ChangedFile {
            old_path: Some(old_path).filter(|old| *old != path),
            path,
            old_mode,
            mode,
            status: entry.status,
            added,
            removed,
            folded: entry.counts.is_none().then_some(if is_huge { Fold::TooLarge } else { Fold::Binary }),
            hunks: Vec::new(),
            version: format!("{:016x}", xxh3_64(format!("{} {stamp:?}", entry.raw).as_bytes())),
        }
    }
}
