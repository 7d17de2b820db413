//! Puts a session's transcripts back where Claude Code looks for them.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Read};
use std::os::unix::fs::DirBuilderExt;
use std::path::{Component, Path, PathBuf};

use tempfile::NamedTempFile;

use super::folder::{META, files_of};
use super::format::damaged;
use super::{Folder, KeptFile, is_copy, is_stub};
use crate::claude::transcript::{SessionPaths, staging_in};

impl Folder {
    /// Returns whether any original was missing. Each file appears whole, is dated now, and replaces nothing.
    pub fn restore(&self, paths: &SessionPaths) -> io::Result<bool> {
        let Some(main) = &paths.main else { return Ok(false) };
        let is_missing = |path: &Path| is_copy(path) || !path.exists();
        let copies = files_of(paths).filter(|(_, path)| is_missing(path));
        let mut copies: Vec<_> = copies.map(|(agent, _)| (agent, self.copy_of(&paths.session, agent))).collect();
        copies.retain(|(_, copy)| copy.exists());
        if copies.is_empty() {
            return Ok(false);
        }
        // Subagents follow their session, which may have moved since they were deleted.
        let project = match is_copy(main) {
            true => self.claude_dir.join(split_origin(&KeptFile::open(main)?)?.0),
            false => main.parent().unwrap_or(main).to_owned(),
        };
        let staging = staging_in(&project)?;
        for (copy, target) in self.kept_outputs(&paths.session, &project)? {
            // The conversation can go on without one that is damaged.
            _ = File::open(copy).and_then(zstd::Decoder::new).and_then(|text| place(text, &target, staging.path()));
        }
        for (agent, copy) in copies.into_iter().rev() {
            let kept = KeptFile::open(&copy)?;
            let target = project.join(split_origin(&kept)?.1);
            if let Ok(meta) = File::open(copy.with_extension(META)) {
                place(meta, &target.with_extension(META), staging.path())?;
            }
            if !place(kept, &target, staging.path())? && agent.is_none() && is_stub(&target, target.metadata()?.len()) {
                let cause = format!("{} is in the way, and holds no conversation", target.display());
                return Err(io::Error::new(ErrorKind::AlreadyExists, cause));
            }
        }
        Ok(true)
    }
}

/// The project's folder, and the path inside it.
fn split_origin(kept: &KeptFile) -> io::Result<(PathBuf, PathBuf)> {
    let parts: Vec<Component> = kept.origin().components().collect();
    let stays_inside = parts.iter().all(|part| matches!(part, Component::Normal(_)));
    if parts.len() < 3 || !stays_inside || !kept.origin().starts_with("projects") {
        return Err(damaged("does not say where it came from"));
    }
    Ok((parts[..2].iter().collect(), parts[2..].iter().collect()))
}

/// Returns false if the name is taken.
fn place(mut content: impl Read, target: &Path, staging: &Path) -> io::Result<bool> {
    fs::DirBuilder::new().recursive(true).mode(0o700).create(target.parent().unwrap_or(target))?;
    let mut file = NamedTempFile::new_in(staging)?;
    io::copy(&mut content, file.as_file_mut())?;
    file.as_file().sync_all()?;
    match file.persist_noclobber(target) {
        Err(refusal) if refusal.error.kind() == ErrorKind::AlreadyExists => Ok(false),
        outcome => Ok(outcome.map(|_| true)?),
    }
}
