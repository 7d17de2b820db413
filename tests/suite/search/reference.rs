//! The ranking as `docs/search.md` states it, with no index and no thought for speed.

use std::collections::BTreeMap;

use unicode_normalization::UnicodeNormalization;

pub const TITLE: f64 = 4.0;
pub const PROMPT: f64 = 3.0;
pub const REPLY: f64 = 2.0;
pub const OTHER: f64 = 1.0;
const K1: f64 = 1.2;
const B: f64 = 0.4;

#[derive(Default)]
pub struct Unit {
    pub age_in_days: f64,
    texts: Vec<Text>,
}

struct Text {
    weight: f64,
    words: Vec<Word>,
}

/// It stands from one place up to another. A run with humps is there as its parts, and again whole.
struct Word {
    text: String,
    from: usize,
    to: usize,
}

#[derive(Debug, Clone, Copy)]
pub enum Term<'a> {
    Plain(&'a str),
    Quoted(&'a str),
    Without(&'a str),
}

impl Unit {
    pub fn add(&mut self, weight: f64, text: &str) {
        self.texts.push(Text { weight, words: split(text) });
    }

    fn length(&self) -> f64 {
        self.texts.iter().map(|text| length(&text.words) as f64).sum()
    }

    fn frequency(&self, term: Term) -> f64 {
        let (Term::Plain(text) | Term::Quoted(text) | Term::Without(text)) = term;
        let (wanted, allows_prefix) = (split(text), matches!(term, Term::Plain(_)));
        let in_text = |Text { weight, words }: &Text| {
            weight * (0..length(words)).map(|place| share(words, place, &wanted, 0, allows_prefix)).sum::<f64>()
        };
        self.texts.iter().map(in_text).sum()
    }
}

fn length(words: &[Word]) -> usize {
    words.last().map_or(0, |word| word.to)
}

/// 1 if the rest of what is wanted stands at this place, and a half if its last word is only begun.
fn share(words: &[Word], place: usize, wanted: &[Word], done: usize, allows_prefix: bool) -> f64 {
    let mut best = if done == length(wanted) { 1.0 } else { 0.0 };
    for next in wanted.iter().filter(|next| next.from == done) {
        for word in words.iter().filter(|word| word.from == place && word.text.starts_with(&next.text)) {
            if word.text == next.text {
                best = share(words, word.to, wanted, next.to, allows_prefix).max(best);
            } else if allows_prefix && next.to == length(wanted) && next.text.chars().count() >= 3 {
                best = f64::max(0.5, best);
            }
        }
    }
    best
}

fn split(text: &str) -> Vec<Word> {
    let mut spaced = String::new();
    for c in text.nfd().filter(|c| !('\u{300}'..='\u{36f}').contains(c)) {
        match c {
            '\u{3040}'..='\u{30ff}' | '\u{4e00}'..='\u{9fff}' => spaced.extend([' ', c, ' ']),
            _ if c.is_alphanumeric() => spaced.push(c),
            _ => spaced.push(' '),
        }
    }
    let mut words = Vec::new();
    for run in spaced.split_whitespace() {
        let (letters, start) = (run.chars().collect::<Vec<_>>(), length(&words));
        for (part, from) in letters.chunk_by(|a, b| !(a.is_lowercase() && b.is_uppercase())).zip(start..) {
            words.push(Word { text: String::from_iter(part).to_lowercase(), from, to: from + 1 });
        }
        if length(&words) > start + 1 {
            words.push(Word { text: run.to_lowercase(), from: start, to: length(&words) });
        }
    }
    words
}

/// The score of each unit that matches.
pub fn scores<'a>(units: &'a BTreeMap<String, Unit>, terms: &[Term]) -> BTreeMap<&'a str, f64> {
    let count = units.len() as f64;
    let mean_length = units.values().map(Unit::length).sum::<f64>() / count;
    let mut sums: BTreeMap<&str, f64> = units.keys().map(|name| (name.as_str(), 0.0)).collect();
    for term in terms {
        let tfs: BTreeMap<&str, f64> = units.iter().map(|(name, unit)| (&**name, unit.frequency(*term))).collect();
        let df = tfs.values().filter(|tf| **tf > 0.0).count() as f64;
        let idf = (1.0 + (count - df + 0.5) / (df + 0.5)).ln();
        sums.retain(|name, sum| {
            let unit = &units[*name];
            let (tf, boost) = (tfs[name], 1.0 + 2.0 * (1.0 - unit.age_in_days / 30.0).max(0.0));
            *sum += boost * idf * tf * (K1 + 1.0) / (tf + K1 * (1.0 - B + B * unit.length() / mean_length));
            (tf == 0.0) == matches!(term, Term::Without(_))
        });
    }
    sums
}
