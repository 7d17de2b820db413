//! Copies of transcripts that outlive Claude Code's own. `docs/history.md` describes the format.

mod folder;
mod format;
mod outputs;
mod reader;
mod restore;
#[cfg(test)]
mod tests;
mod writer;

use std::path::Path;

pub use self::folder::Folder;
pub(super) use self::folder::Name;
pub(super) use self::outputs::output_name;
pub(super) use self::reader::KeptFile;
pub use self::writer::Progress;

/// No conversation is this short, so a larger file is never opened to ask.
const MAX_STUB_BYTES: u64 = 4096;

pub fn is_copy(path: &Path) -> bool {
    path.extension().is_some_and(|end| end == "zst")
}

/// Whether a transcript was emptied, or holds only records such as a title, which a session writes as it ends.
pub(super) fn is_stub(path: &Path, size: u64) -> bool {
    let has_no_message = |rows: Vec<u8>| memchr::memmem::find(&rows, b"\"message\"").is_none();
    size < MAX_STUB_BYTES && std::fs::read(path).is_ok_and(has_no_message)
}
