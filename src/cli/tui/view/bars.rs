//! The rows above and below the board: counts, trouble, notices and keys.

use std::ops::Range;

use crossterm::event::KeyCode::{Char, Esc};
use ratatui::layout::Rect;
use ratatui::text::Span;

use super::Canvas;
use crate::api::wire::{SourceState, SourceStatus};
use crate::cli::tui::app::App;
use crate::cli::tui::keys::{self, Target};
use crate::cli::tui::lanes::{self, Lanes};
use crate::cli::tui::text::{self, ACCENT, AMBER, BOLD, CHOSEN, DIM, Margin, PLAIN, RED, Row, span};

const MAX_NOTICE_ROWS: usize = 4;

/// The lanes that are not `in_view` are named at the right.
pub fn header(app: &App, canvas: &mut Canvas, mut area: Rect, in_view: Range<usize>) {
    let lanes = &app.lanes;
    let needing = lanes.needing;
    let mut row = Row::from(Span::styled(" andon  ", BOLD));
    row.push_span(match needing {
        _ if !app.live.is_connected() => Span::styled("offline", RED),

        0 => Span::styled("nothing needs you", DIM),
        1 => Span::styled("● 1 needs you", AMBER.patch(BOLD)),
        _ => Span::styled(format!("● {needing} need you"), AMBER.patch(BOLD)),
    });
    if !lanes.filter.is_empty() {
        row.extend([Span::raw("  "), span(&format!("/{}", lanes.filter), CHOSEN)]);
    }
    let taken = canvas.row(area, row);
    canvas.targets.push((taken, Target::Key(Char('w'))));
    (area.x, area.width) = (taken.right(), area.width - taken.width);

    for index in (0..lanes::COUNT).rev().filter(|index| !in_view.is_empty() && !in_view.contains(index)) {
        let (lane, label) = (&lanes.all[index], Lanes::column(index).label());
        let (before, after) = if index < in_view.start { ("‹ ", "") } else { ("", " ›") };
        let (mark, style) = if lane.needing > 0 { (" ●", AMBER) } else { ("", DIM) };
        let name = format!(" {before}{label} {}{mark}{after} ", lane.cards.len());
        if text::cells(&name) <= area.width.into() {
            let taken = canvas.row_at_right(area, Span::styled(name, style));
            canvas.targets.push((taken, Target::Lane(index)));
            area.width -= taken.width;
        }
    }
}

/// The first reason why the cards may not be the whole truth.
pub fn trouble(app: &App, width: u16) -> Vec<Row> {
    let status = &app.live.status;
    let of_source = |source: &SourceStatus| match (source.state, source.progress) {
        (SourceState::Unreachable, _) => {
            Some((format!("{} does not answer, so the cards of {} may be old.", source.dir, source.name), AMBER))
        }
        (SourceState::Missing, _) if source.mounted => {
            Some((format!("{} does not exist or holds none of Claude Code's files.", source.dir), AMBER))
        }
        (SourceState::Scanning, Some(progress)) => {
            let percent = progress.bytes_read * 100 / progress.bytes_total.max(1);
            Some((format!("Reading the sessions of {}, newest first: {percent}%", source.name), DIM))
        }
        _ => None,
    };
    let lost = "No server answers, so these cards may be old. Waiting for `andon serve`.";
    let lost = (!app.live.is_connected()).then(|| (lost.to_owned(), RED.patch(CHOSEN)));
    let warning = || status.warnings.first().map(|it| (sentences(&it.message, &it.hint), AMBER));
    let trouble = lost.or_else(warning).or_else(|| status.sources.iter().find_map(of_source));
    let rows = trouble.map(|(words, style)| text::wrap(&[span(&words, style)], width.into(), Margin(" ", " ", PLAIN)));
    rows.into_iter().flatten().take(2).collect()
}

pub fn sentences(message: &str, hint: &str) -> String {
    format!("{}. {hint}", message.trim_end_matches('.'))
}

pub fn notice(app: &App, width: u16) -> Vec<Row> {
    let Some(notice) = &app.notice else { return Vec::new() };
    let (mark, style) = if notice.failed { (" ✗ ", RED.patch(BOLD)) } else { (" ", BOLD) };
    let spans = [span(&sentences(&notice.message, ""), style), " ".into(), span(&notice.hint, PLAIN)];
    let margin = Margin(mark, &"   "[..text::cells(mark)], style);
    text::wrap(&spans, width.into(), margin).into_iter().take(MAX_NOTICE_ROWS).collect()
}

pub fn footer(app: &App, canvas: &mut Canvas, area: Rect) {
    if app.holding_keys.is_some() {
        return canvas.hints(area, [(Esc, "stop waiting")], ACCENT);
    }
    if let Some(dialog) = &app.dialog {
        return canvas.hints(area, dialog.hints(), ACCENT);
    }
    let always = [(Char('?'), "keys"), (Char('q'), "quit")];
    let width = always.iter().map(|hint| text::row_cells(&Canvas::hint(*hint, ACCENT)) as u16).sum();
    canvas.hints(Rect { x: area.right() - width, width, ..area }, always, ACCENT);

    let mut of_card: Vec<_> = app.card().into_iter().flat_map(keys::offered).collect();
    let rare = of_card.split_off(of_card.iter().position(|(key, _)| *key == Char('r')).unwrap_or(of_card.len()));
    let way = match &app.opened {
        Some(_) => Some((Esc, "back")),
        None if !app.lanes.filter.is_empty() => Some((Esc, "clear filter")),
        None => app.card().map(|_| (Char(' '), "open")),
    };
    let general = [(Char('n'), "new"), (Char('/'), "filter"), (Char('f'), "search")];
    let undo = (!app.undo.is_empty()).then_some((Char('z'), "undo"));
    let hints = way.into_iter().chain(of_card).chain(undo).chain(general).chain(rare);
    canvas.hints(Rect { width: area.width - width, ..area }, hints, ACCENT);
}
