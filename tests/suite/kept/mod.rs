//! Kept history: copies that outlive Claude Code's transcripts.

mod copies;
mod limits;
mod outputs;
mod rig;

use std::fs;
use std::io::Read;
use std::path::{Path, PathBuf};

use serde_json::Value;

use crate::support::{Machine, Session, eventually};

const DAY: i64 = 86_400;

fn copy_of(machine: &Machine, name: &str) -> PathBuf {
    machine.home.join(format!("history/local/{name}.jsonl.zst"))
}

/// As any zstd would read it, up to the first damage.
fn unpacked(copy: &Path) -> Vec<u8> {
    let (packed, mut plain) = (fs::read(copy).unwrap_or_default(), Vec::new());
    _ = zstd::Decoder::new(&packed[..]).unwrap().read_to_end(&mut plain);
    plain
}

/// Until the copy has the original's bytes, and ends in the seal that names it.
#[track_caller]
fn wait_for_copy(copy: &Path, original: &Path) {
    let name = original.file_name().unwrap().as_encoded_bytes();
    eventually(|| {
        let is_whole = unpacked(copy) == fs::read(original).unwrap();
        let is_sealed = fs::read(copy).is_ok_and(|packed| packed[..packed.len() - 4].ends_with(name));
        if is_whole && is_sealed { Ok(()) } else { Err(format!("{copy:?} is behind")) }
    });
}

#[track_caller]
fn sync(machine: &Machine) -> Value {
    machine.json(&["history", "--sync"])
}

/// Text that packs to about half of its length.
fn noise(bytes: usize) -> String {
    (0..bytes / 32).map(|_| uuid::Uuid::new_v4().simple().to_string()).collect()
}

fn delete(session: &Session) {
    fs::remove_file(&session.path).unwrap();
    _ = fs::remove_dir_all(session.path.with_extension(""));
}
