//! Calls for a card's terminals and its editor.
