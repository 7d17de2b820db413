//! Reads a query. Any text is one.

use jiff::tz::TimeZone;

use crate::board::observed::Session;
use crate::board::{Card, Settings, Time};

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Query {
    pub terms: Vec<Term>,
}

/// Something that the index is asked for.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Term {
    /// As it was typed, without its quotes, its minus or its `file:`.
    pub text: String,
    /// It stood in quotes, so its last word is no prefix.
    pub exact: bool,
    pub excluded: bool,
    /// It must be in the path of a file that a tool read or wrote.
    pub is_file: bool,
}

impl Query {
    pub fn parse(text: &str, _now: Time, _zone: &TimeZone) -> Self {
        Self { terms: text.split_whitespace().map(|word| Term { text: word.to_owned(), ..Term::default() }).collect() }
    }

    /// Whether it has a filter that the board decides, and not the index.
    pub fn has_filters(&self) -> bool {
        false
    }

    pub fn admits(&self, _card: &Card, _session: Option<&Session>, _settings: &Settings) -> bool {
        true
    }
}
