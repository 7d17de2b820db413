//! Calls for a card's changes, and cleaning up after it.
