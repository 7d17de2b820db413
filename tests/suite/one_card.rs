//! One piece of work is one card, and two are two.

use std::fs;
use std::process::Stdio;

use serde_json::{Value, json};

use crate::support::{Machine, Running, ago, check, eventually};

#[test]
fn sessions_that_share_a_folder_and_a_branch_are_two_cards() {
    let machine = Machine::new();
    let repository = machine.repository("shop");
    for (id, branch) in [("a", "main"), ("b", "main"), ("c", "topic"), ("d", "topic")] {
        machine.session_in(id, &repository).with("gitBranch", branch).turn("Go");
    }
    assert_eq!(machine.cards().as_array().unwrap().len(), 4);
}

#[test]
fn repositories_with_one_branch_name_and_one_pull_request_number_stay_apart() {
    let machine = Machine::new();
    for name in ["shop", "blog"] {
        let worktree = machine.worktree(&machine.repository(name), "fix");
        machine.session_in(name, worktree).turn("Go").pull_request(&format!("org/{name}"), 1);
    }
    let card = |name| json!({"project": machine.root.join(name), "pull_requests": [{"repo": format!("org/{name}")}]});
    check(&machine.cards(), json!([card("blog"), card("shop")]));
}

#[test]
fn a_resumed_session_is_live_although_its_file_keeps_a_made_up_id() {
    let (machine, id) = (Machine::new(), "e58199be-de10-47d9-8f73-727d5f2982cc");
    let mut claude = machine.program("/bin/sh");
    let process = Running(claude.args(["-c", "read line", "--resume", id]).stdin(Stdio::piped()).spawn().unwrap());
    machine.session(id).turn("One");
    let announce = |id| _ = machine.session(id).session_file(process.0.id(), json!({"status": "idle"}));
    announce("made-up");
    let live = json!([{"session_ids": [id], "live": true, "reason": "your_turn"}]);
    check(&machine.cards(), live.clone());

    let _server = machine.serve();
    check(&machine.cards(), live);
    announce("cleared");
    eventually(|| {
        let sessions = machine.card(id)["session_ids"].clone();
        if sessions == json!([id, "cleared"]) { Ok(()) } else { Err(sessions.to_string()) }
    });
}

#[test]
fn clear_is_followed_by_its_pid_even_with_no_server_running() {
    let machine = Machine::new();
    let process = machine.process();
    machine.session("first").turn("One").runs_in(process.0.id(), "idle");
    let id = machine.card("first")["id"].clone();
    let second = machine.session("second");
    second.runs_in(process.0.id(), "idle");
    check(&machine.cards(), json!([{"id": id, "session_ids": ["first", "second"], "reason": "your_turn"}]));
    second.prompt("Two").runs_in(process.0.id(), "busy");
    check(
        &machine.cards(),
        json!([{"id": id, "first_prompt": "One", "column": "in_progress", "tokens": {"output": 10}}]),
    );
}

#[test]
fn a_branch_that_took_over_the_pid_is_split_off_once_its_rows_show_it() {
    let machine = Machine::new();
    let (process, server) = (machine.process(), machine.serve());
    let parent = machine.session("parent");
    parent.turn("One").pull_request("a/b", 1).runs_in(process.0.id(), "idle");
    server.wait_for_card("parent", json!({"live": true}));
    machine.session("branch").runs_in(process.0.id(), "idle");
    server.wait_for_cards(json!([{"session_ids": ["parent", "branch"]}]));
    parent.fork("branch").turn("Two");
    server.wait_for_cards(json!([
        {"session_ids": ["branch"], "live": true, "forked_from": "parent", "pull_requests": [], "tokens": {"output": 10}},
        {"session_ids": ["parent"], "live": false, "column": "in_review", "tokens": {"output": 10}},
    ]));
}

#[test]
fn a_parent_that_goes_on_after_its_fork_still_owns_what_was_copied() {
    let machine = Machine::new();
    let parent = machine.session("z-parent");
    parent.turn("One").turn("Two").fork("a-fork").turn("In the fork");
    parent.turn("Three");
    check(&machine.card("z-parent"), json!({"forked_from": null, "tokens": {"output": 30}}));
    check(&machine.card("a-fork"), json!({"forked_from": "z-parent", "tokens": {"output": 10}}));

    fs::remove_file(&parent.path).unwrap();
    check(&machine.cards(), json!([{"tokens": {"output": 10}}, {"column": "archive", "tokens": {"output": 30}}]));
}

