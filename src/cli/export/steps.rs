//! Joins each tool result to its call, and holds only as many entries as that takes.

use std::collections::HashSet;

use xxhash_rust::xxh3::xxh3_64;

use crate::board::conversation::{Entry, EntryKind};

/// Past twice this, a call no longer waits, and its result stands alone.
const HELD_STEPS: usize = 200;
const HELD_BYTES: usize = 4 << 20;

pub struct Step {
    pub entry: Entry,
    pub result: Option<Entry>,
}

#[derive(Default)]
pub struct Steps {
    held: Vec<Step>,
    bytes: usize,
    seen: HashSet<u64>,
}

impl Step {
    pub fn tool_name(&self) -> Option<&str> {
        self.entry.tool.as_ref()?.name.as_deref()
    }

    pub fn has_failed(&self) -> bool {
        self.result.iter().flat_map(|result| &result.tool).any(|tool| tool.failed)
    }

    fn is_unanswered(&self) -> bool {
        self.entry.kind == EntryKind::ToolCall && self.result.is_none()
    }
}

impl Steps {
    /// Gives the steps that are now complete. It does not part calls that follow each other, unless there are very many.
    pub fn add(&mut self, entry: Entry) -> Vec<Step> {
        if entry.key.as_ref().is_some_and(|key| !self.seen.insert(xxh3_64(key.as_bytes()))) {
            return Vec::new();
        }
        let (ends_run, starts_turn) = (entry.tool.is_none() && entry.kind != EntryKind::Thinking, entry.starts_turn);
        self.bytes += entry.text.len();
        let id = |entry: &Entry| entry.tool.as_ref().map(|tool| tool.id.clone());
        let answered = id(&entry).filter(|_| entry.kind == EntryKind::ToolResult);
        match self.held.iter_mut().rfind(|step| step.is_unanswered() && id(&step.entry) == answered) {
            Some(call) => call.result = Some(entry),
            None => self.held.push(Step { entry, result: None }),
        }
        let fullness = (self.held.len() / HELD_STEPS).max(self.bytes / HELD_BYTES);
        let is_whole = (ends_run || fullness > 0) && !self.held.iter().any(Step::is_unanswered);
        if is_whole || starts_turn || fullness > 1 { self.rest() } else { Vec::new() }
    }

    pub fn rest(&mut self) -> Vec<Step> {
        self.bytes = 0;
        std::mem::take(&mut self.held)
    }
}
