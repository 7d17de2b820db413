//! What a backend does about which pull requests a card has.

use async_trait::async_trait;

#[async_trait]
pub trait PullRequestLinks {}
