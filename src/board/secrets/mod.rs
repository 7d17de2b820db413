//! Masks what is likely a secret, in text that is about to leave the board. `docs/export.md` lists the kinds.

mod assignments;
mod keys;
mod shapes;
#[cfg(test)]
mod tests;

use std::collections::HashSet;
use std::ops::Range;

use regex::Regex;
use serde_json::Value;
use xxhash_rust::xxh3::xxh3_64;

use super::text::printable;

pub const MASK: &str = "[masked]";

#[derive(Debug, Default)]
pub struct Masker {
    is_off: bool,
    /// A hash of each secret.
    found: HashSet<u64>,
}

impl Masker {
    /// One that only makes text printable.
    pub fn off() -> Self {
        Self { is_off: true, ..Self::default() }
    }

    /// How many different secrets it has masked.
    pub fn count(&self) -> usize {
        self.found.len()
    }

    /// The text is made printable first, since a colour code may sit in the middle of a secret.
    pub fn text(&mut self, text: &str) -> String {
        let text = printable(text);
        let secrets = if self.is_off { Vec::new() } else { find(&text) };
        if secrets.is_empty() {
            return text;
        }
        let (mut masked, mut at) = (String::with_capacity(text.len()), 0);
        for secret in secrets {
            masked.extend([&text[at..secret.start], MASK]);
            at = secret.end;
            self.found.insert(xxh3_64(text[secret].as_bytes()));
        }
        masked + &text[at..]
    }

    /// The value of a JSON field. Its strings are masked as they read, without their escapes.
    pub fn field(&mut self, name: &str, value: Value) -> Value {
        match value {
            Value::String(text) => {
                let masked = self.text(&text);
                if self.is_off || masked.contains(MASK) || !assignments::is_secret_field(name, &masked) {
                    return masked.into();
                }
                self.found.insert(xxh3_64(masked.as_bytes()));
                MASK.into()
            }
            Value::Array(items) => items.into_iter().map(|item| self.field(name, item)).collect(),
            Value::Object(fields) => {
                fields.into_iter().map(|(name, value)| (self.text(&name), self.field(&name, value))).collect()
            }
            other => other,
        }
    }
}

/// In order, and with no overlap.
fn find(text: &str) -> Vec<Range<usize>> {
    let mut all = [keys::find(text), shapes::find(text), assignments::find(text)].concat();
    all.sort_by_key(|range| range.start);
    all.dedup_by(|next, kept| {
        let overlaps = next.start <= kept.end;
        if overlaps {
            kept.end = kept.end.max(next.end);
        }
        overlaps
    });
    all
}

fn pattern(source: &str) -> Regex {
    Regex::new(source).expect("the pattern is valid")
}

fn has_digit_and_letter(text: &str) -> bool {
    text.contains(|c: char| c.is_ascii_digit()) && text.contains(|c: char| c.is_ascii_alphabetic())
}

fn has_both_cases(text: &str) -> bool {
    text.contains(|c: char| c.is_ascii_lowercase()) && text.contains(|c: char| c.is_ascii_uppercase())
}

/// As opposed to a name that is made of words.
fn looks_random(text: &str) -> bool {
    let is_noise = |run: &str| run.len() >= 28 || (run.len() >= 14 && has_digit_and_letter(run));
    text.split(|c: char| !c.is_ascii_alphanumeric()).any(is_noise)
        || (text.len() >= 20 && has_digit_and_letter(text) && has_both_cases(text))
}

/// Such as `$TOKEN`, `{password}` or `<your key>`.
fn is_placeholder(text: &str) -> bool {
    let is_variable = |name: &str| {
        name.starts_with(['{', '('])
            || (!has_both_cases(name) && name.chars().all(|c| c.is_ascii_alphanumeric() || "_-/:.".contains(c)))
    };
    text.strip_prefix('$').is_some_and(is_variable)
        || ["{", "<", "#{", "%(", "%s", MASK].iter().any(|start| text.starts_with(start))
        || text.chars().all(|c| "*.…".contains(c))
}
