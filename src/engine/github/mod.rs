//! Follows pull requests and issues on GitHub, and acts on them.

mod allowance;
pub mod demo;
mod gateway;
mod issues;
mod links;
mod pull_requests;
mod remotes;
mod report;
mod standing;
mod watch;

pub use self::issues::Searches;
use std::collections::BTreeMap;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Instant;

pub(super) use self::pull_requests::landed_commits;
pub use self::report::examine;
use super::Handle;
use crate::board::github::Repo;

/// What is known of GitHub besides the cards.
#[derive(Default)]
pub struct Knowledge {
    hosts: Mutex<gateway::Hosts>,
    checkouts: Mutex<remotes::Cache>,
    schedule: Mutex<watch::Schedule>,
    /// When the last round that was reported began.
    newest_rounds: tokio::sync::Mutex<BTreeMap<Repo, Instant>>,
    has_recalled: tokio::sync::OnceCell<()>,
    keeping: tokio::sync::Mutex<()>,
    hurried: tokio::sync::Notify,
}

fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Runs for as long as a server does.
pub async fn attend(handle: Handle) {
    _ = tokio::join!(watch::attend(&handle), issues::attend(&handle));
}
