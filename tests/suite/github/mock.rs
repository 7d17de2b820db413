//! The mock itself, so that the other tests can trust it.

use std::fs;

use serde_json::{Value, json};

use crate::support::github::{ENTERPRISE, with_each_gh, with_github};
use crate::support::{Machine, check};

const SHOP: &str = "example/shop";

/// What gh prints, whether or not it succeeds.
fn api(machine: &Machine, arguments: &[&str]) -> String {
    let output = machine.program(machine.root.join("bin/gh")).arg("api").args(arguments).output().unwrap();
    String::from_utf8(output.stdout).unwrap()
}

fn ask(machine: &Machine, query: &str) -> Value {
    serde_json::from_str(&api(machine, &["graphql", "-f", &format!("query={query}")])).unwrap()
}

fn in_shop(machine: &Machine, fields: &str) -> Value {
    ask(machine, &format!(r#"{{ repository(owner: "example", name: "shop") {{ {fields} }} }}"#))
}

#[test]
fn an_invalid_query_is_rejected_and_remembered() {
    with_each_gh(|machine, github| {
        let answer = ask(machine, "{ viewer { shoeSize } }");
        assert!(answer.get("data").is_none() && answer["errors"][0]["message"].to_string().contains("shoeSize"));
        assert!(github.take_mistakes()[0].contains("shoeSize"));
    });
}

#[test]
fn connections_need_bounds_and_page_by_cursors() {
    with_each_gh(|machine, github| {
        github.repository(SHOP, json!({"issues": {"1": {}, "2": {}, "3": {}}}));
        let huge = "issues(first: 100) { nodes { repository { forks(first: 100) { nodes { forks(first: 100) {
            nodes { id } } } } } } }";
        for (fields, kind) in [
            ("issues { nodes { id } }", "MISSING_PAGINATION_BOUNDARIES"),
            ("issues(first: 101) { nodes { id } }", "EXCESSIVE_PAGINATION"),
            (huge, "MAX_NODE_LIMIT_EXCEEDED"),
        ] {
            check(&in_shop(machine, fields), json!({"errors": [{"type": kind}]}));
            assert_eq!(github.take_mistakes().len(), 1);
        }
        let query = r#"query=query($endCursor: String) { repository(owner: "example", name: "shop") {
            issues(first: 2, after: $endCursor) { nodes { number } pageInfo { hasNextPage endCursor } } } }"#;
        let numbers = "[.data.repository.issues.nodes[].number] | @csv";
        assert_eq!(api(machine, &["graphql", "--paginate", "-f", query, "--jq", numbers]), "1,2\n3\n");
    });
}

#[test]
fn costs_match_the_worked_examples_in_githubs_docs() {
    with_github(|machine, github| {
        let size = |viewer: &str| {
            ask(machine, &format!("{{ viewer {{ {viewer} }} rateLimit {{ cost nodeCount }} }}"))["data"]["rateLimit"]
                .take()
        };
        let simple = "repositories(first: 50) { nodes { issues(first: 10) { nodes { id } } } }";
        assert_eq!(size(simple), json!({"cost": 1, "nodeCount": 550}));
        let commented = "(first: 20) { nodes { comments(first: 10) { nodes { id } } } }";
        let complex = format!(
            "repositories(first: 50) {{ nodes {{ pullRequests{commented} issues{commented} }} }}
            followers(first: 10) {{ nodes {{ id }} }}"
        );
        assert_eq!(size(&complex), json!({"cost": 21, "nodeCount": 22_060}));
        let costly = "repositories(first: 100) { nodes { issues(first: 50) { nodes { labels(first: 60) {
            nodes { id } } } } } }";
        assert_eq!(size(costly)["cost"], 51);
        assert_eq!(github.points(), 73);
    });
}

