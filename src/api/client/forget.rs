//! Calls for forgetting a card.

use super::{Client, card_path};
use crate::api::wire::forget::ForgottenCard;
use crate::error::Result;

impl Client {
    pub async fn forget(&self, card: &str) -> Result<ForgottenCard> {
        self.patient()?.post(card_path(card, "/forget")?, &()).await
    }
}
