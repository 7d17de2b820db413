use serde_json::{Value, json};

use super::{SHOP, Shop, has};
use crate::support::github::with_github;
use crate::support::{Response, Server, check};

const MERGE: [&str; 4] = ["pr", "merge", "s", "--yes"];

fn merge(server: &Server, commit: &str, key: Option<&str>) -> Response {
    let order = json!({"method": "squash", "head_commit": commit, "delete_branch": true});
    server.post("/api/cards/s/pull-request/merge", order, key)
}

#[track_caller]
fn refused(answer: Response, status: u16, words: &str) {
    assert!(answer.status == status && answer.body.contains(words), "{}: {}", answer.status, answer.body);
}

#[test]
fn a_merge_that_is_refused_is_not_done() {
    with_github(|machine, github| {
        let shop = Shop::in_review(machine, github);
        let (server, head) = (machine.serve(), shop.head());
        refused(merge(&server, &head[..7], None), 400, "whole commit id");
        for (field, bad, good, words) in [
            ("isDraft", json!(true), json!(false), "It is a draft"),
            ("mergeable", json!("CONFLICTING"), Value::Null, "It conflicts"),
            ("mergeStateStatus", json!("BEHIND"), Value::Null, "up to date"),
            ("reviewDecision", json!("CHANGES_REQUESTED"), Value::Null, "Changes were requested"),
        ] {
            shop.change(json!({field: bad}));
            refused(merge(&server, &head, None), 409, words);
            shop.change(json!({field: good}));
        }
        github.repository(SHOP, json!({"viewerPermission": "READ"}));
        refused(merge(&server, &head, None), 409, "may not merge");
        github.repository(SHOP, json!({"viewerPermission": "ADMIN", "squashMergeAllowed": false}));
        refused(merge(&server, &head, None), 409, "Use merge or rebase.");
        github.repository(SHOP, json!({"squashMergeAllowed": true}));
        shop.refuses(&MERGE[..3], &[&head, "add --yes"]);
        let (went, screen) = shop.answering(&MERGE[..3], || drop(shop.commit_elsewhere("greet")), "y");
        assert!(!went && screen.contains("not the commit that was shown"), "{screen}");
        assert_eq!(shop.inputs("mergePullRequest").len(), 0);

        // The head moves after the last look, so that only GitHub can refuse.
        let head = shop.commit_elsewhere("greet");
        github.fault(json!({"kind": "hang", "when": "mergePullRequest"}));
        std::thread::scope(|scope| {
            let answer = scope.spawn(|| merge(&server, &head, None));
            github.wait_until_a_request_hangs();
            check(&server.get("/api/cards/s"), json!({"operation": "merging"}));
            refused(merge(&server, &head, None), 409, "in the middle of something");
            shop.commit_elsewhere("greet");
            github.state_of(SHOP);
            github.clear_faults();
            refused(answer.join().unwrap(), 409, "Head branch was modified");
        });
        check(&shop.on_github(), json!({"1": {"state": "OPEN"}}));
        check(&server.get("/api/cards/s"), json!({"column": "in_review", "operation": null}));
        assert!(!server.moves("s").contains(&"done".to_owned()));
        assert_eq!(shop.hosted_refs(), ["greet", "main"]);
        has(&machine.json(&["audit", "--kind=merge"])[0].to_string(), &["Failed to merge", "Head branch was modified"]);
    });
}

#[test]
fn a_lost_answer_is_followed_by_a_read() {
    with_github(|machine, github| {
        let shop = Shop::in_review(machine, github);
        let (server, head) = (machine.serve(), shop.head());
        github.fault(json!({"kind": "status", "status": 504, "when": "mergePullRequest", "times": 1}));
        refused(merge(&server, &head, Some("once")), 503, "is not merged so far");
        check(&server.get("/api/cards/s"), json!({"column": "in_review"}));

        github.fault(json!({"kind": "status", "status": 504, "when": "mergePullRequest", "takesEffect": true}));
        let done = json!({"pull_request": {"state": "merged"}, "warnings": [], "card": {"column": "done"}});
        check(&merge(&server, &head, Some("once")).json(), done.clone());
        check(&merge(&server, &head, Some("once")).json(), done);
        assert_eq!((shop.inputs("mergePullRequest").len(), shop.hosted_refs()), (2, vec!["main".to_owned()]));
    });
}

#[test]
fn a_branch_that_cannot_or_must_not_be_deleted_stays_and_the_card_is_done() {
    with_github(|machine, github| {
        let shop = Shop::new(machine, github);
        github.repository(SHOP, json!({"protectedRefs": ["guarded"]}));
        let theirs = github.remote(&shop.project, "theirs", "other/shop");
        github.repository("other/shop", json!({"parent": SHOP}));
        let server = machine.serve();
        for (number, branch, remote, why) in [
            (1, "guarded", "origin", "Cannot delete this protected branch"),
            (2, "develop", "origin", "default or long-lived"),
            (3, "foreign", "theirs", "does not push to"),
            (4, "stacked", "origin", "would close example/shop#9"),
        ] {
            let head = shop.commit(branch);
            shop.git(&["push", "-q", remote, &format!("HEAD:refs/heads/{branch}")]);
            let home = if remote == "origin" { SHOP } else { "other/shop" };
            github.pull_request(SHOP, number, json!({"headRefName": branch, "headRepository": home}));
            if branch == "stacked" {
                github.pull_request(SHOP, 9, json!({"baseRefName": branch}));
            }
            machine.run(&["pr", "link", "s", &number.to_string()]);
            let merged = merge(&server, &head, None).json();
            check(&merged, json!({"pull_request": {"number": number}, "warnings": [{}], "card": {"column": "done"}}));
            let warning = merged["warnings"][0]["message"].as_str().unwrap();
            has(warning, &[&format!("The branch {branch} was not deleted"), why]);
            has(&server.get("/api/cards/s/timeline").to_string(), &[warning]);
        }
        assert_eq!(shop.hosted_refs(), ["develop", "guarded", "main", "stacked"]);
        has(&machine.git(&theirs, &["branch"]), &["foreign"]);
        assert_eq!(shop.inputs("deleteRef").len(), 1);
    });
}

#[test]
fn a_merge_queue_takes_it_and_the_card_waits() {
    with_github(|machine, github| {
        let shop = Shop::in_review(machine, github);
        github.repository(SHOP, json!({"hasMergeQueue": true}));
        let queued = machine.json(&[&MERGE[..], &["--delete-branch"]].concat());
        check(&queued, json!({"pull_request": {"state": "open"}, "warnings": [{}], "card": {"column": "in_review"}}));
        check(&shop.inputs("enqueuePullRequest").into(), json!([{"expectedHeadOid": shop.head()}]));
        assert_eq!(shop.hosted_refs(), ["greet", "main"]);
        shop.refuses(&MERGE, &["It is in the merge queue"]);
    });
}

#[test]
fn cleanup_trusts_a_merged_head_that_was_never_fetched() {
    with_github(|machine, github| {
        let shop = Shop::in_review(machine, github);
        shop.commit_elsewhere("greet");
        shop.git(&["update-ref", "-d", "refs/remotes/origin/greet"]);
        machine.run(&["pr", "show", "s"]);
        shop.refuses(&["cleanup", "s"], &["Write hello"]);
        machine.run(&[&MERGE[..], &["--method=rebase", "--delete-branch"]].concat());
        shop.commit("later");
        shop.refuses(&["cleanup", "s"], &["Write later"]);
        shop.git(&["reset", "-q", "--hard", "HEAD~"]);
        check(&machine.json(&["cleanup", "s"]), json!({"removed": true}));
    });
}
