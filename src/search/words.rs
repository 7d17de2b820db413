//! Splits text into words, the same way for the index, a query and a snippet.
//!
//! A run of letters and digits is cut at its camelCase humps, and then also counts whole. In a script that is written
//! without spaces, each character is a word, so that any stretch of it is found as a phrase.

use std::ops::Range;

use unicode_normalization::char::{decompose_compatible, is_combining_mark};

/// A longer run is a hash or a blob. It is one word, of which this much counts.
const MAX_RUN_BYTES: usize = 64;
/// Follows the text of a whole in the index. It sorts before every character of a word.
const WHOLE_SIGN: u8 = 1;

#[derive(Debug, Clone, PartialEq)]
pub struct Word {
    pub bytes: Range<usize>,
    pub position: u32,
    pub shape: Shape,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Shape {
    /// How many positions it covers. A whole covers those of its parts.
    pub parts: u8,
    /// For a whole, the length of its first part. Else 0.
    pub first_part_bytes: u8,
}

impl Shape {
    const PLAIN: Self = Self { parts: 1, first_part_bytes: 0 };

    pub fn is_whole(self) -> bool {
        self.parts > 1
    }

    /// Turns a word's text into its term in the index.
    pub fn append_to(self, text: &mut String) {
        if self.is_whole() {
            text.extend([WHOLE_SIGN, self.parts, self.first_part_bytes].map(char::from));
        }
    }

    pub fn split_from(term: &[u8]) -> (&[u8], Self) {
        match *term {
            [ref text @ .., WHOLE_SIGN, parts, first_part_bytes] => (text, Self { parts, first_part_bytes }),
            _ => (term, Self::PLAIN),
        }
    }

    /// The first term after those of a word and its wholes.
    pub fn bound_after(text: &str) -> Vec<u8> {
        [text.as_bytes(), &[WHOLE_SIGN + 1]].concat()
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Class {
    Gap,
    Upper,
    Lower,
    /// A digit, or a letter without case.
    Caseless,
    Unspaced,
    Mark,
}

pub struct Words<'a> {
    text: &'a str,
    at: usize,
    position: u32,
    /// Where the parts of the present run end, last first.
    cuts: Vec<usize>,
    whole: Option<Word>,
}

impl<'a> Words<'a> {
    pub fn new(text: &'a str) -> Self {
        Self { text, at: 0, position: 0, cuts: Vec::new(), whole: None }
    }

    /// The words so far, without wholes.
    pub fn count(&self) -> u32 {
        self.position
    }

    /// Puts the next word's folded text in `folded`. A whole comes after its parts.
    #[inline]
    pub fn next(&mut self, folded: &mut String) -> Option<Word> {
        folded.clear();
        if self.whole.is_some() {
            return Some(self.next_in_run(folded));
        }
        let bytes = self.text.as_bytes();
        loop {
            self.at += bytes[self.at..].iter().position(|byte| byte.is_ascii_alphanumeric() || !byte.is_ascii())?;
            let rest = &bytes[self.at..];
            let plain = rest.iter().take_while(|byte| byte.is_ascii_lowercase() || byte.is_ascii_digit()).count();
            if rest.get(plain).is_none_or(|next| next.is_ascii() && !next.is_ascii_uppercase()) {
                folded.push_str(&self.text[self.at..self.at + plain.min(MAX_RUN_BYTES)]);
                return Some(self.step_to(self.at + plain));
            }
            if let Some(word) = self.begin_run(folded) {
                return Some(word);
            }
        }
    }

    fn step_to(&mut self, end: usize) -> Word {
        let word = Word { bytes: self.at..end, position: self.position, shape: Shape::PLAIN };
        (self.at, self.position) = (end, self.position + 1);
        word
    }

    /// `None`, after a step, if no word starts here.
    fn begin_run(&mut self, folded: &mut String) -> Option<Word> {
        let start = self.at;
        let first = self.text[start..].chars().next()?;
        if matches!(class(first), Class::Gap | Class::Mark) {
            self.at += first.len_utf8();
            return None;
        }
        let end = self.find_cuts(start);
        let Some(first_cut) = self.cuts.first().copied().filter(|_| end - start <= MAX_RUN_BYTES) else {
            self.cuts.clear();
            fold(&self.text[start..end], folded);
            return Some(self.step_to(end));
        };
        fold(&self.text[start..first_cut], folded);
        self.cuts.push(end);
        let shape = Shape { parts: self.cuts.len() as u8, first_part_bytes: folded.len() as u8 };
        self.whole = Some(Word { bytes: start..end, position: self.position, shape });
        self.cuts.reverse();
        self.cuts.pop();
        Some(self.step_to(first_cut))
    }

