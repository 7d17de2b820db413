//! Commands for starting, steering and stopping work.

mod arrange;
mod control;
mod input;
mod queue;
mod send;
mod task;
mod wait;

use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};

pub use self::control::move_into_progress;
pub use self::input::folder;
pub use self::send::deliver;
pub use self::wait::{driving, see_through};
use super::Launcher;
use super::edit::Target;
use super::output::Outcome;
use crate::api::wire::drive::Command as Control;
use crate::config::LaunchFile;
use crate::error::{Error, ErrorKind};

#[derive(clap::Subcommand)]
pub enum Command {
    /// Write down a task in Backlog, and perhaps start it
    New(task::New),
    /// Change a task that has not been started
    Edit(task::Rewrite),
    /// Give a card its place in Backlog
    Reorder(arrange::Reorder),
    /// Start a task, in tmux or as a background job
    Start(Target),
    /// Run a closed session again, in tmux
    Resume(Target),
    /// Send a prompt, or queue it if Claude is busy
    Send(send::Arguments),
    /// List or change the prompts that wait for a card
    Queue(queue::Arguments),
    /// End the running turn, as Esc does
    Interrupt(Target),
    /// End a card's session. It can be resumed
    Stop(Target),
    /// End an idle session that runs outside tmux, and resume it in tmux
    TakeOver(Target),
    /// Give one of a card's sessions a card of its own
    Split(arrange::Split),
    /// Make one card of two
    Combine(arrange::Combine),
    /// What a pane that andon makes runs first
    #[command(hide = true)]
    Exec { file: PathBuf },
}

pub async fn run(command: Command, launcher: &dyn Launcher) -> Outcome {
    match command {
        Command::New(arguments) => task::create(arguments, launcher).await,
        Command::Edit(arguments) => task::rewrite(arguments, launcher).await,
        Command::Reorder(arguments) => arrange::reorder(arguments, launcher).await,
        Command::Start(target) => control::run(target, Control::Start, launcher).await,
        Command::Resume(target) => control::run(target, Control::Resume, launcher).await,
        Command::Send(arguments) => send::run(arguments, launcher).await,
        Command::Queue(arguments) => queue::run(arguments, launcher).await,
        Command::Interrupt(target) => control::run(target, Control::Interrupt, launcher).await,
        Command::Stop(target) => control::run(target, Control::Stop, launcher).await,
        Command::TakeOver(target) => control::run(target, Control::TakeOver, launcher).await,
        Command::Split(arguments) => arrange::split(arguments, launcher).await,
        Command::Combine(arguments) => arrange::combine(arguments, launcher).await,
        Command::Exec { file } => exec(&file),
    }
}

/// Returns only if it fails.
fn exec(file: &Path) -> Outcome {
    let launch = LaunchFile::take(file)?;
    let cause = launch.command().exec();
    let message = format!("Could not run {} in {}: {cause}", launch.program.display(), launch.dir.display());
    Err(Error::new(ErrorKind::Unavailable, message, "Check that program, and the interpreter on its first line.")
        .into())
}
