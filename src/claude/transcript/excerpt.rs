//! Writes the start of a transcript as a new session, for a fork or a checkpoint. The source is only read.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::os::unix::fs::{DirBuilderExt, OpenOptionsExt};
use std::path::{Path, PathBuf};
use std::time::Duration;

use indexmap::IndexMap;
use serde_json::json;
use serde_json::value::{RawValue, to_raw_value};
use tempfile::TempDir;

use super::TranscriptFile;
use super::digest::{Digest, Role};
use super::lines::{Line, Lines, MAX_LINE_BYTES};
use super::turns::Cut;
use crate::board::{Time, dashed};
use crate::claude::fields::{self, Object};
use crate::claude::problems::Problems;

/// The type of an excerpt's first record, which dates the file. Claude Code skips types that it does not know.
pub(super) const HEADER: &str = "andon-excerpt";

/// Records about the source itself and not its conversation. With `worktree-state`, the new session would offer to
/// remove the source's worktree, and the `api-request` kinds hold the next prompt ahead of its row.
const LEFT_BEHIND: &str = "pr-link last-prompt queue-operation cost-state summary custom-title ai-title agent-name \
    worktree-state relocated file-history-snapshot file-history-delta api-request api-request-shape api-request-blob \
    call-started declined-call";

const STAGING_PREFIX: &str = ".andon-";
/// No write takes this long, so a staging folder of this age was left by a crash.
const STAGING_LIMIT: Duration = Duration::from_hours(1);
const STAGED_TRANSCRIPT: &str = "transcript";
const STAGED_FOLDER: &str = "folder";

pub struct NewSession {
    pub id: String,
    /// Where it will run.
    pub dir: String,
    pub branch: Option<String>,
    pub title: String,
    /// A person gave the title, so it must never follow the work.
    pub is_named: bool,
    pub made_at: Time,
}

/// A session that is written, and that nobody can see yet. Dropping it leaves nothing behind.
pub struct StagedSession {
    staging: TempDir,
    path: PathBuf,
}

impl StagedSession {
    pub fn write(cut: &Cut, new: &NewSession, claude_dir: &Path) -> io::Result<Self> {
        let folder = claude_dir.join("projects").join(project_folder(&new.dir));
        let staging = staging_in(&folder)?;
        let file =
            File::options().write(true).create_new(true).mode(0o600).open(staging.path().join(STAGED_TRANSCRIPT));
        let mut copier = Copier {
            cut,
            new,
            out: BufWriter::new(file?),
            agents: BTreeSet::new(),
            dropped: BTreeSet::new(),
            last: None,
        };
        copier.copy()?;
        copier.out.into_inner()?.sync_all()?;
        for (id, path) in cut.source.agents.iter().filter(|(id, _)| copier.agents.contains(id)) {
            copy_agent(path, &staging.path().join(STAGED_FOLDER).join(format!("subagents/agent-{id}.jsonl")))?;
        }
        Ok(Self { staging, path: folder.join(format!("{}.jsonl", new.id)) })
    }

    pub fn publish(self) -> io::Result<()> {
        let folder = self.staging.path().join(STAGED_FOLDER);
        if folder.exists() {
            fs::rename(folder, self.path.with_extension(""))?;
        }
        fs::rename(self.staging.path().join(STAGED_TRANSCRIPT), &self.path)
    }
}

struct Copier<'a> {
    cut: &'a Cut,
    new: &'a NewSession,
    out: BufWriter<File>,
    /// The subagents that the kept turns started.
    agents: BTreeSet<String>,
    /// Rows of the next turn that were written ahead of its prompt.
    dropped: BTreeSet<String>,
    last: Option<LastRow>,
}

struct LastRow {
    uuid: String,
    at: Option<Time>,
    /// The folder that the conversation began in.
    dir: Option<String>,
}

