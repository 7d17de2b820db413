//! Writes a task down, and starts it.

use crossterm::event::KeyCode;
use ratatui::layout::{Constraint, Layout, Rect};
use ratatui::text::Span;

use super::{Dialog, Input};
use crate::api::wire::drive::NewCard;
use crate::board::Task;
use crate::cli::drive;
use crate::cli::tui::app::{App, Reading};
use crate::cli::tui::field::Field;
use crate::cli::tui::keys::{Hint, Target};
use crate::cli::tui::text::{BOLD, CHOSEN, DIM, PLAIN, quoted};
use crate::cli::tui::view::Canvas;
use crate::error::Error;

const WIDTH: u16 = 76;
const LABELS: [&str; 4] = ["Prompt", "Project", "Worktree", "Start"];
const PROMPT: usize = 0;
const PROJECT: usize = 1;
const WORKTREE: usize = 2;
const START: usize = 3;

pub struct TaskForm {
    prompt: Field,
    project: Field,
    in_worktree: bool,
    starts: bool,
    focus: usize,
    /// The folders that the arrows go through.
    projects: Vec<String>,
    reading: Option<Reading>,
}

impl TaskForm {
    /// The last one that was not sent, or else one for the selected card's project.
    pub fn open(app: &mut App) -> Self {
        let here = drive::folder(".").ok();
        let of_card = app.card().filter(|card| !card.mounted).and_then(|card| card.project.clone());
        let mut form = app.task_drafts.pop().unwrap_or_else(|| Self {
            prompt: Field::lines(""),
            project: Field::line(&of_card.or(here.clone()).unwrap_or_default()),
            in_worktree: false,
            starts: true,
            focus: PROMPT,
            projects: Vec::new(),
            reading: None,
        });
        form.projects = Vec::from_iter(here);
        form.reading = Some(app.read(
            |client| async move { client.projects().await },
            |app, projects| {
                // Without them, a folder can still be typed.
                if let (Some(Dialog::Task(form)), Ok(projects)) = (&mut app.dialog, projects) {
                    let known = projects.into_iter().filter(|project| project.exists).map(|project| project.path);
                    let others: Vec<_> = known.filter(|path| !form.projects.contains(path)).collect();
                    form.projects.extend(others);
                }
            },
        ));
        form
    }

    pub fn prompt(&self) -> &str {
        self.prompt.text()
    }

    pub fn take(mut self, app: &mut App, input: &Input) -> Option<Self> {
        match (input, input.plain_key(), self.focus) {
            (Input::Row(row), ..) => {
                self.focus = *row;
                self.toggle();
            }
            (_, Some(KeyCode::Enter), _) if self.prompt.is_blank() => self.focus = PROMPT,
            (_, Some(KeyCode::Enter), _) => return self.submit(app),
            (_, Some(KeyCode::Tab), focus) => self.focus = (focus + 1) % LABELS.len(),
            (_, Some(KeyCode::BackTab), focus) => self.focus = (focus + LABELS.len() - 1) % LABELS.len(),
            (_, _, PROMPT) => input.type_into(&mut self.prompt, app),
            (_, Some(key @ (KeyCode::Up | KeyCode::Down)), PROJECT) => self.next_project(key == KeyCode::Down),
            (_, _, PROJECT) => input.type_into(&mut self.project, app),
            (_, Some(KeyCode::Char(' ')), _) => self.toggle(),
            _ => {}
        }
        Some(self)
    }

    fn toggle(&mut self) {
        self.in_worktree ^= self.focus == WORKTREE;
        self.starts ^= self.focus == START;
    }

    fn next_project(&mut self, goes_down: bool) {
        let (count, now) = (self.projects.len(), self.projects.iter().position(|path| path == self.project.text()));
        let next = now.map_or(0, |now| (now + if goes_down { 1 } else { count - 1 }) % count);
        if let Some(path) = self.projects.get(next) {
            self.project = Field::line(path);
        }
    }

    fn submit(mut self, app: &mut App) -> Option<Self> {
        let Ok(project) = drive::folder(self.project.text().trim()) else {
            self.focus = PROJECT;
            app.tell("The task needs a folder to work in", "Type one, or choose with the arrows.");
            return Some(self);
        };
        let task = Task { prompt: self.prompt().to_owned(), worktree: self.in_worktree, ..Task::default() };
        let new = NewCard { project, title: None, task, start: self.starts, machine: None };
        app.send(
            self.prompt().to_owned(),
            |client| async move { client.create(&new).await },
            move |app, card| match card {
                Ok(card) => {
                    let (news, title) = (if self.starts { "Starting" } else { "Wrote down" }, quoted(&card.title));
                    match card.launch_error {
                        Some(cause) => app.tell(format!("{title} stays in Backlog: {}", cause.message), &cause.hint),
                        None => app.tell(format!("{news} {title}"), ""),
                    }
                    app.select_soon(card.id);
                }
                Err(error) => {
                    app.task_drafts.push(self);
                    app.fail(Error { hint: format!("{} Your task is kept: n brings it back.", error.hint), ..error });
                }
            },
        );
        None
    }

    pub fn close(self, app: &mut App) {
        if !self.prompt.is_blank() {
            app.task_drafts.push(self);
        }
    }

    pub fn draw(&self, canvas: &mut Canvas, area: Rect) {
        const LABEL_WIDTH: u16 = 11;
        let width = WIDTH.min(area.width) - 4 - LABEL_WIDTH;
        let project_height = self.project.height(width, 2);
        let inner = canvas.popup(area, (WIDTH, self.prompt.height(width, 14).max(4) + project_height + 3), "New task");
        let heights = [Constraint::Fill(1), Constraint::Length(project_height), 1.into(), 1.into()];
        for (index, row) in Layout::vertical(heights).areas::<4>(inner).into_iter().enumerate() {
            let [label, value] = Layout::horizontal([LABEL_WIDTH.into(), Constraint::Fill(1)]).areas(row);
            let has_focus = index == self.focus;
            canvas.row(label, Span::styled(format!(" {} ", LABELS[index]), if has_focus { CHOSEN } else { DIM }));
            canvas.targets.push((row, Target::Row(index)));
            let (is_ticked, words) = match index {
                PROMPT => {
                    let value = Rect { height: value.height.saturating_sub(1).max(1), ..value };
                    self.prompt.draw(canvas, value, "What Claude should do. ^j starts a new line", has_focus);
                    continue;
                }
                PROJECT => {
                    self.project.draw(canvas, value, "A folder", has_focus);
                    continue;
                }
                WORKTREE => (self.in_worktree, "Work on a branch of its own"),
                _ => (self.starts, "Now. Otherwise it waits in Backlog"),
            };
            let tick = Span::styled(if is_ticked { "[x] " } else { "[ ] " }, if has_focus { BOLD } else { PLAIN });
            canvas.row(value, vec![tick, words.into()]);
        }
    }

    pub fn hints(&self) -> Vec<Hint> {
        let own = match self.focus {
            PROMPT => None,
            PROJECT => Some((KeyCode::Up, "known projects")),
            _ => Some((KeyCode::Char(' '), "tick")),
        };
        let enter = (KeyCode::Enter, if self.starts { "start" } else { "add to Backlog" });
        [enter, (KeyCode::Tab, "next field")]
            .into_iter()
            .chain(own)
            .chain([(KeyCode::Esc, "keep as a draft")])
            .collect()
    }
}
