//! Calls for one entry of a conversation, and for its images.

use axum::body::Bytes;
use axum::http::Method;
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};

use super::{Client, card_path};
use crate::board::conversation::{Entry, EntryImage};
use crate::error::Result;

impl Client {
    pub async fn entry(&self, card: &str, entry: &str, agent: Option<&str>) -> Result<Entry> {
        self.get(&entry_path(card, entry)?, [("agent", agent)]).await
    }

    pub async fn entry_images(&self, card: &str, entry: &str, agent: Option<&str>) -> Result<Vec<EntryImage>> {
        self.get(&format!("{}/images", entry_path(card, entry)?), [("agent", agent)]).await
    }

    /// One that was stored for a prompt.
    pub async fn image(&self, id: &str) -> Result<Bytes> {
        self.send(Method::GET, format!("/api/images/{}", utf8_percent_encode(id, NON_ALPHANUMERIC)), Vec::new()).await
    }
}

fn entry_path(card: &str, entry: &str) -> Result<String> {
    card_path(card, &format!("/conversation/{}", utf8_percent_encode(entry, NON_ALPHANUMERIC)))
}
