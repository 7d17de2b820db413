//! The file through which events reach the board, whether or not a server runs. Many hooks append to it at once, each
//! in one write. When it is full it becomes the older of two generations.

use std::fs::{self, File};
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::os::unix::fs::{DirBuilderExt, FileExt, MetadataExt, OpenOptionsExt};
use std::path::{Path, PathBuf};

use super::Event;

const OLDER: &str = "events.1.jsonl";
const CURRENT: &str = "events.jsonl";
const GENERATION_BYTES: u64 = 1 << 20;

pub fn append(dir: &Path, event: &Event) -> io::Result<()> {
    let path = dir.join(CURRENT);
    let open = || File::options().append(true).create(true).mode(0o600).open(&path);
    let mut file =
        open().or_else(|_| fs::DirBuilder::new().recursive(true).mode(0o700).create(dir).and_then(|()| open()))?;
    file.write_all(format!("{}\n", serde_json::to_string(event)?).as_bytes())?;
    let written = file.metadata()?;
    // Only one of those who find it full may move it, or an almost empty file would replace it.
    if written.len() >= GENERATION_BYTES && file.try_lock().is_ok() && path.metadata()?.ino() == written.ino() {
        fs::rename(&path, dir.join(OLDER))?;
    }
    Ok(())
}

/// Writes line breaks over these sessions' events. No offset moves, so hooks and readers go on undisturbed.
pub fn erase(dir: &Path, sessions: &[String]) -> io::Result<()> {
    let fields: Vec<String> = sessions.iter().map(|id| format!(r#""session":{}"#, serde_json::json!(id))).collect();
    // The current one first, so that it is not missed if it moves between the two.
    for name in [CURRENT, OLDER] {
        let mut file = match File::options().read(true).write(true).open(dir.join(name)) {
            Err(cause) if cause.kind() == io::ErrorKind::NotFound => continue,
            file => file?,
        };
        let (mut bytes, mut offset) = (Vec::new(), 0);
        file.read_to_end(&mut bytes)?;
        for line in bytes.split_inclusive(|byte| *byte == b'\n') {
            if fields.iter().any(|field| memchr::memmem::find(line, field.as_bytes()).is_some()) {
                file.write_all_at(&vec![b'\n'; line.len()], offset)?;
            }
            offset += line.len() as u64;
        }
    }
    Ok(())
}

/// The bytes of both generations, and when the last was written.
pub fn usage(dir: &Path) -> (u64, Option<jiff::Timestamp>) {
    let files = [OLDER, CURRENT].map(|name| dir.join(name).metadata().ok());
    let modified = files.iter().flatten().filter_map(|file| file.modified().ok()?.try_into().ok()).max();
    (files.iter().flatten().map(fs::Metadata::len).sum(), modified)
}

/// Reads each event once, from the oldest that is kept.
pub struct Tail {
    dir: PathBuf,
    /// Oldest first. They are held open, so that one can be read to its end after it was moved or deleted.
    generations: Vec<Generation>,
    pub damaged_lines: u64,
}

struct Generation {
    file: File,
    inode: u64,
    offset: u64,
}

impl Tail {
    pub fn new(dir: PathBuf) -> Self {
        Self { dir, generations: Vec::new(), damaged_lines: 0 }
    }

    pub fn file(&self) -> PathBuf {
        self.dir.join(CURRENT)
    }

    pub fn read(&mut self, take: impl FnMut(Event)) {
        self.read_lines_with("", take);
    }

    pub fn read_session(&mut self, session: &str, mut take: impl FnMut(Event)) {
        self.read_lines_with(session, |event| {
            if event.session == session {
                take(event);
            }
        });
    }

    fn read_lines_with(&mut self, word: &str, mut take: impl FnMut(Event)) {
        let word = memchr::memmem::Finder::new(word);
        // The current one first, so that it is not missed if it moves between the two.
        let [current, older] = [CURRENT, OLDER].map(|name| Generation::open(&self.dir.join(name)));
        let inodes = [&older, &current].map(|found| found.as_ref().map(|found| found.inode));
        for found in [older, current].into_iter().flatten() {
            if !self.generations.iter().any(|known| known.inode == found.inode) {
                self.generations.push(found);
            }
        }
        for generation in &mut self.generations {
            let lines = generation.new_lines().unwrap_or_default();
            for line in lines.split(|byte| *byte == b'\n').filter(|line| !line.is_empty() && word.find(line).is_some())
            {
                match serde_json::from_slice(line) {
                    Ok(event) => take(event),
                    Err(_) => self.damaged_lines += 1,
                }
            }
        }
        self.generations.retain(|known| inodes.contains(&Some(known.inode)));
    }
}

impl Generation {
    fn open(path: &Path) -> Option<Self> {
        let file = File::open(path).ok()?;
        Some(Self { inode: file.metadata().ok()?.ino(), file, offset: 0 })
    }

    fn new_lines(&mut self) -> io::Result<Vec<u8>> {
        let (length, mut bytes) = (self.file.metadata()?.len(), Vec::new());
        if length != self.offset {
            let unread = if length < self.offset { 0 } else { self.offset };
            let start = unread.max(length.saturating_sub(GENERATION_BYTES * 2));
            self.file.seek(SeekFrom::Start(start))?;
            (&self.file).take(length - start).read_to_end(&mut bytes)?;
            bytes.truncate(memchr::memrchr(b'\n', &bytes).map_or(0, |end| end + 1));
            self.offset = start + bytes.len() as u64;
        }
        Ok(bytes)
    }
}
