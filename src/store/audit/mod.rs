//! The audit trail's table. A row is never changed, but to follow its card, or to lose its text when that is forgotten.

mod authors;
mod search;

use sqlx::{Connection, SqliteConnection};

pub use self::search::Search;
use super::Store;
use crate::board::audit::AuditEvent;
use crate::board::{Card, Change};
use crate::error::Result;

pub struct NewEvent {
    pub event: AuditEvent,
    pub card_title: Option<String>,
    /// The event's session, if that has no card yet.
    pub session: Option<String>,
}

impl Store {
    /// They are on the disk when this returns. One whose id is known is left out.
    pub async fn record(&self, events: &[NewEvent]) -> Result<()> {
        let write = async {
            let mut connection = self.pool.acquire().await?;
            sqlx::query("PRAGMA synchronous = FULL").execute(&mut *connection).await?;
            let mut transaction = connection.begin().await?;
            for event in events {
                insert(&mut transaction, event).await?;
            }
            transaction.commit().await
        };
        write.await.map_err(|cause| self.failure("write to", &cause))
    }

    /// The sessions of events that have no card yet.
    pub async fn unplaced_sessions(&self) -> Result<Vec<String>> {
        let query = sqlx::query_scalar("SELECT DISTINCT session_id FROM audit WHERE session_id IS NOT NULL");
        query.fetch_all(&self.pool).await.map_err(|cause| self.failure("read", &cause))
    }

    pub async fn place_events(&self, session: &str, card: &Card) -> Result<()> {
        let query = sqlx::query("UPDATE audit SET card_id = ?, card_title = ?, session_id = NULL WHERE session_id = ?");
        let placed = query.bind(card.id.as_str()).bind(card.title()).bind(session).execute(&self.pool).await;
        placed.map(drop).map_err(|cause| self.failure("write to", &cause))
    }
}

pub(super) async fn insert(
    db: &mut SqliteConnection,
    NewEvent { event, card_title, session }: &NewEvent,
) -> sqlx::Result<()> {
    sqlx::query(
        "INSERT INTO audit (id, at, kind, actor, origin, card_id, card_title, session_id, summary, input)
         VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?) ON CONFLICT (id) DO NOTHING",
    )
    .bind(&event.id)
    .bind(event.at.millis())
    .bind(event.kind.name())
    .bind(&event.actor)
    .bind(&event.origin)
    .bind(event.card_id.as_ref().map(|card| card.as_str()))
    .bind(card_title)
    .bind(session)
    .bind(&event.summary)
    .bind(event.input.to_string())
    .execute(db)
    .await
    .map(drop)
}

/// A part of the change's own transaction.
pub(super) async fn follow(db: &mut SqliteConnection, change: &Change) -> sqlx::Result<()> {
    for (dropped, kept) in &change.merged {
        let hand_over = sqlx::query("UPDATE audit SET card_id = ? WHERE card_id = ?");
        hand_over.bind(kept.as_str()).bind(dropped.as_str()).execute(&mut *db).await?;
    }
    authors::follow(db, change).await
}
