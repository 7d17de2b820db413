//! What a person did is kept.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use serde_json::json;
use sqlx::Connection;

use crate::support::{Machine, check};

pub fn execute(machine: &Machine, sql: &'static str) {
    execute_on(&machine.home.join("andon.db"), sql);
}

pub fn execute_on(file: &std::path::Path, sql: &'static str) {
    tokio::runtime::Runtime::new().unwrap().block_on(async {
        let options = sqlx::sqlite::SqliteConnectOptions::new().filename(file);
        let mut db = sqlx::SqliteConnection::connect_with(&options).await.unwrap();
        sqlx::raw_sql(sql).execute(&mut db).await.unwrap();
        db.close().await.unwrap();
    });
}

#[test]
fn ids_pins_titles_moves_and_the_timeline_survive_a_kill_and_the_loss_of_the_cache() {
    let machine = Machine::new();
    machine.session("s").turn("Go");
    let server = machine.serve();
    for edit in [
        json!({"type": "pin"}),
        json!({"type": "rename", "title": "Mine"}),
        json!({"type": "move", "column": "backlog"}),
    ] {
        assert_eq!(server.edit("s", edit, None).status, 200);
    }
    let (card, timeline) = (server.get("/api/cards/s"), server.get("/api/cards/s/timeline"));
    check(&card, json!({"pinned": true, "title": "Mine", "column": "backlog", "moved_by_hand": true}));
    check(&timeline, json!([{"column": "done"}, {"text": "Pinned."}, {}, {}, {"column": "backlog"}]));
    drop(server);
    _ = fs::remove_dir_all(machine.home.join("cache"));

    let server = machine.serve();
    assert_eq!((server.get("/api/cards/s"), server.get("/api/cards/s/timeline")), (card, timeline));
}

#[test]
fn a_move_holds_through_late_writes_and_ends_with_a_new_turn_or_pull_request() {
    let machine = Machine::new();
    let session = machine.session("s");
    session.turn("Go");
    machine.run(&["archive", "s"]);
    session.row(json!({"type": "system", "subtype": "turn_duration"})).record(json!({"type": "cost-state"}));
    session.prompt("<command-name>/exit</command-name>");
    check(&machine.card("s"), json!({"column": "archive"}));
    session.turn("Again");
    check(&machine.card("s"), json!({"column": "done", "unread": true}));

    check(&machine.json(&["move", "s", "waiting"]), json!({"column": "waiting", "reason": "your_turn"}));
    session.pull_request("a/b", 1);
    check(&machine.card("s"), json!({"column": "in_review", "moved_by_hand": false}));
}

#[test]
fn a_blocked_card_stays_in_waiting_wherever_it_is_moved() {
    let machine = Machine::new();
    let (process, session) = (machine.process(), machine.session("s"));
    session.prompt("Go").session_file(process.0.id(), json!({"status": "waiting", "waitingFor": "permission prompt"}));
    check(&machine.json(&["archive", "s"]), json!({"column": "waiting", "reason": "permission"}));
    assert!(machine.fail(&["move", "s", "in_progress"]).contains("Only a card that is working"));
    session.reply("Done").runs_in(process.0.id(), "idle");
    check(&machine.card("s"), json!({"column": "archive"}));
    check(&machine.json(&["restore", "s"]), json!({"reason": "your_turn"}));
}

#[test]
fn a_pin_made_in_claude_code_shows_and_can_be_overruled() {
    let machine = Machine::new();
    machine.job("j", json!({"state": "done"}));
    let pins = |ids| {
        machine.write("jobs/pins.json", ids);
        machine.card("j")["pinned"].clone()
    };
    assert_eq!(pins(json!(["j"])), true);
    check(&machine.json(&["unpin", "j"]), json!({"pinned": false}));
    assert_eq!([pins(json!(["j"])), pins(json!([])), pins(json!(["j"]))], [false, false, true]);
}

#[test]
fn a_store_from_a_newer_release_is_refused_untouched() {
    let machine = Machine::new();
    machine.session("s").turn("Go");
    machine.cards();
    execute(
        &machine,
        "INSERT INTO _sqlx_migrations (version, description, success, checksum, execution_time) VALUES (999, '', 1, x'', 0)",
    );
    let before = machine.stored_files();
    for command in [&["list"][..], &["pin", "s"], &["serve", "--port=0", "--no-open"], &["list", "--source=a=b"]] {
        let message = machine.fail(command);
        assert!(message.contains("newer release") && message.contains("hint:"), "{message}");
    }
    assert!(machine.stored_files() == before);
}

