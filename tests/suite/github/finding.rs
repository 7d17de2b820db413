//! Which pull requests a card has.

use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use crate::support::github::{ENTERPRISE, GitHub, with_each_gh, with_github};
use crate::support::{Machine, ago, check};

/// A clone with a session that has worked in a worktree of this branch.
fn clone_of(machine: &Machine, github: &GitHub, repo: &str, url: &str, branch: &str) -> PathBuf {
    let name = repo.rsplit('/').next().unwrap();
    let dir = machine.repository(name);
    machine.git(&dir, &["remote", "add", "origin", url]);
    github.repository(repo, json!({}));
    machine.session_in(name, machine.worktree(&dir, branch)).aged(600).turn("Greet");
    dir
}

fn shop(machine: &Machine, github: &GitHub) -> PathBuf {
    clone_of(machine, github, "example/shop", "https://github.com/example/shop.git", "greet")
}

fn found(machine: &Machine, card: &str) -> Vec<String> {
    machine.run(&["github", "refresh"]);
    let name =
        |pr: &Value| format!("{}#{} {}", pr["repo"].as_str().unwrap(), pr["number"], pr["state"].as_str().unwrap());
    machine.card(card)["pull_requests"].as_array().unwrap().iter().map(name).collect()
}

fn rounds(github: &GitHub) -> Vec<Value> {
    let is_round = |request: &Value| request["query"].as_str().is_some_and(|query| query.starts_with("query Round"));
    github.requests().into_iter().filter(is_round).collect()
}

fn worktree(dir: &Path, name: &str) -> PathBuf {
    dir.join(".claude/worktrees").join(name)
}

#[test]
fn a_branch_finds_its_own_pull_request_in_its_own_repository() {
    with_each_gh(|machine, github| {
        shop(machine, github);
        let corp = format!("{ENTERPRISE}/corp/api");
        clone_of(machine, github, &corp, &format!("git@{ENTERPRISE}:Corp/API.git"), "greet");
        github.repository("stranger/shop", json!({"parent": "example/shop"}));
        github.pull_request("example/shop", 1, json!({"headRefName": "greet"}));
        github.pull_request("example/shop", 2, json!({"headRefName": "greet", "headRepository": "stranger/shop"}));
        let earlier = json!({"headRefName": "greet", "state": "MERGED", "createdAt": ago(9000), "mergedAt": ago(8000)});
        github.pull_request("example/shop", 3, earlier);
        github.pull_request(&corp, 1, json!({"headRefName": "greet", "state": "MERGED", "mergedAt": ago(5)}));

        assert_eq!(found(machine, "shop"), ["example/shop#1 open"]);
        assert_eq!(found(machine, "api"), ["corp/api#1 merged"]);
        check(&machine.card("shop"), json!({"column": "in_review", "pull_requests": [{"origin": "branch"}]}));
        let url = format!("https://{ENTERPRISE}/corp/api/pull/1");
        check(&machine.card("api"), json!({"column": "done", "pull_requests": [{"url": url}]}));
    });
}

#[test]
fn a_forks_pull_request_is_found_in_its_parent() {
    with_github(|machine, github| {
        github.repository("example/shop", json!({}));
        let dir = clone_of(machine, github, "team/shop", "https://github.com/team/shop", "greet");
        github.repository("team/shop", json!({"parent": "example/shop"}));
        github.pull_request("example/shop", 4, json!({"headRefName": "greet", "headRepository": "team/shop"}));
        assert_eq!(found(machine, "shop"), ["example/shop#4 open"]);

        // Pushed under another name, to a fork that is no remote of the clone.
        machine.session_in("other", machine.worktree(&dir, "other")).aged(600).turn("More");
        machine.git(&dir, &["config", "branch.other.remote", "https://github.com/dev/shop.git"]);
        machine.git(&dir, &["config", "branch.other.merge", "refs/heads/renamed"]);
        github.repository("dev/shop", json!({"parent": "example/shop"}));
        github.pull_request("example/shop", 5, json!({"headRefName": "renamed", "headRepository": "dev/shop"}));
        assert_eq!(found(machine, "other"), ["example/shop#5 open"]);

        // A branch that only began from that one.
        machine.session_in("stacked", machine.worktree(&dir, "stacked")).turn("On top");
        machine.git(&dir, &["config", "branch.stacked.remote", "origin"]);
        machine.git(&dir, &["config", "branch.stacked.merge", "refs/heads/greet"]);
        github.pull_request("example/shop", 4, json!({"createdAt": ago(300)}));
        assert!(found(machine, "stacked").is_empty());
    });
}

