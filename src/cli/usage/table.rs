//! The usage as a table, with the waits and merges beneath it.

use std::io::{self, Write};

use anstyle::Style;
use indicatif::HumanCount;
use unicode_width::UnicodeWidthStr;

use super::Grouping;
use super::words::{dollars, length, unpriced};
use crate::board::Tokens;
use crate::board::usage::{UsageReport, UsageRow, WaitSummary};
use crate::cli::brief::SHORT_ID;
use crate::cli::output::{self, AMBER, BOLD, DIM, clean, counted, fit};

const HEADINGS: [&str; 5] = ["INPUT", "OUTPUT", "CACHE WRITE", "CACHE READ", "COST"];

pub fn write(out: &mut dyn Write, report: &UsageReport, rows: &[UsageRow], grouping: Grouping) -> io::Result<()> {
    if rows.is_empty() {
        writeln!(out, "No usage.")?;
    } else {
        table(out, rows, &report.total, grouping)?;
        let date = &report.prices_date;
        writeln!(out, "\n{DIM}Estimated from the API's list prices of {date}, and any in config.toml.{DIM:#}")?;
    }
    if let Some(left_out) = unpriced(&report.total.cost) {
        writeln!(out, "{AMBER}{}.{AMBER:#} [prices] in config.toml can price them.", clean(&left_out))?;
    }
    let merges = report
        .merges
        .median_seconds
        .map(|median| format!("median {}, over {}", length(median), counted(report.merges.count, "card")));
    let lines = [
        ("Blocked", waits(&report.waits.blocked)),
        ("Your turn", waits(&report.waits.your_turn)),
        ("To merge", merges),
    ];
    for (index, (label, text)) in lines.iter().filter_map(|(label, text)| Some((label, text.as_ref()?))).enumerate() {
        writeln!(out, "{}{DIM}{label:11}{DIM:#}{text}", if index == 0 { "\n" } else { "" })?;
    }
    Ok(())
}

fn table(out: &mut dyn Write, rows: &[UsageRow], total: &UsageRow, grouping: Grouping) -> io::Result<()> {
    let name = |row: &UsageRow| match grouping {
        Grouping::Card => format!("{} {}", output::take_cells(&row.key, SHORT_ID), row.label),
        Grouping::Project if rows.iter().filter(|other| other.label == row.label).count() > 1 => row.key.clone(),
        _ => row.label.clone(),
    };
    let heading = match grouping {
        Grouping::Card => "CARD",
        Grouping::Project => "PROJECT",
        Grouping::Model => "MODEL",
        Grouping::Day => "DAY",
    };
    let mut lines = vec![(DIM, heading.to_owned(), HEADINGS.map(str::to_owned))];
    lines.extend(rows.iter().map(|row| (Style::new(), name(row), figures(row))));
    lines.push((BOLD, total.label.clone(), figures(total)));

    let widths: [usize; 5] = std::array::from_fn(|at| lines.iter().map(|line| line.2[at].len() + 2).max().unwrap_or(0));
    let room = output::terminal_width().map_or(80, |width| width.saturating_sub(widths.iter().sum()).max(10));
    let name_width = lines.iter().map(|(_, name, _)| name.width()).max().unwrap_or(0).min(room);
    for (style, name, figures) in &lines {
        let cells: Vec<String> = figures.iter().zip(widths).map(|(cell, width)| format!("{cell:>width$}")).collect();
        writeln!(out, "{style}{}{}{style:#}", fit(name, name_width), cells.concat())?;
    }
    Ok(())
}

fn figures(row: &UsageRow) -> [String; 5] {
    let Tokens { input, output, cache_write, cache_read } = row.tokens;
    let count = |tokens| HumanCount(tokens).to_string();
    [count(input), count(output), count(cache_write), count(cache_read), dollars(&row.cost)]
}

fn waits(waits: &WaitSummary) -> Option<String> {
    let measured = waits.median_seconds.map(|median| {
        format!("{} in {}, median {}", length(waits.total_seconds), counted(waits.count, "wait"), length(median))
    });
    let parts = [
        measured,
        (waits.open > 0).then(|| format!("{} waiting now, for {} in all", waits.open, length(waits.open_seconds))),
        (waits.unmeasured > 0).then(|| format!("{} ended while no server ran", counted(waits.unmeasured, "wait"))),
    ];
    parts.into_iter().flatten().reduce(|all, part| format!("{all}; {part}"))
}
