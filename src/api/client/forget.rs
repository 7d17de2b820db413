//! Calls for forgetting a card.
