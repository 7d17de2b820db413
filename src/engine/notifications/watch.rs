//! Shows each change of a card to the notifier, and hands on the notices that fall due.

use std::sync::Arc;
use std::time::Duration;

use tokio::sync::broadcast::Receiver;
use tokio::sync::broadcast::error::{RecvError, TryRecvError};
use tokio::time::MissedTickBehavior;

use super::courier::Couriers;
use super::{compose, keep, new_id, notifier, recall, results, rules, typing};
use crate::api::wire::LiveMessage;
use crate::api::wire::notifications::Notice;
use crate::board::notice::{Due, Owed};
use crate::board::{Change, Time};
use crate::config::Config;
use crate::engine::{Engine, Handle, now};
use crate::error::Result;
use crate::notify::Message;

const OWED_FILE: &str = "notices-owed.json";
/// Only while a notice is owed. It goes by the wall clock, so it is right after the machine has slept, too.
const TICK: Duration = Duration::from_millis(500);

struct Watch {
    handle: Handle,
    changes: Receiver<Arc<Change>>,
    couriers: Couriers,
    /// What the file says.
    kept: Owed,
}

/// Runs for as long as a server does.
pub fn attend(handle: Handle) -> impl Future<Output = ()> {
    let started_at = now();
    async move { _ = run(handle, started_at).await }
}

async fn run(handle: Handle, started_at: Time) -> Result<()> {
    results::show(&handle).await;
    // Until then a card shows its stored state, and the step from that to the truth is no news.
    handle.wait_for_scan_of(|_| true).await?;
    let kept: Owed = recall(&handle.places.data_dir.join(OWED_FILE)).await;
    notifier().start(started_at, kept.clone());
    let mut watch = Watch { changes: handle.changes.subscribe(), couriers: Couriers::default(), kept, handle };
    watch.survey().await?;
    let mut ticks = tokio::time::interval(TICK);
    ticks.set_missed_tick_behavior(MissedTickBehavior::Delay);
    loop {
        let has_work = !(watch.kept.is_empty() && notifier().owed().is_empty());
        tokio::select! {
            change = watch.changes.recv() => match change {
                Ok(change) => observe(&change),
                Err(RecvError::Lagged(_)) => watch.survey().await?,
                Err(RecvError::Closed) => return Ok(()),
            },
            _ = ticks.tick(), if has_work => watch.tick().await?,
        }
    }
}

fn observe(change: &Change) {
    let (mut notifier, now) = (notifier(), now());
    if change.import.is_some() {
        change.merged.iter().for_each(|(dropped, kept)| notifier.hand_over(dropped, kept));
    }
    change.cards.iter().for_each(|card| notifier.observe(card, now));
    change.removed.iter().for_each(|card| notifier.forget(card));
}

impl Watch {
    /// Starts afresh from the whole board.
    async fn survey(&mut self) -> Result<()> {
        let look = |engine: &Engine| (engine.state.cards().cloned().collect::<Vec<_>>(), engine.changes.subscribe());
        let cards;
        (cards, self.changes) = self.handle.read(look).await?;
        let (mut notifier, now) = (notifier(), now());
        notifier.forget_all_but(&cards.iter().map(|card| &card.id).collect());
        cards.iter().for_each(|card| notifier.observe(card, now));
        Ok(())
    }

    async fn tick(&mut self) -> Result<()> {
        let config = self.handle.config().await?;
        let (rules, at) = (rules(&config), now());
        let due = notifier().due(&rules, at);
        for (card, typed_at) in typing::last_keys(&self.handle, due).await {
            notifier().typed(&card, typed_at);
        }
        // An answer may have come while tmux was asked.
        loop {
            match self.changes.try_recv() {
                Ok(change) => observe(&change),
                Err(TryRecvError::Lagged(_)) => self.survey().await?,
                Err(TryRecvError::Empty | TryRecvError::Closed) => break,
            }
        }
        let dues = notifier().take(&rules, at);
        // Before anything is sent, so that a kill can lose a notice but never repeat one.
        let owed = notifier().owed();
        if owed != self.kept {
            let file = self.handle.places.data_dir.join(OWED_FILE);
            if keep(&file, &owed).await.is_err() {
                _ = tokio::fs::remove_file(file).await;
            }
            self.kept = owed;
        }
        if !dues.is_empty() {
            self.couriers.dispatch(&self.handle, &config.notifications, &dues);
            self.tell_browsers(&dues, &config).await?;
        }
        Ok(())
    }

    async fn tell_browsers(&self, dues: &[Due], config: &Config) -> Result<()> {
        let Message { id, title, body, url, .. } = compose(new_id(), dues, config, Some(""));
        let notice = Notice { id, title, body, path: url.unwrap_or_default() };
        self.handle.read(|engine| engine.publish(|| LiveMessage::Notice { notice })).await
    }
}
