//! A piece of the index: a tantivy segment, and for each of its documents the passage that it stands for.

use std::collections::HashMap;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use tantivy::directory::{FileSlice, OwnedBytes};
use tantivy::{BitSet, InvertedIndexReader, Segment};

use super::inverter::Inverter;
use super::piece_file::PieceFile;
use super::segment::{self, Files};
use super::span::{Doc, Kind, Span};

const DOCS: &str = "docs";
const OFFSETS: &str = "offsets";
/// Enough for a transcript of a terabyte.
const OFFSET_BYTES: usize = 5;

pub struct Piece {
    pub file: PieceFile,
    /// Only while people are searching.
    open: Mutex<Option<Arc<OpenPiece>>>,
}

pub struct OpenPiece {
    pub postings: Arc<InvertedIndexReader>,
    pub docs: Vec<Doc>,
    segment: Segment,
    offsets: FileSlice,
}

/// A piece that is not on the disk yet.
#[derive(Default)]
pub struct Draft {
    pub spans: Vec<Span>,
    docs: Vec<u8>,
    offsets: Vec<u8>,
    segment: Files,
}

#[derive(Default)]
pub struct PieceWriter {
    inverter: Inverter,
    draft: Draft,
    /// Of the span that is being written.
    words: u64,
    docs: u32,
}

impl Piece {
    pub fn new(file: PieceFile) -> Arc<Self> {
        Arc::new(Self { file, open: Mutex::default() })
    }

    pub fn open(&self) -> io::Result<Arc<OpenPiece>> {
        let mut open = self.open.lock().unwrap_or_else(PoisonError::into_inner);
        let opened = open.take().map_or_else(|| self.load().map(Arc::new), Ok)?;
        Ok(open.insert(opened).clone())
    }

    pub fn close(&self) {
        *self.open.lock().unwrap_or_else(PoisonError::into_inner) = None;
    }

    fn load(&self) -> io::Result<OpenPiece> {
        let mut files: HashMap<PathBuf, FileSlice> = self.file.sections().collect();
        let mut take = |name| files.remove(Path::new(name)).ok_or(io::ErrorKind::InvalidData);
        let (docs, offsets) = (take(DOCS)?.read_bytes()?, take(OFFSETS)?);
        let docs = docs.as_chunks().0.iter().map(|bytes| Doc(u32::from_le_bytes(*bytes))).collect();
        let segment = segment::open(files)?;
        Ok(OpenPiece { postings: segment::postings_of(&segment)?, docs, segment, offsets })
    }
}

impl OpenPiece {
    /// Where the document's row starts in its transcript.
    pub fn offset_of(&self, doc: usize) -> io::Result<u64> {
        let bytes = self.offsets.read_bytes_slice(doc * OFFSET_BYTES..(doc + 1) * OFFSET_BYTES)?;
        Ok(bytes.iter().rev().fold(0, |offset, byte| offset << 8 | u64::from(*byte)))
    }
}

impl PieceWriter {
    pub fn add(&mut self, kind: Kind, offset: u64, text: &str) {
        let words = self.inverter.add(text);
        self.words += if kind == Kind::File { 0 } else { words.into() };
        self.docs += 1;
        self.draft.add_doc(Doc::new(self.draft.spans.len(), kind), &offset.to_le_bytes()[..OFFSET_BYTES]);
    }

    /// All that was added since the last span belongs to this one, which gets its counts here.
    pub fn end_span(&mut self, span: Span) {
        let (words, docs) = (std::mem::take(&mut self.words), std::mem::take(&mut self.docs));
        self.draft.spans.push(Span { words, docs, ..span });
    }

    pub fn memory(&self) -> usize {
        self.inverter.memory()
    }

    pub fn finish(self) -> io::Result<Draft> {
        Ok(Draft { segment: segment::write(self.inverter)?, ..self.draft })
    }
}

impl Draft {
    fn add_doc(&mut self, doc: Doc, offset: &[u8]) {
        self.docs.extend(doc.0.to_le_bytes());
        self.offsets.extend(offset);
    }

    /// Each piece comes with which of its spans to keep. Spans that follow each other become one.
    pub fn merging(inputs: &[(Arc<Piece>, Vec<bool>)]) -> io::Result<Self> {
        let mut draft = Self::default();
        let numbers = draft.join_spans(inputs);
        let mut segments = Vec::new();
        for (input, (piece, _)) in inputs.iter().enumerate() {
            let open = piece.load()?;
            let (offsets, mut kept) = (open.offsets.read_bytes()?, BitSet::with_max_value(open.docs.len() as u32));
            for (id, (doc, offset)) in open.docs.iter().zip(offsets.chunks(OFFSET_BYTES)).enumerate() {
                if let Some(span) = numbers.get(&(input, doc.span())) {
                    kept.insert(id as u32);
                    draft.add_doc(Doc::new(*span, doc.kind()), offset);
                }
            }
            if kept.len() > 0 {
                segments.push((open.segment, kept));
            }
        }
        // tantivy cannot merge nothing, and a span may have no document.
        draft.segment =
            if segments.is_empty() { segment::write(Inverter::default())? } else { segment::merge(segments)? };
        Ok(draft)
    }

    /// Returns each kept span's new number, by its piece and its old number.
    fn join_spans(&mut self, inputs: &[(Arc<Piece>, Vec<bool>)]) -> HashMap<(usize, usize), usize> {
        let mut kept = Vec::new();
        for (input, (piece, keeps)) in inputs.iter().enumerate() {
            let spans = piece.file.spans.iter().enumerate().filter(|(number, _)| keeps[*number]);
            kept.extend(spans.map(|(number, span)| ((input, number), span)));
        }
        kept.sort_by_key(|(_, span)| span.from);
        let (mut numbers, mut last_of_source) = (HashMap::new(), HashMap::new());
        for (place, span) in kept {
            let before = last_of_source.get(&span.source).copied();
            let number = match before.filter(|before: &usize| self.spans[*before].tip.offset == span.from) {
                Some(before) => {
                    let joined = &mut self.spans[before];
                    (joined.tip, joined.words, joined.docs) =
                        (span.tip, joined.words + span.words, joined.docs + span.docs);
                    before
                }
                None => {
                    self.spans.push(span.clone());
                    self.spans.len() - 1
                }
            };
            last_of_source.insert(&span.source, number);
            numbers.insert(place, number);
        }
        numbers
    }

    pub fn write(mut self, dir: &Path) -> io::Result<Arc<Piece>> {
        self.segment
            .extend([(DOCS.into(), OwnedBytes::new(self.docs)), (OFFSETS.into(), OwnedBytes::new(self.offsets))]);
        PieceFile::write(dir, self.spans, &self.segment).map(Piece::new)
    }
}
