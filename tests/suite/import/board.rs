use std::fs;
use std::os::unix::fs::PermissionsExt;

use serde_json::{Value, json};

use super::{assert_left_out, outcomes};
use crate::support::{Machine, PNG, check};

const IMPORT: [&str; 3] = ["import", "board", "board.json"];

/// With every kind of thing that a person makes.
fn rich_board() -> Machine {
    let machine = Machine::new();
    let shop = machine.repository("shop");
    let [fix, secret, _] = ["fix", "secret", "spare"].map(|name| machine.worktree(&shop, name));
    machine.config("archive_after = \"30d\"\n[history]\nenabled = false\n");
    for (age, id) in (1..).zip(["one", "two", "three", "moved", "shelved"]) {
        machine.session_in(id, &shop).aged(age * 100_000).turn(&format!("Work on {id}")).turn("And again");
    }
    machine
        .session_in("first", &fix)
        .aged(500)
        .turn("Fix it")
        .pull_request("acme/shop", 1)
        .pull_request("acme/shop", 2);
    machine.session_in("second", &fix).aged(400).turn("Other work in that worktree");
    machine.session_in("private", &secret).aged(300).turn("A secret");
    machine.cards();
    machine.session_in("unread", &shop).turn("Just now");
    fs::write(machine.root.join("a.png"), PNG).unwrap();
    for command in [
        "project set shop --name=Shop --model=opus --setup=true --permission-mode=plan --copy=.env --template=Careful:",
        "rename one Café",
        "rename one 登录",
        "pin one",
        "mute one",
        "combine two three",
        "split first second",
        "pr dismiss first 2",
        "pr link first https://github.com/acme/docs/pull/5",
        "move moved in_review",
        "archive shelved",
        "forget --yes private",
        "new --project=shop --title=Top --image=a.png --goal=green --worktree --permission-mode=acceptEdits Plan",
        "new --project=shop --title=Bottom Later",
        "reorder Bottom --last",
        "send Top -- Then this",
        "queue Top pause",
    ] {
        machine.run(&command.split(' ').collect::<Vec<_>>());
    }
    machine
}

/// All that is shown of the board, but for the numbers of changes and whether a server has tried GitHub yet.
fn shown(machine: &Machine) -> Value {
    let mut cards = machine.cards();
    for card in cards.as_array_mut().unwrap() {
        card["seq"] = Value::Null;
        card["pull_requests"].as_array_mut().unwrap().iter_mut().for_each(|request| request["stale"] = Value::Null);
    }
    let usage = machine.json(&["usage", "--by=card"]);
    json!({"cards": cards, "projects": machine.json(&["project", "list"]), "usage": [usage["rows"], usage["total"]]})
}

fn exported(machine: &Machine) -> Value {
    serde_json::from_str(&machine.run(&["export", "--board"])).unwrap()
}

#[track_caller]
fn assert_same(actual: &Value, expected: &Value) {
    let (actual, expected) = (format!("{actual:#}"), format!("{expected:#}"));
    assert!(
        actual == expected,
        "{}",
        similar::TextDiff::from_lines(&expected, &actual).unified_diff().context_radius(12)
    );
}

