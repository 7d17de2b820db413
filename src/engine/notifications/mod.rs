//! A machine's side of notifications.

use async_trait::async_trait;

use super::Handle;
use crate::api::backend::Notifications;

#[async_trait]
impl Notifications for Handle {}

/// Runs for as long as a server does.
pub async fn attend(_handle: Handle) {}
