//! Where `andon hook` leaves events for the audit trail, since it opens no store. Each event is a file of its own, so a
//! hook never waits for a lock.

use std::fs::{self, File};
use std::io::Write;
use std::os::unix::fs::OpenOptionsExt;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::{Places, create_private_dir, write_private};
use crate::board::audit::AuditEvent;
use crate::error::{Error, Result};

const MAX_EVENTS: usize = 5_000;
const MAX_BYTES: usize = 64 << 20;
/// It grows by one byte for each event that found no room.
const TALLY: &str = "refused";

#[derive(Serialize, Deserialize)]
pub struct Dropped {
    pub event: AuditEvent,
    /// Finds the card, which a hook does not know.
    pub session: Option<String>,
}

pub struct AuditBox {
    pub dir: PathBuf,
}

impl AuditBox {
    pub fn new(places: &Places) -> Self {
        Self { dir: places.data_dir.join("audit-inbox") }
    }

    /// What cannot be kept is counted, and becomes a gap in the trail.
    pub fn put(&self, event: AuditEvent, session: Option<&str>) -> Result<()> {
        let at = event.at.millis();
        let bytes = serde_json::to_vec(&Dropped { event, session: session.map(str::to_owned) }).expect("plain data");
        // The size is in the name, so that one listing measures the box.
        let path = self.dir.join(format!("{at:015}-{}-{}.json", uuid::Uuid::new_v4().simple(), bytes.len()));
        let kept = if self.has_room_for(bytes.len()) {
            write_private(&path, &bytes)
        } else {
            Err(Error::file("write to", &self.dir, "it is full"))
        };
        kept.inspect_err(|_| {
            _ = fs::remove_file(path.with_extension("draft"));
            _ = create_private_dir(&self.dir);
            let tally = File::options().append(true).create(true).mode(0o600).open(self.dir.join(TALLY));
            _ = tally.and_then(|mut tally| tally.write_all(b"."));
        })
    }

    fn has_room_for(&self, bytes: usize) -> bool {
        let size = |path: &Path| path.file_stem()?.to_str()?.rsplit('-').next()?.parse::<usize>().ok();
        let sizes: Vec<usize> = self.files().filter_map(|path| size(&path)).collect();
        sizes.len() < MAX_EVENTS && sizes.into_iter().fold(bytes, usize::saturating_add) <= MAX_BYTES
    }

    fn files(&self) -> impl Iterator<Item = PathBuf> {
        self.dir.read_dir().into_iter().flatten().flatten().map(|entry| entry.path())
    }
}
