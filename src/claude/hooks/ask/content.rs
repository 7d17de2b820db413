//! A tool's input as a person should see it. A form that would hide part of the input gives way to the plain JSON.

use serde_json::Value;

use super::edit;
use crate::board::ask::{AskContent, Question, QuestionOption};

/// Any other, such as the one that leaves the sandbox, changes what the command may do.
const PLAIN_COMMAND_FIELDS: [&str; 4] = ["command", "description", "timeout", "run_in_background"];

/// `None` for questions that cannot be read, since no answer would fit them.
pub fn read(tool: &str, input: &Value, cwd: &str) -> Option<AskContent> {
    let special = match tool {
        "AskUserQuestion" => return questions(input),
        "ExitPlanMode" => return Some(AskContent::Plan { markdown: text(&input["plan"]).unwrap_or_default() }),
        "Bash" => command(input),
        _ => edit::read(tool, input, cwd),
    };
    Some(special.unwrap_or_else(|| AskContent::Input { json: format!("{input:#}") }))
}

fn text(value: &Value) -> Option<String> {
    value.as_str().map(str::to_owned)
}

fn command(input: &Value) -> Option<AskContent> {
    let is_plain = |(name, value): (&String, &Value)| PLAIN_COMMAND_FIELDS.contains(&name.as_str()) || *value == false;
    let command = text(&input["command"]).filter(|_| input.as_object().is_some_and(|all| all.iter().all(is_plain)))?;
    Some(AskContent::Command { command, description: text(&input["description"]) })
}

fn questions(input: &Value) -> Option<AskContent> {
    let option = |option: &Value| {
        Some(QuestionOption { label: text(&option["label"])?, description: text(&option["description"]) })
    };
    let question = |asked: &Value| {
        Some(Question {
            question: text(&asked["question"])?,
            header: text(&asked["header"]),
            options: asked["options"].as_array().into_iter().flatten().filter_map(option).collect(),
            multiple: asked["multiSelect"] == true,
        })
    };
    let questions: Vec<Question> = input["questions"].as_array()?.iter().map(question).collect::<Option<_>>()?;
    (!questions.is_empty()).then_some(AskContent::Questions { questions })
}
