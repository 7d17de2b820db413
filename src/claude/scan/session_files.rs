//! The transcripts of one session, each with how far it has been read.

use std::collections::BTreeMap;
use std::io;
use std::path::{Path, PathBuf};
use std::time::Instant;

use serde::{Deserialize, Serialize};

use super::Pulse;
use super::layout::Stamp;
use crate::claude::problems::{ProblemKind, Problems};
use crate::claude::transcript::{Digest, Line, Lines, Role, TranscriptFile, Usage};

/// The clock is read once in this many bytes.
const SLICE_BYTES: u64 = 1 << 20;

#[derive(Default, Serialize, Deserialize)]
pub struct SessionFiles {
    pub main: Option<Box<Transcript>>,
    pub agents: BTreeMap<String, Box<Transcript>>,
}

#[derive(Default, Serialize, Deserialize)]
pub struct Transcript {
    pub path: PathBuf,
    /// As last listed.
    pub stamp: Stamp,
    pub behind: bool,
    offset: u64,
    fingerprint: u64,
    unfinished: bool,
    error: Option<String>,
    pub digest: Digest,
}

/// What reading a session gave.
#[derive(Default)]
pub struct Reading {
    pub usages: Vec<Usage>,
    /// A file was replaced, so what was counted for the session no longer holds.
    pub restarted: bool,
    pub bytes: u64,
}

enum Outcome {
    CaughtUp,
    OutOfTime,
    Replaced,
}

impl SessionFiles {
    pub fn all(&self) -> impl Iterator<Item = &Transcript> {
        self.main.iter().chain(self.agents.values()).map(Box::as_ref)
    }

    pub fn file(&self, agent: Option<&str>) -> Option<&Transcript> {
        agent.map_or(self.main.as_ref(), |agent| self.agents.get(agent)).map(Box::as_ref)
    }

    pub fn slot(&mut self, agent: Option<&str>) -> &mut Transcript {
        match agent {
            Some(agent) => self.agents.entry(agent.to_owned()).or_default(),
            None => self.main.get_or_insert_default(),
        }
    }

    pub fn is_behind(&self) -> bool {
        self.all().any(|file| file.behind)
    }

    pub fn bytes_behind(&self) -> u64 {
        self.all().filter(|file| file.behind).map(|file| file.stamp.size.saturating_sub(file.offset)).sum()
    }

    pub fn catch_up(&mut self, root: &Path, session: &str, deadline: Instant, pulse: &Pulse) -> Reading {
        let mut reading = Reading::default();
        let mains = self.main.iter_mut().map(|file| (file, false));
        let mut files: Vec<_> = mains.chain(self.agents.values_mut().map(|file| (file, true))).collect();
        while let Some((file, subagent)) = files.iter_mut().find(|(file, _)| file.behind) {
            let outcome = file.read(root, Role { session, subagent: *subagent }, deadline, &mut reading, pulse);
            file.error = outcome.as_ref().err().map(|error| error.kind().to_string());
            match outcome {
                Ok(Outcome::OutOfTime) => break,
                Ok(Outcome::CaughtUp) => file.behind = false,
                // The next listing will find a stamp that differs, and try again.
                Err(_) => (file.behind, file.stamp) = (false, Stamp::default()),
                Ok(Outcome::Replaced) => {
                    reading = Reading { restarted: true, ..Reading::default() };
                    for (file, _) in &mut files {
                        let path = std::mem::take(&mut file.path);
                        ***file = Transcript { path, stamp: file.stamp, behind: true, ..Transcript::default() };
                    }
                }
            }
        }
        reading
    }
}

impl Transcript {
    pub fn listed(&mut self, path: &Path, stamp: Stamp) {
        if self.stamp != stamp || self.path != path {
            (self.path, self.stamp, self.behind) = (path.to_owned(), stamp, true);
        }
    }

    fn read(
        &mut self,
        root: &Path,
        role: Role,
        deadline: Instant,
        reading: &mut Reading,
        pulse: &Pulse,
    ) -> io::Result<Outcome> {
        let file = TranscriptFile::open(&root.join(&self.path))?;
        pulse.beat();
        if !file.continues(self.offset, self.fingerprint)? {
            return Ok(Outcome::Replaced);
        }
        let mut lines = Lines::new(file, self.offset)?;
        let start = self.offset;
        let outcome = self.read_lines(&mut lines, role, deadline, &mut reading.usages, pulse);
        self.digest.turn.rest();
        reading.bytes += self.offset - start;
        self.fingerprint = lines.file().fingerprint(self.offset)?;
        outcome
    }

    fn read_lines(
        &mut self,
        lines: &mut Lines,
        role: Role,
        deadline: Instant,
        usages: &mut Vec<Usage>,
        pulse: &Pulse,
    ) -> io::Result<Outcome> {
        let mut next_check = self.offset + SLICE_BYTES;
        self.unfinished = false;
        while let Some(line) = lines.next()? {
            match line {
                Line::Whole(line) if line.is_empty() || self.digest.read(line, role, usages) => {}
                Line::Whole(_) => self.digest.problems.note(ProblemKind::DamagedLine, ""),
                Line::Unfinished(line) if line.ends_with(b"}") && self.digest.read(line, role, usages) => {}
                Line::Unfinished(line) => {
                    self.unfinished = !line.is_empty();
                    break;
                }
                Line::Oversized => self.digest.problems.note(ProblemKind::OversizedLine, ""),
            }
            self.offset = lines.offset();
            if self.offset >= next_check {
                next_check = self.offset + SLICE_BYTES;
                pulse.beat();
                if Instant::now() >= deadline {
                    return Ok(Outcome::OutOfTime);
                }
            }
        }
        Ok(Outcome::CaughtUp)
    }

    pub fn problems(&self) -> Problems {
        let mut problems = self.digest.problems.clone();
        if self.unfinished {
            problems.note(ProblemKind::UnfinishedLine, "");
        }
        if let Some(error) = &self.error {
            problems.note(ProblemKind::UnreadableFile, error);
        }
        problems
    }
}
