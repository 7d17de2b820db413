//! What crosses the API for a card's terminals and its editor.
