//! What a card says of its pull requests, also when GitHub does not answer.

use std::fs;

use serde_json::{Value, json};

use crate::support::github::{GitHub, with_each_gh, with_github};
use crate::support::{Machine, Server, ago, check, eventually, includes};

const SHOP: &str = "example/shop";

/// The card `greet`, with an open pull request that the server has read.
fn serve(machine: &Machine, github: &GitHub) -> Server {
    machine.session("greet").aged(600).turn("Greet").pull_request(SHOP, 1);
    github.pull_request(SHOP, 1, json!({"title": "Greet\u{202e}  people"}));
    let server = machine.serve();
    server.wait_for_card("greet", json!({"pull_requests": [{"state": "open", "stale": null}]}));
    server
}

fn refresh(server: &Server) -> Value {
    server.post("/api/github/refresh", json!({}), None).json()
}

fn after(server: &Server, github: &GitHub, change: Value) -> Value {
    github.pull_request(SHOP, 1, change);
    refresh(server);
    server.get("/api/cards/greet")
}

#[track_caller]
fn check_stale(server: &Server, card: &str, cause: &str) {
    let pull_request = &server.get(&format!("/api/cards/{card}"))["pull_requests"][0];
    assert!(pull_request["stale"]["message"].as_str().is_some_and(|said| said.contains(cause)), "{pull_request}");
}

#[test]
fn a_card_follows_its_pull_request_to_done() {
    with_each_gh(|machine, github| {
        let server = serve(machine, github);
        let step = |change: Value, standing: Value, needs_work: bool, summary: &str| {
            server.edit("greet", json!({"type": "mark_read"}), None).json();
            let expected =
                json!({"column": "in_review", "unread": needs_work, "pull_requests": [{"standing": standing}]});
            check(&after(&server, github, change), expected);
            assert!(machine.run(&["show", "greet"]).contains(&format!("/pull/1 ({summary})")), "{summary}");
        };
        let checks = |test: Value, deploy: &str| json!([{"name": "test", "conclusion": test}, {"context": "deploy", "state": deploy}]);
        step(
            json!({"isDraft": true, "checks": checks(Value::Null, "PENDING")}),
            json!({"title": "Greet people", "is_draft": true, "checks": {"running": 2}}),
            false,
            "draft, 2 checks running",
        );
        let red = json!({"isDraft": false, "checks": checks("SUCCESS".into(), "ERROR")});
        step(red, json!({"checks": {"passed": 1, "failed": 1}}), true, "1 check failing");
        step(json!({}), json!({}), false, "1 check failing");
        let green = json!({"checks": checks("SUCCESS".into(), "SUCCESS"), "reviewDecision": "REVIEW_REQUIRED"});
        step(green, json!({"review": "review_required"}), false, "checks passed, review needed");
        let review = json!({"checks": [], "reviewDecision": null, "reviews": [{"state": "CHANGES_REQUESTED"}]});
        step(review, json!({"review": "changes_requested"}), true, "changes requested");
        let threads = json!({"reviews": [], "reviewThreads": [{}, {"isResolved": true}]});
        step(threads, json!({"unresolved_threads": 1}), true, "1 unresolved thread");
        step(
            json!({"reviewThreads": [], "mergeable": "CONFLICTING"}),
            json!({"has_conflicts": true}),
            true,
            "conflicts",
        );
        step(json!({"mergeable": "UNKNOWN"}), json!({"has_conflicts": true}), false, "conflicts");

        check(&after(&server, github, json!({"state": "CLOSED"})), json!({"column": "done"}));
        check(&after(&server, github, json!({"state": "OPEN"})), json!({"column": "in_review"}));
        // Nobody asks this time.
        github.pull_request(SHOP, 1, json!({"state": "MERGED"}));
        server.wait_for_card("greet", json!({"column": "done", "pull_requests": [{"state": "merged"}]}));
        assert!(machine.run(&["show", "greet"]).contains("Pull request example/shop#1 was merged."));
    });
}

