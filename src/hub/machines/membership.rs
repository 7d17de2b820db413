//! A machine joins, and leaves. What it leaves behind is the status of its cards.

use std::net::IpAddr;
use std::time::Duration;

use sqlx::Row;

use super::Machine;
use crate::api::access::{hash, new_secret};
use crate::api::wire::link::{Admission, JoinRequest, MAX_BATCH, Name, PROTOCOL, encode};
use crate::api::wire::team::{Invitation, NewInvitation, Purpose, SharedCard};
use crate::board::team::{Role, Sharing, handle, machine_name};
use crate::board::{Column, Evidence};
use crate::error::{Error, ErrorKind, Result};
use crate::hub::database::{Cells, Write};
use crate::hub::people::{Caller, find_person, name_taken};
use crate::hub::{Hub, forbidden, new_id, now};

const MAX_MACHINES_OF_ONE: i64 = 1000;
const PASSWORD_LINK_LIFE: Duration = Duration::from_hours(24);

pub fn check_protocol(theirs: u32) -> Result<()> {
    if theirs == PROTOCOL {
        return Ok(());
    }
    let message = format!("The machine speaks version {theirs} of the hub's protocol, and the hub version {PROTOCOL}");
    let hint = if theirs > PROTOCOL { "Upgrade andon on the hub." } else { "Upgrade andon on the machine." };
    Err(Error::new(ErrorKind::Conflict, message, hint))
}

/// The name and, if nobody chose it, the same with a number.
fn candidates(name: String, is_guess: bool) -> impl Iterator<Item = String> {
    (1..=if is_guess { MAX_MACHINES_OF_ONE } else { 1 })
        .map(move |n| if n == 1 { name.clone() } else { format!("{name}-{n}") })
}

impl Write<'_> {
    /// One that was here before gets its cards back. Gives its name and its token.
    async fn add_machine(
        &mut self,
        installation: &str,
        wanted: &Name,
        owner: Option<&str>,
    ) -> Result<(String, String)> {
        let count =
            sqlx::query_scalar("SELECT count(*) FROM machines WHERE owner = $1 AND left_at IS NULL").bind(owner);
        if MAX_MACHINES_OF_ONE <= count.fetch_one(&mut **self).await? {
            return Err(Error::new(
                ErrorKind::Conflict,
                format!("One person can have {MAX_MACHINES_OF_ONE} machines"),
                "Remove one.",
            ));
        }
        let first = machine_name(&wanted.name)
            .or_else(|refusal| if wanted.is_guess { Ok("machine".to_owned()) } else { Err(refusal) })?;
        let token = new_secret();
        for name in candidates(first.clone(), wanted.is_guess) {
            let other = sqlx::query(
                "SELECT id FROM machines WHERE lower(name) = lower($1) AND left_at IS NULL AND installation <> $2",
            );
            if other.bind(&name).bind(installation).fetch_optional(&mut **self).await?.is_some() {
                continue;
            }
            sqlx::query(
                "INSERT INTO machines VALUES ($1, $2, $3, $4, $5, '{}', '[]', '', $6, NULL, NULL, NULL, $6, 0, $7)
                 ON CONFLICT (installation) DO UPDATE SET
                 name = $2, owner = $3, token = $5, left_at = NULL, replica = NULL, link = NULL, version = $7",
            )
            .bind(new_id("machine"))
            .bind(&name)
            .bind(owner)
            .bind(installation)
            .bind(hash(&token))
            .bind(now().millis())
            .bind(self.version)
            .execute(&mut **self)
            .await?;
            return Ok((name, token));
        }
        Err(name_taken(&first))
    }

    /// `withdraw_departed` does the rest.
    pub async fn dismiss_machine(&mut self, id: &str) -> Result<()> {
        let query = sqlx::query(
            "UPDATE machines SET left_at = $2, seen_at = CASE WHEN link IS NULL THEN seen_at ELSE $2 END, token = NULL,
             sharing = '{}', checkouts = '[]', replica = NULL, link = NULL, version = $3 WHERE id = $1",
        );
        query.bind(id).bind(now().millis()).bind(self.version).execute(&mut **self).await?;
        let release = sqlx::query(
            "UPDATE cards SET started_on = NULL, version = $2 WHERE machine_id = 'hub' AND started_on = $1",
        );
        release.bind(id).bind(self.version).execute(&mut **self).await?;
        self.withdraw_events(id).await
    }

    pub async fn withdraw_events(&mut self, machine: &str) -> Result<()> {
        let query = "UPDATE audit SET summary = plain_summary, input = '{}' WHERE machine_id = $1 AND (summary <> plain_summary OR input <> '{}')";
        sqlx::query(query).bind(machine).execute(&mut **self).await?;
        Ok(())
    }
}

