use std::io::{BufRead, BufReader, Write};

use serde_json::json;

use super::{PULL_REQUEST, SHOP, Shop, has};
use crate::changes::put;
use crate::support::github::with_github;
use crate::support::{check, write_program};

const OPEN: [&str; 4] = ["pr", "open", "s", "--yes"];

#[test]
fn only_the_commit_that_was_shown_is_pushed() {
    with_github(|machine, github| {
        let shop = Shop::new(machine, github);
        shop.commit("one");
        let shown = shop.commit("two");
        put(&shop.worktree, "secret.txt", "x");
        shop.git(&["tag", "-am", "Private", "private"]);
        shop.git(&["config", "push.followTags", "true"]);
        let proposal = json!({
            "repo": SHOP, "base": "main", "branch": "greet", "remote": "origin", "head_commit": shown, "existing": null,
            "title": "Greet the customer", "body": "- Write one\n- Write two", "commits": ["Write one", "Write two"],
            "uncommitted_files": 1,
        });
        check(&machine.json(&["pr", "open", "s", "--dry-run"]), proposal);
        shop.refuses(&OPEN[..3], &["Write two", "1 uncommitted file", "add --yes"]);
        assert!(!shop.answering(&OPEN[..3], || {}, "").0);
        let (went, screen) = shop.answering(&OPEN[..3], || drop(shop.commit("three")), "y");
        assert!(!went && screen.contains("not the commit that was shown"), "{screen}");
        let in_session = machine.andon(&OPEN).env("CLAUDECODE", "1").output().unwrap();
        has(&String::from_utf8_lossy(&in_session.stderr), &["Only a person"]);
        assert_eq!(shop.hosted_refs(), ["main"]);

        // The branch moves even while it is pushed.
        let tip = shop.head();
        let moves = "git -c user.name=A -c user.email=a@example.com commit -q --allow-empty -m Meanwhile";
        write_program(&shop.project.join(".git/hooks/pre-push"), moves);
        let title = "$(id) \"quoted\" 日本";
        let (went, screen) = shop.answering(&["pr", "open", "s", "--draft", "--title", title], || {}, "y");
        assert!(went && screen.contains("Opened example/shop#1"), "{screen}");
        check(&shop.on_github(), json!({"1": {"title": title, "isDraft": true, "headRefOid": tip}}));
        assert_ne!(shop.head(), tip);
        assert_eq!(shop.hosted_refs(), ["greet", "main"]);
        assert_eq!(shop.git(&["status", "--short"]), "?? secret.txt");
        assert_eq!(shop.git(&["rev-parse", "--abbrev-ref", "@{upstream}"]), "origin/greet");
    });
}

#[test]
fn what_must_not_be_pushed_is_refused_with_a_cause() {
    with_github(|machine, github| {
        let shop = Shop::new(machine, github);
        let refuses = |more: &[&str], words: &[&str]| shop.refuses(&[&OPEN, more].concat(), words);
        shop.commit_elsewhere("main");
        put(&shop.worktree, "draft", "x");
        refuses(&[], &["greet has no commit that main lacks", "commits nothing"]);
        shop.commit("hello");
        refuses(&["--base=nowhere"], &["no branch “nowhere”"]);
        refuses(&["--title= "], &["title is empty"]);
        refuses(&["--title", &"é".repeat(257)], &["257 characters"]);

        let (hook, theirs) = (shop.project.join(".git/hooks/pre-push"), shop.hosted.join("hooks/pre-receive"));
        write_program(&hook, "printf '\\033[2Jlint: 3 errors\\n'; exit 3");
        refuses(&[], &["pre-push hook stopped the push:\n  lint: 3 errors", "never skips"]);
        std::fs::remove_file(hook).unwrap();
        write_program(&theirs, "echo Commits must be signed; exit 1");
        refuses(&[], &["origin declined the push", "Commits must be signed"]);
        std::fs::remove_file(theirs).unwrap();
        assert_eq!(shop.hosted_refs(), ["main"]);

        machine.git(&shop.hosted, &["branch", "greet", "main"]);
        let theirs = shop.commit_elsewhere("greet");
        shop.git(&["config", "remote.origin.push", "+refs/heads/*:refs/heads/*"]);
        refuses(&[], &["has commits that greet lacks", "git pull origin greet"]);
        refuses(&["--base=greet"], &["on greet itself"]);
        github.repository(SHOP, json!({"defaultBranch": "greet"}));
        refuses(&["--base=main"], &["on greet itself"]);
        assert_eq!(machine.git(&shop.hosted, &["rev-parse", "greet"]).trim(), theirs);
        assert_eq!(shop.on_github(), json!({}));
        let last = &machine.json(&["audit", "--kind=push"])[0];
        has(&last.to_string(), &["Failed to push greet", "The push was rejected"]);
    });
}

