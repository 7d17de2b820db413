//! Calls for which pull requests a card has.

use super::{Client, card_path};
use crate::api::wire::Card;
use crate::api::wire::pull_requests::PullRequestName;
use crate::error::Result;

impl Client {
    pub async fn link_pull_request(&self, card: &str, name: &PullRequestName) -> Result<Card> {
        self.patient()?.post(card_path(card, "/pull-request/link")?, name).await
    }

    pub async fn dismiss_pull_request(&self, card: &str, name: &PullRequestName) -> Result<Card> {
        self.post(card_path(card, "/pull-request/dismiss")?, name).await
    }
}
