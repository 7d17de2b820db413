//! `andon list`.

use std::io::{self, IsTerminal, Write};

use futures_util::TryStreamExt;
use unicode_width::UnicodeWidthStr;

use super::brief::{SHORT_ID, mark, notes};
use super::output::{self, DIM, Format, Outcome, fit};
use super::{Launcher, Sources, connect};
use crate::api::wire::{Card, CardQuery};

#[derive(clap::Args)]
pub struct Arguments {
    /// Add the archive
    #[arg(long)]
    all: bool,
    #[command(flatten)]
    sources: Sources,
    #[command(flatten)]
    format: Format,
}

pub async fn run(arguments: Arguments, launcher: &dyn Launcher) -> Outcome {
    let Arguments { all, sources, format } = arguments;
    connect::with_listing_client(launcher, sources.sources, async |client| {
        let query = CardQuery { all: Some(all), ..CardQuery::default() };
        // A script needs no indentation, and thousands of cards take a while to decode and encode again.
        if format.json && !io::stdout().is_terminal() {
            let (mut json, mut out) = (client.cards_as_json(&query).await?, io::stdout());
            while let Some(piece) = json.try_next().await? {
                out.write_all(&piece)?;
            }
            return Ok(writeln!(out)?);
        }
        let cards = client.cards(&query).await?;
        format.print(&cards, |out| table(out, &cards, all))
    })
    .await
}

fn table(out: &mut dyn Write, cards: &[Card], all: bool) -> io::Result<()> {
    if cards.is_empty() {
        let advice = if all { "" } else { " `andon list --all` adds the archive." };
        return writeln!(out, "No cards.{advice}");
    }
    let standing = |card: &Card| output::standing(card.column, card.reason);
    let widest =
        |text: &dyn Fn(&Card) -> String| cards.iter().map(|card| text(card).width()).max().unwrap_or(0).clamp(7, 24);
    let (status_width, place_width) = (widest(&standing), widest(&output::whereabouts));
    let title_width = output::terminal_width()
        .map_or(200, |width| width.saturating_sub(SHORT_ID + status_width + place_width + 14).max(16));

    writeln!(
        out,
        "{DIM}{:SHORT_ID$}  {:status_width$}  {:>4}  {:place_width$}    TITLE{DIM:#}",
        "CARD", "COLUMN", "FOR", "PROJECT"
    )?;
    for card in cards {
        let (style, id) = (output::status_style(card), output::take_cells(card.id.as_str(), SHORT_ID));
        let (status, place) = (fit(&standing(card), status_width), fit(&output::whereabouts(card), place_width));
        let notes: String = notes(card).iter().map(|note| format!("  {note}")).collect();
        let notes = if notes.width() * 2 > title_width { "" } else { &notes };
        let (age, title) = (output::age(card.since), fit(&card.title, title_width - notes.width()));
        writeln!(
            out,
            "{DIM}{id}{DIM:#}  {style}{status}{style:#}  {age:>4}  {place}  {} {}{DIM}{notes}{DIM:#}",
            mark(card),
            title.trim_end()
        )?;
    }
    Ok(())
}
