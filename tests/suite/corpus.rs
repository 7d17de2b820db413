//! A generated history, against the totals that its generator wrote down.

use std::process::Command;

use serde_json::{Value, json};

use crate::support::{Machine, check, repository, skip};

/// Fills the machine's Claude Code directory, and returns the truth about it. `None` if the test is skipped.
pub fn generate(machine: &Machine, options: &[&str]) -> Option<Value> {
    let has_python = Command::new("python3").args(["-c", "from datetime import UTC"]).output();
    if !has_python.is_ok_and(|output| output.status.success()) {
        skip("Python 3.11 or later is not installed");
        return None;
    }
    let mut generate = Command::new("python3");
    generate.arg(repository().join("bench/make-corpus")).arg(&machine.claude);
    assert!(generate.args(options).output().unwrap().status.success());
    Some(serde_json::from_slice(&std::fs::read(machine.claude.join("truth.json")).unwrap()).unwrap())
}

#[test]
fn titles_prompts_and_tokens_equal_the_truth() {
    let machine = Machine::new();
    let Some(truth) = generate(&machine, &["--sessions=60", "--megabytes=12", "--jobs=8"]) else { return };

    // The second list comes from the cache and the store.
    for cards in [machine.cards(), machine.cards()] {
        assert_eq!(cards.as_array().unwrap().len(), 60);
        for session in truth["sessions"].as_array().unwrap() {
            let total = |key: &str| {
                session["tokens"][key].as_u64().unwrap() + session["subagent_tokens"][key].as_u64().unwrap()
            };
            let tokens = json!({"input": total("input_tokens"), "output": total("output_tokens"),
                "cache_write": total("cache_creation_input_tokens"), "cache_read": total("cache_read_input_tokens")});
            let card = cards.as_array().unwrap().iter().find(|card| card["session_ids"][0] == session["id"]).unwrap();
            check(
                card,
                json!({"tokens": tokens, "title": session["title"], "first_prompt": session["first_prompt"],
                "project": session["cwd"], "branch": session["branch"], "updated_at": session["updated"]}),
            );
        }
    }
    assert_eq!(machine.problems(), json!({}));
}
