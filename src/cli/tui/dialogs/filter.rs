//! Narrows the board while a person types.

use crossterm::event::KeyCode;
use ratatui::layout::Rect;
use ratatui::text::Span;

use super::Input;
use crate::cli::tui::app::App;
use crate::cli::tui::field::Field;
use crate::cli::tui::text::{ACCENT, BOLD};
use crate::cli::tui::view::Canvas;

pub struct FilterBox(Field);

impl FilterBox {
    pub fn new(filter: &str) -> Self {
        Self(Field::line(filter))
    }

    pub fn take(mut self, app: &mut App, input: &Input) -> Option<Self> {
        match input.plain_key() {
            Some(KeyCode::Enter) => return None,
            Some(KeyCode::Up) => app.lanes.step(-1),
            Some(KeyCode::Down) => app.lanes.step(1),
            _ => {
                input.type_into(&mut self.0, app);
                app.lanes.set_filter(self.0.text(), &app.live.cards);
            }
        }
        Some(self)
    }

    pub fn draw(&self, canvas: &mut Canvas, area: Rect) {
        let mark = canvas.row(area, Span::styled(" / ", ACCENT.patch(BOLD)));
        let field = Rect { x: mark.right(), width: area.width - mark.width, ..area };
        self.0.draw(canvas, field, "Words of a title, prompt, project, branch or machine", true);
    }
}
