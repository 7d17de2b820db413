//! Tombstones, and taking a forgotten card's text out of the store.

use serde_json::json;
use sqlx::{Connection, SqliteConnection};

use super::Store;
use super::audit::{self, NewEvent};
use crate::board::audit::{AuditEvent, AuditKind, bare_summary};
use crate::board::{Change, Forgotten, Time, Tombstone};
use crate::error::{Error, ErrorKind, Result};

impl Store {
    pub async fn forgotten(&self) -> Result<Forgotten> {
        let mut forgotten = Forgotten::default();
        self.tombstones(true).await?.into_iter().for_each(|(_, tombstone)| forgotten.add(tombstone));
        Ok(forgotten)
    }

    /// Each with its row's number.
    pub async fn tombstones(&self, erased_too: bool) -> Result<Vec<(i64, Tombstone)>> {
        let read = async {
            let query = sqlx::query_as("SELECT id, tombstone FROM forgotten WHERE ? OR NOT erased ORDER BY id");
            let rows: Vec<(i64, String)> = query.bind(erased_too).fetch_all(&self.pool).await?;
            let decoded = rows.into_iter().map(|(row, json)| Ok((row, serde_json::from_str(&json)?)));
            decoded.collect::<serde_json::Result<_>>().map_err(|cause| sqlx::Error::Decode(cause.into()))
        };
        read.await.map_err(|cause| self.failure("read", &cause))
    }

    /// The card and the input of each event that may name a stored image.
    pub async fn inputs_with_images(&self) -> Result<Vec<(String, String)>> {
        sqlx::query_as(
            "SELECT card_id, input FROM audit
             WHERE kind IN ('prompt', 'launch') AND card_id IS NOT NULL AND instr(input, '/images/')",
        )
        .fetch_all(&self.pool)
        .await
        .map_err(|cause| self.failure("read", &cause))
    }

    /// Of each of its events, there stays who did what kind of thing and when.
    pub async fn strip_events(&self, tombstone: &Tombstone) -> Result<()> {
        let write = async {
            let mut connection = self.pool.acquire().await?;
            let mut transaction = connection.begin().await?;
            let events: Vec<(i64, String, String)> = sqlx::query_as(
                "SELECT seq, kind, summary FROM audit WHERE kind != 'forget' AND (
                     card_id IN (SELECT value FROM json_each(?1))
                     OR session_id IN (SELECT value FROM json_each(?2))
                     OR (kind = 'gap' AND EXISTS (SELECT 1 FROM json_each(?2) WHERE instr(audit.input, value))))",
            )
            .bind(json!(tombstone.card_ids().collect::<Vec<_>>()).to_string())
            .bind(json!(tombstone.sessions).to_string())
            .fetch_all(&mut *transaction)
            .await?;
            for (seq, kind, summary) in events {
                sqlx::query(
                    "UPDATE audit SET card_id = ?, card_title = NULL, session_id = NULL, summary = ?, input = '{}'
                     WHERE seq = ?",
                )
                .bind(tombstone.card.as_str())
                .bind(bare_summary(AuditKind::named(&kind).unwrap_or(AuditKind::Gap), &summary))
                .bind(seq)
                .execute(&mut *transaction)
                .await?;
            }
            transaction.commit().await
        };
        write.await.map_err(|cause| self.failure("write to", &cause))
    }

    /// Rewrites the file and empties the log, whose unused pages hold every earlier state of a card.
    pub async fn drop_free_pages(&self) -> Result<()> {
        let rewrite = async {
            sqlx::query("PRAGMA synchronous = FULL").execute(&self.pool).await?;
            sqlx::query("VACUUM").execute(&self.pool).await?;
            sqlx::query_scalar::<_, bool>("PRAGMA wal_checkpoint(TRUNCATE)").fetch_one(&self.pool).await
        };
        if rewrite.await.map_err(|cause| self.failure("rewrite", &cause))? {
            let message = format!("Another program is reading {}", self.path.display());
            return Err(Error::new(ErrorKind::Conflict, message, "Close that program."));
        }
        Ok(())
    }

    pub async fn mark_erased(&self, row: i64) -> Result<()> {
        let marked = sqlx::query("UPDATE forgotten SET erased = 1 WHERE id = ?").bind(row).execute(&self.pool).await;
        marked.map(drop).map_err(|cause| self.failure("write to", &cause))
    }
}

/// A part of the transaction that removes the card.
pub(super) async fn follow(db: &mut SqliteConnection, change: &Change, now: Time) -> sqlx::Result<()> {
    let Some((request, _)) = &change.request else { return Ok(()) };
    for tombstone in &change.forgotten {
        let insert = sqlx::query("INSERT INTO forgotten (tombstone) VALUES (?)").bind(json!(tombstone).to_string());
        insert.execute(&mut *db).await?;
        let input = json!({"card": tombstone.card, "sessions": tombstone.sessions, "job": tombstone.job});
        let event = AuditEvent::of(request, AuditKind::Forget, now, "Forgot a card".to_owned(), input);
        let event = AuditEvent { card_id: Some(tombstone.card.clone()), ..event };
        audit::insert(db, &NewEvent { event, card_title: None, session: None }).await?;
    }
    Ok(())
}
