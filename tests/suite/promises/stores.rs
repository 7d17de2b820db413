//! Stores that a release filled. Each folder of `tests/promises/stores` must open whole in every later one.

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use serde_json::{Value, json};

use super::schema::{entries, items};
use super::{Facts, keep, promised};
use crate::hub::postgres::Postgres;
use crate::hub::stage::{Hub, PASSWORD, Person, session_in};
use crate::support::{Machine, PNG, check, eventually};

fn releases() -> Vec<PathBuf> {
    let mut all: Vec<_> = fs::read_dir(promised("stores")).unwrap().map(|entry| entry.unwrap().path()).collect();
    all.sort();
    assert!(!all.is_empty());
    all
}

fn copy(from: &Path, to: &Path) {
    fs::create_dir_all(to.parent().unwrap()).unwrap();
    assert!(Command::new("cp").arg("-R").args([from, to]).status().unwrap().success());
}

fn machine_of(release: &Path) -> Machine {
    let machine = Machine::new();
    copy(&release.join("machine"), &machine.home);
    machine
}

/// What both a store and its export hold.
#[track_caller]
fn has_the_cards(machine: &Machine) {
    check(&machine.card("login"), json!({"title": "Mine ✓", "pinned": true, "muted": true, "tokens": {"output": 30}}));
    let task = json!({"prompt": "Write the docs", "goal": "it builds", "permission_mode": "plan", "worktree": true});
    let card = machine.card("Docs");
    check(&card, json!({"column": "backlog", "task": task, "queue": {"prompts": [{"text": "And an index"}]}}));
    assert_eq!(fs::read(machine.home.join("images").join(card["task"]["images"][0].as_str().unwrap())).unwrap(), PNG);
    machine.session("secret").aged(50 * 365 * 24 * 3600).turn("A secret");
    assert!(machine.fail(&["show", "secret"]).contains("No card"));
}

#[test]
fn a_machines_store_and_its_export_open_whole() {
    for release in releases() {
        let machine = machine_of(&release);
        has_the_cards(&machine);
        check(&machine.card("moved"), json!({"column": "in_review", "moved_by_hand": true, "kept": true}));
        check(&machine.card("login"), json!({"pull_requests": [{"repo": "example/shop", "number": 7}]}));
        let told = machine.run(&["show", "login"]) + &machine.run(&["transcript", "login", "--full"]);
        assert!(
            ["Pinned.", "Fix the login", "cargo test", "all passed", "Add a test"].iter().all(|it| told.contains(it))
        );
        check(&machine.json(&["search", "passed"]), json!([{"session_id": "login"}]));
        check(&machine.json(&["gate", "list"]), json!([{"name": "careful", "deny": true}]));
        check(&machine.json(&["device", "list"]), json!([{"name": "Phone"}]));
        assert!(machine.json(&["audit"]).to_string().contains("shred notes"));
        assert!(machine.json(&["share"]).to_string().contains("laptop"));

        let other = Machine::new();
        other.run(&["import", "board", release.join("board.json").to_str().unwrap()]);
        has_the_cards(&other);
    }
}

#[test]
fn a_hubs_store_opens_whole_on_both_databases() {
    let has_the_team = |hub: Hub| {
        let signed_in = hub.nobody().send("POST /api/team/sign-in", json!({"name": "member", "password": PASSWORD}));
        let member = Person(&hub, session_in(&signed_in));
        let cards = member.get("/api/cards?all=true");
        let titled = |title| items(&cards).find(|card| card["title"] == title).expect(title);
        check(titled("Mine ✓"), json!({"machine": "laptop", "tokens": {"output": 30}}));
        check(titled("Shared"), json!({"column": "backlog", "task": {"prompt": "Port it"}}));
        let comments = format!("/api/team/cards/{}/comments", titled("Shared")["id"].as_str().unwrap());
        check(&member.get(&comments), json!([{"text": "Mind the cache"}]));
        assert!(member.get("/api/audit").to_string().contains("laptop"));
    };
    for release in releases() {
        let host = Machine::new();
        copy(&release.join("hub.db"), &host.home.join("hub/hub.db"));
        has_the_team(Hub { server: Hub::serve(&host, &["--retention=forever"]), host });
        if let Some(postgres) = Postgres::start() {
            postgres.restore(&fs::read(release.join("hub.sql")).unwrap());
            has_the_team(Hub::start(&["--retention=forever", "--database", &postgres.url()]));
        }
    }
}

/// A field that is null says nothing of its type.
fn spell(place: &str, value: &Value, facts: &mut Facts) {
    let kind = match value {
        Value::Null => "",
        Value::Bool(_) => ": boolean",
        Value::Number(_) => ": number",
        Value::String(_) => ": string",
        Value::Array(_) => ": array",
        Value::Object(_) => ": object",
    };
    facts.insert(format!("{place}{kind}"));
    items(value).for_each(|item| spell(&format!("{place}[]"), item, facts));
    for (name, field) in entries(value) {
        spell(&format!("{place}.{name}"), field, facts);
    }
}

