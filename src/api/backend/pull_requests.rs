//! What a backend does about reading, opening and merging pull requests.

use async_trait::async_trait;

#[async_trait]
pub trait PullRequests {}
