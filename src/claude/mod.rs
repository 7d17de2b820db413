//! All knowledge of Claude Code: its files, its screen and its command line. Of its files, only `settings.json` is
//! ever changed. A fork, a checkpoint or a restore adds new ones. `docs/claude-code-files.md` describes them.

pub mod agents;
pub mod command_line;
pub mod demo;
pub mod descent;
mod fields;
pub mod gates;
pub mod hooks;
pub mod jobs;
pub mod kept;
pub mod keybindings;
mod live;
pub mod mentions;
mod problems;
mod roster;
pub mod scan;
pub mod screen;
pub mod shell_call;
mod skim;
mod tasks;
pub mod titler;
pub mod transcript;
pub mod worktrees;

pub use live::{ProcessIdentity, session_file};
pub use problems::ProblemKind;

/// The longest line of detail that a card carries, in characters.
const DETAIL_CHARS: usize = 300;
