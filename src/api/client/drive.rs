//! Calls for starting, steering and stopping work.

use axum::http::Method;

use super::{Client, card_path};
use crate::api::wire::Card;
use crate::api::wire::drive::{Command, Delivery, Image, NewCard, NewPrompt};
use crate::error::Result;

impl Client {
    pub async fn create(&self, new: &NewCard) -> Result<Card> {
        self.post("/api/cards".to_owned(), new).await
    }

    pub async fn command(&self, card: &str, command: Command) -> Result<Card> {
        self.post(card_path(card, "/commands")?, &command).await
    }

    pub async fn send_prompt(&self, card: &str, prompt: &NewPrompt) -> Result<Delivery> {
        self.post(card_path(card, "/prompts")?, prompt).await
    }

    pub async fn add_image(&self, bytes: Vec<u8>) -> Result<Image> {
        self.call(Method::POST, "/api/images".to_owned(), bytes).await
    }
}
