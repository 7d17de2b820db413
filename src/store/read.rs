//! Reads the store.

use serde::de::DeserializeOwned;
use sqlx::Row;
use sqlx::sqlite::SqliteRow;

use super::{Store, View};
use crate::board::usage::EndedWait;
use crate::board::{Card, CardId, Forgotten, Stored, Time, TimelineEntry};
use crate::error::Result;

/// A timeline is shown from this many entries before its end.
const TIMELINE_ENTRIES: i64 = 1000;

impl Store {
    pub async fn load(&self, forgotten: Forgotten) -> Result<Stored> {
        let read = async {
            let mut snapshot = self.pool.begin().await?;
            let cards = sqlx::query("SELECT id, machine, created_at, seq, links, choices, view FROM cards");
            let cards = cards.try_map(|row: SqliteRow| card(&row)).fetch_all(&mut *snapshot).await?;
            let machines: Vec<String> =
                sqlx::query_scalar("SELECT name FROM scanned_machines").fetch_all(&mut *snapshot).await?;
            let seq: i64 = sqlx::query_scalar("SELECT seq FROM sequence").fetch_one(&mut *snapshot).await?;
            snapshot.commit().await?;
            Ok(Stored { cards, scanned_machines: machines.into_iter().collect(), forgotten, seq: seq.cast_unsigned() })
        };
        read.await.map_err(|cause| self.failure("read", &cause))
    }

    /// Oldest first.
    pub async fn timeline(&self, card: &CardId) -> Result<Vec<TimelineEntry>> {
        let query = sqlx::query("SELECT entry FROM timeline WHERE card_id = ? ORDER BY id DESC LIMIT ?");
        let rows = query
            .bind(card.as_str())
            .bind(TIMELINE_ENTRIES)
            .try_map(|row: SqliteRow| json(&row, 0))
            .fetch_all(&self.pool);
        let mut entries: Vec<TimelineEntry> = rows.await.map_err(|cause| self.failure("read", &cause))?;
        entries.reverse();
        Ok(entries)
    }

    /// Each with its card and the time of its end.
    pub async fn ended_waits(&self, since: Option<Time>) -> Result<Vec<(CardId, Time, EndedWait)>> {
        let wait = |row: SqliteRow| {
            let (card, entry): (String, TimelineEntry) = (row.try_get(0)?, json(&row, 1)?);
            Ok(entry.ended_wait.map(|wait| (card.into(), entry.at, wait)))
        };
        // `instr` spares most entries the parsing.
        let query = "SELECT card_id, entry FROM timeline WHERE instr(entry, 'ended_wait') AND entry ->> 'at' >= ?";
        let rows = sqlx::query(query).bind(since.unwrap_or_default().to_string()).try_map(wait).fetch_all(&self.pool);
        Ok(rows.await.map_err(|cause| self.failure("read", &cause))?.into_iter().flatten().collect())
    }

    /// The card that a request was carried out on. With `card`, no other counts.
    pub async fn card_of_request(&self, request: &str, card: Option<&CardId>) -> Result<Option<CardId>> {
        sqlx::query("SELECT card_id FROM requests WHERE id = ? AND card_id = coalesce(?, card_id)")
            .bind(request)
            .bind(card.map(CardId::as_str))
            .try_map(|row: SqliteRow| Ok(row.try_get::<String, _>(0)?.into()))
            .fetch_optional(&self.pool)
            .await
            .map_err(|cause| self.failure("read", &cause))
    }
}

fn card(row: &SqliteRow) -> sqlx::Result<Card> {
    let view: View = json(row, 6).unwrap_or_default();
    Ok(Card {
        id: row.try_get::<String, _>(0)?.into(),
        machine: row.try_get(1)?,
        created_at: Time::from_millis(row.try_get(2)?),
        seq: row.try_get::<i64, _>(3)?.cast_unsigned(),
        links: json(row, 4)?,
        choices: json(row, 5)?,
        facts: view.facts,
        status: view.status,
        ..Card::default()
    })
}

pub(super) fn json<T: DeserializeOwned>(row: &SqliteRow, column: usize) -> sqlx::Result<T> {
    serde_json::from_str(row.try_get(column)?).map_err(|cause| sqlx::Error::Decode(cause.into()))
}
