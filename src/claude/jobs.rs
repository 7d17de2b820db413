//! Background jobs: `jobs/<id>/state.json`, its `timeline.jsonl`, and `jobs/pins.json`.

use std::path::Path;

use super::DETAIL_CHARS;
use super::fields::{Object, Raw};
use super::problems::Problems;
use super::transcript::{self, Line, Lines, TranscriptFile};
use crate::board::observed::{EnteredWorktree, Job, JobState};
use crate::board::text::one_line;
use crate::board::{Reason, Tempo, TimelineEntry, TimelineKind};

const KNOWN_FIELDS: &str = "state tempo detail needs needsAsk block inFlight output children intent name nameSource \
    sessionId resumeSessionId movedFromSessionId interactiveLineage daemonShort cwd worktreePath worktreeBranch \
    linkScanPath linkScanOffset respawnFlags providerEnv template backend bgIsolation cliVersion tokens fan createdAt \
    updatedAt firstTerminalAt lastTerminalAt";

const STATES: &[(&str, JobState)] = &[
    ("pending", JobState::Pending),
    ("working", JobState::Working),
    ("running", JobState::Working),
    ("blocked", JobState::Blocked),
    ("needs_input", JobState::Blocked),
    ("done", JobState::Done),
    ("failed", JobState::Failed),
    ("stopped", JobState::Stopped),
    ("crashed", JobState::Crashed),
];

const TEMPOS: &[(&str, Tempo)] = &[("active", Tempo::Active), ("blocked", Tempo::Blocked), ("idle", Tempo::Idle)];

/// Only this much of the end of a timeline is shown.
const TIMELINE_BYTES: u64 = 1 << 20;

/// The id, the pin and the worker are left for the caller, who has the other files.
pub(super) fn parse_state(_: &Path, json: &str, problems: &mut Problems) -> Option<Job> {
    let file = Object::parse(json)?;
    file.note_unknown_fields(KNOWN_FIELDS, problems);
    let mut text = |name| file.text(name, problems);
    let line = |text: String| one_line(&text, DETAIL_CHARS);
    let first_session = text("sessionId");
    let dir = text("cwd");
    let job = Job {
        session: text("resumeSessionId").or_else(|| first_session.clone()),
        first_sessions: text("movedFromSessionId").into_iter().chain(first_session).collect(),
        needs: text("needs").map(|needs| classify(&needs)),
        detail: text("detail").map(line),
        name: text("name").map(line),
        named_itself: text("nameSource").is_some_and(|source| source == "auto"),
        intent: text("intent").and_then(|intent| transcript::real_prompt(&intent)),
        worktree: text("worktreePath").map(|path| EnteredWorktree {
            path,
            branch: text("worktreeBranch"),
            origin: dir.clone(),
        }),
        dir,
        ..Job::default()
    };
    let children = file.objects("children", problems);
    let (created_at, updated_at) = (file.time("createdAt", problems), file.time("updatedAt", problems));
    Some(Job {
        state: file.word("state", STATES, problems),
        tempo: file.word("tempo", TEMPOS, problems),
        queued: file.object("inFlight", problems).get("queued", problems).unwrap_or(0),
        pull_requests: children
            .iter()
            .filter_map(|child| crate::board::PullRequest::at(&child.text("href", problems)?))
            .collect(),
        created_at: created_at.or(updated_at).unwrap_or_default(),
        updated_at: updated_at.or(created_at).unwrap_or_default(),
        ..job
    })
}

fn classify(needs: &str) -> (Reason, String) {
    let (reason, shown) = match needs {
        _ if needs.starts_with("approve") => (Reason::Permission, needs.strip_prefix("approve ").unwrap_or(needs)),
        _ if needs.starts_with("rate limited") => (Reason::RateLimit, needs),
        _ if needs.starts_with("login required") || needs.starts_with("API unavailable") => (Reason::Error, needs),
        _ => (Reason::Question, needs.strip_prefix("answer: ").unwrap_or(needs)),
    };
    (reason, one_line(shown, DETAIL_CHARS))
}

pub(super) fn parse_pins(_: &Path, json: &str, problems: &mut Problems) -> Option<Vec<String>> {
    let items: Vec<Raw> = serde_json::from_str(json).ok()?;
    Some(items.into_iter().filter_map(|item| Some(problems.text("pin", item)?.into_owned())).collect())
}

/// Empty if the job has none, which is common.
pub fn read_timeline(config_dir: &Path, job: &str) -> Vec<TimelineEntry> {
    let path = config_dir.join("jobs").join(job).join("timeline.jsonl");
    let Some(size) = path.metadata().ok().filter(|file| file.is_file()).map(|file| file.len()) else {
        return Vec::new();
    };
    let lines = TranscriptFile::open(&path).and_then(|file| Lines::new(file, size.saturating_sub(TIMELINE_BYTES)));
    let Ok(mut lines) = lines else { return Vec::new() };
    let mut entries: Vec<TimelineEntry> = Vec::new();
    while let Ok(Some(line)) = lines.next() {
        if let Line::Whole(bytes) | Line::Unfinished(bytes) = line {
            entries.extend(timeline_entry(&String::from_utf8_lossy(bytes)));
        }
    }
    entries.dedup_by(|later, earlier| later.text == earlier.text);
    entries
}

fn timeline_entry(json: &str) -> Option<TimelineEntry> {
    let (row, problems) = (Object::parse(json)?, &mut Problems::default());
    let state = row.text("state", problems)?;
    let text = match row.text("detail", problems).or_else(|| row.text("text", problems)) {
        Some(detail) => format!("{state}: {detail}"),
        None => state,
    };
    Some(TimelineEntry::new(TimelineKind::Job, row.time("at", problems)?, one_line(&text, DETAIL_CHARS)))
}
