//! The issue that a card was made for.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::Repo;
use crate::board::{Card, Evidence, Time, slug};

/// Its title and labels are a stranger's text.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Issue {
    /// `owner/name`.
    pub repo: String,
    pub number: u64,
    pub url: String,
    pub title: String,
    pub state: IssueState,
    /// Null if the account was deleted.
    #[schema(required)]
    pub author: Option<String>,
    pub labels: Vec<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum IssueState {
    Open,
    Closed,
}

impl Issue {
    pub fn place(&self) -> Option<Repo> {
        Repo::of_page(&self.url)
    }

    /// Whether a page may follow it.
    pub(in crate::board) fn has_sound_address(&self) -> bool {
        let is_web = self.url.starts_with("https://") || self.url.starts_with("http://");
        is_web && self.place().is_some() && self.url.len() <= 1000 && self.url.chars().all(|c| c.is_ascii_graphic())
    }

    /// Such as `acme/shop#7`.
    pub fn name(&self) -> String {
        format!("{}#{}", self.repo, self.number)
    }
}

/// An issue as GitHub has just described it.
#[derive(Debug, Clone, PartialEq)]
pub struct SeenIssue {
    pub issue: Issue,
    /// GitHub's own id with its host, which outlasts a repository's name.
    pub key: String,
    pub body: String,
    pub assignees: Vec<String>,
    pub has_all_labels: bool,
    pub opened_at: Time,
}

/// How a card stands to the issue that it was made for.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct IssueTie {
    pub(super) key: String,
    /// The search that last found it.
    pub(super) search: String,
    /// Since when that search has not found it, for no reason that can be seen.
    pub(super) missed_since: Option<Time>,
    /// Why it left Backlog, and when.
    pub(super) departure: Option<Evidence>,
    /// A hash of the title and the description that the prompt was made from.
    pub(super) wording: String,
    /// A person saved the task, so the prompt no longer follows the issue.
    pub(super) is_edited: bool,
    /// The prompt took in an edit of the issue, which the person may not have read.
    pub is_reworded: bool,
}

impl IssueTie {
    /// The task is the person's from now on.
    pub(in crate::board) fn hand_over(&mut self) {
        (self.is_edited, self.is_reworded) = (true, false);
    }
}

impl Card {
    /// Why it is in the archive, if its issue left Backlog before any work began.
    pub(in crate::board) fn issue_departure(&self) -> Option<&Evidence> {
        let departure = self.choices.issue_tie.as_ref()?.departure.as_ref()?;
        (self.is_planned() && self.choices.launch_failed_at < Some(departure.at)).then_some(departure)
    }

    /// Its task is andon's own writing, which can be written again.
    pub(in crate::board) fn follows_issue(&self) -> bool {
        self.is_planned() && self.choices.issue_tie.as_ref().is_some_and(|tie| !tie.is_edited)
    }

    pub fn has_reworded_issue(&self) -> bool {
        self.is_planned() && self.choices.issue_tie.as_ref().is_some_and(|tie| tie.is_reworded)
    }

    /// The first choice of a name for its worktree.
    pub fn worktree_stem(&self) -> String {
        let number = self.links.issue.as_ref().map(|issue| format!("issue {} ", issue.number));
        slug(&(number.unwrap_or_default() + self.title()))
    }

    /// Before the rest of `other` is taken in. A card shows one issue, and keeps any other from coming back.
    pub(in crate::board) fn take_issue_of(&mut self, other: &Card) {
        self.links.other_issues.extend_from_slice(&other.links.other_issues);
        if self.links.issue.is_some() {
            self.links.other_issues.extend(other.issue_names());
            return;
        }
        (self.links.issue, self.choices.issue_tie) = (other.links.issue.clone(), other.choices.issue_tie.clone());
        if let Some(tie) = self.choices.issue_tie.as_mut().filter(|_| self.choices.task.is_some()) {
            tie.hand_over();
        }
    }

    /// Its issue's key and address. Either may change while the other stays.
    pub(in crate::board) fn issue_names(&self) -> impl Iterator<Item = String> {
        let key = self.choices.issue_tie.iter().map(|tie| tie.key.clone());
        key.chain(self.links.issue.iter().map(|issue| issue.url.to_lowercase()))
    }
}
