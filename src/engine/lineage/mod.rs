//! The engine's side of forks and checkpoints.

use async_trait::async_trait;

use super::Handle;
use crate::api::backend::Lineage;

#[async_trait]
impl Lineage for Handle {}
