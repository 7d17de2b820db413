//! What a backend does about paired devices.

use async_trait::async_trait;

#[async_trait]
pub trait Devices {}
