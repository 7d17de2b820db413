//! Who is behind each queued prompt, kept from the request that queued it until it goes out.

use sqlx::{Row, SqliteConnection};

use crate::board::{Card, CardId, Change, QueuedPrompt, Request};
use crate::error::Result;
use crate::store::Store;

pub struct Author {
    pub actor: String,
    pub origin: String,
    /// The actor and the origin of the last change to its text.
    pub editor: Option<(String, String)>,
}

impl Store {
    pub async fn author_of(&self, card: &CardId, prompt: &QueuedPrompt) -> Result<Option<Author>> {
        sqlx::query(
            "SELECT actor, origin, edited_by, edited_from FROM prompt_authors
             WHERE card_id = ? AND prompt_id = ? AND queued_at = ?",
        )
        .bind(card.as_str())
        .bind(&prompt.id)
        .bind(prompt.queued_at.millis())
        .try_map(|row: sqlx::sqlite::SqliteRow| {
            let editor = Option::zip(row.try_get(2)?, row.try_get(3)?);
            Ok(Author { actor: row.try_get(0)?, origin: row.try_get(1)?, editor })
        })
        .fetch_optional(&self.pool)
        .await
        .map_err(|cause| self.failure("read", &cause))
    }
}

/// Only a request adds a prompt or changes its text, so whatever is new in a queue is that request's doing.
pub(super) async fn follow(db: &mut SqliteConnection, change: &Change) -> sqlx::Result<()> {
    for (dropped, kept) in &change.merged {
        let hand_over = sqlx::query("UPDATE OR REPLACE prompt_authors SET card_id = ? WHERE card_id = ?");
        hand_over.bind(kept.as_str()).bind(dropped.as_str()).execute(&mut *db).await?;
    }
    for id in &change.removed {
        sqlx::query("DELETE FROM prompt_authors WHERE card_id = ?").bind(id.as_str()).execute(&mut *db).await?;
    }
    let Some((request, id)) = &change.request else { return Ok(()) };
    let is_imported = |card: &Card| change.import.is_some() && !card.choices.queue.prompts.is_empty();
    for card in change.cards.iter().filter(|card| card.id == *id || is_imported(card)) {
        credit(db, card, request).await?;
    }
    Ok(())
}

async fn credit(db: &mut SqliteConnection, card: &Card, request: &Request) -> sqlx::Result<()> {
    let (id, prompts) = (&card.id, &card.choices.queue.prompts);
    let waiting: serde_json::Value = prompts.iter().map(|prompt| prompt.id.as_str()).collect();
    sqlx::query("DELETE FROM prompt_authors WHERE card_id = ? AND prompt_id NOT IN (SELECT value FROM json_each(?))")
        .bind(id.as_str())
        .bind(waiting.to_string())
        .execute(&mut *db)
        .await?;
    for prompt in prompts {
        sqlx::query(
            "INSERT INTO prompt_authors (card_id, prompt_id, queued_at, actor, origin, text) VALUES (?, ?, ?, ?, ?, ?)
             ON CONFLICT DO UPDATE SET edited_by = excluded.actor, edited_from = excluded.origin, text = excluded.text
             WHERE text != excluded.text",
        )
        .bind(id.as_str())
        .bind(&prompt.id)
        .bind(prompt.queued_at.millis())
        .bind(&request.actor)
        .bind(&request.origin)
        .bind(&prompt.text)
        .execute(&mut *db)
        .await?;
    }
    Ok(())
}
