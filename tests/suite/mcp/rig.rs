//! The real Claude Code calls the tools.

use std::fs;

use serde_json::{Value, json};

use crate::support::check;
use crate::support::rig::{ANDON, andon, in_the_rig, run};

#[test]
fn claude_adds_a_card_starts_it_prompts_it_and_recalls_it() {
    in_the_rig(|rig| {
        // The line of docs/mcp.md, but for the program's path.
        run("claude", &["mcp", "add", "--scope", "user", "andon", "--", ANDON, "mcp"]);
        let claude = |calls: &[(&str, Value)]| {
            let script: String =
                calls.iter().map(|(tool, input)| format!("[[tool mcp__andon__{tool} {input}]] ")).collect();
            let printed = run("claude", &["-p", &script, "--output-format", "json", "--allowedTools", "mcp__andon"]);
            let session = serde_json::from_str::<Value>(&printed).unwrap()["session_id"].take();
            let session = session.as_str().unwrap();
            rig.server.wait_for_card(session, json!({"live": false}));
            let entries = andon(&["transcript", session]);
            let results = entries.as_array().unwrap().iter().filter(|entry| entry["kind"] == "tool_result");
            let reply = |entry: &Value| serde_json::from_str(entry["text"].as_str().unwrap()).unwrap_or(entry.clone());
            results.map(reply).collect::<Value>()
        };
        fs::write("/tmp/andon/config.toml", "[mcp]\nallow_start = true\nallow_send = true").unwrap();
        let replies = claude(&[
            ("add_card", json!({"title": "Quokka", "prompt": "Count the quokkas", "permission_mode": "default"})),
            ("list_cards", json!({"column": "backlog"})),
            ("start_card", json!({"card": "Quokka"})),
            ("send_prompt", json!({"card": "Quokka", "prompt": "And the wombats"})),
        ]);
        let added = json!({"title": "Quokka", "column": "backlog", "project": "/home/dev/project"});
        check(&replies, json!([{"card": added}, {"cards": [added]}, {"card": {"live": true}}, {"card": {}}]));
        let said = json!({"entries": [{"text": "Count the quokkas"}, {}, {"text": "And the wombats"}, {}]});
        rig.server.wait_for("/api/cards/Quokka/conversation", said);
        let by_claude = |kind| json!({"kind": kind, "actor": "Claude", "origin": "MCP"});
        check(&andon(&["audit", "--card", "Quokka"]), ["prompt", "prompt", "launch", "task"].map(by_claude).into());

        let replies = claude(&[
            ("search", json!({"query": "wombats is:live is:waiting"})),
            ("read_conversation", json!({"card": "Quokka", "after": "start", "limit": 1})),
        ]);
        check(&replies, json!([{"sessions": [{"title": "Quokka"}]}, {"entries": [{"quoted": "Count the quokkas"}]}]));
    });
}
