//! Reads a file line by line from any offset, holding no more than one line.

use std::io::{self, BufRead, BufReader, Seek, SeekFrom};

use super::TranscriptFile;

/// A longer line is skipped. Lines with images reach about 13 MB.
pub const MAX_LINE_BYTES: usize = 64 << 20;
const BUFFER_BYTES: usize = 128 << 10;
const BYTE_ORDER_MARK: &[u8] = "\u{feff}".as_bytes();

pub enum Line<'a> {
    Whole(&'a [u8]),
    /// The file ends without a line break, so its writer may not be done.
    Unfinished(&'a [u8]),
    Oversized,
}

pub struct Lines {
    reader: BufReader<TranscriptFile>,
    /// Bytes of the buffer that the last line lent out.
    lent: usize,
    /// A line that does not lie within one buffer.
    gathered: Vec<u8>,
    offset: u64,
}

impl Lines {
    pub fn new(file: TranscriptFile, offset: u64) -> io::Result<Self> {
        Self::with_buffer(file, offset, BUFFER_BYTES)
    }

    pub fn with_buffer(mut file: TranscriptFile, offset: u64, bytes: usize) -> io::Result<Self> {
        file.seek(SeekFrom::Start(offset))?;
        Ok(Self { reader: BufReader::with_capacity(bytes, file), lent: 0, gathered: Vec::new(), offset })
    }

    /// Where the next line starts.
    pub fn offset(&self) -> u64 {
        self.offset
    }

    pub fn file(&self) -> &TranscriptFile {
        self.reader.get_ref()
    }

    pub fn next(&mut self) -> io::Result<Option<Line<'_>>> {
        self.reader.consume(std::mem::take(&mut self.lent));
        self.gathered.clear();
        let mut length = 0;
        let whole = loop {
            let buffer = self.reader.fill_buf()?;
            let end = memchr::memchr(b'\n', buffer).map(|at| at + 1);
            let piece = &buffer[..end.unwrap_or(buffer.len())];
            let taken = piece.len();
            self.offset += taken as u64;
            if end.is_some() && length == 0 {
                self.lent = taken;
                return Ok(Some(Line::Whole(clean(&self.reader.buffer()[..taken]))));
            }
            length += taken;
            if length <= MAX_LINE_BYTES {
                self.gathered.extend_from_slice(piece);
            }
            self.reader.consume(taken);
            if end.is_some() || taken == 0 {
                break end.is_some();
            }
        };
        Ok(match length {
            0 => None,
            _ if length > MAX_LINE_BYTES => Some(Line::Oversized),
            _ if whole => Some(Line::Whole(clean(&self.gathered))),
            _ => Some(Line::Unfinished(clean(&self.gathered))),
        })
    }
}

/// A power cut can leave zeros before the next row.
fn clean(line: &[u8]) -> &[u8] {
    let line = &line[line.iter().take_while(|byte| **byte == 0).count()..];
    line.strip_prefix(BYTE_ORDER_MARK).unwrap_or(line).trim_ascii()
}

pub fn is_whole(line: &[u8]) -> bool {
    serde_json::from_slice::<serde::de::IgnoredAny>(line).is_ok()
}

/// The start of the line that holds `offset`.
pub fn start_of_line(file: &TranscriptFile, mut offset: u64) -> io::Result<u64> {
    let mut buffer = vec![0; 64 << 10];
    while offset > 0 {
        let start = offset.saturating_sub(buffer.len() as u64);
        let piece = &mut buffer[..(offset - start) as usize];
        file.read_exact_at(piece, start)?;
        if let Some(at) = memchr::memrchr(b'\n', piece) {
            return Ok(start + at as u64 + 1);
        }
        offset = start;
    }
    Ok(0)
}

/// The end of the file, less a last line that is still being written.
pub fn end_of_whole_lines(file: TranscriptFile) -> io::Result<u64> {
    let start = start_of_line(&file, file.size()?)?;
    let mut lines = Lines::new(file, start)?;
    let whole = matches!(lines.next()?, Some(Line::Unfinished(line)) if is_whole(line));
    Ok(if whole { lines.offset() } else { start })
}
