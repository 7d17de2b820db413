//! `project:`, `branch:`, `file:`, `is:`, `before:` and `after:`.

use serde_json::json;

use super::{DAY, comes_to_find, finds, names, search, serve};
use crate::support::{Machine, check};

#[test]
fn projects_and_branches_match_in_part_and_by_their_given_names() {
    let machine = Machine::new();
    machine.config("[[projects]]\npath = \"/work-tree/blog\"\nname = \"Field Notes\"\n");
    machine.session("shop").turn("badger");
    machine.session_in("blog", "/work-tree/blog").with("gitBranch", "fix/Login").turn("badger");
    let wiki = machine.session_in("wiki", "/work-tree/wiki").with("gitBranch", "spike");
    wiki.turn("badger").clone().with("gitBranch", "final").turn("Again");
    finds(
        &serve(&machine),
        &[
            ("badger project:SHO", "shop"),
            ("badger project:work-tree/blog", "blog"),
            ("badger project:\"field notes\"", "blog"),
            ("badger project:shop project:wiki", "shop wiki"),
            ("badger -project:shop", "blog wiki"),
            ("badger project:", "blog shop wiki"),
            ("badger branch:login", "blog"),
            ("badger branch:spike", "wiki"),
            ("badger branch:main branch:final", "shop wiki"),
            ("badger branch:main project:wiki", ""),
            ("camel project:shop", ""),
        ],
    );
}

#[test]
fn a_file_counts_only_where_a_tool_read_or_wrote_it() {
    let machine = Machine::new();
    let path = |name: &str| format!("/work-tree/shop/{name}");
    machine.session("read").prompt("badger").call("Read", json!({"file_path": path("src/api/mod.rs")}));
    machine
        .session("edit")
        .prompt("Go")
        .call("Edit", json!({"file_path": path("src/cli/mod.rs"), "new_string": "api"}));
    machine.session("talk").prompt("badger").reply("See src/api/mod.rs");
    let agent = machine.session("agent").turn("Go").subagent("a1");
    agent.prompt("Go").call("Write", json!({"file_path": path("My Notes.md"), "content": "x"}));
    let server = serve(&machine);
    finds(
        &server,
        &[
            ("file:src/api/mod.rs", "read"),
            ("file:/work-tree/shop/src/api/mod.rs", "read"),
            ("file:mod.rs", "edit read"),
            ("file:api", "read"),
            ("file:\"my notes.md\"", "agent"),
            ("file:not", "agent"),
            ("badger file:mod.rs", "read"),
            ("badger -file:mod.rs", "talk"),
            ("file:api file:cli", ""),
        ],
    );
    check(&search(&server, "file:api"), json!([{"score": 0.0}]));
}

#[test]
fn is_follows_the_board() {
    let machine = Machine::new();
    let process = machine.process();
    machine.session("live").turn("badger").runs_in(process.0.id(), "idle");
    machine.session("closed").turn("badger");
    machine.session("old").aged(10 * DAY).turn("badger");
    machine.session("proposed").turn("badger").pull_request("example/shop", 7);
    machine.session("worker").turn("badger");
    machine.job("j", json!({"state": "done", "sessionId": "worker"}));
    let server = serve(&machine);
    finds(
        &server,
        &[
            ("badger is:live", "live"),
            ("badger is:waiting is:your_turn", "live"),
            ("badger is:archived", "old"),
            ("badger is:pr", "proposed"),
            ("badger is:job", "worker"),
            ("badger is:done -is:job", "closed"),
            ("badger is:in-review is:archive", "old proposed"),
            ("badger is:pinned", ""),
        ],
    );
    server.edit("old", json!({"type": "pin"}), None).json();
    comes_to_find(&server, &[("badger is:pinned", "old"), ("badger is:archived", "")]);
}

#[test]
fn a_day_is_the_persons_own_and_a_session_spans_its_whole_life() {
    let machine = Machine::new();
    let prompt = |id: &str, at: &str| {
        machine.session(id).row(json!({"type": "user", "timestamp": at, "message": {"content": "badger"}}));
    };
    prompt("evening", "2025-05-16T03:00:00Z");
    prompt("long", "2025-05-01T12:00:00Z");
    prompt("long", "2025-05-20T12:00:00Z");
    machine.session("recent").aged(2 * DAY).turn("badger");
    let found = |zone: &str, filters: &str| {
        let output = machine.andon(&["search", "--json", filters]).env("TZ", zone).output().unwrap();
        names(&serde_json::from_slice(&output.stdout).unwrap()).join(" ")
    };
    assert_eq!(found("PST8", "after:2025-05-15 before:2025-05-16"), "long evening");
    assert_eq!(found("UTC0", "after:2025-05-15 before:2025-05-16"), "long");
    assert_eq!(found("UTC0", "badger after:7d"), "recent");
    assert_eq!(found("UTC0", "after:today"), "");
}

#[test]
fn filters_alone_list_the_newest_first() {
    let machine = Machine::new();
    for (id, days) in [("second", 50), ("first", 1), ("third", 60)] {
        machine.session(id).aged(days * DAY).turn(id);
    }
    let server = serve(&machine);
    let results = search(&server, "project:shop");
    check(&results, json!(["first", "second", "third"].map(|id| json!({"session_id": id, "score": 0.0}))));
    assert_eq!(names(&search(&server, "project:shop -second")), ["first", "third"]);
    assert_eq!(names(&server.get("/api/search?q=project:shop&offset=1&limit=1")), ["second"]);
}
