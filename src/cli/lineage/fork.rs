//! `andon fork`.

use crate::api::wire::lineage::NewFork;
use crate::cli::output::{self, Format, Outcome, clean};
use crate::cli::{Launcher, connect};

#[derive(clap::Args)]
pub struct Arguments {
    card: String,
    /// Keep only the first N turns. `andon transcript` numbers them
    #[arg(long, value_name = "N")]
    at_turn: Option<u32>,
    /// Give the fork a new git worktree, which starts from the card's files as they are now
    #[arg(long)]
    worktree: bool,
    #[command(flatten)]
    format: Format,
}

pub async fn run(arguments: Arguments, launcher: &dyn Launcher) -> Outcome {
    let Arguments { card, at_turn, worktree, format } = arguments;
    connect::with_watching_client(launcher, async |client| {
        let fork = client.fork(&card, &NewFork { at_turn, at_entry: None, worktree }).await?;
        format.print(&fork, |out| {
            writeln!(
                out,
                "{}  “{}” is in {}.",
                fork.id,
                clean(&fork.title),
                output::standing(fork.column, fork.reason)
            )?;
            match fork.worktree.as_ref().filter(|_| worktree) {
                Some(path) => writeln!(out, "Its worktree is {}.", clean(path))?,
                None => writeln!(out, "It shares its files with the card that it was forked from.")?,
            }
            writeln!(out, "`andon start {}` runs it.", fork.id)
        })
    })
    .await
}
