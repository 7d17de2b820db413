//! The service's file. It carries a checksum of itself, which tells andon's own from one that a person has worked on.

use std::fs;
use std::io;
use std::path::{Path, PathBuf};

use xxhash_rust::xxh3::xxh3_64;

use crate::config::user_file::{self, BYTE_ORDER_MARK};
use crate::error::{Error, ErrorKind, Result};

pub const UNSEALED: &str = "checksum 0000000000000000";
const MARK: &str = "Written by `andon service install`, ";

#[derive(Clone, Copy, PartialEq, serde::Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Authorship {
    Andon,
    Edited,
    Other,
}

pub struct OwnedFile {
    pub path: PathBuf,
    /// Otherwise it is in another of the manager's folders, as a package's is.
    pub is_in_our_place: bool,
    /// `None` if there is no file.
    pub authorship: Option<Authorship>,
}

pub fn sealed(text: &str) -> String {
    text.replacen(UNSEALED, &format!("checksum {:016x}", xxh3_64(text.as_bytes())), 1)
}

fn authorship(text: &str) -> Authorship {
    // What an editor does by itself is no edit.
    let text = text.trim_start_matches(BYTE_ORDER_MARK).replace("\r\n", "\n");
    match text.split_once(MARK).and_then(|(_, rest)| rest.get(..UNSEALED.len())) {
        Some(seal) if sealed(&text.replacen(seal, UNSEALED, 1)) == text => Authorship::Andon,
        Some(_) => Authorship::Edited,
        None => Authorship::Other,
    }
}

impl OwnedFile {
    /// `loaded` is the file that the manager goes by.
    pub fn find(ours: &Path, loaded: Option<PathBuf>) -> Result<Self> {
        if let Some(path) = loaded.filter(|path| path.exists() && !ours.exists()) {
            return Ok(Self { path, is_in_our_place: false, authorship: Some(Authorship::Other) });
        }
        let authorship = match user_file::read(ours) {
            Err(error) if matches!(error.kind, ErrorKind::Invalid | ErrorKind::TooLarge) => Some(Authorship::Other),
            text => text?.as_deref().map(authorship),
        };
        Ok(Self { path: ours.to_owned(), is_in_our_place: true, authorship })
    }

    /// A link may be gone already, since systemd removes one when it disables the unit.
    pub fn remove(&self) -> Result<()> {
        match fs::remove_file(&self.path) {
            Err(cause) if cause.kind() != io::ErrorKind::NotFound => Err(self.failure("remove", &cause)),
            _ => Ok(()),
        }
    }

    /// Gives its new name, which replaces no earlier one. Of a link, such as a masked unit's, only the link moves.
    pub fn set_aside(&self) -> Result<PathBuf> {
        let mut names = (1..u32::MAX).map(|number| self.path.with_added_extension(format!("backup-{number}")));
        let backup = names.find(|name| name.symlink_metadata().is_err()).unwrap_or_default();
        fs::rename(&self.path, &backup).map(|()| backup).map_err(|cause| self.failure("rename", &cause))
    }

    fn failure(&self, verb: &str, cause: &io::Error) -> Error {
        let message = format!("Could not {verb} {}: {cause}", self.path.display());
        Error::new(ErrorKind::Unavailable, message, "Check the permissions of its folder.")
    }
}
