//! Reads a copy at the offsets of its original.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::os::unix::fs::FileExt;
use std::path::Path;
use std::sync::{Mutex, PoisonError};

use super::format::{Frame, Index, damaged};

const GAP: &str =
    r#"{"type":"system","subtype":"informational","content":"andon's copy is damaged here, and a part is left out."}"#;

pub struct KeptFile {
    file: File,
    pub(super) index: Index,
    /// The frame that was read last, by its number.
    unpacked: Mutex<Option<(usize, Vec<u8>)>>,
    position: u64,
    skips_damage: bool,
}

impl KeptFile {
    pub fn open(path: &Path) -> io::Result<Self> {
        let file = File::open(path)?;
        Ok(Self { index: Index::read(&file)?, file, unpacked: Mutex::default(), position: 0, skips_damage: false })
    }

    /// A damaged frame then reads as one row that says so, and the offsets of the rest stay as they are.
    pub fn skipping_damage(self) -> Self {
        Self { skips_damage: true, ..self }
    }

    pub(super) fn is_damaged(&self) -> bool {
        self.index.frames.iter().any(|frame| self.unpack(frame).is_err())
    }

    pub fn size(&self) -> u64 {
        self.index.seal.length
    }

    /// Where the original was, inside Claude Code's folder.
    pub fn origin(&self) -> &Path {
        &self.index.seal.origin
    }

    pub fn read_exact_at(&self, buffer: &mut [u8], offset: u64) -> io::Result<()> {
        let mut filled = 0;
        while filled < buffer.len() {
            match self.read_at(&mut buffer[filled..], offset + filled as u64)? {
                0 => return Err(io::ErrorKind::UnexpectedEof.into()),
                count => filled += count,
            }
        }
        Ok(())
    }

    /// Stops at the end of a frame.
    fn read_at(&self, buffer: &mut [u8], offset: u64) -> io::Result<usize> {
        if offset >= self.size() {
            return Ok(0);
        }
        let number = self.index.frames.partition_point(|frame| frame.start <= offset) - 1;
        let frame = &self.index.frames[number];
        let mut unpacked = self.unpacked.lock().unwrap_or_else(PoisonError::into_inner);
        let plain = match unpacked.take().filter(|(known, _)| *known == number) {
            Some((_, plain)) => plain,
            None => match self.unpack(frame) {
                Err(cause) if self.skips_damage && cause.kind() == io::ErrorKind::InvalidData => gap(frame),
                plain => plain?,
            },
        };
        let mut rest = &unpacked.insert((number, plain)).1[(offset - frame.start) as usize..];
        rest.read(buffer)
    }

    pub(super) fn packed(&self, frame: &Frame) -> io::Result<Vec<u8>> {
        let mut packed = vec![0; frame.packed as usize];
        self.file.read_exact_at(&mut packed, frame.at).map(|()| packed)
    }

    pub(super) fn unpack(&self, frame: &Frame) -> io::Result<Vec<u8>> {
        let plain = zstd::bulk::decompress(&self.packed(frame)?, frame.plain as usize).ok();
        plain.filter(|plain| plain.len() == frame.plain as usize).ok_or_else(|| damaged("has a damaged part"))
    }
}

fn gap(frame: &Frame) -> Vec<u8> {
    let mut rows = format!("\n{GAP}").into_bytes();
    rows.resize(frame.plain as usize - 1, b' ');
    rows.push(b'\n');
    rows
}

impl Read for KeptFile {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.read_at(buffer, self.position).inspect(|count| self.position += *count as u64)
    }
}

impl Seek for KeptFile {
    fn seek(&mut self, position: SeekFrom) -> io::Result<u64> {
        let position = match position {
            SeekFrom::Start(offset) => Some(offset),
            SeekFrom::Current(step) => self.position.checked_add_signed(step),
            SeekFrom::End(step) => self.size().checked_add_signed(step),
        };
        self.position = position.ok_or(io::ErrorKind::InvalidInput)?;
        Ok(self.position)
    }
}
