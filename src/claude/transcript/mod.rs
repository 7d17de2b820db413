//! Transcripts: `projects/<folder>/<session>.jsonl`, and those of subagents.

mod calls;
mod digest;
mod entries;
mod excerpt;
mod file;
mod images;
mod lines;
mod pages;
mod passages;
mod paths;
mod prompt;
mod row;
pub(super) mod saved_output;
mod tool;
mod turn;
mod turns;
mod usage;

pub use calls::{PastCall, read_calls};
pub(super) use digest::{Digest, Role};
pub use entries::entry_id;
pub(super) use excerpt::staging_in;
pub use excerpt::{NewSession, StagedSession};
pub use file::TranscriptFile;
pub(super) use lines::end_of_whole_lines;
pub use lines::{Line, Lines, is_whole};
pub use pages::{Conversation, PageError, Position, cursor};
pub use passages::{Passage, PassageKind, passages};
pub use paths::{INLINE_AGENTS, SessionPaths, subagents};
pub(super) use prompt::real_prompt;
pub(super) use tool::{asks as tool_asks, label as tool_label};
pub use turns::{Cut, CutError, LastTurn, Turns};
pub(super) use usage::{Charge, Usage};
