//! A machine's side of notifications.

mod courier;
mod results;
mod typing;
mod watch;

use std::path::Path;
use std::sync::{LazyLock, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use async_trait::async_trait;
use jiff::SignedDuration;

pub(super) use self::results::warnings;
pub(super) use self::watch::attend;
use super::setup::text_entry;
use super::{Handle, aside, now};
use crate::api::backend::Notifications;
use crate::api::link_address;
use crate::api::wire::notifications::{Channel, NewChannel, NotificationChange, NotificationSettings};
use crate::board::CardId;
use crate::board::notice::{Due, Notifier, Rules};
use crate::board::text::folder_name;
use crate::config::{Config, notifications};
use crate::engine::notes::{keep, recall};
use crate::error::{Error, ErrorKind, Result};
use crate::notify::{self, Item, Message};

#[async_trait]
impl Notifications for Handle {
    async fn notifications(&self) -> Result<NotificationSettings> {
        let settings = self.config().await?.notifications;
        let shown = |time: Duration| format!("{:#}", SignedDuration::try_from(time).unwrap_or_default());
        Ok(NotificationSettings {
            grace: shown(settings.grace),
            merge_within: shown(settings.merge_within),
            shortest_turn: shown(settings.shortest_turn),
            quiet_hours: settings.quiet_hours.map(|hours| hours.to_string()),
            time_zone: settings.time_zone.and_then(|zone| zone.iana_name().map(str::to_owned)),
            titles_only: settings.titles_only,
            pull_requests: settings.pull_requests.iter().copied().collect(),
            channels: results::channels(self).await?,
        })
    }

    async fn change_notifications(&self, change: NotificationChange) -> Result<NotificationSettings> {
        let NotificationChange {
            grace,
            merge_within,
            shortest_turn,
            quiet_hours,
            time_zone,
            titles_only,
            pull_requests,
        } = change;
        let entries = [
            text_entry("grace", grace),
            text_entry("merge_within", merge_within),
            text_entry("shortest_turn", shortest_turn),
            text_entry("quiet_hours", quiet_hours),
            text_entry("time_zone", time_zone),
            titles_only.map(|only| ("titles_only", only.then(|| true.into()))),
            pull_requests.map(|events| ("pull_requests", Some(events.iter().map(|event| event.name()).collect()))),
        ];
        let file = self.places.config_file.clone();
        self.change_files(move || notifications::change(&file, entries.into_iter().flatten().collect())).await?;
        self.notifications().await
    }

    async fn add_channel(&self, NewChannel { kind, name, mut values }: NewChannel) -> Result<Channel> {
        let name = name.as_deref().map(str::trim).filter(|name| !name.is_empty()).unwrap_or(kind.name()).to_owned();
        let given = kind.fields().into_iter().map(|field| text_entry(field.key, values.remove(field.key)));
        let entries = [("kind", Some(kind.name().into()))].into_iter().chain(given.flatten()).collect();
        if !values.is_empty() {
            let keys: Vec<_> = kind.fields().iter().map(|field| field.key).collect();
            let hint =
                if keys.is_empty() { "It takes none.".to_owned() } else { format!("It takes {}.", keys.join(", ")) };
            return Err(Error::new(ErrorKind::Invalid, format!("A value is not one that {} takes", kind.name()), hint));
        }
        let (file, added) = (self.places.config_file.clone(), name.clone());
        self.change_files(move || notifications::add_channel(&file, &added, entries)).await?;
        described(self, &name).await
    }

    async fn remove_channel(&self, name: String) -> Result<Channel> {
        let (channel, file) = (described(self, &name).await?, self.places.config_file.clone());
        self.change_files(move || notifications::remove_channel(&file, &name)).await?;
        results::show(self).await;
        Ok(channel)
    }

    async fn test_channel(&self, name: String) -> Result<Channel> {
        let channel = self.config().await?.notifications.channels.remove(&name).ok_or_else(no_such_channel)?;
        let message = Message::test(new_id(), now(), address(self).await.as_deref());
        results::record(self, &name, &channel, &notify::send(&channel, &message).await).await?;
        described(self, &name).await
    }

    fn look(&self, viewer: u64, card: Option<CardId>) {
        notifier().look(viewer, card, now());
    }
}

/// Shared by the watch, the couriers and the live sockets. None holds it for longer than a look.
fn notifier() -> MutexGuard<'static, Notifier> {
    static NOTIFIER: LazyLock<Mutex<Notifier>> = LazyLock::new(Mutex::default);
    NOTIFIER.lock().unwrap_or_else(PoisonError::into_inner)
}

fn rules(config: &Config) -> Rules {
    let settings = &config.notifications;
    let silent = config.projects.iter().filter(|project| project.muted || project.hidden);
    Rules {
        grace: settings.grace,
        merge_within: settings.merge_within,
        shortest_turn: settings.shortest_turn,
        is_quiet: settings.quiet_hours.is_some_and(|hours| hours.contain(now(), &settings.zone())),
        pull_requests: settings.pull_requests.clone(),
        muted_projects: silent.map(|project| project.path.display().to_string()).collect(),
    }
}

fn compose(id: String, dues: &[Due], config: &Config, address: Option<&str>) -> Message {
    let item = |due: &Due| {
        let name = |path: &str| config.project(Path::new(path)).name.unwrap_or_else(|| folder_name(path).to_owned());
        let project = due.wait.project.as_deref().map(name);
        Item::new(&due.wait, project.as_deref(), address, config.notifications.titles_only)
    };
    let at = dues.iter().map(|due| due.wait.since).max().unwrap_or_default();
    Message::new(id, at, dues.iter().map(item).collect(), address)
}

/// `None` with no server, which only a test can meet.
async fn address(handle: &Handle) -> Option<String> {
    let places = handle.places.clone();
    aside(move || Ok(link_address(&places))).await.ok()?
}

fn new_id() -> String {
    format!("msg_{}", uuid::Uuid::new_v4().simple())
}

async fn described(handle: &Handle, name: &str) -> Result<Channel> {
    results::channels(handle).await?.into_iter().find(|channel| channel.name == name).ok_or_else(no_such_channel)
}

fn no_such_channel() -> Error {
    Error::new(ErrorKind::NotFound, "There is no channel of that name", "`andon notify list` shows them.")
}
