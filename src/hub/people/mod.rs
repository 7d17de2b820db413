//! The team's people, and how each proves who they are.

mod credentials;
mod invitations;
mod passwords;

use sqlx::any::AnyRow;
use sqlx::{AnyConnection, Row};

pub use self::credentials::SESSION_LIFE;
use super::database::{Cells, Write};
use super::{Hub, forbidden, now};
use crate::api::wire::team::Person;
use crate::board::team::{Role, handle};
use crate::error::{Error, ErrorKind, Result};

/// The person whom the token in `hub.json` belongs to. Nobody signs in as them, and nobody can remove them.
pub const OPERATOR: &str = "admin";

/// Who sent a request.
#[derive(Debug, Clone, PartialEq)]
pub struct Caller {
    pub name: String,
    pub role: Role,
    /// The id of their session or token.
    pub credential: String,
    /// In words for the audit trail.
    pub origin: String,
}

impl Caller {
    pub fn operator() -> Self {
        Self::without_credential(OPERATOR, Role::Admin, "hub".to_owned())
    }

    pub fn without_credential(name: &str, role: Role, origin: String) -> Self {
        Self { name: name.to_owned(), role, credential: String::new(), origin }
    }

    /// For what belongs to one person.
    pub fn must_be_admin_or(&self, owner: Option<&str>) -> Result<()> {
        if self.role == Role::Admin || owner == Some(&self.name) {
            return Ok(());
        }
        Err(forbidden("That is someone else's", "Ask them, or an admin."))
    }
}

fn person(row: AnyRow) -> sqlx::Result<Person> {
    let has_password = row.try_get::<Option<String>, _>("password")?.is_some();
    Ok(Person { name: row.try_get("name")?, role: row.word("role")?, has_password })
}

pub async fn find_person(database: &mut AnyConnection, name: &str) -> Result<Person> {
    let name = handle(name)?;
    let query = sqlx::query("SELECT * FROM people WHERE name = $1 AND removed_at IS NULL").bind(&name);
    query.try_map(person).fetch_optional(database).await?.ok_or_else(|| {
        Error::new(
            ErrorKind::NotFound,
            format!("Nobody on the hub is called “{name}”"),
            "`andon hub status` lists the people.",
        )
    })
}

impl Write<'_> {
    /// Whether the name was free. That of a removed person stays taken, so that the audit trail stays unambiguous.
    pub async fn add_person(&mut self, name: &str, role: Role) -> Result<bool> {
        let query =
            sqlx::query("INSERT INTO people (name, role, created_at) VALUES ($1, $2, $3) ON CONFLICT DO NOTHING");
        Ok(query.bind(name).bind(role.name()).bind(now().millis()).execute(&mut **self).await?.rows_affected() == 1)
    }
}

pub fn name_taken(name: &str) -> Error {
    Error::new(
        ErrorKind::Conflict,
        format!("The name “{name}” is taken"),
        "Choose another. The invitation is still good.",
    )
}

impl Hub {
    pub async fn people(&self) -> Result<Vec<Person>> {
        let query = sqlx::query("SELECT * FROM people WHERE removed_at IS NULL ORDER BY name");
        Ok(query.try_map(person).fetch_all(&self.database.pool).await?)
    }

    /// Without a role, they are removed.
    pub async fn change_person(&self, by: &Caller, name: &str, role: Option<Role>) -> Result<()> {
        let mut write = self.database.write().await?;
        let Person { name, role: before, .. } = find_person(&mut write, name).await?;
        if name == OPERATOR || name == by.name {
            let who = if name == OPERATOR { "the hub's own admin" } else { "yourself" };
            return Err(Error::new(
                ErrorKind::Conflict,
                format!("You cannot do that to {who}"),
                "The hub must keep an admin.",
            ));
        }
        let update = sqlx::query("UPDATE people SET role = $1, removed_at = $2 WHERE name = $3");
        let removed_at = role.is_none().then(|| now().millis());
        update.bind(role.unwrap_or(before).name()).bind(removed_at).bind(&name).execute(&mut *write).await?;
        // Or an admin could leave themselves a way back in.
        if role < Some(before) {
            let query = sqlx::query("DELETE FROM invitations WHERE created_by = $1 OR person = $1");
            query.bind(&name).execute(&mut *write).await?;
        }
        if role.is_none() {
            sqlx::query("DELETE FROM credentials WHERE person = $1").bind(&name).execute(&mut *write).await?;
            let unassign = sqlx::query("UPDATE cards SET assignee = NULL, version = $2 WHERE assignee = $1");
            unassign.bind(&name).bind(write.version).execute(&mut *write).await?;
            let owned = sqlx::query_scalar("SELECT id FROM machines WHERE owner = $1 AND left_at IS NULL").bind(&name);
            for machine in owned.fetch_all(&mut *write).await? as Vec<String> {
                write.dismiss_machine(&machine).await?;
            }
        }
        let summary =
            role.map_or_else(|| format!("Removed {name}"), |role| format!("Gave {name} the role {}", role.name()));
        write.note(by, summary).await?;
        write.recheck_access().await?;
        write.commit().await?;
        self.withdraw_departed().await
    }
}
