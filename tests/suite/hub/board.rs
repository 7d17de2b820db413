//! What the team does on its board.

use serde_json::json;

use super::stage::{Hub, on_both, text};
use crate::support::{Machine, check};

fn clone_of_shop(machine: &Machine, folder: &str, remote: &str) -> std::path::PathBuf {
    let dir = machine.repository(folder);
    machine.git(&dir, &["remote", "add", "origin", remote]);
    machine.config("github = false\n");
    dir
}

#[test]
fn one_repository_one_backlog_and_what_the_team_adds() {
    on_both(|hub, _| {
        let (laptop, server) = (Machine::new(), Machine::new());
        let here = clone_of_shop(&laptop, "shop", "https://me:hunter2@git.example/Acme/shop.git");
        let there = clone_of_shop(&server, "work", "git@git.example:acme/shop");
        laptop.session_in("one", &here).turn("Round the total");
        server.session_in("two", &there).turn("Round the tax").turn("Again");
        let _first = hub.join(&laptop, "laptop", &["--share", "content"]);
        let mut second = hub.join(&server, "server", &["--share", "content", "--control"]);
        const SHOP: &str = "git.example/acme/shop";
        hub.wait_for("/api/projects", json!([{"path": SHOP, "name": "shop", "cards": 2}]));
        check(
            &hub.get(&format!("/api/cards?project={SHOP}&person=server")),
            json!([{"project": there, "machine": "server"}]),
        );
        let usage = hub.get("/api/usage");
        check(
            &usage["by_person"],
            json!([{"key": "server", "tokens": {"output": 20}}, {"key": "laptop", "tokens": {"output": 10}}]),
        );
        check(&usage["by_project"], json!([{"key": SHOP, "tokens": {"output": 30}}]));
        check(
            &hub.get("/api/cards/one/conversation")["entries"],
            json!([{"text": "Round the total"}, {"text": "Done."}]),
        );

        let (helper, viewer) = (hub.person("helper", "member"), hub.person("reader", "viewer"));
        let new = json!({"project": SHOP, "task": {"prompt": "Add a cart\0"}});
        let task = helper.send_once("POST /api/cards", new.clone(), "key").json();
        assert_eq!(helper.send_once("POST /api/cards", new, "key").json()["id"], task["id"]);
        let id = text(&task["id"]);
        let (mut socket, comments) = (
            hub.socket(&[("Authorization", &format!("Bearer {}", viewer.1))]).unwrap(),
            format!("/api/team/cards/{id}/comments"),
        );
        assert_eq!(socket.next("snapshot")["cards"].as_array().unwrap().len(), 3);
        helper.send(&format!("POST /api/cards/{id}/edits"), json!({"type": "pin"})).json();
        check(&socket.next("change"), json!({"cards": [{"title": "Add a cart", "pinned": true, "actions": []}]}));
        helper.send(&format!("POST /api/team/cards/{id}/assignee"), json!({"person": "reader"})).json();
        let said = hub.admin().send(&format!("POST {comments}"), json!({"text": "'); DROP TABLE cards; <b>\0"})).json();
        helper.is_refused(&format!("DELETE {comments}/{}", text(&said[0]["id"])), json!(null), 403, "someone else's");

        let start = format!("POST /api/team/cards/{id}/start");
        helper.is_refused(
            &format!("POST /api/cards/{id}/commands"),
            json!({"type": "start"}),
            409,
            "No machine of yours",
        );
        helper.is_refused(&start, json!({"machine": "server"}), 403, "does not let you");
        hub.admin().is_refused(&start, json!({"machine": "laptop"}), 403, "cannot be controlled");
        // That machine has no Claude Code, so the card stays in its Backlog with the cause.
        let started = hub.admin().send(&start, json!({"machine": "Server"})).json();
        let team = json!({"owner": "server", "assignee": "reader", "comments": 1});
        check(
            &started,
            json!({"title": "Add a cart", "machine": "server", "project": there, "pinned": true, "team": team}),
        );
        check(
            &second.get("/api/cards?column=backlog"),
            json!([{"id": started["id"], "task": {"prompt": "Add a cart"}}]),
        );
        hub.wait_for_card(id, json!({"launch_error": {}}));
        check(&hub.get("/api/audit?kind=command")["events"], json!([{"input": {"prompt": "Add a cart"}}]));
        check(&viewer.get(&comments), json!([{"author": "admin", "text": "'); DROP TABLE cards; <b>"}]));
        hub.admin().is_refused(&start, json!({"machine": "server"}), 409, "on server already");
        check(&hub.get("/api/cards?column=backlog"), json!([{"id": started["id"]}]));

        hub.wait_for("/api/team/search?q=round", json!({"results": [{}, {}], "unanswered": []}));
        second.process.kill();
        hub.wait_for("/api/team/search?q=round", json!({"results": [{"machine": "laptop"}], "unanswered": ["server"]}));
        let metrics = hub.admin().send("GET /metrics", json!(null)).body;
        assert!(
            metrics.contains("andon_hub_cards{column=\"done\"} 2\n")
                && metrics.contains("andon_hub_commands_total 1\n"),
            "{metrics}"
        );
    });
}

