//! Controlling a machine from the hub.

use serde_json::json;

use super::stage::{Hub, on_both, text};
use crate::asks::{Claude, bash};
use crate::support::{Machine, check, lacks};

#[test]
fn only_those_whom_the_owner_allows_can_answer_and_a_retry_does_nothing() {
    if lacks(&["bash"]) {
        return;
    }
    on_both(|hub, postgres| {
        let machine = Machine::new();
        let server = hub.join(&machine, "laptop", &["--control"]);
        let (viewer, helper) = (hub.person("reader", "viewer"), hub.person("helper", "member"));
        let mut claude = Claude::start(&machine);
        let hook = claude.ask(bash("touch made.txt"));
        let ask = &hub.wait_for("/api/asks", json!([{"content": {"command": "touch made.txt"}}]))[0];
        let (answer, allow) = (format!("POST /api/asks/{}/answer", text(&ask["id"])), json!({"type": "allow"}));
        check(
            &viewer.get("/api/cards/one"),
            json!({"actions": [], "needs_you": false, "detail": null, "team": {"owner": "laptop"}}),
        );
        check(&helper.get("/api/cards/one"), json!({"actions": ["pin", "assign"]}));
        viewer.is_refused(&answer, allow.clone(), 403, "needs the role member");
        helper.is_refused(&answer, allow.clone(), 403, "andon share --allow helper");

        machine.run(&["share", "--allow", "Helper"]);
        hub.equals(&[&server]);
        let first = helper.send_once(&answer, allow.clone(), "key").json();
        check(&hook.printed(), json!({"behavior": "allow"}));
        check(&first, json!({"asks": [], "machine": "laptop"}));
        assert_eq!(helper.send_once(&answer, allow.clone(), "key").status, 200);
        helper.is_refused(&answer, allow, 409, "not open");
        check(&server.get("/api/audit?kind=answer")["events"], json!([{"actor": "helper", "origin": "hub"}]));
        let events = json!([{"kind": "answer", "origin": "laptop: hub"}, {"kind": "command", "summary": "Asked laptop to allow an ask"}]);
        hub.wait_for("/api/audit?actor=helper&kind=answer,command", json!({"events": events}));
        assert!(
            postgres.is_none_or(
                |postgres| postgres.sql("SELECT person, action, state FROM commands") == "helper|allow|done"
            )
        );

        let shop = machine.repository("shop");
        let task = serde_json::from_str::<serde_json::Value>(&machine.run(&[
            "new",
            "--json",
            "--project",
            shop.to_str().unwrap(),
            "--title",
            "Later",
            "--",
            "Do it",
        ]))
        .unwrap();
        let card = text(&hub.wait_for_card("Later", json!({"id": task["id"]}))["id"]).to_owned();
        for _ in 0..2 {
            let delivery = helper
                .send_once(&format!("POST /api/cards/{card}/prompts"), json!({"text": "And then"}), "again")
                .json();
            check(&delivery, json!({"sent": false, "card": {"queued": 1, "queue": {"prompts": []}}}));
        }
        let edit = json!({"type": "edit_task", "task": {"permission_mode": "bypassPermissions"}});
        helper.is_refused(&format!("POST /api/cards/{card}/edits"), edit, 403, "cannot be done from the hub");
        helper.is_refused(
            &format!("POST /api/cards/{card}/terminals"),
            json!(null),
            403,
            "does not share its terminals",
        );
    });
}

#[test]
fn a_command_for_a_machine_that_is_away_expires() {
    let (hub, machine) = (Hub::start(&[]), Machine::new());
    machine.session("one").turn("Fix login");
    drop(hub.join(&machine, "laptop", &["--control"]));
    let card = hub.wait_for_card("one", json!({"actions": ["pin", "assign"], "column": "done"}));
    assert!(card["team"]["offline_since"].is_string());
    let rename = json!({"type": "rename", "title": "Too late"});
    hub.admin().is_refused("POST /api/cards/one/edits", rename, 503, "has expired");
    let server = machine.serve();
    hub.equals(&[&server]);
    check(&server.get("/api/cards/one"), json!({"title": "Fix login"}));
    check(&hub.get("/api/audit?text=expired")["events"], json!([{"actor": "admin", "kind": "command"}]));
}

#[test]
fn a_task_that_a_machine_was_asked_to_start_says_so_and_takes_no_edit() {
    let (hub, machine) = (Hub::start(&[]), Machine::new());
    let shop = machine.repository("shop");
    machine.session_in("one", &shop).turn("Fix login");
    let server = hub.join(&machine, "laptop", &["--control"]);
    hub.wait_for("/api/team", json!({"machines": [{"repositories": [shop]}]}));
    drop(server);
    hub.wait_for_card("one", json!({"actions": ["pin", "assign"]}));
    let task = hub.admin().send("POST /api/cards", json!({"project": shop, "task": {"prompt": "Add a cart"}})).json();
    let id = text(&task["id"]);
    let (start, edits) = (format!("POST /api/team/cards/{id}/start"), format!("POST /api/cards/{id}/edits"));
    std::thread::scope(|scope| {
        scope.spawn(|| hub.admin().is_refused(&start, json!({"machine": "laptop"}), 503, "has expired"));
        hub.wait_for_card(id, json!({"caveat": "laptop was asked to start it, and has not answered."}));
        hub.admin().is_refused(&edits, json!({"type": "archive"}), 409, "asked to start");
    });
    hub.wait_for_card(id, json!({"caveat": null}));
    check(&hub.admin().send(&edits, json!({"type": "archive"})).json(), json!({"column": "archive"}));
}

#[test]
fn giving_up_control_forgets_who_was_allowed() {
    let (hub, machine) = (Hub::start(&[]), Machine::new());
    let _server = hub.join(&machine, "laptop", &["--control", "--terminals", "--allow", "everyone"]);
    machine.run(&["share", "--no-control"]);
    check(&machine.json(&["share", "--control"])["hub"]["sharing"], json!({"terminals": false, "allow": []}));
}
