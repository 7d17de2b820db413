//! What must outlive the process: cards, timelines, the requests that were carried out and the audit trail, in SQLite.

pub mod audit;
mod forgotten;
mod open;
mod read;
mod transfer;
mod write;

use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use sqlx::SqlitePool;

use crate::board::{Facts, Status};
use crate::error::{Error, ErrorKind};

#[derive(Clone)]
pub struct Store {
    pool: SqlitePool,
    path: PathBuf,
}

/// The part of a card that is worked out from the evidence.
#[derive(Default, Serialize, Deserialize)]
struct View<F = Facts, S = Status> {
    facts: F,
    status: S,
}

impl Store {
    /// Folds the write-ahead log back into the one file.
    pub async fn close(&self) {
        self.pool.close().await;
    }

    fn failure(&self, verb: &str, cause: &sqlx::Error) -> Error {
        failure(&self.path, verb, cause)
    }
}

fn failure(path: &std::path::Path, verb: &str, cause: &sqlx::Error) -> Error {
    const CORRUPT: i32 = 11;
    const NOT_A_DATABASE: i32 = 26;
    const INDEX_CANNOT_GROW: i32 = 4874;
    let full_code = cause.as_database_error().and_then(|error| error.code()?.parse::<i32>().ok());
    let code = full_code.map(|code| code & 0xff);
    let text = cause.as_database_error().map_or_else(|| cause.to_string(), |error| error.message().to_owned());
    if matches!(code, Some(CORRUPT | NOT_A_DATABASE)) || matches!(cause, sqlx::Error::Decode(_)) {
        let hint = "Restore it from a backup, or move it aside with its -wal file to start anew. The cards of sessions \
            come back; tasks, queues, pins, titles, moves and the audit trail do not.";
        return Error::new(ErrorKind::Unavailable, format!("The store {} is damaged: {text}", path.display()), hint);
    }
    // SQLite calls this an I/O error.
    Error::file(verb, path, if full_code == Some(INDEX_CANNOT_GROW) { "the disk is full" } else { &text })
}
