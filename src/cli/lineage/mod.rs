//! Commands for forks and checkpoints.

mod checkpoint;
mod fork;

use super::Launcher;
use super::output::Outcome;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Make a new card that goes on from a card's conversation
    Fork(fork::Arguments),
    /// Take a card's conversation back to an earlier turn. No file changes
    Checkpoint(checkpoint::Arguments),
}

pub async fn run(command: Command, launcher: &dyn Launcher) -> Outcome {
    match command {
        Command::Fork(arguments) => fork::run(arguments, launcher).await,
        Command::Checkpoint(arguments) => checkpoint::run(arguments, launcher).await,
    }
}
