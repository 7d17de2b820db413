//! Forgetting a card.

mod traces;

use std::fs;

use serde_json::json;

use crate::support::{Machine, check};

const CANARY: &str = "zanzibarquokka";

/// The files of andon's that hold the canary, in any letter case.
fn traces(machine: &Machine) -> Vec<String> {
    let mut folders = vec![machine.home.clone()];
    let mut found = Vec::new();
    while let Some(folder) = folders.pop() {
        for path in fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path()) {
            let bytes = fs::read(&path).unwrap_or_default().to_ascii_lowercase();
            if path.is_dir() {
                folders.push(path);
            } else if memchr::memmem::find(&bytes, CANARY.as_bytes()).is_some() {
                found.push(path.strip_prefix(&machine.home).unwrap().display().to_string());
            }
        }
    }
    found
}

#[test]
fn it_stays_forgotten_whatever_happens_to_its_files_or_to_the_cache() {
    let machine = Machine::new();
    let (repository, other) = (machine.repository("shop"), machine.session("other"));
    let worktree = machine.worktree(&repository, "secret");
    let (first, second) = (machine.session_in("first", &worktree), machine.session_in("second", &worktree));
    first.turn(&format!("Buy a {CANARY}"));
    second.turn(&format!("Feed the {CANARY}"));
    let job = json!({"sessionId": "second", "state": "done", "name": CANARY, "intent": CANARY, "cwd": worktree});
    machine.job("job1", job.clone());
    other.turn("Other work");
    machine.session_in("neighbour", &repository).turn("In the main checkout");
    let id = machine.card("first")["id"].clone();
    let original = fs::read(&first.path).unwrap();

    let forgotten = machine.json(&["forget", "--yes", "job1"]);
    assert_eq!(forgotten, json!({"card_id": id, "session_ids": ["first", "second"], "job_id": "job1"}));
    assert!(fs::read(&first.path).unwrap() == original && worktree.is_dir());
    let is_gone = || {
        assert_eq!(machine.cards().as_array().unwrap().len(), 2, "{:#}", machine.cards());
        assert_eq!(traces(&machine), [""; 0]);
    };
    is_gone();
    second.turn(&format!("Walk the {CANARY}"));
    second.subagent("a").turn(CANARY);
    machine.job("job1", job.clone());
    machine.job("job2", job);
    machine.write("tasks/second/1.json", json!({"subject": CANARY, "status": "in_progress"}));
    is_gone();
    fs::remove_dir_all(machine.home.join("cache")).unwrap();
    is_gone();
    assert_eq!(machine.json(&["list", "--all", "--source", "box=/nowhere"]).as_array().unwrap().len(), 2);
    assert_eq!(machine.json(&["forget", "--yes", id.as_str().unwrap()]), forgotten);

    // New work in its worktree is not forgotten.
    machine.session_in("third", &worktree).turn("Start afresh");
    check(&machine.card("third"), json!({"title": "Start afresh", "session_ids": ["third"]}));
}

#[test]
fn a_fork_stays_and_inherits_neither_tokens_nor_pull_requests() {
    let machine = Machine::new();
    let parent = machine.session("parent");
    parent.turn("Fix login").pull_request("example/shop", 1).turn("More");
    parent.fork("fork").turn("Another way").pull_request("example/shop", 2);
    let own = json!([{"session_ids": ["fork"], "tokens": {"output": 10}, "pull_requests": [{"number": 2}]}]);
    machine.run(&["forget", "--yes", "parent"]);
    check(&machine.cards(), own.clone());
    fs::remove_dir_all(machine.home.join("cache")).unwrap();
    check(&machine.cards(), own.clone());
    fs::remove_file(&parent.path).unwrap();
    check(&machine.cards(), own);
}

#[test]
fn it_is_refused_for_a_live_card_for_an_agent_and_without_a_yes() {
    let machine = Machine::new();
    let (session, mut process) = (machine.session("one"), machine.process());
    session.turn("Fix login").runs_in(process.0.id(), "idle");
    assert!(machine.fail(&["forget", "--yes", "one"]).contains("andon stop CARD"));
    assert!(!machine.card("one")["actions"].to_string().contains("forget"));
    process.kill();

    let refusal = machine.fail(&["forget", "one"]);
    assert!(refusal.contains("Stays: Claude Code's own files") && refusal.contains("add --yes"), "{refusal}");
    let by_agent = machine.andon(&["forget", "--yes", "one"]).env("CLAUDECODE", "1").output().unwrap();
    assert!(String::from_utf8_lossy(&by_agent.stderr).contains("Only a person may do this"));
    assert!(machine.fail(&["forget", "--yes", "nothing"]).contains("nothing"));
    assert!(machine.card("one")["actions"].to_string().contains("forget"));
}
