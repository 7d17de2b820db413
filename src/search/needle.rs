//! A term of a query as the words that must follow each other. `GitHub` is found as `git`, `hub` or as `github`, so the
//! words are steps between stops, and a match is a way from the first stop to the last.

use std::ops::Range;

use super::words::{Shape, Words};
use crate::board::search::Term;

const MIN_PREFIX_CHARS: usize = 3;
/// Of a longer phrase, only the start counts.
const MAX_WORDS: u32 = 64;

pub struct Needle {
    /// A step comes after all those that lead to its start.
    pub steps: Vec<Step>,
    pub last_stop: usize,
    pub excluded: bool,
    pub is_file: bool,
}

pub struct Step {
    pub from: usize,
    pub to: usize,
    text: String,
    is_prefix: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Fit {
    Exact,
    Prefix,
}

impl Needle {
    /// `None` if it has no word.
    pub fn new(term: &Term) -> Option<Self> {
        let (mut words, mut text, mut steps) = (Words::new(&term.text), String::new(), Vec::new());
        while let Some(word) = words.next(&mut text).filter(|word| word.position < MAX_WORDS) {
            let from = word.position as usize;
            let is_prefix = !term.exact && !term.excluded && text.chars().count() >= MIN_PREFIX_CHARS;
            steps.push(Step { from, to: from + usize::from(word.shape.parts), text: text.clone(), is_prefix });
        }
        let last_stop = steps.iter().map(|step| step.to).max()?;
        steps.iter_mut().for_each(|step| step.is_prefix &= step.to == last_stop);
        Some(Self { steps, last_stop, excluded: term.excluded, is_file: term.is_file })
    }
}

impl Step {
    /// A whole does not fit where its first part does, or the two would count twice.
    pub fn fit(&self, word: &[u8], shape: Shape) -> Option<Fit> {
        match word.strip_prefix(self.text.as_bytes())? {
            _ if usize::from(shape.first_part_bytes) >= self.text.len() => None,
            [] => Some(Fit::Exact),
            _ => self.is_prefix.then_some(Fit::Prefix),
        }
    }

    /// Every term of the index that fits lies in this range.
    pub fn terms(&self) -> Range<Vec<u8>> {
        let end =
            if self.is_prefix { [self.text.as_bytes(), &[0xff]].concat() } else { Shape::bound_after(&self.text) };
        self.text.clone().into_bytes()..end
    }
}

/// Where the needles are in a text, each with its needle's number. It reads `beyond` bytes past the first.
pub fn find_in(text: &str, needles: &[&Needle], beyond: usize) -> Vec<(Range<usize>, usize)> {
    struct Way {
        needle: usize,
        stop: usize,
        position: u32,
        start: usize,
    }
    let (mut words, mut folded) = (Words::new(text), String::new());
    let (mut ways, mut found) = (Vec::<Way>::new(), Vec::<(Range<usize>, usize)>::new());
    while let Some(word) = words.next(&mut folded) {
        if found.first().is_some_and(|(first, _)| word.bytes.start > first.end + beyond) {
            break;
        }
        for (number, needle) in needles.iter().enumerate() {
            for step in needle.steps.iter().filter(|step| step.fit(folded.as_bytes(), word.shape).is_some()) {
                let leads_here =
                    |way: &&Way| (way.needle, way.stop, way.position) == (number, step.from, word.position);
                let start = if step.from == 0 {
                    Some(word.bytes.start)
                } else {
                    ways.iter().find(leads_here).map(|way| way.start)
                };
                let Some(start) = start else { continue };
                if step.to == needle.last_stop {
                    found.push((start..word.bytes.end, number));
                } else {
                    // A whole comes after its parts, so a way stays open for as long as a run can be.
                    ways.retain(|way| way.position + MAX_WORDS >= word.position);
                    ways.push(Way {
                        needle: number,
                        stop: step.to,
                        position: word.position + u32::from(word.shape.parts),
                        start,
                    });
                }
            }
        }
    }
    found.sort_by_key(|(bytes, _)| bytes.start);
    found
}
