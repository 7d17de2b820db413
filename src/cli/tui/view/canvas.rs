//! The cells of one frame, and the few shapes that everything is drawn with.

use crossterm::event::KeyCode;
use ratatui::buffer::{Buffer, CellWidth};
use ratatui::layout::{Constraint, Margin, Position, Rect};
use ratatui::style::Style;
use ratatui::text::Span;
use ratatui::widgets::{Block, BorderType, Clear, Widget};

use crate::cli::tui::keys::{Hint, Target};
use crate::cli::tui::text::{self, ACCENT, BOLD, PLAIN, Row};

pub struct Canvas {
    pub buffer: Buffer,
    pub cursor: Option<Position>,
    pub targets: Vec<(Rect, Target)>,
}

impl Canvas {
    pub fn new(area: Rect) -> Self {
        Self { buffer: Buffer::empty(area), cursor: None, targets: Vec::new() }
    }

    /// At the top of `area`. Gives the cells that it took.
    pub fn row(&mut self, area: Rect, row: impl Into<Row>) -> Rect {
        let area = area.intersection(self.buffer.area);
        if area.is_empty() {
            return Rect::ZERO;
        }
        let row = text::cut(row, area.width.into());
        let width = text::row_cells(&row).min(area.width.into()) as u16;
        let taken = Rect { width, height: 1, ..area };
        // Else it would inherit the style of a border that it lies on.
        Clear.render(taken, &mut self.buffer);
        self.buffer.set_line(area.x, area.y, &row, area.width);
        taken
    }

    pub fn row_at_right(&mut self, area: Rect, row: impl Into<Row>) -> Rect {
        let row = row.into();
        let width = text::row_cells(&row).min(area.width.into()) as u16;
        self.row(Rect { x: area.right() - width, width, ..area }, row)
    }

    pub fn rows(&mut self, area: Rect, rows: impl IntoIterator<Item = Row>) {
        area.rows().zip(rows).for_each(|(area, row)| _ = self.row(area, row));
    }

    /// Gives what lies inside the border.
    pub fn panel(&mut self, area: Rect, title: impl Into<Row>, style: Style) -> Rect {
        Block::bordered().border_type(BorderType::Rounded).border_style(style).render(area, &mut self.buffer);
        let (mut title, edge) = (text::cut(title, area.width.saturating_sub(6).into()), Self::top_edge(area));
        title.spans.insert(0, " ".into());
        title.push_span(" ");
        self.row(edge, title);
        area.inner(Margin::new(1, 1))
    }

    pub fn top_edge(panel: Rect) -> Rect {
        Rect { height: panel.height.min(1), ..panel }.inner(Margin::new(2, 0))
    }

    pub fn bottom_edge(panel: Rect) -> Rect {
        Rect { y: panel.bottom().saturating_sub(1), ..Self::top_edge(panel) }
    }

    /// A panel in the middle of `area` that takes all clicks. Gives the room for its text.
    pub fn popup(&mut self, area: Rect, (width, height): (u16, u16), title: &str) -> Rect {
        let popup = area.centered(Constraint::Max(width), Constraint::Max(height.saturating_add(2)));
        self.buffer.set_style(area, text::DIM);
        Clear.render(popup, &mut self.buffer);
        for y in popup.top()..popup.bottom() {
            // Half of a wide character would lie under the border.
            let beside = popup.x.checked_sub(1).and_then(|x| self.buffer.cell_mut((x, y)));
            beside.into_iter().filter(|cell| cell.cell_width() > 1).for_each(|cell| cell.reset());
        }
        self.targets.clear();
        self.panel(popup, text::span(title, BOLD), ACCENT).inner(Margin::new(1, 0))
    }

    /// As many as fit. Each can be clicked.
    pub fn hints(&mut self, mut area: Rect, hints: impl IntoIterator<Item = Hint>, style: Style) {
        for hint in hints {
            let row = Self::hint(hint, style);
            let width = text::row_cells(&row) as u16;
            if width > area.width {
                break;
            }
            let taken = self.row(area, row);
            self.targets.push((taken, Target::Key(hint.0)));
            (area.x, area.width) = (area.x + width, area.width - width);
        }
    }

    pub fn hint((key, label): Hint, style: Style) -> Row {
        let name = match key {
            KeyCode::Char(' ') => "space".to_owned(),
            KeyCode::Char(letter) => letter.to_string(),
            KeyCode::Enter => "enter".to_owned(),
            KeyCode::Up => "↑↓".to_owned(),
            key => key.to_string().to_lowercase(),
        };
        vec![Span::styled(format!(" {name}"), style.patch(BOLD)), Span::styled(format!(" {label} "), PLAIN)].into()
    }
}
