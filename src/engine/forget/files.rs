//! Takes a forgotten card out of andon's small files.

use std::fs;
use std::io::{self, ErrorKind};
use std::path::Path;

use crate::board::Tombstone;
use crate::claude::hooks::ask::desk::Desk;
use crate::claude::hooks::spool;
use crate::config::{ForgottenSessions, LOCAL, Places};
use crate::engine::cache::Cache;
use crate::engine::drive;
use crate::error::{Error, Result};
use crate::host::tmux;

pub fn erase(places: &Places, tombstone: &Tombstone) -> Result<()> {
    // Its feed writes it again, without the card.
    let cache = Cache::stem(&tombstone.machine);
    remove_where(&places.cache_dir, |name| name.starts_with(&cache))?;
    if tombstone.machine != LOCAL {
        return Ok(());
    }
    let (sessions, spool_dir) = (&tombstone.sessions, places.spool_dir());
    // First, so that no hook adds to what is erased next.
    sessions.iter().try_for_each(|session| ForgottenSessions::new(places).add(session))?;
    spool::erase(&spool_dir, sessions).map_err(|cause| Error::file("write to", &spool_dir, cause))?;
    let asks = Desk::new(&places.data_dir).erase(sessions);
    asks.map_err(|cause| Error::file("remove asks in", &places.data_dir, cause))?;
    let terminals: Vec<String> = tombstone.card_ids().map(|id| tmux::session_name(id, "")).collect();
    remove_where(&drive::launches_folder(places), |name| terminals.iter().any(|start| name.starts_with(start)))
}

pub fn remove_where(folder: &Path, is_doomed: impl Fn(&str) -> bool) -> Result<()> {
    let unless_gone =
        |done: io::Result<()>| done.or_else(|it| if it.kind() == ErrorKind::NotFound { Ok(()) } else { Err(it) });
    let removed = fs::read_dir(folder).and_then(|entries| {
        for entry in entries {
            let entry = entry?;
            if entry.file_name().to_str().is_some_and(&is_doomed) {
                unless_gone(fs::remove_file(entry.path()))?;
            }
        }
        Ok(())
    });
    unless_gone(removed).map_err(|cause| Error::file("remove files in", folder, cause))
}