#[test]
fn an_export_gives_an_empty_home_the_same_board_with_or_without_the_transcripts() {
    let machine = rich_board();
    let (board, file) = (shown(&machine), exported(&machine));
    assert_eq!(board["cards"].as_array().unwrap().len(), 10);
    assert!(!file.to_string().contains("A secret"));
    machine.run(&["export", "--board", "--output", "board.json"]);
    assert_eq!(machine.root.join("board.json").metadata().unwrap().permissions().mode() & 0o077, 0);
    let old_home = machine.root.join("old");
    fs::rename(&machine.home, &old_home).unwrap();

    for serves in [true, false] {
        let server = serves.then(|| machine.serve());
        check(&machine.json(&IMPORT), json!({"forgotten": 1, "left_out": []}));
        drop(server);
        assert_same(&shown(&machine), &board);
        let again = exported(&machine);
        assert_eq!((&again["images"], again["images"].as_object().unwrap().len()), (&file["images"], 1));
        for (old, new) in file["cards"].as_array().unwrap().iter().zip(again["cards"].as_array().unwrap()) {
            assert_same(&new["choices"], &old["choices"]);
            let timeline = new["timeline"].as_array().unwrap();
            for entry in old["timeline"].as_array().unwrap() {
                assert_eq!(timeline.iter().filter(|it| *it == entry).count(), 1, "{entry}");
            }
        }
        assert_eq!(outcomes(&machine.json(&IMPORT)), ["unchanged"; 10]);
        fs::remove_dir_all(&machine.home).unwrap();
    }

    fs::remove_dir_all(machine.claude.join("projects")).unwrap();
    fs::create_dir(machine.claude.join("projects")).unwrap();
    machine.run(&IMPORT);
    let mut restored = shown(&machine);
    check(&machine.card("登录"), json!({"pinned": true, "tokens": {"output": 20}, "first_prompt": "Work on one"}));
    fs::remove_dir_all(&machine.home).unwrap();
    fs::rename(&old_home, &machine.home).unwrap();
    let mut bereft = shown(&machine);
    // Each board noticed at another moment that the files are gone.
    for cards in [&mut restored["cards"], &mut bereft["cards"]] {
        cards.as_array_mut().unwrap().iter_mut().for_each(|card| card["since"] = Value::Null);
    }
    assert_same(&restored, &bereft);
}

#[test]
fn a_board_is_newer_than_its_own_export() {
    let machine = Machine::new();
    machine.session("s").turn("Go");
    machine.run(&["pin", "s"]);
    machine.run(&["export", "--board", "--output", "board.json"]);
    machine.run(&["unpin", "s"]);
    assert_eq!(outcomes(&machine.json(&IMPORT)), ["unchanged"]);
    check(&machine.card("s"), json!({"pinned": false}));
}

fn write(machine: &Machine, mut file: Value) {
    (file["format"], file["version"]) = ("andon-board".into(), file.get("version").cloned().unwrap_or(1.into()));
    let saved = format!("\u{feff}{file:#}\n").replace('\n', "\r\n");
    fs::write(machine.root.join("board.json"), saved).unwrap();
}

fn card(id: &str, mut fields: Value) -> Value {
    (fields["id"], fields["machine"], fields["created_at"]) =
        (id.into(), " Local".into(), "2026-05-04 11:00+02:00".into());
    fields
}

#[test]
fn a_file_does_not_let_an_agent_do_what_only_a_person_may() {
    for serves in [false, true] {
        let machine = Machine::new();
        let shop = machine.repository("shop");
        machine.session("s").turn("On the record");
        machine.session("dear").turn("Mine");
        machine.run(&["pin", "dear"]);
        let settings =
            json!({"name": "Shop", "setup": "touch x", "permission_mode": "bypassPermissions", "keep_history": false});
        let task = json!({"prompt": "Task", "permission_mode": "bypassPermissions"});
        let tombstone = |digit: &str, session| json!({"card": format!("card_{}", digit.repeat(27)), "machine": "local", "sessions": [session]});
        write(
            &machine,
            json!({"projects": [{"path": shop, "settings": settings}], "forgotten": [tombstone("1", "s"), tombstone("2", "dear")],
            "cards": [card("a", json!({"links": {"project": shop}, "choices": {"task": task}}))]}),
        );
        let _server = serves.then(|| machine.serve());

        let output = machine.andon(&IMPORT).arg("--json").env("CLAUDECODE", "1").output().unwrap();
        let report: Value = serde_json::from_slice(&output.stdout).unwrap();
        for reason in ["`setup`", "`permission_mode`", "`keep_history`", "a permission mode", "forget a card"] {
            assert_left_out(&report, "", reason);
        }
        let config = || fs::read_to_string(machine.home.join("config.toml")).unwrap();
        assert_eq!(config().trim(), format!("[[projects]]\npath = {shop:?}\nname = \"Shop\""));
        check(&machine.card("Task"), json!({"task": {"permission_mode": null}}));
        check(
            &machine.json(&["audit"]),
            json!([{"actor": "Claude", "kind": "import"}, {"actor": "Claude", "kind": "import"}]),
        );
        machine.card("s");

        assert_left_out(&machine.json(&IMPORT), "Mine", "in use here");
        assert!(config().contains("touch x") && machine.fail(&["show", "s"]).contains("No card"));
        machine.card("dear");
    }
}

