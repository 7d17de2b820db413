//! Cards as a file holds them, and the one rule by which they come to a board. `docs/import.md` describes both.

mod check;
mod join;
mod merge;
mod tombstones;

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

pub use self::check::Arrival;
pub(super) use self::merge::import;
use super::card::{Choices, Placement};
use super::links::{Bond, Links, SessionLink};
use super::{Card, CardId, Column, Facts, State, Status, Time, TimelineEntry, Tombstone};

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct SavedCard {
    /// One that is no KSUID is replaced, always by the same.
    pub id: String,
    pub machine: String,
    pub created_at: Time,
    /// Sessions with their usage, the project, worktree, branch, pull requests and issue.
    #[serde(default)]
    #[schema(value_type = Object)]
    pub links: Links,
    /// The name, pin, move by hand, task, order, queue and earlier titles.
    #[serde(default)]
    #[schema(value_type = Object)]
    pub choices: Choices,
    /// What its files last said. It counts only where they are gone.
    #[serde(default)]
    #[schema(value_type = Object)]
    pub facts: Facts,
    /// Where it was. An import works that out afresh.
    #[serde(default)]
    #[schema(value_type = Object)]
    pub status: Status,
    #[serde(default)]
    pub timeline: Vec<TimelineEntry>,
    /// The description of its issue, from which the prompt of its task is yet to be written.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub issue_body: Option<String>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "kebab-case")]
#[schema(as = BoardMaker)]
pub enum Maker {
    #[default]
    Andon,
    KanbanCode,
}

#[derive(Debug, Clone, Default)]
pub struct Import {
    pub maker: Maker,
    /// This board exported the file, so its own cards are newer than those in it.
    pub is_own: bool,
    pub cards: Vec<Arrival>,
    pub forgotten: Vec<Tombstone>,
    /// The ids that gates name. Those cards keep their ids and their sessions.
    pub gated: BTreeSet<CardId>,
    pub dry_run: bool,
}

/// What an import did, or would do.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Account {
    pub cards: Vec<ImportedCard>,
    pub forgotten: usize,
    pub left_out: Vec<LeftOut>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct ImportedCard {
    pub id: CardId,
    pub title: String,
    pub column: Column,
    pub outcome: Fate,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
#[schema(as = ImportOutcome)]
pub enum Fate {
    Added,
    /// The board had a card for the same work.
    Joined,
    /// It has been imported before, or it was exported from here.
    Unchanged,
}

/// Something that did not come over, or not as it was.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct LeftOut {
    /// A card's title or id, a project's path, or a setting's name.
    pub subject: String,
    pub reason: String,
}

impl LeftOut {
    pub fn new(subject: &str, reason: impl Into<String>) -> Self {
        Self { subject: super::text::one_line(subject, 200), reason: reason.into() }
    }
}

impl Maker {
    pub fn label(self) -> &'static str {
        match self {
            Self::Andon => "a board file",
            Self::KanbanCode => "Kanban Code",
        }
    }
}

impl SavedCard {
    pub fn of(card: &Card, timeline: Vec<TimelineEntry>) -> Self {
        let Card { id, machine, created_at, links, choices, facts, status, .. } = card.clone();
        let mut saved =
            Self { id: id.to_string(), machine, created_at, links, choices, facts, status, timeline, issue_body: None };
        saved.drop_what_runs();
        saved
    }

    /// What a person would know it by.
    pub fn label(&self) -> &str {
        let of_issue = self.links.issue.as_ref().map(|issue| &issue.title);
        let names = [self.choices.name.as_ref(), of_issue, Some(&self.facts.title)];
        names.into_iter().flatten().find(|name| !name.trim().is_empty()).unwrap_or(&self.id)
    }

    pub fn add_session(&mut self, id: &str) {
        self.links.sessions.push(SessionLink::new(id, Bond::Certain));
    }

    pub fn move_by_hand(&mut self, column: Column, at: Time) {
        self.choices.placement = Some(Placement { column, at, blind: true });
    }

    /// Those of its task, and of each queued prompt.
    pub fn image_lists(&mut self) -> impl Iterator<Item = &mut Vec<String>> {
        let queued = self.choices.queue.prompts.iter_mut().map(|prompt| &mut prompt.images);
        self.choices.task.iter_mut().map(|task| &mut task.images).chain(queued)
    }
}

impl State {
    /// Also those of a source that is no longer configured.
    pub fn stored_cards(&self) -> impl Iterator<Item = &std::sync::Arc<Card>> {
        self.cards.all()
    }
}
