//! The bytes of a transcript. Every reader opens one through this.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::os::unix::fs::FileExt;
use std::path::Path;

use xxhash_rust::xxh3::xxh3_64;

use crate::claude::kept::{self, KeptFile};

/// This many bytes before an offset must be unchanged for later bytes to count as an append.
const FINGERPRINT_BYTES: u64 = 512;

/// Claude Code's own file, or a kept copy of it, which reads the same at every offset.
pub struct TranscriptFile(Bytes);

enum Bytes {
    Original(File),
    Kept(Box<KeptFile>),
}

impl TranscriptFile {
    pub fn open(path: &Path) -> io::Result<Self> {
        Ok(Self(match kept::is_copy(path) {
            true => Bytes::Kept(Box::new(KeptFile::open(path)?.skipping_damage())),
            false => Bytes::Original(File::open(path)?),
        }))
    }

    pub fn size(&self) -> io::Result<u64> {
        match &self.0 {
            Bytes::Original(file) => Ok(file.metadata()?.len()),
            Bytes::Kept(file) => Ok(file.size()),
        }
    }

    pub fn read_exact_at(&self, buffer: &mut [u8], offset: u64) -> io::Result<()> {
        match &self.0 {
            Bytes::Original(file) => file.read_exact_at(buffer, offset),
            Bytes::Kept(file) => file.read_exact_at(buffer, offset),
        }
    }

    pub fn fingerprint(&self, offset: u64) -> io::Result<u64> {
        let mut buffer = [0; FINGERPRINT_BYTES as usize];
        let tail = &mut buffer[..offset.min(FINGERPRINT_BYTES) as usize];
        self.read_exact_at(tail, offset.saturating_sub(FINGERPRINT_BYTES))?;
        Ok(xxh3_64(tail))
    }

    /// Whether it still goes on from where a reader stopped, and has not been replaced.
    pub fn continues(&self, offset: u64, fingerprint: u64) -> io::Result<bool> {
        Ok(offset == 0 || (self.size()? >= offset && self.fingerprint(offset)? == fingerprint))
    }
}

impl Read for TranscriptFile {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        match &mut self.0 {
            Bytes::Original(file) => file.read(buffer),
            Bytes::Kept(file) => file.read(buffer),
        }
    }
}

impl Seek for TranscriptFile {
    fn seek(&mut self, position: SeekFrom) -> io::Result<u64> {
        match &mut self.0 {
            Bytes::Original(file) => file.seek(position),
            Bytes::Kept(file) => file.seek(position),
        }
    }
}
