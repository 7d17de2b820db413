//! What a backend does about notifications.

use async_trait::async_trait;

#[async_trait]
pub trait Notifications {}
