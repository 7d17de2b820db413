//! What a machine keeps from its hub, and what it can take back.

use serde_json::json;

use super::postgres::Postgres;
use super::stage::{Hub, on_both, text};
use crate::asks::{Claude, bash};
use crate::support::{Machine, check, eventually, lacks};

/// In lower case, so that a branch's name can hold it too.
const MARKER: &str = "zq7marker";

fn has_held(hub: &Hub, postgres: Option<&Postgres>, text: &str) -> bool {
    let in_files =
        hub.host.stored_files().iter().any(|(_, bytes)| memchr::memmem::find(bytes, text.as_bytes()).is_some());
    in_files || postgres.is_some_and(|postgres| postgres.has_ever_held(text))
}

#[test]
fn with_status_no_prompt_command_or_reply_reaches_the_database() {
    if lacks(&["bash"]) {
        return;
    }
    on_both(|hub, postgres| {
        let (machine, said) = (Machine::new(), format!("{MARKER} in some words"));
        let server = hub.join(&machine, "laptop", &[]);
        let (shop, busy) = (machine.repository("shop"), machine.process());
        let plain = machine.session("plain");
        plain
            .prompt(&said)
            .call("TodoWrite", json!({"todos": [{"content": said, "activeForm": said, "status": "in_progress"}]}));
        plain.call("Bash", json!({"command": said, "description": said})).runs_in(busy.0.id(), "busy");
        machine
            .session("titled")
            .prompt(&said)
            .reply(&said)
            .record(json!({"type": "ai-title", "aiTitle": "A worded title"}));
        let drifting = machine.session("drifting");
        drifting
            .record(json!({"type": "ai-title", "aiTitle": "Fix the login form"}))
            .turn("Fix the login form")
            .reply(&said);
        drifting
            .turn(&format!("New task: migrate the {MARKER} billing database to another cluster"))
            .turn(&format!("Check the {MARKER} billing cluster"));
        machine.job("job", json!({"name": MARKER, "intent": said, "state": "blocked", "tempo": "blocked", "needs": said, "detail": said}));
        machine.job("failed", json!({"state": "failed", "detail": said}));
        let task = serde_json::from_str::<serde_json::Value>(&machine.run(&[
            "new",
            "--json",
            "--project",
            shop.to_str().unwrap(),
            "--worktree",
            "--goal",
            &said,
            "--",
            &said,
        ]))
        .unwrap();
        machine.run(&["send", text(&task["id"]), "--", &said]);
        server.wait_for_card("titled", json!({"title": "A worded title"}));
        let fork = machine.json(&["fork", "plain"]);
        machine.session_in("rooted", &shop).turn(&said);
        server.wait_for_card("rooted", json!({"title": said, "project": shop, "column": "done"}));
        let apart = machine.json(&["fork", "rooted", "--worktree"]);
        let beside = machine.json(&["fork", text(&apart["id"])]);
        server.wait_for_card(text(&beside["id"]), json!({"branch": format!("worktree-{MARKER}-in-some-words-fork")}));

        let mut claude = Claude::start(&machine);
        let hook = claude.ask(bash(&said));
        let ask = &server.wait_for("/api/asks", json!([{"kind": "permission"}]))[0];
        let blocked =
            hub.wait_for_card("one", json!({"reason": "permission", "asks": [], "detail": null, "first_prompt": null}));
        assert_eq!(blocked["title"], "Work in shop");
        let card = text(&blocked["id"]);
        hub.admin().is_refused(
            &format!("GET /api/cards/{card}/conversation"),
            json!(null),
            403,
            "shares only the status",
        );
        hub.admin().is_refused(
            &format!("POST /api/cards/{card}/prompts"),
            json!({"text": "Hi"}),
            403,
            "cannot be controlled",
        );
        check(&hub.get(&format!("/api/team/search?q={MARKER}")), json!({"results": [], "status_only": 1}));
        machine.run(&["deny", text(&ask["id"]), "--message", &said]);
        hook.printed();
        hub.wait_for("/api/audit?kind=answer", json!({"events": [{"summary": "Denied (not shared)", "input": {}}]}));
        hub.wait_for_card(text(&fork["id"]), json!({"machine": "laptop"}));
        hub.equals(&[&server]);
        assert!(hub.moves(card).contains(&"permission".to_owned()));

        assert!(has_held(hub, postgres, "A worded title"));
        assert!(!has_held(hub, postgres, MARKER), "{}", hub.get("/api/cards?all=true"));
        // The same look finds it once it is shared.
        machine.run(&["share", "--share", "content"]);
        hub.wait_for_card("titled", json!({"first_prompt": said}));
        assert!(has_held(hub, postgres, MARKER));
    });
}

