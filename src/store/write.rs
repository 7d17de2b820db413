//! Writes one change in one transaction.

use std::time::Duration;

use serde::Serialize;
use sqlx::{Connection, QueryBuilder, SqliteConnection};

use super::{Store, View, audit, forgotten, transfer};
use crate::board::{Change, Time};
use crate::error::Result;

/// A retry is recognised for this long.
const REQUEST_MEMORY: Duration = Duration::from_hours(24);
const ROWS_PER_STATEMENT: usize = 100;

impl Store {
    /// A person's change is on the disk when this returns. Any other may be lost in a power cut, and is then seen again.
    pub async fn save(&self, change: &Change, now: Time) -> Result<()> {
        let write = async {
            let mut connection = self.pool.acquire().await?;
            let durability =
                if change.request.is_some() { "PRAGMA synchronous = FULL" } else { "PRAGMA synchronous = NORMAL" };
            sqlx::query(durability).execute(&mut *connection).await?;
            let mut transaction = connection.begin().await?;
            write_cards(&mut transaction, change).await?;
            write_timeline(&mut transaction, change).await?;
            audit::follow(&mut transaction, change).await?;
            forgotten::follow(&mut transaction, change, now).await?;
            transfer::follow(&mut transaction, change).await?;
            write_marks(&mut transaction, change, now).await?;
            transaction.commit().await
        };
        write.await.map_err(|cause| self.failure("write to", &cause))
    }
}

async fn write_cards(db: &mut SqliteConnection, change: &Change) -> sqlx::Result<()> {
    for id in &change.removed {
        sqlx::query("DELETE FROM cards WHERE id = ?").bind(id.as_str()).execute(&mut *db).await?;
    }
    for cards in change.cards.chunks(ROWS_PER_STATEMENT) {
        let mut insert = QueryBuilder::new("REPLACE INTO cards (id, machine, created_at, seq, links, choices, view) ");
        insert.push_values(cards, |mut row, card| {
            row.push_bind(card.id.as_str()).push_bind(card.machine.as_str());
            row.push_bind(card.created_at.millis()).push_bind(card.seq.cast_signed());
            row.push_bind(json(&card.links)).push_bind(json(&card.choices));
            row.push_bind(json(&View { facts: &card.facts, status: &card.status }));
        });
        insert.build().persistent(is_common(cards.len())).execute(&mut *db).await?;
    }
    Ok(())
}

async fn write_timeline(db: &mut SqliteConnection, change: &Change) -> sqlx::Result<()> {
    for entries in change.timeline.chunks(ROWS_PER_STATEMENT) {
        let mut insert = QueryBuilder::new("INSERT INTO timeline (card_id, entry) ");
        insert.push_values(entries, |mut row, (card, entry)| {
            row.push_bind(card.as_str()).push_bind(json(entry));
        });
        insert.build().persistent(is_common(entries.len())).execute(&mut *db).await?;
    }
    for (dropped, kept) in &change.merged {
        let hand_over = sqlx::query("UPDATE timeline SET card_id = ? WHERE card_id = ?");
        hand_over.bind(kept.as_str()).bind(dropped.as_str()).execute(&mut *db).await?;
    }
    for id in &change.removed {
        sqlx::query("DELETE FROM timeline WHERE card_id = ?").bind(id.as_str()).execute(&mut *db).await?;
    }
    Ok(())
}

async fn write_marks(db: &mut SqliteConnection, change: &Change, now: Time) -> sqlx::Result<()> {
    for machine in &change.scanned_machines {
        sqlx::query("REPLACE INTO scanned_machines VALUES (?)").bind(machine).execute(&mut *db).await?;
    }
    for (dropped, kept) in &change.merged {
        let hand_over = sqlx::query("UPDATE OR REPLACE requests SET card_id = ? WHERE card_id = ?");
        hand_over.bind(kept.as_str()).bind(dropped.as_str()).execute(&mut *db).await?;
    }
    for id in &change.removed {
        sqlx::query("DELETE FROM requests WHERE card_id = ?").bind(id.as_str()).execute(&mut *db).await?;
    }
    if let Some((request, card)) = &change.request {
        let expired = now.millis() - REQUEST_MEMORY.as_secs().cast_signed() * 1000;
        sqlx::query("DELETE FROM requests WHERE at < ?").bind(expired).execute(&mut *db).await?;
        let remember = sqlx::query("REPLACE INTO requests VALUES (?, ?, ?)");
        remember.bind(&request.id).bind(card.as_str()).bind(now.millis()).execute(&mut *db).await?;
    }
    sqlx::query("UPDATE sequence SET seq = ?").bind(change.seq.cast_signed()).execute(db).await?;
    Ok(())
}

/// Each number of rows is a statement of its own, and only these are worth keeping prepared.
fn is_common(rows: usize) -> bool {
    rows <= 2 || rows == ROWS_PER_STATEMENT
}

fn json(value: &impl Serialize) -> String {
    serde_json::to_string(value).expect("a card holds only plain data")
}
