//! A task for each channel, which sends one message at a time and tries again. So no channel waits for another.

use std::collections::BTreeMap;
use std::time::Duration;

use tokio::sync::mpsc::{self, UnboundedReceiver, UnboundedSender};
use tokio::time::sleep;

use super::{address, compose, new_id, notifier, results, rules};
use crate::board::notice::Due;
use crate::config::notifications::Notifications;
use crate::engine::Handle;
use crate::error::Result;
use crate::notify::{self, Failure, Outlook};

/// Slack takes one message a second.
const SPACING: Duration = Duration::from_secs(1);
/// Pushover allows no sooner, and ntfy gives one request back in this time.
const FIRST_PAUSE: Duration = Duration::from_secs(5);
const LONGEST_PAUSE: Duration = Duration::from_mins(2);
const LONGEST_RETRY_AFTER: Duration = Duration::from_hours(24);
/// About an hour's worth.
const MAX_ATTEMPTS: u32 = 35;

#[derive(Default)]
pub struct Couriers(BTreeMap<String, UnboundedSender<Vec<Due>>>);

impl Couriers {
    pub fn dispatch(&mut self, handle: &Handle, settings: &Notifications, dues: &[Due]) {
        self.0.retain(|name, _| settings.channels.contains_key(name));
        for name in settings.channels.keys() {
            let start = || {
                let (sender, inbox) = mpsc::unbounded_channel();
                tokio::spawn(carry(handle.clone(), name.clone(), inbox));
                sender
            };
            _ = self.0.entry(name.clone()).or_insert_with(start).send(dues.to_vec());
        }
    }
}

async fn carry(handle: Handle, name: String, mut inbox: UnboundedReceiver<Vec<Due>>) {
    while let Some(mut dues) = inbox.recv().await {
        // What piled up behind a slow message goes out as one.
        while let Ok(more) = inbox.try_recv() {
            dues.extend(more);
        }
        _ = deliver(&handle, &name, dues).await;
        sleep(SPACING).await;
    }
}

async fn deliver(handle: &Handle, name: &str, mut dues: Vec<Due>) -> Result<()> {
    let (id, mut attempts) = (new_id(), 0);
    while attempts < MAX_ATTEMPTS {
        let config = handle.config().await?;
        let rules = rules(&config);
        dues.retain(|due| notifier().still_waits(due, &rules));
        let Some(channel) = config.notifications.channels.get(name) else { break };
        if dues.is_empty() || results::is_stopped(handle, name).await? {
            break;
        }
        if rules.is_quiet {
            sleep(FIRST_PAUSE).await;
            continue;
        }
        let outcome =
            notify::send(channel, &compose(id.clone(), &dues, &config, address(handle).await.as_deref())).await;
        if let Err(error) = results::record(handle, name, channel, &outcome).await {
            tracing::warn!("{error}");
        }
        let Err(Failure { outlook: Outlook::Retry(asked), .. }) = outcome else { break };
        sleep(pause(attempts, asked)).await;
        attempts += 1;
    }
    Ok(())
}

fn pause(earlier_retries: u32, asked: Option<Duration>) -> Duration {
    let usual = FIRST_PAUSE.saturating_mul(2u32.saturating_pow(earlier_retries)).min(LONGEST_PAUSE);
    usual.max(asked.unwrap_or_default().min(LONGEST_RETRY_AFTER))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn pauses_grow_from_five_seconds_and_are_never_shorter_than_the_service_asks() {
        let seconds = |retries, asked: Option<u64>| pause(retries, asked.map(Duration::from_secs)).as_secs();
        assert_eq!([0, 1, 2, 5, 34].map(|retries| seconds(retries, None)), [5, 10, 20, 120, 120]);
        assert_eq!([seconds(0, Some(0)), seconds(0, Some(600)), seconds(0, Some(u64::MAX))], [5, 600, 86_400]);
    }
}