#[test]
fn a_damaged_store_is_named_and_left_alone_and_a_damaged_cache_is_rebuilt() {
    let machine = Machine::new();
    machine.session("s").turn("Go");
    let cards = machine.cards();
    for (path, _) in machine.stored_files().iter().filter(|(path, _)| path.starts_with(machine.home.join("cache"))) {
        fs::write(path, "not a cache at all").unwrap();
    }
    assert_eq!(machine.cards(), cards);
    let rubbish = "not a database".repeat(100);
    fs::write(machine.home.join("andon.db"), &rubbish).unwrap();
    assert!(machine.fail(&["list"]).contains("andon.db is damaged"));
    assert_eq!(fs::read_to_string(machine.home.join("andon.db")).unwrap(), rubbish);
}

#[test]
fn while_the_store_refuses_writes_edits_roll_back_and_the_board_goes_on() {
    let machine = Machine::new();
    machine.session("s").turn("Go");
    let server = machine.serve();
    execute(&machine, "CREATE TRIGGER refuse BEFORE UPDATE ON sequence BEGIN SELECT raise(ABORT, 'no room'); END");
    let refused = server.edit("s", json!({"type": "pin"}), None);
    assert!(refused.status == 503 && refused.body.contains("no room"));
    machine.session("later").turn("New");
    server.wait_for_cards(json!([{"title": "New"}, {"pinned": false}]));
    server.wait_for("/api/status", json!({"warnings": [{}]}));

    execute(&machine, "DROP TRIGGER refuse");
    server.wait_for("/api/status", json!({"warnings": []}));
    assert_eq!(server.moves("later"), ["done"]);
}

#[test]
fn commands_that_run_at_once_all_take_effect() {
    let machine = Machine::new();
    let ids: Vec<String> = (0..6).map(|number| format!("s{number}")).collect();
    ids.iter().for_each(|id| _ = machine.session(id).turn(id));
    std::thread::scope(|scope| ids.iter().for_each(|id| _ = scope.spawn(|| machine.run(&["pin", id]))));
    check(&machine.cards(), vec![json!({"pinned": true}); 6].into());
}

#[test]
fn only_their_owner_can_read_our_files() {
    let machine = Machine::new();
    machine.session("s").turn("Go");
    machine.cards();
    machine.serve().wait_for("/api/history", json!({"sessions": 1}));
    let _server = machine.serve();
    let files = machine.stored_files();
    assert!(files.len() >= 5);
    for path in files.iter().map(|(path, _)| path).chain([&machine.home]) {
        assert_eq!(fs::metadata(path).unwrap().permissions().mode() & 0o077, 0, "{path:?}");
    }
}

#[test]
fn tasks_their_order_and_queues_and_a_split_survive_a_kill_and_the_loss_of_the_cache() {
    let machine = Machine::new();
    let project = machine.repository("shop");
    machine.session("a").turn("One");
    machine.session("b").turn("Two");
    let server = machine.serve();
    let task = json!({"prompt": "Fix it", "goal": "tests pass", "worktree": true, "permission_mode": "plan"});
    let [first, second] = ["First", "Second"]
        .map(|title| server.post("/api/cards", json!({"project": project, "title": title, "task": task}), None).json());
    server.edit("First", json!({"type": "reorder", "before": second["id"]}), None).json();
    server.post("/api/cards/First/prompts", json!({"text": "And then this"}), None).json();
    server.edit("a", json!({"type": "combine", "other": server.get("/api/cards/b")["id"]}), None).json();
    server.edit("a", json!({"type": "split", "session": "a"}), None).json();
    server.post("/api/cards/b/forks", json!({}), None).json();
    let kept = || {
        let fields = ["id", "title", "column", "task", "order", "queue", "session_ids", "forked_from", "tokens"];
        let cards = machine.cards();
        cards.as_array().unwrap().iter().map(|card| fields.map(|field| card[field].clone())).collect::<Vec<_>>()
    };
    let before = kept();
    assert_eq!(before.len(), 5);
    drop(server);
    _ = fs::remove_dir_all(machine.home.join("cache"));

    assert_eq!(kept(), before);
    let queue = json!({"prompts": [{"text": "And then this"}]});
    check(&machine.card("First"), json!({"id": first["id"], "task": task, "queue": queue}));
    let shown = machine.run(&["show", "First"]);
    for fact in [
        "tests pass",
        "1. And then this",
        "in a new worktree, permission mode plan",
        "start: Claude Code was not found",
    ] {
        assert!(shown.contains(fact), "{shown}");
    }
}
