//! A piece of work that a person wrote down, from the backlog to its launch.

use std::str::FromStr;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::draft::Draft;
use super::text::one_line;
use super::{Card, CardId, Column, Refusal, Request, edit, prompt, reconcile};

const MAX_GOAL_CHARS: usize = 1000;
const MAX_NAME_CHARS: usize = 100;

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(default)]
pub struct Task {
    /// At most 100,000 bytes. It may be empty.
    pub prompt: String,
    /// Ids from `POST /api/images`, at most 20.
    pub images: Vec<String>,
    /// A condition, such as "all tests pass", that Claude works on until it holds.
    pub goal: Option<String>,
    /// Start it in a new git worktree.
    pub worktree: bool,
    /// Without it, the worktree is named after the title.
    pub worktree_name: Option<String>,
    /// Start it as a Claude Code background job, and not in tmux.
    pub background: bool,
    /// Without it, the project's, or else Claude Code's own.
    pub model: Option<String>,
    /// Without it, the project's, or else Claude Code's own.
    pub permission_mode: Option<PermissionMode>,
    /// The remote that its shell commands run on.
    pub remote: Option<String>,
}

/// Spelled as Claude Code spells them.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub enum PermissionMode {
    Default,
    AcceptEdits,
    Plan,
    Auto,
    DontAsk,
    BypassPermissions,
}

impl PermissionMode {
    pub const ALL: [Self; 6] =
        [Self::Default, Self::AcceptEdits, Self::Plan, Self::Auto, Self::DontAsk, Self::BypassPermissions];

    pub fn name(self) -> &'static str {
        match self {
            Self::Default => "default",
            Self::AcceptEdits => "acceptEdits",
            Self::Plan => "plan",
            Self::Auto => "auto",
            Self::DontAsk => "dontAsk",
            Self::BypassPermissions => "bypassPermissions",
        }
    }
}

impl FromStr for PermissionMode {
    type Err = String;

    /// Takes `acceptEdits`, `accept-edits` and `ACCEPT_EDITS` alike. Claude Code's help calls the default `manual`.
    fn from_str(text: &str) -> Result<Self, String> {
        let letters = text.replace([' ', '_', '-'], "");
        let found = Self::ALL.into_iter().find(|mode| mode.name().eq_ignore_ascii_case(&letters));
        found
            .or_else(|| letters.eq_ignore_ascii_case("manual").then_some(Self::Default))
            .ok_or_else(|| format!("the permission modes are {}", Self::ALL.map(Self::name).join(", ")))
    }
}

/// What Claude Code says about the session's `/goal`.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Goal {
    pub condition: String,
    pub met: bool,
    /// Why it is met, or not yet.
    #[schema(required)]
    pub reason: Option<String>,
}

impl Task {
    pub(super) fn checked(self) -> Result<Self, Refusal> {
        prompt::check_images(&self.images)?;
        let worktree_name = line("worktree name", self.worktree_name.as_deref(), MAX_NAME_CHARS)?;
        if let Some(name) = worktree_name.as_deref().filter(|name| !is_worktree_name(name)) {
            return Err(Refusal::invalid(
                format!("“{name}” cannot name a worktree and its branch"),
                "Use letters, digits, dashes and underscores, and begin with a letter or a digit.",
            ));
        }
        let remote = line("remote", self.remote.as_deref(), MAX_NAME_CHARS)?;
        if remote.is_some() && self.background {
            return Err(Refusal::invalid(
                "A background job cannot use a remote, since all jobs share their daemon's shell",
                "Run it in tmux.",
            ));
        }
        Ok(Self {
            remote,
            prompt: prompt::clean(&self.prompt)?,
            goal: line("goal", self.goal.as_deref(), MAX_GOAL_CHARS)?,
            model: line("model", self.model.as_deref(), MAX_NAME_CHARS)?,
            worktree: self.worktree || worktree_name.is_some(),
            worktree_name,
            ..self
        })
    }

    pub fn is_blank(&self) -> bool {
        self.prompt.is_empty() && self.images.is_empty() && self.goal.is_none()
    }

    pub(super) fn title(&self) -> String {
        let first_line = self.prompt.lines().find(|line| !line.trim().is_empty());
        one_line(first_line.or(self.goal.as_deref()).unwrap_or("New task"), 160)
    }
}

/// `None` for an empty one.
pub(super) fn line(what: &str, text: Option<&str>, limit: usize) -> Result<Option<String>, Refusal> {
    let text = text.unwrap_or_default();
    match text.trim().chars().count() {
        chars if chars > limit => {
            Err(Refusal::invalid(format!("The {what} has {chars} characters"), format!("Shorten it to {limit}.")))
        }
        _ => Ok(Some(one_line(text.trim(), limit)).filter(|line| !line.is_empty())),
    }
}

fn is_worktree_name(name: &str) -> bool {
    name.starts_with(char::is_alphanumeric) && name.chars().all(|c| c.is_alphanumeric() || c == '-' || c == '_')
}

/// The first words of a title, as a name for a folder and a branch.
pub fn slug(title: &str) -> String {
    let lower = title.to_lowercase();
    let mut slug = String::new();
    for word in lower.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty()) {
        if !slug.is_empty() && slug.len() + word.len() >= 32 {
            break;
        }
        slug = format!("{slug}-{}", &word[..word.len().min(32)]);
    }
    slug.strip_prefix('-').unwrap_or("task").to_owned()
}

#[derive(Debug, Clone)]
pub struct NewTask {
    pub machine: String,
    pub project: String,
    /// The folder to start in, if it is not the project's own.
    pub dir: Option<String>,
    pub title: Option<String>,
    pub task: Task,
}

pub(super) fn create(draft: &mut Draft, new: NewTask, request: Request) -> Result<(), Refusal> {
    let mut card = draft.blank(&new.machine, &request.id, draft.now);
    card.choices.name = edit::checked_title(new.title.as_deref().unwrap_or_default())?;
    let task = new.task.checked()?;
    if task.is_blank() && card.choices.name.is_none() {
        return Err(Refusal::invalid("The task is empty", "Give it a prompt, a goal or a title."));
    }
    (card.links.project, card.links.start_dir, card.choices.task) = (Some(new.project), new.dir, Some(task));
    let id = card.id.clone();
    draft.put(card);
    draft.record(&id, request, Some("Written down.".to_owned()));
    reconcile::review(draft, vec![id]);
    Ok(())
}

/// Puts the card just above `before`, or last. Cards above it make room if they must.
pub(super) fn reorder(draft: &mut Draft, card: &mut Card, before: Option<&CardId>) -> Result<(), Refusal> {
    if before == Some(&card.id) {
        return Ok(());
    }
    let in_backlog = draft.state.cards().filter(|other| other.status.column == Column::Backlog && other.id != card.id);
    let mut others: Vec<(i64, CardId)> = in_backlog.map(|other| (other.order(), other.id.clone())).collect();
    others.sort();
    let Some(before) = before else {
        card.choices.order = others.last().map(|(order, _)| order + 1);
        return Ok(());
    };
    let at = others.iter().position(|(_, id)| id == before);
    let at = at.ok_or_else(|| Refusal::not_now("The card to put it above is not in Backlog", "Try again."))?;
    let mut free = others[at].0 - 1;
    card.choices.order = Some(free);
    for (order, id) in others[..at].iter().rev() {
        let Some(mut above) = draft.copy(id).filter(|_| *order >= free) else { break };
        free -= 1;
        above.choices.order = Some(free);
        draft.put(above);
    }
    Ok(())
}
