//! What crosses the API for forgetting a card.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::board::CardId;

/// The ids that will never be on the board again.
#[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
pub struct ForgottenCard {
    pub card_id: CardId,
    pub session_ids: Vec<String>,
    #[schema(required)]
    pub job_id: Option<String>,
}
