//! What a backend does about starting, steering and stopping work.

use async_trait::async_trait;
use axum::body::Bytes;

use crate::api::wire::Card;
use crate::api::wire::drive::{Command, Delivery, Image, NewCard, NewPrompt};
use crate::board::Request;
use crate::error::Result;

#[async_trait]
pub trait Drive {
    async fn create(&self, new: NewCard, request: Request) -> Result<Card>;
    async fn command(&self, card: String, command: Command, request: Request) -> Result<Card>;
    async fn send(&self, card: String, prompt: NewPrompt, request: Request) -> Result<Delivery>;
    async fn add_image(&self, bytes: Bytes) -> Result<Image>;
    async fn image(&self, id: String) -> Result<(&'static str, Bytes)>;
}
