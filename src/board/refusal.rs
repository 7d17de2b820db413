//! Why the board will not do something, and why something that it began did not work.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::CardId;

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Refusal {
    NoSuchCard(String),
    /// The reference, and the ids and titles of some cards that it fits.
    Ambiguous(String, Vec<(CardId, String)>),
    /// No card has the name, and these have its words in their titles.
    OnlyAlike(String, Vec<(CardId, String)>),
    /// The request would be wrong for any card.
    Invalid(Setback),
    /// The request does not fit the card as it is now.
    NotNow(Setback),
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct Setback {
    pub message: String,
    /// What to do about it.
    pub hint: String,
}

impl Setback {
    pub fn new(message: impl Into<String>, hint: impl Into<String>) -> Self {
        Self { message: message.into(), hint: hint.into() }
    }
}

impl Refusal {
    pub(super) fn invalid(message: impl Into<String>, hint: impl Into<String>) -> Self {
        Self::Invalid(Setback::new(message, hint))
    }

    pub(super) fn not_now(message: impl Into<String>, hint: impl Into<String>) -> Self {
        Self::NotNow(Setback::new(message, hint))
    }
}
