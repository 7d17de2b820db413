use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::PathBuf;

use serde_json::{Value, json};

use super::{assert_left_out, outcomes};
use crate::support::github::with_github;
use crate::support::{Machine, PNG, ago, check};

const IMPORT: [&str; 2] = ["import", "kanban-code"];
const USER_KEY: &str = "uuuuuuuuuuuuuuuuuuuuuuuuuuuu11";
const TOKEN: &str = "tttttttttttttttttttttttttttt22";

fn id(number: u32) -> String {
    format!("card_31aB7xQm0Zr4TtYk9LpWc2H{number:04}")
}

fn write(machine: &Machine, name: &str, content: impl AsRef<[u8]>) -> PathBuf {
    let path = machine.root.join(".kanban-code").join(name);
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(&path, content).unwrap();
    path
}

fn links(machine: &Machine, cards: Value) -> PathBuf {
    write(machine, "links.json", format!("{:#}", json!({"links": cards})))
}

fn shop(machine: &Machine) -> PathBuf {
    let dir = machine.repository("shop");
    machine.git(&dir, &["remote", "add", "origin", "git@github.com:acme/shop.git"]);
    dir
}

fn config(machine: &Machine) -> String {
    fs::read_to_string(machine.home.join("config.toml")).unwrap_or_default()
}

