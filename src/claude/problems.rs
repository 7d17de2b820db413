//! Counts what could not be read, so that `doctor` can show it. It keeps names and unknown states, and no other value.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::board::text::one_line;

/// More distinct names than this in one file are counted without their name.
const MAX_NAMES: usize = 50;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum ProblemKind {
    UnreadableFile,
    DamagedFile,
    DamagedLine,
    OversizedLine,
    UnfinishedLine,
    WrongType,
    UnknownRecord,
    UnknownField,
    UnknownState,
}

impl ProblemKind {
    pub fn name(self) -> &'static str {
        match self {
            Self::UnreadableFile => "unreadable_file",
            Self::DamagedFile => "damaged_file",
            Self::DamagedLine => "damaged_line",
            Self::OversizedLine => "oversized_line",
            Self::UnfinishedLine => "unfinished_line",
            Self::WrongType => "wrong_type",
            Self::UnknownRecord => "unknown_record",
            Self::UnknownField => "unknown_field",
            Self::UnknownState => "unknown_state",
        }
    }
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Problems(BTreeMap<(ProblemKind, String), u64>);

impl Problems {
    pub fn note(&mut self, kind: ProblemKind, name: &str) {
        let mut key = (kind, one_line(name, 60));
        if self.0.len() >= MAX_NAMES && !self.0.contains_key(&key) {
            key.1.clear();
        }
        *self.0.entry(key).or_default() += 1;
    }

    pub fn iter(&self) -> impl Iterator<Item = (ProblemKind, &str, u64)> {
        self.0.iter().map(|((kind, name), count)| (*kind, name.as_str(), *count))
    }
}
