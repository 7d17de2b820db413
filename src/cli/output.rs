//! What all commands share in printing. Text from a card reaches the terminal only through `clean` or `fit`.

use std::io::{self, BufWriter, Write};
use std::process::ExitCode;

use anstyle::{AnsiColor, Style};
use serde::Serialize;
use unicode_segmentation::UnicodeSegmentation;
use unicode_width::UnicodeWidthStr;

use crate::api::wire::Card;
pub use crate::board::text::counted;
use crate::board::text::{inert_json, one_line, prefix, printable};
use crate::board::{Column, Reason, Time};
use crate::error::Error;

pub const BOLD: Style = Style::new().bold();
pub const DIM: Style = Style::new().dimmed();
pub const AMBER: Style = AnsiColor::Yellow.on_default();
pub const RED: Style = AnsiColor::Red.on_default();
pub const GREEN: Style = AnsiColor::Green.on_default();
const ACCENT: Style = AnsiColor::Blue.on_default();
const MAX_TOLD_BYTES: usize = 8 << 10;

pub type Outcome<T = ()> = Result<T, Failure>;

#[derive(Debug, thiserror::Error)]
pub enum Failure {
    #[error(transparent)]
    Refused(#[from] Error),
    #[error(transparent)]
    Io(#[from] io::Error),
}

#[derive(clap::Args)]
pub struct Format {
    /// Print JSON
    #[arg(long)]
    pub json: bool,
}

impl Format {
    pub fn print<T: Serialize>(&self, value: &T, for_people: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Outcome {
        if self.json {
            return Self::print_json(value);
        }
        let mut out = stdout();
        for_people(&mut out)?;
        Ok(out.flush()?)
    }

    pub fn print_json(value: &impl Serialize) -> Outcome {
        let json = serde_json::to_string_pretty(value).map_err(io::Error::from)?;
        Ok(writeln!(io::stdout(), "{}", inert_json(json))?)
    }
}

/// Drops colours where they are not wanted.
pub fn stdout() -> impl Write {
    BufWriter::new(anstream::stdout())
}

pub fn conclude(outcome: Outcome) -> ExitCode {
    match outcome {
        Ok(()) => return ExitCode::SUCCESS,
        Err(Failure::Io(cause)) if cause.kind() == io::ErrorKind::BrokenPipe => return ExitCode::SUCCESS,
        Err(Failure::Io(cause)) => tell(RED, "error", &cause.to_string(), "Check where the output goes."),
        Err(Failure::Refused(error)) => tell(RED, "error", &error.message, &error.hint),
    }
    ExitCode::FAILURE
}

pub fn warn(message: &str, hint: &str) {
    tell(AMBER, "warning", message, hint);
}

pub fn note(message: &str, hint: &str) {
    tell(ACCENT, "note", message, hint);
}

fn tell(style: Style, label: &str, message: &str, hint: &str) {
    // Indented, so that quoted text cannot pass for a line of ours.
    let [message, hint] = [message, hint].map(|text| printable(prefix(text, MAX_TOLD_BYTES)).replace('\n', "\n  "));
    _ = writeln!(anstream::stderr(), "{style}{label}:{style:#} {message}\n{DIM}hint:{DIM:#} {hint}");
}

/// `None` when the output is not a terminal and `COLUMNS` is not set.
pub fn terminal_width() -> Option<usize> {
    let asked =
        std::env::var("COLUMNS").ok().and_then(|columns| columns.trim().parse().ok()).filter(|columns| *columns > 0);
    let measured = || terminal_size::terminal_size_of(io::stdout()).map(|(width, _)| usize::from(width.0));
    asked.or_else(measured).map(|width: usize| width.min(1000))
}

pub fn clean(text: &str) -> String {
    one_line(text, 2000)
}

/// The longest start of `text` that takes at most `width` cells.
pub fn take_cells(text: &str, width: usize) -> &str {
    let mut used = 0;
    let overflow = text.grapheme_indices(true).find(|(_, grapheme)| {
        used += grapheme.width();
        used > width
    });
    &text[..overflow.map_or(text.len(), |(at, _)| at)]
}

/// One line of exactly `width` cells.
pub fn fit(text: &str, width: usize) -> String {
    let mut line = clean(text);
    if line.width() > width {
        line = format!("{}{}", take_cells(&line, width.saturating_sub(1)).trim_end(), take_cells("…", width));
    }
    let padding = " ".repeat(width.saturating_sub(line.width()));
    line + &padding
}

pub fn age(time: Time) -> String {
    match Time::from(jiff::Timestamp::now()).since(time).as_secs() {
        seconds @ ..60 => format!("{seconds}s"),
        seconds @ ..3600 => format!("{}m", seconds / 60),
        seconds @ ..172_800 => format!("{}h", seconds / 3600),
        seconds => format!("{}d", seconds / 86_400),
    }
}

pub fn local_time(time: Time) -> String {
    time.timestamp().to_zoned_datetime(jiff::tz::TimeZone::system()).strftime("%Y-%m-%d %H:%M:%S").to_string()
}

pub fn standing(column: Column, reason: Option<Reason>) -> String {
    reason.map_or_else(|| column.label().to_owned(), |reason| format!("{}: {}", column.label(), reason.label()))
}

pub fn status_style(card: &Card) -> Style {
    match card.reason {
        Some(reason) if reason.went_wrong() => RED,
        _ if card.needs_you => AMBER,
        _ if card.column == Column::InProgress => ACCENT,
        _ => Style::new(),
    }
}

/// The project's name, after its machine if that is another.
pub fn whereabouts(card: &Card) -> String {
    let project = card.project_name.as_deref();
    let parts = [card.mounted.then_some(card.machine.as_str()), project];
    parts.into_iter().flatten().collect::<Vec<_>>().join(":")
}