impl Copier<'_> {
    fn copy(&mut self) -> io::Result<()> {
        let (new, source) = (self.new, &self.cut.source.session);
        let mut header = json!({"type": HEADER, "sessionId": new.id, "timestamp": new.made_at, "source": source});
        if !new.is_named {
            header["carriedTitle"] = json!(new.title);
        }
        writeln!(
            self.out,
            "{header}\n{}",
            json!({"type": "custom-title", "customTitle": new.title, "sessionId": new.id})
        )?;
        let mut lines = Lines::new(TranscriptFile::open(&self.cut.path)?, 0)?;
        while lines.offset() < self.cut.bytes {
            match lines.next()? {
                Some(Line::Whole(line) | Line::Unfinished(line)) => self.copy_row(&String::from_utf8_lossy(line))?,
                Some(Line::Oversized) => {
                    return Err(io::Error::other(format!("it has a line of over {} MiB", MAX_LINE_BYTES >> 20)));
                }
                None => return Err(io::Error::other("it became shorter while it was read")),
            }
        }
        self.tell_of_move()
    }

    /// The fields keep their order, since Claude Code finds its way in a large file by how each line starts.
    fn copy_row(&mut self, line: &str) -> io::Result<()> {
        let Ok(mut row) = serde_json::from_str::<IndexMap<String, &RawValue>>(line) else { return Ok(()) };
        let text = |name| Some(fields::text((*row.get(name)?).into())?.into_owned());
        let kind = text("type").unwrap_or_default();
        let at = Problems::default().time("timestamp", row.get("timestamp").map(|raw| (*raw).into()));
        if kind == HEADER || LEFT_BEHIND.split_whitespace().any(|left| left == kind) {
            return Ok(());
        }
        let (parent, last_kept) = (text("parentUuid"), self.last.as_ref().map(|last| last.uuid.clone()));
        // Only a reply or a goal is written ahead of its prompt. A command's output can just be dated late.
        let sets_goal = row.get("attachment").is_some_and(|attachment| attachment.get().contains(r#""goal_status""#));
        let continues = parent.is_some() && parent == last_kept && kind != "assistant" && !sets_goal;
        // A goal bears the very time of its command. A reply of that time still belongs to the turn before.
        let is_later = self.cut.next_prompt_at.is_some_and(|next| at > Some(next) || (sets_goal && at == Some(next)));
        if is_later && !continues {
            self.dropped.extend(text("uuid"));
            return Ok(());
        }
        // Claude Code follows the parents back, and would take a gap for the start of the conversation.
        let new_parent = parent.is_some_and(|parent| self.dropped.contains(&parent)).then_some(last_kept);
        let new_parent = new_parent.map(|uuid| to_raw_value(&uuid)).transpose()?;
        let details = row.get("toolUseResult").and_then(|details| Object::parse(details.get()));
        self.agents.extend(details.and_then(|details| details.text("agentId", &mut Problems::default())));
        let uuid = text("uuid");
        // A copy of a copy must still know the folder that the row's paths are in.
        let copied_from = row.get("forkedFrom").and_then(|origin| Object::parse(origin.get()));
        let written_in = copied_from.and_then(|origin| origin.text("cwd", &mut Problems::default())).or(text("cwd"));
        if let Some(uuid) = uuid.clone().filter(|_| row.get("isSidechain").is_none_or(|flag| flag.get() != "true")) {
            self.last =
                Some(LastRow { uuid, at, dir: self.last.take().and_then(|last| last.dir).or(written_in.clone()) });
        }

        let new = self.new;
        let origin =
            to_raw_value(&json!({"sessionId": self.cut.source.session, "messageUuid": uuid, "cwd": written_in}))?;
        let (id, dir, branch) = (to_raw_value(&new.id)?, to_raw_value(&new.dir)?, to_raw_value(&new.branch)?);
        let place = [("sessionId", &id), ("cwd", &dir)]
            .into_iter()
            .chain(new.branch.is_some().then_some(("gitBranch", &branch)));
        for (name, value) in place.chain(new_parent.as_ref().map(|uuid| ("parentUuid", uuid))) {
            row.entry(name.to_owned()).and_modify(|old| *old = value);
        }
        // The copy is neither a job nor a script's run, whatever its source was.
        row.retain(|name, _| name != "sessionKind" && name != "entrypoint");
        if uuid.is_some() {
            row.insert("forkedFrom".to_owned(), &origin);
        }
        serde_json::to_writer(&mut self.out, &row)?;
        writeln!(self.out)
    }

    /// Or Claude would go on using the paths that it knows, and edit the files of the other folder.
    fn tell_of_move(&mut self) -> io::Result<()> {
        let new = self.new;
        let Some(LastRow { uuid, at, dir: Some(old) }) = &self.last else { return Ok(()) };
        if *old == new.dir {
            return Ok(());
        }
        let reminder = format!(
            "<system-reminder>\nThis conversation began in {old}, and now goes on in {}. Read and change the files \
            there, also where earlier messages give another path.\n</system-reminder>",
            new.dir
        );
        let row = json!({
            "parentUuid": uuid, "isSidechain": false, "type": "user", "isMeta": true, "userType": "external",
            "message": {"role": "user", "content": reminder}, "uuid": uuid::Uuid::new_v4().to_string(),
            "timestamp": at.unwrap_or(new.made_at), "cwd": new.dir, "sessionId": new.id,
        });
        // `parentUuid` must come first.
        let mut row: IndexMap<String, serde_json::Value> = serde_json::from_value(row)?;
        row.sort_by_key(|name, _| name != "parentUuid");
        writeln!(self.out, "{}", serde_json::to_string(&row)?)
    }
}

/// A place in a project's folder where no scan looks.
pub fn staging_in(folder: &Path) -> io::Result<TempDir> {
    fs::DirBuilder::new().recursive(true).mode(0o700).create(folder)?;
    sweep_staging(folder.parent().unwrap_or(folder));
    tempfile::Builder::new().prefix(STAGING_PREFIX).tempdir_in(folder)
}

fn sweep_staging(projects: &Path) {
    let entries = |dir: &Path| fs::read_dir(dir).into_iter().flatten().flatten();
    for entry in entries(projects).flat_map(|folder| entries(&folder.path())) {
        let age = || entry.metadata().ok()?.modified().ok()?.elapsed().ok();
        if entry.file_name().to_string_lossy().starts_with(STAGING_PREFIX) && age() > Some(STAGING_LIMIT) {
            _ = fs::remove_dir_all(entry.path());
        }
    }
}

/// One that still runs stays behind, or its copy would seem to run for ever.
fn copy_agent(from: &Path, to: &Path) -> io::Result<()> {
    let (mut lines, mut digest) = (Lines::new(TranscriptFile::open(from)?, 0)?, Digest::default());
    while let Some(line) = lines.next()? {
        if let Line::Whole(line) | Line::Unfinished(line) = line {
            digest.read(line, Role { session: "", subagent: true }, &mut Vec::new());
        }
    }
    if !digest.turn.is_running() {
        fs::create_dir_all(to.parent().unwrap_or(to))?;
        let mut copy = File::options().write(true).create_new(true).mode(0o600).open(to)?;
        io::copy(&mut TranscriptFile::open(from)?, &mut copy)?;
        // Old versions write none.
        _ = fs::copy(from.with_extension("meta.json"), to.with_extension("meta.json"));
    }
    Ok(())
}

/// The folder under `projects/` in which Claude Code looks for the sessions of `dir`.
fn project_folder(dir: &str) -> String {
    const LONGEST: usize = 200;
    let name = dashed(dir);
    if name.len() <= LONGEST {
        return name;
    }
    let hash = dir.encode_utf16().fold(0_i32, |hash, unit| hash.wrapping_mul(31).wrapping_add(unit.into()));
    let rests = std::iter::successors(Some(hash.unsigned_abs()), |rest| Some(rest / 36).filter(|rest| *rest > 0));
    let digits: Vec<char> = rests.filter_map(|rest| char::from_digit(rest % 36, 36)).collect();
    format!("{}-{}", &name[..LONGEST], digits.iter().rev().collect::<String>())
}
