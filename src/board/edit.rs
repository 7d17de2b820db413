//! What a person can do to a card, and when.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::activity::Phase;
use super::card::Placement;
use super::draft::Draft;
use super::text::one_line;
use super::{Card, CardId, Column, Request, TimelineEntry, TimelineKind, column};

pub const MAX_TITLE_CHARS: usize = 300;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum Edit {
    Pin,
    Unpin,
    /// At most 300 characters. An empty title gives the automatic one back.
    Rename {
        title: String,
    },
    Move {
        column: Column,
    },
    Archive,
    /// Ends a move by hand. A card that the rules would keep in the archive goes to Done.
    Restore,
    MarkRead,
    MarkUnread,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum CardAction {
    Pin,
    Unpin,
    Rename,
    Move,
    Archive,
    Restore,
    MarkRead,
    MarkUnread,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Refusal {
    NoSuchCard(String),
    /// The reference, and the ids and titles of some cards that it fits.
    Ambiguous(String, Vec<(CardId, String)>),
    TitleTooLong {
        chars: usize,
        limit: usize,
    },
    /// Only work puts a card in In Progress. The newest session could be resumed.
    NotWorking {
        session: Option<String>,
    },
}

pub fn allowed_actions(card: &Card) -> Vec<CardAction> {
    let archived = card.status.column == Column::Archive;
    let mut actions = vec![if card.pinned() { CardAction::Unpin } else { CardAction::Pin }];
    actions.extend([CardAction::Rename, CardAction::Move]);
    if archived || card.choices.placement.is_some() {
        actions.push(CardAction::Restore);
    }
    if !archived {
        actions.push(CardAction::Archive);
    }
    if !archived && !is_working(card) {
        actions.push(if card.is_unread() { CardAction::MarkRead } else { CardAction::MarkUnread });
    }
    actions
}

pub fn move_targets(card: &Card) -> Vec<Column> {
    let allowed =
        |column: &Column| *column != card.status.column && (*column != Column::InProgress || is_working(card));
    Column::ALL.into_iter().filter(allowed).collect()
}

fn is_working(card: &Card) -> bool {
    card.facts.activity.phase == Phase::Working
}

pub(super) fn apply(draft: &mut Draft, id: &CardId, edit: Edit, request: Request) -> Result<(), Refusal> {
    let mut card = draft.copy(id).ok_or_else(|| Refusal::NoSuchCard(id.to_string()))?;
    let before = card.choices.clone();
    let blind = draft.state.worlds.get(&card.machine).is_none_or(|world| !world.has_read_all_of(&card));
    let placement = |column| Some(Placement { column, at: draft.now, blind });

    let description = match edit {
        Edit::Pin => {
            card.choices.pin = Some(true);
            Some("Pinned.".to_owned())
        }
        Edit::Unpin => {
            card.choices.pin = card.facts.pinned_in_claude.then_some(false);
            Some("Unpinned.".to_owned())
        }
        Edit::Rename { title } => Some(rename(&mut card, &title)?),
        Edit::Move { column: Column::InProgress } if !is_working(&card) => {
            return Err(Refusal::NotWorking { session: card.links.session_ids().next_back().map(str::to_owned) });
        }
        Edit::Move { column: Column::InProgress } | Edit::Restore => {
            card.choices.placement = None;
            if column::decide(&card, draft.state.archive_after, draft.now).column == Column::Archive {
                card.choices.placement = placement(Column::Done);
            }
            Some("Put back on the board.".to_owned())
        }
        Edit::Archive | Edit::Move { column: Column::Archive } => {
            card.choices.placement = placement(Column::Archive);
            card.choices.unread = false;
            Some("Archived.".to_owned())
        }
        Edit::Move { column } => {
            card.choices.placement = placement(column);
            Some(format!("Moved to {}.", column.label()))
        }
        Edit::MarkRead | Edit::MarkUnread => {
            card.choices.unread = edit == Edit::MarkUnread;
            None
        }
    };
    if let Some(text) = description.filter(|_| card.choices != before) {
        let entry = TimelineEntry::new(TimelineKind::Edited, draft.now, text);
        draft.change.timeline.push((id.clone(), TimelineEntry { actor: Some(request.actor.clone()), ..entry }));
    }
    draft.change.request = Some((request, id.clone()));
    draft.settle(card);
    Ok(())
}

fn rename(card: &mut Card, title: &str) -> Result<String, Refusal> {
    let chars = title.trim().chars().count();
    if chars > MAX_TITLE_CHARS {
        return Err(Refusal::TitleTooLong { chars, limit: MAX_TITLE_CHARS });
    }
    let old = card.title().to_owned();
    card.choices.name = Some(one_line(title.trim(), MAX_TITLE_CHARS)).filter(|name| !name.is_empty());
    Ok(format!("Renamed from “{old}” to “{}”.", card.title()))
}
