//! The text that a person sends to Claude: its limits, a project's template, and comments on a diff.

use std::fmt::Write;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::Refusal;
use super::text::{one_line, printable};

/// With a template it still fits in one argument of a command line.
pub const MAX_PROMPT_BYTES: usize = 100_000;
pub const MAX_TEMPLATE_BYTES: usize = 20_000;
const MAX_IMAGES: usize = 20;
const PLACEHOLDER: &str = "{prompt}";

/// Line ends become `\n`. Control characters go, since a terminal would act on them.
pub fn clean(text: &str) -> Result<String, Refusal> {
    if text.len() > MAX_PROMPT_BYTES {
        return Err(Refusal::invalid(
            format!("The prompt has {} bytes, and the limit is {MAX_PROMPT_BYTES}", text.len()),
            "Put the long part in a file, and name that file in the prompt.",
        ));
    }
    let text = printable(&text.trim_start_matches('\u{feff}').replace("\r\n", "\n").replace('\r', "\n"));
    Ok(text.trim_start_matches('\n').trim_end().to_owned())
}

pub(super) fn check_images(images: &[String]) -> Result<(), Refusal> {
    if images.len() > MAX_IMAGES {
        let message = format!("The prompt has {} images, and the limit is {MAX_IMAGES}", images.len());
        return Err(Refusal::invalid(message, "Send the rest in another prompt."));
    }
    Ok(())
}

/// A template without `{prompt}` goes before the prompt.
pub fn with_template(template: &str, prompt: &str) -> String {
    match template.split_once(PLACEHOLDER) {
        _ if template.trim().is_empty() || prompt.is_empty() => prompt.to_owned(),
        Some((before, after)) => format!("{before}{prompt}{after}").trim().to_owned(),
        None => format!("{}\n\n{prompt}", template.trim()),
    }
}

/// Such as `/compact` in `/compact the tests`, and none in `/tmp/log is empty`.
pub fn slash_command(text: &str) -> Option<&str> {
    let command = text.split(char::is_whitespace).next()?;
    let name = command.strip_prefix('/')?;
    (!name.is_empty() && name.chars().all(|c| c.is_alphanumeric() || "-_:".contains(c))).then_some(command)
}

#[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct ReviewComment {
    pub path: String,
    /// In the new file or, with `removed`, in the old one.
    pub line: u32,
    /// For a comment on several lines, the first. `line` is then the last.
    #[serde(default)]
    pub start_line: Option<u32>,
    /// The comment is on a line that the change removes.
    #[serde(default)]
    pub removed: bool,
    /// The line's text, which still finds the place when the file has moved on.
    #[serde(default)]
    pub code: String,
    pub text: String,
}

/// One prompt for all comments, in the order of files and lines.
pub fn of_review(summary: &str, comments: &[ReviewComment]) -> String {
    let mut comments: Vec<_> = comments.iter().filter(|comment| !comment.text.trim().is_empty()).collect();
    comments.sort_by_key(|comment| (&comment.path, comment.line));
    let mut prompt = summary.trim().to_owned();
    if !comments.is_empty() {
        prompt += "\n\nPlease address these review comments on your changes.";
    }
    for comment in comments {
        let start = comment.start_line.filter(|start| *start < comment.line);
        let side = match start {
            _ if !comment.removed => "",
            Some(_) => " (removed lines, by their old numbers)",
            None => " (a removed line, by its old number)",
        };
        let from = start.map(|start| format!("{start}-")).unwrap_or_default();
        _ = write!(prompt, "\n\n{}:{from}{}{side}", one_line(&comment.path, 4096), comment.line);
        if !comment.code.trim().is_empty() {
            let above = if start.is_some() { "\n> …" } else { "" };
            _ = write!(prompt, "{above}\n> {}", one_line(&comment.code, 200));
        }
        _ = write!(prompt, "\n{}", comment.text.trim());
    }
    prompt.trim_start().to_owned()
}
