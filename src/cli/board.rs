//! `andon board`, when it prints: the columns side by side, in as many rows as the terminal's width demands.

use std::io::{self, Write};

use anstyle::Style;
use unicode_width::UnicodeWidthStr;

use super::brief::{self, joined};
use super::output::{self, BOLD, DIM, Format, Outcome, RED, fit, take_cells};
use super::{Launcher, Sources, connect, terminals, tui};
use crate::api::wire::{Card, CardQuery};
use crate::board::Column;

const PIPED_WIDTH: usize = 160;
const MIN_COLUMN_WIDTH: usize = 22;
const GAP: &str = "  ";
/// Beyond this, cards that need nobody and are not working are only counted.
const MAX_RESTING_CARDS: usize = 25;

#[derive(clap::Args)]
pub struct Arguments {
    /// Print the board once, and exit. That is also what happens outside a terminal
    #[arg(long)]
    once: bool,
    #[command(flatten)]
    sources: Sources,
    #[command(flatten)]
    format: Format,
}

pub async fn run(arguments: Arguments, launcher: &dyn Launcher) -> Outcome {
    let Arguments { once, sources, format } = arguments;
    let has_screen = terminals::can_enter() && std::env::var_os("TERM").is_none_or(|name| name != "dumb");
    if has_screen && !once && !format.json {
        return tui::run(&sources.sources).await;
    }
    connect::with_listing_client(launcher, sources.sources, async |client| {
        let cards = client.cards(&CardQuery::default()).await?;
        format.print(&cards, |out| draw(out, &cards, output::terminal_width().unwrap_or(PIPED_WIDTH)))
    })
    .await
}

type Line = (Style, String);

fn draw(out: &mut dyn Write, cards: &[Card], width: usize) -> io::Result<()> {
    let columns = &Column::ALL[..5];
    let fitting = ((width + GAP.len()) / (MIN_COLUMN_WIDTH + GAP.len())).max(1);
    let per_row = columns.len().div_ceil(columns.len().div_ceil(fitting));
    let column_width = (width + GAP.len()) / per_row - GAP.len();
    for row in columns.chunks(per_row) {
        let lines: Vec<Vec<Line>> = row.iter().map(|column| column_lines(*column, cards, column_width)).collect();
        for index in 0..lines.iter().map(Vec::len).max().unwrap_or(0) {
            let last = lines.iter().rposition(|column| column.get(index).is_some_and(|(_, text)| !text.is_empty()));
            for (position, column) in lines.iter().enumerate().take(last.map_or(0, |last| last + 1)) {
                let (style, text) = column.get(index).cloned().unwrap_or_default();
                let cell = fit(&text, column_width);
                let (cell, gap) = if Some(position) == last { (cell.trim_end(), "") } else { (cell.as_str(), GAP) };
                write!(out, "{style}{cell}{style:#}{gap}")?;
            }
            writeln!(out)?;
        }
    }
    Ok(())
}

fn column_lines(column: Column, all: &[Card], width: usize) -> Vec<Line> {
    let cards: Vec<&Card> = all.iter().filter(|card| card.column == column).collect();
    let shown = |(index, card): &(usize, &&Card)| *index < MAX_RESTING_CARDS || card.needs_you || card.live;
    let shown: Vec<_> = cards.iter().enumerate().filter(shown).collect();
    let mut lines = vec![(BOLD, format!("{} {}", column.label(), cards.len())), (DIM, "─".repeat(width))];
    lines.extend(shown.iter().flat_map(|(_, card)| card_lines(card, width)));
    if shown.len() < cards.len() {
        lines.push((DIM, format!("and {} more", cards.len() - shown.len())));
    }
    if lines.last().is_some_and(|(_, text)| !text.is_empty()) {
        lines.push(Line::default());
    }
    lines
}

fn card_lines(card: &Card, width: usize) -> Vec<Line> {
    let marks =
        [(card.needs_you, "● "), (card.pinned, "▲ ")].map(|(shown, mark)| if shown { mark } else { "" }).concat();
    let title = output::clean(&format!("{marks}{}", card.title));
    let (first, second) = wrap(&title, width);
    let lines = [
        (BOLD, first.to_owned()),
        (BOLD, second.to_owned()),
        (
            output::status_style(card),
            joined([card.reason.map(|reason| reason.label().to_owned()), card.detail.clone()]),
        ),
        (if card.launch_error.is_some() { RED } else { Style::new() }, brief::notes(card).join(" · ")),
        (DIM, joined([Some(output::whereabouts(card)), card.branch.clone()])),
        (
            DIM,
            joined([
                card.tempo.map(|tempo| tempo.name().to_owned()),
                (card.queued > 0).then(|| format!("{} queued", card.queued)),
                Some(output::age(card.since)),
            ]),
        ),
    ];
    lines.into_iter().filter(|(_, text)| !text.is_empty()).chain([Line::default()]).collect()
}

/// Breaks between words, unless that would leave the first line mostly empty.
fn wrap(text: &str, width: usize) -> (&str, &str) {
    if text.width() <= width {
        return (text, "");
    }
    let at_space = take_cells(text, width + 1).rfind(' ').filter(|at| text[..*at].width() > width / 3);
    text.split_at(at_space.unwrap_or(take_cells(text, width).len()))
}
