//! Styles, and text made to fit. Colours are the terminal's own, so that they suit a light one and a dark one.

use std::ops::Range;

use ratatui::buffer::{Buffer, CellWidth};
use ratatui::style::{Color, Modifier, Style};
use ratatui::text::{Line, Span};
use unicode_segmentation::UnicodeSegmentation;

use crate::board::Time;
use crate::board::text::{printable, revealed};
use crate::cli::output::{self, clean};

pub const PLAIN: Style = Style::new();
pub const BOLD: Style = PLAIN.add_modifier(Modifier::BOLD);
pub const DIM: Style = PLAIN.add_modifier(Modifier::DIM);
pub const CHOSEN: Style = BOLD.add_modifier(Modifier::REVERSED);
pub const AMBER: Style = PLAIN.fg(Color::Yellow);
pub const RED: Style = PLAIN.fg(Color::Red);
pub const GREEN: Style = PLAIN.fg(Color::Green);
pub const ACCENT: Style = PLAIN.fg(Color::Cyan);

const MAX_GRAPHEME_BYTES: usize = 32;

pub type Row = Line<'static>;

/// Hostile text, as one line.
pub fn span(text: &str, style: Style) -> Span<'static> {
    Span::styled(clean(text), style)
}

pub fn cells(text: &str) -> usize {
    text.graphemes(true).map(grapheme_cells).sum()
}

fn grapheme_cells(grapheme: &str) -> usize {
    if grapheme.contains(char::is_control) { 0 } else { grapheme.cell_width().into() }
}

pub fn row_cells(row: &Line) -> usize {
    row.iter().map(|span| cells(&span.content)).sum()
}

/// Ends in an ellipsis if it is wider than `width`.
pub fn cut(row: impl Into<Row>, width: usize) -> Row {
    let row = row.into();
    if row_cells(&row) <= width {
        return row;
    }
    let (mut room, mut kept) = (width.saturating_sub(1), Row::default());
    for span in row.spans {
        let start = output::take_cells(&span.content, room);
        if start.len() < span.content.len() {
            kept.push_span(Span::styled(format!("{}…", start.trim_end()), span.style));
            break;
        }
        room = room.saturating_sub(cells(start));
        kept.push_span(span);
    }
    kept
}

/// The rows of one line. They break after a space, a slash or a wide character if they can, and hold every byte.
pub fn breaks(line: &str, width: usize) -> Vec<Range<usize>> {
    let (mut rows, mut start, mut used) = (Vec::new(), 0, 0);
    // Where the row could end, and its width there.
    let mut chance = None;
    for (at, grapheme) in line.grapheme_indices(true) {
        let size = grapheme_cells(grapheme);
        while used + size > width && at > start {
            let (end, taken) = chance.take().unwrap_or((at, used));
            rows.push(start..end);
            (start, used) = (end, used - taken);
        }
        used += size;
        if (matches!(grapheme, " " | "/") || size > 1) && used > width / 3 {
            chance = Some((at + grapheme.len(), used));
        }
    }
    rows.push(start..line.len());
    rows
}

/// What stands before a text's first row, and before its others.
#[derive(Clone, Copy, Default)]
pub struct Margin<'a>(pub &'a str, pub &'a str, pub Style);

pub const INDENT: Margin = Margin("  ", "  ", PLAIN);

/// `spans` are one line, and are safe to show.
pub fn wrap(spans: &[Span], width: usize, Margin(first, rest, style): Margin) -> Vec<Row> {
    let whole: String = spans.iter().map(|span| &*span.content).collect();
    let ranges = breaks(&whole, width.saturating_sub(cells(first)).max(2));
    let (mut spans, mut span_start) = (spans.iter().peekable(), 0);
    let row = |(index, range): (usize, Range<usize>)| {
        let mut row = Row::from(Span::styled(if index == 0 { first } else { rest }.to_owned(), style));
        while let Some(span) = spans.peek() {
            let span_end = span_start + span.content.len();
            let part = &whole[range.start.max(span_start)..range.end.min(span_end)];
            row.push_span(Span::styled(part.to_owned(), span.style));
            if span_end > range.end {
                break;
            }
            span_start = span_end;
            spans.next();
        }
        row
    };
    ranges.into_iter().enumerate().map(row).collect()
}