#[test]
fn every_form_of_card_comes_over_and_joins_what_was_discovered() {
    let machine = Machine::new();
    let shop = shop(&machine);
    let (retry, spare) = (machine.worktree(&shop, "retry"), machine.worktree(&shop, "spare"));
    machine.session_in("nested", &retry).aged(900).turn("Retry them").pull_request("acme/shop", 40);
    for session in ["flat", "windows", "stale"] {
        machine.session_in(session, &shop).aged(900).turn(session);
    }
    let discovered = machine.card("nested")["id"].clone();
    let image = write(&machine, "images/a.png", PNG);
    let file = links(
        &machine,
        json!([
            {"id": id(1), "name": "Retry failed invoices", "projectPath": shop, "column": "in_review", "source": "manual",
             "createdAt": "2026-05-04T09:00:00Z", "updatedAt": ago(60), "pinnedAt": ago(60), "isLaunching": true,
             "manualOverrides": {"name": true, "dismissedPRs": [40]}, "sessionLink": {"sessionId": "nested"},
             "sessionId": "outdated", "tmuxLink": {"sessionName": "shop-retry"}, "worktreeLink": {"path": retry, "branch": "retry"},
             "prLinks": [{"number": 42, "status": "approved", "url": "https://github.com/acme/other/pull/42"}], "githubPR": 1,
             "browserTabs": [{"id": "b", "url": "http://localhost:3000"}],
             "queuedPrompts": [{"id": "p1", "body": "Then this", "sendAutomatically": true, "imagePaths": [image]},
                               {"id": "p2", "body": "/compact", "sendAutomatically": true, "selfCompactThresholdTokens": 9}]},
            {"id": "old-flat-card", "sessionId": "flat", "projectPath": shop, "githubPR": 7, "githubIssue": 3, "updatedAt": ago(60)},
            {"id": id(3), "assistantId": "claude", "sessionLink": {"sessionId": "windows"}, "sortOrder": 1.5, "column": "done",
             "manualOverrides": {"column": true}, "updatedAt": ago(60), "prLink": {"number": 9, "status": "merged"}, "projectPath": shop},
            {"id": id(4), "sessionLink": {"sessionId": "stale"}, "column": "in_progress", "updatedAt": ago(60)},
            {"id": id(5), "name": "Second", "promptBody": "Round tax", "projectPath": shop, "sortOrder": 1, "modelOverride": "opus",
             "promptImagePaths": [image, "/nowhere.png"], "column": "backlog"},
            {"id": id(6), "name": "First", "source": "manual", "projectPath": shop, "sortOrder": 0, "assistant": "codex"},
            {"id": id(7), "name": "#8: Login loops", "source": "github_issue", "projectPath": shop, "sortOrder": 2,
             "issueLink": {"number": 8, "body": "See @.env", "url": "https://github.com/acme/shop/issues/8"}},
            {"id": id(8), "worktreeLink": {"path": spare, "branch": "spare"}, "projectPath": shop, "manuallyArchived": true},
            {"id": id(9), "sessionLink": {"sessionId": "deleted"}, "promptBody": "Long ago", "column": "in_progress"},
            {"id": "no-project", "column": "requires_attention", "worktreeBranch": "tax", "githubPR": 7, "issueBody": "Homeless"},
            {"id": id(11), "name": "Of Gemini", "assistant": "gemini", "sessionLink": {"sessionId": "g"}},
            {"name": "No id"}, 7, {"id": id(12)}, {"id": id(13), "name": "Odd", "sessionId": "../../x"},
        ]),
    );
    let theirs = fs::read(&file).unwrap();

    let before = machine.cards();
    let foretold = machine.json(&["import", "kanban-code", "--dry-run"]);
    assert_eq!((machine.cards(), machine.home.join("images").exists()), (before, false));
    let report = machine.json(&IMPORT);
    assert_eq!((&foretold["cards"], &foretold["left_out"]), (&report["cards"], &report["left_out"]));
    assert_eq!(outcomes(&report), [["added"; 5], ["joined"; 5]].concat());
    assert_eq!((machine.cards().as_array().unwrap().len(), fs::read(&file).unwrap()), (10, theirs));

    let first = machine.card(discovered.as_str().unwrap());
    check(
        &first,
        json!({"id": id(1), "title": "Retry failed invoices", "column": "in_review", "moved_by_hand": false,
        "pinned": true, "session_ids": ["nested"], "worktree": retry, "operation": null, "created_at": "2026-05-04T09:00:00.000Z",
        "pull_requests": [{"repo": "acme/other", "number": 42, "state": "unknown"}], "queue": {"prompts": [{"text": "Then this", "now": false}]}}),
    );
    assert!(first["queue"]["paused"].is_string());
    let stored = machine.home.join("images").join(first["queue"]["prompts"][0]["images"][0].as_str().unwrap());
    assert_eq!(fs::read(stored).unwrap(), PNG);
    check(
        &machine.card("flat"),
        json!({"issue": {"url": "https://github.com/acme/shop/issues/3"}, "task": null,
        "pull_requests": [{"url": "https://github.com/acme/shop/pull/7"}]}),
    );
    check(
        &machine.card(&id(3)),
        json!({"column": "done", "moved_by_hand": true, "pull_requests": [{"state": "merged"}]}),
    );
    check(&machine.card(&id(4)), json!({"column": "done", "moved_by_hand": false, "title": "stale"}));
    check(&machine.card(&id(8)), json!({"column": "archive", "worktree": spare}));
    check(&machine.card(&id(9)), json!({"column": "archive", "title": "Long ago", "live": false}));
    let backlog: Vec<Value> =
        machine.cards().as_array().unwrap().iter().filter(|it| it["column"] == "backlog").cloned().collect();
    check(
        &backlog.into(),
        json!([{"task": {"prompt": "First"}}, {"title": "Second", "task": {"prompt": "Round tax", "model": "opus"}},
        {"title": "Login loops", "renamed": false}, {"title": "Homeless"}]),
    );
    assert!(machine.card(&id(7))["task"]["prompt"].as_str().unwrap().contains("```\nSee \\@.env\n```"));
    machine.run(&["edit", "Homeless", "--project", "shop"]);
    for (subject, reason) in [
        ("Retry", "browser tabs"),
        ("Retry", "reminder to compact"),
        ("Second", "An image is missing"),
        ("First", "another assistant"),
        ("Homeless", "has only a number"),
        ("Of Gemini", "not one of Claude Code"),
        ("card 12", "no id"),
        ("card 13", "no id"),
        ("Odd", "no usable id"),
        (&id(12), "no conversation"),
    ] {
        assert_left_out(&report, subject, reason);
    }
    check(
        &machine.json(&["audit", "--kind=import"]),
        json!([{"input": {"from": "kanban-code", "added": 5, "joined": 5}}]),
    );
}

