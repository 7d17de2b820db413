//! The files that a person names on a command line, or pipes in.

use std::io::{self, Read};
use std::path::{Path, PathBuf};

/// A shell leaves the tilde of `--output=~/a.md` alone.
pub fn expanded(path: &Path) -> PathBuf {
    path.to_str().map_or_else(|| path.to_owned(), |text| shellexpand::tilde(text).as_ref().into())
}

/// Fails with `FileTooLarge`, without reading to the end.
pub fn read_within(source: impl Read, limit: usize) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    if source.take(limit as u64 + 1).read_to_end(&mut bytes)? > limit {
        return Err(io::ErrorKind::FileTooLarge.into());
    }
    Ok(bytes)
}
