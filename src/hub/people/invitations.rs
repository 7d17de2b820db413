//! Links that are good for one use: for a new person, a machine, or a new password.

use std::net::IpAddr;
use std::time::Duration;

use sqlx::Row;
use sqlx::any::AnyRow;

use super::passwords::new_password;
use super::{Caller, OPERATOR, find_person, name_taken};
use crate::api::access::{hash, new_secret};
use crate::api::wire::link::INVITATION_PAGE;
use crate::api::wire::team::{Acceptance, Invitation, InvitationLink, NewInvitation, Person, Purpose};
use crate::board::team::{Role, handle};
use crate::error::{Error, ErrorKind, Result};
use crate::hub::database::{Cells, Write, text, word};
use crate::hub::{Hub, forbidden, new_id, now};

const USUAL_LIFE: Duration = Duration::from_hours(7 * 24);
const LONGEST_LIFE: Duration = Duration::from_hours(30 * 24);
const MAX_OPEN: i64 = 1000;

fn invitation(row: AnyRow) -> sqlx::Result<Invitation> {
    Ok(Invitation {
        id: row.try_get("id")?,
        purpose: row.word("purpose")?,
        role: row.word("role")?,
        person: row.try_get("person")?,
        created_by: row.try_get("created_by")?,
        expires_at: row.time("expires_at")?,
    })
}

fn no_invitation() -> Error {
    Error::new(ErrorKind::NotFound, "This invitation has been used, was withdrawn or has expired", "Ask for a new one.")
}

impl Write<'_> {
    /// It is spent only if this is committed.
    pub async fn redeem(&mut self, code: &str) -> Result<Invitation> {
        let query = sqlx::query("DELETE FROM invitations WHERE hash = $1 AND expires_at > $2 RETURNING *");
        let spent =
            query.bind(hash(code.trim())).bind(now().millis()).try_map(invitation).fetch_all(&mut **self).await?;
        spent.into_iter().next().ok_or_else(no_invitation)
    }

    pub async fn invite(&mut self, hub: &Hub, by: &Caller, new: NewInvitation) -> Result<InvitationLink> {
        let invalid = |message: &str, hint: &str| Err(Error::new(ErrorKind::Invalid, message, hint));
        let life = new.expires_in_seconds.map_or(USUAL_LIFE, Duration::from_secs);
        if life.is_zero() || life > LONGEST_LIFE {
            return invalid("An invitation lasts from a second to 30 days", "Give a time such as 2h or 7d.");
        }
        let (purpose, named) = match (new.role, new.reset, new.machine_of) {
            (_, None, None) => (Purpose::Person, None),
            (None, Some(name), None) => (Purpose::Password, Some(find_person(self, &name).await?)),
            (None, None, Some(name)) => (Purpose::Machine, Some(find_person(self, &name).await?)),
            _ => {
                return invalid(
                    "An invitation has one purpose",
                    "Give a role, or a person to reset, or one whose machine joins.",
                );
            }
        };
        let role = named.as_ref().map(|person| person.role).or(new.role).unwrap_or(Role::Member);
        let person = named.map(|Person { name, .. }| name);
        if by.role != Role::Admin && !(purpose == Purpose::Machine && person.as_ref() == Some(&by.name)) {
            return Err(forbidden("Only an admin can invite people", "A member can add a machine of their own."));
        }
        if purpose == Purpose::Password && person.as_deref() == Some(OPERATOR) {
            return invalid("The hub's own admin has no password", "Invite yourself, with the role admin.");
        }
        let open = sqlx::query_scalar("SELECT count(*) FROM invitations WHERE created_by = $1 AND expires_at > $2");
        if MAX_OPEN <= open.bind(&by.name).bind(now().millis()).fetch_one(&mut **self).await? {
            return Err(Error::new(
                ErrorKind::Conflict,
                format!("You have {MAX_OPEN} open invitations"),
                "Withdraw some.",
            ));
        }
        let (code, created_by) = (new_secret(), by.name.clone());
        let invitation =
            Invitation { id: new_id("invitation"), purpose, role, person, created_by, expires_at: now() + life };
        sqlx::query("INSERT INTO invitations VALUES ($1, $2, $3, $4, $5, $6, $7)")
            .bind(&invitation.id)
            .bind(hash(&code))
            .bind(word(purpose))
            .bind(role.name())
            .bind(invitation.person.as_deref())
            .bind(&by.name)
            .bind(invitation.expires_at.millis())
            .execute(&mut **self)
            .await?;
        self.note(by, format!("Made {}", in_words(&invitation))).await?;
        Ok(InvitationLink { url: format!("{}{INVITATION_PAGE}#{code}", hub.url()), invitation })
    }
}

