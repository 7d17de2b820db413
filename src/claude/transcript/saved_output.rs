//! Long tool output. Claude Code saves it to a file of its own, and leaves only its start in the transcript.

use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use crate::board::text::printable;
use crate::claude::kept;

pub const FOLDER: &str = "tool-results";
/// Claude Code cuts the file there too.
pub const MAX_BYTES: u64 = 64 << 20;

/// At most `limit` bytes of the output that a tool's result stands for. `None` if it stands for none that can be read.
pub fn read(transcript: &Path, result: &str, limit: u64) -> Option<String> {
    let (session, name) = named_in(result)?;
    let mut bytes = Vec::new();
    open(transcript, session, name).ok()?.take(limit).read_to_end(&mut bytes).ok()?;
    Some(printable(&String::from_utf8_lossy(&bytes)))
}

/// Documents and images that a tool fetched are saved there too.
pub fn is_text(name: &str) -> bool {
    name.ends_with(".txt") || name.ends_with(".json")
}

/// A tool can print anything, and the folder may be mounted elsewhere, so the path gives only a session and a name.
fn named_in(result: &str) -> Option<(&str, &str)> {
    let path = result.strip_prefix("<persisted-output>\n")?.lines().next()?;
    let mut parts = path.rsplit('/');
    let (name, folder, session) = (parts.next()?, parts.next()?, parts.next()?);
    (folder == FOLDER && is_text(name) && !session.starts_with('.')).then_some((session, name))
}

fn open(transcript: &Path, session: &str, name: &str) -> io::Result<Box<dyn Read>> {
    if kept::is_copy(transcript) {
        let copy = File::open(transcript.with_file_name(kept::output_name(session, name)))?;
        return Ok(Box::new(zstd::Decoder::new(copy)?));
    }
    let path = project_folder(transcript).join(session).join(FOLDER).join(name);
    // A link could lead anywhere, and a pipe would never end.
    match fs::symlink_metadata(&path)?.is_file() {
        true => Ok(Box::new(File::open(path)?)),
        false => Err(io::ErrorKind::InvalidInput.into()),
    }
}

fn project_folder(transcript: &Path) -> PathBuf {
    let mut below_projects = transcript.ancestors().take_while(|folder| !folder.ends_with("projects"));
    let session = below_projects.find(|folder| folder.ends_with("subagents")).and_then(Path::parent);
    session.unwrap_or(transcript).with_file_name("")
}