#[test]
fn resuming_another_session_moves_the_process_and_drops_the_empty_card() {
    let machine = Machine::new();
    let process = machine.process();
    let earlier = machine.session("earlier");
    earlier.turn("Old work");
    machine.session("blank").runs_in(process.0.id(), "idle");
    check(&machine.cards(), json!([{"title": "New session"}, {"title": "Old work", "column": "done"}]));
    earlier.runs_in(process.0.id(), "idle");
    check(&machine.cards(), json!([{"session_ids": ["earlier"], "reason": "your_turn"}]));
}

#[test]
fn backgrounding_merges_the_copy_into_the_card_and_keeps_a_persons_choices() {
    let machine = Machine::new();
    let terminal = machine.session("terminal");
    terminal.turn("One").fork("moved");
    let (kept, dropped) = (machine.json(&["pin", "terminal"]), machine.json(&["rename", "moved", "Mine"]));
    machine.job("j", json!({"state": "done", "sessionId": "moved", "movedFromSessionId": "terminal"}));
    let merged = json!({"id": kept["id"], "session_ids": ["terminal", "moved"], "job_id": "j", "title": "Mine",
        "pinned": true, "forked_from": null, "tokens": {"output": 10}});
    check(&machine.cards(), json!([merged]));
    check(&machine.card(dropped["id"].as_str().unwrap()), merged.clone());
    fs::remove_dir_all(machine.claude.join("jobs/j")).unwrap();
    check(&machine.cards(), json!([{"session_ids": ["terminal", "moved"], "job_id": null}]));
}

#[test]
fn a_job_follows_its_clear_and_leaves_the_card_for_its_branch() {
    let machine = Machine::new();
    machine.session("first").turn("One");
    let second = machine.session("second");
    second.turn("Two");
    machine.job("j", json!({"state": "done", "sessionId": "first", "resumeSessionId": "second"}));
    check(&machine.cards(), json!([{"session_ids": ["first", "second"], "job_id": "j"}]));
    second.fork("third").turn("Three");
    machine.job("j", json!({"state": "done", "sessionId": "first", "resumeSessionId": "third"}));
    check(&machine.card("third"), json!({"session_ids": ["third"], "job_id": "j"}));
    check(&machine.card("first"), json!({"session_ids": ["first", "second"], "job_id": null}));
}

#[test]
fn a_job_follows_its_worker_although_its_state_stays_active_on_the_cleared_session() {
    let machine = Machine::new();
    let (worker, nested) = (machine.process(), machine.process());
    machine.session("first").aged(120).turn("One");
    let of_job = |status| json!({"kind": "bg", "jobId": "j", "status": status, "updatedAt": ago(60)});
    machine.session("second").aged(90).turn("Two").session_file(worker.0.id(), of_job("idle"));
    machine.session("nested").with("entrypoint", "sdk-cli").prompt("Inner").session_file(nested.0.id(), of_job("busy"));
    let state = json!({"state": "done", "tempo": "active", "sessionId": "first", "updatedAt": ago(60)});
    machine.job("j", state);
    let file = fs::read(machine.claude.join(format!("sessions/{}.json", worker.0.id()))).unwrap();
    machine.write("daemon/roster.json", json!({"workers": {"j": serde_json::from_slice::<Value>(&file).unwrap()}}));
    check(&machine.card("first"), json!({"session_ids": ["first", "second"], "job_id": "j", "reason": "your_turn"}));
}

#[test]
fn a_nested_script_run_leaves_the_card_unmoved() {
    let machine = Machine::new();
    let (process, worktree) = (machine.process(), machine.worktree(&machine.repository("shop"), "fix"));
    machine.session_in("outer", &worktree).prompt("Go").runs_in(process.0.id(), "busy");
    machine.session_in("nested", &worktree).with("entrypoint", "sdk-cli").turn("Inner");
    check(&machine.json(&["list"]), json!([{"session_ids": ["outer"], "column": "in_progress"}]));
}

#[test]
fn the_spare_worker_is_no_card() {
    let machine = Machine::new();
    let (flagged, listed) = (machine.process(), machine.process());
    machine.session("new").session_file(flagged.0.id(), json!({"kind": "bg", "jobId": "new", "spare": true}));
    machine.session("old").session_file(listed.0.id(), json!({"kind": "bg", "jobId": "old"}));
    machine.write("daemon/roster.json", json!({"workers": {"old": {"dispatch": {"source": "spare"}}}}));
    fs::create_dir_all(machine.claude.join("jobs/old")).unwrap();
    assert_eq!(machine.cards(), json!([]));
}
