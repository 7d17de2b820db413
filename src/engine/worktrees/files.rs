//! Copies files from one checkout to another. No link is followed, so nothing outside either is read or written.

use std::fs;
use std::io::{self, Read};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use xxhash_rust::xxh3::Xxh3;

use super::record::Record;
use super::{aside, file_error};
use crate::error::{Error, ErrorKind, Result};
use crate::host::git::{Checkout, Standing};

const MAX_FILES: usize = 100_000;
const MAX_BYTES: u64 = 4 << 30;

/// Copies the untracked files that the project's `copy` globs name, except where the worktree has one already.
pub async fn copy_named(globs: &[String], from: &Checkout, to: &Checkout) -> Result<()> {
    let (paths, from, to) = (from.untracked_matching(globs).await?, from.top.clone(), to.clone());
    aside(move || {
        check_size(&from, &paths, "Narrow the project's `copy`, and let its `setup` command make the rest.")?;
        let mut record = Record::read(&to);
        for path in &paths {
            let (source, target) = (from.join(path), to.top.join(path));
            if target.symlink_metadata().is_err() && is_direct(&to.top, path) {
                copy(&source, &target, &from).map_err(|cause| file_error("copy", &source, cause))?;
            }
            if let Some(digest) = digest(&source).ok().filter(|same| digest(&target).ok().as_ref() == Some(same)) {
                record.copied.insert(path.display().to_string(), digest);
            }
        }
        record.write(&to)
    })
    .await
}

/// The copies that are still as they were recorded.
pub async fn untouched_copies(worktree: &Checkout) -> Result<Vec<String>> {
    let (copied, top) = (Record::read(worktree).copied, worktree.top.clone());
    let is_same = move |(path, old): &(String, String)| digest(&top.join(path)).is_ok_and(|now| now == *old);
    aside(move || Ok(copied.into_iter().filter(is_same).map(|(path, _)| path).collect())).await
}

pub async fn record_again(worktree: &Checkout, paths: Vec<String>) -> Result<()> {
    let worktree = worktree.clone();
    aside(move || {
        let mut record = Record::read(&worktree);
        record.copied.extend(paths.iter().filter_map(|it| Some((it.clone(), digest(&worktree.top.join(it)).ok()?))));
        record.write(&worktree)
    })
    .await
}

/// Makes a new worktree, which is at the same commit, hold the uncommitted and untracked files of `from`.
pub async fn copy_uncommitted(from: &Checkout, to: &Checkout) -> Result<()> {
    let changed = from.status().await?.into_iter().filter(|(standing, _)| *standing != Standing::Ignored);
    let paths: Vec<PathBuf> = changed.map(|(_, path)| path).collect();
    let (from, to) = (from.top.clone(), to.top.clone());
    aside(move || {
        check_size(&from, &paths, "Add generated files to .gitignore, and fork again.")?;
        // First, since a folder may have taken the place of a file, or a file that of a folder.
        for path in paths.iter().filter(|path| is_direct(&to, path)) {
            if fs::remove_file(to.join(path)).is_ok() {
                _ = path.ancestors().skip(1).try_for_each(|folder| fs::remove_dir(to.join(folder)));
            }
        }
        for path in paths.iter().filter(|path| is_direct(&from, path) && is_direct(&to, path)) {
            let source = from.join(path);
            copy(&source, &to.join(path), &from).map_err(|cause| file_error("copy", &source, cause))?;
        }
        Ok(())
    })
    .await
}

fn check_size(top: &Path, paths: &[PathBuf], hint: &str) -> Result<()> {
    let size = |path: &PathBuf| top.join(path).symlink_metadata().map_or(0, |file| file.len());
    if paths.len() > MAX_FILES || paths.iter().map(size).sum::<u64>() > MAX_BYTES {
        let message = format!("The files to copy are more than {MAX_FILES}, or larger than {} GiB", MAX_BYTES >> 30);
        return Err(Error::new(ErrorKind::TooLarge, message, hint));
    }
    Ok(())
}

/// No folder on the way to it is a link.
fn is_direct(top: &Path, path: &Path) -> bool {
    !path.ancestors().skip(1).any(|folder| top.join(folder).is_symlink())
}

/// Passes over what is gone, and over folders, which are submodules and nested repositories.
fn copy(source: &Path, target: &Path, top: &Path) -> io::Result<()> {
    let Some(kind) = source.symlink_metadata().ok().filter(|kind| kind.is_file() || kind.is_symlink()) else {
        return Ok(());
    };
    fs::create_dir_all(target.parent().unwrap_or(target))?;
    if kind.is_file() {
        return fs::copy(source, target).map(drop);
    }
    // A relative link that leaves the checkout would point elsewhere from its new place.
    let outside = source.canonicalize().ok().filter(|end| !end.starts_with(top));
    std::os::unix::fs::symlink(outside.map_or_else(|| fs::read_link(source), Ok)?, target)
}

/// Of a file's bytes, or of where a link points.
pub fn digest(path: &Path) -> io::Result<String> {
    let (mut hasher, kind) = (Xxh3::new(), path.symlink_metadata()?);
    if kind.is_symlink() {
        hasher.update(fs::read_link(path)?.as_os_str().as_bytes());
    } else if kind.is_file() {
        let (mut file, mut buffer) = (fs::File::open(path)?, vec![0; 64 << 10]);
        while let length @ 1.. = file.read(&mut buffer)? {
            hasher.update(&buffer[..length]);
        }
    }
    Ok(format!("{:032x}", hasher.digest128()))
}
