//! Commands for a card's terminals and its editor.

mod attach;
mod capture;
mod open;
mod shell;

pub use self::attach::{Entrance, can_enter, tmux_missing};
use super::Launcher;
use super::output::Outcome;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Show a card's terminal in this one, through tmux
    Attach(attach::Arguments),
    /// Print what a card's terminal shows
    Capture(capture::Arguments),
    /// Open a new shell in a card's folder
    Shell(shell::Arguments),
    /// Open a card's folder, or a file in it, in your editor
    Open(open::Arguments),
}

pub async fn run(command: Command, launcher: &dyn Launcher) -> Outcome {
    match command {
        Command::Attach(arguments) => attach::run(arguments, launcher).await,
        Command::Capture(arguments) => capture::run(arguments, launcher).await,
        Command::Shell(arguments) => shell::run(arguments, launcher).await,
        Command::Open(arguments) => open::run(arguments, launcher).await,
    }
}
