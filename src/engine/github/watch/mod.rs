//! Asks GitHub about the board's pull requests, one round after another.

use crate::engine::Handle;

pub async fn attend(_handle: &Handle) {}

#[async_trait::async_trait]
impl crate::api::backend::GitHub for Handle {}
