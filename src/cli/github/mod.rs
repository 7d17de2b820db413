//! Commands for pull requests and the connection to GitHub.

mod actions;
mod feedback;
mod link;
mod merge;
mod open;
mod show;
mod status;

pub(super) use self::status::describe as describe_status;
use super::Launcher;
use super::output::Outcome;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Show, open, link and merge a card's pull requests
    #[command(subcommand)]
    Pr(PullRequestCommand),
    /// Show the login, the use of its quota and each repository
    Github(status::Arguments),
}

#[derive(clap::Subcommand)]
pub enum PullRequestCommand {
    #[command(flatten)]
    Action(actions::Command),
    /// Put a pull request on a card
    Link(link::Arguments),
    /// Take a pull request off a card, for good
    Dismiss(link::Arguments),
}

pub async fn run(command: Command, launcher: &dyn Launcher) -> Outcome {
    match command {
        Command::Pr(command) => match command {
            PullRequestCommand::Action(command) => actions::run(command, launcher).await,
            PullRequestCommand::Link(arguments) => link::run(arguments, true, launcher).await,
            PullRequestCommand::Dismiss(arguments) => link::run(arguments, false, launcher).await,
        },
        Command::Github(arguments) => status::run(arguments, launcher).await,
    }
}
