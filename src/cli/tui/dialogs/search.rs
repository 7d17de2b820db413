//! Searches all conversations, the archive's too, and opens a card at its match.

use std::time::Duration;

use crossterm::event::KeyCode;
use ratatui::layout::Rect;
use ratatui::text::Span;

use super::{Dialog, Input};
use crate::api::wire::search::{SearchQuery, SearchResult};
use crate::cli::search;
use crate::cli::tui::app::{App, Reading};
use crate::cli::tui::field::Field;
use crate::cli::tui::keys::Target;
use crate::cli::tui::preview::Preview;
use crate::cli::tui::text::{self, ACCENT, BOLD, CHOSEN, DIM, PLAIN, RED, Row, span};
use crate::cli::tui::view::Canvas;
use crate::error::Result;

const TYPING_PAUSE: Duration = Duration::from_millis(60);
const MAX_RESULTS: usize = 50;
const RESULT_HEIGHT: u16 = 3;
/// How many characters of a snippet are kept before its first match.
const LEAD_CHARS: usize = 24;

#[derive(Default)]
pub struct SearchBox {
    field: Field,
    /// Those of the last query that was answered.
    results: Option<Result<Vec<SearchResult>>>,
    reading: Option<Reading>,
    row: usize,
    top: usize,
}

impl SearchBox {
    fn found(&self) -> &[SearchResult] {
        self.results.as_ref().and_then(|results| results.as_deref().ok()).unwrap_or_default()
    }

    pub fn take(mut self, app: &mut App, input: &Input) -> Option<Self> {
        match (input, input.plain_key()) {
            (Input::Row(row), _) => return Self { row: *row, ..self }.open(app),
            (_, Some(KeyCode::Enter)) => return self.open(app),
            (_, Some(KeyCode::Up | KeyCode::BackTab)) => self.row = self.row.saturating_sub(1),
            (_, Some(KeyCode::Down | KeyCode::Tab)) => {
                self.row = self.found().len().saturating_sub(1).min(self.row + 1)
            }
            _ => {
                let before = self.field.text().to_owned();
                input.type_into(&mut self.field, app);
                if self.field.text() != before {
                    self.search(app);
                }
            }
        }
        Some(self)
    }

    fn search(&mut self, app: &mut App) {
        if self.field.is_blank() {
            return (self.results, self.reading) = (None, None);
        }
        let typed = self.field.text().to_owned();
        let query = SearchQuery { q: typed.clone(), limit: Some(MAX_RESULTS), offset: None };
        self.reading = Some(app.read(
            |client| async move {
                tokio::time::sleep(TYPING_PAUSE).await;
                client.search(&query).await
            },
            move |app, results| {
                if let Some(Dialog::Search(dialog)) = &mut app.dialog
                    && dialog.field.text() == typed
                {
                    (dialog.results, dialog.reading, dialog.row) = (Some(results), None, 0);
                }
            },
        ));
    }

    fn open(self, app: &mut App) -> Option<Self> {
        let Some(result) = self.found().get(self.row).filter(|_| self.reading.is_none()) else { return Some(self) };
        let (id, place) = (result.card_id.clone(), result.places.iter().find(|it| it.cursor.is_some()).cloned());
        app.go(
            |client| async move { client.card(id.as_str()).await },
            |app, card| {
                app.lanes.select(&card.id);
                (app.opened, app.preview) = (Some(card.id.clone()), Preview::at(card.id.clone(), place));
                // The live board lacks the archive.
                app.live.cards.entry(card.id.clone()).or_insert(card);
                app.open();
            },
        );
        None
    }

    pub fn draw(&mut self, app: &App, canvas: &mut Canvas, area: Rect) {
        let title = if app.live.status.indexing.is_some() { "Search (still indexing)" } else { "Search" };
        let inner = canvas.popup(area, (110, 32), title);
        let mark = canvas.row(inner, Span::styled("❯ ", ACCENT.patch(BOLD)));
        let field = Rect { x: inner.x + mark.width, width: inner.width - mark.width, height: 1, ..inner };
        self.field.draw(canvas, field, "Words, \"a phrase\", -not, project:, branch:, file:, after:", true);

        let list = Rect { y: inner.y + 2, height: inner.height.saturating_sub(2), ..inner };
        match &self.results {
            Some(Err(error)) => {
                let words = format!("{}\n{}", error.message, error.hint);
                canvas.rows(list, text::paragraph(&words, RED, list.width.into(), text::INDENT));
            }
            Some(Ok(results)) if results.is_empty() => _ = canvas.row(list, Span::styled("  Nothing matches.", DIM)),
            _ => {}
        }
        let fitting = usize::from((list.height + 1) / RESULT_HEIGHT).max(1);
        self.top = self.top.clamp((self.row + 1).saturating_sub(fitting), self.row);
        for (place, (index, result)) in (0..).zip(self.found().iter().enumerate().skip(self.top).take(fitting)) {
            let area = Rect { y: list.y + place * RESULT_HEIGHT, height: 2, ..list }.intersection(list);
            canvas.rows(area, [heading(result, index == self.row, list.width.into()), snippet(result)]);
            canvas.targets.push((area, Target::Row(index)));
        }
        if let count @ 1.. = self.found().len() {
            canvas.row_at_right(Rect { y: inner.bottom(), ..inner }, format!(" {} of {count} ", self.row + 1));
        }
    }
}

fn heading(result: &SearchResult, is_chosen: bool, width: usize) -> Row {
    let project = result.project_name.as_ref().map(|name| format!("{name} · ")).unwrap_or_default();
    let facts = format!("{project}{} · {}", result.column.label(), text::age(result.updated_at));
    let (style, quiet) = if is_chosen { (CHOSEN, CHOSEN) } else { (BOLD, DIM) };
    let facts = text::cut(vec![span(&facts, quiet), Span::styled(" ", quiet)], width / 2);
    let room = width - text::row_cells(&facts).min(width);
    let mut row = text::cut(vec![Span::styled("  ", style), span(&result.title, style)], room.saturating_sub(1));
    row.push_span(Span::styled(" ".repeat(room.saturating_sub(text::row_cells(&row))), style));
    row.extend(facts.spans);
    row
}

fn snippet(result: &SearchResult) -> Row {
    let Some((snippet, place)) = result.snippets.first().zip(result.places.first()) else { return Row::default() };
    let position = place.highlights.first().map_or(0, |[start, _]| start.saturating_sub(LEAD_CHARS));
    let mut row = Row::from(if position > 0 { "  …" } else { "  " });
    let styles = [PLAIN, ACCENT.patch(BOLD).underlined()].into_iter().cycle();
    let pieces = search::pieces(snippet, &place.highlights, position);
    row.extend(pieces.into_iter().zip(styles).map(|(piece, style)| Span::styled(piece, style)));
    row
}