#[test]
fn limits_logins_and_partial_errors_look_as_they_do_on_github() {
    with_each_gh(|machine, github| {
        let viewer = |host| api(machine, &["graphql", "-i", "--hostname", host, "-f", "query={ viewer { login } }"]);
        assert!(viewer("github.com").contains("X-Ratelimit-Remaining: 4999"));
        assert!(viewer(ENTERPRISE).ends_with(r#"{"data":{"viewer":{"login":"dev"}}}"#));
        check(&github.requests()[1], json!({"host": ENTERPRISE, "path": "/api/graphql"}));

        github.repository(SHOP, json!({"nameWithOwner": "example/store", "pullRequests": {"1": {}}}));
        github.fault(json!({"kind": "field", "field": "PullRequest.reviewDecision", "times": 1}));
        check(
            &in_shop(machine, "name a: pullRequest(number: 1) { reviewDecision } b: pullRequest(number: 2) { id }"),
            json!({"data": {"repository": {"name": "store", "a": {"reviewDecision": null}, "b": null}}, "errors": [
                {"type": "FORBIDDEN", "path": ["repository", "a", "reviewDecision"]},
                {"type": "NOT_FOUND", "path": ["repository", "b"]}]}),
        );

        github.fault(json!({"kind": "secondary", "retryAfter": 30}));
        let refused = viewer("github.com");
        assert!(refused.starts_with("HTTP/1.1 403") && refused.contains("Retry-After: 30"), "{refused}");
        github.clear_faults();
        github.patch(json!({"quota": {"used": 5000}}));
        let spent = viewer("github.com");
        assert!(spent.starts_with("HTTP/1.1 200") && spent.contains("RATE_LIMITED"), "{spent}");
        github.patch(json!({"token": "another"}));
        assert!(viewer("github.com").starts_with("HTTP/1.1 401"));
    });
}

#[test]
fn a_request_hangs_until_it_is_let_go() {
    with_github(|machine, github| {
        github.issue(SHOP, 1, json!({"assignees": ["dev"], "labels": ["good start"]}));
        github.issue(SHOP, 2, json!({"assignees": ["dev"]}));
        github.fault(json!({"kind": "hang"}));
        let query = r#"{ search(type: ISSUE, first: 9, query: "repo:example/shop assignee:@me -label:\"good start\"") {
            nodes { ... on Issue { number } } } }"#;
        std::thread::scope(|scope| {
            let asking = scope.spawn(|| ask(machine, query));
            github.wait_until_a_request_hangs();
            github.issue(SHOP, 3, json!({"assignees": ["dev"]}));
            github.clear_faults();
            assert_eq!(asking.join().unwrap()["data"]["search"]["nodes"], json!([{"number": 3}, {"number": 2}]));
        });
    });
}

#[test]
fn a_pushed_branch_is_opened_checked_and_really_merged() {
    with_each_gh(|machine, github| {
        let dir = machine.repository("shop");
        let bare = github.remote(&dir, "origin", SHOP);
        let push = |text: &str| {
            fs::write(dir.join("greeting.txt"), text).unwrap();
            machine.git(&dir, &["add", "."]);
            machine.git(&dir, &["commit", "-qm", text]);
            machine.git(&dir, &["push", "-q", "origin", "HEAD:greet"]);
            machine.git(&dir, &["rev-parse", "HEAD"]).trim().to_owned()
        };
        let first = push("hi");
        let repo = in_shop(machine, "id")["data"]["repository"]["id"].take();
        let opening = format!(r#"repositoryId: {repo}, baseRefName: "main", headRefName: "greet", title: "Greet""#);
        let opened =
            ask(machine, &format!("mutation {{ createPullRequest(input: {{{opening}}}) {{ pullRequest {{ id }} }} }}"));
        let id = &opened["data"]["createPullRequest"]["pullRequest"]["id"];
        let merge = |oid: &str| {
            let input = format!(r#"pullRequestId: {id}, expectedHeadOid: "{oid}", mergeMethod: SQUASH"#);
            ask(machine, &format!("mutation {{ mergePullRequest(input: {{{input}}}) {{ pullRequest {{ state }} }} }}"))
        };

        let test =
            json!({"name": "test", "conclusion": "FAILURE", "isRequired": true, "databaseId": 7, "log": "Too curt"});
        github.pull_request(SHOP, 1, json!({"checks": [test]}));
        assert_eq!(api(machine, &["repos/example/shop/actions/jobs/7/logs"]), "Too curt");
        assert_eq!(merge(&first)["errors"][0]["message"], r#"Required status check "test" is failing."#);
        let second = push("hello");
        assert!(merge(&first).to_string().contains("Head branch was modified"));
        assert_eq!(merge(&second)["data"]["mergePullRequest"]["pullRequest"]["state"], "MERGED");
        assert_eq!(machine.git(&bare, &["log", "--format=%s", "main"]), "Greet (#1)\nFirst\n");
        assert_eq!(machine.git(&bare, &["show", "main:greeting.txt"]), "hello");

        api(machine, &["-X", "DELETE", "repos/example/shop/git/refs/heads/greet"]);
        assert_eq!(github.state_of(SHOP)["refs"].as_object().unwrap().keys().collect::<Vec<_>>(), ["main"]);
    });
}