#[test]
fn git_never_asks_for_a_password() {
    with_github(|machine, github| {
        let shop = Shop::new(machine, github);
        shop.commit("hello");
        let listener = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
        let rewrite = format!("url.http://{}/.pushInsteadOf", listener.local_addr().unwrap());
        std::thread::spawn(move || {
            for mut stream in listener.incoming().flatten() {
                BufReader::new(&stream).lines().map_while(Result::ok).find(String::is_empty);
                _ = stream.write_all(b"HTTP/1.0 401 Unauthorized\r\nWWW-Authenticate: Basic realm=\"x\"\r\n\r\n");
            }
        });
        shop.git(&["config", &rewrite, "https://github.com/"]);
        let asker = machine.root.join("bin/ask");
        write_program(&asker, "echo > \"$HOME/asked\"; echo word");
        shop.git(&["config", "core.askPass", asker.to_str().unwrap()]);
        let (went, screen) = shop.answering(&OPEN[..3], || {}, "y");
        has(&screen, &["Could not push to origin", "terminal prompts disabled", "gh auth setup-git"]);
        assert!(!went && !machine.root.join("asked").exists());
    });
}

#[test]
fn a_forks_clone_pushes_to_the_fork_and_opens_upstream() {
    with_github(|machine, github| {
        let shop = Shop::new(machine, github);
        shop.git(&["remote", "rename", "origin", "upstream"]);
        github.remote(&shop.project, "origin", "dev/shop");
        github.repository("dev/shop", json!({"parent": SHOP}));
        github.repository("other/shop", json!({"parent": SHOP}));
        shop.change(json!({"headRefName": "greet", "headRepository": "other/shop"}));
        // The clone has neither upstream's newest commit nor any ref for its base.
        shop.commit_elsewhere("main");
        shop.git(&["update-ref", "-d", "refs/remotes/upstream/main"]);
        let tip = shop.commit("hello");

        check(&machine.json(&OPEN), json!({"is_new": true, "pull_request": {"repo": SHOP, "number": 2}}));
        check(&shop.on_github()["2"], json!({"headRepository": "dev/shop", "headRefOid": tip, "title": "Write hello"}));
        assert_eq!(shop.hosted_refs(), ["main"]);
        check(&machine.json(&OPEN), json!({"is_new": false, "pull_request": {"number": 2}}));

        check(&machine.json(&["pr", "merge", "s", "--yes", "--delete-branch"]), json!({"warnings": []}));
        assert_eq!(github.state_of("dev/shop")["refs"]["greet"], json!(null));
    });
}

#[test]
fn no_retry_opens_a_second_pull_request() {
    with_github(|machine, github| {
        let shop = Shop::new(machine, github);
        shop.commit("hello");
        let server = machine.serve();
        let open = |key| server.post(PULL_REQUEST, json!({}), Some(key));
        github.fault(json!({"kind": "status", "status": 502, "when": "createPullRequest", "times": 1}));
        has(&open("a").body, &["greet was pushed, but no pull request was opened"]);
        check(&server.get("/api/cards/s"), json!({"operation": null, "pull_requests": []}));

        github.fault(json!({"kind": "status", "status": 502, "when": "createPullRequest", "takesEffect": true}));
        check(
            &open("a").json(),
            json!({"is_new": true, "card": {"pull_requests": [{"number": 1, "origin": "person"}]}}),
        );
        let pushed = shop.head();
        shop.commit("later");
        check(&open("a").json(), json!({"is_new": false, "pull_request": {"number": 1}}));
        check(&shop.on_github()["1"], json!({"headRefOid": pushed}));
        check(&open("b").json(), json!({"is_new": false, "pull_request": {"standing": {"head_commit": shop.head()}}}));
        machine.git(&shop.hosted, &["branch", "release", "main"]);
        shop.refuses(&["pr", "open", "s", "--yes", "--base=release"], &["example/shop#1 is open from this branch"]);
        assert_eq!((shop.on_github().as_object().unwrap().len(), shop.inputs("createPullRequest").len()), (1, 2));
    });
}

#[test]
fn the_description_is_the_template_and_closes_the_cards_issue() {
    with_github(|machine, github| {
        let shop = Shop::new(machine, github);
        let templates = json!([
            {"filename": "release.md", "body": "## Release"},
            {"filename": "PULL_REQUEST_TEMPLATE.md", "body": "## Why\r\n\r\n<!-- Say why -->\r\n"},
        ]);
        github.repository(SHOP, json!({"pullRequestTemplates": templates}));
        github.issue(SHOP, 7, json!({"title": "Say hello", "assignees": ["dev"]}));
        machine.config(&format!("[[projects]]\npath = {:?}", shop.project));
        shop.commit("hello");
        let server = machine.serve();
        server.post("/api/github/refresh", json!({}), None).json();
        let issue = machine.card("Say hello");
        let card = machine.json(&["combine", "s", issue["id"].as_str().unwrap()]);
        check(&card, json!({"issue": {"number": 7}}));

        server.post(PULL_REQUEST, json!({}), None).json();
        check(&shop.on_github()["8"], json!({"body": "## Why\n\n<!-- Say why -->\n\nCloses example/shop#7"}));
    });
}
