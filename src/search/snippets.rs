//! Chooses the best passages of the units that are shown, and reads a line around each match from its transcript.

use std::cmp::Reverse;
use std::ops::Range;

use super::backlog::{Wanted, kind_of, path_of};
use super::needle::{Needle, find_in};
use super::ranking::{EXACT, Matches};
use super::span::{Kind, Source, Stream};
use crate::board::search::{Place, PlaceKind};
use crate::board::text::printable;
use crate::claude::transcript::{self, INLINE_AGENTS, Line, Lines, TranscriptFile};

const MAX_SNIPPETS: usize = 3;
/// Some passages turn out to repeat others.
const MAX_READS: usize = 6;
const SNIPPET_BYTES: usize = 200;
const BYTES_BEFORE: usize = 40;
/// With several needles, a stretch that has more of them is looked for this far beyond the first.
const SEARCH_BYTES: usize = 4 << 10;
/// Most rows are shorter, and a search reads sixty.
const ROW_BYTES: usize = 8 << 10;

pub struct Snippet {
    pub text: String,
    pub place: Place,
}

/// A document that matched. The greatest is the best.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Choice {
    needles: u32,
    is_exact: bool,
    weight: u8,
    earliest: Reverse<(usize, usize)>,
    marks: u8,
}

impl Matches {
    /// For each of these units, by its number.
    pub fn snippets(&self, shown: &[(u32, Wanted)]) -> Vec<Vec<Snippet>> {
        let mut slots = vec![None; self.catalog.units.len()];
        shown.iter().enumerate().for_each(|(slot, (unit, _))| slots[*unit as usize] = Some(slot));
        let mut best = vec![Vec::new(); shown.len()];
        for (place, (listed, marks)) in self.catalog.pieces.iter().zip(&self.marks).enumerate() {
            let Some(piece) = (!marks.is_empty()).then(|| listed.piece.open().ok()).flatten() else { continue };
            let of_spans: Vec<Option<usize>> = listed.owners.iter().map(|unit| slots[(*unit)? as usize]).collect();
            for (id, (doc, marks)) in piece.docs.iter().zip(marks).enumerate() {
                let Some(slot) = of_spans[doc.span()].filter(|_| *marks != 0) else { continue };
                let (is_exact, marks) = (marks & EXACT != 0, marks & !EXACT);
                let (needles, weight) = (marks.count_ones(), doc.kind().weight());
                consider(&mut best[slot], Choice { needles, is_exact, weight, earliest: Reverse((place, id)), marks });
            }
        }
        shown.iter().zip(best).map(|((_, wanted), best)| self.read_best(wanted, best)).collect()
    }

    fn read_best(&self, wanted: &Wanted, mut best: Vec<Choice>) -> Vec<Snippet> {
        let (mut snippets, mut shown_needles) = (Vec::<Snippet>::new(), 0);
        for _ in 0..MAX_READS {
            best.sort_by_key(|choice| ((choice.marks & !shown_needles).count_ones(), *choice));
            let Some(choice) = best.pop().filter(|_| snippets.len() < MAX_SNIPPETS) else { break };
            shown_needles |= choice.marks;
            // A title is often the first prompt, and only the prompt can be opened.
            let is_title = |snippet: &Snippet| snippet.place.kind == PlaceKind::Title;
            let is_new =
                |new: &Snippet| snippets.iter().all(|old| old.text != new.text || is_title(old) != is_title(new));
            let snippet = self.read(wanted, choice.earliest.0).into_iter().find(is_new);
            snippets.extend(snippet);
        }
        snippets
    }

    /// A document names its row and its kind, which several passages may share.
    fn read(&self, wanted: &Wanted, (place, id): (usize, usize)) -> Vec<Snippet> {
        let piece = &self.catalog.pieces[place].piece;
        let Ok((doc, offset)) = piece.open().and_then(|open| Ok((open.docs[id], open.offset_of(id)?))) else {
            return Vec::new();
        };
        let (source, kind) = (&piece.file.spans[doc.span()].source, doc.kind());
        let is_sought = |needle: &&Needle| !needle.excluded && needle.is_file == (kind == Kind::File);
        let needles: Vec<&Needle> = self.needles.iter().filter(is_sought).collect();
        match source.stream {
            Stream::Labels => {
                let labels = wanted.labels.iter().filter(|label| label.kind() == kind);
                labels.filter_map(|label| excerpt(&label.text, kind, &needles)).collect()
            }
            _ => read_row(wanted, source, offset, kind, &needles).unwrap_or_default(),
        }
    }
}

