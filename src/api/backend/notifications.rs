//! What a backend does about notifications.

use async_trait::async_trait;

use crate::api::wire::notifications::{Channel, NewChannel, NotificationChange, NotificationSettings};
use crate::board::CardId;
use crate::error::Result;

#[async_trait]
pub trait Notifications {
    async fn notifications(&self) -> Result<NotificationSettings>;
    async fn change_notifications(&self, change: NotificationChange) -> Result<NotificationSettings>;
    async fn add_channel(&self, new: NewChannel) -> Result<Channel>;
    async fn remove_channel(&self, name: String) -> Result<Channel>;
    async fn test_channel(&self, name: String) -> Result<Channel>;
    /// A live socket says which card a person is looking at.
    fn look(&self, viewer: u64, card: Option<CardId>);
}
