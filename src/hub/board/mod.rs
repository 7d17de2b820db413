//! The team's board: its rows, each replica's copy of them, and what people add to them.

mod backlog;
mod catch_up;
mod entry;
mod listing;
mod marks;
mod mirror;
mod rows;
mod search;
mod usage;

pub use self::catch_up::follow;
pub use self::entry::{Entry, Eyes};
pub use self::mirror::{Mirror, News};
