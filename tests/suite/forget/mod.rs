//! Forgetting a card.
