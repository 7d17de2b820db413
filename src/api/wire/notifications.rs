//! What crosses the API for notifications. A channel's values go in, and never come out.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::board::Time;
use crate::board::github::Event;
use crate::config::notifications::ChannelKind;

#[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
pub struct NotificationSettings {
    /// How long a card waits before anyone is told, such as `30s`.
    pub grace: String,
    /// Notices that would be closer together than this become one.
    pub merge_within: String,
    /// The plain end of a shorter turn is no news.
    pub shortest_turn: String,
    /// Such as `22:00-07:00`.
    #[schema(required)]
    pub quiet_hours: Option<String>,
    /// That of the quiet hours. Null stands for the machine's own.
    #[schema(required)]
    pub time_zone: Option<String>,
    pub titles_only: bool,
    /// What a person is told about pull requests.
    pub pull_requests: Vec<Event>,
    pub channels: Vec<Channel>,
}

/// What is left out stays as it is. Empty text gives the default back.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct NotificationChange {
    pub grace: Option<String>,
    pub merge_within: Option<String>,
    pub shortest_turn: Option<String>,
    pub quiet_hours: Option<String>,
    pub time_zone: Option<String>,
    pub titles_only: Option<bool>,
    pub pull_requests: Option<Vec<Event>>,
}

#[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
pub struct Channel {
    pub name: String,
    pub kind: ChannelKind,
    /// Null if nothing has been sent since it was set up.
    #[schema(required)]
    pub last: Option<ChannelResult>,
}

/// How a channel's last attempt went.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct ChannelResult {
    pub at: Time,
    /// Null if it got through.
    #[schema(required)]
    pub error: Option<String>,
    /// How many attempts in a row have failed.
    pub failures: u32,
    /// The service said that the address is gone. Nothing more is sent until a test succeeds.
    pub stopped: bool,
}

#[derive(Clone, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct NewChannel {
    pub kind: ChannelKind,
    /// Without it, the kind's.
    pub name: Option<String>,
    /// Of `url`, `topic`, `token`, `user` and `secret`, those that the kind takes.
    #[serde(default)]
    pub values: BTreeMap<String, String>,
}

/// A notice for a browser to show. Each tab gets it, with the same id.
#[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
pub struct Notice {
    pub id: String,
    pub title: String,
    pub body: String,
    /// Where on the page a click leads.
    pub path: String,
}
