//! Text files that a person also edits, and may keep among their dotfiles behind a symlink.

use std::fs::{self, DirBuilder, File};
use std::io::{self, Read, Write};
use std::os::unix::fs::{DirBuilderExt, MetadataExt, PermissionsExt};
use std::path::{Path, PathBuf};

use super::private_file::sync_folder_of;
use crate::error::{Error, ErrorKind, Result};

pub const BYTE_ORDER_MARK: char = '\u{feff}';
pub(super) const MAX_BYTES: usize = 1 << 20;
const MAX_LINKS: usize = 40;

/// `None` if it does not exist.
pub fn read(path: &Path) -> Result<Option<String>> {
    let mut bytes = Vec::new();
    let refuse = |kind, cause: &str, hint: &str| Error::new(kind, format!("{} {cause}", path.display()), hint);
    match File::open(path).and_then(|file| file.take(MAX_BYTES as u64 + 1).read_to_end(&mut bytes)) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
        Err(cause) => Err(failed("read", path, cause)),
        Ok(size) if size > MAX_BYTES => Err(refuse(ErrorKind::TooLarge, "is larger than 1 MiB", "Shorten it.")),
        Ok(_) => String::from_utf8(bytes)
            .map(Some)
            .map_err(|_| refuse(ErrorKind::Invalid, "is not UTF-8 text", "Save it as UTF-8.")),
    }
}

/// Readers see the old text or the new, which is on the disk when this returns. A symlink stays one, and the file
/// keeps its mode and owner.
pub fn replace(path: &Path, text: &str) -> Result<()> {
    replace_within(path, text, u32::MAX)
}

/// The same for a text with a secret in it, which from now on only the owner may read.
pub fn replace_privately(path: &Path, text: &str) -> Result<()> {
    replace_within(path, text, 0o600)
}

fn replace_within(path: &Path, text: &str, most_rights: u32) -> Result<()> {
    let write = || {
        let target = link_target(path);
        let folder = target.parent().unwrap_or(&target);
        DirBuilder::new().recursive(true).mode(0o700).create(folder)?;
        let mut draft = tempfile::Builder::new().prefix(".andon-").tempfile_in(folder)?;
        if let Ok(old) = target.metadata() {
            if old.permissions().readonly() {
                return Err(io::Error::other("it is read-only"));
            }
            _ = std::os::unix::fs::fchown(draft.as_file(), Some(old.uid()), Some(old.gid()));
            draft.as_file().set_permissions(fs::Permissions::from_mode(old.mode() & most_rights))?;
        }
        draft.write_all(text.as_bytes())?;
        draft.as_file().sync_all()?;
        draft.persist(&target)?;
        sync_folder_of(&target)
    };
    write().map_err(|cause| failed("write", path, cause))
}

/// Unlike `canonicalize`, it also follows a link to a file that does not exist yet.
fn link_target(path: &Path) -> PathBuf {
    let follow = |link: &PathBuf| Some(link.parent()?.join(fs::read_link(link).ok()?));
    std::iter::successors(Some(path.to_owned()), follow).take(MAX_LINKS).last().unwrap_or_default()
}

fn failed(verb: &str, path: &Path, cause: io::Error) -> Error {
    let message = format!("Could not {verb} {}: {cause}", path.display());
    Error::new(ErrorKind::Unavailable, message, "Check the permissions of the file and its folder, and the free space.")
}
