//! The types that cross the API. The page's types are generated from these.

mod card;
mod doctor;
mod live;

pub use card::{Card, CardQuery, ConversationQuery};
pub use doctor::{Comparison, DoctorReport, Problem, Program, SourceReport};
pub use live::{BoardStatus, LiveMessage, ScanProgress, SignInLink, SourceState, SourceStatus, Warning};
