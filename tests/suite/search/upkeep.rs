//! The index follows the transcripts, and survives what happens to it.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::Stdio;

use serde_json::{Value, json};

use super::{DAY, address, catch_up, comes_to_find, finds, search, serve, sorted_names, title};
use crate::support::{Machine, Running, check, eventually};

fn index_dir(machine: &Machine) -> PathBuf {
    machine.home.join("cache/search")
}

fn files_in(dir: &Path) -> Vec<PathBuf> {
    let paths = fs::read_dir(dir).into_iter().flatten().flatten().map(|entry| entry.path());
    paths.flat_map(|path| if path.is_dir() { files_in(&path) } else { vec![path] }).collect()
}

/// Too old for the passing of time to change a score.
fn old_sessions(machine: &Machine, count: i64, words_each: i64) {
    for number in 0..count {
        let session = machine.session(&format!("s{number}")).aged((40 + number) * DAY);
        let output: String = (0..words_each + number).map(|word| format!("w{} ", word * (number + 1) % 997)).collect();
        title(&session, "Work").prompt("A badger").call("Bash", json!({})).result("Bash", &output, json!({}));
    }
}

fn ranking(results: &Value) -> Vec<String> {
    let line = |result: &Value| {
        format!("{} {:.5} {}", result["session_id"], result["score"].as_f64().unwrap(), result["snippets"])
    };
    results.as_array().unwrap().iter().map(line).collect()
}

#[test]
fn what_is_written_becomes_findable_with_no_one_asking() {
    let machine = Machine::new();
    let server = serve(&machine);
    let session = machine.session("s");
    session.turn("A badger");
    comes_to_find(&server, &[("badger", "s")]);

    let row = session.line(json!({"type": "user", "message": {"content": "A dingo"}}));
    session.reply("A camel").bytes(&row[..row.len() - 10]);
    comes_to_find(&server, &[("badger camel", "s")]);
    session.bytes(&row[row.len() - 10..]).subagent("a1").turn("An egret");
    comes_to_find(&server, &[("badger camel dingo egret", "s")]);
    check(&search(&server, "dingo"), json!([{"snippets": ["A dingo"]}]));
}

#[test]
fn a_command_catches_up_by_itself_and_rewrites_nothing_when_nothing_changed() {
    let machine = Machine::new();
    let session = machine.session("s");
    session.turn("Go");
    assert_eq!(machine.json(&["search", "badger"]), json!([]));
    session.reply("A badger");
    check(&machine.json(&["search", "badger"]), json!([{"snippets": ["A badger"]}]));

    let index = || machine.stored_files().into_iter().filter(|(path, _)| path.starts_with(index_dir(&machine)));
    let before: Vec<_> = index().collect();
    check(&machine.json(&["index"]), json!({"ready": true, "sessions": 1, "progress": null}));
    assert!(!before.is_empty() && index().eq(before));
}

#[test]
fn only_its_owner_can_read_the_index() {
    let machine = Machine::new();
    machine.session("s").turn("A badger");
    machine.run(&["index"]);
    assert_eq!(fs::metadata(index_dir(&machine)).unwrap().permissions().mode() & 0o077, 0);
}

#[test]
fn a_replaced_transcript_is_read_again_whatever_its_length() {
    let machine = Machine::new();
    let session = machine.session("s");
    let replace = |text: &str| {
        let rows = ["Go", text].map(|text| session.line(json!({"type": "user", "message": {"content": text}})));
        machine.write(
            "projects/-work-tree-shop/s.jsonl",
            format!("{}\n{}", json!({"type": "custom-title", "customTitle": "Work"}), rows.concat()),
        );
    };
    replace("badger");
    let server = serve(&machine);
    let mut before = "badger";
    for text in ["ferret", "a much longer gazelle", "ibis"] {
        replace(text);
        comes_to_find(&server, &[(text, "s"), (before, "")]);
        check(&search(&server, text), json!([{"snippets": [text]}]));
        before = text;
    }
    drop(server);
    replace("jackal, and longer again");
    finds(&serve(&machine), &[("jackal", "s"), ("ibis", "")]);
}

#[test]
fn a_transcript_that_moves_is_found_once() {
    let machine = Machine::new();
    let session = machine.session("s");
    session.turn("Go").reply("A badger");
    let server = serve(&machine);
    let moved = machine.session_in("s", "/work-tree/shop/.claude/worktrees/fix");
    fs::create_dir_all(moved.path.parent().unwrap()).unwrap();
    fs::rename(&session.path, &moved.path).unwrap();
    moved.reply("A camel");
    comes_to_find(&server, &[("camel", "s")]);
    check(&search(&server, "badger"), json!([{"snippets": ["A badger"]}]));
}

#[test]
fn a_deleted_transcript_that_was_kept_is_found_as_before_even_by_a_new_index() {
    let machine = Machine::new();
    old_sessions(&machine, 2, 300);
    let agent = machine.session("s0").aged(40 * DAY).subagent("a1");
    agent.prompt("Look").reply("A lemur");
    machine.run(&["history", "--sync"]);
    let found = || ranking(&machine.json(&["search", "badger", "lemur"]));
    let expected = found();
    assert!(expected.len() == 1 && expected[0].contains("A lemur"), "{expected:?}");
    fs::remove_dir_all(machine.claude.join("projects/-work-tree-shop")).unwrap();
    assert_eq!(found(), expected);
    machine.run(&["index", "--rebuild"]);
    assert_eq!(found(), expected);
}

