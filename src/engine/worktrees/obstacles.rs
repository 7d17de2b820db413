//! Everything that removing a worktree could lose or break.

use std::collections::BTreeSet;
use std::fs;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use super::files::digest;
use super::record::Record;
use super::{aside, file_error};
use crate::api::wire::worktrees::{Names, Obstacle, ObstacleKind as Kind};
use crate::board::{self, Time};
use crate::claude;
use crate::config::Project;
use crate::error::Result;
use crate::host::git::{Checkout, Registered, Standing};
use crate::host::process::Liveness;

#[derive(Default)]
pub struct Findings {
    pub bytes: u64,
    pub ignored: Names,
    /// Untracked files that are only copies of the project's.
    pub copies: Vec<PathBuf>,
    pub obstacles: Vec<Obstacle>,
}

impl Findings {
    pub fn refuse(&mut self, kind: Kind, message: impl Into<String>, hint: impl Into<String>) {
        self.obstacles.push(Obstacle { kind, message: message.into(), hint: hint.into(), names: Names::default() });
    }

    /// Only if there are any names.
    pub fn refuse_for(&mut self, kind: Kind, names: impl IntoIterator<Item = String>, message: &str, hint: &str) {
        let names: Names = names.into_iter().collect();
        if names.total > 0 {
            self.obstacles.push(Obstacle { kind, message: message.to_owned(), hint: hint.to_owned(), names });
        }
    }
}

fn names<'a>(paths: impl IntoIterator<Item = &'a PathBuf>) -> impl Iterator<Item = String> {
    paths.into_iter().map(|path| path.display().to_string())
}

/// The slow checks come first, so that the rest are fresh when the worktree is removed.
/// `landed` are the heads of merged pull requests.
pub async fn find(
    worktree: &Checkout,
    listed: &Registered,
    project: &Project,
    base: Option<&str>,
    landed: &[String],
) -> Result<Findings> {
    let top = worktree.top.clone();
    let (bytes, mut nested) = aside(move || walk(&top)).await?;
    let mut found = Findings { bytes, ..Findings::default() };
    if nested.is_empty() {
        let submodules = fs::read_dir(worktree.git_dir.join("modules")).into_iter().flatten().flatten();
        nested.extend(submodules.map(|entry| PathBuf::from(entry.file_name())));
    }
    check_commits(worktree, listed, base, landed, &mut found).await?;
    check_files(worktree, project, &nested, &mut found).await?;
    let hint = "Move them out. If they are submodules with nothing to keep, use `git worktree remove --force`.";
    found.refuse_for(Kind::NestedRepository, names(&nested), "Other repositories are inside it", hint);
    let is_stale = |reason: &str| {
        claude::worktrees::lock_holder(reason)
            .is_some_and(|(pid, start)| !Liveness::default().is_alive(pid, start, Time::default()))
    };
    if let Some(reason) = listed.lock.as_deref().filter(|reason| !is_stale(reason)) {
        let message = if reason.is_empty() { "It is locked".to_owned() } else { format!("It is locked: {reason}") };
        found.refuse(Kind::Locked, message, "If that no longer holds, run `git worktree unlock` on it.");
    }
    Ok(found)
}

async fn check_commits(
    worktree: &Checkout,
    listed: &Registered,
    base: Option<&str>,
    landed: &[String],
    found: &mut Findings,
) -> Result<()> {
    let commits = worktree.own_commits(base, landed).await?;
    match &listed.branch {
        Some(branch) if board::is_trunk(branch) => {
            let hint = "Such a checkout is rarely one card's. If it can go, use `git worktree remove`.";
            found.refuse(Kind::Trunk, format!("It is the checkout of {branch}"), hint);
        }
        Some(_) => found.refuse_for(
            Kind::Commits,
            commits,
            "Commits exist on no other branch or remote",
            "Push or merge them. If they were merged elsewhere, fetch first.",
        ),
        None => found.refuse_for(
            Kind::DetachedHead,
            commits,
            "Its HEAD is detached, with commits that no branch has",
            "Put them on a branch with `git switch -c NAME`, and push or merge it.",
        ),
    }
    if let Some(command) = worktree.unfinished_command() {
        found.refuse(Kind::UnfinishedCommand, format!("A git {command} is under way in it"), "Finish or abort it.");
    }
    Ok(())
}

