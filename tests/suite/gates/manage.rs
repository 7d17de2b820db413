//! Adding, changing and testing gates.

use std::fs;

use serde_json::json;

use super::{bash, has};
use crate::support::{Machine, check};

#[test]
fn gates_are_edited_in_place_and_mistakes_are_refused() {
    let machine = Machine::new();
    let mine = "# Mine\n[[gates]]\nname = \"sql\" # careful\ncommand = \"psql\"\n";
    machine.config(mine);
    let config = || fs::read_to_string(machine.home.join("config.toml")).unwrap();
    let add = ["gate", "add", "web", "--tool", "WebFetch", "--command", "curl"];
    assert_eq!(machine.json(&add), machine.json(&add));
    assert_eq!(config(), format!("{mine}\n[[gates]]\nname = \"web\"\ncommands = [\"curl\"]\ntools = [\"WebFetch\"]\n"));
    for (arguments, cause) in [
        (&["add", "WEB", "--tool", "a"][..], "already a gate named “web”"),
        (&["add", "empty"], "names no command, path or tool"),
        (&["add", "a", "--command", "git 'push"], "never closed"),
        (&["add", "a", "--command", "cd a && make"], "more than one program"),
        (&["add", "a", "--command", "git push, git pull"], "more than one program"),
        (&["add", "a", "--command", "Bash(git push:*)"], "without Bash("),
        (&["add", "push"], "`andon gate presets`"),
        (&["add", "a", "--path", "$HOME/a"], "variables are not expanded"),
        (&["add", "a", "--tool", "Bash(git push)"], "must be one name"),
        (&["add", "a", "--preset", "push"], "The presets are pushes,"),
        (&["add", "pushes", "--project", "nowhere"], "There is no folder"),
        (&["add", "pushes", "--card", ""], "is empty"),
        (&["test", "git push"], "give a rule with --command"),
        (&["remove", "."], "no gate named “.”"),
    ] {
        has(machine.fail(&[&["gate"], arguments].concat()), cause);
    }
    machine.run(&["gate", "remove", "web"]);
    assert_eq!((config().as_str(), bash(&machine, "curl a").as_str()), (mine, "pass"));

    let server = machine.serve();
    let body = json!({"name": "sql", "commands": ["mysql"], "deny": true}).to_string();
    let response = server.raw("PUT /api/gates/sql", &[&server.bearer(), "Content-Type: application/json"], &body);
    check(&response.json(), json!({"deny": true}));
    assert_eq!(config(), "# Mine\n[[gates]]\nname = \"sql\" # careful\ncommand = [\"mysql\"]\ndeny = true\n");
    has(bash(&machine, "mysql"), "deny: ");
    let trail = json!([
        {"kind": "answer", "actor": "sql", "summary": "Denied Bash: mysql"},
        {"summary": "Changed the gate sql", "input": {"before": {"deny": false}, "after": {"deny": true}}},
        {"summary": "Removed the gate web", "origin": "command line"},
        {"summary": "Added the gate web"},
        {"summary": "Added the gate sql", "origin": "config.toml"},
    ]);
    server.wait_for("/api/audit", json!({"events": trail}));
}

#[test]
fn doctor_and_the_page_warn_while_no_hook_enforces_a_gate() {
    let machine = Machine::new();
    let warnings = || machine.json(&["doctor"])["warnings"].clone();
    let unenforced = |cause: &str| json!([{"message": format!("Your gates hold nothing, because {cause}")}]);
    let added = machine.andon(&["gate", "add", "pushes"]).output().unwrap();
    has(String::from_utf8(added.stderr).unwrap(), "andon hooks install");
    check(&warnings(), unenforced("andon's hook is not installed"));
    machine.run(&["hooks", "install"]);
    assert_eq!(warnings(), json!([]));
    let other = machine.root.join("andon-other");
    std::os::unix::fs::symlink("/usr/bin/false", &other).unwrap();
    let hook = json!({"command": format!("{} hook", other.display())});
    machine.write("settings.json", json!({"hooks": {"PreToolUse": [{"hooks": [hook]}]}}));
    has(warnings().to_string(), "andon-other, which fails");

    let server = machine.serve();
    machine.write("settings.json", json!({"hooks": {"PreToolUse": [{"hooks": [{"command": "/gone/andon hook"}]}]}}));
    let gone = unenforced("the hook runs /gone/andon, which does not exist or cannot be run");
    server.wait_for("/api/status", json!({"warnings": gone}));
    machine.run(&["gate", "remove", "pushes"]);
    assert_eq!(warnings(), json!([]));
}

#[test]
fn a_rule_is_tested_on_the_history_or_on_one_command() {
    let machine = Machine::new();
    let session = machine.session("a");
    session.turn("Ship it");
    for command in ["git commit -m 'git push'", "git -C . push", "$RUN"] {
        session.call("Bash", json!({"command": command}));
    }
    session.subagent("b").call("Bash", json!({"command": "git push -f"}));
    session.fork("c");
    check(&machine.json(&["gate", "test", "pushes"]), json!({"caught": 3, "unsure": 1, "complete": true}));
    let forced = machine.json(&["gate", "test", "--command", "git push --force", "--deny"]);
    let denied = forced["hits"].as_array().unwrap().iter().find(|hit| hit["decision"] == "deny").unwrap();
    check(denied, json!({"detail": "Bash: git push -f", "card_title": "Ship it"}));
    assert_eq!(machine.json(&["gate", "list"]), json!([]));

    machine.run(&["gate", "add", "recursive-deletes"]);
    let tried = |command| machine.run(&["gate", "test", "--try", command]);
    assert_eq!(tried("sudo rm -fr a"), "recursive-deletes asks. It runs rm -fr a.\n");
    assert_eq!(tried("echo rm -r"), "Not caught\n");
}
