//! Other programs on this machine. They get argument arrays, never a shell line, and each has a time limit.

pub mod awake;
pub mod browser;
pub mod family;
pub mod gates;
pub mod git;
pub mod github;
pub mod locate;
pub mod memory;
pub mod mounts;
pub mod occupants;
pub mod peer;
pub mod process;
mod program;
pub mod scratch;
pub mod terminal;
pub mod tether;
pub mod tmux;

pub use program::{RunError, run, run_with};
