//! Draws a frame from the state, and notes what it showed: the targets of clicks, and the ask that may be answered.

mod ask;
mod bars;
mod canvas;
mod columns;
mod conversation;
mod markdown;
mod preview;

use ratatui::layout::{Constraint, Layout, Rect};

pub use self::ask::rows as ask_rows;
pub use self::canvas::Canvas;
pub use self::conversation::rows as conversation_rows;
use super::app::App;
use super::text::{self, Margin, PLAIN};

const MIN_SIZE: (u16, u16) = (50, 15);
/// From this width on, the preview is beside the columns.
const WIDE: u16 = 190;
const MIN_BOARD_HEIGHT: u16 = 5;

pub fn draw(app: &mut App, canvas: &mut Canvas) {
    let screen = canvas.buffer.area;
    app.is_too_small = screen.width < MIN_SIZE.0 || screen.height < MIN_SIZE.1;
    if app.is_too_small {
        let (width, height) = MIN_SIZE;
        let message = format!("The board needs {width} columns and {height} rows. Make the window larger, or press q.");
        canvas.rows(screen, text::paragraph(&message, PLAIN, screen.width.into(), Margin::default()));
        (app.sight, app.targets) = (None, Vec::new());
        return;
    }

    let (trouble, notice) = (bars::trouble(app, screen.width), bars::notice(app, screen.width));
    let dock = app.dialog.as_ref().map_or(0, |dialog| dialog.docked_height(screen));
    let fixed = |rows: usize| Constraint::Length(rows as u16);
    let parts = [fixed(1), fixed(trouble.len()), Constraint::Fill(1), fixed(dock.into()), fixed(notice.len().max(1))];
    let [header, banner, body, dock, footer] = Layout::vertical(parts).areas(screen);

    let (board, preview) = split(app, body);
    let in_view = columns::draw(app, canvas, board);
    preview::draw(app, canvas, preview);
    bars::header(app, canvas, header, in_view);
    canvas.rows(banner, trouble);
    if let Some(mut dialog) = app.dialog.take() {
        dialog.draw(app, canvas, if dock.is_empty() { body } else { dock });
        app.dialog = Some(dialog);
    }
    if notice.is_empty() {
        bars::footer(app, canvas, footer)
    } else {
        canvas.rows(footer, notice)
    }
    app.targets = std::mem::take(&mut canvas.targets);
}

/// The areas of the columns and of the preview.
fn split(app: &App, body: Rect) -> (Rect, Rect) {
    let [board, preview] = if app.card().is_none() {
        [body, Rect::ZERO]
    } else if app.opened.is_some() || body.height < 2 * MIN_BOARD_HEIGHT {
        [Rect::ZERO, body]
    } else if body.width >= WIDE {
        Layout::horizontal([Constraint::Fill(1), Constraint::Length(body.width / 3 + 2)]).areas(body)
    } else {
        Layout::vertical([Constraint::Fill(1), Constraint::Length((body.height * 9 / 20).max(body.height.min(24) / 2))])
            .areas(body)
    };
    (board, preview)
}
