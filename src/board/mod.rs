//! The rules of the board. Nothing here does I/O or reads a clock: time arrives inside actions.

mod activity;
pub mod ask;
mod attention;
pub mod audit;
mod card;
mod cards;
mod column;
mod controls;
pub mod conversation;
pub mod diff;
mod draft;
mod edit;
mod find;
mod forgotten;
pub mod gates;
pub mod github;
mod id;
mod launch;
mod lineage;
mod links;
pub mod moment;
pub mod notice;
pub mod observed;
mod outcome;
mod place;
pub mod prompt;
pub mod queue;
mod reconcile;
mod reducer;
mod refusal;
pub mod remote;
pub mod search;
mod seat;
pub mod secrets;
mod state;
mod step;
pub mod subject;
mod task;
pub mod team;
#[cfg(test)]
mod tests;
pub mod text;
mod time;
mod timeline;
mod title;
pub mod transfer;
pub mod usage;
mod world;

pub use activity::Evidence;
pub use card::{Card, DiffSize, Facts, Status, TaskProgress, Tempo, Tokens};
pub use column::{Column, Reason};
pub use controls::{CardAction, Dependency, Operation, Unavailable, controls, move_targets, permit, way_into_progress};
pub use draft::{Change, Undo};
pub use edit::Edit;
pub use find::{Filter, Standing, Words, find, select};
pub use forgotten::{Forgotten, ForgottenWork, Tombstone};
pub use github::{PullRequest, PullRequestState};
pub use id::CardId;
pub use launch::{GOAL_PROMPT, Launch, LaunchStage};
pub use lineage::{Excerpt, SessionSummary};
pub use outcome::{WorkOutcome, outcome};
pub use place::{dashed, is_trunk};
pub use queue::{QueueEdit, QueuedPrompt};
pub use reducer::{Action, Effect, Request, reduce};
pub use refusal::{Refusal, Setback};
pub use seat::Holder;
pub use state::{ProjectLook, Settings, State, Stored};
pub use step::Step;
pub use task::{Goal, NewTask, PermissionMode, Task, slug};
pub use time::Time;
pub use timeline::{TimelineEntry, TimelineKind};
pub use title::Titled;

/// Property tests try the same cases at every run.
#[cfg(test)]
pub fn seeded(cases: u32) -> proptest::test_runner::Config {
    let rng_seed = proptest::test_runner::RngSeed::Fixed(1);
    proptest::test_runner::Config { cases, rng_seed, failure_persistence: None, ..Default::default() }
}
