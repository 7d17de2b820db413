//! The `andon pr` commands that read a pull request or act on it.

use super::{feedback, merge, open, show};
use crate::api::Client;
use crate::api::wire::Warning;
use crate::api::wire::pull_requests::FeedbackKind;
use crate::cli::edit::Target;
use crate::cli::output::{self, Outcome};
use crate::cli::{Launcher, connect};
use crate::error::Result;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Show a pull request's description, checks, reviews and threads
    Show(Chosen),
    /// Push a card's branch, and open its pull request
    Open(open::Arguments),
    /// Write a prompt from the failing checks, and perhaps send it
    Checks(feedback::Arguments),
    /// Write a prompt from the unresolved threads and requested changes, and perhaps send it
    Threads(feedback::Arguments),
    /// Merge a pull request, at the commit that is shown
    Merge(merge::Arguments),
}

#[derive(clap::Args)]
pub struct Chosen {
    #[command(flatten)]
    pub target: Target,
    /// For a card with several: its address, `owner/name#42` or `42`
    #[arg(long = "pr", value_name = "WHICH")]
    pub which: Option<String>,
}

pub async fn run(command: Command, launcher: &dyn Launcher) -> Outcome {
    match command {
        Command::Show(chosen) => show::run(chosen, launcher).await,
        Command::Open(arguments) => open::run(arguments, launcher).await,
        Command::Checks(arguments) => feedback::run(arguments, FeedbackKind::Checks, launcher).await,
        Command::Threads(arguments) => feedback::run(arguments, FeedbackKind::Threads, launcher).await,
        Command::Merge(arguments) => merge::run(arguments, launcher).await,
    }
}

/// Gives the card's id too, so that what follows reaches the same card. No lock is held while the person then thinks.
pub async fn look<T>(
    launcher: &dyn Launcher,
    card: &str,
    read: impl AsyncFnOnce(&Client, &str) -> Result<T>,
) -> Outcome<(String, T)> {
    connect::with_client(launcher, Vec::new(), async |client| {
        let id = client.card(card).await?.id.to_string();
        let value = read(client, &id).await?;
        Ok((id, value))
    })
    .await
}

pub fn warn_of(warnings: &[Warning]) {
    warnings.iter().for_each(|warning| output::warn(&warning.message, &warning.hint));
}
