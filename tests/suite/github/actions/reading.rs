use serde_json::{Value, json};

use super::{PULL_REQUEST, SHOP, Shop, has};
use crate::support::check;
use crate::support::github::with_github;

#[test]
fn every_check_review_and_thread_is_read_past_the_first_page() {
    with_github(|machine, github| {
        let shop = Shop::in_review(machine, github);
        shop.change(json!({"checks": [{"name": "of an older commit", "conclusion": "FAILURE"}]}));
        let head = shop.commit_elsewhere("greet");
        let mut checks = vec![json!({"name": "test 0", "conclusion": "FAILURE"})];
        checks.extend((0..220).map(|n| json!({"name": format!("test {n}"), "conclusion": "SUCCESS"})));
        checks.push(json!({"context": "deploy", "state": "PENDING", "targetUrl": "javascript:alert(1)"}));
        checks.push(json!({"name": "slow", "conclusion": "TIMED_OUT", "isRequired": true}));
        let mut threads = vec![json!({"isResolved": true}); 130];
        threads.push(
            json!({"path": "hello", "line": 3, "isOutdated": true, "comments": vec![json!({"body": "Why?"}); 53]}),
        );
        let mut reviews = vec![json!({"state": "COMMENTED", "body": ""}); 110];
        reviews.push(json!({"author": null, "state": "APPROVED", "body": "Fine"}));
        reviews.push(json!({"state": "PENDING", "body": "Not sent yet"}));
        shop.change(json!({
            "body": "Says hello", "checks": checks, "reviewThreads": threads, "reviews": reviews,
            "reviewRequests": ["reviewer", "example/owners"],
        }));
        github.repository(SHOP, json!({"mergeCommitAllowed": false, "viewerDefaultMergeMethod": "REBASE"}));

        let detail = machine.json(&["pr", "show", "s"]);
        let counts = json!({"passed": 220, "running": 1, "failed": 1});
        let expected = json!({
            "body": "Says hello", "warnings": [], "merge_methods": ["rebase", "squash"],
            "reviews": [{"author": null, "verdict": "approved"}], "awaited_reviewers": ["reviewer", "example/owners"],
            "merge_obstacle": {}, "pull_request": {"standing": {"head_commit": head, "checks": counts}},
        });
        check(&detail, expected);
        let length = |list: &Value| list.as_array().unwrap().len();
        assert_eq!((length(&detail["checks"]), length(&detail["threads"])), (222, 131));
        let slow =
            json!({"name": "slow", "group": "CI", "state": "failed", "summary": "Timed out", "is_required": true});
        check(&detail["checks"][0], slow);
        has(detail["checks"][0]["url"].as_str().unwrap(), &["https://github.com/example/shop/actions/runs/"]);
        check(&detail["checks"][1], json!({"name": "deploy", "state": "running", "url": null}));
        let thread =
            json!({"path": "hello", "line": 3, "is_outdated": true, "excerpt": "+a line", "comments_left_out": 3});
        check(&detail["threads"][0], thread);
        check(&machine.card("s")["pull_requests"][0]["standing"], json!({"checks": counts, "unresolved_threads": 1}));
    });
}

#[test]
fn a_part_that_is_refused_becomes_a_warning() {
    with_github(|machine, github| {
        let shop = Shop::in_review(machine, github);
        shop.change(
            json!({"body": "Hello", "checks": [{"name": "test", "conclusion": "FAILURE"}], "reviewThreads": [{}]}),
        );
        let server = machine.serve();
        for (field, noun, checks, threads) in [
            ("Commit.statusCheckRollup", "The checks", json!([]), json!([{}])),
            ("PullRequest.reviewThreads", "The threads", json!([{}]), json!([])),
            ("PullRequest.reviewRequests", "The requests for a review", json!([{}]), json!([{}])),
        ] {
            github
                .fault(json!({"kind": "field", "field": field, "type": "FORBIDDEN", "message": "Not for this token"}));
            let warnings = json!([{"message": format!("{noun} could not be read: Not for this token")}]);
            let expected = json!({"body": "Hello", "checks": checks, "threads": threads, "warnings": warnings});
            check(&server.get(PULL_REQUEST), expected);
            github.clear_faults();
        }
        github.fault(json!({"kind": "field", "field": "Commit.statusCheckRollup", "type": "FORBIDDEN"}));
        shop.refuses(&["pr", "checks", "s"], &["The checks could not be read"]);
        github.repository(SHOP, json!({"isDeleted": true}));
        shop.refuses(&["pr", "show", "s"], &["GitHub has no repository example/shop"]);
    });
}

#[test]
fn a_terminal_gets_no_control_characters_and_one_of_several_must_be_named() {
    with_github(|machine, github| {
        let shop = Shop::in_review(machine, github);
        let odd = "a\u{1b}]0;title\u{7}\u{1b}[2J\r\u{8}\u{9b}\u{202e}z";
        let checks = json!([{"context": odd, "state": "ERROR", "description": odd, "targetUrl": format!("https://x.example/{odd}")}]);
        shop.change(json!({
            "title": odd, "body": odd, "checks": checks, "reviews": [{"state": "CHANGES_REQUESTED", "body": odd}],
            "reviewThreads": [{"path": odd, "comments": [{"body": odd}]}],
        }));
        for command in ["show", "checks", "threads"] {
            let output = machine.andon(&["pr", command, "s"]).output().unwrap();
            let text = String::from_utf8(output.stdout).unwrap();
            let is_unsafe = |c: char| (c.is_control() && c != '\n') || c == '\u{202e}';
            assert!(output.status.success() && text.contains("z\n") && !text.contains(is_unsafe), "{text:?}");
        }
        github.pull_request(SHOP, 2, json!({"title": "Second"}));
        machine.run(&["pr", "link", "s", "2"]);
        shop.refuses(&["pr", "show", "s"], &["several pull requests", "example/shop#2"]);
        shop.refuses(&["pr", "show", "s", "--pr=3"], &["no such pull request"]);
        has(&machine.run(&["pr", "show", "s", "--pr=2"]), &["example/shop#2 Second"]);
    });
}
