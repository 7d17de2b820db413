//! The folder in which asks wait. Each has a file that its hook holds a lock on, and a socket on which that hook
//! listens. So an ask lasts exactly as long as its hook, whatever becomes of the server.

use std::fs::{self, DirBuilder, File};
use std::io::{self, BufRead, BufReader, Read, Write};
use std::os::unix::fs::{DirBuilderExt, OpenOptionsExt, symlink};
use std::os::unix::net::{UnixListener, UnixStream};
use std::path::{Path, PathBuf};
use std::time::Duration;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use super::{Ending, Outcome};
use crate::board::ask::{Answer, Ask};
use crate::board::audit::AuditEvent;
use crate::board::{Request, Setback, Time};
use crate::claude::hooks::Event;

/// A socket's path may have 103 bytes on macOS, and 107 on Linux.
const MAX_SOCKET_PATH_BYTES: usize = 100;
const MAX_MESSAGE_BYTES: u64 = 2 << 20;
const REPLY_LIMIT: Duration = Duration::from_secs(10);
/// For this long, a late answer is told who came first.
const OUTCOME_LIFE: Duration = Duration::from_hours(24);

#[derive(Serialize, Deserialize)]
pub struct Record {
    pub ask: Ask,
    /// A long wait may outlast the spool's copy.
    pub event: Event,
}

impl Record {
    pub fn outcome(&self, ending: Ending, at: Time) -> Outcome {
        Outcome { session: self.event.session.clone(), at, ending, denied_call: None }
    }
}

/// Kept for a call that was denied, in case it runs all the same.
#[derive(Serialize, Deserialize)]
pub struct Denial {
    pub ask: String,
    /// What the audit trail is then told.
    pub correction: AuditEvent,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Message {
    Answer {
        answer: Answer,
        by: Request,
    },
    /// Claude Code's files show that the dialog has closed.
    Passed,
}

pub type Reply = Result<Outcome, Setback>;

#[derive(Clone)]
pub struct Desk {
    dir: PathBuf,
}

/// The ask is open for as long as this is held.
pub struct Seat {
    pub listener: UnixListener,
    _lock: File,
}

impl Desk {
    pub fn new(data_dir: &Path) -> Self {
        Self { dir: data_dir.join("asks") }
    }

    fn record_file(&self, id: &str) -> PathBuf {
        self.dir.join(format!("{id}.json"))
    }

    fn ended_dir(&self) -> PathBuf {
        self.dir.join("ended")
    }

    pub fn post(&self, record: &Record) -> io::Result<Seat> {
        DirBuilder::new().recursive(true).mode(0o700).create(self.ended_dir())?;
        let id = &record.ask.id;
        let (draft, mut file) = self.draft(id)?;
        let mut post = || {
            file.lock()?;
            file.write_all(&serde_json::to_vec(record)?)?;
            let listener = self.at_socket(&format!("{id}.{}.sock", record.event.origin.pid), UnixListener::bind)?;
            fs::rename(&draft, self.record_file(id)).map(|()| listener)
        };
        Ok(Seat { listener: post().inspect_err(|_| _ = fs::remove_file(&draft))?, _lock: file })
    }

    /// Among the outcomes, so that one which a kill leaves behind is removed with them.
    fn draft(&self, id: &str) -> io::Result<(PathBuf, File)> {
        let path = self.ended_dir().join(format!(".{id}.{}", std::process::id()));
        File::options().write(true).create(true).truncate(true).mode(0o600).open(&path).map(|file| (path, file))
    }

    fn at_socket<T>(&self, name: &str, open: impl FnOnce(PathBuf) -> io::Result<T>) -> io::Result<T> {
        let path = self.dir.join(name);
        if path.as_os_str().len() <= MAX_SOCKET_PATH_BYTES {
            return open(path);
        }
        let shortcut = tempfile::tempdir_in("/tmp")?;
        symlink(&self.dir, shortcut.path().join("d"))?;
        open(shortcut.path().join("d").join(name))
    }

    /// The ids of the asks that have a file, each with whether its hook still waits.
    pub fn list(&self) -> Vec<(String, bool)> {
        let look = |name: String| {
            let id = name.strip_suffix(".json")?;
            Some((id.to_owned(), File::open(self.record_file(id)).ok()?.try_lock_shared().is_err()))
        };
        names(&self.dir).filter_map(look).collect()
    }

    pub fn read(&self, id: &str) -> Option<Record> {
        serde_json::from_slice(&fs::read(self.record_file(id)).ok()?).ok()
    }

    /// Has the hooks that wait for this process look at the spool.
    pub fn nudge(&self, pid: u32) {
        let ending = format!(".{pid}.sock");
        names(&self.dir).filter(|name| name.ends_with(&ending)).for_each(|name| {
            _ = self.at_socket(&name, UnixStream::connect);
        });
    }

    fn socket_of(&self, id: &str) -> Option<String> {
        names(&self.dir).find(|name| name.ends_with(".sock") && name.split('.').next() == Some(id))
    }

    pub fn tell(&self, id: &str, message: &Message) -> io::Result<Reply> {
        let stream = self.at_socket(&self.socket_of(id).ok_or(io::ErrorKind::NotFound)?, UnixStream::connect)?;
        send(&stream, message)?;
        receive(&stream)
    }

