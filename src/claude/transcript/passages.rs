//! The text of a row that a search should find: that of its entries, uncut.

use std::path::Path;

use serde_json::Value;

use super::entries::{self, Part};
use super::row::Row;
use super::saved_output;
use crate::board::Time;
use crate::board::conversation::{EntryKind, MAX_DECODED_BYTES};
use crate::board::text::printable;
use crate::claude::fields;
use crate::claude::problems::Problems;

const PATH_FIELDS: [&str; 2] = ["file_path", "notebook_path"];

pub struct Passage {
    /// Its entry's number within the row.
    pub entry: usize,
    pub kind: PassageKind,
    pub text: String,
    pub is_sidechain: bool,
    pub at: Option<Time>,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum PassageKind {
    Prompt,
    Reply,
    Thinking,
    ToolInput,
    ToolOutput,
    /// The path of a file that a tool read or wrote. It is in the tool's input too.
    File,
}

pub fn passages(transcript: &Path, line: &[u8]) -> Vec<Passage> {
    passages_within(transcript, line, saved_output::MAX_BYTES)
}

/// `room` is for all the saved output that the row names. The results past it keep their previews.
fn passages_within(transcript: &Path, line: &[u8], mut room: u64) -> Vec<Passage> {
    let (line, problems) = (fields::utf8(line), &mut Problems::default());
    let Some(row) = Row::parse(&line) else { return Vec::new() };
    let (at, is_sidechain) =
        (problems.time("timestamp", row.timestamp), problems.flag("isSidechain", row.is_sidechain));
    let mut passages = Vec::new();
    for (entry, mut part) in entries::parts(&row, problems).into_iter().enumerate() {
        if part.kind == EntryKind::ToolResult
            && room > 0
            && let Some(whole) = saved_output::read(transcript, &part.text, room)
        {
            room = room.saturating_sub(whole.len() as u64);
            part.text = whole;
        }
        let texts = texts_of(part).into_iter().filter(|(_, text)| !text.is_empty());
        passages.extend(texts.map(|(kind, text)| Passage { entry, kind, text, is_sidechain, at }));
    }
    passages
}

fn texts_of(part: Part) -> Vec<(PassageKind, String)> {
    let kind = match part.kind {
        EntryKind::Prompt | EntryKind::Command => PassageKind::Prompt,
        EntryKind::Reply | EntryKind::Error => PassageKind::Reply,
        // A summary repeats what was said, so it weighs no more than a thought.
        EntryKind::Thinking | EntryKind::Compaction => PassageKind::Thinking,
        EntryKind::ToolResult | EntryKind::CommandOutput => PassageKind::ToolOutput,
        EntryKind::ToolCall => return of_input(part.text),
        EntryKind::Notice => return Vec::new(),
    };
    if kind == PassageKind::ToolOutput
        && let Some(text) = without_line_numbers(&part.text)
    {
        return vec![(kind, text)];
    }
    // In a pasted log, the end of a colour's code would be taken for the start of the next word.
    vec![(kind, if part.text.contains('\u{1b}') { printable(&part.text) } else { part.text })]
}

/// A file that was read comes with each line's number and an arrow, which would break a phrase and fill a snippet.
fn without_line_numbers(text: &str) -> Option<String> {
    fn bare(line: &str) -> Option<&str> {
        let numbered = line.trim_ascii_start();
        let digits = numbered.bytes().take_while(u8::is_ascii_digit).count();
        numbered[digits..].strip_prefix('→').filter(|_| digits > 0)
    }
    bare(text)?;
    let mut bare_text = String::with_capacity(text.len());
    bare_text.extend(text.split_inclusive('\n').map(|line| bare(line).unwrap_or(line)));
    Some(bare_text)
}

fn of_input(json: String) -> Vec<(PassageKind, String)> {
    let input = (json.len() <= MAX_DECODED_BYTES).then(|| serde_json::from_str::<Value>(&json).ok());
    let Some(input) = input.flatten() else { return vec![(PassageKind::ToolInput, json)] };
    let mut values = String::with_capacity(json.len());
    push_values(&input, &mut values);
    let paths =
        PATH_FIELDS.iter().filter_map(|field| Some((PassageKind::File, input.get(field)?.as_str()?.to_owned())));
    [(PassageKind::ToolInput, values)].into_iter().chain(paths).collect()
}

/// The keys are the same in every call, so they would only be noise.
fn push_values(value: &Value, out: &mut String) {
    match value {
        Value::Array(items) => items.iter().for_each(|item| push_values(item, out)),
        Value::Object(fields) => fields.values().for_each(|field| push_values(field, out)),
        Value::String(text) => out.extend([text, "\n"]),
        Value::Number(number) => out.extend([&number.to_string(), "\n"]),
        Value::Bool(_) | Value::Null => {}
    }
}

#[cfg(test)]
mod tests {
    use std::fs;

    use serde_json::json;

    use super::*;

    #[test]
    fn the_results_of_one_row_share_the_room_for_saved_output() {
        let root = tempfile::tempdir().unwrap();
        let project = root.path().join("projects/p");
        fs::create_dir_all(project.join("s/tool-results")).unwrap();
        fs::write(project.join("s/tool-results/a.txt"), "abcdef").unwrap();
        let preview = "<persisted-output>\nSaved to: /p/s/tool-results/a.txt";
        let results = vec![json!({"type": "tool_result", "content": preview}); 3];
        let row = json!({"type": "user", "message": {"content": results}}).to_string();
        let found = passages_within(&project.join("s.jsonl"), row.as_bytes(), 8);
        assert_eq!(found.iter().map(|passage| passage.text.as_str()).collect::<Vec<_>>(), ["abcdef", "ab", preview]);
    }
}
