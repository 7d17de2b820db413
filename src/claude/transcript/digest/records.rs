//! The small records between the messages: titles, pull requests, worktrees and the queue.

use super::{Digest, MAX_LISTED, hash};
use crate::board::observed::EnteredWorktree;
use crate::board::text::one_line;
use crate::claude::DETAIL_CHARS;
use crate::claude::fields::{self, Object};
use crate::claude::problems::ProblemKind;
use crate::claude::transcript::excerpt;
use crate::claude::transcript::prompt::{self, UserText};

impl Digest {
    pub(super) fn read_record(&mut self, kind: &str, json: &str) {
        let record = Object::parse(json).unwrap_or_default();
        let problems = &mut self.problems;
        let mut title = |name| record.text(name, problems).map(|title| one_line(&title, DETAIL_CHARS));
        match kind {
            "custom-title" => self.custom_title = title("customTitle"),
            "ai-title" => {
                if let Some(title) = title("aiTitle").filter(|title| self.ai_title.as_ref() != Some(title)) {
                    self.hear_title(&title);
                    self.ai_title = Some(title);
                }
            }
            "summary" if self.summaries.len() < MAX_LISTED => {
                self.summaries.extend(title("summary").map(|summary| (hash(record.raw("leafUuid")), summary)));
            }
            "summary" => {}
            excerpt::HEADER if self.active_at.is_none() => self.carried_title = title("carriedTitle"),
            excerpt::HEADER => {}
            "cost-state" => self.signed_off = true,
            "pr-link" => self.read_pull_request(&record),
            "worktree-state" => self.read_worktree(&record),
            "relocated" => {
                self.dir = problems.name("relocatedCwd", record.raw("relocatedCwd")).map(Into::into).or(self.dir.take())
            }
            "queue-operation" => {
                let operation = record.text("operation", problems);
                if operation.as_deref() == Some("enqueue") && is_typed(&record) {
                    self.typed_at = self.typed_at.max(record.time("timestamp", problems));
                }
                self.queued = match operation.as_deref() {
                    Some("enqueue") => self.queued + 1,
                    Some("dequeue" | "remove") => self.queued.saturating_sub(1),
                    _ => 0,
                };
            }
            "file-history-snapshot" if self.active_at.is_none() => {
                let at = record.object("snapshot", problems).time("timestamp", problems);
                self.note_birth(at);
            }
            "file-history-snapshot" => {}
            _ => problems.note(ProblemKind::UnknownRecord, kind),
        }
        if self.active_at.is_none() {
            let at = record.time("timestamp", &mut self.problems);
            self.note_birth(at);
        }
    }

    fn read_pull_request(&mut self, record: &Object) {
        let problems = &mut self.problems;
        let url = record.text("prUrl", problems).or_else(|| {
            let (repo, number): (String, u64) =
                (record.text("prRepository", problems)?, record.get("prNumber", problems)?);
            Some(format!("https://github.com/{repo}/pull/{number}"))
        });
        match url.as_deref().and_then(crate::board::PullRequest::at) {
            Some(link) if self.pull_requests.iter().any(|(known, _)| known.is_same(&link)) => {}
            Some(link) if self.pull_requests.len() < MAX_LISTED => {
                self.pull_requests.push((link, self.active_at.is_none()));
                self.subjects.iter_mut().for_each(|subjects| subjects.opened_pull_request());
            }
            _ => problems.note(ProblemKind::WrongType, "prUrl"),
        }
    }

    fn read_worktree(&mut self, record: &Object) {
        let problems = &mut self.problems;
        let state = record.object("worktreeSession", problems);
        let entered = state.text("worktreePath", problems).map(|path| EnteredWorktree {
            path,
            branch: state.text("worktreeBranch", problems),
            origin: state.text("originalCwd", problems),
        });
        if let Some(left) =
            std::mem::replace(&mut self.worktree, entered.map(Box::new)).filter(|_| self.worktree.is_none())
        {
            self.dir = left.origin.or(self.dir.take());
            self.left_worktree = Some(left.path);
        }
    }
}

/// The ends of background tasks wait in the same queue as prompts.
fn is_typed(queued: &Object) -> bool {
    let content = queued.raw("content").and_then(fields::text);
    !matches!(content.as_deref().map(prompt::classify), Some(UserText::TaskEnded { .. }))
}
