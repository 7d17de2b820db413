//! What is left on the disk: after a server forgets, after a failure half-way, and after the session is resumed.

use std::fs;
use std::io::Write;
use std::process::Stdio;

use serde_json::{Value, json};

use super::{CANARY, traces};
use crate::support::rig::{self, ANDON, andon, in_the_rig, run, submit};
use crate::support::{Machine, PNG, check, eventually};

/// Returns what the hook printed.
fn fire(machine: &Machine, session: &str, event: &str, mut fields: Value) -> String {
    (fields["session_id"], fields["hook_event_name"], fields["cwd"]) = (session.into(), event.into(), "/".into());
    let mut hook = machine.andon(&["hook"]).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    hook.stdin.take().unwrap().write_all(fields.to_string().as_bytes()).unwrap();
    String::from_utf8(hook.wait_with_output().unwrap().stdout).unwrap()
}

fn risky_call() -> Value {
    json!({"tool_name": "Bash", "tool_input": {"command": format!("shred {CANARY}")}})
}

fn gate(machine: &Machine, card: &str) {
    machine.run(&["gate", "add", "careful", "--command", "shred", "--deny", "--card", card]);
}

#[test]
fn a_running_server_leaves_no_text_and_keeps_the_bare_facts_and_other_cards() {
    let machine = Machine::new();
    machine.session("one").turn(&format!("Buy a {CANARY}")).turn(&format!("New task: paint the {CANARY} hutch blue"));
    machine.session("other").turn("Other work");
    machine.run(&["list"]);
    gate(&machine, "one");
    let server = machine.serve();
    let id = server.get("/api/cards/one")["id"].clone();
    for round in 0..20 {
        let title = format!("{CANARY} {}", "long ".repeat(round * 2));
        server.edit("one", json!({"type": "rename", "title": title}), None).json();
    }
    assert!(fire(&machine, "one", "PreToolUse", risky_call()).contains("deny"));
    fire(&machine, "other", "Stop", json!({"last_assistant_message": "kept-word"}));
    server.wait_for("/api/audit?kind=answer", json!({"events": [{"card_id": id}]}));
    let search = format!("/api/search?q={CANARY}");
    server.wait_for(&search, json!([{"card_id": id}]));
    // A copy is compressed, so the canary might not show in it.
    let is_copied = || {
        let entries = fs::read_dir(machine.home.join("history/local")).into_iter().flatten().flatten();
        entries.map(|entry| entry.file_name()).any(|name| name.to_string_lossy().starts_with("one"))
    };
    eventually(|| is_copied().then_some(()).ok_or("no copy".to_owned()));
    assert!(traces(&machine).len() >= 3, "{:?}", traces(&machine));

    server.post("/api/cards/one/forget", json!(null), None).json();
    assert_eq!(traces(&machine), [""; 0]);
    assert!(!is_copied() && server.get(&search) == json!([]));
    server.wait_for_cards(json!([{"title": "Other work"}]));
    let denial = json!({"actor": "careful", "summary": "Denied (forgotten)", "card_id": id, "card_title": null});
    let events = server.get("/api/audit?kind=answer,forget")["events"].clone();
    check(&events, json!([{"kind": "forget", "card_id": id, "input": {"sessions": ["one"]}}, denial]));
    assert!(fs::read_to_string(machine.home.join("spool/events.jsonl")).unwrap().contains("kept-word"));

    // Resumed by hand, it is still held by its gate, and still leaves nothing.
    fire(&machine, "one", "UserPromptSubmit", json!({"prompt": CANARY}));
    assert!(fire(&machine, "one", "PreToolUse", risky_call()).contains("deny"));
    assert_eq!(fire(&machine, "one", "PermissionRequest", risky_call()), "");
    let is_saved = || fs::read_dir(machine.home.join("cache")).unwrap().flatten().any(|it| it.path().is_file());
    eventually(|| is_saved().then_some(()).ok_or("no scan cache".to_owned()));
    assert_eq!(traces(&machine), [""; 0]);
    drop(server);
    machine.run(&["gate", "list"]);
    assert!(fire(&machine, "one", "PreToolUse", risky_call()).contains("deny"));
    assert_eq!(traces(&machine), [""; 0]);
}

#[test]
fn a_task_goes_with_its_queue_and_the_images_that_no_other_card_has() {
    let machine = Machine::new();
    let (own, shared) = (machine.root.join("own.png"), machine.root.join("shared.png"));
    fs::write(&own, [PNG, CANARY.as_bytes()].concat()).unwrap();
    fs::write(&shared, PNG).unwrap();
    let (own, shared) = (own.to_str().unwrap(), shared.to_str().unwrap());
    machine.run(&["new", "--title", "Doomed", "--image", own, "--image", shared, "--", CANARY]);
    machine.run(&["new", "--title", "Spared", "--image", shared, "--", "Other work"]);
    machine.run(&["send", "Doomed", "--", &format!("Then feed the {CANARY}")]);
    machine.run(&["forget", "--yes", "Doomed"]);
    assert_eq!(traces(&machine), [""; 0]);
    assert_eq!(fs::read_dir(machine.home.join("images")).unwrap().count(), 1);
}

#[test]
fn what_was_cut_short_is_finished_at_the_next_start() {
    let machine = Machine::new();
    machine.session("one").turn(CANARY);
    fire(&machine, "one", "Stop", json!({"last_assistant_message": CANARY}));
    let server = machine.serve();
    // A file where a folder must go stops the erasing just after the tombstone is stored.
    fs::write(machine.home.join("forgotten"), "").unwrap();
    let answer = server.post("/api/cards/one/forget", json!(null), None);
    assert!(answer.status != 200 && answer.body.contains("still on the disk"), "{}", answer.body);
    assert_eq!(server.get("/api/cards?all=true"), json!([]));
    drop(server);
    assert_eq!(traces(&machine), ["spool/events.jsonl"]);

    fs::remove_file(machine.home.join("forgotten")).unwrap();
    assert_eq!(machine.cards(), json!([]));
    assert_eq!(traces(&machine), [""; 0]);
}

#[test]
fn a_real_session_is_forgotten_with_its_asks_and_once_resumed_is_approved_in_its_terminal() {
    in_the_rig(|rig| {
        let traces = || run("sh", &["-c", &format!("grep -rl {CANARY} /tmp/andon; true")]);
        run(ANDON, &["hooks", "install"]);
        rig.open("a", &[]);
        submit("a", &format!("[[bash touch {CANARY}]] [[say Refused.]]"));
        let ask = rig.server.wait_for("/api/asks", json!([{"kind": "permission"}]))[0].clone();
        andon(&["deny", ask["id"].as_str().unwrap(), "--message", CANARY]);
        let card = rig.only_card(json!({"reason": "your_turn", "detail": "Refused."}));
        let session = card["session_ids"][0].as_str().unwrap();
        submit("a", "/exit");
        rig.only_card(json!({"live": false}));
        assert!(traces().contains("/asks/ended/"), "{}", traces());
        andon(&["forget", "--yes", session]);
        assert_eq!(traces(), "");

        rig.open("b", &["--resume", session]);
        submit("b", &format!("[[bash touch {CANARY}-2]] [[say Allowed.]]"));
        rig::answer("b", "Do you want to proceed?", "Enter");
        let made = format!("/home/dev/project/{CANARY}-2");
        eventually(|| fs::metadata(&made).map_err(|cause| cause.to_string()));
        rig.server.wait_for_cards(json!([]));
        assert_eq!(traces(), "");
    });
}
