//! What a search asks for, and where it finds it.

mod place;
mod query;

pub use place::{Place, PlaceKind};
pub use query::{Query, Term};
