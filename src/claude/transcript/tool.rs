//! Describes a tool call in one line.

use crate::board::Reason;
use crate::board::text::one_line;
use crate::claude::fields::{self, Object};
use crate::claude::problems::Problems;
use crate::claude::{DETAIL_CHARS, tasks};

/// Of the fields that a call has, the first of these says most about it.
const TELLING_FIELDS: &str =
    "command file_path notebook_path pattern url query subject description skill name path reason status";

pub fn asks(name: &str) -> Option<Reason> {
    match name {
        "AskUserQuestion" => Some(Reason::Question),
        "ExitPlanMode" => Some(Reason::Plan),
        _ => None,
    }
}

/// Paths inside `dir` are given from there.
pub fn summary(name: &str, input: &str, dir: Option<&str>) -> Option<String> {
    let input = Object::parse(input)?;
    let text = |field: &str| fields::text(input.raw(field)?);
    let summary = match asks(name) {
        Some(Reason::Question) => {
            let problems = &mut Problems::default();
            input.objects("questions", problems).first()?.text("question", problems)?.into()
        }
        Some(_) => {
            text("plan")?.lines().find(|line| !line.trim().is_empty())?.trim_start_matches(['#', ' ']).to_owned().into()
        }
        None if name == "TodoWrite" => tasks::from_todo_write(&input, &mut Problems::default())?.current?.into(),
        None => TELLING_FIELDS.split(' ').find_map(text)?,
    };
    let relative = dir.and_then(|dir| summary.strip_prefix(dir)?.strip_prefix('/'));
    Some(one_line(relative.unwrap_or(&summary), DETAIL_CHARS)).filter(|line| !line.is_empty())
}

pub fn label(name: &str, input: &str, dir: Option<&str>) -> String {
    let label = match (summary(name, input, dir), asks(name)) {
        (Some(summary), Some(_)) => summary,
        (Some(summary), None) => format!("{name}: {summary}"),
        (None, Some(Reason::Plan)) => "A plan is ready".to_owned(),
        (None, _) => name.to_owned(),
    };
    one_line(&label, DETAIL_CHARS)
}