    fn next_in_run(&mut self, folded: &mut String) -> Word {
        let word = match self.cuts.pop() {
            Some(cut) => self.step_to(cut),
            None => self.whole.take().expect("a run is open"),
        };
        fold(&self.text[word.bytes.clone()], folded);
        word
    }

    /// Notes the humps of the run, and returns its end. `HTTPServer` has one, before `Server`.
    fn find_cuts(&mut self, start: usize) -> usize {
        let (mut previous, mut previous_at, mut capitals) = (Class::Gap, start, 0);
        for (offset, character) in self.text[start..].char_indices() {
            let (at, class) = (start + offset, class(character));
            match (previous, class) {
                (_, Class::Mark) => continue,
                (Class::Gap, _) => {}
                (Class::Unspaced, _) | (_, Class::Gap | Class::Unspaced) => return at,
                _ if offset > MAX_RUN_BYTES => {}
                (Class::Lower | Class::Caseless, Class::Upper) => self.cuts.push(at),
                (Class::Upper, Class::Lower) if capitals > 1 => self.cuts.push(previous_at),
                _ => {}
            }
            capitals = if class == Class::Upper { capitals + 1 } else { 0 };
            (previous, previous_at) = (class, at);
        }
        self.text.len()
    }
}

fn class(character: char) -> Class {
    match character {
        'a'..='z' => Class::Lower,
        'A'..='Z' => Class::Upper,
        '0'..='9' => Class::Caseless,
        '\0'..='\u{7f}' => Class::Gap,
        // The commonest blocks come first, since the tables of properties are slow.
        '\u{4e00}'..='\u{9fff}' => Class::Unspaced,
        '\u{2190}'..='\u{245f}' | '\u{2500}'..='\u{2775}' | '\u{2000}'..='\u{206f}' => Class::Gap,
        // The voicing marks of half-width katakana count as letters.
        '\u{ff9e}' | '\u{ff9f}' => Class::Mark,
        _ if is_combining_mark(character) => Class::Mark,
        _ if !character.is_alphanumeric() => Class::Gap,
        // Thai and Lao, Burmese, Khmer, then kana and ideographs.
        '\u{e00}'..='\u{eff}' | '\u{1000}'..='\u{109f}' | '\u{1780}'..='\u{17ff}' => Class::Unspaced,
        '\u{3005}'..='\u{30ff}' | '\u{31f0}'..='\u{9fff}' | '\u{f900}'..='\u{faff}' => Class::Unspaced,
        '\u{ff66}'..='\u{ff9d}' | '\u{20000}'..='\u{3ffff}' => Class::Unspaced,
        _ if character.is_uppercase() => Class::Upper,
        _ if character.is_lowercase() => Class::Lower,
        _ => Class::Caseless,
    }
}

/// Without case, width and accents. The marks of other scripts tell words apart, so they stay.
fn fold(text: &str, folded: &mut String) {
    if text.is_ascii() {
        folded.push_str(&text[..text.len().min(MAX_RUN_BYTES)]);
        return folded.make_ascii_lowercase();
    }
    let mut push = |character| match character {
        '\u{300}'..='\u{36f}' | '\u{fe00}'..='\u{fe0f}' | '\u{e0100}'..='\u{e01ef}' => {}
        'ß' => folded.push_str("ss"),
        'æ' => folded.push_str("ae"),
        'œ' => folded.push_str("oe"),
        'ø' => folded.push('o'),
        'đ' => folded.push('d'),
        'ł' => folded.push('l'),
        'ı' => folded.push('i'),
        'ς' => folded.push('σ'),
        _ => folded.push(character),
    };
    for character in text.chars().take(MAX_RUN_BYTES * 2) {
        match character {
            '\0'..='\u{7f}' | '\u{4e00}'..='\u{9fff}' => push(character.to_ascii_lowercase()),
            _ => decompose_compatible(character, |part| part.to_lowercase().for_each(&mut push)),
        }
    }
    folded.truncate(folded.floor_char_boundary(MAX_RUN_BYTES));
}
