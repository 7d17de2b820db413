//! What "always allow" adds. Claude Code's suggestions also hold changes of mode and grants of folders, which are dropped.

use std::fmt;

use serde_json::{Value, json};

/// The project's own settings that are not checked in.
const LOCAL: &str = "localSettings";
/// Nobody runs a longer command twice.
const MAX_EXACT_BYTES: usize = 500;

pub struct Rule {
    tool: String,
    content: Option<String>,
    destination: &'static str,
}

pub fn offered(tool: &str, input: &Value, suggestions: &Value) -> Vec<Rule> {
    let all = suggestions.as_array().into_iter().flatten();
    let allowing = all.filter(|update| update["type"] == "addRules" && update["behavior"] == "allow");
    let suggested = allowing.flat_map(|update| {
        let destination = if update["destination"] == "session" { "session" } else { LOCAL };
        update["rules"].as_array().into_iter().flatten().filter_map(move |rule| {
            let content = rule["ruleContent"].as_str().map(str::to_owned);
            Some(Rule { tool: rule["toolName"].as_str()?.to_owned(), content, destination })
        })
    });
    let suggested: Vec<Rule> = suggested.collect();
    if suggested.is_empty() { exact(tool, input).into_iter().collect() } else { suggested }
}

/// Only for a command that means the same each time, and that no rule would take for a pattern.
fn exact(tool: &str, input: &Value) -> Option<Rule> {
    let command = input["command"].as_str().filter(|_| tool == "Bash")?.trim();
    let is_literal = |c: char| c.is_alphanumeric() || " -_./=:,@+%'\"".contains(c);
    (!command.is_empty() && command.len() <= MAX_EXACT_BYTES && command.chars().all(is_literal)).then(|| Rule {
        tool: tool.to_owned(),
        content: Some(command.to_owned()),
        destination: LOCAL,
    })
}

impl Rule {
    pub fn update(&self) -> Value {
        let mut rule = json!({"toolName": self.tool});
        if let Some(content) = &self.content {
            rule["ruleContent"] = content.as_str().into();
        }
        json!({"type": "addRules", "behavior": "allow", "destination": self.destination, "rules": [rule]})
    }
}

impl fmt::Display for Rule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.content {
            Some(content) => write!(f, "{}({content})", self.tool),
            None => f.write_str(&self.tool),
        }
    }
}
