//! The types that cross the API. The page's types are generated from these.

pub mod audit;
mod bounded;
mod card;
pub mod devices;
mod doctor;
pub mod drive;
pub mod forget;
pub mod gates;
pub mod github;
pub mod kept;
pub mod lineage;
pub mod link;
mod live;
pub mod notifications;
pub mod pull_requests;
pub mod remotes;
pub mod search;
pub mod setup;
pub mod team;
pub mod terminals;
pub mod transfer;
pub mod usage;
pub mod worktrees;

pub use card::{Card, CardQuery, ConversationQuery, Queue};
pub use doctor::{Comparison, DoctorReport, Problem, Program, SourceReport};
pub use live::{
    BoardStatus, LiveMessage, LiveReport, MissingProgram, ScanProgress, SignInLink, SourceState, SourceStatus, Warning,
};
