//! Goes through an ask's questions. Each takes its options, or the person's own words.

use std::collections::BTreeSet;

use crossterm::event::KeyCode;
use ratatui::layout::Rect;
use ratatui::text::Span;

use super::Input;
use crate::board::ask::{Answer, Ask, Question};
use crate::cli::tui::app::App;
use crate::cli::tui::field::Field;
use crate::cli::tui::keys::{Hint, Target};
use crate::cli::tui::text::{self, BOLD, CHOSEN, DIM, Margin, PLAIN, Row, paragraph, spelled};
use crate::cli::tui::view::Canvas;

const WIDTH: u16 = 76;

struct Page {
    question: Question,
    ticked: BTreeSet<usize>,
    own_words: Field,
    /// An option or, one past them, the field.
    row: usize,
}

impl Page {
    fn is_in_field(&self) -> bool {
        self.row == self.question.options.len()
    }

    fn answer(&self) -> Vec<String> {
        let is_ticked = self.question.multiple && !self.ticked.is_empty();
        let chosen = if is_ticked { self.ticked.iter().copied().collect() } else { vec![self.row] };
        let labels = chosen.into_iter().filter_map(|row| Some(self.question.options.get(row)?.label.clone()));
        let has_words = !self.own_words.is_blank() && (self.question.multiple || self.is_in_field());
        labels.chain(has_words.then(|| self.own_words.text().trim().to_owned())).collect()
    }
}

pub struct Questionnaire {
    ask: Box<Ask>,
    pages: Vec<Page>,
    current: usize,
}

impl Questionnaire {
    /// Gives nothing if `choice` was all that it needed.
    pub fn open(app: &mut App, ask: &Ask, questions: &[Question], choice: Option<usize>) -> Option<Self> {
        let page = |question: &Question| Page {
            question: question.clone(),
            ticked: BTreeSet::new(),
            own_words: Field::lines(""),
            row: 0,
        };
        let first = questions.first()?;
        let dialog = Self { ask: Box::new(ask.clone()), pages: questions.iter().map(page).collect(), current: 0 };
        match choice.filter(|row| *row < first.options.len()) {
            Some(row) => dialog.choose(app, row),
            None => Some(dialog),
        }
    }

    pub fn take(mut self, app: &mut App, input: &Input) -> Option<Self> {
        let page = &mut self.pages[self.current];
        let (row, count, is_in_field) = (page.row, page.question.options.len(), page.is_in_field());
        match (input, input.plain_key()) {
            (Input::Row(row), _) => return self.choose(app, *row),
            (_, Some(KeyCode::Enter)) => return self.go_on(app),
            (_, Some(KeyCode::Up)) => page.row = row.saturating_sub(1),
            (_, Some(KeyCode::Down | KeyCode::Tab)) => page.row = count.min(row + 1),
            (_, Some(KeyCode::BackTab)) => self.current = self.current.saturating_sub(1),
            (_, Some(KeyCode::Char(' '))) if !is_in_field => return self.choose(app, row),
            (_, Some(KeyCode::Char(digit @ '1'..='9'))) if !is_in_field => {
                return self.choose(app, count.min(digit as usize - '1' as usize));
            }
            _ => {
                input.type_into(&mut page.own_words, app);
                page.row = if page.own_words.is_blank() { row } else { count };
            }
        }
        Some(self)
    }

    fn choose(mut self, app: &mut App, row: usize) -> Option<Self> {
        let page = &mut self.pages[self.current];
        page.row = row.min(page.question.options.len());
        if !page.is_in_field() && !page.question.multiple {
            return self.go_on(app);
        }
        if !page.is_in_field() && !page.ticked.remove(&row) {
            page.ticked.insert(row);
        }
        Some(self)
    }

    fn go_on(mut self, app: &mut App) -> Option<Self> {
        if self.pages[self.current].answer().is_empty() {
            return Some(self);
        }
        if self.current + 1 < self.pages.len() {
            self.current += 1;
            return Some(self);
        }
        let answers = self.pages.iter().map(Page::answer).collect();
        app.send_answer(&self.ask, Answer::Reply { answers }, self.typed());
        None
    }

    fn typed(&self) -> String {
        let fields = self.pages.iter().map(|page| &page.own_words).filter(|field| !field.is_blank());
        fields.map(Field::text).collect::<Vec<_>>().join("\n")
    }

    pub fn close(self, app: &mut App) {
        app.keep_draft(&self.ask.card_id, &self.typed());
    }

    pub fn draw(&self, canvas: &mut Canvas, area: Rect) {
        let page = &self.pages[self.current];
        let (question, width) = (&page.question, WIDTH.min(area.width) - 4);
        let asked = paragraph(&spelled(&question.question), BOLD, width.into(), Margin::default());
        // Each with the option that it belongs to.
        let mut rows: Vec<(Option<usize>, Row)> =
            asked.into_iter().chain([Row::default()]).map(|it| (None, it)).collect();
        for (index, option) in question.options.iter().enumerate() {
            let tick = match page.ticked.contains(&index) {
                _ if !question.multiple => "",
                true => "[x] ",
                false => "[ ] ",
            };
            let style = if index == page.row { CHOSEN } else { PLAIN };
            let label = format!(" {} {tick}{} ", index + 1, spelled(&option.label).replace('\n', " "));
            let label = text::wrap(&[Span::styled(label, style)], width.into(), Margin::default());
            let about = spelled(option.description.as_deref().unwrap_or_default());
            let about = paragraph(&about, DIM, width.into(), Margin("   ", "   ", PLAIN));
            rows.extend(label.into_iter().chain(about).map(|row| (Some(index), row)));
        }

        let field_height = page.own_words.height(width - 3, 3);
        let count = self.pages.len();
        let progress = if count > 1 { format!(" ({} of {count})", self.current + 1) } else { String::new() };
        let title = format!("{}{progress}", question.header.as_deref().unwrap_or("Question"));
        let inner = canvas.popup(area, (WIDTH, rows.len().min(500) as u16 + field_height), &title);
        let list = Rect { height: inner.height.saturating_sub(field_height), ..inner };
        let last_needed = rows.iter().rposition(|(option, _)| *option == Some(page.row)).unwrap_or(rows.len() - 1);
        let top = (last_needed + 1).saturating_sub(list.height.into());
        for (area, (option, row)) in list.rows().zip(rows.into_iter().skip(top)) {
            canvas.row(area, row);
            canvas.targets.extend(option.map(|option| (area, Target::Row(option))));
        }
        let own = Rect { y: list.bottom(), height: inner.height - list.height, ..inner };
        canvas.row(own, Span::styled(" ❯ ", if page.is_in_field() { BOLD } else { DIM }));
        canvas.targets.push((own, Target::Row(question.options.len())));
        let field = Rect { x: own.x + 3, width: own.width.saturating_sub(3), ..own };
        page.own_words.draw(canvas, field, "Or type your own answer", page.is_in_field());
    }

    pub fn hints(&self) -> Vec<Hint> {
        let enter = (KeyCode::Enter, if self.current + 1 < self.pages.len() { "next" } else { "answer" });
        let tick = self.pages[self.current].question.multiple.then_some((KeyCode::Char(' '), "tick"));
        [enter, (KeyCode::Up, "choose")].into_iter().chain(tick).chain([(KeyCode::Esc, "close")]).collect()
    }
}