#[test]
fn a_card_that_took_in_work_which_is_left_out_is_left_out() {
    let (hub, machine) = (Hub::start(&[]), Machine::new());
    let (shop, private) = (machine.repository("shop"), machine.repository("private"));
    for (age, id) in (1..).zip(["taker", "taken", "other"]) {
        machine.session_in(id, &shop).aged(age).turn("Sell teapots");
        machine.session_in(&format!("closed-{id}"), &private).aged(1000).turn(MARKER);
    }
    let _server = hub.join(&machine, "laptop", &["--share", "content", "--exclude", "private"]);
    hub.wait_for_cards(json!([{}, {}, {}]));
    machine.run(&["combine", "taker", "closed-taker"]);
    machine.run(&["combine", "closed-taken", "taken"]);
    hub.wait_for_cards(json!([{"session_ids": ["other"]}]));
    assert!(!has_held(&hub, None, MARKER));
}

#[test]
fn a_project_can_be_left_out_and_content_withdrawn() {
    if lacks(&["bash"]) {
        return;
    }
    on_both(|hub, postgres| {
        let machine = Machine::new();
        let (shop, private) = (machine.repository("shop"), machine.repository("private"));
        let elsewhere = machine.root.join("elsewhere");
        machine.git(&private, &["worktree", "add", "-q", "-b", "diary", elsewhere.to_str().unwrap()]);
        machine.session_in("open", &shop).turn("Sell more teapots");
        machine.session_in("closed", &private).turn(&format!("Teapots and {MARKER}"));
        machine.session_in("outside", &elsewhere).turn(MARKER);
        assert!(machine.fail(&["join", &hub.invitation(&[]), "--exclude", "privat"]).contains("There is no folder"));
        let server = hub.join(&machine, "laptop", &["--share", "content", "--control", "--exclude", "private"]);
        let card = hub.wait_for_cards(json!([{"title": "Sell more teapots"}]))[0]["id"].clone();
        server.wait_for("/api/search?q=teapots", json!([{}, {}]));
        check(&hub.get("/api/search?q=teapots"), json!([{"card_id": card, "machine": "laptop"}]));
        check(&hub.get("/api/team")["machines"][0]["repositories"], json!([shop]));
        assert!(!has_held(hub, postgres, MARKER) && !has_held(hub, postgres, "/private"));

        let mut claude = Claude::start(&machine);
        let hook = claude.ask(bash("brew teapots"));
        machine.run(&["approve", text(&server.wait_for("/api/asks", json!([{}]))[0]["id"])]);
        hook.printed();
        hub.wait_for("/api/audit?text=brew&kind=answer", json!({"events": [{}]}));
        let is_gone = || {
            let all = [hub.get("/api/cards?all=true"), hub.get("/api/audit"), hub.get("/api/usage")]
                .map(|json| json.to_string())
                .concat();
            let rows =
                postgres.map(|postgres| postgres.sql("SELECT * FROM cards; SELECT * FROM audit")).unwrap_or_default();
            if (all.clone() + &rows).contains("teapots") { Err(all + &rows) } else { Ok(()) }
        };
        machine.run(&["share", "--share", "status", "--no-control"]);
        eventually(is_gone);
        eventually(|| {
            if postgres.is_none() && has_held(hub, None, "teapots") { Err("In its files".into()) } else { Ok(()) }
        });

        machine.run(&["share", "--share", "content", "--exclude", "shop"]);
        hub.wait_for_cards(json!([{"session_ids": ["one"]}]));
        machine.run(&["share", "--include", "shop"]);
        hub.wait_for_card("open", json!({"title": "Sell more teapots"}));
        machine.run(&["leave"]);
        is_gone().unwrap();
        assert!(postgres.is_some() || !has_held(hub, None, "teapots"));
        check(&hub.get("/api/cards?all=true"), json!([{"column": "archive"}, {"column": "archive"}]));
        check(&hub.get("/api/audit?kind=answer")["events"], json!([{"summary": "Allowed (not shared)"}]));
        check(&hub.get("/api/usage")["by_person"], json!([{"key": "laptop", "tokens": {"output": 10}}]));

        // It is known again, so nothing counts twice.
        check(
            &machine.json(&["join", &hub.invitation(&[]), "--exclude", "private"])["hub"],
            json!({"owner": "laptop"}),
        );
        hub.equals(&[&server]);
    });
}
