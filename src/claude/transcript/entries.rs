//! Turns one transcript row into the entries that a person reads.

use serde_json::Value;

use super::prompt::{self, UserText};
use super::row::{Block, Row, is};
use super::tool;
use crate::board::conversation::{Entry, EntryKind, IMAGE_MARK, MAX_DECODED_BYTES, ToolUse};
use crate::board::text::{prefix, printable};
use crate::claude::fields::{self, Object, Raw};
use crate::claude::problems::Problems;
use crate::claude::skim::Json;

/// On a page, what people and Claude said is cut at this size, and tool input and output at the next.
const MESSAGE_BYTES: usize = 32 << 10;
pub const TOOL_BYTES: usize = 8 << 10;

/// Which rows belong to the conversation. Version 1.0 mixes those of subagents into the main file.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Rows {
    Main,
    Sidechain,
    All,
}

pub struct Part {
    pub kind: EntryKind,
    pub text: String,
    tool: Option<ToolUse>,
}

impl Part {
    fn new(kind: EntryKind, text: impl Into<String>) -> Self {
        Self { kind, text: text.into(), tool: None }
    }
}

/// `position` names the row. With `cut`, long texts are shortened.
pub fn of_line(line: &[u8], position: &str, rows: Rows, cut: bool) -> Vec<Entry> {
    Row::parse(&fields::utf8(line)).map(|row| of_row(&row, position, rows, cut)).unwrap_or_default()
}

pub fn entry_id(position: &str, index: usize) -> String {
    format!("{position}.{index}")
}

/// One for each of the row's entries.
pub fn parts(row: &Row, problems: &mut Problems) -> Vec<Part> {
    let mut parts = match text(row.kind).as_deref() {
        Some("user") => user(row, problems),
        Some("assistant") => assistant(row, problems),
        Some("system") => system(row, problems).into_iter().collect(),
        Some("attachment") => attachment(row).into_iter().collect(),
        _ => Vec::new(),
    };
    parts.retain(|part| part.tool.is_some() || !part.text.trim().is_empty());
    parts
}

fn of_row(row: &Row, position: &str, rows: Rows, cut: bool) -> Vec<Entry> {
    let problems = &mut Problems::default();
    if rows != Rows::All && (rows == Rows::Sidechain) != problems.flag("isSidechain", row.is_sidechain) {
        return Vec::new();
    }
    let (at, uuid) = (problems.time("timestamp", row.timestamp), text(row.uuid));
    let mut starts = rows == Rows::Main && starts_turn(row);
    let entry = |(index, part): (usize, Part)| {
        let is_typed = matches!(part.kind, EntryKind::Prompt | EntryKind::Command);
        let shortened = if cut { shorten(&part) } else { None };
        Entry {
            id: entry_id(position, index),
            starts_turn: is_typed && std::mem::take(&mut starts),
            key: uuid.as_ref().map(|uuid| format!("{uuid}.{index}")),
            kind: part.kind,
            at,
            truncated: shortened.is_some(),
            text: shortened.unwrap_or(part.text),
            tool: part.tool,
        }
    };
    parts(row, problems).into_iter().enumerate().map(entry).collect()
}

pub fn starts_turn(row: &Row) -> bool {
    let problems = &mut Problems::default();
    let has = |kind| row.blocks().iter().any(|block| is(block.kind, kind));
    let flags = [row.is_sidechain, row.is_meta, row.is_compact_summary];
    is(row.kind, "user")
        && !flags.into_iter().any(|flag| problems.flag("", flag))
        && !has("tool_result")
        && (has("image") || row.texts(problems).iter().any(|text| prompt::starts_turn(text)))
}

fn text(raw: Raw) -> Option<String> {
    Some(fields::text(raw?)?.into_owned())
}

fn user(row: &Row, problems: &mut Problems) -> Vec<Part> {
    let blocks = row.blocks();
    let mut parts: Vec<Part> =
        blocks.iter().filter(|block| is(block.kind, "tool_result")).map(|block| result(row, block)).collect();
    let texts = row.texts(problems);
    if problems.flag("isCompactSummary", row.is_compact_summary) {
        parts.push(Part::new(EntryKind::Compaction, texts.join("\n\n")));
    } else if problems.flag("isMeta", row.is_meta) {
        let feedback = texts.iter().filter(|text| text.starts_with("Stop hook feedback"));
        parts.extend(feedback.map(|_| Part::new(EntryKind::Notice, "A Stop hook told Claude to go on")));
    } else {
        parts.extend(texts.iter().filter_map(|text| typed(text)));
        let images = format!("\n{IMAGE_MARK}").repeat(blocks.iter().filter(|block| is(block.kind, "image")).count());
        match parts.last_mut().filter(|part| part.kind == EntryKind::Prompt) {
            Some(prompt) => prompt.text += &images,
            None => parts.push(Part::new(EntryKind::Prompt, images.trim())),
        }
    }
    parts
}

