//! Task lists: `tasks/<session>/<n>.json`, and the `TodoWrite` calls of older versions.

use std::path::Path;

use serde::{Deserialize, Serialize};

use super::DETAIL_CHARS;
use super::fields::Object;
use super::problems::Problems;
use crate::board::TaskProgress;
use crate::board::text::one_line;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub enum Task {
    Pending,
    InProgress(Option<String>),
    Completed,
    Deleted,
}

pub fn parse(_: &Path, json: &str, problems: &mut Problems) -> Option<Task> {
    Some(read(&Object::parse(json)?, "subject", problems))
}

pub fn from_todo_write(input: &Object, problems: &mut Problems) -> Option<TaskProgress> {
    let todos: Vec<Task> =
        input.objects("todos", problems).iter().map(|todo| read(todo, "content", problems)).collect();
    progress(&todos)
}

fn read(task: &Object, subject: &str, problems: &mut Problems) -> Task {
    const STATUSES: &[(&str, &Task)] = &[
        ("pending", &Task::Pending),
        ("in_progress", &Task::InProgress(None)),
        ("completed", &Task::Completed),
        ("deleted", &Task::Deleted),
    ];
    match task.word("status", STATUSES, problems) {
        Some(Task::InProgress(_)) => {
            Task::InProgress(task.text(subject, problems).map(|text| one_line(&text, DETAIL_CHARS)))
        }
        status => status.cloned().unwrap_or(Task::Pending),
    }
}

pub fn progress<'a>(tasks: impl IntoIterator<Item = &'a Task>) -> Option<TaskProgress> {
    let mut progress = TaskProgress { done: 0, total: 0, current: None };
    for task in tasks.into_iter().filter(|task| **task != Task::Deleted) {
        progress.total += 1;
        match task {
            Task::Completed => progress.done += 1,
            Task::InProgress(subject) if progress.current.is_none() => progress.current.clone_from(subject),
            _ => {}
        }
    }
    Some(progress).filter(|progress| progress.total > 0)
}
