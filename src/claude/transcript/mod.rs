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
pub use lines::{Line, Lines};
pub(super) use pages::end_of_whole_lines;
pub use pages::{Conversation, INLINE_AGENTS, PageError, Position, SessionPaths, cursor, is_whole, subagents};
pub use passages::{Passage, PassageKind, passages};
pub(super) use prompt::real_prompt;
pub(super) use tool::{asks as tool_asks, label as tool_label};
pub use turns::{Cut, CutError, LastTurn, Turns};
pub(super) use usage::{Charge, Usage};
