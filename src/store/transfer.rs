//! What an export reads beside the cards, and what an import leaves beside them.

use std::collections::{HashMap, HashSet};

use sqlx::sqlite::SqliteRow;
use sqlx::{Row, SqliteConnection};

use super::Store;
use super::audit::{self, NewEvent};
use super::read::json;
use crate::board::{CardId, Change, TimelineEntry};
use crate::error::Result;

impl Store {
    /// No other store has it.
    pub async fn identity(&self) -> Result<String> {
        let query = sqlx::query_scalar("SELECT id FROM identity");
        query.fetch_one(&self.pool).await.map_err(|cause| self.failure("read", &cause))
    }

    /// Each whole, and oldest first.
    pub async fn timelines(&self) -> Result<HashMap<CardId, Vec<TimelineEntry>>> {
        let entry = |row: SqliteRow| Ok((row.try_get::<String, _>(0)?, json::<TimelineEntry>(&row, 1)?));
        let rows = sqlx::query("SELECT card_id, entry FROM timeline ORDER BY id").try_map(entry).fetch_all(&self.pool);
        let mut timelines: HashMap<CardId, Vec<TimelineEntry>> = HashMap::new();
        for (card, entry) in rows.await.map_err(|cause| self.failure("read", &cause))? {
            timelines.entry(card.into()).or_default().push(entry);
        }
        Ok(timelines)
    }

    pub async fn imported_settings(&self) -> Result<HashSet<String>> {
        let hashes = sqlx::query_scalar::<_, String>("SELECT hash FROM imported_settings").fetch_all(&self.pool).await;
        hashes.map(HashSet::from_iter).map_err(|cause| self.failure("read", &cause))
    }

    pub async fn note_imported_settings(&self, hashes: &[String]) -> Result<()> {
        let query = sqlx::query("INSERT OR IGNORE INTO imported_settings SELECT value FROM json_each(?)");
        let noted = query.bind(serde_json::json!(hashes).to_string()).execute(&self.pool).await;
        noted.map(drop).map_err(|cause| self.failure("write to", &cause))
    }
}

/// A part of the transaction that stores the cards.
pub(super) async fn follow(db: &mut SqliteConnection, change: &Change) -> sqlx::Result<()> {
    let Some(event) = change.import.as_deref().cloned() else { return Ok(()) };
    // Both boards have noted the moves that they read from the same files.
    sqlx::query("DELETE FROM timeline WHERE id NOT IN (SELECT min(id) FROM timeline GROUP BY card_id, entry)")
        .execute(&mut *db)
        .await?;
    audit::insert(db, &NewEvent { event, card_title: None, session: None }).await
}
