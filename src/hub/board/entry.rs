//! One card on the hub, and how each person gets to see it.

use std::sync::{Arc, OnceLock};

use sqlx::Row;
use sqlx::any::AnyRow;

use crate::api::wire::Card;
use crate::api::wire::link::encode;
use crate::api::wire::team::{SharedCard, TeamFacts};
use crate::board::audit::AuditEntry;
use crate::board::team::{Grant, HUB, Role, Teammate};
use crate::board::{CardAction, CardId, Column, Unavailable};
use crate::error::{Error, ErrorKind, Result};
use crate::hub::database::Cells;
use crate::hub::machines::Machine;
use crate::hub::people::Caller;

/// What `Stored::read` needs, for `concat!`.
macro_rules! select_cards {
    () => {
        "SELECT id, machine_id, column_name, assignee, pinned, version, body,
         (SELECT name FROM machines WHERE machines.id = started_on) AS starter,
         (SELECT count(*) FROM comments WHERE card_id = cards.id) AS comments FROM cards "
    };
}
pub(super) use select_cards;

/// A row of `cards`.
pub struct Stored {
    pub id: CardId,
    pub machine_id: String,
    pub shared: SharedCard,
    pub assignee: Option<String>,
    pub comments: u32,
    /// The name of the machine that was asked to start a shared task.
    pub starter: Option<String>,
    pub version: i64,
}

impl Stored {
    pub fn read(row: &AnyRow) -> sqlx::Result<Self> {
        let mut shared: SharedCard = row.json("body")?;
        shared.card.pinned = row.try_get::<i64, _>("pinned")? != 0;
        Ok(Self {
            id: row.try_get::<String, _>("id")?.into(),
            machine_id: row.try_get("machine_id")?,
            shared,
            assignee: row.try_get("assignee")?,
            comments: row.try_get::<i64, _>("comments")? as u32,
            starter: row.try_get("starter")?,
            version: row.try_get("version")?,
        })
    }
}

pub struct Entry {
    pub stored: Arc<Stored>,
    /// `None` in the shared backlog.
    pub machine: Option<Arc<Machine>>,
    /// Most people see a card alike, so it is encoded once for each way.
    encoded: [OnceLock<Box<str>>; 6],
}

/// All about a person that a card's look depends on.
#[derive(Clone, Copy)]
pub struct Eyes<'a> {
    pub name: &'a str,
    pub role: Role,
}

impl Caller {
    pub fn eyes(&self) -> Eyes<'_> {
        Eyes { name: &self.name, role: self.role }
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Stance {
    Watches,
    Helps,
    Controls,
}

impl Entry {
    pub fn new(stored: Arc<Stored>, machine: Option<Arc<Machine>>) -> Arc<Self> {
        Arc::new(Self { stored, machine, encoded: Default::default() })
    }

    pub fn id(&self) -> &CardId {
        &self.stored.id
    }

    pub fn local_id(&self) -> CardId {
        self.reported().id.clone()
    }

    /// It may hold content that has just been withdrawn, so only `card` is for showing.
    pub fn reported(&self) -> &Card {
        &self.stored.shared.card
    }

    /// As everyone may see it.
    pub fn title(&self) -> &str {
        let is_shared = self.machine.as_ref().is_none_or(|machine| machine.sharing.has(Grant::Content));
        if is_shared { &self.reported().title } else { &self.stored.shared.plain.title }
    }

    pub fn owner(&self) -> Option<&str> {
        self.machine.as_ref()?.owner.as_deref()
    }

    /// Whom it waits for, if it waits.
    pub fn responsible(&self) -> Option<&str> {
        self.stored.assignee.as_deref().or(self.owner())
    }

    pub fn machine_name(&self) -> &str {
        self.machine.as_ref().map_or(HUB, |machine| &machine.name)
    }

    pub fn its_machine(&self) -> Result<Arc<Machine>> {
        self.machine.clone().ok_or_else(unstarted)
    }

    pub fn reach(&self, grant: Grant, by: &Caller) -> Result<(Arc<Machine>, Teammate)> {
        let machine = self.its_machine()?;
        let sender = machine.teammate(by);
        machine.permit(grant, &sender).map(|()| (machine, sender))
    }

    pub fn about(&self, event: AuditEntry) -> AuditEntry {
        AuditEntry {
            card_id: Some(self.id().clone()),
            card_title: Some(self.stored.shared.plain.title.clone()),
            ..event
        }
    }

