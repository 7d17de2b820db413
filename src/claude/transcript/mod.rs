//! Transcripts: `projects/<folder>/<session>.jsonl`, and those of subagents.

mod digest;
mod entries;
mod lines;
mod pages;
mod prompt;
mod row;
mod tool;
mod turn;
mod usage;

pub(super) use digest::{Digest, Role};
pub(super) use lines::{Line, Lines};
pub use pages::{Conversation, PageError, Position, SessionPaths, subagents};
pub(super) use prompt::real_prompt;
pub(super) use tool::{asks as tool_asks, label as tool_label};
pub(super) use usage::{Counts, Usage};
