//! Running sessions: `sessions/<pid>.json`.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::DETAIL_CHARS;
use super::fields::{self, Object};
use super::problems::Problems;
use crate::board::Time;
use crate::board::observed::{Process, ProcessStatus};
use crate::board::text::one_line;

const KNOWN_FIELDS: &str = "pid procStart pidDomain sessionId cwd startedAt updatedAt version kind entrypoint agent \
    jobId spare unwatched tmux name nameSource nameSince status waitingFor statusUpdatedAt promptedAt sessionSince peerProtocol \
    peerFeatures messagingSocketPath asksForConvertedSkills";

const STATUSES: &[(&str, ProcessStatus)] = &[
    ("busy", ProcessStatus::Busy),
    ("idle", ProcessStatus::Idle),
    ("shell", ProcessStatus::Idle),
    ("waiting", ProcessStatus::Dialog),
];

const WAITS: &[(&str, ProcessStatus)] = &[
    ("permission prompt", ProcessStatus::Permission),
    ("input needed", ProcessStatus::Question),
    ("dialog open", ProcessStatus::Dialog),
];

/// Enough to tell a process from a later one with the same pid.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct ProcessIdentity {
    pub pid: u32,
    /// On Linux, its start time in clock ticks.
    pub proc_start: Option<String>,
    /// When Claude Code wrote the process down, which is after it started.
    pub recorded_at: Time,
}

impl ProcessIdentity {
    pub(super) fn read(object: &Object, pid: u32, start: &str, problems: &mut Problems) -> Self {
        let proc_start = object.raw(start).map(|raw| fields::text(raw).unwrap_or(raw.get().into()).into_owned());
        let recorded_at = object.time("startedAt", problems).unwrap_or_default();
        Self { pid, proc_start, recorded_at }
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct SessionFile {
    pub identity: ProcessIdentity,
    /// `alive` is left for the caller.
    pub process: Process,
    pub job: Option<String>,
    pub spare: bool,
}

pub fn session_file(claude_dir: &Path, pid: u32) -> PathBuf {
    claude_dir.join(format!("sessions/{pid}.json"))
}

pub fn parse(path: &Path, json: &str, problems: &mut Problems) -> Option<SessionFile> {
    let file = Object::parse(json)?;
    file.note_unknown_fields(KNOWN_FIELDS, problems);
    let pid = file.get("pid", problems).or_else(|| path.file_stem()?.to_str()?.parse().ok())?;
    let identity = ProcessIdentity::read(&file, pid, "procStart", problems);
    let status = match file.word("status", STATUSES, problems) {
        Some(ProcessStatus::Dialog) => file.word("waitingFor", WAITS, problems).or(Some(ProcessStatus::Permission)),
        status => status,
    };
    let status_at = file.time("statusUpdatedAt", problems);
    let named_by_person = file.text("nameSource", problems).is_none_or(|source| source == "user");
    let process = Process {
        key: format!(
            "{}:{}",
            identity.pid,
            identity.proc_start.clone().unwrap_or_else(|| identity.recorded_at.to_string())
        ),
        pid: identity.pid,
        session: file.text("sessionId", problems)?,
        alive: false,
        dir: file.text("cwd", problems),
        name: file.text("name", problems).filter(|_| named_by_person).map(|name| one_line(&name, DETAIL_CHARS)),
        background: file.text("kind", problems).is_some_and(|kind| kind == "bg"),
        scripted: file.text("entrypoint", problems).is_some_and(|entrypoint| entrypoint.starts_with("sdk")),
        status,
        // This field and the `waiting` status were both absent from 2.1.142.
        reports_dialogs: status_at.is_some(),
        terminal: file.text("tmux", problems).map(|pane| one_line(&pane, DETAIL_CHARS)),
        started_at: identity.recorded_at,
        status_at: status_at.or_else(|| file.time("updatedAt", problems)).unwrap_or(identity.recorded_at),
    };
    Some(SessionFile {
        identity,
        process,
        job: file.text("jobId", problems),
        spare: problems.flag("spare", file.raw("spare")),
    })
}
