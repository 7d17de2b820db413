//! Keeps each project's issues in Backlog.

use crate::engine::Handle;

pub async fn attend(_handle: &Handle) {}
