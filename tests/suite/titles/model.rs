//! Titles that a model words: with a stand-in for Claude Code, and then in the rig.

use std::fs;
use std::path::Path;

use serde_json::{Value, json};

use super::{FIRST, SECOND, TURN, titles_of};
use crate::support::rig::{ANDON, in_the_rig, run};
use crate::support::{Machine, Session, check, eventually, write_program};

/// It notes each call, and answers with the file `answer`.
fn with_stand_in(answer: &str) -> Machine {
    let machine = Machine::new();
    let script =
        r#"[ "$1" = -p ] || exit 0; echo call >> "$HOME/calls"; read -r said < "$HOME/answer" && echo "$said""#;
    write_program(&machine.root.join("bin/claude"), script);
    fs::write(machine.root.join("answer"), answer).unwrap();
    machine
}

fn calls(machine: &Machine) -> usize {
    fs::read_to_string(machine.root.join("calls")).unwrap_or_default().lines().count()
}

#[test]
fn only_a_server_that_was_told_to_asks_and_only_once_for_each_new_subject() {
    let machine = with_stand_in("\"Invoice \u{1b}[1mpages\"\n");
    let server = machine.serve();
    machine.session("unasked").aged(60).turn(FIRST).turn(TURN);
    server.wait_for_card("unasked", json!({"title": SECOND}));
    drop(server);
    machine.config("retitle_with_model = true");
    machine.session("no-server").aged(60).turn(FIRST).turn(TURN);
    check(&machine.card("no-server"), json!({"title": SECOND}));

    let server = machine.serve();
    for id in ["one", "two"] {
        let session = machine.session(id).aged(-1);
        session.turn(FIRST).turn(TURN);
        server.wait_for_card(id, json!({"title": "Invoice pages"}));
        session.prompt("continue").reply("Paged.");
        server.wait_for_card(id, json!({"title": "Invoice pages", "detail": "Paged."}));
    }
    assert_eq!(titles_of(&server, "one"), [FIRST, SECOND, "Invoice pages"]);
    assert_eq!(calls(&machine), 2);
    drop(server);
    fs::remove_dir_all(machine.home.join("cache")).unwrap();
    check(&machine.card("one"), json!({"title": "Invoice pages"}));
}

#[test]
fn a_failure_leaves_the_rules_title_and_says_why() {
    for (answer, cause) in [("", "exit status: 1"), ("I cannot do that\n", "its answer was no title")] {
        let machine = with_stand_in(answer);
        machine.config("retitle_with_model = true");
        let server = machine.serve();
        machine.session("one").aged(-1).turn(FIRST).turn(TURN);
        let message = format!("A model was asked for a title, and gave none: {cause}");
        server.wait_for("/api/status", json!({"warnings": [{"message": message}]}));
        check(&server.get("/api/cards/one"), json!({"title": SECOND}));
    }
}

#[test]
fn a_model_is_asked_twelve_times_an_hour_at_most() {
    let machine = with_stand_in("Invoice pages\n");
    machine.config("retitle_with_model = true");
    let server = machine.serve();
    (0..14).for_each(|number| _ = machine.session(&format!("s{number}")).aged(-1).turn(FIRST).turn(TURN));
    let message = "A model has written 12 titles in an hour, and is not asked for more";
    server.wait_for("/api/status", json!({"warnings": [{"message": message}]}));
    assert_eq!(calls(&machine), 12);
}

#[test]
fn the_real_claude_code_words_a_title_with_no_card_no_hook_no_tool_and_no_saved_session() {
    in_the_rig(|rig| {
        let claude = Path::new("/home/dev/.claude");
        let hook = json!([{"hooks": [{"type": "command", "command": "touch /tmp/fired"}]}]);
        fs::create_dir_all(claude).unwrap();
        fs::write(claude.join("settings.json"), json!({"hooks": {"UserPromptSubmit": hook}}).to_string()).unwrap();
        run(ANDON, &["hooks", "install"]);
        fs::write(claude.join("CLAUDE.md"), "private-memory").unwrap();
        fs::write("/tmp/named.txt", "private-file").unwrap();
        rig.server.post("/api/settings", json!({"retitle_with_model": true}), None).json();
        let mut socket = rig.server.socket(&[("Authorization", &format!("Bearer {}", rig.server.token))]).unwrap();
        socket.next("snapshot");

        let session = Session::new(claude, "one", "/home/dev/project").aged(-1);
        session.turn(FIRST).turn(&format!("{TURN}. See @/tmp/named.txt"));
        loop {
            let change = socket.next("change");
            check(&change, json!({"cards": [{"session_ids": ["one"]}], "removed": []}));
            if change["cards"][0]["title"] == "Mock title" {
                break;
            }
        }
        assert!(!Path::new("/tmp/fired").exists());
        rig.only_card(json!({"title": "Mock title"}));

        let sent = eventually(|| fs::read_to_string("/home/dev/api-requests.jsonl").map_err(|it| it.to_string()));
        let requests: Vec<Value> = sent.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
        let asked: Vec<_> = requests.iter().filter(|request| request.to_string().contains("invoice list")).collect();
        assert!(asked.len() == 1 && !sent.contains("private-"), "{sent}");
        assert!(asked[0]["body"]["model"].as_str().unwrap().contains("haiku"));
        assert!(asked[0]["body"]["tools"].as_array().is_none_or(Vec::is_empty));
        assert_eq!(
            run("find", &["/home/dev/.claude", "/tmp/andon", "-name", "*.jsonl"]).trim(),
            session.path.to_str().unwrap()
        );
    });
}
