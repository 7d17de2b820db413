//! A piece on the disk: its sections, a header that lists them, the header's length, and a hash of it all.
//!
//! It is read and not mapped, so a file that is cut short gives an error and not SIGBUS, and an idle server holds none
//! of it. Nothing is synced: after a power cut the hash tells what to index again.

use std::fs::{self, File};
use std::io::{self, BufReader, BufWriter, Read, Write};
use std::ops::Range;
use std::os::unix::fs::{FileExt, MetadataExt};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::SystemTime;

use serde::{Deserialize, Serialize};
use tantivy::HasLen;
use tantivy::directory::{FileHandle, FileSlice, OwnedBytes};
use xxhash_rust::xxh3::Xxh3;

use super::span::Span;

/// The hash's seed. Raise it when the format, the words or the passages change, and every piece is made anew.
const VERSION: u64 = 1;
const TRAILER_BYTES: u64 = 16;
/// The words that share a prefix lie side by side, so one read serves many.
const READ_AHEAD_BYTES: usize = 8 << 10;

#[derive(Serialize, Deserialize)]
struct Header {
    spans: Vec<Span>,
    sections: Vec<(PathBuf, Range<usize>)>,
}

pub struct PieceFile {
    pub path: PathBuf,
    pub size: u64,
    pub spans: Vec<Span>,
    file: Arc<File>,
    modified: SystemTime,
    sections: Vec<(PathBuf, Range<usize>)>,
}

impl PieceFile {
    pub fn write(dir: &Path, spans: Vec<Span>, contents: &[(PathBuf, OwnedBytes)]) -> io::Result<Self> {
        let mut end = 0;
        let place = |(name, bytes): &(PathBuf, OwnedBytes)| {
            end += bytes.len();
            (name.clone(), end - bytes.len()..end)
        };
        let header = Header { spans, sections: contents.iter().map(place).collect() };
        let encoded = postcard::to_stdvec(&header).map_err(io::Error::other)?;
        let length = (encoded.len() as u64).to_le_bytes();

        let draft = tempfile::Builder::new().prefix("piece-").rand_bytes(12).tempfile_in(dir)?;
        let (mut out, mut hash) = (BufWriter::new(draft.as_file()), Xxh3::with_seed(VERSION));
        for bytes in contents.iter().map(|(_, bytes)| bytes.as_slice()).chain([&encoded[..], &length]) {
            hash.update(bytes);
            out.write_all(bytes)?;
        }
        out.write_all(&hash.digest().to_le_bytes())?;
        out.into_inner().map_err(|failed| failed.into_error())?;
        let (file, path) = draft.keep().map_err(|failed| failed.error)?;
        Self::new(path, file, header)
    }

    /// Reads all of it, to check the hash.
    pub fn open(path: PathBuf) -> io::Result<Self> {
        let file = File::open(&path)?;
        let end = file.metadata()?.len().checked_sub(TRAILER_BYTES).ok_or(io::ErrorKind::InvalidData)?;
        let number_at = |offset| {
            let mut bytes = [0; 8];
            file.read_exact_at(&mut bytes, offset).map(|()| u64::from_le_bytes(bytes))
        };
        let mut hash = Xxh3::with_seed(VERSION);
        io::copy(&mut BufReader::with_capacity(64 << 10, (&file).take(end + 8)), &mut hash)?;
        if hash.digest() != number_at(end + 8)? {
            return Err(io::ErrorKind::InvalidData.into());
        }
        let start = end.saturating_sub(number_at(end)?);
        let mut encoded = vec![0; (end - start) as usize];
        file.read_exact_at(&mut encoded, start)?;
        Self::new(path, file, postcard::from_bytes(&encoded).map_err(io::Error::other)?)
    }

    fn new(path: PathBuf, file: File, Header { spans, sections }: Header) -> io::Result<Self> {
        let found = file.metadata()?;
        Ok(Self { path, size: found.len(), modified: found.modified()?, file: Arc::new(file), spans, sections })
    }

    /// Whether nothing has written to it or deleted it since it was checked.
    pub fn is_intact(&self) -> bool {
        let is_same =
            |now: fs::Metadata| now.nlink() > 0 && now.len() == self.size && now.modified().ok() == Some(self.modified);
        self.file.metadata().is_ok_and(is_same)
    }

    pub fn sections(&self) -> impl Iterator<Item = (PathBuf, FileSlice)> {
        self.sections.iter().map(|(name, range)| {
            let last = Mutex::new((0, OwnedBytes::empty()));
            (name.clone(), FileSlice::new(Arc::new(Section { file: self.file.clone(), range: range.clone(), last })))
        })
    }
}

#[derive(Debug)]
struct Section {
    file: Arc<File>,
    range: Range<usize>,
    /// The last small read, and where it began.
    last: Mutex<(usize, OwnedBytes)>,
}

impl Section {
    fn read(&self, range: Range<usize>) -> io::Result<OwnedBytes> {
        let mut bytes = vec![0; range.len()];
        self.file.read_exact_at(&mut bytes, (self.range.start + range.start) as u64)?;
        Ok(OwnedBytes::new(bytes))
    }
}

impl HasLen for Section {
    fn len(&self) -> usize {
        self.range.len()
    }
}

impl FileHandle for Section {
    fn read_bytes(&self, wanted: Range<usize>) -> io::Result<OwnedBytes> {
        if wanted.len() >= READ_AHEAD_BYTES {
            return self.read(wanted);
        }
        let (start, bytes) = &mut *self.last.lock().unwrap_or_else(PoisonError::into_inner);
        if wanted.start < *start || wanted.end > *start + bytes.len() {
            *bytes = self.read(wanted.start..self.len().min(wanted.start + READ_AHEAD_BYTES))?;
            *start = wanted.start;
        }
        Ok(bytes.slice(wanted.start - *start..wanted.end - *start))
    }
}
