//! The audit trail's table. A row is never changed, but to follow its card.

use sqlx::Connection;

use super::Store;
use crate::board::audit::AuditEvent;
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
            for NewEvent { event, card_title, session } in events {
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
                .execute(&mut *transaction)
                .await?;
            }
            transaction.commit().await
        };
        write.await.map_err(|cause| self.failure("write to", &cause))
    }
}