#[test]
fn a_deleted_transcript_that_was_not_kept_leaves_the_index() {
    let machine = Machine::new();
    machine.config("[history]\nenabled = false\n");
    let [early, late, _] =
        ["early", "late", "stays"].map(|id| machine.session(id).turn("Go").reply("A badger").clone());
    machine.run(&["index"]);
    fs::remove_file(early.path).unwrap();
    let server = serve(&machine);
    finds(&server, &[("badger", "late stays")]);
    fs::remove_file(late.path).unwrap();
    comes_to_find(&server, &[("badger", "stays")]);
}

#[test]
fn a_mounted_source_is_searched_for_as_long_as_it_is_one() {
    let (machine, other) = (Machine::new(), Machine::new());
    machine.session("here").turn("Go").reply("A badger here");
    let there = other.session("there");
    there.turn("Go").reply("A badger there");
    machine.run(&["index"]);

    machine.config(&format!("[[sources]]\nname = \"box\"\ndir = {:?}\n", other.claude));
    let server = serve(&machine);
    check(&search(&server, "badger is:mounted"), json!([{"machine": "box", "snippets": ["A badger there"]}]));
    there.reply("A camel");
    comes_to_find(&server, &[("camel", "there")]);

    drop(server);
    machine.config("");
    assert_eq!(sorted_names(&machine.json(&["search", "badger"])), "here");
}

#[test]
fn a_kill_while_indexing_loses_nothing_and_counts_nothing_twice() {
    let machine = Machine::new();
    let state = || files_in(&index_dir(&machine));
    // Each run has more to read, and is killed this many steps into its writing, if it has not finished by then.
    for (words_each, steps) in [(8000, 1), (1000, 1), (1000, 2), (1000, 3)] {
        old_sessions(&machine, 30, words_each);
        let (mut last, mut changes) = (state(), 0);
        let mut indexing = Running(machine.andon(&["index"]).stdout(Stdio::null()).spawn().unwrap());
        eventually(|| {
            let now = state();
            changes += i32::from(now != last);
            last = now;
            let is_over = changes >= steps || indexing.0.try_wait().unwrap().is_some();
            if is_over { Ok(()) } else { Err("the index does not change".to_owned()) }
        });
        indexing.kill();
    }
    let found = || ranking(&machine.json(&["search", "badger", "w5", "--limit", "200"]));
    let after_kills = found();
    machine.run(&["index", "--rebuild"]);
    assert_eq!((after_kills.len(), after_kills), (30, found()));
}

/// What a crash, a bad disk or a cleaner does to a file.
type Damage = fn(&Path);

const DAMAGES: [(&str, Damage); 4] = [
    ("deleted", |path| _ = fs::remove_file(path)),
    ("emptied", |path| _ = fs::write(path, "")),
    ("truncated", |path| rewrite(path, |bytes| bytes.truncate(bytes.len() / 2))),
    ("garbled", |path| {
        rewrite(path, |bytes| {
            let third = bytes.len() / 3;
            bytes[third..third * 2].iter_mut().for_each(|byte| *byte ^= 0x55);
        });
    }),
];

fn rewrite(path: &Path, change: fn(&mut Vec<u8>)) {
    if let Ok(mut bytes) = fs::read(path) {
        change(&mut bytes);
        fs::write(path, bytes).unwrap();
    }
}

#[test]
fn damage_to_one_file_of_the_index_or_to_all_is_repaired() {
    let machine = Machine::new();
    old_sessions(&machine, 3, 300);
    let found = || ranking(&machine.json(&["search", "badger", "w12"]));
    found();
    for (name, damage) in DAMAGES {
        for count in [1, usize::MAX] {
            // So that the index is not all of one making.
            machine.session("s0").aged(40 * DAY).reply("More");
            let expected = found();
            let files = files_in(&index_dir(&machine));
            assert!(expected.len() == 3 && !files.is_empty());
            files.iter().take(count).for_each(|path| damage(path));
            assert_eq!(found(), expected, "{name}");
        }
    }
}

#[test]
fn a_running_server_repairs_its_index() {
    let machine = Machine::new();
    old_sessions(&machine, 3, 300);
    let server = serve(&machine);
    let remove_folder = |path: &Path| _ = fs::remove_dir_all(path.parent().unwrap());
    for (name, damage) in DAMAGES.into_iter().chain([("uprooted", remove_folder as Damage)]) {
        files_in(&index_dir(&machine)).iter().for_each(|path| damage(path));
        machine.session("new").turn("Go").reply(name);
        server.wait_for(&address(name), json!([{"session_id": "new"}]));
        comes_to_find(&server, &[("badger w12", "s0 s1 s2")]);
        catch_up(&server);
    }
    drop(server);
    assert_eq!(sorted_names(&machine.json(&["search", "badger"])), "s0 s1 s2");
}

#[test]
fn an_index_that_cannot_be_written_is_explained_and_the_board_goes_on() {
    let machine = Machine::new();
    machine.session("s").turn("A badger");
    fs::create_dir_all(&machine.home).unwrap();
    fs::write(machine.home.join("cache"), "in the way").unwrap();
    let complaint = machine.fail(&["index"]);
    assert!(complaint.contains("cache/search") && complaint.contains("hint:"), "{complaint}");

    let server = machine.serve();
    assert!(machine.fail(&["search", "badger"]).contains("cache/search"));
    server.wait_for_cards(json!([{"title": "A badger"}]));
    fs::remove_file(machine.home.join("cache")).unwrap();
    assert_eq!(sorted_names(&machine.json(&["search", "badger"])), "s");
}
