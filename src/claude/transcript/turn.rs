//! Follows the latest turn of a transcript, row by row.

use serde::{Deserialize, Serialize};

use super::tool;
use crate::board::Time;
use crate::board::observed::{Stage, Tool, Turn};
use crate::board::text::{one_line, prefix};
use crate::claude::DETAIL_CHARS;

/// More unanswered calls than this mean that results were lost, so the oldest are forgotten.
const MAX_OPEN_CALLS: usize = 64;
/// A larger input waits as its label alone.
const MAX_INPUT_BYTES: usize = 16 << 10;

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct TurnTracker {
    turn: Option<Turn>,
    calls: Vec<Call>,
    last_message: u64,
    /// The turn began with a message from Claude.
    lacks_prompt: bool,
    /// That message was also the first of the transcript.
    precedes_history: bool,
    /// The start of the newest text, until `rest` makes a line of it.
    #[serde(skip)]
    unshortened: Option<String>,
}

/// Nearly every call is answered at once, so its label is only worked out if it is still open when someone looks.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
struct Call {
    id: String,
    name: String,
    input: Input,
    at: Time,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
enum Input {
    Json(String),
    Label(String),
}

impl TurnTracker {
    pub fn turn(&self, dir: Option<&str>) -> Option<Turn> {
        let call = self.calls.iter().find(|call| tool::asks(&call.name).is_some()).or(self.calls.first());
        let tool = call.map(|call| Tool {
            id: call.id.clone(),
            label: match &call.input {
                Input::Json(input) => tool::label(&call.name, input, dir),
                Input::Label(label) => label.clone(),
            },
            asks: tool::asks(&call.name),
            at: call.at,
        });
        Some(Turn { tool: tool.map(Box::new), ..self.turn.clone()? })
    }

    /// Must follow each run of rows. Only the last text of a run is worth shortening.
    pub fn rest(&mut self) {
        if let (Some(turn), Some(text)) = (&mut self.turn, self.unshortened.take()) {
            turn.said = Some(plain_line(&text).into());
        }
        self.calls.shrink_to_fit();
    }

    /// The same before and after a `rest`.
    pub fn last_said(&self) -> String {
        let shortened = || Some(self.turn.as_ref()?.said.as_deref()?.to_owned());
        self.unshortened.as_deref().map(plain_line).or_else(shortened).unwrap_or_default()
    }

    pub fn progressed_at(&self) -> Option<Time> {
        self.turn.as_ref().map(|turn| turn.at)
    }

    pub fn is_open(&self) -> bool {
        self.turn.as_ref().is_some_and(|turn| turn.stage.is_open())
    }

    pub fn is_running(&self) -> bool {
        self.turn.as_ref().is_some_and(|turn| turn.stage == Stage::Running)
    }

    /// With `--fork-session`, 2.1.142 can write the first reply ahead of the rows that it copies.
    pub fn is_history(&self, at: Time) -> bool {
        self.precedes_history && self.turn.as_ref().is_some_and(|turn| at < turn.started_at)
    }

    /// On a very quick turn, 2.1.142 can write the prompt's row after the reply's.
    pub fn prompt(&mut self, at: Time) {
        if self.is_history(at) {
            return;
        }
        let is_late = self.lacks_prompt && self.turn.as_ref().is_some_and(|turn| at <= turn.started_at);
        if !is_late {
            self.start(at);
        }
        self.lacks_prompt = false;
    }

    fn start(&mut self, at: Time) {
        self.precedes_history = false;
        self.calls.clear();
        self.unshortened = None;
        self.turn = Some(Turn { started_at: at, at, ..Turn::default() });
    }

    /// A message that follows a finished turn opens another, as after a slash command or a Stop hook's feedback.
    pub fn message(&mut self, message: u64, at: Time) {
        if message != std::mem::replace(&mut self.last_message, message) {
            if !self.is_open() {
                let is_first = self.turn.is_none();
                self.start(at);
                (self.lacks_prompt, self.precedes_history) = (true, is_first);
            }
            // Claude only goes on once every call has its result.
            self.calls.clear();
        }
        self.advance(Stage::Running, at);
    }

    pub fn say(&mut self, text: &str) {
        if let Some(turn) = &mut self.turn {
            turn.ends_in_question = ends_in_question(text);
        }
        self.unshortened = Some(prefix(text.trim_start(), DETAIL_CHARS * 4 + 4).to_owned());
    }

    pub fn call(&mut self, id: String, name: String, input: &str, at: Time) {
        if let Some(turn) = &mut self.turn {
            turn.ends_in_question = false;
        }
        if self.calls.len() == MAX_OPEN_CALLS {
            self.calls.remove(0);
        }
        let input = if input.len() <= MAX_INPUT_BYTES {
            Input::Json(input.to_owned())
        } else {
            Input::Label(tool::label(&name, input, None))
        };
        self.calls.push(Call { id, name, input, at });
    }

    /// Returns the name of the tool that was answered.
    pub fn result(&mut self, id: &str, at: Time) -> Option<String> {
        let call = self.calls.remove(self.calls.iter().position(|call| call.id == id)?);
        self.advance(Stage::Running, at);
        Some(call.name)
    }

    pub fn advance(&mut self, stage: Stage, at: Time) {
        if self.is_history(at) {
            return;
        }
        if let Some(turn) = &mut self.turn {
            (turn.stage, turn.at) = (stage, at);
        }
        if !stage.is_open() {
            self.calls.clear();
        }
    }
}

/// The question may be followed by a list of the answers to choose from.
fn ends_in_question(markdown: &str) -> bool {
    let asks = |line: &str| line.trim_end_matches(['*', '_', ')', '）', ' ']).ends_with(['?', '？', '؟']);
    let is_option = |line: &str| {
        let unnumbered = line.trim_start_matches(|c: char| c.is_ascii_digit());
        let marks = if unnumbered.len() < line.len() { [". ", ") "] } else { ["- ", "* "] };
        marks.iter().any(|mark| unnumbered.starts_with(mark))
    };
    let mut lines = markdown.lines().rev().map(str::trim).filter(|line| !line.is_empty());
    lines.find(|line| asks(line) || !is_option(line)).is_some_and(asks)
}

/// Markdown's marks only get in the way in one line.
fn plain_line(markdown: &str) -> String {
    let lines = markdown.lines().filter(|line| !line.starts_with("```")).map(|line| line.trim_start_matches('#'));
    one_line(&lines.collect::<Vec<_>>().join(" ").replace("**", "").replace('`', ""), DETAIL_CHARS)
}

#[cfg(test)]
mod tests {
    use super::ends_in_question;

    #[test]
    fn a_question_counts_only_at_the_end_or_above_its_options() {
        let questions = ["Which one?", "Done.\n\n**Shall I push?**\n", "Which?\n\n1. SQLite\n2. Postgres", "哪一个？"];
        let statements =
            ["", "Why? The cache.", "Why?\n\nThe cache.", "Done:\n- a\n- b", "```\nf()?\n```", "Use `f()?`"];
        assert_eq!(questions.map(ends_in_question), [true; 4]);
        assert_eq!(statements.map(ends_in_question), [false; 6]);
    }
}