async fn check_files(worktree: &Checkout, project: &Project, nested: &[PathBuf], found: &mut Findings) -> Result<()> {
    let hidden = worktree.hidden_changes().await?;
    let (record, named) = (Record::read(worktree), worktree.untracked_matching(&project.copy).await?);
    let copied: BTreeSet<PathBuf> = record.copied.keys().map(PathBuf::from).chain(named).collect();
    let (top, main) = (worktree.top.clone(), project.path.clone());
    let (same, changed): (BTreeSet<_>, BTreeSet<_>) = aside(move || {
        let is_same = |path: &PathBuf| {
            let now = digest(&top.join(path)).ok();
            now.is_some()
                && (record.copied.get(&*path.to_string_lossy()) == now.as_ref() || digest(&main.join(path)).ok() == now)
        };
        Ok(copied.into_iter().filter(|path| top.join(path).symlink_metadata().is_ok()).partition(is_same))
    })
    .await?;

    let status = worktree.status().await?;
    let with = |wanted: Standing| status.iter().filter(move |(standing, _)| *standing == wanted).map(|(_, path)| path);
    let uncommitted = names(with(Standing::Changed).chain(&hidden));
    found.refuse_for(Kind::Uncommitted, uncommitted, "Changes are not committed", "Commit or discard them.");
    found.copies = with(Standing::Untracked).filter(|path| same.contains(*path)).cloned().collect();
    let untracked = with(Standing::Untracked).filter(|path| !same.contains(*path) && !nested.contains(path));
    found.refuse_for(Kind::Untracked, names(untracked), "Files are not tracked by git", "Commit, move or delete them.");
    let ignored: BTreeSet<&Path> = with(Standing::Ignored).map(PathBuf::as_path).collect();
    found.refuse_for(
        Kind::CopiedFile,
        names(changed.iter().filter(|path| path.ancestors().any(|it| ignored.contains(it)))),
        "Files that were copied from the project have been changed",
        "Copy them back to the project, or delete them.",
    );
    found.ignored = names(with(Standing::Ignored)).collect();
    Ok(())
}

/// The space that deleting the folder frees, and the repositories in it, ignored or not.
fn walk(top: &Path) -> Result<(u64, Vec<PathBuf>)> {
    let (mut bytes, mut nested, mut folders) = (0, Vec::new(), vec![top.to_owned()]);
    while let Some(folder) = folders.pop() {
        let entries = match fs::read_dir(&folder) {
            Err(cause) if cause.kind() == std::io::ErrorKind::NotFound => continue,
            entries => entries.map_err(|cause| file_error("look into", &folder, cause))?,
        };
        let mut marks_of_bare = 0;
        for (entry, file) in entries.flatten().filter_map(|entry| entry.metadata().ok().map(|file| (entry, file))) {
            // A file with another hard link, as in a package manager's store, frees nothing.
            if file.is_dir() || file.nlink() == 1 {
                bytes += file.blocks() * 512;
            }
            if file.is_dir() {
                folders.push(entry.path());
            }
            match entry.file_name().to_str() {
                // Some tools leave an empty file of this name in their caches.
                Some(".git") if folder != top && file.len() > 0 => nested.push(folder.clone()),
                Some("HEAD" | "objects" | "refs") => marks_of_bare += 1,
                _ => {}
            }
        }
        if marks_of_bare == 3 && !folder.iter().any(|part| part == ".git") {
            nested.push(folder);
        }
    }
    let mut nested: Vec<PathBuf> =
        nested.iter().filter_map(|path| Some(path.strip_prefix(top).ok()?.to_owned())).collect();
    nested.sort();
    Ok((bytes, nested))
}
