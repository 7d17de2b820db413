//! Text that a person is typing, with the keys of a shell's prompt.

use std::ops::Range;

use crossterm::event::{KeyCode, KeyEvent, KeyModifiers};
use ratatui::layout::{Position, Rect};
use ratatui::text::Span;
use unicode_segmentation::UnicodeSegmentation;

use super::dialogs::Input;
use super::text::{self, DIM};
use super::view::Canvas;
use crate::board::prompt::MAX_PROMPT_BYTES;
use crate::board::text::printable;
use crate::error::{Error, ErrorKind, Result};

const MAX_LINE_BYTES: usize = 1000;

#[derive(Clone, Default)]
pub struct Field {
    text: String,
    /// In bytes.
    cursor: usize,
    takes_lines: bool,
}

impl Field {
    pub fn line(text: &str) -> Self {
        Self { takes_lines: false, ..Self::lines(&text.replace('\n', " ")) }
    }

    pub fn lines(text: &str) -> Self {
        let text = printable(text);
        Self { cursor: text.len(), text, takes_lines: true }
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    pub fn is_blank(&self) -> bool {
        self.text.trim().is_empty()
    }

    pub fn take(&mut self, input: &Input) -> Result<()> {
        match input {
            Input::Key(key) => self.press(*key),
            Input::Paste(text) => self.insert(&text.replace("\r\n", "\n").replace('\r', "\n")),
            Input::Row(_) => Ok(()),
        }
    }

    fn insert(&mut self, text: &str) -> Result<()> {
        let (text, limit) = match self.takes_lines {
            true => (printable(text), MAX_PROMPT_BYTES),
            false => (printable(text).trim_matches('\n').replace('\n', " "), MAX_LINE_BYTES),
        };
        if self.text.len() + text.len() > limit {
            let message = format!("That would make more than {limit} bytes, so it was left out");
            return Err(Error::new(ErrorKind::TooLarge, message, "Put a long text in a file, and name that."));
        }
        self.text.insert_str(self.cursor, &text);
        self.cursor += text.len();
        Ok(())
    }

    fn press(&mut self, key: KeyEvent) -> Result<()> {
        use KeyCode::{Backspace, Char, Delete, Down, End, Enter, Home, Left, Right, Up};
        let (before, after) = self.text.split_at(self.cursor);
        let left = self.cursor - before.graphemes(true).next_back().map_or(0, str::len);
        let right = self.cursor + after.graphemes(true).next().map_or(0, str::len);
        let word_start = before.trim_end().trim_end_matches(|c: char| !c.is_whitespace()).len();
        let word_end = self.text.len() - after.trim_start().trim_start_matches(|c: char| !c.is_whitespace()).len();
        let line = self.line_at(self.cursor);
        let [control, alt] = [KeyModifiers::CONTROL, KeyModifiers::ALT].map(|held| key.modifiers.contains(held));
        match (key.code, control, alt) {
            (Enter, ..) | (Char('j'), true, _) => return self.insert("\n"),
            (Char(typed), false, false) => return self.insert(&typed.to_string()),
            (Backspace, _, true) | (Char('w'), true, _) => self.remove(word_start..self.cursor),
            (Backspace, ..) | (Char('h'), true, _) => self.remove(left..self.cursor),
            (Delete, ..) | (Char('d'), true, _) => self.remove(self.cursor..right),
            (Char('u'), true, _) => self.remove(line.start..self.cursor),
            (Char('k'), true, _) => self.remove(self.cursor..line.end),
            (Left, false, false) | (Char('b'), true, _) => self.cursor = left,
            (Right, false, false) | (Char('f'), true, _) => self.cursor = right,
            (Left | Char('b'), ..) => self.cursor = word_start,
            (Right | Char('f'), ..) => self.cursor = word_end,
            (Home, ..) | (Char('a'), true, _) => self.cursor = line.start,
            (End, ..) | (Char('e'), true, _) => self.cursor = line.end,
            (Up, ..) if line.start > 0 => self.step_to(line.start - 1),
            (Down, ..) if line.end < self.text.len() => self.step_to(line.end + 1),
            _ => {}
        }
        Ok(())
    }

    fn line_at(&self, at: usize) -> Range<usize> {
        let (before, after) = self.text.split_at(at);
        before.rfind('\n').map_or(0, |end| end + 1)..at + after.find('\n').unwrap_or(after.len())
    }

    /// To the same column of the line that holds `at`.
    fn step_to(&mut self, at: usize) {
        let column = text::cells(&self.text[self.line_at(self.cursor).start..self.cursor]);
        let line = self.line_at(at);
        self.cursor = line.start + crate::cli::output::take_cells(&self.text[line], column).len();
    }

    fn remove(&mut self, range: Range<usize>) {
        self.cursor = range.start;
        self.text.replace_range(range, "");
    }

    /// One cell is left for the cursor.
    fn rows(&self, width: u16) -> Vec<Range<usize>> {
        let (mut rows, mut start) = (Vec::new(), 0);
        for line in self.text.replace('\t', " ").split('\n') {
            let breaks = text::breaks(line, usize::from(width).saturating_sub(1));
            rows.extend(breaks.into_iter().map(|row| start + row.start..start + row.end));
            start += line.len() + 1;
        }
        rows
    }

    pub fn height(&self, width: u16, most: u16) -> u16 {
        self.rows(width).len().min(most.into()) as u16
    }

    pub fn draw(&self, canvas: &mut Canvas, area: Rect, placeholder: &str, has_focus: bool) {
        let (rows, shown) = (self.rows(area.width), self.text.replace('\t', " "));
        let at = rows.iter().rposition(|row| row.start <= self.cursor).unwrap_or(0);
        let top = (at + 1).saturating_sub(area.height.max(1).into());
        canvas.rows(area, rows[top..].iter().map(|row| shown[row.clone()].to_owned().into()));
        if self.text.is_empty() {
            canvas.row(area, Span::styled(placeholder.to_owned(), DIM));
        }
        if has_focus && !area.is_empty() {
            let column = text::cells(&shown[rows[at].start..self.cursor]).min(usize::from(area.width) - 1);
            canvas.cursor = Some(Position::new(area.x + column as u16, area.y + (at - top) as u16));
        }
    }
}
