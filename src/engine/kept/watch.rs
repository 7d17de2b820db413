//! When a server copies. With nothing due it holds no timer.

use std::sync::Arc;
use std::time::Duration;

use tokio::sync::broadcast::Receiver;
use tokio::time::{Instant, sleep_until};

use super::plan;
use crate::board::Change;
use crate::config::LOCAL;
use crate::engine::{Engine, Handle};
use crate::error::Result;
use crate::host::memory;

/// Changes are gathered for this long, so that a burst of rows becomes one frame.
const GATHER: Duration = Duration::from_millis(1500);
/// How often a backlog asks whether the first index is done.
const INDEXING_POLL: Duration = Duration::from_millis(500);

/// Runs for as long as a server does.
pub async fn attend(handle: Handle) {
    _ = run(&handle).await;
}

async fn run(handle: &Handle) -> Result<()> {
    let subscribe = |engine: &Engine| (engine.sources.new_follower(), engine.reconfigured.subscribe());
    let (follower, mut reconfigured) = handle.read(subscribe).await?;
    // Until then a session may lack the card that says whether its project is kept.
    while !handle.read(|engine| engine.state.has_read(LOCAL)).await? {
        follower.wait().await;
    }
    // Search has said by then whether it has a first index to make.
    tokio::time::sleep(GATHER).await;
    follower.take();
    let mut keeper = handle.keeper.lock().await;
    keeper.review_all(handle).await?;
    let wake = keeper.wake.clone();
    drop(keeper);

    let (mut gather_until, mut has_worked_off_backlog) = (None::<Instant>, false);
    let mut card_changes = None::<Receiver<Arc<Change>>>;
    loop {
        let mut keeper = handle.keeper.lock().await;
        if gather_until.take_if(|until| *until <= Instant::now()).is_some() {
            keeper.changed(follower.take().into_iter().filter(|(machine, _)| machine == LOCAL).map(|(_, id)| id));
        }
        keeper.queue_what_is_due();
        let is_backlog = keeper.live.is_empty() && keeper.pending() > 0;
        let must_wait = is_backlog && handle.read(|engine| engine.status().indexing.is_some()).await?;
        if !must_wait {
            keeper.step(handle).await?;
            has_worked_off_backlog |= is_backlog;
        }
        if keeper.pending() == 0 || must_wait {
            keeper.publish(handle).await;
        }
        if keeper.pending() == 0 && std::mem::take(&mut has_worked_off_backlog) {
            memory::return_free_pages();
        }
        let go_on =
            (keeper.pending() > 0).then(|| Instant::now() + if must_wait { INDEXING_POLL } else { Duration::ZERO });
        let due = [go_on, gather_until, keeper.next_due()].into_iter().flatten().min();
        // Only while a pin could win a session its place.
        match keeper.left_out.is_empty() {
            true => card_changes = None,
            false => _ = card_changes.get_or_insert_with(|| handle.changes.subscribe()),
        }
        drop(keeper);

        tokio::select! {
            biased;
            () = follower.wait(), if gather_until.is_none() => gather_until = Some(Instant::now() + GATHER),
            Ok(()) = reconfigured.changed() => {
                let mut keeper = handle.keeper.lock().await;
                if handle.read(plan::policy).await? != keeper.policy {
                    keeper.review_all(handle).await?;
                }
            }
            Some(pinned) = next_pinned(&mut card_changes) => {
                let mut keeper = handle.keeper.lock().await;
                let left_out: Vec<String> = pinned.into_iter().filter(|id| keeper.left_out.contains(id)).collect();
                if !left_out.is_empty() {
                    keeper.changed(left_out.into_iter());
                }
            }
            () = wake.notified() => {}
            () = until(due) => {}
        }
    }
}

/// The sessions of the pinned cards in the next change.
async fn next_pinned(changes: &mut Option<Receiver<Arc<Change>>>) -> Option<Vec<String>> {
    let change = changes.as_mut()?.recv().await.unwrap_or_default();
    let pinned = change.cards.iter().filter(|card| card.pinned() && card.machine == LOCAL);
    Some(pinned.flat_map(|card| card.links.session_ids()).map(str::to_owned).collect())
}

async fn until(due: Option<Instant>) {
    match due {
        Some(due) if due <= Instant::now() => {}
        Some(due) => sleep_until(due).await,
        None => std::future::pending().await,
    }
}
