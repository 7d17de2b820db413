//! What andon did to a worktree that it made. It is kept in the worktree's part of `.git`, and so goes with it.

use std::collections::BTreeMap;
use std::fs;

use serde::{Deserialize, Serialize};

use super::file_error;
use crate::error::Result;
use crate::host::git::Checkout;

const FILE: &str = "andon.json";

#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Record {
    /// By path, the digest of each file as it was copied from the project.
    pub copied: BTreeMap<String, String>,
    /// The project's set-up command has yet to succeed.
    pub needs_set_up: bool,
}

impl Record {
    pub fn read(worktree: &Checkout) -> Self {
        let stored = fs::read(worktree.git_dir.join(FILE)).ok();
        stored.and_then(|bytes| serde_json::from_slice(&bytes).ok()).unwrap_or_default()
    }

    pub fn write(&self, worktree: &Checkout) -> Result<()> {
        let write = || -> std::io::Result<()> {
            let mut file = tempfile::NamedTempFile::new_in(&worktree.git_dir)?;
            std::io::Write::write_all(&mut file, &serde_json::to_vec(self)?)?;
            Ok(file.persist(worktree.git_dir.join(FILE)).map(drop)?)
        };
        write().map_err(|cause| file_error("write in", &worktree.git_dir, cause))
    }
}
