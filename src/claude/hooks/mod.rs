//! Claude Code's hooks: their entries in `settings.json`, their payloads, and what a run of them adds up to.

mod answer;
pub mod ask;
mod catalogue;
mod event;
mod payload;
mod run;
pub mod settings;
pub mod spool;
#[cfg(test)]
mod tests;
mod tracker;

pub use answer::runs_the_command;
pub use catalogue::{Version, events_of};
pub use event::{Event, Origin, What};
pub use payload::Payload;
pub use run::Run;
pub use tracker::Tracker;
