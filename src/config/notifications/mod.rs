//! `[notifications]` in `config.toml`.

mod channel;
mod table;

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::time::Duration;

use jiff::SignedDuration;
use jiff::tz::TimeZone;
use serde::Deserialize;
use toml::Spanned;
use toml_edit::Item;

use self::channel::RawChannel;
pub use self::channel::{Channel, ChannelKind, Field, Secret};
use self::table::Table;
use super::edit::{self, Entry};
use super::file::{Mistake, checked};
use crate::board::github::Event;
use crate::board::notice::QuietHours;
use crate::error::{Error, ErrorKind};

const MAX_CHANNELS: usize = 20;
const LONGEST_TIME: Duration = Duration::from_hours(24);

#[derive(Debug, Clone, PartialEq)]
pub struct Notifications {
    pub grace: Duration,
    pub merge_within: Duration,
    pub shortest_turn: Duration,
    pub quiet_hours: Option<QuietHours>,
    /// Without it, the machine's own.
    pub time_zone: Option<TimeZone>,
    pub titles_only: bool,
    pub pull_requests: BTreeSet<Event>,
    pub channels: BTreeMap<String, Channel>,
}

pub(super) type RawNotifications = Table<RawSection>;

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct RawSection {
    grace: Option<Spanned<String>>,
    merge_within: Option<Spanned<String>>,
    shortest_turn: Option<Spanned<String>>,
    quiet_hours: Option<Spanned<String>>,
    time_zone: Option<Spanned<String>>,
    titles_only: bool,
    pull_requests: Option<Spanned<Vec<String>>>,
    channels: Table<BTreeMap<Spanned<String>, Table<RawChannel>>>,
}

impl Default for Notifications {
    fn default() -> Self {
        Self {
            grace: Duration::from_secs(30),
            merge_within: Duration::from_secs(10),
            shortest_turn: Duration::from_mins(1),
            quiet_hours: None,
            time_zone: None,
            titles_only: false,
            pull_requests: Event::ALL.into(),
            channels: BTreeMap::new(),
        }
    }
}

impl Notifications {
    pub(super) fn new(Table(raw): RawNotifications) -> Result<Self, Mistake> {
        let (usual, Table(channels)) = (Self::default(), raw.channels);
        if let Some(name) = channels.keys().nth(MAX_CHANNELS) {
            return Err((name.span().start, format!("there are more than {MAX_CHANNELS} channels")));
        }
        let hours = |text: &String| match text.trim().to_lowercase().as_str() {
            "" | "none" | "off" => Ok(None),
            hours => hours.parse().map(Some).map_err(|cause| format!("quiet_hours {cause}")),
        };
        let zone = |name: &String| {
            let unknown = "time_zone is not one that this machine knows, such as \"Europe/Paris\"";
            TimeZone::get(name.trim()).map(Some).map_err(|_| unknown.to_owned())
        };
        let events = |names: &Vec<String>| names.iter().map(|name| name.parse()).collect::<Result<_, _>>().map(Some);
        let channel =
            |(name, Table(raw)): (Spanned<String>, _)| Ok((name.get_ref().clone(), Channel::new(&name, raw)?));
        Ok(Self {
            grace: time("grace", raw.grace)?.unwrap_or(usual.grace),
            merge_within: time("merge_within", raw.merge_within)?.unwrap_or(usual.merge_within),
            shortest_turn: time("shortest_turn", raw.shortest_turn)?.unwrap_or(usual.shortest_turn),
            quiet_hours: checked(raw.quiet_hours, hours)?,
            time_zone: checked(raw.time_zone, zone)?,
            titles_only: raw.titles_only,
            pull_requests: checked(raw.pull_requests, events)?.unwrap_or(usual.pull_requests),
            channels: channels.into_iter().map(channel).collect::<Result<_, Mistake>>()?,
        })
    }

    pub fn zone(&self) -> TimeZone {
        self.time_zone.clone().unwrap_or_else(TimeZone::system)
    }

    pub fn holds_secrets(&self) -> bool {
        self.channels.values().any(|channel| channel.kind != ChannelKind::Desktop)
    }
}

fn time(key: &str, value: Option<Spanned<String>>) -> Result<Option<Duration>, Mistake> {
    checked(value, |text| {
        let parsed = match text.trim() {
            "0" => Some(SignedDuration::ZERO),
            text => text.to_lowercase().parse().ok(),
        };
        let time = parsed.and_then(|time| Duration::try_from(time).ok()).filter(|time| *time <= LONGEST_TIME);
        time.map(Some).ok_or_else(|| format!("{key} must be a time of at most 24 hours, such as \"30s\" or \"2m\""))
    })
}

pub fn change(file: &Path, entries: Vec<Entry>) -> Result<(), Error> {
    edit::edit(file, |document, _| {
        if let Some(section) = inner(document.as_item_mut(), "notifications").as_table_like_mut() {
            edit::set(section, entries);
        }
    })
}

/// Leaves a channel of that name alone, since its secrets may be written down nowhere else.
pub fn add_channel(file: &Path, name: &str, entries: Vec<Entry>) -> Result<(), Error> {
    let mut is_taken = false;
    edit::edit(file, |document, _| {
        let channels = inner(inner(document.as_item_mut(), "notifications"), "channels");
        is_taken = channels.get(name).is_some();
        if let Some(channel) = inner(channels, name).as_table_like_mut().filter(|_| !is_taken) {
            edit::set(channel, entries);
        }
    })?;
    if is_taken {
        let hint = "Give this one another name, or remove that one first.";
        return Err(Error::new(ErrorKind::Conflict, format!("There is already a channel named {name}"), hint));
    }
    Ok(())
}

pub fn remove_channel(file: &Path, name: &str) -> Result<(), Error> {
    edit::edit(file, |document, _| {
        let channels = inner(inner(document.as_item_mut(), "notifications"), "channels");
        channels.as_table_like_mut().map(|channels| channels.remove(name));
    })
}

/// The table under a key, which is made if it is missing, in the style of the one around it.
pub(super) fn inner<'a>(outer: &'a mut Item, key: &str) -> &'a mut Item {
    let mut table = toml_edit::Table::new();
    table.set_implicit(true);
    let empty = if outer.is_table() { Item::Table(table) } else { toml_edit::value(table.into_inline_table()) };
    outer[key].or_insert(empty)
}
