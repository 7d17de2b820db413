//! BM25 over whole sessions. tantivy's own scorer ranks documents, has b fixed, and scores a prefix flat.

use std::io;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::time::Duration;

use super::catalog::{Catalog, Listed};
use super::index::Index;
use super::matching;
use super::needle::{Fit, Needle};
use super::span::{Kind, Unit};
use crate::board::search::Term;

const K1: f64 = 1.2;
const B: f64 = 0.4;
const BOOST_TODAY: f64 = 3.0;
const BOOST_LASTS: Duration = Duration::from_hours(30 * 24);

/// In a document's marks: a needle is in it as it was typed. Each other bit stands for a needle.
pub(super) const EXACT: u8 = 0x80;

pub fn recency_boost(age: Duration) -> f64 {
    1.0 + (BOOST_TODAY - 1.0) * (1.0 - age.div_duration_f64(BOOST_LASTS)).max(0.0)
}

pub struct Matches {
    pub(super) catalog: Arc<Catalog>,
    pub(super) needles: Vec<Needle>,
    /// For each piece, and each of its documents. Empty where nothing matched.
    pub(super) marks: Vec<Vec<u8>>,
    /// For each unit. `None` if it does not match.
    scores: Vec<Option<f64>>,
}

impl Matches {
    /// With no term that has a word, every unit matches. A piece that cannot be read is thrown away.
    pub fn find(index: &Index, terms: &[Term]) -> Self {
        index.discard_damaged();
        let catalog = index.catalog();
        let needles: Vec<Needle> = terms.iter().filter_map(Needle::new).collect();
        let (mut marks, mut scores) = (vec![Vec::new(); catalog.pieces.len()], vec![Some(0.0); catalog.units.len()]);
        for (number, needle) in needles.iter().enumerate() {
            let mut halves = vec![0; catalog.units.len()];
            for (listed, marks) in catalog.pieces.iter().zip(&mut marks) {
                let counted =
                    catch_unwind(AssertUnwindSafe(|| count(listed, needle, 1 << (number % 7), marks, &mut halves)));
                if !matches!(counted, Ok(Ok(()))) {
                    marks.clear();
                    index.discard(|piece| Arc::ptr_eq(piece, &listed.piece));
                }
            }
            add_scores(&mut scores, &halves, needle, &catalog);
        }
        Self { catalog, needles, marks, scores }
    }

    pub fn has_words(&self) -> bool {
        !self.needles.is_empty()
    }

    /// Each with its number and its score.
    pub fn units(&self) -> impl Iterator<Item = (u32, &Unit, f64)> {
        let all = (0..).zip(&self.catalog.units).zip(&self.scores);
        all.filter_map(|((number, (unit, _)), score)| Some((number, unit, (*score)?)))
    }
}

/// Adds the weight of each match to its unit, in halves: a prefix has half the weight of a word.
fn count(listed: &Listed, needle: &Needle, mark: u8, marks: &mut Vec<u8>, halves: &mut [u64]) -> io::Result<()> {
    let piece = listed.piece.open()?;
    matching::find(&piece, needle, |id, times, fit| {
        let doc = piece.docs[id];
        let Some(unit) = listed.owners[doc.span()].filter(|_| (doc.kind() == Kind::File) == needle.is_file) else {
            return;
        };
        let (share, exact) = if fit == Fit::Exact { (2, EXACT) } else { (1, 0) };
        halves[unit as usize] += u64::from(times) * u64::from(doc.kind().weight()) * share;
        if marks.is_empty() {
            marks.resize(piece.docs.len(), 0);
        }
        marks[id] |= mark | exact;
    })
}

fn add_scores(scores: &mut [Option<f64>], halves: &[u64], needle: &Needle, catalog: &Catalog) {
    let (units, matching) = (halves.len() as f64, halves.iter().filter(|halves| **halves > 0).count() as f64);
    let rarity = (1.0 + (units - matching + 0.5) / (matching + 0.5)).ln();
    let mean_words = catalog.units.iter().map(|(_, words)| words).sum::<u64>() as f64 / units;
    for ((score, halves), (_, words)) in scores.iter_mut().zip(halves).zip(&catalog.units) {
        let frequency = *halves as f64 / 2.0;
        *score = score.filter(|_| (frequency > 0.0) != needle.excluded);
        if let Some(score) = score.as_mut().filter(|_| !needle.excluded && !needle.is_file) {
            *score += rarity * frequency * (K1 + 1.0) / (frequency + K1 * (1.0 - B + B * *words as f64 / mean_words));
        }
    }
}