/// Hostile text of any number of lines.
pub fn paragraph(text: &str, style: Style, width: usize, margin: Margin) -> Vec<Row> {
    let text = printable(text).replace('\t', "    ");
    let rows = text.trim_end().lines().enumerate().flat_map(|(index, line)| {
        let margin = if index == 0 { margin } else { Margin(margin.1, margin.1, margin.2) };
        wrap(&[Span::styled(line, style)], width, margin)
    });
    rows.collect()
}

/// For what a person approves: also spells out what `steady` would drop, or a terminal would not draw.
pub fn spelled(text: &str) -> String {
    let mut shown = String::new();
    for grapheme in revealed(text).replace('\t', "    ").graphemes(true) {
        let plain = grapheme.strip_suffix('\u{fe0f}').filter(|base| !base.is_ascii()).unwrap_or(grapheme);
        // A few Arabic signs take the next character into their cell.
        let stands_alone = || plain.is_ascii() || format!("{plain}a").graphemes(true).count() == 2;
        if plain == "\n" || (is_steady(plain) && stands_alone()) {
            shown.push_str(plain)
        } else {
            shown.extend(grapheme.escape_default())
        }
    }
    shown
}

/// Whether terminals agree on its width. They do not for an emoji of several parts.
fn is_steady(grapheme: &str) -> bool {
    let is_symbol = grapheme.starts_with(|first| first >= '\u{2190}');
    let unsettles = |part: char| {
        let alters = matches!(part, '\u{fe0e}' | '\u{fe0f}' | '\u{1f3fb}'..='\u{1f3ff}' | '\u{e0020}'..='\u{e007f}');
        alters || part.is_ascii() || (part == '\u{200d}' && is_symbol)
    };
    let is_modest = grapheme.len() <= MAX_GRAPHEME_BYTES && (1..=4).contains(&grapheme_cells(grapheme));
    is_modest && !grapheme.chars().skip(1).any(unsettles)
}

/// Leaves only the first part of each grapheme that could shift the rest of its row.
pub fn steady(buffer: &mut Buffer) {
    for index in 0..buffer.content.len() {
        let cell = &mut buffer.content[index];
        if cell.symbol().len() > 1 && !is_steady(cell.symbol()) {
            let (width, style) = (grapheme_cells(cell.symbol()), cell.style());
            let first = cell.symbol().chars().next().map(String::from).filter(|first| is_steady(first));
            cell.set_symbol(first.as_deref().unwrap_or("?"));
            buffer.content.iter_mut().skip(index).take(width).for_each(|cell| _ = cell.set_style(style));
        }
    }
}

/// Without seconds, which would keep an idle screen changing.
pub fn age(time: Time) -> String {
    Some(output::age(time)).filter(|age| !age.ends_with('s')).unwrap_or_else(|| "now".to_owned())
}

pub fn quoted(title: &str) -> String {
    format!("“{}”", cut(span(title, PLAIN), 40))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    const HOSTILE: &str = "([a-c ]{1,9}|[修复🚀\t\n\r\u{1b}\u{9b}\u{202e}\u{200d}\u{fe0f}\u{301}\u{600}❤🏽ﾞ]){0,40}";

    proptest! {
        #![proptest_config(crate::board::seeded(256))]

        #[test]
        fn every_character_of_an_ask_reaches_a_cell(text in HOSTILE, width in 4..40u16) {
            for line in spelled(&text).lines() {
                let rows = wrap(&[Span::raw(line)], width.into(), Margin::default());
                let mut drawn = String::new();
                for row in &rows {
                    let mut buffer = Buffer::empty(ratatui::layout::Rect::new(0, 0, width, 1));
                    buffer.set_line(0, 0, row, width);
                    steady(&mut buffer);
                    drawn.extend(buffer.content.iter().map(|cell| cell.symbol()));
                }
                prop_assert_eq!(drawn.replace(' ', ""), line.replace(' ', ""));
            }
        }

        #[test]
        fn styled_pieces_survive_wrapping(pieces in prop::collection::vec("[a-c 修]{0,12}", 0..6), width in 2..20usize) {
            let spans: Vec<Span> = pieces.iter().map(Span::raw).collect();
            let rows = wrap(&spans, width, Margin::default());
            prop_assert!(rows.iter().all(|row| row_cells(row) <= width));
            prop_assert_eq!(rows.iter().map(Row::to_string).collect::<String>(), pieces.concat());
        }
    }
}
