//! A machine's side of gates.

use async_trait::async_trait;

use super::Handle;
use crate::api::backend::Gates;

#[async_trait]
impl Gates for Handle {}

/// Runs for as long as a server does.
pub async fn attend(_handle: Handle) {}
