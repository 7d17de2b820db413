//! Links a pull request to a card by hand.

use crate::api::backend::PullRequestLinks;
use crate::engine::Handle;

#[async_trait::async_trait]
impl PullRequestLinks for Handle {}
