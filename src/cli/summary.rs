//! The board at a glance, for `andon status` and the tray. It has counts only while they are known to be current.

use serde::Serialize;

use super::output;
use crate::api::wire::{BoardStatus, Card, SourceState};
use crate::board::text::as_entity;
use crate::board::{CardId, Column, Reason};

/// As many as fit in a menu or a tooltip on a small screen.
const MAX_LISTED: usize = 15;
const TITLE_CELLS: usize = 50;
const PROJECT_CELLS: usize = 24;

/// It is what `andon status --json` prints.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[serde(tag = "state", rename_all = "snake_case")]
pub enum Summary {
    Ready(Counts),
    /// The server has not read every session yet.
    Starting,
    Stopped,
    Unresponsive,
}

#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Counts {
    pub needs_you: usize,
    pub blocked: usize,
    pub working: usize,
    /// Sources whose cards are counted as they were last seen.
    pub unreachable: Vec<String>,
    /// Those that need a person: the blocked ones first, and then in the board's order.
    pub cards: Vec<Need>,
}

#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Need {
    pub id: CardId,
    pub title: String,
    pub column: Column,
    pub reason: Option<Reason>,
    pub project_name: Option<String>,
}

impl Summary {
    pub fn new<'a>(status: &BoardStatus, cards: impl IntoIterator<Item = &'a Card>) -> Self {
        if status.is_scanning() {
            return Self::Starting;
        }
        let mut cards: Vec<&Card> = cards.into_iter().filter(|card| !card.hidden).collect();
        let working = cards.iter().filter(|card| card.column == Column::InProgress).count();
        cards.retain(|card| card.needs_you);
        cards.sort_by_key(|&card| (!card.blocked, card.rank()));
        let unreachable = status.sources.iter().filter(|source| source.state == SourceState::Unreachable);
        Self::Ready(Counts {
            needs_you: cards.len(),
            blocked: cards.iter().filter(|card| card.blocked).count(),
            working,
            unreachable: unreachable.map(|source| source.name.clone()).collect(),
            cards: cards.into_iter().map(Need::new).collect(),
        })
    }

    pub fn needs(&self) -> &[Need] {
        match self {
            Self::Ready(counts) => &counts.cards,
            _ => &[],
        }
    }

    /// The needs that a list has room for, and words for the rest.
    pub fn listed(&self) -> (&[Need], Option<String>) {
        let (listed, rest) = self.needs().split_at(self.needs().len().min(MAX_LISTED));
        (listed, (!rest.is_empty()).then(|| format!("and {} more", rest.len())))
    }

    /// Only andon's own words. They are empty if nothing needs a person or works.
    pub fn phrases(&self) -> Vec<String> {
        let Counts { needs_you, working, unreachable, .. } = match self {
            Self::Ready(counts) => counts,
            Self::Starting => return vec!["andon is starting".to_owned()],
            Self::Stopped => return vec!["andon is off".to_owned()],
            Self::Unresponsive => return vec!["andon does not answer".to_owned()],
        };
        let phrases = [
            (*needs_you > 0).then(|| format!("{needs_you} {} you", if *needs_you == 1 { "needs" } else { "need" })),
            (*working > 0).then(|| format!("{working} working")),
            (!unreachable.is_empty())
                .then(|| format!("{} unreachable", output::counted(unreachable.len() as u64, "source"))),
        ];
        phrases.into_iter().flatten().collect()
    }

    pub fn headline(&self) -> String {
        let is_calm = matches!(self, Self::Ready(counts) if counts.needs_you == 0);
        let calm = is_calm.then(|| "Nothing needs you".to_owned());
        calm.into_iter().chain(self.phrases()).collect::<Vec<_>>().join(" · ")
    }

    /// The headline, and a line for each need.
    pub fn tooltip(&self) -> Vec<String> {
        let (listed, rest) = self.listed();
        [self.headline()].into_iter().chain(listed.iter().map(Need::label)).chain(rest).collect()
    }
}

impl Need {
    fn new(card: &Card) -> Self {
        let Card { id, title, column, reason, project_name, .. } = card;
        let project_name = project_name.clone();
        Self { id: id.clone(), title: title.clone(), column: *column, reason: *reason, project_name }
    }

    pub fn label(&self) -> String {
        let why = self.reason.map_or_else(|| self.column.label().to_lowercase(), |reason| reason.label().to_owned());
        let project = self.project_name.as_ref().map(|name| format!(" · {}", clipped(name, PROJECT_CELLS)));
        format!("{} — {why}{}", clipped(&self.title, TITLE_CELLS), project.unwrap_or_default())
    }
}

pub fn clipped(text: &str, cells: usize) -> String {
    output::fit(text, cells).trim_end().to_owned()
}

/// For a panel, which would take a title's tags as its own.
pub fn as_markup(text: &str) -> String {
    text.chars().map(as_entity).collect()
}
