//! What crosses a hub's own routes.

mod shared_card;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

pub use self::shared_card::SharedCard;
use super::search::SearchResult;
use crate::board::Time;
use crate::board::team::{Role, Share, Sharing};

/// What a hub adds to a card.
#[derive(Debug, Clone, Default, Serialize, Deserialize, ToSchema)]
pub struct TeamFacts {
    /// The owner of its machine. Null in the shared backlog, and for a folder that the hub reads.
    #[schema(required)]
    pub owner: Option<String>,
    /// It waits for this person, and otherwise for the owner.
    #[schema(required)]
    pub assignee: Option<String>,
    /// The same on every machine, such as `github.com/acme/shop`.
    #[schema(required)]
    pub repository: Option<String>,
    pub comments: u32,
    /// Set while its machine is away. The card is as it was then.
    #[schema(required)]
    pub offline_since: Option<Time>,
    /// Why its conversation and diff cannot be read now.
    #[schema(required)]
    pub no_content: Option<super::Warning>,
    /// Why the caller cannot use its terminals now.
    #[schema(required)]
    pub no_terminals: Option<super::Warning>,
}

#[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
pub struct Team {
    /// The caller.
    pub me: Person,
    pub people: Vec<Person>,
    pub machines: Vec<Machine>,
}

#[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
pub struct Person {
    pub name: String,
    pub role: Role,
    /// Without one, they cannot sign in.
    pub has_password: bool,
}

#[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
pub struct Machine {
    pub id: String,
    pub name: String,
    /// Null for a folder that the hub reads.
    #[schema(required)]
    pub owner: Option<String>,
    pub sharing: Sharing,
    /// Null while it is connected.
    #[schema(required)]
    pub offline_since: Option<Time>,
    /// Of andon on it.
    pub version: String,
    /// Those in which the hub may start a task there.
    pub repositories: Vec<String>,
    /// How many of its cards are in progress.
    pub working: usize,
    /// By the caller.
    pub may_be_controlled: bool,
}

#[derive(Clone, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct SignIn {
    pub name: String,
    pub password: String,
}

#[derive(Clone, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct PasswordChange {
    pub old: String,
    /// 10 to 1,000 characters.
    pub new: String,
}

#[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct RoleChange {
    pub role: Role,
}

/// A browser's session, or an API token.
#[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
pub struct Credential {
    pub id: String,
    pub person: String,
    pub is_session: bool,
    /// A token's name, or the address that a session began at.
    pub name: String,
    pub created_at: Time,
    /// To the hour.
    pub used_at: Time,
    /// The request came with it.
    pub is_current: bool,
}

#[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct NewToken {
    pub name: String,
}

#[derive(Clone, Serialize, Deserialize, ToSchema)]
pub struct IssuedToken {
    pub id: String,
    /// It is not shown again.
    pub token: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum Purpose {
    /// A new person, in a browser or with `andon join`.
    Person,
    /// A machine of a person who is known.
    Machine,
    /// A new password for one.
    Password,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct NewInvitation {
    /// For a new person. `member` unless given.
    pub role: Option<Role>,
    /// Instead, let this person set a new password.
    pub reset: Option<String>,
    /// Instead, add a machine of this person.
    pub machine_of: Option<String>,
    /// A week unless given, and at most 30 days.
    pub expires_in_seconds: Option<u64>,
}

#[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
pub struct Invitation {
    pub id: String,
    pub purpose: Purpose,
    pub role: Role,
    /// Null for a new person.
    #[schema(required)]
    pub person: Option<String>,
    pub created_by: String,
    pub expires_at: Time,
}

#[derive(Clone, Serialize, Deserialize, ToSchema)]
pub struct InvitationLink {
    /// Good for one use. It is not shown again.
    pub url: String,
    #[serde(flatten)]
    pub invitation: Invitation,
}

#[derive(Clone, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct InvitationCode {
    /// What follows the `#` in its link.
    pub code: String,
}

#[derive(Clone, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Acceptance {
    pub code: String,
    /// Ignored if the invitation names a person.
    #[serde(default)]
    pub name: String,
    /// 10 to 1,000 characters.
    pub password: String,
}

#[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Assignment {
    /// Null gives it back to its owner.
    pub person: Option<String>,
}

#[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct StartOn {
    /// Its name or its id.
    pub machine: String,
}

#[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct NewComment {
    /// At most 10,000 bytes.
    pub text: String,
}

#[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
pub struct Comment {
    pub id: String,
    pub author: String,
    pub at: Time,
    pub text: String,
}

#[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
pub struct TeamSearch {
    /// Best first.
    pub results: Vec<SearchResult>,
    /// Machines that share content, and were away or too slow.
    pub unanswered: Vec<String>,
    /// How many were not asked, since they share only status.
    pub status_only: usize,
}

/// A machine's tie to a hub, as its owner sees it.
#[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
pub struct HubTie {
    pub url: String,
    /// This machine's name there.
    pub machine: String,
    #[schema(required)]
    pub owner: Option<String>,
    pub sharing: Sharing,
    /// Folders whose cards are left out. So are those of hidden projects.
    pub exclude: Vec<String>,
    /// The hub has all that is shared.
    pub is_current: bool,
    /// Why the link is down.
    #[schema(required)]
    pub problem: Option<super::Warning>,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize, ToSchema)]
pub struct HubStatus {
    /// Null unless the machine has joined one.
    #[schema(required)]
    pub hub: Option<HubTie>,
    /// Just after a join that made a new person: where they set their password.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub sign_in_url: Option<String>,
}

/// What is left out stays as it is.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct SharingChange {
    pub share: Option<Share>,
    pub control: Option<bool>,
    pub terminals: Option<bool>,
    pub allow: Option<Vec<String>>,
    /// Absolute, or starting with `~`.
    pub exclude: Option<Vec<String>>,
}

#[derive(Clone, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Joining {
    /// An invitation.
    pub url: String,
    /// The machine's name on the hub. Without it, the host's.
    pub name: Option<String>,
    /// Your name on the hub, if the invitation is for a new person. Without it, your login's.
    pub person: Option<String>,
    /// PEM. Trust only this authority for the hub's certificate.
    pub ca_cert: Option<String>,
    #[serde(default)]
    pub sharing: SharingChange,
}