impl Hub {
    pub async fn admit(&self, asking: JoinRequest, address: IpAddr) -> Result<Admission> {
        check_protocol(asking.protocol)?;
        self.inspect(&asking.code).await?;
        let (installation, origin) =
            (hash(&format!("machine {}", asking.installation)), format!("andon join ({address})"));
        let mut write = self.database.write().await?;
        let Invitation { purpose, role, person, created_by, .. } = write.redeem(&asking.code).await?;
        if purpose == Purpose::Password {
            return Err(Error::new(ErrorKind::Invalid, "This link sets a password", "Open it in a browser."));
        }
        let earlier = sqlx::query_scalar(
            "SELECT owner FROM machines JOIN people ON people.name = owner WHERE installation = $1 AND removed_at IS NULL AND role = $2",
        );
        let earlier: Option<String> = earlier.bind(&installation).bind(role.name()).fetch_optional(&mut *write).await?;
        let known = person
            .or(earlier.filter(|name| asking.person.is_guess || handle(&asking.person.name).as_ref() == Ok(name)));
        let owner = match &known {
            Some(name) => name.clone(),
            None => new_owner(&mut write, &asking.person, role).await?,
        };
        let who = Caller::without_credential(&owner, find_person(&mut write, &owner).await?.role, origin);
        if who.role == Role::Viewer {
            return Err(forbidden(
                "A viewer cannot add a machine",
                "Open the link in a browser, or ask for a member's invitation.",
            ));
        }
        let (machine, token) = write.add_machine(&installation, &asking.machine, Some(&owner)).await?;
        write.note(&who, format!("Added the machine {machine}, invited by {created_by}")).await?;
        let mut sign_in_url = None;
        if known.is_none() {
            let expires_in_seconds = Some(PASSWORD_LINK_LIFE.as_secs());
            let new = NewInvitation { reset: Some(owner.clone()), expires_in_seconds, ..NewInvitation::default() };
            sign_in_url = Some(write.invite(self, &Caller::operator(), new).await?.url);
        }
        write.commit().await.map(|()| Admission { token, machine, owner, sign_in_url })
    }

    /// For a folder that the hub reads. Gives its token.
    pub async fn admit_source(&self, name: &str) -> Result<String> {
        let mut write = self.database.write().await?;
        let wanted = Name { name: name.to_owned(), is_guess: false };
        let added = write.add_machine(&hash(&format!("source {name}")), &wanted, None).await;
        let (_, token) = added.map_err(|error| Error { hint: "Give --source another name.".to_owned(), ..error })?;
        write.commit().await.map(|()| token)
    }

    pub async fn machine_with(&self, token: &str) -> Result<Option<Machine>> {
        let query = sqlx::query("SELECT * FROM machines WHERE token = $1").bind(hash(token));
        Ok(query.try_map(Machine::read).fetch_optional(&self.database.pool).await?)
    }

    pub async fn dismiss(&self, by: &Caller, machine: &Machine) -> Result<()> {
        let mut write = self.database.write().await?;
        write.dismiss_machine(&machine.id).await?;
        write.note(by, format!("Removed the machine {}", machine.name)).await?;
        write.commit().await?;
        self.withdraw_departed().await
    }

    /// Cuts the cards of machines that have left down to their status, and archives them. A few at a time, so that
    /// the board goes on meanwhile. Upkeep finishes it after a kill.
    pub async fn withdraw_departed(&self) -> Result<()> {
        loop {
            let mut write = self.database.write().await?;
            let query = sqlx::query(
                "SELECT id, body FROM cards WHERE digest IS NOT NULL
                 AND machine_id IN (SELECT id FROM machines WHERE left_at IS NOT NULL) LIMIT $1",
            );
            let rows = query.bind(MAX_BATCH as i64).fetch_all(&mut *write).await?;
            for row in &rows {
                let mut shared = row.json::<SharedCard>("body")?.narrowed(&Sharing::default());
                let card = &mut shared.card;
                (card.column, card.reason, card.tempo, card.operation) = (Column::Archive, None, None, None);
                (card.live, card.blocked, card.unread, card.needs_you) = (false, false, false, false);
                card.evidence = Evidence { text: "Its machine has left the hub.".to_owned(), at: now() };
                let update = sqlx::query(
                    "UPDATE cards SET body = $2, column_name = 'archive', reason = NULL, digest = NULL, version = $3 WHERE id = $1",
                );
                update
                    .bind(row.try_get::<String, _>("id")?)
                    .bind(encode(&shared))
                    .bind(write.version)
                    .execute(&mut *write)
                    .await?;
            }
            write.commit().await?;
            if rows.len() < MAX_BATCH {
                self.database.scrub().await;
                return self.catch_up().await;
            }
        }
    }
}

async fn new_owner(write: &mut Write<'_>, wanted: &Name, role: Role) -> Result<String> {
    let first =
        handle(&wanted.name).or_else(|refusal| if wanted.is_guess { Ok("member".to_owned()) } else { Err(refusal) })?;
    for name in candidates(first.clone(), wanted.is_guess) {
        if write.add_person(&name, role).await? {
            return Ok(name);
        }
    }
    let hint = "If that is you, take an invitation from “Add a machine” in the hub's settings. This one is still good.";
    Err(Error { hint: hint.to_owned(), ..name_taken(&first) })
}
