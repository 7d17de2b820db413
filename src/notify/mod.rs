//! The ways to reach a person, one file for each. Each makes one attempt, and says whether another may follow.

mod desktop;
mod discord;
mod http;
mod message;
mod ntfy;
mod pushover;
mod slack;
mod webhook;

use std::time::Duration;

pub use self::message::{Item, Message};
use crate::config::notifications::{Channel, ChannelKind};

/// Why a message did not get through. The words are our own, since a library's or a service's may quote a secret.
#[derive(Debug, Clone, PartialEq)]
pub struct Failure {
    pub cause: String,
    pub outlook: Outlook,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Outlook {
    /// The trouble may pass. The service may have named the least time to wait.
    Retry(Option<Duration>),
    /// The same request would fail again.
    Refused,
    /// The address exists no more, and must not be tried again.
    Gone,
}

pub async fn send(channel: &Channel, message: &Message) -> Result<(), Failure> {
    match channel.kind {
        ChannelKind::Ntfy => ntfy::send(channel, message).await,
        ChannelKind::Pushover => pushover::send(channel, message).await,
        ChannelKind::Slack => slack::send(channel, message).await,
        ChannelKind::Discord => discord::send(channel, message).await,
        ChannelKind::Webhook => webhook::send(channel, message).await,
        ChannelKind::Desktop => desktop::send(message).await,
    }
}

impl Failure {
    fn new(cause: impl Into<String>, outlook: Outlook) -> Self {
        Self { cause: cause.into(), outlook }
    }
}
