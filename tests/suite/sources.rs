//! Other machines' folders, and the config that names them.

use std::fs;
use std::io::{BufRead, BufReader};
use std::process::{Command, Stdio};

use serde_json::json;

use crate::support::{Machine, Running, ago, check, lacks};

fn mount(machine: &Machine, other: &Machine) {
    machine.config(&format!("[[sources]]\nname = \"box\"\ndir = {:?}\n", other.claude));
}

#[test]
fn a_folder_with_only_jobs_is_believed_and_reading_it_stores_nothing() {
    let (machine, other) = (Machine::new(), Machine::new());
    other.job("j", json!({"state": "working", "tempo": "active", "updatedAt": ago(900_000)}));
    let source = format!("--source=box={}", other.claude.display());
    let cards = machine.json(&["list", &source]);
    check(&cards, json!([{"machine": "box", "mounted": true, "live": true, "column": "in_progress"}]));
    assert!(!machine.home.exists());

    machine.session("s").turn("Go");
    machine.run(&["pin", "s"]);
    let stored = machine.stored_files();
    machine.session("t").turn("More");
    check(&machine.json(&["list", &source]), json!([{"id": cards[0]["id"]}, {"pinned": true}, {"title": "More"}]));
    assert!(machine.stored_files() == stored);
    let _server = machine.serve();
    check(&machine.json(&["board", "--once", &source]), json!([{"job_id": "j"}, {}, {}]));
}

#[test]
fn a_half_written_state_or_an_unmounted_folder_leaves_the_card_as_it_was() {
    let (machine, other) = (Machine::new(), Machine::new());
    mount(&machine, &other);
    other.job("j", json!({"state": "working", "tempo": "blocked", "needs": "approve Bash: ls"}));
    let cards = machine.cards();
    other.write("jobs/j/state.json", "{\"state\":\"wor");
    assert_eq!(machine.cards(), cards);
    check(&machine.json(&["doctor"])["sources"][1], json!({"problems": [{"kind": "damaged_file", "count": 1}]}));

    fs::remove_dir_all(other.claude.join("jobs")).unwrap();
    let server = machine.serve();
    check(&server.get("/api/status"), json!({"sources": [{}, {"state": "missing"}]}));
    assert_eq!(server.get("/api/cards"), cards);
    // Whole and at once, as a mount comes back. A folder that is seen empty on the way says that the job was deleted.
    let aside = Machine::new();
    aside.job("j", json!({"state": "done", "tempo": "idle"}));
    fs::rename(aside.claude.join("jobs"), other.claude.join("jobs")).unwrap();
    server.wait_for_cards(json!([{"id": cards[0]["id"], "column": "done", "unread": true}]));
}

#[test]
fn a_session_that_two_machines_hold_counts_its_tokens_once() {
    let (machine, other) = (Machine::new(), Machine::new());
    mount(&machine, &other);
    let original = machine.session("s");
    other.session("s").bytes(fs::read(&original.turn("Go").path).unwrap());
    let cards = machine.cards();
    let counted = |card: &serde_json::Value| (card["machine"].to_string(), card["tokens"]["output"].as_u64());
    let mut counts: Vec<_> = cards.as_array().unwrap().iter().map(counted).collect();
    counts.sort();
    assert_eq!(counts, [("\"box\"".to_owned(), Some(0)), ("\"local\"".to_owned(), Some(10))]);
}

/// While another process holds a lease on a file, opening it blocks in the kernel, as on a dead mount.
const HOLD_LEASE: &str = "
import fcntl, os, signal, sys
signal.signal(signal.SIGIO, signal.SIG_IGN)
fcntl.fcntl(os.open(sys.argv[1], os.O_RDWR), fcntl.F_SETLEASE, fcntl.F_WRLCK)
print('held', flush=True)
sys.stdin.read()
";

#[test]
fn a_hung_source_stalls_nothing_else_and_an_edit_made_meanwhile_stands() {
    if !cfg!(target_os = "linux") || lacks(&["python3"]) {
        return;
    }
    let (machine, other) = (Machine::new(), Machine::new());
    mount(&machine, &other);
    let far = other.session("far");
    far.turn("Far");
    machine.cards();
    far.turn("Before the edit");
    let mut python = Command::new("python3");
    let mut holder = Running(
        python.args(["-c", HOLD_LEASE]).arg(&far.path).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap(),
    );
    assert_eq!(BufReader::new(holder.0.stdout.take().unwrap()).lines().next().unwrap().unwrap(), "held");

    machine.session("near").turn("Near");
    let output = machine.andon(&["list"]).output().unwrap();
    assert!(String::from_utf8_lossy(&output.stdout).contains("Near"));
    assert!(String::from_utf8_lossy(&output.stderr).contains("does not answer"));
    let server = machine.serve();
    check(&server.get("/api/status"), json!({"sources": [{"state": "ready"}, {"state": "unreachable"}]}));
    machine.session("near").turn("Again");
    server.wait_for_card("near", json!({"tokens": {"output": 20}}));
    assert_eq!(server.edit("far", json!({"type": "move", "column": "backlog"}), None).status, 200);

    holder.kill();
    check(&server.wait_for_card("far", json!({"tokens": {"output": 20}})), json!({"column": "backlog"}));
    server.wait_for("/api/status", json!({"sources": [{}, {"state": "ready"}]}));
}

#[test]
fn a_server_follows_its_config_and_keeps_the_last_good_one() {
    let (machine, other) = (Machine::new(), Machine::new());
    other.job("j", json!({"state": "done"}));
    let server = machine.serve();
    mount(&machine, &other);
    server.wait_for_cards(json!([{"machine": "box"}]));
    machine.run(&["pin", "j"]);

    machine.config("\narchive_afer = \"1h\"");
    let status = server.wait_for("/api/status", json!({"warnings": [{}], "sources": [{}, {"name": "box"}]}));
    assert!(status["warnings"][0]["message"].as_str().unwrap().contains("line 2: unknown field `archive_afer`"));
    machine.config("");
    server.wait_for_cards(json!([]));
    mount(&machine, &other);
    server.wait_for_cards(json!([{"pinned": true}]));
}

#[test]
fn a_config_as_people_type_it_works_and_a_wrong_one_names_its_line() {
    let machine = Machine::new();
    crate::support::Session::new(&machine.root.join("far away"), "s", "/x").aged(5 * 86_400).turn("Go");
    machine
        .config("\u{feff}archive_after = \" 7 Days\"\r\n[[sources]]\r\nname = \" box \"\r\ndir = \"~/far away/\"\r\n");
    check(&machine.cards(), json!([{"machine": "box", "column": "done"}]));
    let mistakes = [
        ("archive_after = \"soon\"", "line 1: archive_after is \"soon\""),
        ("\narchive_after = \"-1h\"", "line 2"),
        ("archive_after = 72", "line 1"),
        ("\n\n[[sources]]\nname = \"Local\"\ndir = \"/x\"", "line 3: the name \"local\" belongs"),
        ("[[sources]]\nname = \"a\"\ndir = \"/x\"\n[[sources]]\nname = \"a\"\ndir = \"/y\"", "line 4: two sources"),
    ];
    for (text, expected) in mistakes {
        machine.config(text);
        let message = machine.fail(&["list"]);
        assert!(message.contains(expected), "{message}");
    }
}