#[test]
fn what_a_person_does_afterwards_outlasts_a_second_import() {
    for serves in [false, true] {
        let machine = Machine::new();
        let shop = shop(&machine);
        let card = |number: u32, session: Value| {
            json!({"id": id(number), "name": format!("Card {number}"), "projectPath": shop, "pinnedAt": ago(9), "updatedAt": ago(9),
                "sessionId": session, "manuallyArchived": number == 2, "queuedPrompts": [{"id": "p", "body": "Next"}]})
        };
        ["a", "b", "c"].iter().for_each(|id| _ = machine.session_in(id, &shop).aged(99).turn("Go"));
        links(
            &machine,
            json!([
                card(1, "a".into()),
                card(2, "b".into()),
                card(3, "c".into()),
                card(4, Value::Null),
                card(5, "late".into())
            ]),
        );
        write(
            &machine,
            "settings.json",
            json!({"projects": [{"path": shop, "name": "Shop"}], "skill": "Test first."}).to_string(),
        );
        let server = serves.then(|| machine.serve());
        machine.run(&["rename", "a", "Mine"]);
        assert_left_out(&machine.json(&IMPORT), "Card 1", "another name here");
        check(&machine.card("a"), json!({"id": id(1), "title": "Mine", "pinned": true}));

        machine.session_in("late", &shop).aged(99).turn("Found later");
        server.iter().for_each(|server| _ = server.wait_for_card("late", json!({"first_prompt": "Found later"})));
        check(&machine.card("late"), json!({"id": id(5), "title": "Card 5", "first_prompt": "Found later"}));
        for command in
            ["unpin a", "queue a remove 1", "restore b", "forget --yes c", "combine late b", "project remove shop"]
        {
            machine.run(&command.split(' ').collect::<Vec<_>>());
        }
        machine.run(&["forget", "--yes", "Card 4"]);
        let before = (machine.cards(), config(&machine), machine.json(&["audit"]));
        let report = machine.json(&IMPORT);
        assert_eq!(outcomes(&report), ["unchanged"; 3]);
        assert_left_out(&report, &id(4), "forgotten");
        assert_eq!((machine.cards(), config(&machine), machine.json(&["audit"])), before);
    }
}

#[test]
fn projects_templates_and_pushover_fill_the_config_and_no_key_is_printed() {
    let machine = Machine::new();
    let (shop, docs, scratch) = (shop(&machine), machine.repository("docs"), machine.root.join("scratch"));
    machine.config("# Mine\n[[projects]]\npath = \"~/docs\"\nname = \"Manual\"\n");
    links(&machine, json!([{"id": "a", "name": "Try", "projectPath": scratch.join("one")}]));
    let settings = json!({
        "projects": [
            {"path": shop, "name": "Shop", "visible": true, "githubFilter": "repo:acme/shop label:bug", "promptTemplate": "/plan ${prompt}"},
            {"path": docs, "name": "Docs", "visible": false, "githubFilter": "is:pr"}],
        "skill": "Write the test first.", "githubIssuePromptTemplate": "Fix ${number} {now} ${other}\n${body}",
        "globalView": {"excludedPaths": [scratch, "**/tmp"]}, "remote": {"host": "box"},
        "notifications": {"pushoverEnabled": true, "pushoverToken": TOKEN, "pushoverUserKey": USER_KEY}});
    write(&machine, "settings.json", settings.to_string());

    let by_agent = machine.andon(&["import", "kanban-code", "--json"]).env("CLAUDECODE", "1").output().unwrap().stdout;
    let report: Value = serde_json::from_slice(&by_agent).unwrap();
    assert_left_out(&report, "pushover", "Only a person");
    assert!(!config(&machine).contains(TOKEN));
    for (subject, reason) in
        [("docs", "another value for `name`"), ("docs", "only issues"), ("**/tmp", "pattern"), ("settings", "`remote`")]
    {
        assert_left_out(&report, subject, reason);
    }
    let printed = [
        machine.run(&["import", "kanban-code", "--dry-run"]),
        machine.run(&IMPORT),
        machine.run(&["audit", "--json"]),
        String::from_utf8(by_agent).unwrap(),
    ];
    assert!(printed.iter().all(|text| !text.contains(TOKEN) && !text.contains(USER_KEY)), "{printed:?}");
    assert!(
        config(&machine).starts_with("# Mine\n")
            && config(&machine).contains(TOKEN)
            && config(&machine).contains(USER_KEY)
    );
    assert_eq!(machine.home.join("config.toml").metadata().unwrap().permissions().mode() & 0o077, 0);
    let projects = machine.json(&["project", "list"]);
    let of = |dir: &PathBuf| {
        projects.as_array().unwrap().iter().find(|it| it["path"] == json!(dir)).unwrap()["settings"].clone()
    };
    check(
        &of(&shop),
        json!({"name": "Shop", "hidden": false, "template": "/plan {prompt}", "issue_search": "label:bug",
        "issue_template": "Fix {number} {{now}} ${{other}}\n{body}"}),
    );
    check(
        &of(&docs),
        json!({"name": "Manual", "hidden": true, "template": "Write the test first.", "issue_search": null}),
    );
    check(&machine.card("Try"), json!({"hidden": true}));
}

