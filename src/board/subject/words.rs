//! Cuts text into the words that say what it is about.

use std::sync::LazyLock;

use rustc_hash::FxHashSet;
use xxhash_rust::xxh3::xxh3_64;

const STEM_CHARS: usize = 6;

/// A hash of a word's stem. Two words that share one only make a change of subject less likely.
pub type Word = u16;

/// In order.
pub struct Phrases(Vec<&'static str>);

pub struct Lexicon {
    pub verbs: Phrases,
    pub crafts: Phrases,
    pub tweaks: Phrases,
    pub faults: Phrases,
    pub lead_ins: Phrases,
    pub approvals: Phrases,
    pub wrap_ups: Phrases,
    pub back_references: Phrases,
    pub pointers: Phrases,
    pub announcements: Phrases,
    pub hints: Phrases,
    pub padding: Phrases,
    pub articles: Phrases,
    pub joints: Phrases,
    common: FxHashSet<u64>,
}

pub static LEXICON: LazyLock<Lexicon> = LazyLock::new(|| {
    let general = ["common", "verbs", "tweaks", "faults", "lead-ins", "approvals", "wrap-ups", "back-references"];
    let mut common = FxHashSet::default();
    for phrase in general.into_iter().flat_map(|name| Phrases::named(name).0) {
        for_each_stem(phrase, |stem| _ = common.insert(stem));
    }
    Lexicon {
        verbs: Phrases::named("verbs"),
        crafts: Phrases::named("crafts"),
        tweaks: Phrases::named("tweaks"),
        faults: Phrases::named("faults"),
        lead_ins: Phrases::named("lead-ins"),
        approvals: Phrases::named("approvals"),
        wrap_ups: Phrases::named("wrap-ups"),
        back_references: Phrases::named("back-references"),
        pointers: Phrases::named("pointers"),
        announcements: Phrases::named("announcements"),
        hints: Phrases::named("hints"),
        padding: Phrases::named("padding"),
        articles: Phrases::named("articles"),
        joints: Phrases::named("joints"),
        common,
    }
});

impl Phrases {
    fn named(name: &str) -> Self {
        let from_heading =
            include_str!("phrases.txt").lines().skip_while(|line| !line.starts_with(&format!("[{name}]")));
        let lines = from_heading.skip(1).take_while(|line| !line.is_empty());
        let mut phrases: Vec<_> = lines.flat_map(|line| line.split(", ")).collect();
        phrases.sort_unstable();
        Self(phrases)
    }

    /// What follows the longest of them that `text` begins with.
    pub fn strip<'a>(&self, text: &'a str) -> Option<&'a str> {
        let first = text.chars().next().map(plain)?;
        let from = self.0.partition_point(|phrase| phrase.chars().next() < Some(first));
        let alike = self.0[from..].iter().take_while(|phrase| phrase.starts_with(first));
        alike.filter_map(|phrase| after(text, phrase)).min_by_key(|rest| rest.len())
    }

    pub fn has(&self, text: &str) -> bool {
        self.strip(text) == Some("")
    }

    /// Whether one of them begins at any of the first `words` words.
    pub fn occur_in(&self, text: &str, words: usize) -> bool {
        let starts = std::iter::successors(Some(text), |rest| Some(rest.split_once(char::is_whitespace)?.1));
        starts.take(words).any(|rest| self.strip(rest).is_some())
    }
}

fn plain(c: char) -> char {
    match c {
        '’' => '\'',
        _ if c.is_ascii() => c.to_ascii_lowercase(),
        _ => c.to_lowercase().next().unwrap_or(c),
    }
}

/// `None` unless `text` begins with the phrase, in whole words.
fn after<'a>(text: &'a str, phrase: &str) -> Option<&'a str> {
    let mut chars = text.chars();
    let begins = phrase.chars().all(|expected| chars.next().map(plain) == Some(expected));
    let rest = chars.as_str();
    let goes_on = |c: char| c.is_alphanumeric() || matches!(c, '\'' | '’' | '_' | '/');
    let is_joined = || rest.strip_prefix(['-', '.']).unwrap_or(rest).starts_with(goes_on);
    (begins && !is_joined()).then_some(rest)
}

/// Each once, in order, without those that any piece of work may use.
pub fn telling(text: &str) -> Vec<Word> {
    let (common, mut words) = (&LEXICON.common, Vec::new());
    for_each_stem(text, |stem| {
        if !common.contains(&stem) && !words.contains(&(stem as Word)) {
            words.push(stem as Word);
        }
    });
    words
}

pub fn shared(words: &[Word], with: &[Word]) -> usize {
    words.iter().filter(|word| with.contains(word)).count()
}

/// Identifiers count in their parts. Chinese and Japanese have no spaces, so each pair of characters is a word there.
fn for_each_stem(text: &str, mut take: impl FnMut(u64)) {
    let (mut word, mut last) = (String::new(), ' ');
    for c in text.chars().chain([' ']) {
        let is_letter = (c.is_alphabetic() && !is_unspaced(c)) || (matches!(c, '\'' | '’') && !word.is_empty());
        if !word.is_empty() && (!is_letter || (c.is_uppercase() && last.is_lowercase())) {
            stem(&word).into_iter().for_each(|stem| take(xxh3_64(stem.as_bytes())));
            word.clear();
        }
        if is_letter {
            word.push(plain(c));
        } else if carries_meaning(c) && carries_meaning(last) {
            take(xxh3_64(&(u64::from(last) << 32 | u64::from(c)).to_le_bytes()));
        }
        last = c;
    }
}

fn is_unspaced(c: char) -> bool {
    matches!(c, '\u{3040}'..='\u{30ff}' | '\u{3400}'..='\u{9fff}')
}

/// Hiragana mostly spells grammar.
fn carries_meaning(c: char) -> bool {
    is_unspaced(c) && c >= '\u{30a0}'
}

fn stem(word: &str) -> Option<&str> {
    let word = word.strip_suffix("'s").unwrap_or(word).trim_end_matches('\'');
    let without = |word: &str, endings: &[&str]| {
        endings.iter().find_map(|ending| word.strip_suffix(ending).map(str::len).filter(|length| *length >= 3))
    };
    let singular = if word.ends_with("ss") { word } else { &word[..without(word, &["s"]).unwrap_or(word.len())] };
    let stem = &singular[..without(singular, &["ing", "ion", "ied", "ed", "ie", "e", "y"]).unwrap_or(singular.len())];
    let end = stem.char_indices().nth(STEM_CHARS).map_or(stem.len(), |(at, _)| at);
    (word.len() >= 3).then(|| &stem[..end])
}