#[test]
fn a_switched_branch_keeps_only_what_the_work_opened() {
    with_github(|machine, github| {
        let dir = shop(machine, github);
        github.pull_request("example/shop", 1, json!({"headRefName": "greet", "createdAt": ago(9000)}));
        github.pull_request("example/shop", 2, json!({"headRefName": "second"}));
        github.pull_request("example/shop", 3, json!({"headRefName": "third"}));
        assert_eq!(found(machine, "shop"), ["example/shop#1 open"]);
        machine.git(&worktree(&dir, "greet"), &["switch", "-qc", "second"]);
        assert_eq!(found(machine, "shop"), ["example/shop#2 open"]);
        machine.git(&worktree(&dir, "greet"), &["switch", "-qc", "third"]);
        assert_eq!(found(machine, "shop"), ["example/shop#2 open", "example/shop#3 open"]);
    });
}

#[test]
fn a_dismissed_pull_request_stays_away_until_it_is_linked() {
    with_github(|machine, github| {
        let dir = shop(machine, github);
        let session = machine.session_in("shop", worktree(&dir, "greet"));
        session.pull_request("example/shop", 1).pull_request("example/docs", 1);
        github.pull_request("example/shop", 1, json!({"headRefName": "greet"}));
        github.pull_request("example/docs", 1, json!({}));
        assert_eq!(found(machine, "shop"), ["example/shop#1 open", "example/docs#1 open"]);

        assert!(machine.fail(&["pr", "dismiss", "shop", "1"]).contains("Name one of example/shop#1, example/docs#1."));
        machine.run(&["pr", "dismiss", "shop", " Example/Shop#1 "]);
        session.pull_request("example/shop", 1).turn("Again");
        assert_eq!(found(machine, "shop"), ["example/docs#1 open"]);

        assert!(machine.fail(&["pr", "link", "shop", "99"]).contains("example/shop has no pull request 99"));
        assert!(machine.fail(&["pr", "link", "shop", "soon"]).contains("“soon” is not a pull request"));
        machine.run(&["pr", "link", "shop", "#1"]);
        machine.run(&["pr", "link", "shop", "https://github.com/example/shop/pull/1/files#diff"]);
        assert_eq!(found(machine, "shop"), ["example/docs#1 open", "example/shop#1 open"]);
    });
}

#[test]
fn a_renamed_repository_keeps_one_pull_request() {
    with_github(|machine, github| {
        let dir = shop(machine, github);
        machine.session_in("shop", worktree(&dir, "greet")).pull_request("example/shop", 1);
        github.pull_request("example/shop", 1, json!({"headRefName": "greet"}));
        github.repository("example/shop", json!({"nameWithOwner": "example/store"}));
        assert_eq!(found(machine, "shop"), ["example/store#1 open"]);
        assert_eq!(found(machine, "shop"), ["example/store#1 open"]);
        machine.run(&["pr", "dismiss", "shop", "1"]);
        assert!(found(machine, "shop").is_empty());
    });
}

#[test]
fn sixty_worktrees_cost_one_query_and_finished_archived_work_none() {
    with_github(|machine, github| {
        let dir = shop(machine, github);
        for number in 1..60 {
            machine.worktree(&dir, &format!("work-{number}"));
        }
        machine.session("old").aged(10 * 86_400).turn("Long ago").pull_request("example/old", 1);
        machine.session("ancient").aged(99 * 86_400).turn("Longer ago").pull_request("example/ancient", 1);
        github.pull_request("example/old", 1, json!({"state": "MERGED", "mergedAt": ago(9 * 86_400)}));
        let asked = |before: usize| {
            machine.run(&["github", "refresh"]);
            let all = rounds(github).split_off(before);
            let mut asked: Vec<_> =
                all.iter().map(|round| format!("{} {}", round["variables"]["name"], round["points"])).collect();
            asked.sort();
            asked
        };
        assert_eq!(asked(0), ["\"old\" 1", "\"shop\" 1"]);
        assert_eq!(asked(2), ["\"shop\" 1"]);

        let all = (1..60).map(|number| (number.to_string(), json!({"headRefName": format!("work-{number}")})));
        github.repository("example/shop", json!({"pullRequests": Value::Object(all.collect())}));
        assert_eq!(asked(3).len(), 2, "one query finds them, and one reads them");
        assert_eq!(asked(5), ["\"shop\" 2"]);
        check(
            &machine.card("work-59"),
            json!({"pull_requests": [{"number": 59, "standing": {"head_branch": "work-59"}}]}),
        );
    });
}

#[test]
fn a_host_that_gh_has_no_login_for_is_never_asked() {
    with_each_gh(|machine, github| {
        machine
            .session("lured")
            .turn("Hello")
            .record(json!({"type": "pr-link", "prUrl": "https://elsewhere.example/a/b/pull/1"}));
        let mut refresh = machine.andon(&["github", "refresh"]);
        let said = refresh.env("GH_ENTERPRISE_TOKEN", "secret").env("GH_TOKEN", "secret").output().unwrap().stdout;
        assert!(String::from_utf8(said).unwrap().contains("gh auth login --hostname elsewhere.example"));
        assert!(github.requests().iter().all(|request| request["host"] != "elsewhere.example"));
    });
}
