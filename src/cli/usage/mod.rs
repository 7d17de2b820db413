//! Commands for tokens and costs.

use super::Launcher;
use super::output::Outcome;

#[derive(clap::Subcommand)]
pub enum Command {}

pub async fn run(command: Command, _launcher: &dyn Launcher) -> Outcome {
    match command {}
}
