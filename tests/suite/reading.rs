//! Damaged, odd and old files cost only the damaged part.

use std::fs;

use serde_json::json;

use crate::support::{Machine, Server, ago, check, eventually, find_program, lacks, skip};

#[test]
fn a_row_with_half_a_surrogate_pair_is_kept() {
    let machine = Machine::new();
    let session = machine.session("s");
    session.bytes(
        session.line(json!({"type": "user", "message": {"content": "Cut HALF here"}})).replace("HALF", r"\ud83d"),
    );
    let message = json!({"id": "m", "content": [{"type": "text", "text": "HALF ok"}], "usage": {"output_tokens": 7}});
    session.bytes(session.line(json!({"type": "assistant", "message": message})).replace("HALF", r"\ud83d"));
    let card = machine.card("s");
    check(&card, json!({"tokens": {"output": 7}}));
    assert!(card["title"].as_str().unwrap().starts_with("Cut \u{fffd}"));
    assert_eq!(machine.json(&["transcript", "s"]).as_array().unwrap().len(), 2);
    assert_eq!(machine.problems(), json!({}));
}

#[test]
fn a_broken_line_is_counted_and_an_unfinished_one_is_read_once_whole() {
    let machine = Machine::new();
    let session = machine.session("s");
    session.turn("First").bytes("{\"type\":\"user\",\"mess\n[1]\n").turn("Second");
    let title = "{\"type\":\"custom-title\",\"customTitle\":\"Whole\"}\n";
    session.bytes(&title[..30]);
    check(&machine.card("s"), json!({"title": "First", "tokens": {"output": 20}}));
    assert_eq!(machine.problems(), json!({"damaged_line": 2, "unfinished_line": 1}));
    session.bytes(&title[30..]);
    check(&machine.card("s"), json!({"title": "Whole", "tokens": {"output": 20}}));
    assert_eq!(machine.problems(), json!({"damaged_line": 2}));
}

#[test]
fn a_field_of_the_wrong_type_loses_only_itself() {
    let machine = Machine::new();
    let usage = json!({"input_tokens": "many", "output_tokens": 5});
    machine
        .session("s")
        .with("gitBranch", 3)
        .row(json!({"type": "user", "message": {"content": [7, {"type": "text", "text": "Still here"}]}}))
        .row(json!({"type": "assistant", "message": {"id": "m", "content": 9, "usage": usage}}));
    machine.job("j", json!({"state": "done", "inFlight": [], "name": 4, "intent": "From the intent"}));
    check(&machine.card("s"), json!({"title": "Still here", "branch": null, "tokens": {"input": 0, "output": 5}}));
    check(&machine.card("j"), json!({"title": "From the intent", "column": "done"}));
    assert_eq!(machine.problems(), json!({"wrong_type": 7}));
}

#[test]
fn what_is_unknown_is_counted_and_the_other_evidence_decides() {
    let (machine, process) = (Machine::new(), Machine::new().process());
    let busy = json!({"status": "busy", "kind": "bg"});
    machine.session("s").prompt("Go").record(json!({"type": "hologram"})).session_file(process.0.id(), busy);
    machine.job("j", json!({"state": "dreaming", "sessionId": "s", "mood": "calm"}));
    check(&machine.cards(), json!([{"job_id": "j", "column": "in_progress"}]));
    assert_eq!(machine.problems(), json!({"unknown_record": 1, "unknown_state": 1, "unknown_field": 1}));
}

#[test]
fn files_saved_by_an_editor_read_the_same() {
    let machine = Machine::new();
    let session = machine.session("s");
    session.turn("Hello");
    let edited = |text: String| format!("\u{feff}{}", text.trim_end().replace('\n', "\r\n\r\n"));
    fs::write(&session.path, edited(fs::read_to_string(&session.path).unwrap())).unwrap();
    machine.write(
        "jobs/j/state.json",
        edited(format!("{:#}", json!({"state": "Done", "sessionId": "s", "updatedAt": ago(0)}))),
    );
    check(&machine.cards(), json!([{"title": "Hello", "job_id": "j", "column": "done", "tokens": {"output": 10}}]));
    assert_eq!(machine.problems(), json!({}));
}

