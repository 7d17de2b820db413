//! What the index knows about the text that it covers.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

/// What is ranked: a session with its subagents, or a card that has no session.
#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Unit {
    pub machine: Arc<str>,
    pub id: Arc<str>,
    pub is_card: bool,
}

impl Unit {
    pub fn session(machine: &str, id: &str) -> Self {
        Self { machine: machine.into(), id: id.into(), is_card: false }
    }

    pub fn card(machine: &str, id: &str) -> Self {
        Self { is_card: true, ..Self::session(machine, id) }
    }
}

/// Named without a path, since a transcript may move or live on as a kept copy.
#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Source {
    pub unit: Unit,
    pub stream: Stream,
}

#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Stream {
    /// Titles, and the prompt of a task that has not been started. They are replaced whole.
    Labels,
    Main,
    Agent(Box<str>),
}

/// A stretch of a source. It counts only while spans of its generation lead up to it from the start.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Span {
    pub source: Arc<Source>,
    pub from: u64,
    pub tip: Tip,
    pub words: u64,
    pub docs: u32,
}

/// How far a source has been read.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Tip {
    /// Higher each time that the source is read from its start.
    pub generation: u64,
    pub offset: u64,
    pub fingerprint: u64,
}

/// One passage: the span that it belongs to, by its number in the piece, and its kind.
#[derive(Debug, Clone, Copy)]
pub struct Doc(pub u32);

impl Doc {
    pub fn new(span: usize, kind: Kind) -> Self {
        Self((span as u32) << 3 | kind as u32)
    }

    pub fn span(self) -> usize {
        (self.0 >> 3) as usize
    }

    pub fn kind(self) -> Kind {
        Kind::ALL[(self.0 & 7) as usize]
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Kind {
    Title,
    Prompt,
    Reply,
    Thinking,
    /// A subagent's prompt, which no person typed.
    Brief,
    ToolInput,
    ToolOutput,
    /// The path of a file that a tool read or wrote. Only `file:` finds it.
    File,
}

impl Kind {
    const ALL: [Self; 8] = [
        Self::Title,
        Self::Prompt,
        Self::Reply,
        Self::Thinking,
        Self::Brief,
        Self::ToolInput,
        Self::ToolOutput,
        Self::File,
    ];

    pub fn weight(self) -> u8 {
        match self {
            Self::Title => 4,
            Self::Prompt => 3,
            Self::Reply => 2,
            _ => 1,
        }
    }
}
