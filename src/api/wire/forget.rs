//! The types for forgetting a card.
