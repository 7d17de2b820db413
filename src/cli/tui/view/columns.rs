//! The columns that fit, and of each only the cards in view.

use std::ops::Range;

use ratatui::layout::{Constraint, Layout, Rect};
use ratatui::style::Style;
use ratatui::text::Span;

use super::Canvas;
use crate::api::wire::Card;
use crate::board::Column;
use crate::cli::brief::{self, joined};
use crate::cli::output;
use crate::cli::tui::app::App;
use crate::cli::tui::keys::Target;
use crate::cli::tui::lanes::{self, Lanes};
use crate::cli::tui::text::{self, ACCENT, AMBER, BOLD, CHOSEN, DIM, PLAIN, RED, Row, span};

const MIN_WIDTH: u16 = 24;
const EMPTY_WIDTH: u16 = 17;
/// In a lower column, a card has two rows.
const ROOMY_HEIGHT: u16 = 16;

/// Gives the lanes that are in view.
pub fn draw(app: &mut App, canvas: &mut Canvas, area: Rect) -> Range<usize> {
    if area.is_empty() {
        return 0..0;
    }
    if app.lanes.all.iter().all(|lane| lane.cards.is_empty()) {
        draw_empty(app, canvas, area);
        return 0..0;
    }
    let (fitting, lanes) = (usize::from(area.width / MIN_WIDTH).clamp(1, lanes::COUNT), &mut app.lanes);
    let left = lanes.left.clamp((lanes.current + 1).saturating_sub(fitting), lanes.current).min(lanes::COUNT - fitting);
    let in_view = left..left + fitting;
    // A window that was wide for a while comes back to the lanes that it had.
    if fitting < lanes::COUNT {
        lanes.left = left;
    }
    // In a narrow window, the room of an empty column goes to those with cards.
    let is_spare = |index: usize| lanes.all[index].cards.is_empty();
    let narrows = fitting < lanes::COUNT && !in_view.clone().all(is_spare);
    let width = |index| if narrows && is_spare(index) { Constraint::Length(EMPTY_WIDTH) } else { Constraint::Fill(1) };
    let areas = Layout::horizontal(in_view.clone().map(width)).split(area);
    in_view.clone().zip(areas.iter()).for_each(|(index, area)| draw_lane(app, canvas, *area, index));
    in_view
}

fn draw_empty(app: &App, canvas: &mut Canvas, area: Rect) {
    let (news, advice) = match app.live.status.archived {
        _ if !app.lanes.filter.is_empty() => ("No card matches", "Esc clears the filter, and f searches all history."),
        0 => ("No cards yet", "Run `claude` anywhere, or press n to write a task."),
        _ => ("All cards are in the archive", "Press n to write a task, or f to search them."),
    };
    let middle = area.centered_vertically(Constraint::Length(2));
    for (area, (words, style)) in middle.rows().zip([(news, BOLD), (advice, PLAIN)]) {
        canvas.row(area.centered_horizontally(Constraint::Length(words.len() as u16)), Span::styled(words, style));
    }
}

fn draw_lane(app: &mut App, canvas: &mut Canvas, area: Rect, index: usize) {
    let is_current = app.lanes.current == index;
    let lane = &mut app.lanes.all[index];
    let mut title =
        Row::from(vec![Span::styled(Lanes::column(index).label(), BOLD), format!(" {}", lane.cards.len()).into()]);
    if lane.needing > 0 {
        title.push_span(Span::styled(format!(" ●{}", lane.needing), AMBER));
    }
    let inner = canvas.panel(area, title, if is_current { PLAIN } else { DIM });
    canvas.targets.push((area, Target::Lane(index)));

    let is_roomy = inner.height >= ROOMY_HEIGHT;
    let (gap, room) = (usize::from(is_roomy), usize::from(inner.height));
    let rows_of = |at: usize| {
        let card = app.live.cards.get(&lane.cards[at]);
        let look = Look { width: inner.width.into(), is_roomy, is_selected: is_current && at == lane.row };
        card.map(|card| look.rows(card, app.drafts.contains_key(&card.id))).unwrap_or_default()
    };
    // The first card from which all up to `last` are in view.
    let first_before = |last: usize| {
        let mut used = 0;
        let fitting = (0..=last).rev().take_while(|at| {
            used += rows_of(*at).len() + gap;
            used <= room + gap
        });
        fitting.last().unwrap_or(last)
    };
    let Some(last) = lane.cards.len().checked_sub(1) else { return };
    // Only the selected lane scrolls: in the others, what leads must stay in view.
    let top = if is_current { lane.top.min(first_before(last)).clamp(first_before(lane.row), lane.row) } else { 0 };

    let (mut rest, mut next) = (inner, top);
    while next <= last {
        let rows = rows_of(next);
        if rows.len() > rest.height.into() && next > top {
            break;
        }
        let place = Rect { height: rest.height.min(rows.len() as u16), ..rest };
        canvas.rows(place, rows);
        canvas.targets.push((place, Target::Card(lane.cards[next].clone())));
        let taken = rest.height.min(place.height + gap as u16);
        (rest.y, rest.height, next) = (rest.y + taken, rest.height - taken, next + 1);
    }
    let beyond = [("↑", top), ("↓", last + 1 - next)].into_iter().filter(|(_, count)| *count > 0);
    let beyond: Vec<_> = beyond.map(|(arrow, count)| format!("{arrow}{count}")).collect();
    if !beyond.is_empty() {
        canvas.row_at_right(Canvas::bottom_edge(area), format!(" {} ", beyond.join(" ")));
    }
    lane.top = top;
}

