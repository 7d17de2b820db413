//! A gate as a person writes it.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::command::Pattern;
use super::path::Glob;

pub const MAX_GATES: usize = 500;
const MAX_NAME_CHARS: usize = 64;
const MAX_PATTERNS: usize = 200;
const MAX_PATTERN_CHARS: usize = 1000;

/// A call is caught if any one of the commands, paths or tools fits it.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Gate {
    pub name: String,
    /// A program and some of its words, such as `git push`.
    pub commands: Vec<String>,
    /// Globs. One that starts with `!` makes an exception.
    pub paths: Vec<String>,
    /// Names or globs, such as `WebFetch` or `mcp__github__*`.
    pub tools: Vec<String>,
    /// The paths are guarded against reading too.
    pub reads: bool,
    /// Refuse, rather than ask.
    pub deny: bool,
    /// Only in this folder, its subfolders and its worktrees.
    pub project: Option<String>,
    /// Only for this card.
    pub card: Option<String>,
}

impl Gate {
    /// Without stray white space or blank entries, or what is wrong with it.
    pub fn checked(mut self) -> Result<Self, String> {
        self.name = self.name.trim().to_owned();
        let is_readable = self.name.contains(char::is_alphanumeric) && is_one_line(&self.name, MAX_NAME_CHARS);
        if !is_readable {
            return Err(format!("a gate's name must be one line of 1 to {MAX_NAME_CHARS} characters, with a letter"));
        }
        for patterns in [&mut self.commands, &mut self.paths, &mut self.tools] {
            *patterns = patterns.iter().map(|text| text.trim().to_owned()).filter(|text| !text.is_empty()).collect();
            if patterns.len() > MAX_PATTERNS || !patterns.iter().all(|text| is_one_line(text, MAX_PATTERN_CHARS)) {
                return Err(format!(
                    "a gate may have {MAX_PATTERNS} each of commands, paths and tools, and each must be one line of \
                     at most {MAX_PATTERN_CHARS} characters"
                ));
            }
        }
        for scope in [&mut self.project, &mut self.card] {
            *scope = scope.take().map(|text| text.trim().to_owned()).filter(|text| !text.is_empty());
        }
        self.commands.iter().try_for_each(|text| Pattern::new(text).map(drop))?;
        self.paths.iter().try_for_each(|text| Glob::check(text))?;
        if let Some(tool) = self.tools.iter().find(|tool| tool.contains(['(', ' ', ',', '|'])) {
            return Err(format!("the tool {tool:?} must be one name, such as WebFetch or mcp__github__*"));
        }
        if self.commands.is_empty() && self.tools.is_empty() && self.paths.iter().all(|path| path.starts_with('!')) {
            return Err(format!("the gate {:?} names no command, path or tool", self.name));
        }
        if self.project.is_some() && self.card.is_some() {
            return Err(format!("the gate {:?} has both a project and a card, and can have only one", self.name));
        }
        Ok(self)
    }

    pub fn is_named(&self, name: &str) -> bool {
        self.name.to_lowercase() == name.trim().to_lowercase()
    }
}

fn is_one_line(text: &str, max_chars: usize) -> bool {
    text.chars().count() <= max_chars && !text.contains(['\n', '\t']) && crate::board::text::printable(text) == text
}
