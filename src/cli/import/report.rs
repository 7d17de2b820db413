//! What an import did, for people.

use std::io::{self, Write};

use indexmap::IndexMap;

use crate::api::wire::transfer::ImportReport;
use crate::board::Column;
use crate::board::transfer::Fate;
use crate::cli::output::{AMBER, BOLD, DIM, clean, counted, fit};

const MOST_CARDS: usize = 30;
const MOST_SUBJECTS: usize = 5;

pub fn print(out: &mut dyn Write, report: &ImportReport) -> io::Result<()> {
    let count = |fate| report.cards.iter().filter(|card| card.outcome == fate).count();
    let (added, joined, unchanged) = (count(Fate::Added), count(Fate::Joined), count(Fate::Unchanged));
    let (verb, cards) =
        (if report.dry_run { "Would import" } else { "Imported" }, counted((added + joined) as u64, "card"));
    match added + joined {
        0 => writeln!(out, "{BOLD}No card is new.{BOLD:#}")?,
        _ => writeln!(out, "{BOLD}{verb} {cards}:{BOLD:#} {added} new, {joined} joined with what is here.")?,
    }
    print_cards(out, report)?;
    if unchanged > 0 {
        writeln!(out, "Here already, and left alone: {}.", counted(unchanged as u64, "card"))?;
    }
    if report.forgotten > 0 {
        writeln!(out, "Forgotten there, and so here: {}.", counted(report.forgotten as u64, "card"))?;
    }
    if !report.settings.is_empty() {
        writeln!(out, "\n{BOLD}{} config.toml{BOLD:#}", if report.dry_run { "Would add to" } else { "Added to" })?;
    }
    for settings in &report.settings {
        let keys = if settings.keys.is_empty() { "path".to_owned() } else { settings.keys.join(", ") };
        writeln!(out, "  {}  {DIM}{keys}{DIM:#}", clean(&settings.subject))?;
    }
    print_left_out(out, report)?;
    if report.dry_run {
        writeln!(out, "\nNothing was changed. Run it again without --dry-run.")?;
    }
    Ok(())
}

fn print_cards(out: &mut dyn Write, report: &ImportReport) -> io::Result<()> {
    let mut cards: Vec<_> = report.cards.iter().filter(|card| card.outcome != Fate::Unchanged).collect();
    cards.sort_by_key(|card| card.column);
    let on_board = cards.partition_point(|card| card.column != Column::Archive);
    for card in cards[..on_board].iter().take(MOST_CARDS) {
        writeln!(out, "  {DIM}{}{DIM:#}  {}", fit(card.column.label(), 11), fit(&card.title, 64).trim_end())?;
    }
    if on_board > MOST_CARDS {
        writeln!(out, "  {DIM}and {} more{DIM:#}", on_board - MOST_CARDS)?;
    }
    if cards.len() > on_board {
        let archived = counted((cards.len() - on_board) as u64, "card");
        writeln!(out, "  {DIM}{}{DIM:#}  {archived}", fit(Column::Archive.label(), 11))?;
    }
    Ok(())
}

fn print_left_out(out: &mut dyn Write, report: &ImportReport) -> io::Result<()> {
    let mut by_reason: IndexMap<&str, Vec<&str>> = IndexMap::new();
    report.left_out.iter().for_each(|it| by_reason.entry(&it.reason).or_default().push(&it.subject));
    if !by_reason.is_empty() {
        writeln!(out, "\n{AMBER}Not carried over{AMBER:#}")?;
    }
    for (reason, subjects) in by_reason {
        writeln!(out, "  {}", clean(reason))?;
        for subject in subjects.iter().take(MOST_SUBJECTS) {
            writeln!(out, "    {DIM}{}{DIM:#}", clean(subject))?;
        }
        if subjects.len() > MOST_SUBJECTS {
            writeln!(out, "    {DIM}and {} more, which --json lists{DIM:#}", subjects.len() - MOST_SUBJECTS)?;
        }
    }
    Ok(())
}