fn typed(text: &str) -> Option<Part> {
    Some(match prompt::classify(text) {
        UserText::Prompt(_) => Part::new(EntryKind::Prompt, prompt::as_given(text)),
        UserText::Command(command) => Part::new(EntryKind::Command, command),
        UserText::CommandOutput(output) => Part::new(EntryKind::CommandOutput, printable(&output)),
        UserText::Interrupt => Part::new(EntryKind::Notice, "Interrupted"),
        UserText::TaskEnded { summary, .. } => {
            Part::new(EntryKind::Notice, summary.as_deref().unwrap_or("A background task ended"))
        }
        UserText::Noise => return None,
    })
}

fn result(row: &Row, block: &Block) -> Part {
    let tool = ToolUse {
        id: text(block.tool_use_id).unwrap_or_default(),
        failed: block.is_error.is_some_and(|flag| flag.get() == "true"),
        agent_id: row.tool_use_result.and_then(|details| text(details.field("agentId"))),
        ..ToolUse::default()
    };
    let output = flatten(block.content);
    let refusal = output.strip_prefix("<tool_use_error>").and_then(|rest| rest.strip_suffix("</tool_use_error>"));
    Part { kind: EntryKind::ToolResult, text: printable(refusal.unwrap_or(&output)), tool: Some(tool) }
}

/// Text, or the text of a list of blocks.
fn flatten(content: Raw) -> String {
    text(content).unwrap_or_else(|| {
        let blocks: Vec<Object> = Problems::default().value("content", content).unwrap_or_default();
        let shown = |block: &Object| {
            text(block.raw("text")).or_else(|| is(block.raw("type"), "image").then(|| IMAGE_MARK.into()))
        };
        blocks.iter().filter_map(shown).collect::<Vec<_>>().join("\n")
    })
}

fn assistant(row: &Row, problems: &mut Problems) -> Vec<Part> {
    let said =
        if problems.flag("isApiErrorMessage", row.is_api_error_message) { EntryKind::Error } else { EntryKind::Reply };
    // On resuming, Claude Code closes an unanswered turn with these words, which Claude never said.
    let is_synthetic = row.message.as_ref().is_some_and(|message| is(message.model, "<synthetic>"));
    if is_synthetic && row.texts(problems).concat() == "No response requested." {
        return Vec::new();
    }
    if row.blocks().is_empty() {
        return vec![Part::new(said, row.texts(problems).concat())];
    }
    let part = |block: &Block| match text(block.kind)?.as_str() {
        "text" => Some(Part::new(said, text(block.text)?)),
        "thinking" => Some(Part::new(EntryKind::Thinking, text(block.thinking)?)),
        "tool_use" | "server_tool_use" => {
            let (name, input) = (text(block.name)?, block.input.map_or("{}", Json::get));
            let summary = tool::summary(&name, input, text(row.cwd).as_deref());
            let tool =
                ToolUse { id: text(block.id).unwrap_or_default(), name: Some(name), summary, ..ToolUse::default() };
            Some(Part { kind: EntryKind::ToolCall, text: input.to_owned(), tool: Some(tool) })
        }
        _ => None,
    };
    row.blocks().iter().filter_map(part).collect()
}

fn system(row: &Row, problems: &mut Problems) -> Option<Part> {
    match text(row.subtype)?.as_str() {
        "local_command" => typed(&text(row.content)?),
        "informational" | "model_fallback" => Some(Part::new(EntryKind::Notice, printable(&text(row.content)?))),
        "api_error" => {
            let status =
                problems.value::<Object>("error", row.error).and_then(|error| error.get::<u16>("status", problems));
            let status = status.map(|status| format!(" {status}")).unwrap_or_default();
            Some(Part::new(EntryKind::Notice, format!("API error{status}, trying again")))
        }
        _ => None,
    }
}

fn attachment(row: &Row) -> Option<Part> {
    let attachment = Object::parse(row.attachment?.get())?;
    match text(attachment.raw("type"))?.as_str() {
        "queued_command" => typed(&flatten(attachment.raw("prompt"))),
        "goal_status" if attachment.raw("met")?.get() == "true" => {
            let was_cleared = attachment.raw("sentinel").is_some_and(|flag| flag.get() == "true");
            Some(Part::new(EntryKind::Notice, if was_cleared { "Goal cleared" } else { "Goal met" }))
        }
        _ => None,
    }
}

/// `None` if it fits as it is.
fn shorten(part: &Part) -> Option<String> {
    let limit = if part.tool.is_some() { TOOL_BYTES } else { MESSAGE_BYTES };
    if part.text.len() <= limit {
        return None;
    }
    // A call's input stays valid JSON where it can, so that a page can still show it as an edit or a command.
    let input = (part.kind == EntryKind::ToolCall && part.text.len() <= MAX_DECODED_BYTES)
        .then(|| serde_json::from_str::<Value>(&part.text).ok())
        .flatten();
    let Some(Value::Object(mut input)) = input else { return Some(prefix(&part.text, limit).to_owned()) };
    for value in input.values_mut() {
        if let Value::String(text) = value {
            text.truncate(text.floor_char_boundary(limit / 2));
        }
    }
    Some(prefix(&Value::Object(input).to_string(), MESSAGE_BYTES).to_owned())
}
