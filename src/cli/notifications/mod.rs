//! Commands for notifications.

use super::Launcher;
use super::output::Outcome;

#[derive(clap::Subcommand)]
pub enum Command {}

pub async fn run(command: Command, _: &dyn Launcher) -> Outcome {
    match command {}
}
