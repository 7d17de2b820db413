//! How full a conversation's context window is.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::Prices;
use crate::board::Card;

const STANDARD_WINDOW: u32 = 200_000;
const LARGE_WINDOW: u32 = 1_000_000;

/// What the transcript shows.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub struct Context {
    pub tokens: u32,
    pub compacted: bool,
    /// Whether the large window was asked for. Older versions do not write that down.
    pub asked_for_large: Option<bool>,
    /// The longest prompt that the present model has taken.
    pub peak: u32,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct ContextUse {
    /// The prompt of the last request, without subagents.
    pub tokens: u32,
    /// Null if the transcript does not show which size it has.
    #[schema(required)]
    pub window: Option<u32>,
    /// There has been no request since a compaction, so `tokens` is only what that left of the conversation.
    pub compacted: bool,
}

impl ContextUse {
    pub fn of(card: &Card, prices: &Prices) -> Option<Self> {
        let Context { tokens, compacted, asked_for_large, peak } = card.facts.context?;
        let price = card.facts.model.as_deref().and_then(|model| prices.of(model));
        let listed = price.and_then(|price| price.context_window);
        let usual = listed.or(price.and(asked_for_large).map(|_| STANDARD_WINDOW));
        let is_large = asked_for_large == Some(true) || (price.is_some() && peak > usual.unwrap_or(STANDARD_WINDOW));
        let window = if is_large { usual.max(Some(LARGE_WINDOW)) } else { usual };
        Some(Self { tokens, window: window.filter(|window| peak <= *window), compacted })
    }
}
