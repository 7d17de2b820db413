//! What a backend does about a card's terminals and its editor.

use async_trait::async_trait;

#[async_trait]
pub trait Terminals {}
