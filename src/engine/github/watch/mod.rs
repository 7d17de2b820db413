//! Asks GitHub about the board's pull requests, one round after another.

mod plan;
mod round;
mod schedule;

use std::collections::BTreeMap;
use std::time::Duration;

use futures_util::StreamExt;
use tokio::sync::broadcast::Receiver;
use tokio::sync::broadcast::error::RecvError;

pub use self::plan::plan;
pub use self::schedule::Schedule;
use super::gateway::{self, Asker};
use super::locked;
use crate::board::Change;
use crate::engine::{Handle, now};
use crate::error::Result;

/// A busy board is looked over no more often than this.
const SETTLE: Duration = Duration::from_secs(1);
/// A changed remote or login shows within this time.
const LONGEST_SLEEP: Duration = Duration::from_mins(1);
const ROUNDS_AT_ONCE: usize = 4;

pub async fn attend(handle: &Handle) -> Result<()> {
    handle.wait_for_scan_of(|source| !source.mounted).await?;
    loop {
        let changes = handle.changes.subscribe();
        let mut sleep = LONGEST_SLEEP;
        for (repo, wants) in plan(handle, Asker::Background).await?.repos {
            let pause = gateway::polling_pause(handle, repo.host());
            match locked(&handle.github.schedule).begin_if_due(&repo, wants, pause, now()) {
                Err(wait) => sleep = sleep.min(wait),
                Ok(wants) => {
                    let handle = handle.clone();
                    tokio::spawn(async move {
                        round::run(&handle, Asker::Background, &repo, &wants).await;
                        locked(&handle.github.schedule).end(&repo);
                        handle.github.hurried.notify_one();
                    });
                }
            }
        }
        tokio::select! {
            () = tokio::time::sleep(sleep) => {}
            () = handle.github.hurried.notified() => tokio::time::sleep(SETTLE / 4).await,
            () = touches_github(changes) => tokio::time::sleep(SETTLE).await,
        }
    }
}

async fn touches_github(mut changes: Receiver<std::sync::Arc<Change>>) {
    loop {
        match changes.recv().await {
            Ok(change) if change.cards.iter().all(|card| !plan::is_wanted(card, now())) => {}
            Ok(_) | Err(RecvError::Lagged(_) | RecvError::Closed) => return,
        }
    }
}

/// Asks about everything now, and then about what the answers brought to light.
pub async fn refresh(handle: &Handle) -> Result<()> {
    let mut asked = BTreeMap::<_, plan::Wants>::new();
    // A fork names its parent, the parent names a pull request, and that is then read.
    for pass in 0..3 {
        let mut repos = plan(handle, if pass == 0 { Asker::Person } else { Asker::Background }).await?.repos;
        for (repo, wants) in &mut repos {
            let asked = asked.entry(repo.clone()).or_default();
            wants.retain(|item, _| !asked.has(item));
            asked.extend(wants.clone());
        }
        let rounds = futures_util::stream::iter(repos.into_iter().filter(|(_, wants)| !wants.is_empty()));
        let run = |(repo, wants)| async move { round::run(handle, Asker::Person, &repo, &wants).await };
        Box::pin(rounds.for_each_concurrent(ROUNDS_AT_ONCE, run)).await;
    }
    Ok(())
}
