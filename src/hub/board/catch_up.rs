//! Keeps the mirror level with the database, by reading what is newer than it has.

use std::time::{Duration, Instant};

use futures_util::TryStreamExt;
use sqlx::Row;

use super::entry::{Stored, select_cards};
use super::mirror::{Board, QUIET_LIMIT};
use crate::api::wire::{BoardStatus, Warning};
use crate::board::CardId;
use crate::error::{Error, Result};
use crate::hub::database::unless_silent;
use crate::hub::machines::Machine;
use crate::hub::{Hub, Shared};

/// How long a lost notice can delay a change.
const POLL: Duration = Duration::from_secs(1);
const SIGN_OF_LIFE: Duration = Duration::from_secs(15);
/// Well within the time for which removals are kept.
const LONGEST_GAP: Duration = Duration::from_mins(10);
const CARDS_AT_ONCE: usize = 200;
/// Of cards that were in the archive already, viewers hear only while they are few.
const ARCHIVED_NEWS: usize = 20;

impl Hub {
    /// Afterwards the mirror has all that was committed before the call.
    pub async fn catch_up(&self) -> Result<()> {
        let mut cursor = self.mirror.cursor.lock().await;
        let outcome = unless_silent(
            self.read_news(cursor.filter(|(_, at)| at.elapsed() < LONGEST_GAP).map(|(version, _)| version)),
        )
        .await;
        // A database that went away may come back from a backup, with other rows under the same versions.
        *cursor = outcome.as_ref().ok().map(|version| (*version, Instant::now()));
        self.mirror.note_read(outcome.as_ref().err().cloned());
        outcome.map(drop)
    }

    async fn read_news(&self, known: Option<i64>) -> Result<i64> {
        let (mirror, mut database) = (&self.mirror, self.database.pool.acquire().await?);
        let (version, access): (i64, i64) =
            sqlx::query_as("SELECT version, access FROM clock").fetch_one(&mut *database).await?;
        mirror.access.send_if_modified(|known| std::mem::replace(known, access) != access);
        let known = known.filter(|known| *known <= version);
        if known == Some(version) {
            return Ok(version);
        }
        let machines = sqlx::query("SELECT * FROM machines WHERE version > $1").bind(known.unwrap_or(-1));
        let machines = machines.try_map(Machine::read).fetch_all(&mut *database).await?;
        let Some(known) = known else {
            let mut board = Board::new(machines);
            let mut rows =
                sqlx::query(concat!(select_cards!(), "WHERE column_name <> 'archive'")).fetch(&mut *database);
            while let Some(row) = rows.try_next().await? {
                board.cards.extend(board.entry(Stored::read(&row)?).map(|entry| (entry.id().clone(), entry)));
            }
            mirror.take_all(board);
            return Ok(version);
        };
        mirror.take_machines(machines);
        let removals = sqlx::query_as("SELECT card_id, version FROM removals WHERE version > $1").bind(known);
        let removals: Vec<(String, i64)> = removals.fetch_all(&mut *database).await?;
        mirror.take_cards(Vec::new(), removals.into_iter().map(|(id, version)| (id.into(), version)).collect());

        let mut rows = sqlx::query(concat!(select_cards!(), "WHERE version > $1")).bind(known).fetch(&mut *database);
        let (mut cards, mut archived) = (Vec::new(), 0);
        while let Some(row) = rows.try_next().await? {
            let id = CardId::from(row.try_get::<String, _>("id")?);
            if row.try_get::<String, _>("column_name")? == "archive" && !mirror.board().cards.contains_key(&id) {
                archived += 1;
                if archived > ARCHIVED_NEWS {
                    continue;
                }
            }
            cards.push(Stored::read(&row)?);
            if cards.len() == CARDS_AT_ONCE {
                mirror.take_cards(std::mem::take(&mut cards), Vec::new());
            }
        }
        mirror.take_cards(cards, Vec::new());
        Ok(version)
    }

    pub async fn status(&self) -> BoardStatus {
        // A database in trouble would hold up one caller after another.
        if self.mirror.fault().is_none() && self.mirror.take_doubt() {
            let count = sqlx::query_scalar::<_, i64>("SELECT count(*) FROM cards WHERE column_name = 'archive'");
            let count = tokio::time::timeout(QUIET_LIMIT, count.fetch_one(&self.database.pool)).await;
            self.mirror.note_archived(count.ok().and_then(|count| count.ok()).map(|count| count as usize));
        }
        let stale = |fault: Error| Warning { message: fault.message, hint: "The cards may be out of date.".to_owned() };
        let warnings = self.mirror.fault().map(stale).into_iter().collect();
        BoardStatus { warnings, ..self.mirror.board().status() }
    }
}

pub async fn follow(hub: Shared) {
    let cards = async {
        loop {
            _ = tokio::time::timeout(POLL, hub.database.changed.notified()).await;
            _ = hub.catch_up().await;
        }
    };
    let status = async {
        let mut sent: Option<(BoardStatus, Instant)> = None;
        loop {
            tokio::time::sleep(POLL).await;
            let status = hub.status().await;
            if !sent.as_ref().is_some_and(|(sent, at)| *sent == status && at.elapsed() < SIGN_OF_LIFE) {
                hub.mirror.announce(status.clone());
                sent = Some((status, Instant::now()));
            }
        }
    };
    tokio::join!(cards, status);
}
