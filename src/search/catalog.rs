//! Which spans of which pieces count, worked out from the pieces alone. A search holds one, so it never waits.

use std::cmp::Reverse;
use std::collections::HashMap;
use std::sync::Arc;

use super::piece::Piece;
use super::span::{Source, Stream, Tip, Unit};

/// A piece, and for each of its spans whether it may count.
pub type Candidate = (Arc<Piece>, Vec<bool>);

#[derive(Default)]
pub struct Catalog {
    pub pieces: Vec<Listed>,
    /// Each with its number of words.
    pub units: Vec<(Unit, u64)>,
    tips: HashMap<Arc<Source>, Tip>,
}

pub struct Listed {
    pub piece: Arc<Piece>,
    /// For each span, its unit's number, or `None` if it does not count.
    pub owners: Vec<Option<u32>>,
}

impl Listed {
    pub fn candidate(&self) -> Candidate {
        (self.piece.clone(), self.owners.iter().map(Option::is_some).collect())
    }

    /// Its documents that count, and all of them.
    pub fn docs(&self) -> (u64, u64) {
        self.piece.file.spans.iter().zip(&self.owners).fold((0, 0), |(live, all), (span, owner)| {
            (live + owner.map_or(0, |_| u64::from(span.docs)), all + u64::from(span.docs))
        })
    }
}

impl Catalog {
    /// Of a source, the spans of the newest generation count, as far as they follow each other from its start. Where a
    /// kill left both a merged span and its parts, the longer one is taken.
    pub fn new(candidates: Vec<Candidate>) -> Self {
        let mut spans = Vec::new();
        for (place, (piece, may_count)) in candidates.iter().enumerate() {
            let possible = piece.file.spans.iter().enumerate().filter(|(number, _)| may_count[*number]);
            spans.extend(possible.map(|(number, span)| (place, number, span)));
        }
        spans.sort_by_key(|(_, _, span)| (Reverse(span.tip.generation), span.from, Reverse(span.tip.offset)));

        let list = |(piece, spans): &Candidate| Listed { piece: piece.clone(), owners: vec![None; spans.len()] };
        let mut catalog = Self { pieces: candidates.iter().map(list).collect(), ..Self::default() };
        let mut numbers: HashMap<&Unit, u32> = HashMap::new();
        for (place, number, span) in spans {
            let start = Tip { offset: 0, ..span.tip };
            let tip = catalog.tips.entry(span.source.clone()).or_insert(start);
            if (tip.generation, tip.offset) != (span.tip.generation, span.from) {
                continue;
            }
            *tip = span.tip;
            let unit = *numbers.entry(&span.source.unit).or_insert_with(|| {
                catalog.units.push((span.source.unit.clone(), 0));
                catalog.units.len() as u32 - 1
            });
            catalog.units[unit as usize].1 += span.words;
            catalog.pieces[place].owners[number] = Some(unit);
        }
        catalog
    }

    pub fn candidates(&self) -> Vec<Candidate> {
        self.pieces.iter().map(Listed::candidate).collect()
    }

    pub fn tip(&self, source: &Source) -> Option<Tip> {
        self.tips.get(source).copied().filter(|tip| tip.offset > 0)
    }

    pub fn sources(&self) -> impl Iterator<Item = &Source> {
        self.tips.keys().map(Arc::as_ref)
    }

    /// The clock keeps it above generations that only pieces of the past know.
    pub fn next_generation(&self, source: &Source) -> u64 {
        let now = jiff::Timestamp::now().as_microsecond().unsigned_abs();
        self.tips.get(source).map_or(now, |tip| now.max(tip.generation + 1))
    }

    pub fn bytes_indexed(&self) -> u64 {
        self.tips.iter().filter(|(source, _)| source.stream != Stream::Labels).map(|(_, tip)| tip.offset).sum()
    }

    pub fn bytes_on_disk(&self) -> u64 {
        self.pieces.iter().map(|listed| listed.piece.file.size).sum()
    }
}
