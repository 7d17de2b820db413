//! `andon transcript`. It streams page by page, so a transcript of any size fits.

use std::collections::HashSet;
use std::io::{self, Write};

use xxhash_rust::xxh3::xxh3_64;

use super::output::{self, BOLD, DIM, Format, Outcome, RED, clean};
use super::{Launcher, Sources, connect};
use crate::api::wire::ConversationQuery;
use crate::board::conversation::{Entry, EntryKind};
use crate::board::text::{inert_json, printable};

const FOLDED_LINES: usize = 3;

#[derive(clap::Args)]
pub struct Arguments {
    card: String,
    /// Print this subagent's conversation. `andon show` lists their ids
    #[arg(long, value_name = "ID")]
    agent: Option<String>,
    /// Also print thinking, and all of each tool's input and output
    #[arg(long)]
    full: bool,
    #[command(flatten)]
    sources: Sources,
    #[command(flatten)]
    format: Format,
}

pub async fn run(arguments: Arguments, launcher: &dyn Launcher) -> Outcome {
    let Arguments { card, agent, full, sources, format } = arguments;
    connect::with_client(launcher, sources.sources, async |client| {
        let id = client.card(&card).await?.id;
        let start = Some("start".to_owned());
        let mut query = ConversationQuery { agent, after: start, before: None, limit: Some(500), full: Some(true) };
        let (mut out, mut seen, mut count) = (output::stdout(), HashSet::new(), 0);
        let mut turn = 0;
        loop {
            let page = client.conversation(id.as_str(), &query).await?;
            for entry in page
                .entries
                .iter()
                .filter(|entry| entry.key.as_ref().is_none_or(|key| seen.insert(xxh3_64(key.as_bytes()))))
            {
                if format.json {
                    writeln!(out, "{}", if count == 0 { "[" } else { "," })?;
                    write!(out, "{}", inert_json(serde_json::to_string(entry).map_err(io::Error::from)?))?;
                } else {
                    turn += u32::from(entry.starts_turn);
                    print(&mut out, entry, turn, full)?;
                }
                count += 1;
            }
            query.after = page.after;
            if !page.has_newer {
                break;
            }
        }
        match (format.json, count) {
            (true, 0) => writeln!(out, "[]")?,
            (true, _) => writeln!(out, "\n]")?,
            (false, 0) => writeln!(out, "This card has no conversation on the disk.")?,
            (false, _) => {}
        }
        Ok(out.flush()?)
    })
    .await
}

fn print(out: &mut dyn Write, entry: &Entry, turn: u32, full: bool) -> io::Result<()> {
    let text = printable(entry.text.trim_end());
    let tool = entry.tool.clone().unwrap_or_default();
    match entry.kind {
        EntryKind::Prompt | EntryKind::Command => {
            let time = entry.at.map(output::local_time).unwrap_or_default();
            let number = if entry.starts_turn { format!("  turn {turn}") } else { String::new() };
            writeln!(out, "\n{BOLD}You{BOLD:#} {DIM}{time}{number}{DIM:#}\n{text}")
        }
        EntryKind::Reply => writeln!(out, "\n{BOLD}Claude{BOLD:#}\n{text}"),
        EntryKind::Thinking if full => writeln!(out, "\n{DIM}{text}{DIM:#}"),
        EntryKind::Thinking => Ok(()),
        EntryKind::ToolCall => {
            let input = if full { text } else { clean(&tool.summary.unwrap_or_default()) };
            writeln!(out, "  ▸ {BOLD}{}{BOLD:#} {input}", clean(&tool.name.unwrap_or_default()))
        }
        EntryKind::ToolResult | EntryKind::CommandOutput => {
            let style = if tool.failed { RED } else { DIM };
            let shown = if full { usize::MAX } else { FOLDED_LINES };
            for line in text.lines().take(shown) {
                writeln!(out, "    {style}{}{style:#}", if full { line } else { output::take_cells(line, 200) })?;
            }
            match text.lines().count().saturating_sub(shown) {
                0 => Ok(()),
                more => writeln!(out, "    {DIM}… {more} more{DIM:#}"),
            }
        }
        EntryKind::Error => writeln!(out, "\n{RED}{text}{RED:#}"),
        EntryKind::Compaction if !full => writeln!(out, "\n{DIM}[The conversation was compacted]{DIM:#}"),
        EntryKind::Notice | EntryKind::Compaction => writeln!(out, "\n{DIM}[{text}]{DIM:#}"),
    }
}
