//! What is copied, and what a copy stands in for.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;
use std::time::{Duration, Instant};

use serde_json::{Value, json};

use super::{DAY, copy_of, delete, noise, sync, unpacked, wait_for_copy};
use crate::support::{Machine, check, eventually, lacks, write_program};

/// Looks far more often than `eventually`, to catch a copy while it is made.
fn wait_for_growth(copy: &Path, size: usize) {
    let deadline = Instant::now() + Duration::from_secs(90);
    while fs::metadata(copy).unwrap().len() == size as u64 {
        assert!(Instant::now() < deadline, "{copy:?} did not grow");
        std::thread::sleep(Duration::from_micros(200));
    }
}

#[test]
fn a_card_and_its_conversation_outlive_the_transcript_with_a_server_and_without() {
    let machine = Machine::new();
    let session = machine.session("s");
    session.turn("Fix the login").prompt("Look around").call("Agent", json!({}));
    session.result("Agent", &noise(300_000), json!({"agentId": "a"})).reply("Found it.");
    let agent = session.subagent("a");
    agent.turn("Search");
    fs::write(agent.path.with_extension("meta.json"), r#"{"description": "The scout"}"#).unwrap();
    let server = machine.serve();
    wait_for_copy(&copy_of(&machine, "s"), &session.path);
    let first = fs::read(copy_of(&machine, "s")).unwrap();
    session.turn("Go on");
    wait_for_copy(&copy_of(&machine, "s"), &session.path);
    assert!(fs::read(copy_of(&machine, "s")).unwrap().starts_with(&first));
    sync(&machine);

    let mode = |path: &str| fs::metadata(machine.home.join(path)).unwrap().permissions().mode() & 0o777;
    let paths = ["history", "history/local", "history/local/s.jsonl.zst", "history/local/s.a.jsonl.meta.json"];
    assert_eq!(paths.map(mode), [0o700, 0o700, 0o600, 0o600]);
    let read = || (machine.json(&["transcript", "s"]), machine.json(&["transcript", "s", "--agent", "a"]));
    let card = server.wait_for_card("s", json!({"kept": false, "tokens": {"output": 50}}));
    let (conversation, moves) = (read(), server.moves("s"));
    let mut same = json!({"kept": true});
    for field in ["id", "title", "column", "tokens", "cost", "context", "actions", "project", "detail"] {
        same[field] = card[field].clone();
    }

    delete(&session);
    server.wait_for_card("s", same.clone());
    server.wait_for("/api/history", json!({"sessions": 1, "outlived": 1, "missing": 0, "problems": []}));
    assert_eq!(server.moves("s"), moves);
    drop(server);
    for folder in [machine.home.join("cache"), machine.claude.clone()] {
        check(&machine.cards(), json!([same]));
        _ = fs::remove_dir_all(folder);
    }
    check(&machine.cards(), json!([same]));
    assert!(read() == conversation);
    let found = machine.json(&["search", "login"]);
    assert!(found[0]["card_id"] == card["id"] && found[0]["snippets"].to_string().contains("Fix the login"), "{found}");
    let shown = machine.run(&["show", "s"]);
    assert!(shown.contains("The scout") && shown.contains("from its kept copy"), "{shown}");

    let fork = machine.json(&["fork", "s", "--at-turn", "2"]);
    check(&fork, json!({"forked_from": "s", "kept": false, "tokens": {"output": 0}}));
    assert!(machine.run(&["transcript", fork["id"].as_str().unwrap(), "--agent", "a"]).contains("Search"));
    let forked = format!("{}.jsonl", fork["session_ids"][0].as_str().unwrap());
    assert!(session.path.with_file_name(forked).exists());
}

#[test]
fn a_subagent_that_is_deleted_before_its_session_still_counts() {
    let machine = Machine::new();
    let session = machine.session("s");
    session.turn("Go").subagent("a").turn("Search");
    sync(&machine);
    fs::remove_dir_all(session.path.with_extension("")).unwrap();
    fs::remove_dir_all(machine.home.join("cache")).unwrap();
    check(&machine.card("s"), json!({"kept": false, "tokens": {"output": 20}}));

    machine.run(&["history", "--off"]);
    delete(&session);
    check(&machine.card("s"), json!({"kept": true, "tokens": {"output": 20}}));
}

#[test]
fn a_transcript_that_is_cut_emptied_or_replaced_takes_nothing_kept_with_it() {
    let machine = Machine::new();
    let (session, copy) = (machine.session("s"), copy_of(&machine, "s"));
    let start = fs::read(&session.turn("One").path).unwrap();
    let whole = fs::read(&session.turn("Two").path).unwrap();
    session.bytes(r#"{"type": "user", "mess"#);
    sync(&machine);
    assert_eq!(unpacked(&copy), whole);

    for (rest, kept, output) in [(&start[..], false, 10), (b"", true, 20), (b"{\"type\":\"last-prompt\"}\n", true, 20)]
    {
        fs::write(&session.path, rest).unwrap();
        check(&sync(&machine), json!({"earlier_versions": 0}));
        assert_eq!(unpacked(&copy), whole);
        check(&machine.card("s"), json!({"kept": kept, "title": "One", "tokens": {"output": output}}));
    }

    delete(&session);
    session.turn("Something else");
    check(&sync(&machine), json!({"earlier_versions": 1, "sessions": 1}));
    assert_eq!(unpacked(&copy), fs::read(&session.path).unwrap());
    assert_eq!(unpacked(&copy.with_file_name("s.1.earlier.zst")), whole);
}

#[test]
fn a_transcript_that_moves_keeps_its_one_copy() {
    let machine = Machine::new();
    let (session, moved) = (machine.session("s"), machine.session_in("s", "/work-tree/other"));
    session.turn("One");
    sync(&machine);
    let before = fs::read(copy_of(&machine, "s")).unwrap();
    fs::create_dir(moved.path.parent().unwrap()).unwrap();
    fs::rename(&session.path, &moved.path).unwrap();
    session.record(json!({"type": "last-prompt"}));
    moved.turn("Two");
    check(&sync(&machine), json!({"sessions": 1, "earlier_versions": 0}));
    assert!(fs::read(copy_of(&machine, "s")).unwrap().starts_with(&before));
    delete(&moved);
    check(&machine.cards(), json!([{"kept": true, "tokens": {"output": 20}}]));
}

#[test]
fn a_damaged_copy_is_reported_and_made_again_while_its_original_lasts() {
    let machine = Machine::new();
    let (lasting, gone) = (machine.session("lasting"), machine.session("gone"));
    lasting.turn("One");
    gone.turn("Two");
    sync(&machine);
    delete(&gone);
    for name in ["lasting", "gone"] {
        fs::write(copy_of(&machine, name), "not zstd at all, and longer than a note").unwrap();
    }
    sync(&machine);
    assert_eq!(unpacked(&copy_of(&machine, "lasting")), fs::read(&lasting.path).unwrap());
    assert_eq!(machine.problems(), json!({"unreadable_file": 1}));
}

#[test]
fn one_flipped_bit_is_repaired_by_a_sync_or_costs_only_its_frame() {
    let machine = Machine::new();
    let (session, copy) = (machine.session("s"), copy_of(&machine, "s"));
    session.turn("The first").prompt("Long").reply(&noise(600_000)).turn("The last");
    let flip = || {
        sync(&machine);
        let mut bytes = fs::read(&copy).unwrap();
        let middle = bytes.len() / 2;
        bytes[middle] ^= 1;
        fs::write(&copy, bytes).unwrap();
    };
    flip();
    sync(&machine);
    assert!(unpacked(&copy) == fs::read(&session.path).unwrap());
    flip();
    delete(&session);
    let shown = machine.run(&["transcript", "s"]);
    assert!(["The first", "is damaged here", "The last"].iter().all(|text| shown.contains(text)), "{shown}");
}

#[test]
fn a_kill_during_a_copy_loses_nothing_that_was_kept_before() {
    let machine = Machine::new();
    let (session, copy) = (machine.session("s").aged(DAY), copy_of(&machine, "s"));
    session.turn("Kept before");
    sync(&machine);
    let (sealed, rows) = (fs::read(&copy).unwrap(), fs::read(&session.path).unwrap());
    let filler = session.line(json!({"type": "system", "content": noise(200_000)}));
    session.bytes(filler.repeat(30)).turn("Written after");
    let (whole, aside) = (fs::read(&session.path).unwrap(), machine.root.join("aside"));

    // A kill that comes too late tests nothing, so it is tried until one tears the copy.
    eventually(|| {
        fs::write(&copy, &sealed).unwrap();
        let mut server = machine.serve();
        wait_for_growth(&copy, sealed.len());
        server.process.kill();
        let is_torn = (rows.len() + 1..whole.len()).contains(&unpacked(&copy).len());
        if is_torn { Ok(()) } else { Err("no kill came during the copy".to_owned()) }
    });
    assert!(fs::read(&copy).unwrap().starts_with(&sealed));

    fs::rename(&session.path, &aside).unwrap();
    check(&machine.card("s"), json!({"kept": true, "title": "Kept before", "tokens": {"output": 10}}));
    assert_eq!(machine.problems(), json!({}));
    fs::rename(&aside, &session.path).unwrap();
    check(&sync(&machine), json!({"earlier_versions": 0}));
    assert!(unpacked(&copy) == whole);
}

#[test]
fn a_copy_that_is_under_way_when_its_card_is_forgotten_does_not_come_back() {
    let machine = Machine::new();
    let (session, copy) = (machine.session("s"), copy_of(&machine, "s"));
    session.turn("Replaced");
    sync(&machine);
    delete(&session);
    session.turn("A secret").subagent("a").turn("Another");
    check(&sync(&machine), json!({"earlier_versions": 1}));
    let size = fs::read(&copy).unwrap().len();
    session.bytes(session.line(json!({"type": "system", "content": noise(200_000)})).repeat(50));

    let _server = machine.serve();
    wait_for_growth(&copy, size);
    machine.run(&["forget", "--yes", "s"]);
    let files = || fs::read_dir(copy.parent().unwrap()).unwrap().count();
    assert_eq!(files(), 0);
    check(&sync(&machine), json!({"sessions": 0, "missing": 0, "used_bytes": 0}));
    assert_eq!(files(), 0);
}

#[test]
fn a_transcript_of_several_slices_is_kept_whole_and_read_from_its_end() {
    let machine = Machine::new();
    let session = machine.session("s");
    let filler = session.line(json!({"type": "system", "content": "x".repeat(1_000_000)}));
    session.turn("First").bytes(filler.repeat(10)).turn("Last");
    sync(&machine);
    assert!(unpacked(&copy_of(&machine, "s")) == fs::read(&session.path).unwrap());
    delete(&session);
    let page = machine.serve().get("/api/cards/s/conversation?limit=2");
    let texts: Vec<&Value> = page["entries"].as_array().unwrap().iter().map(|entry| &entry["text"]).collect();
    assert_eq!(texts, ["Last", "Done."]);
}

#[test]
fn resuming_restores_subagents_beside_a_session_that_moved_and_replaces_no_file() {
    if lacks(&["tmux"]) {
        return;
    }
    let machine = Machine::new();
    write_program(&machine.root.join("bin/claude"), "exit 1");
    let (session, moved) = (machine.session("s"), machine.session_in("s", &machine.root));
    let agent = session.turn("One").subagent("a");
    let agent_rows = fs::read(&agent.turn("Search").path).unwrap();
    fs::write(agent.path.with_extension("meta.json"), "{}").unwrap();
    sync(&machine);
    delete(&session);
    let start = unpacked(&copy_of(&machine, "s"));
    moved.bytes(start).record(json!({"type": "relocated", "relocatedCwd": machine.root})).turn("Two");
    sync(&machine);
    let rows = fs::read(&moved.path).unwrap();

    fs::write(&moved.path, "").unwrap();
    assert!(machine.fail(&["resume", "s"]).contains("is in the way"));
    assert_eq!(fs::read(&moved.path).unwrap(), b"");
    delete(&moved);
    // The stand-in for Claude Code ends at once, by when the files are back.
    machine.fail(&["resume", "s"]);
    _ = machine.program("tmux").arg("kill-server").output();
    let agent = moved.subagent("a").path;
    assert_eq!((fs::read(&moved.path).unwrap(), fs::read(&agent).unwrap()), (rows, agent_rows));
    assert_eq!(fs::read(agent.with_extension("meta.json")).unwrap(), b"{}");
    assert_eq!(moved.path.metadata().unwrap().permissions().mode() & 0o777, 0o600);
    check(&machine.card("s"), json!({"kept": false, "tokens": {"output": 30}}));
}