#[test]
fn nothing_in_a_file_makes_a_card_run_or_seem_to() {
    let machine = Machine::new();
    let links = json!({"sessions": [{"id": "s", "bond": "certain", "tokens": {"input": 1, "output": 0, "cache_write": 0, "cache_read": 0}}],
        "terminals": ["a:0.0"], "pull_requests": [{"repo": "a/b", "number": 1, "state": "open", "url": "javascript:alert(1)"}]});
    let prompt = json!({"id": "goal", "text": "Go", "images": [], "queued_at": "2026-05-04T09:00:00Z", "held": false, "now": true, "sending": true});
    let facts = json!({"title": "Busy", "live": true, "activity": {"phase": "working"}, "seat": {"holder": "pane", "resumable": "s"}});
    let choices = json!({"queue": {"prompts": [prompt]}, "placement": {"column": "in_progress", "at": "2999-01-01T00:00:00Z", "blind": false}});
    let mut vast = links.clone();
    vast["sessions"][0]["tokens"]["input"] = u64::MAX.into();
    write(
        &machine,
        json!({"cards": [card("a", json!({"links": links, "facts": facts, "choices": choices})),
        card("odd", json!({"choices": {"pin": "yes"}})), card("vast", json!({"links": vast})), card("flag", json!({"links": {"base": "--all"}}))]}),
    );
    let report = machine.json(&IMPORT);
    for (subject, reason) in
        [("odd", "at choices.pin"), ("vast", "more tokens"), ("flag", "branches"), ("Busy", "address")]
    {
        assert_left_out(&report, subject, reason);
    }
    check(
        &machine.cards(),
        json!([{"column": "archive", "live": false, "terminals": [], "pull_requests": [],
        "queue": {"prompts": [{"id": "imported-0", "now": false, "sending": false}], "paused": "It was imported. Read its prompts before you resume it."}}]),
    );
}

#[test]
fn a_file_that_is_no_board_of_this_version_is_refused_with_its_cause() {
    let machine = Machine::new();
    assert!(machine.fail(&IMPORT).contains("Could not read board.json"));
    write(&machine, json!({"version": 2, "cards": {"of": "another shape"}}));
    assert!(machine.fail(&IMPORT).contains("board.json has version 2 of the format, and this andon reads version 1"));
    let server = machine.serve();
    let answer = server.post("/api/board/imports", json!({"format": "andon-board", "version": 2}), None);
    assert!(answer.status == 400 && answer.body.contains("Upgrade andon"), "{}", answer.body);
    for (content, cause) in [
        (&b"{\"links\": []}"[..], "andon import kanban-code"),
        (b"[]", "is not a board file"),
        (b"{\"format\": \"andon-board\", \"version\": 1, \"cards\": [", "is not whole JSON"),
        (b"\xff\xfe{\0}\0", "is not UTF-8 text"),
    ] {
        fs::write(machine.root.join("board.json"), content).unwrap();
        assert!(machine.fail(&IMPORT).contains(cause), "{cause}");
    }
    fs::write(
        machine.root.join("board.json"),
        json!({"format": "andon-board", "version": 1, "cards": vec![0; 200_001]}).to_string(),
    )
    .unwrap();
    assert!(machine.fail(&IMPORT).contains("more than 200000 items"));
    fs::File::create(machine.root.join("board.json")).unwrap().set_len((256 << 20) + 1).unwrap();
    assert!(machine.fail(&IMPORT).contains("larger than 256 MiB"));
}

#[test]
fn only_so_many_cards_join_one() {
    let machine = Machine::new();
    machine.session("s").turn("Go");
    let link =
        json!({"id": "s", "bond": "certain", "tokens": {"input": 0, "output": 0, "cache_write": 0, "cache_read": 0}});
    let twin = |number| {
        card(&format!("card_{number:027}"), json!({"links": {"sessions": [link]}, "choices": {"name": "Twin"}}))
    };
    write(&machine, json!({"cards": Vec::from_iter((1..=101).map(twin))}));
    assert_left_out(&machine.json(&IMPORT), "Twin", "100 others");
}
