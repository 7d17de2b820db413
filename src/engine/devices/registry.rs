//! `devices.json`: the paired devices, each with the hash of its token.

use std::path::Path;
use std::sync::{Mutex, PoisonError};

use serde::{Deserialize, Serialize};

use crate::api::wire::devices::Device;
use crate::board::text::printable;
use crate::config::user_file;
use crate::error::{Error, ErrorKind, Result};

const MAX_NAME_CHARS: usize = 64;

/// Other processes are kept out by the writer's lock.
static CHANGING: Mutex<()> = Mutex::new(());

#[derive(Serialize, Deserialize)]
pub struct Entry {
    #[serde(flatten)]
    pub device: Device,
    pub token_sha256: String,
}

pub fn read(path: &Path) -> Result<Vec<Entry>> {
    let Some(text) = user_file::read(path)? else { return Ok(Vec::new()) };
    serde_json::from_str(text.trim_start_matches(user_file::BYTE_ORDER_MARK)).map_err(|cause| {
        let message = format!("{} is damaged: {cause}", path.display());
        Error::new(ErrorKind::Unavailable, message, "Correct it, or delete it and pair your devices again.")
    })
}

/// What `edit` did is on the disk when this returns.
pub fn change<T>(path: &Path, edit: impl FnOnce(&mut Vec<Entry>) -> Result<T>) -> Result<T> {
    let _alone = CHANGING.lock().unwrap_or_else(PoisonError::into_inner);
    let mut entries = read(path)?;
    let outcome = edit(&mut entries)?;
    user_file::replace(path, &serde_json::to_string_pretty(&entries).expect("they hold only plain data"))?;
    Ok(outcome)
}

/// `wanted` is an id or a name.
pub fn position(entries: &[Entry], wanted: &str) -> Result<usize> {
    let (name, hint) = (wanted.trim().to_lowercase(), "`andon device list` shows each device's id.");
    if let Some(at) = entries.iter().position(|entry| entry.device.id == name) {
        return Ok(at);
    }
    let mut named = (0..entries.len()).filter(|at| entries[*at].device.name.to_lowercase() == name);
    match (named.next(), named.next()) {
        (Some(at), None) => Ok(at),
        (None, _) => Err(Error::new(ErrorKind::NotFound, format!("No device is called {wanted:?}"), hint)),
        _ => Err(Error::new(ErrorKind::Conflict, format!("Several devices are called {wanted:?}"), hint)),
    }
}

pub fn checked_name(name: &str) -> Result<String> {
    let name = name.trim();
    if !(1..=MAX_NAME_CHARS).contains(&name.chars().count()) || name.contains(['\n', '\t']) || printable(name) != name {
        let message = format!("A device's name must be 1 to {MAX_NAME_CHARS} printable characters");
        return Err(Error::new(ErrorKind::Invalid, message, "Choose one such as Work phone."));
    }
    Ok(name.to_owned())
}
