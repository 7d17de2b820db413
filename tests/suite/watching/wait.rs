use std::fs;
use std::process::Command;

use serde_json::{Value, json};

use super::Agent;
use crate::support::client::Client;
use crate::support::rig::{ANDON, andon, in_the_rig, run};
use crate::support::{Machine, check};

#[track_caller]
fn wait(machine: &Machine, arguments: &[&str]) -> (i32, String) {
    let output = machine.andon(&["wait"]).args(arguments).output().unwrap();
    (output.status.code().unwrap(), String::from_utf8([output.stdout, output.stderr].concat()).unwrap())
}

#[test]
fn the_exit_code_says_how_the_work_came_to_rest() {
    let machine = Machine::new();
    let [done, asking, mut crashing] = ["done", "asking", "crashing"].map(|id| Agent::new(&machine, id, id));
    machine.session("archived").aged(400_000).turn("archived");
    machine.session("refused").prompt("refused").api_error(500);
    let server = machine.serve();
    let late = "“done” has not ended in time (In Progress).\n";
    assert_eq!(wait(&machine, &["done", "--timeout=0.2"]), (124, late.to_owned()));
    // A move by hand hides the work, and does not end it.
    server.edit("done", json!({"type": "archive"}), None).json();
    let (code, card) = wait(&machine, &["done", "--timeout=700ms", "--json"]);
    assert_eq!(code, 124);
    check(&serde_json::from_str(&card).unwrap(), json!({"column": "archive", "outcome": null}));

    let mut clients = ["done", "asking", "crashing"].map(|id| Client::start(machine.andon(&["wait", id])));
    done.finishes();
    asking.asks();
    crashing.process.kill();
    assert_eq!(clients.each_mut().map(Client::exit_code), [0, 3, 4]);
    assert_eq!(clients[1].printed(), "“asking” needs you (Waiting: permission).\nBash: make\n");

    assert_eq!(wait(&machine, &["archived", "--timeout=0"]), (0, "“archived” has finished (Archive).\nDone.\n".into()));
    assert_eq!(wait(&machine, &["refused"]).0, 4);
    assert_eq!(wait(&machine, &["no such card"]).0, 1);
    for timeout in ["--timeout=soon", "--timeout=-5s", "--timeout="] {
        let (code, said) = wait(&machine, &["done", timeout]);
        assert!(code == 2 && said.contains("90s, 10m or 2h"), "{timeout}: {said}");
    }
}

#[test]
fn a_card_that_is_forgotten_ends_the_wait_with_an_error() {
    let machine = Machine::new();
    let _server = machine.serve();
    machine.run(&["new", "--title=Later", "--", "Some day"]);
    let mut client = Client::start(machine.andon(&["wait", "Later"]));
    client.says("is in Backlog");
    machine.run(&["forget", "--yes", "Later"]);
    assert_eq!(client.exit_code(), 1);
    client.says("“Later” no longer exists");
}

#[test]
fn it_returns_for_the_last_prompt_and_never_for_an_earlier_turn() {
    in_the_rig(|_| {
        let wait = |card: &str, code: i32, expected: Value| {
            let mut wait = Command::new(ANDON);
            let output = wait.args(["wait", card, "--json", "--timeout=90"]).env("ANDON_HOME", "/tmp/andon").output();
            let output = output.unwrap();
            check(&serde_json::from_slice(&output.stdout).unwrap(), expected);
            assert_eq!(output.status.code(), Some(code));
        };
        let said = |text: &str| json!({"outcome": "finished", "detail": text, "queue": {"prompts": []}});
        let send = |card: &str, text: &str| andon(&["send", card, "--", text])["sent"].as_bool().unwrap();
        andon(&["hooks", "install"]);
        andon(&["new", "--start", "--title=a", "--permission-mode=default", "--", "[[sleep 1]] [[say One.]]"]);
        wait("a", 0, said("One."));
        assert!(send("a", "[[bash touch made.txt]] [[say Two.]]"));
        wait("a", 3, json!({"reason": "permission"}));
        assert!(!send("a", "[[say Three.]]") && !send("a", "[[sleep 1]] [[say Four.]]"));
        andon(&["approve", andon(&["asks"])[0]["id"].as_str().unwrap()]);
        wait("a", 0, said("Four."));
        assert!(fs::exists("made.txt").unwrap());

        // With no server, and to a session that must be resumed for it.
        andon(&["stop", "a"]);
        run(ANDON, &["serve", "--stop"]);
        send("a", "[[sleep 2]] [[error 400]]");
        wait("a", 4, json!({"reason": "error"}));

        andon(&["new", "--start", "--background", "--title=b", "--", "[[sleep 1]] [[say Five.]]"]);
        wait("b", 0, said("Five."));
        send("b", "[[sleep 1]] [[say Six.]]");
        wait("b", 0, said("Six."));
    });
}
