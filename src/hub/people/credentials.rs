//! Sessions and API tokens. Each request looks its own up, so a revoked one is refused at once on every replica.

use std::path::Path;
use std::time::Duration;

use sqlx::Row;
use sqlx::any::AnyRow;

use super::{Caller, OPERATOR};
use crate::api::access::{hash, new_secret};
use crate::api::lasting_secret;
use crate::api::wire::team::{Credential, IssuedToken};
use crate::board::team::Role;
use crate::board::text::one_line;
use crate::error::{Error, ErrorKind, Result};
use crate::hub::database::{Cells, Write, text};
use crate::hub::{Hub, new_id, now};

pub const SESSION_LIFE: Duration = Duration::from_hours(30 * 24);
/// A write for each request would be too many.
const USE_PRECISION: Duration = Duration::from_hours(1);
const MAX_TOKENS: i64 = 100;

impl Write<'_> {
    async fn add_credential(
        &mut self,
        person: &str,
        name: &str,
        token: String,
        is_session: bool,
    ) -> Result<IssuedToken> {
        let id = new_id(if is_session { "session" } else { "token" });
        sqlx::query("INSERT INTO credentials VALUES ($1, $2, $3, $4, $5, $5, $6) ON CONFLICT (hash) DO NOTHING")
            .bind(&id)
            .bind(hash(&token))
            .bind(person)
            .bind(name)
            .bind(now().millis())
            .bind(is_session.then(|| (now() + SESSION_LIFE).millis()))
            .execute(&mut **self)
            .await?;
        Ok(IssuedToken { id, token })
    }

    /// Gives the cookie's value.
    pub async fn begin_session(&mut self, who: &Caller) -> Result<String> {
        self.note(who, "Signed in".to_owned()).await?;
        Ok(self.add_credential(&who.name, &who.origin, new_secret(), true).await?.token)
    }
}

impl Hub {
    pub async fn recognize(&self, token: &str, address: &str) -> Result<Option<Caller>> {
        let query = sqlx::query(
            "SELECT c.id, c.person, c.name, c.used_at, c.expires_at, p.role
             FROM credentials c JOIN people p ON p.name = c.person
             WHERE c.hash = $1 AND p.removed_at IS NULL AND (c.expires_at IS NULL OR c.expires_at > $2)",
        );
        let pool = &self.database.pool;
        let Some(row) = query.bind(hash(token)).bind(now().millis()).fetch_optional(pool).await? else {
            return Ok(None);
        };
        let credential: String = row.try_get("id")?;
        if now().since(row.time("used_at")?) > USE_PRECISION {
            let update = sqlx::query("UPDATE credentials SET used_at = $1 WHERE id = $2");
            update.bind(now().millis()).bind(&credential).execute(pool).await?;
        }
        let origin = match row.try_get::<Option<i64>, _>("expires_at")? {
            Some(_) => format!("browser ({address})"),
            None => format!("token “{}” ({address})", row.try_get::<String, _>("name")?),
        };
        Ok(Some(Caller { name: row.try_get("person")?, role: row.word("role")?, credential, origin }))
    }

    /// The one in that file, unless that has been revoked.
    pub async fn operator_token(&self, file: &Path) -> Result<String> {
        // Under the lock, since replicas on one host may share the file.
        let mut write = self.database.write().await?;
        let known = sqlx::query("SELECT id FROM credentials WHERE hash = $1").bind(hash(&lasting_secret(file)?));
        if known.fetch_optional(&mut *write).await?.is_none() {
            std::fs::remove_file(file).map_err(|cause| Error::file("remove", file, cause))?;
        }
        write.add_person(OPERATOR, Role::Admin).await?;
        let issued = write.add_credential(OPERATOR, "hub.json", lasting_secret(file)?, false).await?;
        write.commit().await.map(|()| issued.token)
    }

    pub async fn issue_token(&self, by: &Caller, name: &str) -> Result<IssuedToken> {
        let name = one_line(name, 64);
        if name.is_empty() {
            return Err(Error::new(ErrorKind::Invalid, "The token has no name", "Say what it is for."));
        }
        let mut write = self.database.write().await?;
        let count = sqlx::query_scalar("SELECT count(*) FROM credentials WHERE person = $1 AND expires_at IS NULL");
        if MAX_TOKENS <= count.bind(&by.name).fetch_one(&mut *write).await? {
            return Err(Error::new(ErrorKind::Conflict, format!("You have {MAX_TOKENS} tokens"), "Revoke one first."));
        }
        let issued = write.add_credential(&by.name, &name, new_secret(), false).await?;
        write.note(by, format!("Made the token “{name}”")).await?;
        write.commit().await.map(|()| issued)
    }

    /// An admin gets everyone's.
    pub async fn credentials(&self, by: &Caller) -> Result<Vec<Credential>> {
        let credential = |row: AnyRow| {
            let id: String = row.try_get("id")?;
            Ok(Credential {
                is_current: id == by.credential,
                id,
                person: row.try_get("person")?,
                is_session: row.try_get::<Option<i64>, _>("expires_at")?.is_some(),
                name: row.try_get("name")?,
                created_at: row.time("created_at")?,
                used_at: row.time("used_at")?,
            })
        };
        let query = sqlx::query(
            "SELECT * FROM credentials WHERE (person = $1 OR $2 = 'admin') AND (expires_at IS NULL OR expires_at > $3)
             ORDER BY person, created_at",
        );
        let query = query.bind(&by.name).bind(by.role.name()).bind(now().millis());
        Ok(query.try_map(credential).fetch_all(&self.database.pool).await?)
    }

    pub async fn revoke(&self, by: &Caller, id: &str) -> Result<()> {
        let mut write = self.database.write().await?;
        let query = sqlx::query_as(
            "DELETE FROM credentials WHERE id = $1 AND (person = $2 OR $3 = 'admin') RETURNING person, name",
        );
        let revoked = query.bind(text(id)).bind(&by.name).bind(by.role.name()).fetch_all(&mut *write).await?.pop();
        let (person, name): (String, String) = revoked.ok_or_else(|| {
            Error::new(ErrorKind::NotFound, "You have no such session or token", "It may be revoked already.")
        })?;
        let summary =
            if id == by.credential { "Signed out".to_owned() } else { format!("Revoked “{name}” of {person}") };
        write.note(by, summary).await?;
        write.recheck_access().await?;
        write.commit().await
    }
}
