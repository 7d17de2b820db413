//! The types that cross the API. The page's types are generated from these.

mod card;
mod doctor;
pub mod drive;
pub mod lineage;
mod live;
pub mod setup;
pub mod terminals;
pub mod worktrees;

pub use card::{Card, CardQuery, ConversationQuery, Queue};
pub use doctor::{Comparison, DoctorReport, Problem, Program, SourceReport};
pub use live::{
    BoardStatus, LiveMessage, MissingProgram, ScanProgress, SignInLink, SourceState, SourceStatus, Warning,
};
