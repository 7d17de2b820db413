//! Finds a needle in the postings of one piece.

use std::io;

use tantivy::postings::{Postings, TermInfo};
use tantivy::schema::IndexRecordOption;
use tantivy::{DocSet, TERMINATED};

use super::needle::{Fit, Needle, Step};
use super::piece::OpenPiece;
use super::words::Shape;

/// A term of the index that fits a step.
struct Variant {
    info: TermInfo,
    fit: Fit,
    parts: u32,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Hit {
    doc: u32,
    start: u32,
    fit: Fit,
    end: u32,
}

/// `take` gets a document, and how often the needle is in it. It may get a document more than once.
pub fn find(piece: &OpenPiece, needle: &Needle, mut take: impl FnMut(usize, u32, Fit)) -> io::Result<()> {
    if let [step] = &needle.steps[..] {
        return count(piece, &variants(piece, step)?, take);
    }
    // Positions cost far more than documents, so they are read only where every word occurs.
    let mut reached: Vec<Vec<bool>> = vec![Vec::new(); needle.last_stop + 1];
    reached[0] = vec![true; piece.docs.len()];
    let mut steps = Vec::new();
    for step in &needle.steps {
        let (earlier, later) = reached.split_at_mut(step.to);
        let (from, to) = (&earlier[step.from], &mut later[0]);
        if from.contains(&true) {
            let variants = variants(piece, step)?;
            to.resize(from.len(), false);
            count(piece, &variants, |doc, _, _| to[doc] |= from[doc])?;
            steps.push((step, variants));
        }
    }
    let docs: Vec<u32> = (0..).zip(&reached[needle.last_stop]).filter(|(_, has)| **has).map(|(doc, _)| doc).collect();
    if docs.is_empty() {
        return Ok(());
    }

    let mut ways: Vec<Vec<Hit>> = vec![Vec::new(); needle.last_stop + 1];
    for (step, variants) in steps {
        let longer = match step.from {
            0 => locate(piece, &variants, &docs)?,
            from => extend(piece, &variants, &mut ways[from])?,
        };
        ways[step.to].extend(longer);
    }
    let whole_ways = &mut ways[needle.last_stop];
    whole_ways.sort();
    whole_ways.dedup_by_key(|hit| (hit.doc, hit.start));
    whole_ways.iter().for_each(|hit| take(hit.doc as usize, 1, hit.fit));
    Ok(())
}

fn variants(piece: &OpenPiece, step: &Step) -> io::Result<Vec<Variant>> {
    let range = step.terms();
    let mut terms = piece.postings.terms().range().ge(range.start).lt(range.end).into_stream()?;
    let mut variants = Vec::new();
    while terms.advance() {
        let (word, shape) = Shape::split_from(terms.key());
        variants.extend(step.fit(word, shape).map(|fit| Variant {
            info: terms.value().clone(),
            fit,
            parts: shape.parts.into(),
        }));
    }
    Ok(variants)
}

fn count(piece: &OpenPiece, variants: &[Variant], mut take: impl FnMut(usize, u32, Fit)) -> io::Result<()> {
    for variant in variants {
        let mut block =
            piece.postings.read_block_postings_from_terminfo(&variant.info, IndexRecordOption::WithFreqs)?;
        while !block.docs().is_empty() {
            block.docs().iter().zip(block.freqs()).for_each(|(doc, times)| take(*doc as usize, *times, variant.fit));
            block.advance();
        }
    }
    Ok(())
}

/// Sorted. So are `docs`.
fn locate(piece: &OpenPiece, variants: &[Variant], docs: &[u32]) -> io::Result<Vec<Hit>> {
    let (mut hits, mut positions) = (Vec::new(), Vec::new());
    for Variant { info, fit, parts } in variants.iter().filter(|_| !docs.is_empty()) {
        let mut postings =
            piece.postings.read_postings_from_terminfo(info, IndexRecordOption::WithFreqsAndPositions)?;
        let mut rest = docs;
        while let Some((&doc, later)) = rest.split_first().filter(|_| postings.doc() != TERMINATED) {
            if postings.doc() > doc {
                rest = &later[later.partition_point(|next| *next < postings.doc())..];
            } else if postings.seek(doc) == doc {
                postings.positions(&mut positions);
                hits.extend(positions.iter().map(|start| Hit { doc, start: *start, fit: *fit, end: start + parts }));
                rest = later;
            }
        }
    }
    hits.sort();
    Ok(hits)
}

/// The ways that go on with one of these terms.
fn extend(piece: &OpenPiece, variants: &[Variant], ways: &mut [Hit]) -> io::Result<Vec<Hit>> {
    ways.sort_by_key(|way| (way.doc, way.end));
    let docs: Vec<u32> = ways.chunk_by(|a, b| a.doc == b.doc).map(|same| same[0].doc).collect();
    let hits = locate(piece, variants, &docs)?;
    let (mut rest, mut longer) = (&hits[..], Vec::new());
    for way in ways {
        rest = &rest[rest.iter().take_while(|hit| (hit.doc, hit.start) < (way.doc, way.end)).count()..];
        let next = rest.iter().take_while(|hit| (hit.doc, hit.start) == (way.doc, way.end));
        longer.extend(next.map(|hit| Hit { start: way.start, ..*hit }));
    }
    longer.sort();
    longer.dedup();
    Ok(longer)
}
