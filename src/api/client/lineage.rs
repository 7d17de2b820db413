//! Calls for forks and checkpoints.

use axum::http::Method;

use super::{Client, card_path};
use crate::api::wire::Card;
use crate::api::wire::lineage::{NewCheckpoint, NewFork};
use crate::error::Result;

impl Client {
    pub async fn fork(&self, card: &str, fork: &NewFork) -> Result<Card> {
        self.patient()?.post(card_path(card, "/forks")?, fork).await
    }

    pub async fn checkpoint(&self, card: &str, checkpoint: &NewCheckpoint) -> Result<Card> {
        self.post(card_path(card, "/checkpoints")?, checkpoint).await
    }

    pub async fn undo_checkpoint(&self, card: &str) -> Result<Card> {
        self.call(Method::POST, card_path(card, "/checkpoints/undo")?, Vec::new()).await
    }
}
