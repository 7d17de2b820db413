//! Commands for pull requests and the connection to GitHub.

use super::Launcher;
use super::output::Outcome;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Show, open, link and merge a card's pull requests
    #[command(subcommand)]
    Pr(PullRequestCommand),
}

#[derive(clap::Subcommand)]
pub enum PullRequestCommand {}

pub async fn run(command: Command, _launcher: &dyn Launcher) -> Outcome {
    match command {
        Command::Pr(command) => match command {},
    }
}
