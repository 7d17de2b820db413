//! What a backend does about asks and their answers.

use async_trait::async_trait;

use crate::api::wire::Card;
use crate::board::Request;
use crate::board::ask::{Answer, Ask};
use crate::error::Result;

#[async_trait]
pub trait Asks {
    /// Oldest first.
    async fn asks(&self) -> Result<Vec<Ask>>;
    /// Succeeds only once the session's hook has taken this very answer.
    async fn answer(&self, ask: String, answer: Answer, request: Request) -> Result<Card>;
}
