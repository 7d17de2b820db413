//! Reads a conversation a page at a time, from either end, so that its size does not matter.

use std::io;
use std::path::{Path, PathBuf};

use super::entries::{self, Rows};
use super::lines::{Line, Lines, end_of_whole_lines, is_whole, start_of_line};
use super::{INLINE_AGENTS, SessionPaths, TranscriptFile, images, saved_output};
use crate::board::conversation::{ConversationPage, Entry, EntryImage, EntryKind};
use crate::board::text::prefix;

/// A page ends after this many bytes of transcript, even if they held nothing to show.
const PAGE_BYTES: u64 = 16 << 20;
const WINDOW_BYTES: u64 = 256 << 10;

#[derive(Debug)]
pub enum Position<'a> {
    End,
    Start,
    Before(&'a str),
    After(&'a str),
}

#[derive(Debug, thiserror::Error)]
pub enum PageError {
    #[error("this place in the conversation no longer exists")]
    Stale,
    #[error("this card has no such subagent")]
    NoSuchAgent,
    #[error("its transcript could not be read: {0}")]
    Io(#[from] io::Error),
}

/// Some files, read as one.
pub struct Conversation {
    files: Vec<(String, PathBuf)>,
    rows: Rows,
}

/// A file's index, and the offset of a line in it.
type Cursor = (usize, u64);
/// A row's offset, and its entries.
type ReadRow = (u64, Vec<Entry>);

impl Conversation {
    pub fn new(sessions: &[SessionPaths], agent: Option<&str>) -> Result<Self, PageError> {
        let mains = sessions.iter().filter_map(|paths| Some((paths.session.clone(), paths.main.clone()?)));
        Ok(match agent {
            None => Self { files: mains.collect(), rows: Rows::Main },
            Some(INLINE_AGENTS) => Self { files: mains.collect(), rows: Rows::Sidechain },
            Some(agent) => {
                let file = sessions.iter().flat_map(|paths| &paths.agents).find(|(id, _)| id == agent);
                Self { files: vec![file.ok_or(PageError::NoSuchAgent)?.clone()], rows: Rows::All }
            }
        })
    }

    pub fn page(&self, position: Position, limit: usize, cut: bool) -> Result<ConversationPage, PageError> {
        let Some(last) = self.files.len().checked_sub(1) else { return Ok(ConversationPage::default()) };
        match position {
            Position::Start => self.forward((0, 0), limit, cut),
            Position::After(cursor) => self.forward(self.parse(cursor)?, limit, cut),
            Position::Before(cursor) => self.backward(self.parse(cursor)?, limit, cut),
            Position::End => self.backward((last, end_of_whole_lines(self.open(last)?)?), limit, cut),
        }
    }

    pub fn entry(&self, id: &str) -> Result<Entry, PageError> {
        let (file, offset) = self.parse(id.rsplit_once('.').ok_or(PageError::Stale)?.0)?;
        let rows = self.read(file, offset, false, |_, _, _| false)?.0;
        rows.into_iter().flat_map(|(_, entries)| entries).find(|entry| entry.id == id).ok_or(PageError::Stale)
    }

    pub fn images(&self, entry: &str) -> Result<Vec<EntryImage>, PageError> {
        let (row, index) = entry.rsplit_once('.').ok_or(PageError::Stale)?;
        let ((file, offset), index) = (self.parse(row)?, index.parse().map_err(|_| PageError::Stale)?);
        match Lines::new(self.open(file)?, offset)?.next()? {
            Some(Line::Whole(line) | Line::Unfinished(line)) => Ok(images::of_line(line, index)),
            _ => Err(PageError::Stale),
        }
    }

    fn forward(&self, start: Cursor, limit: usize, cut: bool) -> Result<ConversationPage, PageError> {
        let (mut file, mut offset) = start;
        let mut entries = Vec::new();
        let has_newer = loop {
            let (wanted, from) = (limit - entries.len(), offset);
            let has_room = |at, count, saved| count < wanted && at - from + saved < PAGE_BYTES;
            let (rows, end) = self.read(file, offset, cut, has_room)?;
            entries.extend(rows.into_iter().flat_map(|(_, entries)| entries));
            offset = end;
            let more_here = offset < end_of_whole_lines(self.open(file)?)?;
            if more_here || entries.len() >= limit || file + 1 == self.files.len() {
                break more_here || file + 1 < self.files.len();
            }
            (file, offset) = (file + 1, 0);
        };
        Ok(self.finish(entries, start, (file, offset), has_newer))
    }

    fn backward(&self, end: Cursor, limit: usize, cut: bool) -> Result<ConversationPage, PageError> {
        let (mut file, mut offset) = end;
        let (mut newest_first, mut bytes_read) = (Vec::new(), 0);
        while newest_first.len() < limit && bytes_read < PAGE_BYTES && (file, offset) != (0, 0) {
            if offset == 0 {
                file -= 1;
                offset = self.open(file)?.size()?;
                continue;
            }
            let (from, until) = (start_of_line(&self.open(file)?, offset.saturating_sub(WINDOW_BYTES))?, offset);
            (offset, bytes_read) = (from, bytes_read + until - from);
            for (at, entries) in self.read(file, from, cut, |at, _, _| at < until)?.0.into_iter().rev() {
                bytes_read += entries.iter().map(|entry| entry.text.len() as u64).sum::<u64>();
                newest_first.extend(entries.into_iter().rev());
                if newest_first.len() >= limit {
                    offset = at;
                    break;
                }
            }
        }
        newest_first.reverse();
        let has_newer = end.0 + 1 < self.files.len() || end.1 < end_of_whole_lines(self.open(end.0)?)?;
        Ok(self.finish(newest_first, (file, offset), end, has_newer))
    }

    fn finish(&self, entries: Vec<Entry>, start: Cursor, end: Cursor, has_newer: bool) -> ConversationPage {
        let before = (start != (0, 0)).then(|| self.print(start));
        ConversationPage { entries, before, after: Some(self.print(end)), has_newer }
    }

    /// Reads one line, and then more while `go_on`, which is given the offset, the number of entries so far and their
    /// bytes of saved output. Returns the rows, and the offset after the last whole line.
    fn read(
        &self,
        file: usize,
        mut offset: u64,
        cut: bool,
        go_on: impl Fn(u64, usize, u64) -> bool,
    ) -> io::Result<(Vec<ReadRow>, u64)> {
        let mut lines = Lines::new(self.open(file)?, offset)?;
        let (mut rows, mut count, mut saved_bytes) = (Vec::new(), 0, 0);
        loop {
            let mut entries = match lines.next()? {
                Some(Line::Unfinished(line)) if !is_whole(line) => break,
                Some(Line::Whole(line) | Line::Unfinished(line)) => {
                    entries::of_line(line, &self.print((file, offset)), self.rows, cut)
                }
                Some(Line::Oversized) => Vec::new(),
                None => break,
            };
            for entry in &mut entries {
                saved_bytes += complete(entry, &self.files[file].1, cut || saved_bytes >= PAGE_BYTES);
            }
            count += entries.len();
            rows.push((offset, entries));
            offset = lines.offset();
            if !go_on(offset, count, saved_bytes) {
                break;
            }
        }
        Ok((rows, offset))
    }

    fn open(&self, file: usize) -> io::Result<TranscriptFile> {
        TranscriptFile::open(&self.files[file].1)
    }

    fn print(&self, (file, offset): Cursor) -> String {
        cursor(&self.files[file].0, offset)
    }

    /// A cursor must still stand between two lines, or the file was replaced.
    fn parse(&self, cursor: &str) -> Result<Cursor, PageError> {
        let parts = cursor.rsplit_once('.').and_then(|(name, offset)| {
            Some((self.files.iter().position(|(known, _)| known == name)?, offset.parse::<u64>().ok()?))
        });
        let (file, offset) = parts.ok_or(PageError::Stale)?;
        let mut previous = [b'\n'];
        if offset > 0 {
            self.open(file)?.read_exact_at(&mut previous, offset - 1).map_err(|_| PageError::Stale)?;
        }
        matches!(previous, [b'\n' | b'}']).then_some((file, offset)).ok_or(PageError::Stale)
    }
}

/// Puts the output that Claude Code saved in the place of its preview, and returns its size.
fn complete(entry: &mut Entry, transcript: &Path, cut: bool) -> u64 {
    // More than is shown, since control characters are dropped.
    let limit = if cut { 4 * entries::TOOL_BYTES as u64 } else { saved_output::MAX_BYTES };
    let is_result = entry.kind == EntryKind::ToolResult;
    let Some(text) = is_result.then(|| saved_output::read(transcript, &entry.text, limit)).flatten() else { return 0 };
    entry.text = if cut { prefix(&text, entries::TOOL_BYTES).to_owned() } else { text };
    entry.truncated = cut;
    entry.text.len() as u64
}

/// `file` is the id of a session or a subagent.
pub fn cursor(file: &str, offset: u64) -> String {
    format!("{file}.{offset}")
}
