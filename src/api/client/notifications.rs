//! Calls for notifications.

use axum::http::Method;
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};

use super::Client;
use crate::api::wire::notifications::{Channel, NewChannel, NotificationChange, NotificationSettings};
use crate::error::Result;

impl Client {
    pub async fn notifications(&self) -> Result<NotificationSettings> {
        self.get("/api/notifications", ()).await
    }

    pub async fn change_notifications(&self, change: &NotificationChange) -> Result<NotificationSettings> {
        self.post("/api/notifications".to_owned(), change).await
    }

    pub async fn add_channel(&self, new: &NewChannel) -> Result<Channel> {
        self.post("/api/notifications/channels".to_owned(), new).await
    }

    pub async fn remove_channel(&self, name: &str) -> Result<Channel> {
        self.call(Method::DELETE, channel_path(name, ""), Vec::new()).await
    }

    pub async fn test_channel(&self, name: &str) -> Result<Channel> {
        self.call(Method::POST, channel_path(name, "/test"), Vec::new()).await
    }
}

fn channel_path(name: &str, rest: &str) -> String {
    format!("/api/notifications/channels/{}{rest}", utf8_percent_encode(name, NON_ALPHANUMERIC))
}
