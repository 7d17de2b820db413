//! Calls for asks and their answers.

use super::Client;
use crate::api::wire::Card;
use crate::board::ask::{Answer, Ask};
use crate::error::Result;

impl Client {
    pub async fn asks(&self) -> Result<Vec<Ask>> {
        self.get("/api/asks", ()).await
    }

    /// `id` holds only letters, digits and an underscore.
    pub async fn answer(&self, id: &str, answer: &Answer) -> Result<Card> {
        self.post(format!("/api/asks/{id}/answer"), answer).await
    }
}
