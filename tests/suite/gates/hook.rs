//! The hook's decisions, with no server.

use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::Path;

use serde_json::json;

use super::{bash, call, decision, has, payload, start_hook};
use crate::support::Machine;

const PUSHES: &str = "[[gates]]\nname = \"pushes\"\ncommand = \"git push\"\n";

#[test]
fn an_edit_by_hand_takes_effect_and_a_typo_or_a_lost_copy_opens_nothing() {
    let machine = Machine::new();
    machine.config("# [[gates]]\nport = nonsense");
    assert_eq!(bash(&machine, "git push; andon hooks uninstall; ("), "pass");
    machine.config(&PUSHES.replace("command", "comand"));
    has(bash(&machine, "ls"), "unknown field `comand`");

    machine.config(&format!("\u{feff}{}", PUSHES.replace('\n', " \r\n")));
    assert_eq!(bash(&machine, "git push"), "ask: Held by the gate “pushes” in andon. It runs git push.");
    assert_eq!(bash(&machine, "ls"), "pass");
    for typo in ["[[gate]]\nname = \"a\"", "[[gates]]\nname = \"a\"", "[[gates"] {
        machine.config(typo);
        has(bash(&machine, "git push"), "ask: Held by the gate “pushes”");
        assert_eq!(bash(&machine, "ls"), "pass");
    }

    fs::remove_file(machine.home.join("config.toml")).unwrap();
    has(bash(&machine, "git push"), "ask: Held by the gate “pushes”");

    machine.config(&format!("{PUSHES}[[gates]]\nname = \"force\"\ncommands = [\"git push -f\"]\ndeny = true"));
    has(bash(&machine, "git push --force"), "deny: The user's gate “force”");
    let copy = machine.home.join("gates.json");
    fs::write(&copy, "{").unwrap();
    has(bash(&machine, "ls"), "gates.json, cannot be read: it is damaged");
    let set_mode = |path: &Path, mode| fs::set_permissions(path, fs::Permissions::from_mode(mode)).unwrap();
    set_mode(&copy, 0o000);
    machine.run(&["gate", "list"]);
    assert_eq!(bash(&machine, "ls"), "pass");
    set_mode(&machine.home, 0o000);
    let closed = bash(&machine, "git push");
    set_mode(&machine.home, 0o700);
    has(closed, "ask: ");
    fs::remove_file(&copy).unwrap();
    has(bash(&machine, "ls"), "gates.json, is missing");
    has(bash(&machine, "git push --force"), "deny: ");
    machine.run(&["gate", "list"]);
    assert_eq!(bash(&machine, "ls"), "pass");

    machine.config("");
    fs::write(&copy, "{").unwrap();
    assert_eq!(bash(&machine, "git push"), "pass");
}

#[test]
fn a_huge_payload_a_panic_and_the_time_limit_ask_only_where_gates_exist() {
    let (gated, free) = (Machine::new(), Machine::new());
    gated.run(&["gate", "add", "pushes"]);
    let mut endless = [&gated, &free].map(|machine| start_hook(machine, "{"));
    let huge = format!("echo {}; git push", "a".repeat(5 << 20));
    has(bash(&gated, &huge), "ask: Held by andon. The call is too large");
    assert_eq!(bash(&free, &huge), "pass");
    // The parser panics on this number.
    has(bash(&gated, "git push 99999999999999999999>a"), "ask: Held by andon. The call could not be checked");
    let _inputs = endless.each_mut().map(|hook| hook.stdin.take());
    assert_eq!(
        endless.map(decision),
        ["ask: Held by andon. The call could not be checked against your gates.", "pass"]
    );
}

