//! What a backend does about forgetting a card.

use async_trait::async_trait;

use crate::api::wire::forget::ForgottenCard;
use crate::board::Request;
use crate::error::Result;

#[async_trait]
pub trait Forget {
    async fn forget(&self, card: String, request: Request) -> Result<ForgottenCard>;
}
