//! The engine's side of starting, steering and stopping work.

use async_trait::async_trait;
use axum::body::Bytes;

use crate::api::wire::Card;
use crate::api::wire::drive::{Command, Delivery, Image, NewCard, NewPrompt};
use crate::board::Request;
use crate::error::Result;

use super::Handle;
use crate::api::backend::Drive;

#[async_trait]
impl Drive for Handle {
    async fn create(&self, new: NewCard, request: Request) -> Result<Card> {
        todo!()
    }
    async fn command(&self, card: String, command: Command, request: Request) -> Result<Card> {
        todo!()
    }
    async fn send(&self, card: String, prompt: NewPrompt, request: Request) -> Result<Delivery> {
        todo!()
    }
    async fn add_image(&self, bytes: Bytes) -> Result<Image> {
        todo!()
    }
    async fn image(&self, id: String) -> Result<(&'static str, Bytes)> {
        todo!()
    }
}

/// Follows launches and sends queued prompts for as long as the engine runs.
pub(super) async fn attend(handle: Handle) {}

/// An edit, which may start or resume the card if it is a move to In Progress.
pub(super) async fn edit(handle: &Handle, card: String, edit: crate::board::Edit, request: Request) -> Result<Card> {
    let card = handle.find(card).await?.id.clone();
    let acted = handle.act(crate::board::Action::Edited { card, edit, request }).await?;
    handle.show(&acted.card).await
}