    /// `start` is an id, or how one starts.
    pub fn outcome(&self, start: &str) -> Option<Outcome> {
        let name = names(&self.ended_dir()).find(|name| name.starts_with(start))?;
        serde_json::from_slice(&fs::read(self.ended_dir().join(name)).ok()?).ok()
    }

    pub fn close(&self, id: &str, outcome: &Outcome) {
        _ = self.keep_for_a_day(id, outcome);
        self.remove(id);
    }

    fn keep_for_a_day(&self, name: &str, value: &impl Serialize) -> io::Result<()> {
        let (draft, mut file) = self.draft(name)?;
        file.write_all(&serde_json::to_vec(value)?)?;
        fs::rename(draft, self.ended_dir().join(name))
    }

    pub fn note_denial(&self, session: &str, call: &str, denial: &Denial) {
        _ = self.keep_for_a_day(&denial_name(session, call), denial);
    }

    /// For a call that has run. If it was denied, this corrects its outcome and gives the event that tells of it.
    pub fn overrule(&self, session: &str, call: &str, at: Time) -> Option<AuditEvent> {
        let file = self.ended_dir().join(denial_name(session, call));
        let Denial { ask, correction } = serde_json::from_slice(&fs::read(file).ok()?).ok()?;
        let outcome = Outcome { session: session.to_owned(), at, ending: Ending::Overruled, denied_call: None };
        self.close(&ask, &outcome);
        Some(AuditEvent { at: at.max(correction.at), ..correction })
    }

    fn remove(&self, id: &str) {
        _ = self.socket_of(id).map(|name| fs::remove_file(self.dir.join(name)));
        _ = fs::remove_file(self.record_file(id));
    }

    /// Removes every ask of these sessions, however it ended.
    pub fn erase(&self, sessions: &[String]) -> io::Result<()> {
        let in_folder = |dir: PathBuf| names(&dir).map(move |name| (dir.join(&name), name));
        let files = in_folder(self.dir.clone()).chain(in_folder(self.ended_dir())).filter(|(path, _)| path.is_file());
        let files: Vec<_> =
            files.filter_map(|(path, name)| Some((fs::read_to_string(&path).ok()?, path, name))).collect();
        let mut marks: Vec<String> =
            sessions.iter().map(|id| format!(r#""session":{}"#, serde_json::json!(id))).collect();
        let has_any = |json: &str, marks: &[String]| marks.iter().any(|mark| json.contains(mark.as_str()));
        // A denial names only its ask, so the outcome that names the session goes last.
        let (own, others): (Vec<_>, Vec<_>) = files.iter().partition(|(json, ..)| has_any(json, &marks));
        marks = own.iter().map(|(.., name)| format!(r#""ask":"{}""#, name.trim_end_matches(".json"))).collect();
        let denials = others.into_iter().filter(|(json, ..)| has_any(json, &marks));
        for (_, path, _) in denials.chain(own) {
            match fs::remove_file(path) {
                Err(cause) if cause.kind() != io::ErrorKind::NotFound => return Err(cause),
                _ => {}
            }
        }
        Ok(())
    }

    /// Clears away the asks whose hooks were killed, and the outcomes that nobody will look for any more.
    pub fn sweep(&self, now: Time, mut ended: impl FnMut(&Ask, &Outcome)) {
        for (id, _) in self.list().into_iter().filter(|(_, waits)| !waits) {
            match self.read(&id).filter(|_| self.outcome(&id).is_none()) {
                Some(record) => {
                    let outcome = record.outcome(Ending::Dropped, now);
                    ended(&record.ask, &outcome);
                    self.close(&id, &outcome);
                }
                None => self.remove(&id),
            }
        }
        for file in names(&self.ended_dir()).map(|name| self.ended_dir().join(name)) {
            let age = file.metadata().ok().and_then(|found| found.modified().ok()?.elapsed().ok());
            if age > Some(OUTCOME_LIFE) {
                _ = fs::remove_file(file);
            }
        }
    }
}

fn denial_name(session: &str, call: &str) -> String {
    format!("call_{:016x}", xxh3_64(format!("{session}/{call}").as_bytes()))
}

fn names(dir: &Path) -> impl Iterator<Item = String> + use<> {
    dir.read_dir().into_iter().flatten().flatten().filter_map(|entry| entry.file_name().into_string().ok())
}

pub fn send(mut stream: &UnixStream, value: &impl Serialize) -> io::Result<()> {
    stream.set_write_timeout(Some(REPLY_LIMIT))?;
    stream.write_all(format!("{}\n", serde_json::to_string(value)?).as_bytes())
}

pub fn receive<T: DeserializeOwned>(stream: &UnixStream) -> io::Result<T> {
    // On macOS this fails once the other side has closed, when there is no need for it either.
    _ = stream.set_read_timeout(Some(REPLY_LIMIT));
    let mut line = String::new();
    BufReader::new(stream.take(MAX_MESSAGE_BYTES)).read_line(&mut line)?;
    Ok(serde_json::from_str(&line)?)
}
