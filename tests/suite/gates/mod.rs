//! Gates.

mod hook;
mod manage;
mod rig;

use std::io::Write;
use std::path::Path;
use std::process::{Child, Stdio};

use serde_json::{Value, json};

use crate::support::Machine;

fn start_hook(machine: &Machine, payload: &str) -> Child {
    let mut hook = machine.andon(&["hook"]).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    hook.stdin.as_mut().unwrap().write_all(payload.as_bytes()).unwrap();
    hook
}

/// `pass`, or the decision and its reason.
pub fn decision(hook: Child) -> String {
    let output = hook.wait_with_output().unwrap();
    assert!(output.status.success());
    if output.stdout.is_empty() {
        return "pass".to_owned();
    }
    let printed = &serde_json::from_slice::<Value>(&output.stdout).unwrap()["hookSpecificOutput"];
    let [decision, reason] =
        ["permissionDecision", "permissionDecisionReason"].map(|key| printed[key].as_str().unwrap());
    format!("{decision}: {reason}")
}

pub fn payload(session: &str, dir: &Path, tool: &str, input: Value) -> String {
    format!(
        r#"{{"session_id":"{session}","cwd":{},"hook_event_name":"PreToolUse","tool_name":"{tool}","tool_input":{input}}}"#,
        json!(dir)
    )
}

fn call(machine: &Machine, dir: &Path, tool: &str, input: Value) -> String {
    decision(start_hook(machine, &payload("s", dir, tool, input)))
}

fn bash(machine: &Machine, command: &str) -> String {
    call(machine, &machine.root, "Bash", json!({"command": command}))
}

#[track_caller]
fn has(text: impl AsRef<str>, part: &str) {
    assert!(text.as_ref().contains(part), "{part:?} is not in {:?}", text.as_ref());
}
