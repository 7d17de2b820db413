//! Commands for a card's changes, and cleaning up after it.

mod cleanup;
mod diff;

use super::Launcher;
use super::output::Outcome;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Print a card's changes, uncommitted and untracked files included
    Diff(diff::Arguments),
    /// Remove a card's worktree and close its terminals, unless work could be lost
    Cleanup(cleanup::Arguments),
}

pub async fn run(command: Command, launcher: &dyn Launcher) -> Outcome {
    match command {
        Command::Diff(arguments) => diff::run(arguments, launcher).await,
        Command::Cleanup(arguments) => cleanup::run(arguments, launcher).await,
    }
}