#[test]
fn checks_and_threads_past_a_page_are_all_counted() {
    with_github(|machine, github| {
        let server = serve(machine, github);
        let check_run =
            |at| json!({"name": format!("job {at}"), "conclusion": if at == 249 { "FAILURE" } else { "SUCCESS" }});
        let threads: Vec<_> = (0..130).map(|at| json!({"isResolved": at < 10})).collect();
        let card = after(
            &server,
            github,
            json!({"checks": (0..250).map(check_run).collect::<Vec<_>>(), "reviewThreads": threads}),
        );
        check(
            &card["pull_requests"][0]["standing"],
            json!({"checks": {"passed": 249, "failed": 1}, "unresolved_threads": 120}),
        );
    });
}

#[test]
fn a_fault_costs_only_its_own_repository() {
    with_each_gh(|machine, github| {
        for (card, repo, number) in [("gone", "example/gone", 1), ("partly", SHOP, 2), ("typo", SHOP, u32::MAX)] {
            machine.session(card).turn("Work").pull_request(repo, number);
        }
        github.pull_request("example/gone", 1, json!({}));
        github.pull_request(SHOP, 2, json!({"checks": [{"name": "test", "conclusion": "FAILURE"}]}));
        let elsewhere = machine.repository("elsewhere");
        machine.git(&elsewhere, &["remote", "add", "origin", "https://gitlab.example/team/elsewhere.git"]);
        machine.worktree(&elsewhere, "idea");
        machine.session_in("elsewhere", &elsewhere).turn("Look");
        let server = serve(machine, github);
        server.wait_for_card("idea", json!({"machine": "local"}));
        refresh(&server);

        github.repository("example/gone", json!({"isDeleted": true}));
        github.fault(json!({"kind": "field", "field": "Commit.statusCheckRollup", "type": "FORBIDDEN", "message": "Not for this token"}));
        refresh(&server);
        check_stale(&server, "partly", "Not for this token");
        check(&server.get("/api/cards/partly")["pull_requests"][0]["standing"], json!({"checks": {"failed": 1}}));
        github.clear_faults();
        github.fault(
            json!({"kind": "field", "field": "PullRequest.reviewThreads", "number": 2, "message": "Out of order"}),
        );

        let card = after(&server, github, json!({"isDraft": true}));
        check(&card, json!({"pull_requests": [{"stale": null, "standing": {"is_draft": true}}]}));
        check_stale(&server, "partly", "Out of order");
        check_stale(&server, "typo", "example/shop has no pull request 4294967295");
        check_stale(&server, "gone", "GitHub has no repository example/gone");
        check(&server.get("/api/cards/gone"), json!({"column": "in_review", "pull_requests": [{"state": "open"}]}));
        let doctor = machine.run(&["doctor"]);
        for line in [
            "github.com: logged in as dev. andon used",
            "example/gone: GitHub has no",
            "elsewhere is on GitHub. If gitlab.example",
        ] {
            assert!(doctor.contains(line), "{line}\n{doctor}");
        }
    });
}

#[test]
fn without_gh_or_its_login_a_card_keeps_its_last_state() {
    with_each_gh(|machine, github| {
        let server = serve(machine, github);
        github.pull_request(SHOP, 1, json!({"isDraft": true}));
        refresh(&server);
        for (file, cause) in
            [("bin/gh", "gh is not installed"), (".config/gh/hosts.yml", "gh is not logged in to github.com")]
        {
            let (file, aside) = (machine.root.join(file), machine.root.join("aside"));
            fs::rename(&file, &aside).unwrap();
            refresh(&server);
            check_stale(&server, "greet", cause);
            check(
                &server.get("/api/cards/greet"),
                json!({"pull_requests": [{"state": "open", "standing": {"is_draft": true}}]}),
            );
            fs::rename(&aside, &file).unwrap();
            eventually(|| {
                let report = refresh(&server);
                includes(&report, &json!({"repositories": [{"problem": null}]})).then_some(()).ok_or(report.to_string())
            });
            server.wait_for_card("greet", json!({"pull_requests": [{"stale": null}]}));
        }
        drop(server);
        check(
            &machine.card("greet"),
            json!({"column": "in_review", "pull_requests": [{"state": "open", "stale": {}}]}),
        );
        machine.config("github = false");
        machine.run(&["pr", "link", "greet", "example/other#7"]);
        assert!(machine.fail(&["github", "refresh"]).contains("GitHub is switched off"));
        assert!(github.requests().iter().all(|request| request["variables"]["name"] != "other"));
    });
}