/// Keeps the best few for each set of needles, so that every needle can be shown, and of titles only the best.
fn consider(best: &mut Vec<Choice>, choice: Choice) {
    let is_title = |choice: &Choice| choice.weight == Kind::Title.weight();
    let is_alike = |other: &Choice| other.marks == choice.marks && is_title(other) == is_title(&choice);
    if best.iter().filter(|other| is_alike(other)).count() < if is_title(&choice) { 1 } else { MAX_READS } {
        best.push(choice);
    } else if let Some(worst) = best.iter_mut().filter(|other| is_alike(other)).min() {
        *worst = choice.max(*worst);
    }
}

fn read_row(wanted: &Wanted, source: &Source, offset: u64, kind: Kind, needles: &[&Needle]) -> Option<Vec<Snippet>> {
    let path = path_of(wanted.paths.as_ref()?, &source.stream)?;
    let mut lines = Lines::with_buffer(TranscriptFile::open(path).ok()?, offset, ROW_BYTES).ok()?;
    let (Line::Whole(line) | Line::Unfinished(line)) = lines.next().ok()?? else { return None };
    let own_agent = if let Stream::Agent(agent) = &source.stream { Some(&**agent) } else { None };
    let cursor = transcript::cursor(own_agent.unwrap_or(&source.unit.id), offset);
    let passages =
        transcript::passages(path, line).into_iter().filter(|passage| kind_of(passage, &source.stream) == kind);
    let snippets = passages.filter_map(|passage| {
        let Snippet { text, place } = excerpt(&passage.text, kind, needles)?;
        let agent = own_agent.or(passage.is_sidechain.then_some(INLINE_AGENTS)).map(str::to_owned);
        let entry = Some(transcript::entry_id(&cursor, passage.entry));
        Some(Snippet { text, place: Place { entry, cursor: Some(cursor.clone()), agent, at: passage.at, ..place } })
    });
    Some(snippets.collect())
}

/// The stretch that holds the most needles, as one line.
fn excerpt(text: &str, kind: Kind, needles: &[&Needle]) -> Option<Snippet> {
    let mut found = find_in(text, needles, if needles.len() > 1 { SEARCH_BYTES } else { SNIPPET_BYTES });
    // One word may be a blob of any size.
    for (bytes, _) in &mut found {
        bytes.end = bytes.end.min(text.floor_char_boundary(bytes.start + SNIPPET_BYTES));
    }
    let needles_from = |first: usize| {
        let near = found[first..]
            .iter()
            .take_while(|(bytes, _)| bytes.start < found[first].0.start + SNIPPET_BYTES - BYTES_BEFORE);
        near.fold(0u64, |seen, (_, needle)| seen | 1 << (needle % 64)).count_ones()
    };
    let first = &found[(0..found.len()).min_by_key(|first| Reverse(needles_from(*first)))?].0;
    let window = window_around(text, first);

    let (mut line, mut highlights, mut at) =
        (String::from(if window.start > 0 { "…" } else { "" }), Vec::<[usize; 2]>::new(), window.start);
    for (bytes, _) in found.iter().filter(|(bytes, _)| window.contains(&bytes.start)) {
        if bytes.end > at {
            push_flat(&mut line, &text[at..bytes.start.max(at)]);
            let start = line.chars().count();
            push_flat(&mut line, &text[bytes.start.max(at)..bytes.end]);
            match highlights.last_mut() {
                Some([_, end]) if *end == start => *end = line.chars().count(),
                _ => highlights.push([start, line.chars().count()]),
            }
            at = bytes.end;
        }
    }
    push_flat(&mut line, &text[at..window.end.max(at)]);
    line.truncate(line.trim_end().len());
    line.extend((!text[window.end.max(at)..].trim_start().is_empty()).then_some('…'));
    let kind = match kind {
        Kind::Title => PlaceKind::Title,
        Kind::Prompt | Kind::Brief => PlaceKind::Prompt,
        Kind::Reply => PlaceKind::Reply,
        Kind::Thinking => PlaceKind::Thinking,
        Kind::ToolInput | Kind::File => PlaceKind::ToolInput,
        Kind::ToolOutput => PlaceKind::ToolOutput,
    };
    Some(Snippet { text: line, place: Place { kind, entry: None, cursor: None, agent: None, at: None, highlights } })
}

/// It starts and ends between words, where there is a space to be had.
fn window_around(text: &str, found: &Range<usize>) -> Range<usize> {
    let mut start = text.floor_char_boundary(found.start.saturating_sub(BYTES_BEFORE));
    let mut end = text.floor_char_boundary(start + SNIPPET_BYTES).max(found.end);
    if start > 0 {
        start += text[start..found.start].find([' ', '\n']).map_or(0, |space| space + 1);
    }
    if end < text.len() {
        end = text[found.end..end].rfind([' ', '\n']).map_or(end, |space| found.end + space);
    }
    start..end
}

fn push_flat(line: &mut String, text: &str) {
    for character in printable(text).chars() {
        match character.is_whitespace() {
            true if line.is_empty() || line.ends_with([' ', '…']) => {}
            true => line.push(' '),
            false => line.push(character),
        }
    }
}
