//! Cards and real git worktrees.

use std::fs;

use serde_json::json;

use crate::support::{Machine, check};

#[test]
fn a_worktree_is_a_card_until_its_session_shows_up_and_the_main_checkout_never_is() {
    let machine = Machine::new();
    let repository = machine.repository("shop");
    fs::create_dir(repository.join("src")).unwrap();
    machine.session_in("other", repository.join("src")).aged(9_000_000).turn("Old");
    let server = machine.serve();
    machine.worktree(&repository, "agent-a1b2c3d4");
    let worktree = machine.worktree(&repository, "fix");
    let orphan = json!({"title": "fix", "column": "backlog", "worktree": worktree, "project": repository});
    let id = server.wait_for_cards(json!([orphan, {"project": repository, "worktree": null}]))[0]["id"].clone();

    machine.session_in("s", &worktree).turn("Fix it");
    server.wait_for_cards(json!([{"id": id, "title": "Fix it", "session_ids": ["s"], "branch": "fix"}, {}]));
}

#[test]
fn entering_a_worktree_moves_the_transcript_and_keeps_the_card_and_its_totals() {
    let machine = Machine::new();
    let repository = machine.repository("shop");
    let session = machine.session_in("s", &repository);
    session.turn("Go").subagent("a").turn("Look");
    let worktree = machine.worktree(&repository, "docs");
    let (server, id) = (machine.serve(), machine.card("s")["id"].clone());
    machine.run(&["pin", "docs"]);

    let moved = machine.session_in("s", &worktree);
    fs::create_dir_all(moved.path.parent().unwrap()).unwrap();
    fs::rename(&session.path, &moved.path).unwrap();
    fs::rename(session.path.with_extension(""), moved.path.with_extension("")).unwrap();
    let state = json!({"originalCwd": repository, "worktreePath": worktree, "worktreeBranch": "docs"});
    moved.record(json!({"type": "worktree-state", "worktreeSession": state})).turn("More");
    let card = json!({"id": id, "pinned": true, "worktree": worktree, "project": repository, "tokens": {"output": 30}});
    server.wait_for_cards(json!([card]));

    moved.record(json!({"type": "worktree-state", "worktreeSession": null})).turn("Left, and kept it");
    server.wait_for_cards(json!([{"worktree": worktree, "tokens": {"output": 40}}]));
}

#[test]
fn a_later_session_on_the_branch_joins_but_a_fork_or_a_second_live_one_does_not() {
    let machine = Machine::new();
    let worktree = machine.worktree(&machine.repository("shop"), "fix");
    let (one, two) = (machine.process(), machine.process());
    let first = machine.session_in("first", &worktree);
    first.turn("One").fork("fork").turn("Aside");
    machine.session_in("second", &worktree).turn("Two").runs_in(one.0.id(), "idle");
    let third = machine.session_in("third", &worktree);
    third.turn("Three").runs_in(two.0.id(), "idle");
    machine.session_in("harness", worktree.join("tmp/case")).turn("Below");
    let expected = json!([{"session_ids": ["first", "second"]}, {"session_ids": ["third"]}, {"session_ids": ["harness"]}, {"session_ids": ["fork"]}]);
    check(&machine.cards(), expected);
    third.exits(two.0.id());
    check(&machine.card("third"), json!({"session_ids": ["third"]}));
}

#[test]
fn a_session_with_no_metadata_is_matched_by_its_folder() {
    let machine = Machine::new();
    let repository = machine.repository("shop");
    machine.session_in("other", &repository).turn("Elsewhere");
    let [live, bare] = ["live", "bare"].map(|name| machine.worktree(&repository, name));
    let ids = ["live", "bare"].map(|name| machine.card(name)["id"].clone());
    let process = machine.process();
    machine.session_in("just-started", &live).runs_in(process.0.id(), "idle");
    machine.session_in("no-cwd", &bare).with("cwd", json!(null)).with("gitBranch", json!(null)).turn("Go");
    check(&machine.card("just-started"), json!({"id": ids[0]}));
    check(&machine.card("no-cwd"), json!({"id": ids[1], "worktree": bare}));
    assert_eq!(machine.cards().as_array().unwrap().len(), 3);
}

#[test]
fn a_switched_branch_is_followed_and_a_removed_worktree_is_unlinked() {
    let machine = Machine::new();
    let repository = machine.repository("shop");
    let beside = machine.root.join("beside");
    machine.git(&repository, &["worktree", "add", "-q", "-b", "fix", beside.to_str().unwrap()]);
    machine.session_in("s", &beside).with("gitBranch", "fix").turn("Go");
    let orphan = machine.worktree(&repository, "unused");
    let server = machine.serve();
    machine.git(&beside, &["branch", "-m", "renamed"]);
    server.wait_for_card("s", json!({"branch": "renamed", "project": repository}));

    machine.git(&repository, &["worktree", "remove", beside.to_str().unwrap()]);
    fs::remove_dir_all(orphan).unwrap();
    server.wait_for_cards(json!([{"worktree": null, "project": repository}]));
    drop(server);
    check(&machine.cards(), json!([{"worktree": null, "project": repository}]));
}

#[test]
fn a_failed_listing_clears_nothing() {
    let machine = Machine::new();
    let repository = machine.repository("shop");
    let worktree = machine.worktree(&repository, "fix");
    machine.worktree(&repository, "unused");
    machine.session_in("s", &worktree).turn("Go");
    let cards = json!([{"title": "unused"}, {"worktree": worktree, "branch": "fix"}]);
    check(&machine.cards(), cards.clone());
    fs::remove_file(machine.root.join("bin/git")).unwrap();
    check(&machine.cards(), cards);
    assert_eq!(machine.problems(), json!({"git_failed": 1}));
}

#[test]
fn a_quiet_worktree_without_a_session_is_archived() {
    let machine = Machine::new();
    let repository = machine.repository("shop");
    machine.session_in("s", &repository).turn("Go");
    let mut add = machine.program(machine.root.join("bin/git"));
    add.current_dir(&repository).env("GIT_COMMITTER_DATE", "2020-01-01T00:00:00Z");
    assert!(add.args(["worktree", "add", "-q", "../old"]).status().unwrap().success());
    check(&machine.card("old"), json!({"column": "archive", "updated_at": "2020-01-01T00:00:00.000Z"}));
}