#[test]
fn a_line_of_13_megabytes_is_read_and_one_past_the_limit_is_skipped() {
    let machine = Machine::new();
    let session = machine.session("s");
    let message = json!({"id": "big", "content": [{"type": "image", "data": "FILL"}], "usage": {"output_tokens": 3}});
    let line = session.line(json!({"type": "assistant", "message": message}));
    session.prompt("Go").bytes(line.replace("FILL", &"x".repeat(13 << 20)));
    session.bytes(line.replace("big", "huge").replace("FILL", &"x".repeat(65 << 20))).reply("End");
    check(&machine.card("s"), json!({"detail": "End", "tokens": {"output": 13}}));
    assert_eq!(machine.problems(), json!({"oversized_line": 1}));
}

#[test]
fn an_append_is_read_without_what_came_before_and_a_replaced_file_is_read_anew() {
    let machine = Machine::new();
    let session = machine.session("s");
    session.turn("Original").turn(&"padding ".repeat(100));
    machine.cards();
    // Only a reader that went back to the start would see this.
    fs::write(&session.path, fs::read_to_string(&session.path).unwrap().replace("Original", "Tampered")).unwrap();
    session.turn("More");
    check(&machine.card("s"), json!({"title": "Original", "tokens": {"output": 30}}));

    fs::remove_file(&session.path).unwrap();
    session.turn(&"Replaced ".repeat(400));
    check(&machine.card("s"), json!({"first_prompt": "Replaced ".repeat(400).trim(), "tokens": {"output": 10}}));
}

#[test]
fn a_message_counts_once_at_its_largest_even_across_reads() {
    let machine = Machine::new();
    let session = machine.session("s");
    let text = json!({"type": "text", "text": "…"});
    session.prompt("Go").message("m", text.clone(), json!(null), 9).message("m", text.clone(), json!(null), 9);
    check(&machine.card("s"), json!({"tokens": {"input": 1, "output": 9}}));
    session.message("m", text.clone(), json!("end_turn"), 159).turn("Again").message("m", text, json!(null), 9);
    check(&machine.card("s"), json!({"tokens": {"input": 2, "output": 169}}));
}

#[test]
fn every_pass_of_a_message_counts() {
    let machine = Machine::new();
    let passes = json!([{"output_tokens": 30}, {"output_tokens": 500, "model": "advisor"}, {"output_tokens": 70}]);
    let message = json!({"id": "m", "usage": {"output_tokens": 100, "iterations": passes}});
    machine.session("s").prompt("Go").row(json!({"type": "assistant", "message": message}));
    check(&machine.card("s"), json!({"tokens": {"output": 600}}));
}

#[test]
fn projects_that_share_a_folder_stay_apart() {
    let machine = Machine::new();
    for (id, dir) in [("1", "/x/a_b"), ("2", "/x/a-b"), ("3", "/x/a.b")] {
        machine.session_in(id, dir).turn("Go");
    }
    check(&machine.cards(), json!([{"project": "/x/a.b"}, {"project": "/x/a-b"}, {"project": "/x/a_b"}]));
}

#[test]
fn fresh_modification_times_make_nothing_recent() {
    let machine = Machine::new();
    machine.session("s").aged(10 * 86_400).turn("Long ago");
    check(&machine.cards(), json!([{"column": "archive", "unread": false}]));
}

#[test]
fn a_title_is_the_first_of_its_sources_that_is_not_markup() {
    let machine = Machine::new();
    let session = machine.session("s");
    session
        .row(json!({"type": "user", "isMeta": true, "message": {"content": "Caveat"}}))
        .prompt("<command-name>/clear</command-name>")
        .turn("<pasted_content id=\"1\">\nlog\n</pasted_content>\nWhy does\n\u{1b}[31mit fail?");
    let steps = [
        (json!({"type": "custom-title", "customTitle": "<local-command-caveat>Caveat"}), "Why does it fail?"),
        (json!({"type": "summary", "summary": "Summary", "leafUuid": "x"}), "Summary"),
        (json!({"type": "ai-title", "aiTitle": "Generated"}), "Generated"),
        (json!({"type": "custom-title", "customTitle": "Custom"}), "Custom"),
    ];
    for (record, title) in steps {
        session.record(record);
        check(&machine.card("s"), json!({"title": title}));
    }
    machine.job("j", json!({"state": "done", "sessionId": "s", "name": "Job"}));
    check(&machine.card("s"), json!({"title": "Job"}));
    check(&machine.json(&["rename", "s", "Mine"]), json!({"title": "Mine"}));
    check(&machine.json(&["rename", "s", ""]), json!({"title": "Job"}));
}

