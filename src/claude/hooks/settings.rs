//! andon's entries in `settings.json`, as edits of its text. All else in the file stays as it is.

use jsonc_parser::cst::{CstInputValue, CstNode, CstObject, CstRootNode};
use serde_json::Value;
use similar::TextDiff;

pub const FILE_NAME: &str = "settings.json";

/// A day, so that a person can be asked through this hook. The others keep Claude Code's own limit.
const ASK_TIMEOUT_SECONDS: u32 = 86_400;

/// The entries that should be there.
pub struct Entries {
    pub command: String,
    pub events: Vec<String>,
}

pub struct Installed {
    pub event: String,
    pub command: String,
}

/// Claude Code prints an error at every event for a missing program, so the line does nothing once andon is gone.
pub fn command(program: &str, andon_home: Option<&str>) -> String {
    let quote = |text: &str| {
        let is_plain = text.chars().all(|c| c.is_ascii_alphanumeric() || "/._-".contains(c));
        if is_plain { text.to_owned() } else { format!("'{}'", text.replace('\'', r"'\''")) }
    };
    let home = andon_home.map(|home| format!("ANDON_HOME={} ", quote(home))).unwrap_or_default();
    format!("test ! -x {program} || {home}{program} hook", program = quote(program))
}

/// The program that a line runs, if the line is andon's: one that it wrote, or a plain `andon hook`.
pub fn program_of(command: &str) -> Option<String> {
    let words = shlex::split(command)?;
    let words: Vec<&str> = words.iter().map(String::as_str).filter(|word| !word.starts_with("ANDON_HOME=")).collect();
    let is_andon = |program: &str| program.rsplit('/').next().is_some_and(|name| name.starts_with("andon"));
    match words[..] {
        ["test", "!", "-x", tested, "||", program, "hook"] if tested == program => Some(program.to_owned()),
        [program, "hook"] if is_andon(program) => Some(program.to_owned()),
        _ => None,
    }
}

/// The text of a settings file that Claude Code can read.
pub struct Document {
    /// A byte order mark, or nothing.
    mark: String,
    body: String,
    value: Value,
}

impl Document {
    pub fn parse(text: &str) -> Result<Self, String> {
        let body = text.trim_start_matches('\u{feff}');
        let json = if body.trim().is_empty() { "{}" } else { body };
        let value: Value = serde_json::from_str(json).map_err(|cause| format!("it is not valid JSON: {cause}"))?;
        if !value.is_object() {
            return Err("it should hold a JSON object".to_owned());
        }
        Ok(Self { mark: text[..text.len() - body.len()].to_owned(), body: body.to_owned(), value })
    }

    pub fn text(&self) -> String {
        format!("{}{}", self.mark, self.body)
    }

    pub fn is_empty(&self) -> bool {
        self.value.as_object().is_none_or(|settings| settings.is_empty())
    }

    pub fn disables_hooks(&self) -> bool {
        self.value["disableAllHooks"] == true
    }

    pub fn installed(&self) -> Vec<Installed> {
        let mut installed = Vec::new();
        for (event, groups) in self.value["hooks"].as_object().into_iter().flatten() {
            let hooks = groups.as_array().into_iter().flatten().filter_map(|group| group["hooks"].as_array()).flatten();
            let ours = hooks.filter(|hook| is_ours(hook)).filter_map(|hook| hook["command"].as_str());
            installed.extend(ours.map(|command| Installed { event: event.clone(), command: command.to_owned() }));
        }
        installed
    }

    pub fn has_exactly(&self, entries: &Entries) -> bool {
        let installed = self.installed();
        let has = |event: &String| installed.iter().any(|hook| hook.event == *event && hook.command == entries.command);
        installed.len() == entries.events.len() && entries.events.iter().all(has)
    }

