//! The rules of the board. Nothing here does I/O or reads a clock: time arrives inside actions.

mod activity;
mod attention;
mod card;
mod cards;
mod column;
pub mod conversation;
mod draft;
mod edit;
mod find;
mod id;
pub mod observed;
mod place;
mod reconcile;
mod reducer;
mod state;
#[cfg(test)]
mod tests;
pub mod text;
mod time;
mod timeline;
mod title;
mod world;

pub use activity::Evidence;
pub use card::{Card, Facts, PullRequest, PullRequestState, Status, TaskProgress, Tempo, Tokens};
pub use column::{Column, Reason};
pub use draft::Change;
pub use edit::{CardAction, Edit, Refusal, allowed_actions, move_targets};
pub use find::{Filter, find, select};
pub use id::CardId;
pub use reducer::{Action, Effect, Request, reduce};
pub use state::{Settings, State, Stored};
pub use time::Time;
pub use timeline::{TimelineEntry, TimelineKind};
