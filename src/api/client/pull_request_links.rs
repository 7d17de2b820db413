//! Calls for which pull requests a card has.
