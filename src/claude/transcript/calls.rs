//! The tool calls in a transcript, one line at a time.

use std::io;
use std::ops::ControlFlow;
use std::path::Path;

use memchr::memmem::Finder;

use super::TranscriptFile;
use super::lines::{Line, Lines};
use super::row::{Row, is};
use crate::board::Time;
use crate::claude::fields::{self, Raw};

pub struct PastCall<'a> {
    /// A fork's copy has the same one.
    pub id: &'a str,
    pub tool: &'a str,
    /// JSON.
    pub input: &'a str,
    pub dir: &'a str,
    pub at: Time,
}

pub fn read_calls(path: &Path, mut take: impl FnMut(PastCall) -> ControlFlow<()>) -> io::Result<ControlFlow<()>> {
    let (mut lines, sign) = (Lines::new(TranscriptFile::open(path)?, 0)?, Finder::new(br#""tool_use""#));
    while let Some(line) = lines.next()? {
        let (Line::Whole(line) | Line::Unfinished(line)) = line else { continue };
        let line = sign.find(line).map(|_| fields::utf8(line));
        let Some(row) = line.as_deref().and_then(Row::parse) else { continue };
        let text = |raw: Raw| raw.and_then(fields::text).unwrap_or_default().into_owned();
        let (dir, at) = (text(row.cwd), Time::parse(&text(row.timestamp)).unwrap_or_default());
        for block in row.blocks().iter().filter(|block| is(block.kind, "tool_use")) {
            let input = block.input.map_or("", |input| input.get());
            if take(PastCall { id: &text(block.id), tool: &text(block.name), input, dir: &dir, at }).is_break() {
                return Ok(ControlFlow::Break(()));
            }
        }
    }
    Ok(ControlFlow::Continue(()))
}
