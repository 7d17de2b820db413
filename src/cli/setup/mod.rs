//! Commands for projects, settings and hooks.

pub mod hooks;
mod project;

use super::Launcher;
use super::output::Outcome;
use crate::error::{Error, ErrorKind};

#[derive(clap::Subcommand)]
pub enum Command {
    /// List projects, and set their names, templates and worktree set-up
    #[command(subcommand)]
    Project(project::Command),
    /// Let Claude Code tell the board what it runs and why it waits
    #[command(subcommand)]
    Hooks(hooks::Command),
    /// What Claude Code runs for each event, with the payload on standard input
    Hook,
}

pub async fn run(command: Command, launcher: &dyn Launcher) -> Outcome {
    match command {
        Command::Project(command) => project::run(command, launcher).await,
        Command::Hooks(command) => hooks::run(command, launcher).await,
        // With a payload, it never gets as far as the command line.
        Command::Hook => {
            let message = "`andon hook` is for Claude Code, which gives it a payload on standard input";
            Err(Error::new(ErrorKind::Invalid, message, "`andon hooks install` sets that up.").into())
        }
    }
}