pub fn status_style(card: &Card) -> Style {
    match card.reason {
        _ if card.launch_error.is_some() => RED,
        Some(reason) if reason.went_wrong() => RED,
        _ if card.needs_you => AMBER,
        _ if card.column == Column::InProgress => ACCENT,
        _ => DIM,
    }
}

struct Look {
    width: usize,
    is_roomy: bool,
    is_selected: bool,
}

impl Look {
    fn rows(&self, card: &Card, has_draft: bool) -> Vec<Row> {
        let (room, style) = (self.width.saturating_sub(3), status_style(card));
        let notes = joined(has_draft.then(|| "draft".to_owned()).into_iter().chain(brief::notes(card)).map(Some));
        let (place, age) = (joined([Some(output::whereabouts(card)), card.branch.clone()]), text::age(card.since));
        let mut now = Row::default();
        if let Some(reason) = card.reason {
            // Where no colour sets it off from the detail, a colon does.
            let colon = if card.needs_you || card.detail.is_none() { "" } else { ":" };
            now.push_span(Span::styled(format!("{}{colon} ", reason.label()), style));
        }
        let is_current = card.reason.is_some() || card.column == Column::InProgress;
        let detail = card.detail.as_ref().filter(|_| self.is_roomy || is_current);
        now.extend(detail.map(|detail| span(detail, if card.needs_you { PLAIN } else { style })));

        let mut lines = Vec::new();
        let noted = span(&notes, if card.launch_error.is_some() { RED } else { PLAIN });
        if self.is_roomy {
            lines.extend([now, noted.into()].into_iter().filter(|row| row.width() > 0));
            lines.push(with_age(span(&place, DIM).into(), age, room));
        } else {
            let first = [now, noted.into()].into_iter().find(|row| row.width() > 0);
            lines.push(first.unwrap_or_else(|| with_age(span(&place, DIM).into(), age, room)));
        }
        let edge = Span::raw(if self.is_selected { "▌ " } else { "  " });
        let lines = lines.into_iter().map(|line| Row::from([vec![edge.clone()], text::cut(line, room).spans].concat()));
        self.title(card, room).into_iter().chain(lines).collect()
    }

    fn title(&self, card: &Card, room: usize) -> Vec<Row> {
        let first = &format!("{} ", brief::mark(card))[..];
        let title = output::clean(&format!("{}{}", if card.needs_you && card.pinned { "▲ " } else { "" }, card.title));
        let end = if self.is_roomy { text::breaks(&title, room + 1)[0].end } else { title.len() };
        let style = if self.is_selected { CHOSEN } else { BOLD };
        let mark_style = if self.is_selected { CHOSEN } else { status_style(card) };
        let lines =
            [(first, title[..end].trim_end()), ("  ", &title[end..])].into_iter().filter(|(_, it)| !it.is_empty());
        let row = |(mark, line): (&str, &str)| {
            let mut row = text::cut(Span::styled(line.to_owned(), style), room + 1);
            row.spans.insert(0, Span::styled(mark.to_owned(), mark_style));
            row.push_span(Span::styled(" ".repeat(self.width.saturating_sub(text::row_cells(&row))), style));
            row
        };
        lines.map(row).collect()
    }
}

fn with_age(row: Row, age: String, width: usize) -> Row {
    let mut row = text::cut(row, width.saturating_sub(age.len() + 1));
    let padding = width.saturating_sub(text::row_cells(&row));
    row.push_span(Span::styled(format!("{age:>padding$}"), DIM));
    row
}