#[test]
fn runs_from_scripts_go_to_the_archive_unless_they_opened_a_pull_request() {
    let machine = Machine::new();
    for run in 0..200 {
        machine.session(&format!("run{run}")).with("entrypoint", "sdk-py").turn("Classify");
    }
    machine.session("bot").with("entrypoint", "sdk-cli").turn("Fix").pull_request("a/b", 1);
    check(&machine.json(&["list"]), json!([{"session_ids": ["bot"], "column": "in_review"}]));
}

#[test]
fn the_subagents_of_every_version_count_for_their_parent_and_are_never_cards() {
    let machine = Machine::new();
    let parent = machine.session("s");
    parent.clone().with("isSidechain", true).turn("Inside the file, as in 1.0");
    parent.turn("Parent").subagent("a1").turn("In a folder");
    for (name, owner) in [("agent-beside", "s"), ("agent-warmup", "missing")] {
        machine.session(name).with("sessionId", owner).with("isSidechain", true).turn("Warmup");
    }
    let copy = json!({"type": "assistant", "message": {"id": "copy", "usage": {"output_tokens": 999}}});
    parent.row(json!({"type": "progress", "data": {"message": copy}}));
    machine.session("empty").bytes("");
    check(&machine.cards(), json!([{"title": "Parent", "tokens": {"output": 40}}]));
    check(
        &machine.json(&["transcript", "s", "--agent", "inline"]),
        json!([{"text": "Inside the file, as in 1.0"}, {}]),
    );
}

#[test]
fn a_summary_titles_the_session_that_it_sums_up_whichever_file_holds_it() {
    let machine = Machine::new();
    let last = json!({"type": "assistant", "uuid": "leaf", "message": {"id": "m", "content": "Bye", "stop_reason": "end_turn"}});
    machine.session("earlier").prompt("One").row(last);
    machine.session("later").record(json!({"type": "summary", "summary": "About one", "leafUuid": "leaf"})).turn("Two");
    machine.session("only-summaries").record(json!({"type": "summary", "summary": "Lost", "leafUuid": "gone"}));
    check(&machine.cards(), json!([{"title": "Two"}, {"title": "About one"}]));
}

#[test]
fn task_progress_comes_from_the_task_files() {
    let machine = Machine::new();
    machine.session("s").turn("Go");
    for (number, status) in ["completed", "in_progress", "pending", "deleted"].into_iter().enumerate() {
        machine
            .write(&format!("tasks/s/{number}.json"), json!({"subject": format!("Task {number}"), "status": status}));
    }
    check(&machine.card("s"), json!({"tasks": {"done": 1, "total": 3, "current": "Task 1"}}));
}

#[test]
fn a_directory_that_appears_later_as_a_link_and_then_gains_jobs_is_picked_up() {
    let machine = Machine::new();
    let server = machine.serve();
    check(&server.get("/api/status"), json!({"sources": [{"state": "missing"}]}));
    fs::create_dir(machine.root.join("real")).unwrap();
    std::os::unix::fs::symlink(machine.root.join("real"), &machine.claude).unwrap();
    machine.session("s").turn("Go");
    server.wait_for_cards(json!([{"title": "Go", "unread": true}]));
    machine.job("j", json!({"state": "pending"}));
    server.wait_for_card("j", json!({"column": "backlog"}));

    fs::remove_dir_all(machine.claude.join("jobs")).unwrap();
    machine.job("k", json!({"state": "pending"}));
    server.wait_for_cards(json!([{"job_id": "k"}, {"title": "Go"}]));
}

#[test]
fn at_the_watch_limit_polling_takes_over_and_doctor_says_so() {
    if !cfg!(target_os = "linux") || lacks(&["unshare"]) {
        return;
    }
    let machine = Machine::new();
    let limited = |command: &str| {
        let mut unshare = machine.program(find_program("unshare").unwrap());
        let script = format!("echo 1 > /proc/sys/user/max_inotify_watches && exec {command}");
        unshare.args(["--map-root-user", "/bin/sh", "-c", &script, env!("CARGO_BIN_EXE_andon")]);
        unshare
    };
    if !limited("\"$0\" --version").output().unwrap().status.success() {
        return skip("user namespaces are not available");
    }
    machine.session("first").turn("One");
    let server = Server::start(limited("\"$0\" serve --port 0 --no-open"), &machine.home);
    machine.session("second").turn("Two");
    server.wait_for_card("second", json!({"title": "Two"}));
    eventually(|| Some(machine.run(&["doctor"])).filter(|text| text.contains("limit of watches")).ok_or(String::new()));
}
