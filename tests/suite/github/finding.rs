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

        // In the person's own fork, which is no remote of the clone.
        machine.session_in("other", machine.worktree(&dir, "other")).aged(600).turn("More");
        github.repository("dev/shop", json!({"parent": "example/shop"}));
        github.pull_request("example/shop", 5, json!({"headRefName": "other", "headRepository": "dev/shop"}));
        assert_eq!(found(machine, "other"), ["example/shop#5 open"]);
    });
}

#[test]
fn what_a_branch_was_pushed_to_counts_and_what_it_began_from_does_not() {
    with_github(|machine, github| {
        let dir = machine.repository("shop");
        github.remote(&dir, "origin", "example/shop");
        github.remote(&dir, "mine", "dev/shop");
        github.repository("dev/shop", json!({"parent": "example/shop"}));
        let work = |name: &str, start: &str, push: &[&str]| {
            let tree = worktree(&dir, name);
            machine.git(&dir, &["worktree", "add", "-qb", name, tree.to_str().unwrap(), start]);
            machine.session_in(name, &tree).aged(600).turn("Work");
            machine.git(&tree, &["commit", "-q", "--allow-empty", "-m", name]);
            push.iter().for_each(|push| _ = machine.git(&tree, &push.split(' ').collect::<Vec<_>>()));
        };
        work("plain", "main", &["push origin HEAD:elsewhere"]);
        work("stacked", "origin/elsewhere", &[]);
        work("forked", "main", &["push mine HEAD"]);
        work("old-name", "main", &["push -u origin HEAD", "branch -m new-name"]);
        github.pull_request("example/shop", 1, json!({"headRefName": "elsewhere"}));
        github.pull_request("example/shop", 2, json!({"headRefName": "forked", "headRepository": "dev/shop"}));
        github.pull_request("example/shop", 3, json!({"headRefName": "old-name"}));
        assert!(found(machine, "stacked").is_empty());
        for (card, number, remote) in [("plain", 1, "origin"), ("forked", 2, "mine"), ("old-name", 3, "origin")] {
            assert_eq!(found(machine, card), [format!("example/shop#{number} open")]);
            let proposal = machine.json(&["pr", "open", card, "--dry-run"]);
            check(&proposal, json!({"remote": remote, "existing": {"number": number}}));
        }
    });
}

#[test]
fn a_switched_branch_keeps_only_what_the_work_opened() {
    with_github(|machine, github| {
        let dir = machine.repository("shop");
        github.remote(&dir, "origin", "example/shop");
        let tree = machine.worktree(&dir, "greet");
        let switch = |branch: &str| _ = machine.git(&tree, &["switch", "-qC", branch]);
        let turn_on =
            |branch: &str| _ = machine.session_in("shop", &tree).aged(600).with("gitBranch", branch).turn("Work");
        turn_on("greet");
        github.pull_request("example/shop", 1, json!({"headRefName": "greet", "createdAt": ago(9000)}));
        for (number, branch) in [(2, "second"), (3, "colleagues"), (4, "brief")] {
            github.pull_request("example/shop", number, json!({"headRefName": branch}));
        }
        assert_eq!(found(machine, "shop"), ["example/shop#1 open"]);
        switch("second");
        turn_on("second");
        assert_eq!(found(machine, "shop"), ["example/shop#2 open"]);
        switch("colleagues");
        assert_eq!(found(machine, "shop"), ["example/shop#2 open", "example/shop#3 open"]);
        switch("brief");
        turn_on("brief");
        machine.git(&tree, &["push", "-q", "origin", "HEAD"]);
        switch("last");
        turn_on("last");
        assert_eq!(found(machine, "shop"), ["example/shop#2 open", "example/shop#4 open"]);
    });
}

#[test]
fn work_after_a_merge_has_its_own_pull_request_on_the_same_branch() {
    with_github(|machine, github| {
        let (tree, process) = (worktree(&shop(machine, github), "greet"), machine.process());
        let merged = json!({"headRefName": "greet", "state": "MERGED", "createdAt": ago(500), "mergedAt": ago(400)});
        github.pull_request("example/shop", 1, merged);
        assert_eq!(found(machine, "shop"), ["example/shop#1 merged"]);
        let cleared = machine.session_in("cleared", &tree);
        let started_at = jiff::Timestamp::now().as_millisecond() - 700_000;
        cleared.session_file(process.0.id(), json!({"status": "idle", "startedAt": started_at}));
        assert!(found(machine, "cleared").is_empty());
        cleared.turn("Next");
        github.pull_request("example/shop", 2, json!({"headRefName": "greet"}));
        assert_eq!(found(machine, "cleared"), ["example/shop#2 open"]);
        github.repository("example/shop", json!({"nameWithOwner": "example/store"}));
        assert_eq!(found(machine, "shop"), ["example/shop#1 merged"]);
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