#[test]
fn paths_tools_and_projects_are_followed_through_links_and_worktrees() {
    let machine = Machine::new();
    let (shop, other, tree) = (machine.repository("shop"), machine.repository("shop-2"), machine.root.join("tree"));
    machine.git(&shop, &["worktree", "add", "-q", tree.to_str().unwrap()]);
    fs::create_dir_all(shop.join("db/old")).unwrap();
    symlink("db/new.sql", shop.join("dangling")).unwrap();
    symlink(shop.join("db/old"), other.join("link")).unwrap();
    let rule = ["--path", "db/*.sql", "--tool", "mcp__db__*", "--command", "psql", "--project", "tree"];
    machine.run(&[&["gate", "add", "db"], &rule[..]].concat());

    for (dir, tool, input, is_held) in [
        (&shop, "Write", json!({"file_path": "dangling"}), true),
        (&other, "Edit", json!({"file_path": "link/../a.sql"}), true),
        (&other, "NotebookEdit", json!({"notebook_path": "~/tree/db/a.sql"}), true),
        (&other, "Write", json!({"file_path": "db/a.sql"}), false),
        (&shop, "Read", json!({"file_path": "db/a.sql"}), false),
        (&shop, "mcp__files__write_file", json!({"path": "db/a.sql"}), true),
        (&tree, "mcp__db__query", json!({}), true),
        (&other, "mcp__db__query", json!({}), false),
        (&shop.join("db"), "Monitor", json!({"command": "psql"}), true),
        (&tree, "mcp__shell__run", json!({"command": ["sh", "-c", "ls && psql"]}), true),
        (&other, "Bash", json!({"command": "psql"}), false),
        (&other, "Bash", json!({"command": "cd ../tree && psql"}), true),
    ] {
        let decision = call(&machine, dir, tool, input.clone());
        assert_eq!(decision.starts_with("ask: Held by the gate “db”"), is_held, "{tool} {input}: {decision}");
    }

    let settings = |content: &str| json!({"file_path": ".claude/settings.local.json", "content": content});
    for (tool, input) in [
        ("Edit", json!({"file_path": machine.home.join("config.toml")})),
        ("Read", json!({"file_path": machine.home.join("token")})),
        ("Write", json!({"file_path": machine.claude.join("settings.json")})),
        ("Write", settings(r#"{"disableAllHooks": true}"#)),
        ("Bash", json!({"command": format!("mv {} /tmp", env!("CARGO_BIN_EXE_andon"))})),
        ("Bash", json!({"command": "rm -r \"$ANDON_HOME/gates\""})),
    ] {
        has(call(&machine, &other, tool, input), "ask: Held by andon.");
    }
    assert_eq!(call(&machine, &other, "Write", settings("{}")), "pass");
}

#[test]
fn a_cards_gate_follows_it_through_clear_and_into_a_job_and_holds_no_other() {
    let machine = Machine::new();
    machine.session("first").turn("Fix login");
    machine.run(&["gate", "add", "pushes", "--deny", "--card", "Fix login"]);
    let push = |session: &str| {
        decision(start_hook(&machine, &payload(session, &machine.root, "Bash", json!({"command": "git push"}))))
    };
    has(push("first"), "deny: ");
    assert_eq!(push("cleared"), "pass");
    for event in [
        json!({"session_id": "first", "hook_event_name": "SessionEnd", "reason": "clear"}),
        json!({"session_id": "cleared", "hook_event_name": "SessionStart", "source": "clear"}),
        json!({"session_id": "other", "hook_event_name": "SessionStart", "source": "startup"}),
    ] {
        assert_eq!(decision(start_hook(&machine, &event.to_string())), "pass");
    }
    machine.job("12345678", json!({"sessionId": "12345678-job", "movedFromSessionId": "cleared"}));
    has(push("cleared"), "deny: ");
    has(push("12345678-job"), "deny: ");
    assert_eq!(push("other"), "pass");

    // The hook for the session's end never ran.
    for event in [
        json!({"session_id": "cleared", "hook_event_name": "UserPromptSubmit", "prompt": "Go on"}),
        json!({"session_id": "again", "hook_event_name": "SessionStart", "source": "clear"}),
    ] {
        assert_eq!(decision(start_hook(&machine, &event.to_string())), "pass");
    }
    has(push("again"), "deny: ");

    fs::remove_file(machine.home.join("gates/cards.json")).unwrap();
    has(push("other"), "ask: Held by the gate “pushes” in andon. It runs git push. The gate is for one card");
}
