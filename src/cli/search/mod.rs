//! `andon search` and `andon index`.

mod arguments;
mod results;

use indicatif::DecimalBytes;

pub use self::arguments::options_first;
pub use self::results::pieces;
use super::output::{self, Format, Outcome};
use super::progress::Wait;
use super::{Launcher, connect};
use crate::api::Client;
use crate::api::wire::search::{IndexRequest, IndexStatus, SearchQuery};
use crate::board::search::{Query, Term};
use crate::error::Result;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Search every session: titles, prompts, replies, thinking, tools and subagents
    #[command(after_help = arguments::SYNTAX)]
    Search(arguments::Arguments),
    /// Bring the search index up to date. A server and `andon search` do so by themselves
    Index {
        /// Throw the index away, and read every transcript again
        #[arg(long)]
        rebuild: bool,
        #[command(flatten)]
        format: Format,
    },
}

pub async fn run(command: Command, launcher: &dyn Launcher) -> Outcome {
    match command {
        Command::Search(arguments) => search(arguments, launcher).await,
        Command::Index { rebuild, format } => index(rebuild, format, launcher).await,
    }
}

async fn search(arguments: arguments::Arguments, launcher: &dyn Launcher) -> Outcome {
    let limit = usize::from(arguments.limit);
    let query = SearchQuery { q: arguments.query(), limit: Some(limit), offset: None };
    connect::with_listing_client(launcher, Vec::new(), async |client| {
        let status = bring_up_to_date(client, false).await?;
        let found = client.search(&query).await?;
        arguments.format.print(&found, |out| match found.is_empty() {
            true => {
                writeln!(out, "No match in {}.", output::counted(status.sessions as u64, "session"))?;
                misreading(&query.q).map_or(Ok(()), |hint| writeln!(out, "{}", output::clean(&hint)))
            }
            false => results::print(out, &found, found.len() == limit),
        })
    })
    .await
}

/// The first word that may not have been read as it was meant.
fn misreading(text: &str) -> Option<String> {
    let query = Query::parse(text, jiff::Timestamp::now().into(), &jiff::tz::TimeZone::UTC);
    query.terms.iter().find_map(|Term { text, excluded, .. }| match text.split_once(':') {
        _ if *excluded => {
            Some(format!("-{text} leaves out the sessions that hold it. In \"quotes\" it is looked for."))
        }
        Some(("is" | "before" | "after", _)) => Some(format!("{text} is no filter. `andon search --help` lists them.")),
        _ => None,
    })
}

async fn index(rebuild: bool, format: Format, launcher: &dyn Launcher) -> Outcome {
    connect::with_listing_client(launcher, Vec::new(), async |client| {
        let status = bring_up_to_date(client, rebuild).await?;
        let sessions = output::counted(status.sessions as u64, "session");
        let (read, size) = (DecimalBytes(status.bytes_indexed), DecimalBytes(status.bytes_on_disk));
        format.print(&status, |out| writeln!(out, "The index covers {sessions} ({read}), and takes {size}."))
    })
    .await
}

async fn bring_up_to_date(client: &Client, rebuild: bool) -> Result<IndexStatus> {
    let mut wait = Wait::new("Indexing, newest first");
    let mut status = client.start_index(&IndexRequest { rebuild }).await?;
    while !status.ready {
        wait.pause(status.progress.as_slice()).await;
        status = client.index_status().await?;
    }
    Ok(status)
}
