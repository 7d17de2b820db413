//! Turns documents into each word's positions. It only appends while it reads, and sorts once by counting. tantivy's own
//! writer follows three pointers for each word, which is much slower.

use std::io;

use rustc_hash::FxHashMap;
use tantivy::postings::FieldSerializer;

use super::words::Words;

/// A token is its term's number, and above these bits how many positions back it starts.
const TERM_BITS: u32 = 25;
const TERM_MASK: u32 = (1 << TERM_BITS) - 1;
const SHORT_TERM_BYTES: usize = 16;
/// Look-ups that follow each other wait for memory side by side.
const LOOK_UPS_AT_ONCE: usize = 256;
/// For a term: its text, its entry in a table that may be half empty, and its place when the terms are sorted.
const BYTES_PER_TERM: usize = 64;
/// Positions are sorted in this many passes, so that only a share of them is held twice.
const PASSES: usize = 4;
/// The document of a position is looked up from that of every so many.
const POSITIONS_PER_SIGNPOST: usize = 32;

#[derive(Default)]
pub struct Inverter {
    /// Most terms fit in their key, so finding one touches no other memory.
    short_terms: FxHashMap<[u8; SHORT_TERM_BYTES], u32>,
    long_terms: FxHashMap<Box<str>, u32>,
    terms: Terms,
    tokens: Vec<u32>,
    /// The terms of the last tokens.
    unnumbered: Vec<[u8; SHORT_TERM_BYTES]>,
    /// Positions are counted on through all documents.
    doc_ends: Vec<u32>,
    word: String,
}

impl Inverter {
    /// Returns the document's number of words.
    pub fn add(&mut self, text: &str) -> u32 {
        let (mut words, mut word) = (Words::new(text), std::mem::take(&mut self.word));
        while let Some(found) = words.next(&mut word) {
            found.shape.append_to(&mut word);
            let back = if found.shape.is_whole() { u32::from(found.shape.parts) } else { 0 };
            if word.len() > SHORT_TERM_BYTES || self.unnumbered.len() == LOOK_UPS_AT_ONCE {
                self.number_short_terms();
            }
            let term = if word.len() > SHORT_TERM_BYTES {
                self.number_long_term(&word)
            } else {
                self.unnumbered.push_mut([0; SHORT_TERM_BYTES])[..word.len()].copy_from_slice(word.as_bytes());
                0
            };
            self.tokens.push(back << TERM_BITS | term);
        }
        self.number_short_terms();
        self.word = word;
        self.doc_ends.push(self.doc_ends.last().unwrap_or(&0) + words.count());
        words.count()
    }

    fn number_short_terms(&mut self) {
        let first = self.tokens.len() - self.unnumbered.len();
        for (token, key) in self.tokens[first..].iter_mut().zip(self.unnumbered.drain(..)) {
            let text = || key.split(|byte| *byte == 0).next().unwrap_or_default();
            *token |= *self.short_terms.entry(key).or_insert_with(|| self.terms.add(text()));
        }
    }

    fn number_long_term(&mut self, term: &str) -> u32 {
        *self.long_terms.entry(term.into()).or_insert_with(|| self.terms.add(term.as_bytes()))
    }

    pub fn docs(&self) -> usize {
        self.doc_ends.len()
    }

    pub fn memory(&self) -> usize {
        self.tokens.len() * (4 + 4 / PASSES) + self.terms.ends.len() * BYTES_PER_TERM + self.terms.texts.len()
    }

    pub fn write(mut self, out: &mut FieldSerializer) -> io::Result<()> {
        (self.short_terms, self.long_terms) = Default::default();
        let mut terms: Vec<u32> = (0..self.terms.ends.len() as u32).collect();
        terms.sort_unstable_by_key(|term| self.terms.text(*term));
        let mut counts = vec![0u32; terms.len()];
        self.tokens.iter().for_each(|token| counts[(token & TERM_MASK) as usize] += 1);

        let (mut docs, mut rest, mut positions) = (Docs::new(&self.doc_ends), &terms[..], Vec::new());
        while !rest.is_empty() {
            let mut total = 0;
            let is_room = |term: &&u32| {
                let was_room = total <= self.tokens.len() / PASSES;
                total += counts[**term as usize] as usize;
                was_room
            };
            let batch;
            (batch, rest) = rest.split_at(rest.iter().take_while(is_room).count());
            let mut sorted = self.sort_positions(batch, &counts, &mut positions);
            for term in batch {
                let own;
                (own, sorted) = sorted.split_at(counts[*term as usize] as usize);
                // The count of documents serves only tantivy's own scorer.
                out.new_term(self.terms.text(*term), 0, true)?;
                docs.write(own, out);
                out.close_term()?;
            }
        }
        Ok(())
    }

    /// The positions of these terms, one term after the other.
    fn sort_positions<'a>(&self, terms: &[u32], counts: &[u32], positions: &'a mut Vec<u32>) -> &'a [u32] {
        // All other terms write to the first place, which spares a branch that could not be predicted.
        let (mut places, mut end) = (vec![0u32; counts.len()], 1);
        for term in terms {
            places[*term as usize] = end;
            end += counts[*term as usize];
        }
        positions.resize(end as usize, 0);
        let mut position = 0;
        for token in &self.tokens {
            let (place, back) = (&mut places[(token & TERM_MASK) as usize], token >> TERM_BITS);
            positions[*place as usize] = position - back;
            *place += u32::from(*place != 0);
            position += u32::from(back == 0);
        }
        &positions[1..]
    }
}

#[derive(Default)]
struct Terms {
    texts: Vec<u8>,
    ends: Vec<u32>,
}

impl Terms {
    fn add(&mut self, text: &[u8]) -> u32 {
        self.texts.extend(text);
        self.ends.push(self.texts.len() as u32);
        self.ends.len() as u32 - 1
    }

    fn text(&self, term: u32) -> &[u8] {
        let start = term.checked_sub(1).map_or(0, |before| self.ends[before as usize]);
        &self.texts[start as usize..self.ends[term as usize] as usize]
    }
}

/// Parts a term's positions into their documents.
struct Docs<'a> {
    ends: &'a [u32],
    signposts: Vec<u32>,
    gaps: Vec<u32>,
}

impl<'a> Docs<'a> {
    fn new(ends: &'a [u32]) -> Self {
        let mut signposts = Vec::new();
        for (doc, end) in (0..).zip(ends) {
            signposts.resize((*end as usize).div_ceil(POSITIONS_PER_SIGNPOST), doc);
        }
        Self { ends, signposts, gaps: Vec::new() }
    }

    fn write(&mut self, mut positions: &[u32], out: &mut FieldSerializer) {
        while let Some(first) = positions.first() {
            let mut doc = self.signposts[*first as usize / POSITIONS_PER_SIGNPOST] as usize;
            doc += self.ends[doc..].iter().take_while(|end| *end <= first).count();
            let (mut last, end) = (doc.checked_sub(1).map_or(0, |before| self.ends[before]), self.ends[doc]);
            let inside = positions.iter().take_while(|position| **position < end);
            self.gaps.clear();
            self.gaps.extend(inside.map(|position| position - std::mem::replace(&mut last, *position)));
            out.write_doc(doc as u32, self.gaps.len() as u32, &self.gaps);
            positions = &positions[self.gaps.len()..];
        }
    }
}
