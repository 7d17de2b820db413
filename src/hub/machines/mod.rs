//! The team's machines: joining and leaving, their links, and what is sent over those.

mod commands;
mod handover;
mod intake;
mod link;
mod membership;
mod relay;
mod switchboard;
mod terminal;

use sqlx::Row;
use sqlx::any::AnyRow;

pub use self::commands::{Attempt, Plan};
pub use self::intake::{Intake, take_in};
pub use self::link::attend_link;
pub use self::relay::{listen, post_mail};
pub use self::switchboard::Switchboard;
use super::database::Cells;
use super::people::Caller;
use crate::api::wire::Warning;
use crate::api::wire::link::Checkout;
use crate::board::Time;
use crate::board::team::{Grant, Sharing, Teammate};
use crate::board::text::one_line;
use crate::error::{Error, ErrorKind, Result};

/// A row of `machines`.
#[derive(Debug)]
pub struct Machine {
    pub id: String,
    pub name: String,
    pub owner: Option<String>,
    pub sharing: Sharing,
    pub checkouts: Vec<Checkout>,
    pub andon_version: String,
    pub has_left: bool,
    /// The replica that holds its link, and the link's id.
    pub link: Option<(String, String)>,
    pub seen_at: Time,
    pub version: i64,
}

impl Machine {
    pub fn checkout_of(&self, repository: &str) -> Result<String> {
        self.checkouts.iter().find(|it| it.repository == repository).map(|it| it.path.clone()).ok_or_else(|| {
            let message = format!("{} shares no checkout of {}", self.name, one_line(repository, 300));
            Error::new(ErrorKind::Conflict, message, "Clone it there, and run `andon project set DIR`.")
        })
    }

    pub fn read(row: AnyRow) -> sqlx::Result<Self> {
        Ok(Self {
            id: row.try_get("id")?,
            name: row.try_get("name")?,
            owner: row.try_get("owner")?,
            sharing: row.json("sharing")?,
            checkouts: row.json("checkouts")?,
            andon_version: row.try_get("andon_version")?,
            has_left: row.try_get::<Option<i64>, _>("left_at")?.is_some(),
            link: row.try_get::<Option<String>, _>("replica")?.zip(row.try_get("link")?),
            seen_at: row.time("seen_at")?,
            version: row.try_get("version")?,
        })
    }

    pub fn offline_since(&self) -> Option<Time> {
        self.link.is_none().then_some(self.seen_at)
    }

    pub fn teammate(&self, who: &Caller) -> Teammate {
        Teammate { name: who.name.clone(), role: who.role, is_owner: self.owner.as_ref() == Some(&who.name) }
    }

    /// The machine checks this again.
    pub fn permit(&self, grant: Grant, who: &Teammate) -> Result<()> {
        let objection = match self.has_left {
            true => {
                Some((format!("{} has left the hub", self.name), "Only the status of its cards is kept.".to_owned()))
            }
            false => self.sharing.objection(grant, who, &self.name),
        };
        objection.map_or(Ok(()), |(message, hint)| Err(Error::new(ErrorKind::Forbidden, message, hint)))
    }

    /// The same, or that it is away.
    pub fn obstacle(&self, grant: Grant, who: &Teammate) -> Option<Warning> {
        self.permit(grant, who).err().or_else(|| self.link.is_none().then(|| self.away())).map(Warning::from)
    }

    pub fn away(&self) -> Error {
        Error::new(
            ErrorKind::Unavailable,
            format!("{} is offline", self.name),
            "Its cards are as they were when it was last seen.",
        )
    }
}
