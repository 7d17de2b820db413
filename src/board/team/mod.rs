//! What a machine shares with its team, and who may do what with it. The machine and the hub both go by these rules.

mod names;
mod repository;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

pub use self::names::{PlainNames, handle, machine_name};
pub use self::repository::repository_of;
use super::{Card, CardAction, CardId, Column, Edit, Evidence, Refusal, Task, Time, edit};

/// In `Sharing::allow`, it stands for every member.
pub const EVERYONE: &str = "everyone";
/// The `machine` of a task in the shared backlog.
pub const HUB: &str = "hub";

/// Each may do all that those before it may.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum Role {
    Viewer,
    Member,
    Admin,
}

impl Role {
    pub const ALL: [Self; 3] = [Self::Viewer, Self::Member, Self::Admin];

    pub fn name(self) -> &'static str {
        match self {
            Self::Viewer => "viewer",
            Self::Member => "member",
            Self::Admin => "admin",
        }
    }

    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|role| role.name().eq_ignore_ascii_case(name.trim()))
    }
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum Share {
    /// Titles, columns, reasons, branches, pull requests and totals.
    #[default]
    Status,
    /// Also conversations, diffs and search.
    Content,
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(default)]
pub struct Sharing {
    #[schema(required)]
    pub share: Share,
    /// The hub may answer asks, send prompts and start cards. It then gets each open ask in full.
    #[schema(required)]
    pub control: bool,
    /// Those who control the machine may also use its terminals.
    #[schema(required)]
    pub terminals: bool,
    /// Members who may control it, beside its owner and the admins. `everyone` stands for all.
    #[schema(required)]
    pub allow: Vec<String>,
}

/// A person who acts on a machine through the hub.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Teammate {
    pub name: String,
    pub role: Role,
    pub is_owner: bool,
}

/// What a machine must share for something to be done to it through the hub.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Grant {
    Content,
    Control,
    Terminals,
}

impl Grant {
    /// `None` for what can be done only on the machine.
    pub fn for_action(action: CardAction) -> Option<Self> {
        use CardAction as A;
        match action {
            A::ShowChanges => Some(Self::Content),
            A::Answer | A::Send | A::Start | A::Resume | A::TakeOver | A::Interrupt | A::Stop => Some(Self::Control),
            A::Rename | A::Move | A::Archive | A::Restore | A::MarkRead | A::MarkUnread => Some(Self::Control),
            A::Attach | A::OpenShell => Some(Self::Terminals),
            _ => None,
        }
    }

    pub fn for_edit(edit: &Edit) -> Option<Self> {
        let is_simple = matches!(edit, Edit::Rename { .. } | Edit::Move { .. } | Edit::Queue { .. });
        (is_simple || matches!(edit, Edit::Archive | Edit::Restore | Edit::MarkRead | Edit::MarkUnread))
            .then_some(Self::Control)
    }
}

impl Sharing {
    pub fn has(&self, grant: Grant) -> bool {
        match grant {
            Grant::Content => self.share == Share::Content,
            Grant::Control => self.control,
            Grant::Terminals => self.control && self.terminals,
        }
    }

    pub fn is_controlled_by(&self, who: &Teammate) -> bool {
        let is_allowed = || self.allow.iter().any(|name| *name == who.name || name == EVERYONE);
        self.control && (who.role == Role::Admin || (who.role == Role::Member && (who.is_owner || is_allowed())))
    }

    /// A cause and a hint, if the person may not.
    pub fn objection(&self, grant: Grant, who: &Teammate, machine: &str) -> Option<(String, String)> {
        let (lack, flag) = match grant {
            Grant::Content if self.has(grant) => return None,
            Grant::Content => ("shares only the status of its cards", "--share content".to_owned()),
            _ if who.role == Role::Viewer => {
                return Some(("A viewer can only look".to_owned(), "An admin can make you a member.".to_owned()));
            }
            Grant::Terminals if !self.has(grant) => {
                ("does not share its terminals", "--control --terminals".to_owned())
            }
            _ if !self.control => ("cannot be controlled from the hub", "--control".to_owned()),
            _ if self.is_controlled_by(who) => return None,
            _ => ("does not let you control it", format!("--allow {}", who.name)),
        };
        Some((format!("{machine} {lack}"), format!("Its owner can change that there, with `andon share {flag}`.")))
    }
}

/// A task in the shared backlog, which belongs to no machine yet.
pub fn shared_task(request: &str, title: Option<&str>, task: Task, now: Time) -> Result<Card, Refusal> {
    let mut card = Card { id: CardId::derive(HUB, request, now, 0), machine: HUB.to_owned(), ..Card::default() };
    card.choices.name = edit::checked_title(title.unwrap_or_default())?;
    let task = task.checked()?;
    if task.is_blank() && card.choices.name.is_none() {
        return Err(Refusal::invalid("The task is empty", "Give it a prompt, a goal or a title."));
    }
    if !task.images.is_empty() {
        return Err(Refusal::invalid("The hub takes no images", "Describe it in words."));
    }
    (card.created_at, card.facts.updated_at, card.status.since) = (now, now, now);
    (card.facts.title, card.status.column) = (task.title(), Column::Backlog);
    card.facts.first_prompt = Some(task.prompt.as_str().into()).filter(|_| !task.prompt.is_empty());
    card.status.evidence = Evidence { text: "It is in the shared backlog.".to_owned(), at: now };
    card.choices.task = Some(task);
    Ok(card)
}

/// For a card whose own id another machine's card has already.
pub fn other_id(machine: &str, card: &CardId, created_at: Time, attempt: u64) -> CardId {
    CardId::derive(machine, card.as_str(), created_at, attempt)
}

/// Whether a machine was asked for by the word that stands for any.
pub fn means_least_busy(machine: &str) -> bool {
    machine.trim().eq_ignore_ascii_case("auto")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn control_needs_the_owners_consent_and_more_than_a_viewer() {
        let sharing = |control, allow: &[&str]| Sharing {
            control,
            allow: allow.iter().map(|name| name.to_string()).collect(),
            ..Sharing::default()
        };
        for (sharing, role, is_owner, may) in [
            (sharing(false, &[EVERYONE]), Role::Admin, true, false),
            (sharing(true, &[]), Role::Admin, false, true),
            (sharing(true, &[]), Role::Member, true, true),
            (sharing(true, &["other"]), Role::Member, false, false),
            (sharing(true, &["me"]), Role::Member, false, true),
            (sharing(true, &[EVERYONE]), Role::Member, false, true),
            (sharing(true, &["me", EVERYONE]), Role::Viewer, true, false),
        ] {
            let who = Teammate { name: "me".into(), role, is_owner };
            assert_eq!(sharing.is_controlled_by(&who), may, "{sharing:?} {who:?}");
            assert_eq!(sharing.objection(Grant::Control, &who, "box").is_none(), may);
            assert!(sharing.objection(Grant::Terminals, &who, "box").is_some());
            assert!(sharing.objection(Grant::Content, &who, "box").is_some());
            let with_terminals = Sharing { terminals: true, ..sharing };
            assert_eq!(with_terminals.objection(Grant::Terminals, &who, "box").is_none(), may);
        }
    }
}