fn in_words(invitation: &Invitation) -> String {
    let person = invitation.person.as_deref().unwrap_or_default();
    match invitation.purpose {
        Purpose::Person => format!("an invitation for a new {}", invitation.role.name()),
        Purpose::Machine => format!("an invitation for a machine of {person}"),
        Purpose::Password => format!("a link that sets the password of {person}"),
    }
}

impl Hub {
    pub async fn invite(&self, by: &Caller, new: NewInvitation) -> Result<InvitationLink> {
        let mut write = self.database.write().await?;
        let link = write.invite(self, by, new).await?;
        write.commit().await.map(|()| link)
    }

    /// An admin gets everyone's.
    pub async fn invitations(&self, by: &Caller) -> Result<Vec<Invitation>> {
        let query = sqlx::query(
            "SELECT * FROM invitations WHERE expires_at > $1 AND (created_by = $2 OR $3 = 'admin') ORDER BY expires_at",
        );
        let query = query.bind(now().millis()).bind(&by.name).bind(by.role.name());
        Ok(query.try_map(invitation).fetch_all(&self.database.pool).await?)
    }

    pub async fn withdraw_invitation(&self, by: &Caller, id: &str) -> Result<()> {
        let mut write = self.database.write().await?;
        let query =
            sqlx::query("DELETE FROM invitations WHERE id = $1 AND (created_by = $2 OR $3 = 'admin') RETURNING *");
        let query = query.bind(text(id)).bind(&by.name).bind(by.role.name()).try_map(invitation);
        let withdrawn = query.fetch_all(&mut *write).await?.pop().ok_or_else(no_invitation)?;
        write.note(by, format!("Withdrew {}", in_words(&withdrawn))).await?;
        write.commit().await
    }

    /// It spends nothing, and takes no lock that a stranger could hold the board up with.
    pub async fn inspect(&self, code: &str) -> Result<Invitation> {
        let query = sqlx::query("SELECT * FROM invitations WHERE hash = $1 AND expires_at > $2");
        let query = query.bind(hash(code.trim())).bind(now().millis()).try_map(invitation);
        query.fetch_optional(&self.database.pool).await?.ok_or_else(no_invitation)
    }

    /// Gives the cookie's value.
    pub async fn accept(&self, acceptance: Acceptance, address: IpAddr) -> Result<String> {
        if self.inspect(&acceptance.code).await?.purpose == Purpose::Machine {
            return Err(Error::new(
                ErrorKind::Invalid,
                "This invitation is for a machine",
                "Run `andon join URL` on it.",
            ));
        }
        let password = new_password(&acceptance.password).await?;
        let mut write = self.database.write().await?;
        let Invitation { role, person, created_by, .. } = write.redeem(&acceptance.code).await?;
        let name = person.clone().map_or_else(|| handle(&acceptance.name), Ok)?;
        let who = Caller::without_credential(&name, role, format!("browser ({address})"));
        if person.is_none() {
            write.add_person(&name, role).await?.then_some(()).ok_or_else(|| name_taken(&name))?;
            write.note(&who, format!("Joined as {}, invited by {created_by}", role.name())).await?;
        }
        write.set_password(&who, &password).await?;
        let session = write.begin_session(&who).await?;
        write.commit().await.map(|()| session)
    }
}
