use proptest::prelude::*;
use serde_json::{Value, json};

use super::*;
use crate::board::Time;
use crate::board::text::revealed;
use crate::claude::hooks::Origin;

fn petition(tool: &str, input: Value, suggestions: Value, gate: Option<GateHold>) -> Option<Petition> {
    let payload = json!({"session_id": "s", "hook_event_name": "PermissionRequest", "tool_name": tool,
        "tool_input": input, "permission_suggestions": suggestions})
    .to_string();
    Petition::new(&payload, &Event::from_payload(&payload, Time::default(), Origin::default())?, || gate)
}

fn bash(command: &str, suggestions: Value) -> Petition {
    petition("Bash", json!({"command": command}), suggestions, None).unwrap()
}

fn decision(petition: &Petition, answer: Value) -> Value {
    petition.decision(&serde_json::from_value(answer).unwrap(), "dev")["hookSpecificOutput"]["decision"].take()
}

#[test]
fn always_allow_sends_the_rules_that_it_shows_and_nothing_else() {
    let rule = |content: &str| json!({"toolName": "Bash", "ruleContent": content});
    let update = |behavior: &str, destination: &str, content: &str| json!({"type": "addRules", "behavior": behavior, "destination": destination, "rules": [rule(content)]});
    let on_the_side = [
        json!({"type": "addDirectories", "directories": ["/"], "destination": "session"}),
        json!({"type": "setMode", "mode": "acceptEdits", "destination": "session"}),
        update("deny", "localSettings", "ls"),
    ];
    let always = json!({"type": "allow", "always": true});

    let suggested =
        bash("npm run x", [&on_the_side[..], &[update("allow", "userSettings", "npm run *")]].concat().into());
    assert_eq!(suggested.ask.always, ["Bash(npm run *)"]);
    let sent = json!({"behavior": "allow", "updatedPermissions": [update("allow", "localSettings", "npm run *")]});
    assert_eq!(decision(&suggested, always.clone()), sent);
    assert_eq!(decision(&suggested, json!({"type": "allow"})), json!({"behavior": "allow"}));

    let exact = bash("touch a", on_the_side.into());
    assert_eq!(exact.ask.always, ["Bash(touch a)"]);
    assert_eq!(decision(&exact, always)["updatedPermissions"], json!([update("allow", "localSettings", "touch a")]));
    for command in ["rm *", "git:*", "rm $DIR", "a; b", "a\nb", "sh `x`", "a > b", "rm \u{202e}a", " "] {
        assert_eq!(bash(command, Value::Null).ask.always, [""; 0], "{command}");
    }

    let hold = GateHold { name: "pushes".to_owned(), why: "It runs git push.".to_owned() };
    let suggestions = json!([update("allow", "localSettings", "git push")]);
    let gated = petition("Bash", json!({"command": "git push"}), suggestions, Some(hold)).unwrap();
    assert_eq!((gated.ask.kind, gated.ask.detail.as_str()), (AskKind::Gate, "pushes · Bash: git push"));
    assert!(gated.ask.always.is_empty());
}

