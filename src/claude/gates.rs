//! Claude Code's side of gates: what its tools do, and how a hook holds or refuses a call.

use std::path::Path;

use serde_json::json;

use super::fields::{self, Object};
pub use super::hooks::Payload;
use super::problems::Problems;
use super::scan::read_small_file;
use super::{jobs, roster, transcript};
use crate::board::gates::call::{Access, Call};
use crate::board::gates::{GUARD_NAME, Verdict};

/// A job's id is the start of its first session's.
const JOB_ID_CHARS: usize = 8;
const HOOK_SETTINGS: [&str; 5] =
    ["disableAllHooks", "allowManagedHooksOnly", "ANDON_HOME", "XDG_DATA_HOME", "XDG_CONFIG_HOME"];

impl Payload<'_> {
    /// Also for one that breaks off before it says what it is.
    pub fn may_precede_a_call(&self) -> bool {
        self.text("hook_event_name").map_or(!self.is_whole, |event| event == "PreToolUse")
    }

    pub fn call(&self) -> Call {
        call(&self.text("tool_name").unwrap_or_default(), self.input(), &self.text("cwd").unwrap_or("/".into()))
    }
}

pub fn call(tool: &str, json: &str, dir: &str) -> Call {
    let input = Object::parse(json).unwrap_or_default();
    let text = |name: &str| Some(fields::text(input.raw(name)?)?.into_owned());
    let texts = |name: &str| input.get::<Vec<String>>(name, &mut Problems::default());
    let own_name = tool.rsplit("__").next().unwrap_or(tool).to_lowercase();
    let says = |verbs: &[&str]| verbs.iter().any(|verb| own_name.contains(verb));
    let access = if says(&["delete", "remove", "move"]) {
        Access::Remove
    } else if says(&["write", "edit", "create", "replace", "insert", "patch", "update", "append"]) {
        Access::Write
    } else {
        Access::Read
    };
    let named = ["file_path", "notebook_path", "path", "filePath", "relative_path", "source", "destination"];
    let mut paths: Vec<String> = named.into_iter().filter_map(text).chain(texts("paths").unwrap_or_default()).collect();
    match tool {
        "Glob" | "LS" => paths.clear(),
        "Grep" => paths.extend(text("glob").map(|glob| format!("{}/{glob}", text("path").unwrap_or(".".to_owned())))),
        _ => {}
    }
    let runs_commands = !matches!(tool, "SlashCommand" | "Skill");
    let words = |name: &str| shlex::try_join(texts(name)?.iter().map(String::as_str)).ok();
    let command = ["command", "cmd"].into_iter().find_map(|name| text(name).or_else(|| words(name)));
    let command = command.map(|command| [command].into_iter().chain(words("args")).collect::<Vec<_>>().join(" "));
    Call {
        tool: tool.to_owned(),
        dir: dir.into(),
        command: command.filter(|_| runs_commands),
        files: paths.into_iter().map(|path| (path, access)).collect(),
        names_hook_setting: HOOK_SETTINGS.iter().any(|setting| json.contains(setting)),
    }
}

pub fn label(call: &Call, input: &str) -> String {
    transcript::tool_label(&call.tool, input, call.dir.to_str())
}

/// A question or a plan waits for the person in any case.
pub fn is_for_the_person(call: &Call) -> bool {
    transcript::tool_asks(&call.tool).is_some()
}

/// What the hook prints before a call.
pub fn decision(verdict: &Verdict) -> String {
    let (name, why) = (&verdict.hold.name, &verdict.hold.why);
    let (decision, reason) = match verdict.denies {
        true => (
            "deny",
            format!("The user's gate “{name}” in andon refuses this. {why} Do not try another way to do the same."),
        ),
        false if name == GUARD_NAME => ("ask", format!("Held by andon. {why}")),
        false => ("ask", format!("Held by the gate “{name}” in andon. {why}")),
    };
    let output =
        json!({"hookEventName": "PreToolUse", "permissionDecision": decision, "permissionDecisionReason": reason});
    json!({"hookSpecificOutput": output}).to_string()
}

/// The terminal session that `/bg` turned into this one.
pub fn backgrounded_from(claude_dir: &Path, session: &str) -> Option<String> {
    let (job, problems) = (session.get(..JOB_ID_CHARS)?, &mut Problems::default());
    let file = claude_dir.join("jobs").join(job).join("state.json");
    let state = jobs::parse_state(&file, &read_small_file(&file).ok()?, problems);
    let stated = state.and_then(|state| state.first_sessions.into_iter().next()).filter(|first| first != session);
    stated.or_else(|| {
        let file = claude_dir.join("daemon/roster.json");
        roster::parse(&file, &read_small_file(&file).ok()?, problems)?.remove(job)?.moved_from
    })
}