#[test]
fn a_card_needs_its_assignee_or_else_its_owner() {
    let (hub, machine) = (Hub::start(&[]), Machine::new());
    let (owner, helper, _server) = (hub.person("owner", "member"), hub.person("helper", "member"), machine.serve());
    machine.run(&["join", &hub.invitation(&["--machine-of", "owner"])]);
    machine.job("job", json!({"state": "failed"}));
    hub.wait_for_card("job", json!({"unread": true}));
    let needed = || [&owner, &helper].map(|person| person.get("/api/cards/job")["needs_you"] == true);
    assert_eq!(needed(), [true, false]);
    owner.send("POST /api/team/cards/job/assignee", json!({"person": "helper"})).json();
    assert_eq!(needed(), [false, true]);
}

#[test]
fn it_reads_folders_and_ends_cleanly_and_history_expires() {
    let (host, mounted, machine) = (Machine::new(), Machine::new(), Machine::new());
    host.session("own").turn("Not for the team");
    mounted.session("one").turn("Fix login");
    let source = format!("box={}", mounted.claude.display());
    let mut hub = Hub { server: Hub::serve(&host, &["--source", &source, "--share", "content"]), host };
    hub.wait_for_cards(json!([{"title": "Fix login", "machine": "box", "team": {"owner": null}}]));
    mounted.session("one").turn("And logout");
    hub.wait_for("/api/search?q=logout", json!([{"machine": "box"}]));
    machine.session("old").aged(7200).turn("Long ago");
    machine.session("new").turn("Just now");
    let _server = hub.join(&machine, "laptop", &[]);
    hub.wait_for_cards(json!([{}, {}, {}]));
    machine.run(&["leave"]);

    let mut stale: serde_json::Value =
        serde_json::from_slice(&std::fs::read(hub.host.home.join("hub.json")).unwrap()).unwrap();
    let pid = rustix::process::Pid::from_child(&hub.process.0);
    rustix::process::kill_process(pid, rustix::process::Signal::TERM).unwrap();
    assert!(hub.server.process.0.wait().unwrap().success() && !hub.host.home.join("hub.json").exists());
    assert!(hub.host.fail(&["hub", "invite"]).contains("No hub is running"));
    // As after a kill, once its pid is another program's.
    stale["pid"] = std::process::id().into();
    std::fs::write(hub.host.home.join("hub.json"), stale.to_string()).unwrap();
    assert!(hub.host.fail(&["hub", "invite"]).contains("No hub is running"));
    std::fs::remove_file(hub.host.home.join("hub.json")).unwrap();
    let token = hub.token.clone();
    hub.server = Hub::serve(&hub.host, &["--retention", "1h"]);
    assert_eq!(hub.token, token);
    let cards = hub.wait_for_cards(json!([{"machine": "box"}, {"session_ids": ["new"]}]));
    assert!(cards[0]["team"]["offline_since"].is_string());
}
