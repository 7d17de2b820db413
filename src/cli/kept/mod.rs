//! `andon history`.

use std::io::{self, Write};

use indicatif::{DecimalBytes, ProgressBar, ProgressStyle};

use super::doctor::finding;
use super::output::{self, Format, Outcome, counted};
use super::{Launcher, connect};
use crate::api::Client;
use crate::api::wire::kept::{History, HistoryChange};
use crate::config::{Config, Places, create_private_dir};
use crate::error::{Error, ErrorKind, Result};

#[derive(clap::Subcommand)]
pub enum Command {
    /// Show how much history is kept past Claude Code's 30 days, or change that
    History(Arguments),
}

#[derive(clap::Args)]
pub struct Arguments {
    /// Copy what is new now, as a server does by itself
    #[arg(long)]
    sync: bool,
    /// Keep copies
    #[arg(long, conflicts_with = "off")]
    on: bool,
    /// Make no more copies, and remove those whose transcripts still exist
    #[arg(long)]
    off: bool,
    /// The most that the copies may take, such as 20GB
    #[arg(long, value_name = "SIZE")]
    budget: Option<String>,
    #[command(flatten)]
    format: Format,
}

pub async fn run(Command::History(arguments): Command, launcher: &dyn Launcher) -> Outcome {
    let Arguments { sync, on, off, budget, format } = arguments;
    connect::with_client(launcher, Vec::new(), async |client| {
        if on || off || budget.is_some() {
            client.change_history(&HistoryChange { enabled: (on || off).then_some(on), budget }).await?;
        }
        let history = if sync || off { sync_all(client).await? } else { client.history().await? };
        format.print(&history, |out| describe(out, &history))?;
        match history.problems.first().filter(|_| sync) {
            Some(problem) => Err(Error::new(ErrorKind::Unavailable, &problem.message, &problem.hint).into()),
            None => Ok(()),
        }
    })
    .await
}

async fn sync_all(client: &Client) -> Result<History> {
    let mut history = client.sync_history().await?;
    let style = ProgressStyle::with_template("Keeping history, oldest first {wide_bar} {pos} of {len}");
    let (total, style) = (history.pending, style.expect("the template is valid"));
    let bar = ProgressBar::new(total as u64).with_style(style);
    while history.pending > 0 {
        bar.set_position(total.saturating_sub(history.pending) as u64);
        history = client.sync_history().await?;
    }
    bar.finish_and_clear();
    Ok(history)
}

pub(super) fn describe(out: &mut dyn Write, history: &History) -> io::Result<()> {
    let (used, sessions) = (DecimalBytes(history.used_bytes), counted(history.sessions as u64, "session"));
    let state = if history.enabled { "On" } else { "Off" };
    finding(out, true, &format!("{state}. {sessions} in {used} of {}, in {}", history.budget, history.dir))?;
    if history.outlived > 0 {
        finding(out, true, &format!("Sessions that live on only in their copies: {}", history.outlived))?;
    }
    if history.earlier_versions > 0 {
        let how = "The board and search leave them out, and `zstd -dc *.earlier.zst` in that folder prints them.";
        finding(out, false, &format!("Earlier versions of replaced transcripts: {}. {how}", history.earlier_versions))?;
    }
    for project in &history.excluded_projects {
        finding(out, true, &format!("Not kept: {project}"))?;
    }
    if history.missing > 0 && history.problems.is_empty() {
        let sessions = counted(history.missing as u64, "session");
        finding(
            out,
            false,
            &format!("No copy yet of {sessions}. A server makes them, as does `andon history --sync`."),
        )?;
    }
    let mut problems = history.problems.iter();
    problems.try_for_each(|problem| finding(out, false, &format!("{}. {}", problem.message, problem.hint)))
}

/// Speaks only until the folder exists, which it sees to.
pub(super) fn announce_once(places: &Places, config: &Config) {
    let folder = places.history_dir();
    if config.history.is_on() && !folder.exists() && create_private_dir(&folder).is_ok() {
        let message = format!(
            "Claude Code deletes transcripts after 30 days, so andon keeps a private copy of each, up to {}, in {}",
            config.history.budget_text,
            folder.display()
        );
        output::note(&message, "`andon history` shows what is kept, and `andon history --off` turns this off.");
    }
}
