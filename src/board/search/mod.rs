//! What a search asks for, and where it finds it.

mod filter;
mod place;
mod query;
#[cfg(test)]
mod tests;

pub use place::{Place, PlaceKind};
pub use query::{Query, Term};
