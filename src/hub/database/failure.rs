//! Names what went wrong with the database. Its own words may hold hosts and rows, so only the log gets them.

use std::time::Duration;

use crate::error::{Error, ErrorKind, Result};

/// sqlx sets no keepalive, so a connection that is lost without a word would be waited on for good.
pub const SILENCE_LIMIT: Duration = Duration::from_secs(30);

pub async fn unless_silent<T>(work: impl Future<Output = Result<T>>) -> Result<T> {
    tokio::time::timeout(SILENCE_LIMIT, work).await.unwrap_or_else(|_| Err(sqlx::Error::PoolTimedOut.into()))
}

impl From<sqlx::Error> for Error {
    fn from(cause: sqlx::Error) -> Self {
        tracing::warn!("The hub's database failed: {cause}");
        let (state, hint) = known(&cause).unwrap_or(("does not answer", "Try again. The hub's log has the cause."));
        Self::new(ErrorKind::Unavailable, format!("The hub's database {state}"), hint)
    }
}

/// Its state and a hint. PostgreSQL's codes have five characters, and SQLite's are shorter numbers.
pub fn known(cause: &sqlx::Error) -> Option<(&'static str, &'static str)> {
    const FULL: (&str, &str) = ("cannot be written, as its disk is full", "Make room there. Nothing was lost.");
    const READ_ONLY: (&str, &str) = ("is read-only", "Check its permissions, and that it is no standby.");
    const DAMAGED: (&str, &str) = ("is damaged", "Restore it from a backup. Machines then send their cards again.");
    match &*cause.as_database_error()?.code()? {
        "13" | "4874" | "53100" => Some(FULL),
        "8" | "25006" => Some(READ_ONLY),
        "11" | "26" | "XX001" | "XX002" => Some(DAMAGED),
        _ => None,
    }
}
