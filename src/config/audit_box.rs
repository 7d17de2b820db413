//! Where `andon hook` leaves events for the audit trail, since it opens no store. Each event is a file of its own, so a
//! hook never waits for a lock.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::os::unix::fs::OpenOptionsExt;
use std::path::{Path, PathBuf};
use std::time::Duration;

use serde::{Deserialize, Serialize};
use serde_json::json;

use super::{ForgottenSessions, Places, create_private_dir, write_private};
use crate::board::Time;
use crate::board::audit::{AuditEvent, AuditKind};
use crate::board::text::prefix;
use crate::error::{Error, Result};

const MAX_EVENTS: usize = 5_000;
const MAX_BYTES: usize = 64 << 20;
/// It grows by one byte for each event that found no room.
const TALLY: &str = "refused";
/// A draft of this age was left by a hook that died.
const DRAFT_LIMIT: Duration = Duration::from_secs(60);
const BATCH_BYTES: u64 = 256 << 10;
const KEPT_OF_DAMAGE: usize = 64 << 10;

#[derive(Serialize, Deserialize)]
pub struct Dropped {
    pub event: AuditEvent,
    /// Finds the card, which a hook does not know.
    pub session: Option<String>,
}

#[derive(Clone)]
pub struct AuditBox {
    pub dir: PathBuf,
    forgotten: ForgottenSessions,
}

impl AuditBox {
    pub fn new(places: &Places) -> Self {
        Self { dir: places.data_dir.join("audit-inbox"), forgotten: ForgottenSessions::new(places) }
    }

    /// What cannot be kept is counted, and becomes a gap in the trail.
    pub fn put(&self, mut event: AuditEvent, session: Option<&str>) -> Result<()> {
        if session.is_some_and(|session| self.forgotten.has(session)) {
            event.strip();
        }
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
            _ = create_private_dir(&self.dir);
            let tally = File::options().append(true).create(true).mode(0o600).open(self.dir.join(TALLY));
            _ = tally.and_then(|mut tally| tally.write_all(b"."));
        })
    }

    pub fn holds_anything(&self) -> bool {
        self.files().next().is_some()
    }

    /// Some of what waits, oldest first. Each stays in the box until its file is removed.
    pub fn batch(&self) -> Result<Vec<(PathBuf, Dropped)>> {
        // Under a name of its own, a count is recorded once however often it is read.
        _ = fs::rename(self.dir.join(TALLY), self.dir.join(format!("{}.{TALLY}", uuid::Uuid::new_v4())));
        let is_ready = |path: &PathBuf| match path.extension().and_then(|ending| ending.to_str()) {
            Some("json" | TALLY) => true,
            Some("draft") => path.metadata().and_then(|file| file.modified()).is_ok_and(is_abandoned),
            _ => false,
        };
        let mut paths: Vec<_> = self.files().filter(is_ready).collect();
        paths.sort();
        let (mut batch, mut bytes, mut unreadable) = (Vec::new(), 0, None);
        for path in paths {
            match read(&path) {
                Ok((dropped, size)) => {
                    batch.push((path, dropped));
                    bytes += size;
                }
                Err(cause) if cause.kind() == io::ErrorKind::NotFound => {}
                // It is reported last, so that it holds up no other.
                Err(cause) => unreadable = Some(Error::file("read", &path, cause)),
            }
            if bytes >= BATCH_BYTES {
                break;
            }
        }
        unreadable.filter(|_| batch.is_empty()).map_or(Ok(batch), Err)
    }

    pub fn remove(file: &Path) -> Result<()> {
        match fs::remove_file(file) {
            Err(cause) if cause.kind() != io::ErrorKind::NotFound => Err(Error::file("remove", file, cause)),
            _ => Ok(()),
        }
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

fn is_abandoned(written: std::time::SystemTime) -> bool {
    written.elapsed().is_ok_and(|age| age > DRAFT_LIMIT)
}

/// Also gives the file's size. A file that holds no event stands for a gap.
fn read(path: &Path) -> io::Result<(Dropped, u64)> {
    let (file, mut bytes) = (File::open(path)?, Vec::new());
    let size = (&file).take(MAX_BYTES as u64).read_to_end(&mut bytes)? as u64;
    let (summary, input) = if path.extension().is_some_and(|ending| ending == TALLY) {
        let events = if size > 1 { format!("{size} events were") } else { "An event was".to_owned() };
        (format!("{events} lost, since a hook found no room in the drop box"), json!({"lost": size.max(1)}))
    } else if let Ok(dropped) = serde_json::from_slice(&bytes) {
        return Ok((dropped, size));
    } else {
        let remains = String::from_utf8_lossy(&bytes);
        let summary = "An event was lost, since its file in the drop box was damaged";
        (summary.to_owned(), json!({"lost": 1, "remains": prefix(&remains, KEPT_OF_DAMAGE)}))
    };
    let event = AuditEvent {
        id: format!("gap/{}", path.file_name().unwrap_or_default().display()),
        at: jiff::Timestamp::try_from(file.metadata()?.modified()?).map(Time::from).unwrap_or_default(),
        kind: AuditKind::Gap,
        actor: "andon".to_owned(),
        origin: "hook".to_owned(),
        card_id: None,
        summary,
        input,
    };
    Ok((Dropped { event, session: None }, size))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_full_box_counts_what_it_refuses_and_only_its_owner_can_read_it() {
        let home = tempfile::tempdir().unwrap();
        let drop_box = AuditBox::new(&Places::under(home.path(), PathBuf::new()));
        let event = AuditEvent::of(&Default::default(), AuditKind::Answer, Time::default(), "No".into(), json!({}));
        drop_box.put(event.clone(), Some("s")).unwrap();
        let ballast = drop_box.dir.join(format!("0-0-{MAX_BYTES}.json"));
        fs::write(&ballast, "").unwrap();
        for _ in 0..3 {
            assert!(drop_box.put(event.clone(), None).unwrap_err().message.ends_with("it is full"));
        }
        fs::remove_file(ballast).unwrap();
        for path in drop_box.files().chain([drop_box.dir.clone()]) {
            assert_eq!(std::os::unix::fs::MetadataExt::mode(&path.metadata().unwrap()) & 0o077, 0, "{path:?}");
        }

        let found = || drop_box.batch().unwrap().into_iter().map(|(_, dropped)| dropped.event).collect::<Vec<_>>();
        let events = found();
        assert_eq!((events.len(), &events[0], &events[1].input), (2, &event, &json!({"lost": 3})));
        assert_eq!(found(), events);
    }
}