    fn stance(&self, eyes: Eyes) -> Stance {
        let controls = |machine: &Arc<Machine>| {
            let who =
                Teammate { name: eyes.name.to_owned(), role: eyes.role, is_owner: self.owner() == Some(eyes.name) };
            machine.sharing.is_controlled_by(&who)
        };
        match eyes.role {
            Role::Viewer => Stance::Watches,
            _ if self.machine.as_ref().is_none_or(controls) => Stance::Controls,
            _ => Stance::Helps,
        }
    }

    fn is_for(&self, eyes: Eyes) -> bool {
        self.responsible().map_or(eyes.role != Role::Viewer, |person| person == eyes.name)
    }

    pub fn needs(&self, eyes: Eyes) -> bool {
        self.reported().needs_you && self.is_for(eyes)
    }

    pub fn json(&self, eyes: Eyes) -> &str {
        let way = self.stance(eyes) as usize * 2 + usize::from(self.is_for(eyes));
        self.encoded[way].get_or_init(|| encode(&self.card(eyes)).into())
    }

    pub fn card(&self, eyes: Eyes) -> Card {
        let (stored, stance) = (&self.stored, self.stance(eyes));
        let mut team = TeamFacts {
            owner: self.owner().map(str::to_owned),
            assignee: stored.assignee.clone(),
            repository: stored.shared.repository.clone(),
            comments: stored.comments,
            ..TeamFacts::default()
        };
        let mut card = match &self.machine {
            None => shared_task(self.reported().clone(), stance, stored.starter.as_deref()),
            Some(machine) => {
                // Nameless, so that the words are the same for everyone of this stance.
                let role = [Role::Viewer, Role::Member, Role::Admin][stance as usize];
                let who = Teammate { name: "NAME".to_owned(), role, is_owner: false };
                team.offline_since = machine.offline_since();
                team.no_content = machine.obstacle(Grant::Content, &who);
                team.no_terminals = machine.obstacle(Grant::Terminals, &who);
                of_machine(stored.shared.clone().narrowed(&machine.sharing).card, machine, &who)
            }
        };
        if !self.is_for(eyes) {
            card.actions.retain(|action| !matches!(action, CardAction::MarkRead | CardAction::MarkUnread));
        }
        card.pinned = self.reported().pinned;
        if stance != Stance::Watches {
            card.actions.extend([if card.pinned { CardAction::Unpin } else { CardAction::Pin }, CardAction::Assign]);
        }
        card.asks.iter_mut().for_each(|ask| ask.card_id = stored.id.clone());
        let seq = stored.version.max(self.machine.as_ref().map_or(0, |machine| machine.version)).cast_unsigned();
        let (id, machine, needs_you) = (stored.id.clone(), self.machine_name().to_owned(), self.needs(eyes));
        Card { id, machine, needs_you, seq, hidden: false, team: Some(Box::new(team)), ..card }
    }
}

pub(super) fn unstarted() -> Error {
    Error::new(ErrorKind::Conflict, "It is in the shared backlog", "Start it on a machine first.")
}

fn shared_task(mut card: Card, stance: Stance, starter: Option<&str>) -> Card {
    use CardAction as A;
    card.caveat = starter.map(|name| format!("{name} was asked to start it, and has not answered."));
    (card.actions, card.move_targets) = match card.column {
        _ if stance == Stance::Watches => Default::default(),
        _ if starter.is_some() => (vec![A::Start], vec![Column::InProgress]),
        Column::Backlog => {
            (vec![A::Start, A::EditTask, A::Rename, A::Reorder, A::Archive], vec![Column::InProgress, Column::Archive])
        }
        _ => (vec![A::Restore], vec![Column::Backlog]),
    };
    card.unavailable.clear();
    card
}

fn of_machine(mut card: Card, machine: &Machine, who: &Teammate) -> Card {
    let obstacle = |action| machine.obstacle(Grant::for_action(action)?, who);
    card.actions.retain(|action| obstacle(*action).is_none());
    card.unavailable.retain(|why| obstacle(why.action).is_none());
    if let Some(why) = machine.obstacle(Grant::Control, who) {
        card.move_targets.clear();
        // Only these two are missed where they are not drawn.
        let missed = [card.blocked.then_some(CardAction::Answer), Some(CardAction::Send)].into_iter().flatten();
        card.unavailable.extend(missed.map(|action| Unavailable {
            action,
            message: why.message.clone(),
            hint: why.hint.clone(),
        }));
    }
    card
}
