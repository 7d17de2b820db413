//! Lists the keys.

use crossterm::event::KeyCode;
use ratatui::layout::Rect;
use ratatui::text::Span;

use super::Input;
use crate::cli::tui::text::{ACCENT, BOLD, Row};
use crate::cli::tui::view::Canvas;

const HALF_WIDTH: u16 = 37;

/// An entry with no key is a heading.
const HALVES: [&[(&str, &str)]; 2] = [
    &[
        ("", "Move"),
        ("h j k l", "between cards; arrows too"),
        ("g G", "to the first, the last"),
        ("w", "to the next that needs you"),
        ("space", "open a card, or close it"),
        ("J K", "scroll its conversation"),
        ("^d ^u", "the same, by half a page"),
        ("", ""),
        ("", "Answer"),
        ("y", "allow, approve or answer"),
        ("Y", "always; a plan with edits"),
        ("1 to 9", "choose an option"),
        ("N", "deny"),
        ("M", "deny, and say why"),
        ("", ""),
        ("", "Find"),
        ("/", "filter the board"),
        ("f", "search all conversations"),
    ],
    &[
        ("", "Work"),
        ("enter", "attach to its terminal"),
        ("c", "reply"),
        ("n", "new task"),
        ("s", "start or resume"),
        ("i", "interrupt"),
        ("T", "open a shell in its folder"),
        ("", ""),
        ("", "Arrange"),
        ("p", "pin or unpin"),
        ("e", "archive or restore"),
        ("z", "undo archiving"),
        ("r", "rename"),
        ("u", "mark read or unread"),
        ("", ""),
        ("", "Leave"),
        ("q", "quit; sessions go on"),
        ("^z", "suspend"),
    ],
];

/// Gives the new top row, if it stays open.
pub fn take(top: usize, input: &Input) -> Option<usize> {
    match input.plain_key() {
        Some(KeyCode::Char('j') | KeyCode::Down) => Some(top + 1),
        Some(KeyCode::Char('k') | KeyCode::Up) => Some(top.saturating_sub(1)),
        _ => None,
    }
}

pub fn draw(top: &mut usize, canvas: &mut Canvas, area: Rect) {
    let stacked = HALVES.join(&("", ""));
    let columns = if area.width >= 2 * HALF_WIDTH + 4 { HALVES.to_vec() } else { vec![&stacked[..]] };
    let length = columns[0].len();
    let inner = canvas.popup(area, (HALF_WIDTH * columns.len() as u16 + 4, length as u16), "Keys");
    let hidden = length.saturating_sub(inner.height.into());
    *top = hidden.min(*top);
    let row = |&(keys, what): &(&'static str, &'static str)| match keys {
        "" => Row::from(Span::styled(what, BOLD)),
        _ => vec![Span::styled(format!(" {keys:8}"), ACCENT.patch(BOLD)), what.into()].into(),
    };
    for (index, entries) in (0..).zip(columns) {
        let half = Rect { x: inner.x + index * HALF_WIDTH, width: HALF_WIDTH, ..inner };
        canvas.rows(half, entries[*top..].iter().map(row));
    }
    if *top < hidden {
        canvas.row_at_right(Rect { y: inner.bottom(), ..inner }, format!(" ↓{} ", hidden - *top));
    }
}
