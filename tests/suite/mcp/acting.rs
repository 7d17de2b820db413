use serde_json::json;

use super::Agent;
use crate::support::{Machine, check};

const ALWAYS: [&str; 6] = ["list_cards", "read_card", "search", "read_conversation", "read_entry", "add_card"];

#[test]
fn a_card_is_added_in_the_agents_name_and_cannot_be_a_command_or_skip_asks() {
    let machine = Machine::new();
    let shop = machine.repository("shop");
    let mut command = machine.andon(&["mcp"]);
    command.current_dir(&shop);
    let mut agent = Agent::start(command);
    for mode in ["bypassPermissions", "bypass-permissions", "auto", "acceptEdits", "dontAsk"] {
        agent.refuses("add_card", json!({"prompt": "Go", "permission_mode": mode}), "default or plan");
    }
    for prompt in ["/permissions", "\u{feff}\r\n /login", "\u{1b}[0m/clear", "!ls"] {
        agent.refuses("add_card", json!({"prompt": prompt}), "could run as a command");
    }
    agent.refuses("add_card", json!({"prompt": "Go", "start": true}), "unknown field `start`");
    agent.call(
        "add_card",
        json!({"title": "Tests", "prompt": "Add tests", "worktree": true, "permission_mode": "plan"}),
    );
    let task = json!({"prompt": "Add tests", "worktree": true, "permission_mode": "plan"});
    check(&machine.cards(), json!([{"title": "Tests", "column": "backlog", "project": shop, "task": task}]));
    machine.run(&["new", "--", "A person's"]);
    let event =
        json!({"kind": "task", "actor": "Claude", "origin": "MCP", "card_title": "Tests", "input": {"task": task}});
    check(&machine.json(&["audit"]), json!([event]));
}

#[test]
fn a_command_in_a_session_is_recorded_and_cannot_bypass_either() {
    let machine = Machine::new();
    machine.run(&["new", "--permission-mode", "bypassPermissions", "--", "Mine"]);
    let inside = |arguments: &[&str]| machine.andon(arguments).env("CLAUDECODE", "1").output().unwrap();
    for arguments in [
        &["new", "--permission-mode", "bypassPermissions", "--", "Go"][..],
        &["edit", "Mine", "--", "Something else"],
        &["project", "set", ".", "--permission-mode", "Bypass-Permissions"],
    ] {
        assert!(String::from_utf8(inside(arguments).stderr).unwrap().contains("Only a person"), "{arguments:?}");
    }
    assert!(inside(&["new", "--", "Go"]).status.success());
    check(&machine.json(&["audit"]), json!([{"kind": "task", "actor": "Claude", "origin": "command line"}]));
}

#[test]
fn new_cards_are_limited_across_processes() {
    let machine = Machine::new();
    let _server = machine.serve();
    let mut agent = Agent::on(&machine);
    (0..100).for_each(|number| _ = agent.call("add_card", json!({"title": format!("Part {number}")})));
    Agent::on(&machine).refuses("add_card", json!({"title": "One more"}), "100 cards within an hour");
    machine.run(&["new", "--", "A person's"]);
    assert_eq!(machine.cards().as_array().unwrap().len(), 101);
}

#[test]
fn starting_and_sending_are_each_off_until_the_config_allows_them() {
    let machine = Machine::new();
    machine.run(&["new", "--", "Task"]);
    let mut agent = Agent::on(&machine);
    assert_eq!(agent.tools(), ALWAYS);
    agent.refuses("start_card", json!({"card": "Task"}), "switched off");
    agent.refuses("send_prompt", json!({"card": "Task", "prompt": "More"}), "switched off");

    machine.config("\u{feff}[mcp]\r\nallow_send = true\r\n");
    assert_eq!(agent.tools(), [&ALWAYS[..], &["send_prompt"]].concat());
    agent.refuses("start_card", json!({"card": "Task"}), "switched off");
    check(&agent.call("send_prompt", json!({"card": "Task", "prompt": "More"})), json!({"sent": false}));

    machine.config("mcp.allow_start = true");
    assert_eq!(agent.tools(), [&ALWAYS[..], &["start_card"]].concat());
    agent.refuses("send_prompt", json!({"card": "Task", "prompt": "More"}), "switched off");
    agent.refuses("start_card", json!({"card": "Task"}), "Claude Code was not found");
    check(&machine.cards(), json!([{"column": "backlog", "queue": {"prompts": [{"text": "More"}]}}]));
    for tool in agent.request("tools/list", json!({}))["tools"].as_array().unwrap() {
        let acts = tool["name"] == "add_card" || tool["name"] == "start_card";
        assert!(
            tool["annotations"]["readOnlyHint"] != acts && jsonschema::meta::is_valid(&tool["inputSchema"]),
            "{tool}"
        );
    }
}

#[test]
fn a_prompt_answers_nothing_runs_no_command_and_resumes_nothing() {
    let machine = Machine::new();
    machine.config("[mcp]\nallow_send = true");
    let process = machine.process();
    let waiting = json!({"status": "waiting", "waitingFor": "permission prompt"});
    machine
        .session("asks")
        .prompt("Go")
        .call("Bash", json!({"command": "touch x"}))
        .session_file(process.0.id(), waiting);
    machine.job("job", json!({"state": "blocked", "tempo": "blocked", "needs": "Which database?"}));
    machine.session("closed").turn("Hello");
    let mut agent = Agent::on(&machine);
    for (card, prompt, cause) in [
        ("asks", "yes", "waits for the person"),
        ("job", "Postgres", "waits for the person"),
        ("closed", "Go on", "starting one is switched off"),
        ("closed", "/compact", "could run as a command"),
    ] {
        agent.refuses("send_prompt", json!({"card": card, "prompt": prompt}), cause);
        check(&machine.card(card), json!({"queue": {"prompts": []}}));
    }
}
