//! Titles that follow the work.

mod model;
mod scores;

use serde_json::json;

use crate::support::{Machine, Server, Session, check};

const FIRST: &str = "Fix the login redirect loop";
const TURN: &str = "New task: add pagination to the invoice list";
const SECOND: &str = "Add pagination to the invoice list";

/// Oldest first, as its timeline tells them.
fn titles_of(server: &Server, card: &str) -> Vec<String> {
    let timeline = server.get(&format!("/api/cards/{card}/timeline"));
    let texts = timeline.as_array().unwrap().iter().map(|entry| entry["text"].as_str().unwrap());
    let lost = texts.filter_map(|text| Some(text.split_once(" from “")?.1.split_once("” to “")?.0.to_owned()));
    let present = server.get(&format!("/api/cards/{card}"))["title"].as_str().unwrap().to_owned();
    lost.chain([present]).collect()
}

fn name(session: &Session, kind: &str, title: &str) {
    session.record(json!({"type": format!("{kind}-title"), format!("{kind}Title"): title}));
}

#[test]
fn a_title_that_a_card_had_finds_it_unless_another_has_it_now() {
    let machine = Machine::new();
    name(machine.session("one").turn(FIRST), "ai", "Login loop");
    machine.run(&["rename", "Login loop", "Sign-in"]);
    let folder = machine.repository("shop");
    machine.run(&["new", "--project", folder.to_str().unwrap(), "--", "Add a wish list\n\nWith sharing."]);
    machine.run(&["rename", "Add a wish list", "Wishes"]);
    check(&machine.card("add a wish list"), json!({"title": "Wishes"}));
    for former in [FIRST, "login LOOP"] {
        check(&machine.card(former), json!({"title": "Sign-in"}));
    }

    name(machine.session("two").turn(FIRST), "ai", "Login loop");
    check(&machine.card("Login loop"), json!({"session_ids": ["two"]}));
    assert!(machine.fail(&["show", FIRST]).contains("fits more than one card"));
}

#[test]
fn a_title_follows_with_no_server_and_is_the_same_without_the_cache() {
    let machine = Machine::new();
    let session = machine.session("one");
    name(session.turn(FIRST), "ai", "Login loop");
    check(&machine.card("one"), json!({"title": "Login loop"}));
    session.turn("commit it").turn("Add pagination to the invoice list");
    check(&machine.card("one"), json!({"title": "Login loop"}));
    session.turn("Fifty invoices to a page");
    let card = machine.card("one");
    check(&card, json!({"title": SECOND}));

    std::fs::remove_dir_all(machine.home.join("cache")).unwrap();
    assert_eq!(machine.card("one"), card);
    assert_eq!(titles_of(&machine.serve(), "one"), ["Login loop", SECOND]);
}

#[test]
fn the_timeline_has_each_title_that_stood_and_none_from_the_first_moments() {
    let machine = Machine::new();
    let session = machine.session("one");
    session.turn(FIRST);
    let server = machine.serve();
    name(&session, "ai", "Login loop");
    server.wait_for_card("one", json!({"title": "Login loop"}));
    session.turn(TURN).turn("Unrelated: upgrade Postgres on staging");
    server.wait_for_card("one", json!({"title": "Upgrade Postgres on staging"}));
    name(&session, "custom", "Database");
    server.wait_for_card("one", json!({"title": "Database"}));
    server.edit("one", json!({"type": "rename", "title": "Mine"}), None).json();
    let all = ["Login loop", SECOND, "Upgrade Postgres on staging", "Database", "Mine"];
    assert_eq!(titles_of(&server, "one"), all);
    server.edit("one", json!({"type": "rename", "title": "Last"}), None).json();
    server.wait_for("/api/search?q=mine", json!([{"card_id": server.get("/api/cards/one")["id"]}]));
}

#[test]
fn a_title_that_a_person_gave_is_never_replaced_and_one_that_a_job_made_up_is() {
    let machine = Machine::new();
    let sessions = ["in-andon", "in-claude", "running", "job", "unnamed-job"].map(|id| machine.session(id));
    sessions.iter().for_each(|session| _ = session.turn(FIRST));
    machine.run(&["rename", "in-andon", "Mine"]);
    name(&sessions[1], "custom", "Mine");
    let process = machine.process();
    sessions[2].session_file(process.0.id(), json!({"name": "Mine", "nameSource": "user", "status": "idle"}));
    machine.job("j1", json!({"sessionId": "job", "state": "done", "name": "Mine", "nameSource": "user"}));
    machine.job("j2", json!({"sessionId": "unnamed-job", "state": "done", "name": "login", "nameSource": "auto"}));
    check(&machine.card("unnamed-job"), json!({"title": "login"}));
    sessions.iter().for_each(|session| _ = session.turn(TURN));
    let titles = sessions.map(|session| machine.card(&session.id)["title"].clone());
    assert_eq!(titles, ["Mine", "Mine", "Mine", "Mine", SECOND]);
    check(&machine.json(&["rename", "in-andon", ""]), json!({"title": SECOND}));
}

#[test]
fn a_fork_keeps_the_title_that_it_was_given_until_its_own_subject_changes() {
    let machine = Machine::new();
    let parent = machine.session_in("one", &machine.root).aged(60);
    let mut last = serde_json::Value::Null;
    for (number, prompt) in [FIRST, TURN].into_iter().enumerate() {
        let (asked, said) = (format!("asked-{number}"), format!("said-{number}"));
        parent.row(json!({"type": "user", "uuid": asked, "parentUuid": last, "message": {"content": prompt}}));
        let message = json!({"id": said, "content": [{"type": "text", "text": "Done."}], "stop_reason": "end_turn"});
        parent.row(json!({"type": "assistant", "uuid": said, "parentUuid": asked, "message": message}));
        last = said.into();
    }
    let fork = machine.json(&["fork", "one"]);
    check(&fork, json!({"title": format!("{SECOND} (fork)")}));
    let id = fork["session_ids"][0].as_str().unwrap();
    machine.session_in(id, &machine.root).aged(-5).turn("Unrelated: upgrade Postgres on staging");
    check(&machine.card(id), json!({"title": "Upgrade Postgres on staging"}));
}

#[test]
fn the_config_switches_it_off_and_on() {
    let machine = Machine::new();
    machine.session("one").turn(FIRST).turn(TURN);
    machine.config("retitle = false");
    let server = machine.serve();
    server.wait_for_card("one", json!({"title": FIRST}));
    let settings = server.post("/api/settings", json!({"retitle": true}), None).json();
    check(&settings, json!({"retitle": true, "retitle_with_model": false}));
    check(&server.get("/api/cards/one"), json!({"title": SECOND}));
}
