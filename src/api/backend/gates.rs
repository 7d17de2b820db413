//! What a backend does about gates.

use async_trait::async_trait;

#[async_trait]
pub trait Gates {}
