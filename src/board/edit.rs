//! Changes that a person makes to a card, and that need nothing but the store.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::card::Placement;
use super::controls;
use super::draft::Draft;
use super::{
    Card, CardAction, CardId, Column, QueueEdit, Refusal, Request, Task, column, lineage, queue, reconcile, task,
};

pub(super) const MAX_TITLE_CHARS: usize = 300;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(tag = "type", rename_all = "snake_case")]
#[expect(clippy::enum_variant_names, reason = "`edit_task` is its name in the API")]
pub enum Edit {
    Pin,
    Unpin,
    /// At most 300 characters. An empty title gives the automatic one back.
    Rename {
        title: String,
    },
    /// A card that is not working is started or resumed by a move to In Progress.
    Move {
        column: Column,
    },
    Archive,
    /// Ends a move by hand. A card that the rules would keep in the archive goes to Done.
    Restore,
    MarkRead,
    MarkUnread,
    /// No notification is sent for the card until it is unmuted.
    Mute,
    Unmute,
    /// Replaces the task of a card that has not been started.
    EditTask {
        task: Task,
        /// An empty one gives the automatic title back. Without it, the title stays.
        title: Option<String>,
        /// Without it, the project stays.
        project: Option<String>,
    },
    /// Puts a card in Backlog just above another, or last.
    Reorder {
        before: Option<CardId>,
    },
    /// Gives one of its sessions a card of its own.
    Split {
        session: String,
    },
    /// Takes in another card, whose id then finds this one.
    Combine {
        other: CardId,
    },
    Queue {
        edit: QueueEdit,
    },
}

pub(super) fn apply(draft: &mut Draft, id: &CardId, edit: Edit, request: Request) -> Result<(), Refusal> {
    let mut card = draft.copy(id).ok_or_else(|| Refusal::NoSuchCard(id.to_string()))?;
    if let Some(action) = guarded_by(&edit) {
        controls::permit(&card, &draft.state.settings, action)?;
    }
    let before = (card.choices.clone(), card.links.clone());
    let blind = draft.state.worlds.get(&card.machine).is_none_or(|world| !world.has_read_all_of(&card));
    let now = draft.now;
    let placement = |column| Some(Placement { column, at: now, blind });
    let mut to_review = Vec::new();

    let description = match edit {
        Edit::Pin => {
            card.choices.pin = Some(true);
            Some("Pinned.".to_owned())
        }
        Edit::Unpin => {
            card.choices.pin = card.facts.pinned_in_claude.then_some(false);
            Some("Unpinned.".to_owned())
        }
        Edit::Rename { title } => {
            let old = card.title().to_owned();
            card.choices.name = checked_title(&title)?;
            Some(format!("Renamed from “{old}” to “{}”.", card.title()))
        }
        Edit::Move { column: Column::InProgress } if !card.is_working() => {
            let hint = if card.is_blocked() { "Answer it" } else { "Send it a prompt" };
            let message = "Only a card that is working can be in In Progress";
            return Err(Refusal::not_now(message, format!("{hint}, and it moves by itself.")));
        }
        Edit::Move { column: Column::InProgress } | Edit::Restore => {
            card.choices.placement = None;
            if column::decide(&card, draft.state.settings.archive_after, now).column == Column::Archive {
                let column = if card.issue_departure().is_some() { Column::Backlog } else { Column::Done };
                card.choices.placement = placement(column);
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
        Edit::Mute | Edit::Unmute => {
            card.choices.muted = edit == Edit::Mute;
            Some(if card.choices.muted { "Muted." } else { "Unmuted." }.to_owned())
        }
        Edit::EditTask { task, title, project } => {
            rewrite(&mut card, task, title, project)?;
            to_review.push(id.clone());
            Some("Edited the task.".to_owned())
        }
        Edit::Reorder { before } => task::reorder(draft, &mut card, before.as_ref()).map(|()| None)?,
        Edit::Split { session } => {
            to_review.extend([lineage::split(draft, &mut card, session.trim())?, id.clone()]);
            Some(format!("Session {session} was split off."))
        }
        Edit::Combine { other } => {
            to_review.push(id.clone());
            Some(format!("Combined with “{}”.", lineage::combine(draft, &mut card, &other)?))
        }
        Edit::Queue { edit } => {
            to_review.push(id.clone());
            queue::edit(&mut card, edit, now).map(|()| None)?
        }
    };
    draft.record(id, request, description.filter(|_| (&card.choices, &card.links) != (&before.0, &before.1)));
    draft.settle(card);
    reconcile::review(draft, to_review);
    Ok(())
}

/// The others may be repeated at any time, to no effect.
fn guarded_by(edit: &Edit) -> Option<CardAction> {
    match edit {
        Edit::EditTask { .. } => Some(CardAction::EditTask),
        Edit::Reorder { .. } => Some(CardAction::Reorder),
        Edit::Split { .. } => Some(CardAction::Split),
        Edit::Combine { .. } => Some(CardAction::Combine),
        _ => None,
    }
}

fn rewrite(card: &mut Card, task: Task, title: Option<String>, project: Option<String>) -> Result<(), Refusal> {
    if let Some(title) = title {
        card.choices.name = checked_title(&title)?;
    }
    let links = &mut card.links;
    if project.is_some() && project != links.project {
        (links.project, links.start_dir, links.base) = (project, None, None);
        (links.worktree, links.given_worktree, links.branch) = (None, None, None);
    }
    (card.choices.task, card.choices.launch_error) = (Some(task.checked()?), None);
    card.choices.issue_tie.iter_mut().for_each(|tie| tie.hand_over());
    Ok(())
}

/// `None` for an empty one.
pub(super) fn checked_title(title: &str) -> Result<Option<String>, Refusal> {
    task::line("title", Some(title), MAX_TITLE_CHARS)
}
