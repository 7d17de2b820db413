//! What the team adds to any card: a pin, an assignee and comments. They stay on the hub.

use sqlx::Row;
use sqlx::any::AnyRow;

use super::Entry;
use crate::api::wire::team::Comment;
use crate::board::audit::AuditKind;
use crate::board::prompt;
use crate::error::{Error, ErrorKind, Result};
use crate::hub::database::{Cells, Write, text};
use crate::hub::machines::Attempt;
use crate::hub::people::{Caller, find_person};
use crate::hub::{Hub, now};

const MAX_COMMENT_BYTES: usize = 10_000;
const MAX_COMMENTS: u32 = 1000;

impl Write<'_> {
    /// So that viewers get the card again.
    async fn touch(&mut self, entry: &Entry) -> Result<()> {
        let query =
            sqlx::query("UPDATE cards SET version = $2 WHERE id = $1").bind(entry.id().as_str()).bind(self.version);
        if query.execute(&mut **self).await?.rows_affected() == 0 {
            return Err(Error::new(ErrorKind::Conflict, "The card has just been started or removed", "Try again."));
        }
        Ok(())
    }
}

impl Hub {
    async fn conclude(&self, mut write: Write<'_>, entry: &Entry) -> Result<()> {
        write.touch(entry).await?;
        write.commit().await?;
        self.catch_up().await
    }

    pub async fn pin(&self, entry: &Entry, is_pinned: bool) -> Result<()> {
        let mut write = self.database.write().await?;
        let query = sqlx::query("UPDATE cards SET pinned = $2 WHERE id = $1").bind(entry.id().as_str());
        query.bind(i64::from(is_pinned)).execute(&mut *write).await?;
        self.conclude(write, entry).await
    }

    pub async fn assign(&self, by: &Caller, entry: &Entry, person: Option<&str>) -> Result<()> {
        let mut write = self.database.write().await?;
        let person = match person {
            Some(name) => Some(find_person(&mut write, name).await?.name),
            None => None,
        };
        let query = sqlx::query("UPDATE cards SET assignee = $2 WHERE id = $1").bind(entry.id().as_str());
        query.bind(person.as_deref()).execute(&mut *write).await?;
        let summary = format!("Assigned it to {}", person.as_deref().unwrap_or("nobody"));
        write.record(None, &entry.about(by.event(AuditKind::Team, summary))).await?;
        self.conclude(write, entry).await
    }

    /// Oldest first.
    pub async fn comments(&self, entry: &Entry) -> Result<Vec<Comment>> {
        let comment = |row: AnyRow| {
            Ok(Comment {
                id: row.try_get("id")?,
                author: row.try_get("author")?,
                at: row.time("at")?,
                text: row.try_get("text")?,
            })
        };
        let query = sqlx::query("SELECT * FROM comments WHERE card_id = $1 ORDER BY at, id").bind(entry.id().as_str());
        Ok(query.try_map(comment).fetch_all(&self.database.pool).await?)
    }

    pub async fn comment(&self, attempt: &Attempt, entry: &Entry, written: &str) -> Result<()> {
        let invalid = |message: String, hint: &str| Err(Error::new(ErrorKind::Invalid, message, hint));
        if written.len() > MAX_COMMENT_BYTES {
            return invalid(
                format!("The comment has {} bytes, and the limit is {MAX_COMMENT_BYTES}", written.len()),
                "Shorten it.",
            );
        }
        let written = prompt::clean(written)?;
        if written.is_empty() {
            return invalid("The comment is empty".to_owned(), "Write something.");
        }
        if entry.stored.comments >= MAX_COMMENTS {
            return invalid(format!("The card has {MAX_COMMENTS} comments"), "Delete some.");
        }
        let mut write = self.database.write().await?;
        let query =
            sqlx::query("INSERT INTO comments VALUES ($1, $2, $3, $4, $5) ON CONFLICT DO NOTHING").bind(&attempt.id);
        query
            .bind(entry.id().as_str())
            .bind(&attempt.by.name)
            .bind(now().millis())
            .bind(written)
            .execute(&mut *write)
            .await?;
        self.conclude(write, entry).await
    }

    pub async fn delete_comment(&self, by: &Caller, entry: &Entry, id: &str) -> Result<()> {
        let mut write = self.database.write().await?;
        let query = sqlx::query_scalar("DELETE FROM comments WHERE id = $1 AND card_id = $2 RETURNING author");
        let author: Option<String> = query.bind(text(id)).bind(entry.id().as_str()).fetch_all(&mut *write).await?.pop();
        let missing = || Error::new(ErrorKind::NotFound, "The card has no such comment", "It may be deleted already.");
        by.must_be_admin_or(Some(&author.ok_or_else(missing)?))?;
        self.conclude(write, entry).await
    }
}