    pub fn with(&self, entries: &Entries) -> Result<Self, String> {
        if self.has_exactly(entries) {
            return Self::parse(&self.text());
        }
        let added = self.without_ours()?.edit(|settings| {
            // First, where it changes no line of the person's own.
            if settings.get("hooks").is_none() {
                settings.insert(0, "hooks", CstInputValue::Object(Vec::new()));
            }
            let hooks = settings.object_value("hooks").ok_or("\"hooks\" should be an object")?;
            for event in &entries.events {
                let groups = hooks.array_value_or_create(event).ok_or(format!("\"hooks.{event}\" should be a list"))?;
                groups.append(group(event, &entries.command));
            }
            Ok(())
        })?;
        if added.has_exactly(entries) { Ok(added) } else { Err(NAMED_TWICE.to_owned()) }
    }

    /// What the removal leaves empty goes too.
    pub fn without_ours(&self) -> Result<Self, String> {
        if self.installed().is_empty() {
            return Self::parse(&self.text());
        }
        let removed = self.edit(|settings| {
            let Some(hooks) = settings.object_value("hooks") else { return Ok(()) };
            for event in hooks.properties() {
                let groups = event.array_value().map(|groups| groups.elements()).unwrap_or_default();
                if remove_where(groups, empty_group) {
                    event.remove();
                }
            }
            settings
                .get("hooks")
                .filter(|_| hooks.properties().is_empty())
                .into_iter()
                .for_each(|hooks| hooks.remove());
            Ok(())
        })?;
        if removed.installed().is_empty() { Ok(removed) } else { Err(NAMED_TWICE.to_owned()) }
    }

    /// The lines that differ. The file may hold keys and tokens, so texts other than andon's own are masked.
    pub fn diff(&self, after: &Self, name: &str) -> String {
        let masked = |document: &Self| {
            let Ok(root) = CstRootNode::parse(&document.body, &Default::default()) else { return String::new() };
            root.value().into_iter().for_each(mask);
            root.to_string().replace("\r\n", "\n")
        };
        let (before, after) = (masked(self), masked(after));
        TextDiff::from_lines(&before, &after).unified_diff().context_radius(0).header(name, name).to_string()
    }

    fn edit(&self, change: impl FnOnce(&CstObject) -> Result<(), String>) -> Result<Self, String> {
        let body = if self.body.trim().is_empty() { "{}\n" } else { &self.body };
        let root = CstRootNode::parse(body, &Default::default()).map_err(|cause| cause.to_string())?;
        change(&root.object_value_or_set())?;
        Self::parse(&format!("{}{root}", self.mark))
    }
}

const NAMED_TWICE: &str = "it has \"hooks\", or an event in it, twice";

fn is_ours(hook: &Value) -> bool {
    hook["command"].as_str().and_then(program_of).is_some()
}

fn group(event: &str, command: &str) -> CstInputValue {
    let mut hook = vec![("type".to_owned(), "command".into()), ("command".to_owned(), command.into())];
    if event == "PermissionRequest" {
        hook.push(("timeout".to_owned(), ASK_TIMEOUT_SECONDS.into()));
    }
    CstInputValue::Object(vec![("hooks".to_owned(), CstInputValue::Array(vec![CstInputValue::Object(hook)]))])
}

/// Takes andon's hooks out of a group, and returns whether they were all that it had.
fn empty_group(group: &CstNode) -> bool {
    let hooks = group.as_object().and_then(|group| group.array_value("hooks")).map(|hooks| hooks.elements());
    remove_where(hooks.unwrap_or_default(), |hook| hook.to_serde_value().is_some_and(|hook| is_ours(&hook)))
}

/// Returns whether there were some, and none is left.
fn remove_where(nodes: Vec<CstNode>, goes: impl Fn(&CstNode) -> bool) -> bool {
    let (going, staying): (Vec<_>, Vec<_>) = nodes.into_iter().partition(goes);
    let is_emptied = !going.is_empty() && staying.is_empty();
    going.into_iter().for_each(CstNode::remove);
    is_emptied
}

fn mask(node: CstNode) {
    if let Some(text) = node.as_string_lit() {
        if !text.decoded_value().is_ok_and(|text| text == "command" || program_of(&text).is_some()) {
            text.set_raw_value("\"…\"".to_owned());
        }
    } else if let Some(property) = node.as_object_prop() {
        property.value().into_iter().for_each(mask);
    } else {
        node.children_exclude_trivia_and_tokens().into_iter().for_each(mask);
    }
}
