//! How each channel last fared. It is on the disk, so that commands can tell with no server running.

use std::collections::BTreeMap;
use std::hash::{Hash, Hasher};
use std::time::Duration;

use serde::{Deserialize, Serialize};
use tokio::sync::Mutex;
use xxhash_rust::xxh3::Xxh3;

use super::{keep, recall};
use crate::api::wire::Warning;
use crate::api::wire::notifications::{self as wire, ChannelResult};
use crate::config::notifications::Channel;
use crate::engine::{Handle, now};
use crate::error::Result;
use crate::notify::{Failure, Outlook};

const FILE: &str = "notices-sent.json";
/// Trouble that may pass gets a banner only once it has failed this often in a row.
const PATIENCE: u32 = 3;
/// While a banner shows, since the config may be put right by hand.
const RECHECK: Duration = Duration::from_secs(2);

static WRITING: Mutex<()> = Mutex::const_new(());
static RECHECKING: Mutex<()> = Mutex::const_new(());

#[derive(Serialize, Deserialize)]
struct Record {
    /// A result says nothing about a channel whose values have changed since.
    values: u64,
    was_refused: bool,
    last: ChannelResult,
}

fn fingerprint(channel: &Channel) -> u64 {
    let mut hasher = Xxh3::new();
    channel.hash(&mut hasher);
    hasher.finish()
}

async fn records(handle: &Handle, channels: &BTreeMap<String, Channel>) -> BTreeMap<String, Record> {
    let mut records: BTreeMap<String, Record> = recall(&handle.places.data_dir.join(FILE)).await;
    records.retain(|name, record| channels.get(name).map(fingerprint) == Some(record.values));
    records
}

async fn current_records(handle: &Handle) -> Result<BTreeMap<String, Record>> {
    Ok(records(handle, &handle.config().await?.notifications.channels).await)
}

pub async fn channels(handle: &Handle) -> Result<Vec<wire::Channel>> {
    let channels = handle.config().await?.notifications.channels;
    let mut records = records(handle, &channels).await;
    let describe = |(name, channel): (String, Channel)| {
        let last = records.remove(&name).map(|record| record.last);
        wire::Channel { name, kind: channel.kind, last }
    };
    Ok(channels.into_iter().map(describe).collect())
}

pub async fn is_stopped(handle: &Handle, name: &str) -> Result<bool> {
    Ok(current_records(handle).await?.get(name).is_some_and(|record| record.last.stopped))
}

pub async fn record(
    handle: &Handle,
    name: &str,
    channel: &Channel,
    outcome: &std::result::Result<(), Failure>,
) -> Result<()> {
    let turn = WRITING.lock().await;
    let (mut records, failure) = (current_records(handle).await?, outcome.as_ref().err());
    let earlier = records.get(name).map_or(0, |record| record.last.failures);
    let outlook = failure.map(|failure| failure.outlook);
    let last = ChannelResult {
        at: now(),
        error: failure.map(|failure| failure.cause.clone()),
        failures: if failure.is_some() { earlier + 1 } else { 0 },
        stopped: outlook == Some(Outlook::Gone),
    };
    let was_refused = matches!(outlook, Some(Outlook::Refused | Outlook::Gone));
    records.insert(name.to_owned(), Record { values: fingerprint(channel), was_refused, last });
    keep(&handle.places.data_dir.join(FILE), &records).await?;
    drop(turn);
    show(handle).await;
    Ok(())
}

pub async fn warnings(handle: &Handle) -> Result<Vec<Warning>> {
    let warning = |(name, Record { was_refused, last, .. }): (String, Record)| {
        let cause = last.error.filter(|_| was_refused || last.failures >= PATIENCE)?;
        let pause = if last.stopped { " Nothing more is sent to it until a test succeeds." } else { "" };
        Some(Warning {
            message: format!("Notifications do not reach the channel {name}. {cause}"),
            hint: format!("Try `andon notify test {name}`, or remove it and add it again.{pause}"),
        })
    };
    Ok(current_records(handle).await?.into_iter().filter_map(warning).collect())
}

/// Brings the page's banners up to date, and keeps them so for as long as there are any.
pub async fn show(handle: &Handle) {
    if let (true, Ok(turn)) = (shows_any(handle).await, RECHECKING.try_lock()) {
        let handle = handle.clone();
        tokio::spawn(async move {
            while shows_any(&handle).await {
                tokio::time::sleep(RECHECK).await;
            }
            drop(turn);
        });
    }
}

async fn shows_any(handle: &Handle) -> bool {
    let _turn = WRITING.lock().await;
    let warnings = warnings(handle).await.unwrap_or_default();
    let has_any = !warnings.is_empty();
    handle.warn("notifications", warnings).await;
    has_any
}
