//! Writes andon's own files. They hold prompts and a token, so only their owner may read them.

use std::fs::{self, DirBuilder, File};
use std::io::{self, Write};
use std::os::unix::fs::{DirBuilderExt, OpenOptionsExt};
use std::path::Path;

use crate::error::{Error, Result};

pub fn create_private_dir(dir: &Path) -> Result<()> {
    DirBuilder::new().recursive(true).mode(0o700).create(dir).map_err(|cause| Error::file("create", dir, cause))
}

/// Readers see the old content or the new, and never a part. A power cut may lose both.
pub fn write_private(path: &Path, content: &[u8]) -> Result<()> {
    write_through_draft(path, |file| file.write_all(content))
}

/// The same for what cannot be made again: it is on the disk when this returns.
pub fn write_durably(path: &Path, content: &[u8]) -> Result<()> {
    write_through_draft(path, |file| file.write_all(content).and_then(|()| file.sync_all()))?;
    sync_folder_of(path).map_err(|cause| Error::file("write", path, cause))
}

pub fn write_through_draft(path: &Path, write: impl FnOnce(&mut File) -> io::Result<()>) -> Result<()> {
    create_private_dir(path.parent().unwrap_or(path))?;
    // One name, which the lock makes safe, so that a kill leaves at most one stray file.
    let draft = path.with_extension("draft");
    let file = File::options().create(true).truncate(true).write(true).mode(0o600).open(&draft);
    let written = file.and_then(|mut file| write(&mut file)).and_then(|()| fs::rename(&draft, path));
    written.map_err(|cause| {
        // On a full disk, it would hold the last free space.
        _ = fs::remove_file(&draft);
        Error::file("write", path, cause)
    })
}

/// Or a power cut could undo a rename or a removal.
pub(super) fn sync_folder_of(path: &Path) -> io::Result<()> {
    match File::open(path.parent().unwrap_or(path))?.sync_all() {
        // Some network file systems cannot do this.
        Err(cause) if cause.kind() == io::ErrorKind::InvalidInput => Ok(()),
        outcome => outcome,
    }
}
