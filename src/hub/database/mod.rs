//! SQLite or PostgreSQL, behind the same SQL.

mod failure;
mod open;

use std::ops::{Deref, DerefMut};
use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, AtomicI64, Ordering};

use serde::Serialize;
use serde::de::DeserializeOwned;
use sqlx::any::AnyRow;
use sqlx::{Any, AnyConnection, AnyPool, Row, Transaction};
use tokio::sync::{Mutex, MutexGuard, Notify};

use self::failure::SILENCE_LIMIT;
pub use self::failure::unless_silent;
use crate::board::Time;
use crate::config::Lock;
use crate::error::Result;
use crate::hub::now;

/// A notice with no text says that the board changed. Any other names a replica that has mail.
pub const CHANNEL: &str = "andon";
const WITHDRAWING_MILLIS: i64 = 60_000;

pub struct Database {
    pub pool: AnyPool,
    pub kind: Kind,
    /// Told when there may be a new version.
    pub changed: Notify,
    /// So that writers wait here, and not each with a connection.
    turn: Mutex<()>,
    /// When a machine last took something back, in milliseconds.
    withdrawn_at: AtomicI64,
    owes_scrub: AtomicBool,
}

pub enum Kind {
    /// It has one replica.
    Sqlite {
        path: PathBuf,
        _lock: Lock,
    },
    Postgres {
        url: String,
    },
}

/// A transaction that holds the one lock for changes.
pub struct Write<'a> {
    transaction: Transaction<'static, Any>,
    /// For each row that it changes.
    pub version: i64,
    database: &'a Database,
    _turn: Option<MutexGuard<'a, ()>>,
}

impl Database {
    pub fn is_shared(&self) -> bool {
        matches!(self.kind, Kind::Postgres { .. })
    }

    pub async fn write(&self) -> Result<Write<'_>> {
        // The row is the real lock, so a writer that hangs need not be waited for.
        let _turn = tokio::time::timeout(SILENCE_LIMIT / 2, self.turn.lock()).await.ok();
        let mut transaction = self.pool.begin().await?;
        let tick = sqlx::query_scalar("UPDATE clock SET version = version + 1 RETURNING version");
        let version = tick.fetch_all(&mut *transaction).await?.pop().ok_or(sqlx::Error::RowNotFound)?;
        Ok(Write { transaction, version, database: self, _turn })
    }

    pub fn note_withdrawal(&self) {
        self.withdrawn_at.store(now().millis(), Ordering::Relaxed);
    }

    /// The machine's cards follow its word, a batch at a time.
    pub fn needs_scrubbing(&self) -> bool {
        let is_withdrawing = now().millis() - self.withdrawn_at.load(Ordering::Relaxed) < WITHDRAWING_MILLIS;
        is_withdrawing || self.owes_scrub.load(Ordering::Relaxed)
    }

    /// SQLite's log holds what was deleted until it is written over. Emptying it stops all writers while it waits for
    /// readers, so it gives up soon, and is then owed.
    pub async fn scrub(&self) {
        let checkpoint = async {
            let mut connection = self.pool.acquire().await?;
            connection.close_on_drop();
            sqlx::query("PRAGMA busy_timeout = 100").execute(&mut *connection).await?;
            sqlx::query("PRAGMA wal_checkpoint(TRUNCATE)").fetch_one(&mut *connection).await?.try_get::<i64, _>("busy")
        };
        if !self.is_shared() {
            self.owes_scrub.store(!matches!(checkpoint.await, Ok(0)), Ordering::Relaxed);
        }
    }
}

impl Write<'_> {
    /// Makes every open socket prove its right again.
    pub async fn recheck_access(&mut self) -> Result<()> {
        sqlx::query("UPDATE clock SET access = access + 1").execute(&mut **self).await?;
        Ok(())
    }

    pub async fn commit(mut self) -> Result<()> {
        if self.database.is_shared() {
            sqlx::query("NOTIFY andon").execute(&mut *self).await?;
        }
        self.transaction.commit().await?;
        self.database.changed.notify_one();
        Ok(())
    }
}

impl Deref for Write<'_> {
    type Target = AnyConnection;

    fn deref(&self) -> &AnyConnection {
        &self.transaction
    }
}

impl DerefMut for Write<'_> {
    fn deref_mut(&mut self) -> &mut AnyConnection {
        &mut self.transaction
    }
}

/// PostgreSQL refuses a NUL.
pub fn text(value: &str) -> String {
    value.replace('\0', "")
}

/// A value such as a column, as JSON spells it.
pub fn word(value: impl Serialize) -> String {
    serde_json::to_value(value).ok().and_then(|json| json.as_str().map(str::to_owned)).unwrap_or_default()
}

pub trait Cells {
    fn json<T: DeserializeOwned>(&self, column: &str) -> sqlx::Result<T>;
    fn word<T: DeserializeOwned>(&self, column: &str) -> sqlx::Result<T>;
    fn time(&self, column: &str) -> sqlx::Result<Time>;
}

impl Cells for AnyRow {
    fn json<T: DeserializeOwned>(&self, column: &str) -> sqlx::Result<T> {
        serde_json::from_str(&self.try_get::<String, _>(column)?).map_err(|cause| sqlx::Error::Decode(cause.into()))
    }

    fn word<T: DeserializeOwned>(&self, column: &str) -> sqlx::Result<T> {
        let word: Option<String> = self.try_get(column)?;
        serde_json::from_value(word.into()).map_err(|cause| sqlx::Error::Decode(cause.into()))
    }

    fn time(&self, column: &str) -> sqlx::Result<Time> {
        self.try_get(column).map(Time::from_millis)
    }
}
