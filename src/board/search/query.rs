//! Reads a query. Any text is one, since people search as they type and paste what they like.

use jiff::tz::TimeZone;

use super::filter::{Filter, Filters};
use crate::board::observed::Session;
use crate::board::{Card, Settings, Time};

/// Filters count too.
const MAX_TERMS: usize = 32;
/// Any of them opens a phrase and any closes it, as keyboards and languages disagree on which is which.
const QUOTES: [char; 9] = ['"', '“', '”', '„', '«', '»', '＂', '「', '」'];
const COLONS: [char; 2] = [':', '：'];
const KEYS: [(&str, Key); 6] = [
    ("project", Key::Project),
    ("branch", Key::Branch),
    ("file", Key::File),
    ("is", Key::Is),
    ("before", Key::Before),
    ("after", Key::After),
];

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Query {
    /// Each has a letter or a digit, and none is there twice.
    pub terms: Vec<Term>,
    filters: Filters,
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

#[derive(Clone, Copy, PartialEq)]
enum Key {
    Project,
    Branch,
    File,
    Is,
    Before,
    After,
}

/// `-key:"value"`, of which only the value is needed.
struct Piece<'a> {
    excluded: bool,
    key: Option<(&'static str, Key)>,
    value: &'a str,
    /// Until its closing quote is typed, a phrase may end in half a word.
    is_closed: bool,
}

impl Query {
    /// The part of `text` that is read.
    pub fn head(text: &str) -> &str {
        const MAX_CHARS: usize = 1000;
        text.char_indices().nth(MAX_CHARS).map_or(text, |(end, _)| &text[..end])
    }

    pub fn parse(text: &str, now: Time, zone: &TimeZone) -> Self {
        let mut rest = Self::head(text);
        let pieces = std::iter::from_fn(|| Piece::take(&mut rest)).filter(Piece::says_something);
        let mut query = Self::default();
        for piece in pieces.take(MAX_TERMS) {
            match piece.filter(now, zone) {
                Some(filter) => query.filters.add(filter, piece.excluded),
                None => {
                    let term = piece.term();
                    if !query.terms.contains(&term) {
                        query.terms.push(term);
                    }
                }
            }
        }
        query
    }

    /// Whether it has a filter that the board decides, and not the index.
    pub fn has_filters(&self) -> bool {
        self.filters != Filters::default()
    }

    pub fn admits(&self, card: &Card, session: Option<&Session>, settings: &Settings) -> bool {
        self.filters.admit(card, session, settings)
    }
}

impl<'a> Piece<'a> {
    fn take(rest: &mut &'a str) -> Option<Self> {
        let text = Some(rest.trim_start()).filter(|text| !text.is_empty())?;
        // Two dashes start an option of some program, which is a thing to look for.
        let negated = text.strip_prefix('-').filter(|after| !after.starts_with('-'));
        let text = negated.unwrap_or(text);
        let (key, text) = split_key(text).map_or((None, text), |(key, value)| (Some(key), value));
        let (value, after, is_closed) = match text.strip_prefix(QUOTES) {
            Some(open) => open.split_once(QUOTES).map_or((open, "", false), |(inside, after)| (inside, after, true)),
            None => {
                text.split_once(char::is_whitespace).map_or((text, "", false), |(word, after)| (word, after, false))
            }
        };
        *rest = after;
        Some(Self { excluded: negated.is_some(), key, value: value.trim(), is_closed })
    }

    fn says_something(&self) -> bool {
        self.value.contains(char::is_alphanumeric)
    }

    fn filter(&self, now: Time, zone: &TimeZone) -> Option<Filter> {
        match self.key?.1 {
            Key::Project => Some(Filter::project(self.value)),
            Key::Branch => Some(Filter::branch(self.value)),
            Key::Is => Filter::state(self.value),
            Key::Before => Filter::moment(self.value, now, zone).map(Filter::Before),
            Key::After => Filter::moment(self.value, now, zone).map(Filter::After),
            Key::File => None,
        }
    }

    fn term(&self) -> Term {
        let text = match self.key {
            None | Some((_, Key::File)) => self.value.to_owned(),
            Some((name, _)) => format!("{name}:{}", self.value),
        };
        let is_file = self.key.is_some_and(|(_, key)| key == Key::File);
        Term { text, exact: self.is_closed, excluded: self.excluded, is_file }
    }
}

/// `file::open` and `file:///etc/hosts` are things to look for, and have no key.
fn split_key(text: &str) -> Option<((&'static str, Key), &str)> {
    let (word, value) = text.split_once(COLONS)?;
    let key = KEYS.into_iter().find(|(name, _)| name.eq_ignore_ascii_case(word))?;
    (!value.starts_with(':') && !value.starts_with("//")).then_some((key, value))
}
