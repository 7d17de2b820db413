//! Reads JSON one named field at a time. A field of the wrong type loses only itself, and a field that is not asked
//! for, such as a secret, is never decoded.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::fmt;

use serde::de::Visitor;
use serde::{Deserialize, Deserializer};

use super::problems::{ProblemKind, Problems};
use super::skim::Json;
use crate::board::Time;

const MAX_NAME_BYTES: usize = 4096;

/// A value that has not been decoded. `None` if it is missing or null.
pub type Raw<'a> = Option<Json<'a>>;

impl Problems {
    pub fn value<'a, T: Deserialize<'a>>(&mut self, name: &str, raw: Raw<'a>) -> Option<T> {
        self.checked(name, serde_json::from_str(raw?.get()).ok())
    }

    /// Also `None` if it is empty.
    pub fn text<'a>(&mut self, name: &str, raw: Raw<'a>) -> Option<Cow<'a, str>> {
        self.checked(name, text(raw?)).filter(|text| !text.is_empty())
    }

    /// A path or a branch.
    pub fn name<'a>(&mut self, name: &str, raw: Raw<'a>) -> Option<Cow<'a, str>> {
        let text = self.text(name, raw)?;
        self.checked(name, Some(text).filter(|text| text.len() <= MAX_NAME_BYTES))
    }

    pub fn flag(&mut self, name: &str, raw: Raw) -> bool {
        self.value(name, raw).unwrap_or(false)
    }

    /// Either RFC 3339 text, or milliseconds since 1970.
    pub fn time(&mut self, name: &str, raw: Raw) -> Option<Time> {
        let raw = raw?;
        let millis = || raw.get().parse::<f64>().ok().map(|millis| Time::from_millis(millis as i64));
        self.checked(name, text(raw).and_then(|text| Time::parse(&text)).or_else(millis))
    }

    /// Counts a value that could not be read.
    pub fn checked<T>(&mut self, name: &str, value: Option<T>) -> Option<T> {
        if value.is_none() {
            self.note(ProblemKind::WrongType, name);
        }
        value
    }
}

/// Decodes a JSON string. Cut output leaves half of a surrogate pair, which serde_json accepts only as bytes.
pub fn text(raw: Json<'_>) -> Option<Cow<'_, str>> {
    let inner = raw.get().strip_prefix('"')?.strip_suffix('"')?;
    if memchr::memchr(b'\\', inner.as_bytes()).is_none() {
        return Some(Cow::Borrowed(inner));
    }
    serde_json::Deserializer::from_str(raw.get()).deserialize_bytes(LossyText).ok().map(Cow::Owned)
}

/// `String::from_utf8_lossy`, several times as quick on text that is sound.
pub fn utf8(bytes: &[u8]) -> Cow<'_, str> {
    simdutf8::basic::from_utf8(bytes).map_or_else(|_| String::from_utf8_lossy(bytes), Cow::Borrowed)
}

struct LossyText;

impl Visitor<'_> for LossyText {
    type Value = String;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("a string")
    }

    fn visit_bytes<E>(self, bytes: &[u8]) -> Result<String, E> {
        Ok(utf8(bytes).into_owned())
    }
}

/// A small JSON object, read by name.
#[derive(Default, Deserialize)]
pub struct Object<'a>(#[serde(borrow)] BTreeMap<Cow<'a, str>, Raw<'a>>);

impl<'a> Object<'a> {
    pub fn parse(json: &'a str) -> Option<Self> {
        serde_json::from_str(json).ok()
    }

    pub fn raw(&self, name: &str) -> Raw<'a> {
        self.0.get(name).copied().flatten()
    }

    pub fn get<T: Deserialize<'a>>(&self, name: &str, problems: &mut Problems) -> Option<T> {
        problems.value(name, self.raw(name))
    }

    pub fn text(&self, name: &str, problems: &mut Problems) -> Option<String> {
        problems.text(name, self.raw(name)).map(Cow::into_owned)
    }

    pub fn time(&self, name: &str, problems: &mut Problems) -> Option<Time> {
        problems.time(name, self.raw(name))
    }

    /// An empty one if it is missing.
    pub fn object(&self, name: &str, problems: &mut Problems) -> Self {
        self.get(name, problems).unwrap_or_default()
    }

    /// The items of an array that are objects.
    pub fn objects(&self, name: &str, problems: &mut Problems) -> Vec<Self> {
        let items: Vec<Raw> = self.get(name, problems).unwrap_or_default();
        items.into_iter().filter_map(|item| problems.value(name, item)).collect()
    }

    /// One of a fixed set of words. Any other is counted, and gives `None`.
    pub fn word<T: Copy>(&self, name: &str, known: &[(&str, T)], problems: &mut Problems) -> Option<T> {
        let word = self.text(name, problems)?;
        let found = known.iter().find(|(known, _)| known.eq_ignore_ascii_case(word.trim()));
        if found.is_none() {
            problems.note(ProblemKind::UnknownState, &format!("{name}: {word}"));
        }
        found.map(|(_, value)| *value)
    }

    pub fn entries(&self) -> impl Iterator<Item = (&str, Raw<'a>)> {
        self.0.iter().map(|(name, raw)| (name.as_ref(), *raw))
    }

    /// `known` holds the names, with white space between them.
    pub fn note_unknown_fields(&self, known: &str, problems: &mut Problems) {
        for name in self.0.keys().filter(|name| !known.split_whitespace().any(|known| known == *name)) {
            problems.note(ProblemKind::UnknownField, name);
        }
    }
}
