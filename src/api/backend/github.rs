//! What a backend does about the connection to GitHub.

use async_trait::async_trait;

#[async_trait]
pub trait GitHub {}
