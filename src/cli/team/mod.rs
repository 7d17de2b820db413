//! `andon hub`, and a machine's `join`, `share` and `leave`.

mod hub;
mod membership;

use super::Launcher;
use super::output::Outcome;
use crate::board::team::Share;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Run a team's hub, and invite people to it
    #[command(subcommand)]
    Hub(hub::Command),
    /// Put this machine's cards on a team's hub
    Join(membership::Join),
    /// See or change what this machine shares with its hub
    Share(membership::Change),
    /// Take this machine off its hub, which then keeps only the status of its past cards
    Leave(membership::Leave),
}

pub async fn run(command: Command, launcher: &dyn Launcher) -> Outcome {
    match command {
        Command::Hub(command) => hub::run(command, launcher).await,
        Command::Join(arguments) => membership::join(arguments, launcher).await,
        Command::Share(arguments) => membership::share(arguments, launcher).await,
        Command::Leave(arguments) => membership::leave(arguments, launcher).await,
    }
}

fn parse_share(text: &str) -> Result<Share, &'static str> {
    serde_json::from_value(text.trim().to_lowercase().into()).map_err(|_| "it is status or content")
}
