//! What a person reads of a pull request, and does to it.

use crate::api::backend::PullRequests;
use crate::engine::Handle;

#[async_trait::async_trait]
impl PullRequests for Handle {}
