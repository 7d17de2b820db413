//! `andon cleanup`.

use std::io::{self, Write};

use indicatif::DecimalBytes;

use crate::api::wire::worktrees::Cleanup;
use crate::cli::output::{AMBER, BOLD, DIM, Format, Outcome, clean};
use crate::cli::{Launcher, connect};
use crate::error::{Error, ErrorKind};

#[derive(clap::Args)]
pub struct Arguments {
    #[arg(required_unless_present = "finished")]
    card: Option<String>,
    /// Every card that is done or archived. One that is refused is named, and the others go on
    #[arg(long, conflicts_with = "card")]
    finished: bool,
    /// Only say what would go, and what is in the way
    #[arg(long)]
    dry_run: bool,
    #[command(flatten)]
    format: Format,
}

pub async fn run(Arguments { card, dry_run, format, .. }: Arguments, launcher: &dyn Launcher) -> Outcome {
    connect::with_client(launcher, Vec::new(), async |client| {
        if let Some(card) = &card {
            let cleanup = client.cleanup(card, dry_run).await?;
            format.print(&cleanup, |out| print(out, &cleanup))?;
            let refusal = || Error::new(ErrorKind::Conflict, "Cleanup would be refused", "Remove what is in the way.");
            return if cleanup.obstacles.is_empty() { Ok(()) } else { Err(refusal().into()) };
        }
        let report = client.finished_cleanup(dry_run).await?;
        format.print(&report, |out| {
            if report.cards.is_empty() {
                return writeln!(out, "No finished card has a worktree or a terminal.");
            }
            report.cards.iter().try_for_each(|cleanup| print(out, cleanup))?;
            let (all, bytes) = (report.cards.len(), DecimalBytes(report.bytes));
            let going = report.cards.iter().filter(|cleanup| cleanup.obstacles.is_empty()).count();
            let verb = if dry_run { "Would clean" } else { "Cleaned" };
            writeln!(out, "\n{verb} up {going} of {all}, freeing {bytes}.")
        })
    })
    .await
}

fn print(out: &mut dyn Write, cleanup: &Cleanup) -> io::Result<()> {
    writeln!(out, "{BOLD}{}{BOLD:#}", clean(&cleanup.title))?;
    for obstacle in &cleanup.obstacles {
        writeln!(out, "  {AMBER}Kept.{AMBER:#} {}", clean(&obstacle.to_string()))?;
        writeln!(out, "  {DIM}{}{DIM:#}", clean(&obstacle.hint))?;
    }
    if !cleanup.obstacles.is_empty() {
        return Ok(());
    }
    let (remove, close) = if cleanup.removed { ("Removed", "Closed") } else { ("Would remove", "Would close") };
    if let Some(worktree) = &cleanup.worktree {
        writeln!(out, "  {remove} {} ({})", clean(worktree), DecimalBytes(cleanup.bytes))?;
        if cleanup.ignored.total > 0 {
            writeln!(out, "  {remove} what git ignores there: {}", clean(&cleanup.ignored.in_brief(50)))?;
        }
        if let Some(branch) = &cleanup.branch {
            writeln!(out, "  The branch {} stays", clean(branch))?;
        }
    }
    if !cleanup.terminals.is_empty() {
        writeln!(out, "  {close} {}", clean(&cleanup.terminals.join(", ")))?;
    } else if cleanup.worktree.is_none() {
        writeln!(out, "  Nothing is left to clean up")?;
    }
    Ok(())
}
