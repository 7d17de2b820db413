//! What takes the keys from the board. Only a key closes a dialog, so that typing can never spill onto the board.

mod filter;
mod help;
mod message;
mod questions;
mod search;
mod task;

use crossterm::event::{KeyCode, KeyEvent, KeyModifiers};
use ratatui::layout::Rect;

pub use self::filter::FilterBox;
pub use self::message::MessageBox;
pub use self::questions::Questionnaire;
pub use self::search::SearchBox;
pub use self::task::TaskForm;
use super::app::App;
use super::field::Field;
use super::keys::Hint;
use super::view::Canvas;

pub enum Input {
    Key(KeyEvent),
    Paste(String),
    /// A click on it.
    Row(usize),
}

impl Input {
    /// A key with neither Ctrl nor Alt. Alt+Enter starts a new line, and must not send.
    fn plain_key(&self) -> Option<KeyCode> {
        match self {
            Self::Key(key) if key.modifiers.difference(KeyModifiers::SHIFT).is_empty() => Some(key.code),
            _ => None,
        }
    }

    fn type_into(&self, field: &mut Field, app: &mut App) {
        field.take(self).unwrap_or_else(|error| app.fail(error));
    }
}

pub enum Dialog {
    Message(MessageBox),
    Questions(Questionnaire),
    Task(TaskForm),
    Filter(FilterBox),
    Search(SearchBox),
    Help { top: usize },
}

impl Dialog {
    /// Gives itself back if it stays open.
    pub fn take(self, app: &mut App, input: Input) -> Option<Self> {
        if input.plain_key() == Some(KeyCode::Esc) {
            self.close(app);
            return None;
        }
        match self {
            Self::Message(dialog) => dialog.take(app, &input).map(Self::Message),
            Self::Questions(dialog) => dialog.take(app, &input).map(Self::Questions),
            Self::Task(dialog) => dialog.take(app, &input).map(Self::Task),
            Self::Filter(dialog) => dialog.take(app, &input).map(Self::Filter),
            Self::Search(dialog) => dialog.take(app, &input).map(Self::Search),
            Self::Help { top } => help::take(top, &input).map(|top| Self::Help { top }),
        }
    }

    /// What was written in it is kept.
    pub fn close(self, app: &mut App) {
        match self {
            Self::Message(dialog) => dialog.close(app),
            Self::Questions(dialog) => dialog.close(app),
            Self::Task(dialog) => dialog.close(app),
            Self::Filter(_) => app.lanes.set_filter("", &app.live.cards),
            Self::Search(_) | Self::Help { .. } => {}
        }
    }

    /// Zero for one that floats. The others go below the preview, which is what the person writes about.
    pub fn docked_height(&self, screen: Rect) -> u16 {
        match self {
            Self::Message(dialog) => dialog.height(screen),
            Self::Filter(_) => 1,
            _ => 0,
        }
    }

    pub fn draw(&mut self, app: &App, canvas: &mut Canvas, area: Rect) {
        match self {
            Self::Message(dialog) => dialog.draw(app, canvas, area),
            Self::Questions(dialog) => dialog.draw(canvas, area),
            Self::Task(dialog) => dialog.draw(canvas, area),
            Self::Filter(dialog) => dialog.draw(canvas, area),
            Self::Search(dialog) => dialog.draw(app, canvas, area),
            Self::Help { top } => help::draw(top, canvas, area),
        }
    }

    pub fn hints(&self) -> Vec<Hint> {
        use KeyCode::{Enter, Esc, Up};
        match self {
            Self::Message(dialog) => dialog.hints(),
            Self::Questions(dialog) => dialog.hints(),
            Self::Task(dialog) => dialog.hints(),
            Self::Filter(_) => vec![(Enter, "keep"), (Esc, "clear")],
            Self::Search(_) => vec![(Enter, "open"), (Up, "choose"), (Esc, "close")],
            Self::Help { .. } => vec![(Esc, "close")],
        }
    }
}