#[test]
fn nothing_is_sent_while_github_asks_for_a_pause() {
    let reset = jiff::Timestamp::now().as_second() + 3000;
    let limits = [
        json!({"quota": {"used": 5000, "reset": reset}}),
        json!({"kind": "secondary", "status": 403, "retryAfter": 3000}),
        json!({"kind": "secondary", "status": 200, "retryAfter": 3000}),
    ];
    for limit in limits {
        with_each_gh(|machine, github| {
            let server = serve(machine, github);
            if limit["quota"].is_null() {
                github.fault(limit.clone())
            } else {
                github.patch(limit.clone())
            }
            let report = refresh(&server);
            assert!(report["hosts"][0]["paused_until"].as_str().unwrap() > ago(-2000).as_str(), "{report}");
            check_stale(&server, "greet", "rate limit");

            github.clear_faults();
            github.patch(json!({"quota": {"used": 0}}));
            let said = machine.run(&["pr", "link", "greet", "example/other#7"]);
            assert!(said.contains("example/other#7  state unknown"), "{said}");
            refresh(&server);
            drop(server);
            assert!(machine.fail(&["github", "refresh"]).contains("rate limit was reached"));
            assert!(github.requests().iter().all(|request| request["variables"]["name"] != "other"));
        });
    }
}

#[test]
fn the_board_goes_on_while_github_hangs() {
    with_github(|machine, github| {
        github.fault(json!({"kind": "hang"}));
        machine.session("greet").turn("Greet").pull_request(SHOP, 1);
        github.pull_request(SHOP, 1, json!({}));
        let server = machine.serve();
        github.wait_until_a_request_hangs();
        let process = machine.process();
        machine.session("busy").prompt("Work").runs_in(process.0.id(), "busy");
        server.wait_for_card("busy", json!({"column": "in_progress"}));
        assert_eq!(machine.cards().as_array().unwrap().len(), 2);
        server.wait_for_card(
            "greet",
            json!({"pull_requests": [{"stale": {"message": "gh did not answer within 30 seconds"}}]}),
        );
    });
}

#[test]
fn a_move_by_hand_ends_only_when_the_pull_request_changes() {
    with_github(|machine, github| {
        let server = serve(machine, github);
        server.edit("greet", json!({"type": "archive"}), None).json();
        github.fault(json!({"kind": "status", "status": 502}));
        refresh(&server);
        check_stale(&server, "greet", "502");
        github.clear_faults();
        check(&after(&server, github, json!({"title": "Reworded"})), json!({"column": "archive"}));
        let card = after(&server, github, json!({"checks": [{"name": "test", "conclusion": "FAILURE"}]}));
        check(&card, json!({"column": "in_review", "unread": true}));
    });
}

#[test]
fn an_old_card_returns_for_an_open_pull_request_and_rests_in_done_after_its_merge() {
    with_github(|machine, github| {
        machine.session("greet").aged(9 * 86_400).turn("Greet").pull_request(SHOP, 1);
        let red = json!([{"name": "test", "conclusion": "FAILURE"}]);
        github.pull_request(SHOP, 1, json!({"createdAt": ago(9 * 86_400), "checks": red}));
        let server = machine.serve();
        server.wait_for_card("greet", json!({"column": "in_review", "unread": false}));
        check(&after(&server, github, json!({"state": "MERGED"})), json!({"column": "done"}));
    });
}
