//! Puts together what the board sees of one session, from its transcripts, the ledger and its tasks.

use std::path::Path;

use super::history::History;
use super::session_files::{SessionFiles, Transcript};
use super::small_files::{SmallFiles, read_small_file};
use crate::board::PullRequest;
use crate::board::observed::{RunningSubagent, Session, Turn};
use crate::claude::fields::Object;
use crate::claude::kept::{KeptFile, is_copy};
use crate::claude::problems::Problems;
use crate::claude::tasks::{self, Task};
use crate::claude::transcript::{Digest, SessionPaths};

/// Files may name each other as their origin.
const MAX_ANCESTORS: usize = 100;

pub struct Assembler<'a> {
    pub root: &'a Path,
    pub history: &'a History,
    pub tasks: &'a SmallFiles<Task>,
}

impl Assembler<'_> {
    /// `None` while it is being read, and for subagents whose parent has no transcript.
    pub fn assemble(&self, id: &str) -> Option<(Session, SessionPaths)> {
        let files = self.history.files(id)?;
        let main = files.main.as_ref()?;
        let digest = &main.digest;
        let (spending, copied_from) = self.history.ledger.statement(id);
        let forked_from = digest.forked_from.as_deref().or(copied_from).filter(|parent| *parent != id);
        let turn = digest.turn.turn(digest.dir.as_deref());
        let kept = is_copy(&main.path);
        let folder = || {
            let origin = if kept { KeptFile::open(&main.path).ok()?.origin().to_owned() } else { main.path.clone() };
            Some(origin.parent()?.file_name()?.to_str()?.to_owned())
        };
        let session = Session {
            id: id.to_owned(),
            goal: digest.goal.clone(),
            heard_at: digest.prompted_at.max(digest.typed_at),
            only_in_hooks: false,
            kept,
            started_at: digest.born_at,
            active_at: files.all().filter_map(|file| file.digest.active_at).max(),
            dir: digest.dir.clone(),
            shell_dir: digest.shell_dir.clone(),
            dashed_dir: digest.dir.is_none().then(folder).flatten(),
            branch: digest.branch.clone(),
            earlier_branches: digest.earlier_branches.clone(),
            worktree: digest.worktree.clone(),
            left_worktree: digest.left_worktree.clone(),
            signed_off: digest.signed_off,
            scripted: digest.scripted.unwrap_or(false),
            left_background: digest.left_background,
            forked_from: forked_from.map(str::to_owned),
            custom_title: digest.custom_title.clone(),
            carried_title: digest.carried_title.clone(),
            ai_title: digest.ai_title.clone(),
            subjects: digest.subjects.iter().flat_map(|subjects| &subjects.changes).cloned().collect(),
            summary: self.history.summary(id).map(str::to_owned),
            first_prompt: digest.first_prompt.clone(),
            first_command: digest.first_command.clone(),
            prompted_at: digest.prompted_at,
            queued: digest.queued,
            subagents: self.running_subagents(files, digest, turn.as_ref()),
            pull_requests: self.own_pull_requests(digest, forked_from),
            tokens: spending.tokens(),
            spending,
            context: digest.context,
            model: digest.model.clone(),
            tasks: tasks::progress(self.tasks.values_in(Path::new("tasks").join(id))).or_else(|| digest.todos.clone()),
            turn,
        };
        let paths = SessionPaths {
            session: id.to_owned(),
            main: Some(self.root.join(&main.path)),
            agents: files.agents.iter().map(|(agent, file)| (agent.clone(), self.root.join(&file.path))).collect(),
            has_inline_agents: digest.has_inline_agents,
        };
        Some((session, paths))
    }

    /// A foreground subagent cannot outlive the turn that started it, whatever its own transcript ends in.
    fn running_subagents(
        &self,
        files: &SessionFiles,
        parent: &Digest,
        parent_turn: Option<&Turn>,
    ) -> Vec<RunningSubagent> {
        let open_since = parent_turn.filter(|turn| turn.stage.is_open()).map(|turn| turn.started_at);
        let running = |(id, file): (&String, &Transcript)| {
            let turn = file.digest.turn.is_running().then(|| file.digest.turn.turn(file.digest.dir.as_deref()))??;
            let outlasts_parent = open_since.is_none() && parent_turn.is_some_and(|parent| turn.at > parent.at);
            let background = parent.background_agents.contains(id) || outlasts_parent;
            let runs = if background {
                !self.is_marked_finished(file)
            } else {
                open_since.is_some_and(|since| turn.at >= since)
            };
            runs.then_some(RunningSubagent { background, at: turn.at, tool: turn.tool.map(|tool| *tool) })
        };
        files.agents.iter().map(|(id, file)| (id, file.as_ref())).filter_map(running).collect()
    }

    fn is_marked_finished(&self, agent: &Transcript) -> bool {
        let json = read_small_file(&self.root.join(&agent.path).with_extension("meta.json")).unwrap_or_default();
        Object::parse(&json).is_some_and(|meta| Problems::default().flag("finished", meta.raw("finished")))
    }

    /// A fork repeats the links of its parent, to whom they belong.
    fn own_pull_requests(&self, digest: &Digest, parent: Option<&str>) -> Vec<PullRequest> {
        let digest_of = |session: &str| Some(&self.history.files(session)?.main.as_ref()?.digest);
        let line = std::iter::successors(parent.and_then(digest_of), |child| digest_of(child.forked_from.as_ref()?));
        let of_ancestors: Vec<_> = line.take(MAX_ANCESTORS).flat_map(|digest| &digest.pull_requests).collect();
        let inherited = |link: &PullRequest, from_the_start: bool| {
            parent.is_some() && (from_the_start || of_ancestors.iter().any(|(theirs, _)| theirs.is_same(link)))
        };
        digest
            .pull_requests
            .iter()
            .filter(|(link, from_the_start)| !inherited(link, *from_the_start))
            .map(|(link, _)| link.clone())
            .collect()
    }
}