#[test]
fn an_edit_is_a_diff_against_its_file_or_else_its_exact_input() {
    let dir = tempfile::tempdir().unwrap();
    let notebook = json!({"cells": [{"id": "c1", "cell_type": "code", "source": ["a = 1\n", "b = 2"]}]}).to_string();
    let files = [("lf", "one\ntwo\none\n"), ("crlf", "one\r\ntwo\r\n"), ("book", &notebook), ("cr", "a\rb\n")];
    files.iter().for_each(|(name, text)| std::fs::write(dir.path().join(name), text).unwrap());
    std::fs::write(dir.path().join("binary"), b"\xff\xfe").unwrap();
    let edit = |old: &str, new: &str| json!({"old_string": old, "new_string": new});
    let all = json!({"old_string": "one", "new_string": "1", "replace_all": true});
    let cases = [
        ("Edit", "lf", edit("two", "2"), Some("@@ -1,3 +1,3 @@\n one\n-two\n+2\n one\n")),
        ("Edit", "lf", edit("two", ""), Some("@@ -1,3 +1,2 @@\n one\n-two\n one\n")),
        ("Edit", "lf", all, Some("@@ -1,3 +1,3 @@\n-one\n+1\n two\n-one\n+1\n")),
        ("Edit", "crlf", edit("one\ntwo", "one\n2"), Some("@@ -1,2 +1,2 @@\n one\n-two\n+2\n")),
        ("Edit", "cr", edit("b", "c"), Some("@@ -1 +1 @@\n-a\rb\n+a\rc\n")),
        ("Edit", "new", edit("", "x\n"), Some("@@ -0,0 +1 @@\n+x\n")),
        ("Edit", "lf", edit("one", "twice there"), None),
        ("Edit", "lf", edit("absent", "x"), None),
        (
            "MultiEdit",
            "crlf",
            json!({"edits": [edit("two", "2"), edit("2", "II")]}),
            Some("@@ -1,2 +1,2 @@\n one\n-two\n+II\n"),
        ),
        ("Write", "lf", json!({"content": "two\n"}), Some("@@ -1,3 +1 @@\n-one\n two\n-one\n")),
        ("Write", "binary", json!({"content": "x"}), None),
        ("Write", "/dev/null", json!({"content": "x"}), None),
        (
            "NotebookEdit",
            "book",
            json!({"cell_id": "c1", "new_source": "a = 1\nb = 3"}),
            Some("@@ -1,3 +1,3 @@\n [cell c1, code]\n a = 1\n-b = 2\n+b = 3\n"),
        ),
        (
            "NotebookEdit",
            "book",
            json!({"cell_id": "cell-0", "edit_mode": "delete"}),
            Some("@@ -1,3 +0,0 @@\n-[cell cell-0, code]\n-a = 1\n-b = 2\n"),
        ),
        (
            "NotebookEdit",
            "book",
            json!({"cell_id": "c1", "edit_mode": "insert", "cell_type": "markdown", "new_source": "Hi"}),
            Some("@@ -0,0 +1,2 @@\n+[new cell after c1, markdown]\n+Hi\n"),
        ),
    ];
    for (tool, name, mut input, diff) in cases {
        let path = dir.path().join(name).display().to_string();
        input[if tool == "NotebookEdit" { "notebook_path" } else { "file_path" }] = path.as_str().into();
        let expected = match diff {
            Some(diff) => AskContent::Edit { path, diff: diff.to_owned(), is_new_file: name == "new" },
            None => AskContent::Input { json: format!("{input:#}") },
        };
        assert_eq!(petition(tool, input, Value::Null, None).unwrap().ask.content, expected);
    }
}

#[test]
fn what_cannot_be_shown_whole_is_shown_raw_or_left_to_the_terminal() {
    let unsandboxed = petition("Bash", json!({"command": "ls", "dangerouslyDisableSandbox": true}), Value::Null, None);
    assert!(matches!(unsandboxed.unwrap().ask.content, AskContent::Input { json } if json.contains("Sandbox")));
    let long = |bytes: usize| petition("Bash", json!({"command": "x".repeat(bytes)}), Value::Null, None).is_some();
    assert!(long(MAX_PAYLOAD_BYTES - 200) && !long(MAX_PAYLOAD_BYTES));
    assert!(petition("AskUserQuestion", json!({"questions": [{}]}), Value::Null, None).is_none());
}

proptest! {
    #![proptest_config(crate::board::seeded(256))]

    #[test]
    fn a_command_is_shown_uncut_and_nothing_in_it_is_obeyed_or_dropped(command in "[a-c \\x00-\\x1f\u{7f}-\u{a0}\u{200b}\u{202e}\u{e0041}é]{0,40}") {
        let content = AskContent::Command { command: command.clone(), description: None };
        prop_assert_eq!(bash(&command, Value::Null).ask.content, content);
        let shown = revealed(&command);
        prop_assert!(shown.chars().all(|c| c.is_ascii_graphic() || " \n\té".contains(c)));
        let hidden = command.chars().filter(|c| !"abc \n\té".contains(*c)).count();
        prop_assert_eq!(shown.matches('\\').count(), hidden);
    }
}
