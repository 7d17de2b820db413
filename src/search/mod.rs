//! Full-text search over transcripts. tantivy holds the postings, and we score from them, by session.
//!
//! The index holds no text, only where each passage is. It is a folder of pieces that never change. Each says which
//! stretches of which transcripts it covers, so there is no list to keep in step: what a lost piece covered is simply
//! read again.

mod backlog;
mod catalog;
mod index;
mod inverter;
mod matching;
mod needle;
mod piece;
mod piece_file;
mod ranking;
mod segment;
mod snippets;
mod span;
#[cfg(test)]
mod tests;
mod words;

pub use backlog::{Backlog, Label, Pace, Wanted};
pub use index::Index;
pub use ranking::{Matches, recency_boost};
pub use snippets::Snippet;
pub use span::Unit;
