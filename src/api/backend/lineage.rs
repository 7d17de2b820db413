//! What a backend does about forks and checkpoints.

use async_trait::async_trait;

#[async_trait]
pub trait Lineage {}
