//! Reads a tool's input into something better than JSON. No field can be counted on, and none is left out.

use std::time::Duration;

use indexmap::IndexMap;
use serde_json::Value;
use similar::{ChangeTag, TextDiff};

use super::part::Part;
use crate::board::conversation::MAX_DECODED_BYTES;
use crate::board::secrets::Masker;

const DIFF_TIME: Duration = Duration::from_secs(1);

type Input = IndexMap<String, Value>;

pub fn icon(name: &str) -> &'static str {
    match name {
        "Bash" | "BashOutput" => "terminal",
        "Read" => "file",
        "Write" | "Edit" | "MultiEdit" | "NotebookEdit" => "pen",
        "WebFetch" | "WebSearch" => "globe",
        "Grep" | "Glob" | "LS" | "ToolSearch" => "search",
        "Agent" | "Task" => "agent",
        "AskUserQuestion" => "speech",
        _ if name.starts_with("Todo") || name.starts_with("Task") || name.ends_with("PlanMode") => "list",
        _ => "tool",
    }
}

/// `summary` is the call's own line, whose text is not repeated.
pub fn input(name: &str, json: &str, summary: &str, masker: &mut Masker) -> Vec<Part> {
    let Some(Ok(input)) = (json.len() <= MAX_DECODED_BYTES).then(|| serde_json::from_str::<Input>(json)) else {
        return vec![Part::Code { language: "json".to_owned(), text: masker.text(json) }];
    };
    let mut input: Input =
        input.into_iter().map(|(name, value)| (masker.text(&name), masker.field(&name, value))).collect();
    let mut parts = Vec::from_iter(main_part(name, &mut input));
    let shown = |value: Value| value.as_str().map_or_else(|| format!("{value:#}"), str::to_owned);
    input.retain(|_, value| parts.is_empty() || value != summary);
    if !input.is_empty() {
        parts.push(Part::Fields(input.into_iter().map(|(name, value)| (name, shown(value))).collect()));
    }
    parts
}

/// Such as `+3 −1`.
pub fn size(parts: &[Part]) -> Option<String> {
    let Part::Diff(lines) = parts.first()? else { return None };
    let count = |wanted| lines.iter().filter(|(change, _)| *change == wanted).count();
    Some(format!("+{} −{}", count(ChangeTag::Insert), count(ChangeTag::Delete)))
}

/// Takes the fields that it shows out of `input`.
fn main_part(name: &str, input: &mut Input) -> Option<Part> {
    let (part, fields): (_, &[&str]) = {
        let text = |field: &str| input.get(field)?.as_str().map(str::to_owned);
        let items = |field: &str, show: fn(&Value) -> Option<String>| {
            input.get(field)?.as_array()?.iter().map(show).collect::<Option<Vec<_>>>()
        };
        match name {
            "Bash" => (Part::Code { language: "bash".to_owned(), text: text("command")? }, &["command"]),
            "Write" => {
                let path = text("file_path").unwrap_or_default();
                let language = path.rsplit_once('.').map_or("", |(_, ending)| ending).to_owned();
                (Part::Code { language, text: text("content")? }, &["content"])
            }
            "Edit" => (diff(&text("old_string")?, &text("new_string")?), &["old_string", "new_string"]),
            "ExitPlanMode" => (Part::Prose(text("plan")?), &["plan"]),
            "Agent" | "Task" => (Part::Prose(text("prompt")?), &["prompt"]),
            "AskUserQuestion" => (Part::Prose(items("questions", question)?.join("\n\n")), &["questions"]),
            "TodoWrite" => (Part::Prose(items("todos", todo)?.join("\n")), &["todos"]),
            _ => return None,
        }
    };
    input.retain(|name, _| !fields.contains(&name.as_str()));
    Some(part)
}

fn diff(old: &str, new: &str) -> Part {
    let [old, new] = [old, new].map(|text| text.lines().collect::<Vec<_>>());
    let diff = TextDiff::configure().timeout(DIFF_TIME).diff_slices(&old, &new);
    Part::Diff(diff.iter_all_changes().map(|change| (change.tag(), change.value().to_owned())).collect())
}

fn question(question: &Value) -> Option<String> {
    let mut text = format!("**{}**\n", question["question"].as_str()?.trim());
    for (number, option) in (1..).zip(question["options"].as_array()?) {
        let description = option["description"].as_str().map(|words| format!(": {words}")).unwrap_or_default();
        text += &format!("\n{number}. {}{description}", option["label"].as_str()?);
    }
    Some(text)
}

fn todo(todo: &Value) -> Option<String> {
    let (mark, note) = match todo["status"].as_str()? {
        "completed" => ('x', ""),
        "in_progress" => (' ', " (in progress)"),
        _ => (' ', ""),
    };
    Some(format!("- [{mark}] {}{note}", todo["content"].as_str()?))
}
