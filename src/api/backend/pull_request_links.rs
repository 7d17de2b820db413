//! What a backend does about which pull requests a card has.

use async_trait::async_trait;

use crate::api::wire::Card;
use crate::api::wire::pull_requests::PullRequestName;
use crate::board::Request;
use crate::error::Result;

#[async_trait]
pub trait PullRequestLinks {
    async fn link_pull_request(&self, card: String, name: PullRequestName, request: Request) -> Result<Card>;
    async fn dismiss_pull_request(&self, card: String, name: PullRequestName, request: Request) -> Result<Card>;
}
