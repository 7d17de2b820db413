//! `andon status`. It runs every few seconds, so it only asks a server, and never starts one or reads sessions itself.

use std::io::Write;
use std::time::Duration;

use serde_json::json;

use super::output::{Format, Outcome};
use super::summary::{Summary, as_markup, clipped};
use crate::api::wire::CardQuery;
use crate::api::{Client, ServerFile};
use crate::config::Places;
use crate::error::Result;

/// A shell's prompt waits for it.
const ANSWER_LIMIT: Duration = Duration::from_secs(1);
const TITLE_CELLS: usize = 30;

#[derive(clap::Args)]
pub struct Arguments {
    /// What reads the line
    #[arg(long, value_enum, default_value_t, conflicts_with = "json")]
    format: Reader,
    /// Name the card that needs you most
    #[arg(long, conflicts_with = "json")]
    title: bool,
    #[command(flatten)]
    output: Format,
}

#[derive(Clone, Copy, Default, clap::ValueEnum)]
enum Reader {
    /// Text without colours
    #[default]
    Plain,
    /// Text with tmux's styles
    Tmux,
    /// JSON for a custom module
    Waybar,
}

pub async fn run(Arguments { format, title, output }: Arguments) -> Outcome {
    let summary = match ServerFile::of_running(&Places::from_env()?) {
        Some(server) => {
            let answer = tokio::time::timeout(ANSWER_LIMIT, ask(server)).await;
            answer.ok().and_then(Result::ok).unwrap_or(Summary::Unresponsive)
        }
        None => Summary::Stopped,
    };
    output.print(&summary, |out: &mut dyn Write| writeln!(out, "{}", line(&summary, format, title)))
}

async fn ask(server: ServerFile) -> Result<Summary> {
    let client = Client::remote(server)?;
    // First, so that the cards are never from before the end of a scan that it tells of.
    let status = client.status().await?;
    Ok(Summary::new(&status, &client.cards(&CardQuery::default()).await?))
}

fn line(summary: &Summary, reader: Reader, with_title: bool) -> String {
    let (mut phrases, most_urgent) = (summary.phrases(), summary.needs().first());
    if let Some(need) = most_urgent.filter(|_| with_title) {
        phrases[0] += &format!(": {}", clipped(&need.title, TITLE_CELLS));
    }
    match reader {
        Reader::Plain => phrases.join(" · "),
        Reader::Tmux => {
            if most_urgent.is_some() {
                phrases[0] = format!("#[fg=black,bg=yellow] {} #[default]", phrases[0].replace('#', "##"));
            }
            phrases.join(" · ")
        }
        Reader::Waybar => {
            let (text, tooltip) = (as_markup(&phrases.join(" · ")), as_markup(&summary.tooltip().join("\n")));
            json!({"text": text, "tooltip": tooltip, "class": class(summary), "alt": class(summary)}).to_string()
        }
    }
}

fn class(summary: &Summary) -> &'static str {
    match summary {
        Summary::Ready(counts) if counts.needs_you > 0 => "needs-you",
        Summary::Ready(counts) if counts.working > 0 => "working",
        Summary::Ready(_) => "idle",
        Summary::Starting => "starting",
        Summary::Stopped => "stopped",
        Summary::Unresponsive => "unresponsive",
    }
}