#[test]
fn files_as_people_save_them_give_the_same_board() {
    let board = |accented: &str, date: Value, save: fn(String) -> String| {
        let machine = Machine::new();
        let dir = machine.repository("caf\u{e9}");
        let written = format!("~/{accented}/");
        let card = json!({"id": id(1), "name": accented, "promptBody": save("a\nb".to_owned()), "projectPath": written, "createdAt": date});
        write(&machine, "links.json", save(format!("{:#}", json!({"links": [card]}))));
        write(
            &machine,
            "settings.json",
            save(format!("{:#}", json!({"projects": [{"path": written, "name": "Bar"}]}))),
        );
        machine.config(&save(format!("[[projects]]\npath = \"{written}\"\nmodel = \"opus\"\n")));
        check(&machine.json(&IMPORT), json!({"left_out": []}));
        check(
            &machine.json(&["project", "list"]),
            json!([{"path": dir, "name": "Bar", "settings": {"model": "opus"}}]),
        );
        check(
            &machine.card(accented),
            json!({"title": "caf\u{e9}", "project": dir, "task": {"prompt": "a\nb"},
            "created_at": "2026-05-04T09:00:00.000Z"}),
        );
    };
    board("caf\u{e9}", "2026-05-04T09:00:00Z".into(), |text| text);
    board("cafe\u{301}", "2026-05-04 11:00:00.000 +02:00".into(), |text| {
        format!("\u{feff}{}", text.replace('\n', "\r\n"))
    });
}

#[test]
fn a_file_that_cannot_be_read_is_named_and_its_last_copy_is_offered() {
    let machine = Machine::new();
    assert!(machine.fail(&IMPORT).contains("no folder at ~/.kanban-code"));
    write(&machine, "links.json", "{\"links\": [\n{\"id\": ");
    write(&machine, "links.json.daily-2026-05-03.bak", "");
    let copy = write(
        &machine,
        "links.json.daily-2026-05-04.bak",
        r#"{"links": [{"id": "a", "name": "Saved", "createdAt": "05/04/2026"}]}"#,
    );
    let refusal = machine.fail(&IMPORT);
    assert!(
        refusal.contains("links.json is not whole JSON") && refusal.contains("line 2") && refusal.contains("05-04.bak"),
        "{refusal}"
    );
    write(&machine, "settings.json", format!("{{\"notifications\": {{\"pushoverToken\": {TOKEN}}}}}"));
    let report = machine.json(&["import", "kanban-code", copy.to_str().unwrap()]);
    assert_eq!(outcomes(&report), ["added"]);
    assert_left_out(&report, "Saved", "`createdAt` was passed over");
    assert_left_out(&report, "settings.json", "not whole JSON");
    assert!(!report.to_string().contains(TOKEN));
    write(&machine, "links.json", format!("{{\"links\": [{}0]}}", "0,".repeat(100_000)));
    assert!(machine.fail(&IMPORT).contains("one import takes 100000"));
    write(&machine, "links.json", "");
    let refusal = machine.fail(&IMPORT);
    assert!(refusal.contains("links.json is empty") && refusal.contains("05-04.bak"), "{refusal}");
    machine.config("archive_after =\u{a0}\"7d\"");
    assert!(machine.fail(&["list"]).contains("no-break space"));
}

#[test]
fn an_imported_issue_and_one_that_the_search_finds_are_one_card_in_either_order() {
    with_github(|machine, github| {
        let shop = shop(machine);
        let assign =
            |number| github.issue("acme/shop", number, json!({"title": format!("Bug {number}"), "assignees": ["dev"]}));
        github.repository("acme/shop", json!({}));
        github.patch(json!({"viewer": "dev"}));
        assign(1);
        machine.run(&["project", "set", "shop"]);
        let server = machine.serve();
        server.wait_for_cards(json!([{"title": "Bug 1"}]));
        let card = |number: u32| json!({"id": id(number), "projectPath": shop, "githubIssue": number, "pinnedAt": ago(1), "sortOrder": number});
        links(machine, json!([card(1), card(2)]));
        assert_eq!(outcomes(&machine.json(&IMPORT)), ["added", "joined"]);
        assign(2);
        server.post("/api/github/refresh", json!({}), None).json();
        server.wait_for_cards(json!([{"id": id(1), "title": "Bug 1"}, {"id": id(2), "title": "Bug 2"}]));
    });
}