/// The fields within are those of the API's types, so two levels are enough to tell which type a command prints.
#[test]
fn each_command_prints_the_json_that_it_did() {
    let (machine, mut facts) = (machine_of(&releases()[0]), Facts::new());
    let commands = "list --all; show login; pin login; queue Docs; transcript login; search passed; index; usage; audit; \
        history; asks; gate list; device list; project list; notify list; remote list; hooks status; share; fork login; \
        forget --yes moved";
    for command in commands.split("; ") {
        spell(&format!("{command} $"), &machine.json(&command.split(' ').collect::<Vec<_>>()), &mut facts);
    }
    facts.retain(|fact| fact.matches('.').count() <= 1);
    keep("json.txt", &facts);
}

#[test]
#[ignore = "it writes this version's folder, once, before the version is released"]
fn fill_the_stores_of_this_version() {
    let folder = promised("stores").join(env!("CARGO_PKG_VERSION"));
    fs::create_dir_all(promised("stores")).unwrap();
    fs::create_dir(&folder).expect("a store that was released never changes");
    let postgres = Postgres::start().unwrap();
    let machine = filled_machine();
    for database in [&["--database", &postgres.url()][..], &[]] {
        let hub = Hub::start(database);
        _ = machine.andon(&["leave", "--force"]).output();
        let server = hub.join(&machine, "laptop", &["--share=content"]);
        hub.equals(&[&server]);
        let member = hub.person("member", "member");
        let task = json!({"project": "github.com/example/shop", "title": "Shared", "task": {"prompt": "Port it"}});
        let comments = format!("POST /api/team/cards/{}/comments", member.send("POST /api/cards", task).json()["id"]);
        member.send(&comments.replace('"', ""), json!({"text": "Mind the cache"})).json();
        machine.run(&["serve", "--stop"]);
        let Hub { mut server, host } = hub;
        rustix::process::kill_process(
            rustix::process::Pid::from_child(&server.process.0),
            rustix::process::Signal::TERM,
        )
        .unwrap();
        server.process.0.wait().unwrap();
        if database.is_empty() {
            crate::store::execute_on(&host.home.join("hub/hub.db"), "VACUUM");
            copy(&host.home.join("hub/hub.db"), &folder.join("hub.db"));
        }
    }
    fs::write(folder.join("hub.sql"), postgres.dump()).unwrap();
    fs::write(folder.join("board.json"), machine.run(&["export", "--board"])).unwrap();
    for name in ["andon.db", "config.toml", "devices.json", "forgotten", "history", "images", "membership.json"] {
        copy(&machine.home.join(name), &folder.join("machine").join(name));
    }
}

/// Claude Code's own files are gone at the end, so only the store has any of this.
fn filled_machine() -> Machine {
    let machine = Machine::new();
    machine.config("archive_after = '5000 weeks'\npublic_url = 'https://laptop.test'\ngithub = false\n");
    let login = machine.session("login");
    login.prompt("Fix the login").call("Bash", json!({"command": "cargo test"})).result(
        "Bash",
        "all passed",
        json!({}),
    );
    login.reply("Fixed.").turn("Add a test").pull_request("example/shop", 7);
    machine.session("moved").turn("Tidy up");
    machine.session("secret").turn("A secret");
    let (project, image) = (machine.repository("shop"), machine.root.join("sketch.png"));
    fs::write(&image, PNG).unwrap();
    let new = format!("new --project={} --image={} --title=Docs --worktree", project.display(), image.display());
    let new = new.split(' ').chain(["--goal=it builds", "--permission-mode=plan", "Write the docs"]);
    machine.run(&new.collect::<Vec<_>>());
    let server = machine.serve();
    server.post("/api/cards/Docs/prompts", json!({"text": "And an index"}), None).json();
    for line in ["pin login", "mute login", "move moved in_review", "gate add careful --command=shred --deny"] {
        machine.run(&line.split(' ').collect::<Vec<_>>());
    }
    machine.run(&["rename", "login", "Mine ✓"]);
    machine.run(&["forget", "--yes", "secret"]);
    let mut hook = machine.andon(&["hook"]).stdin(Stdio::piped()).stdout(Stdio::null()).spawn().unwrap();
    let call = crate::gates::payload("login", Path::new("/shop"), "Bash", json!({"command": "shred notes"}));
    hook.stdin.take().unwrap().write_all(call.as_bytes()).unwrap();
    hook.wait().unwrap();
    let pairing = json!({"code": machine.json(&["pair"])["code"], "name": "Phone"}).to_string();
    let headers = ["Host: laptop.test", "X-Forwarded-Proto: https", "Content-Type: application/json"];
    server.raw("POST /api/devices", &headers, &pairing).json();
    machine.run(&["history", "--sync"]);
    fs::remove_dir_all(machine.claude.join("projects")).unwrap();
    server.wait_for_card("login", json!({"kept": true}));
    eventually(|| machine.json(&["audit"]).to_string().contains("shred").then_some(()).ok_or(String::new()));
    machine
}
