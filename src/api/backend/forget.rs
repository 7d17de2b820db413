//! What a backend does about forgetting a card.

pub trait Forget {}
