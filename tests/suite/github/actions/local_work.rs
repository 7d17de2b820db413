//! What the previews say of a branch's history, and of work that GitHub does not have.

use serde_json::{Value, json};

use super::{SHOP, Shop, has};
use crate::changes::{commit, put};
use crate::support::check;
use crate::support::github::with_github;

const DRY_RUN: [&str; 4] = ["pr", "open", "s", "--dry-run"];

#[test]
fn a_merge_warns_of_the_work_that_it_leaves_out() {
    with_github(|machine, github| {
        let shop = Shop::in_review(machine, github);
        let unpushed = || machine.json(&["pr", "show", "s"])["unpushed_work"].take();
        assert_eq!(unpushed(), Value::Null);
        // Being behind a head that was never fetched leaves nothing out.
        shop.commit_elsewhere("greet");
        assert_eq!(unpushed(), Value::Null);
        shop.commit("later");
        check(&unpushed(), json!({"message": "greet has 1 unpushed commit, which a merge would leave out"}));
        shop.git(&["fetch", "-q"]);
        put(&shop.worktree, "draft", "x");
        shop.refuses(&["pr", "merge", "s"], &["1 unpushed commit and 1 uncommitted file", "add --yes"]);

        shop.git(&["switch", "-qc", "other"]);
        assert_eq!(unpushed(), Value::Null);
        shop.git(&["switch", "-q", "greet"]);
        let merged = machine.andon(&["pr", "merge", "s", "--yes"]).output().unwrap();
        assert!(merged.status.success());
        has(&String::from_utf8_lossy(&merged.stderr), &["1 unpushed commit"]);
    });
}

#[test]
fn a_merges_preview_names_what_no_rule_holds_it_back_for() {
    with_github(|machine, github| {
        let shop = Shop::in_review(machine, github);
        has(&machine.run(&["pr", "show", "s"]), &["Can be merged. Methods: merge, squash, rebase\n"]);
        shop.change(json!({
            "checks": [{"name": "lint", "conclusion": "FAILURE"}],
            "reviews": [{"author": "reviewer", "state": "CHANGES_REQUESTED", "body": ""}],
            "reviewThreads": [{"path": "hello", "line": 1, "comments": [{"body": "Why?"}]}],
        }));
        let words = ["Checks: 1 failed", "1 unresolved thread", "Changes were requested", "add --yes"];
        shop.refuses(&["pr", "merge", "s"], &words);
    });
}

#[test]
fn the_base_is_the_branch_that_a_handmade_worktree_began_from() {
    with_github(|machine, github| {
        let shop = Shop::new(machine, github);
        machine.git(&shop.hosted, &["branch", "release/2", "main"]);
        shop.commit_elsewhere("release/2");
        shop.git(&["fetch", "-q"]);
        let dir = machine.root.join("fix");
        shop.git(&["worktree", "add", "-q", "-b", "fix", dir.to_str().unwrap(), "origin/release/2"]);
        machine.session_in("f", &dir).turn("Fix the release");
        commit(machine, &dir, "fix", "1\n");
        let goes_into_release = || {
            let proposal = machine.json(&["pr", "open", "f", "--dry-run"]);
            check(&proposal, json!({"base": "release/2", "commits": ["Write fix"]}));
        };
        goes_into_release();
        machine.git(&dir, &["push", "-qu", "origin", "fix"]);
        goes_into_release();
        machine.git(&dir, &["branch", "-u", "origin/release/2"]);
        machine.git(&dir, &["reflog", "expire", "--expire=all", "refs/heads/fix"]);
        goes_into_release();
    });
}

#[test]
fn squashed_commits_are_not_proposed_again() {
    with_github(|machine, github| {
        let shop = Shop::in_review(machine, github);
        shop.commit_elsewhere("greet");
        machine.run(&["pr", "merge", "s", "--yes", "--method=squash", "--delete-branch"]);
        shop.commit("later");
        let only_the_new = json!({"commits": ["Write later"], "title": "Write later", "body": ""});
        check(&machine.json(&DRY_RUN), only_the_new.clone());
        let preview = machine.run(&DRY_RUN);
        has(&preview, &["greet still holds 1 merged commit,"]);

        let rebase: Vec<&str> = preview.split('`').nth(1).unwrap().split(' ').collect();
        shop.git(&rebase[1..]);
        let proposal = machine.json(&DRY_RUN);
        assert_eq!(proposal["merged_commits"], Value::Null);
        check(&proposal, only_the_new);

        // A merge commit leaves nothing over, even before the base is fetched.
        machine.run(&["pr", "open", "s", "--yes"]);
        machine.run(&["pr", "merge", "s", "--yes", "--method=merge"]);
        shop.commit("last");
        check(&machine.json(&DRY_RUN), json!({"commits": ["Write last"], "merged_commits": null}));
    });
}

#[test]
fn a_branch_that_was_pushed_under_another_name_gets_no_second_pull_request() {
    with_github(|machine, github| {
        let shop = Shop::new(machine, github);
        shop.commit("hello");
        shop.git(&["push", "-qu", "origin", "HEAD:other-name"]);
        shop.change(json!({"headRefName": "other-name"}));
        machine.session_in("s", &shop.worktree).pull_request(SHOP, 1).reply("Opened.");
        let tip = shop.commit("later");
        has(&machine.run(&["pr", "show", "s"]), &["greet has 1 unpushed commit"]);
        check(&machine.json(&["pr", "open", "s", "--yes"]), json!({"is_new": false, "pull_request": {"number": 1}}));
        check(&shop.on_github(), json!({"1": {"headRefOid": tip}}));
        assert_eq!(shop.hosted_refs(), ["main", "other-name"]);
        assert_eq!(shop.inputs("createPullRequest").len(), 0);
    });
}
