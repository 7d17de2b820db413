//! Numbers the turns of a conversation, and finds the place where one of them ends.

use std::collections::HashMap;
use std::io;
use std::path::PathBuf;

use xxhash_rust::xxh3::xxh3_64;

use super::entries::{self, Rows};
use super::lines::{Line, Lines};
use super::prompt::without_image_paths;
use super::row::Row;
use super::{SessionPaths, TranscriptFile, cursor};
use crate::board::Time;
use crate::board::conversation::{Entry, Turn};
use crate::board::text::one_line;
use crate::claude::DETAIL_CHARS;
use crate::claude::fields::{self, Raw};
use crate::claude::problems::Problems;

/// The last turn to keep.
#[derive(Debug, Clone, PartialEq)]
pub enum LastTurn {
    Newest,
    /// The first is 1.
    Number(u32),
    /// The one that holds the entry with this id.
    Holding(String),
}

/// The start of one transcript.
#[derive(Debug, Clone, PartialEq)]
pub struct Cut {
    pub source: SessionPaths,
    pub(super) path: PathBuf,
    pub(super) bytes: u64,
    /// Rows of the next turn can be written ahead of its prompt. Its date tells them apart.
    pub(super) next_prompt_at: Option<Time>,
    /// How many turns end here, with those of earlier sessions.
    pub turns: u32,
    pub is_last: bool,
}

#[derive(Debug, thiserror::Error)]
pub enum CutError {
    #[error("The conversation has no turn yet")]
    NoTurns,
    #[error("There is no turn {wanted}: the conversation has turns 1 to {turns}")]
    NoSuchTurn { wanted: usize, turns: usize },
    #[error("That entry is in no turn of the conversation")]
    NoSuchEntry,
    #[error("The transcript could not be read: {0}")]
    Io(#[from] io::Error),
}

/// The prompt that began a turn. A session that went to the background holds copies of the prompts before it.
struct Start {
    number: usize,
    file: usize,
    offset: u64,
    /// `None` if it is dated before the row that it follows, as when the clock was set back.
    at: Option<Time>,
}

pub struct Turns {
    /// Each with its path and length.
    files: Vec<(SessionPaths, PathBuf, u64)>,
    starts: Vec<Start>,
    pub list: Vec<Turn>,
}

impl Turns {
    /// `sessions` are oldest first.
    pub fn read(sessions: &[SessionPaths]) -> Result<Self, CutError> {
        let (mut turns, mut numbers) =
            (Self { files: Vec::new(), starts: Vec::new(), list: Vec::new() }, HashMap::new());
        for (paths, path) in sessions.iter().filter_map(|paths| Some((paths, paths.main.clone()?))) {
            let length = turns.read_file(&paths.session, TranscriptFile::open(&path)?, &mut numbers)?;
            turns.files.push((paths.clone(), path, length));
        }
        Ok(turns)
    }

    fn read_file(
        &mut self,
        session: &str,
        source: TranscriptFile,
        numbers: &mut HashMap<String, usize>,
    ) -> io::Result<u64> {
        let hash = |raw: Raw| raw.map(|raw| xxh3_64(raw.get().as_bytes()));
        let mut lines = Lines::new(source, 0)?;
        let mut previous = (None, None);
        loop {
            let (offset, problems) = (lines.offset(), &mut Problems::default());
            let line = match lines.next()? {
                Some(Line::Whole(line) | Line::Unfinished(line)) => line,
                Some(Line::Oversized) => continue,
                None => return Ok(offset),
            };
            let text = fields::utf8(line);
            let Some(row) = Row::parse(&text).filter(|row| row.uuid.is_some() || row.message.is_some()) else {
                continue;
            };
            let at = problems.time("timestamp", row.timestamp);
            let is_out_of_order = previous.0 == hash(row.parent_uuid) && previous.1 > at;
            previous = (hash(row.uuid), at);
            if !entries::starts_turn(&row) {
                continue;
            }
            let entries = entries::of_line(line, &cursor(session, offset), Rows::Main, true);
            if let Some(prompt) = entries.into_iter().find(|entry| entry.starts_turn) {
                let key = prompt.key.clone().unwrap_or_else(|| prompt.id.clone());
                let number = *numbers.entry(key).or_insert_with(|| self.add(prompt));
                self.starts.push(Start { number, file: self.files.len(), offset, at: at.filter(|_| !is_out_of_order) });
            }
        }
    }

    fn add(&mut self, prompt: Entry) -> usize {
        let (number, text) = (self.list.len() + 1, one_line(&without_image_paths(&prompt.text), DETAIL_CHARS));
        let prompt = Entry { truncated: text != prompt.text, text, ..prompt };
        self.list.push(Turn { number: number as u32, prompt });
        number
    }

    pub fn cut(&self, last: &LastTurn) -> Result<Cut, CutError> {
        let all = self.list.len();
        let turns = match last {
            _ if all == 0 => return Err(CutError::NoTurns),
            LastTurn::Newest => all,
            LastTurn::Number(number) => *number as usize,
            LastTurn::Holding(entry) => self.number_of(entry).ok_or(CutError::NoSuchEntry)?,
        };
        let next_in = |file| self.starts.iter().find(|start| start.file == file && start.number > turns);
        // A turn that ends one file may go on in a later copy.
        let holders = || self.starts.iter().filter(|start| start.number == turns).map(|start| start.file);
        let file = holders().find(|file| next_in(*file).is_some()).or(holders().next_back());
        let file = file.ok_or(CutError::NoSuchTurn { wanted: turns, turns: all })?;
        let (next, (source, path, length)) = (next_in(file), self.files[file].clone());
        let kept = || self.starts.iter().filter(|start| start.file == file && start.number <= turns);
        Ok(Cut {
            source,
            path,
            bytes: next.map_or(length, |next| next.offset),
            next_prompt_at: next.and_then(|next| next.at).filter(|at| kept().all(|start| start.at < Some(*at))),
            turns: turns as u32,
            is_last: turns == all,
        })
    }

    fn number_of(&self, entry: &str) -> Option<usize> {
        let (session, offset) = entry.rsplit_once('.')?.0.rsplit_once('.')?;
        let file = self.files.iter().position(|(paths, ..)| paths.session == session)?;
        let offset = offset.parse().ok().filter(|offset| *offset < self.files[file].2)?;
        Some(self.starts.iter().rfind(|start| (start.file, start.offset) <= (file, offset))?.number)
    }
}
