//! Reading, opening and merging pull requests, and the prompts that are made from them.

mod local_work;
mod merging;
mod opening;
mod prompts;
mod reading;

use std::io::{Read, Write};
use std::os::fd::AsFd;
use std::path::PathBuf;

use serde_json::{Value, json};

use crate::changes::{commit, put};
use crate::support::github::{GitHub, with_each_gh};
use crate::support::{Machine, Running, check};

const SHOP: &str = "example/shop";
const PULL_REQUEST: &str = "/api/cards/s/pull-request";

/// A clone of `example/shop`, and the card `s` in its worktree `greet`.
struct Shop<'a> {
    machine: &'a Machine,
    github: &'a GitHub<'a>,
    project: PathBuf,
    worktree: PathBuf,
    hosted: PathBuf,
}

impl<'a> Shop<'a> {
    fn new(machine: &'a Machine, github: &'a GitHub) -> Self {
        let project = machine.repository("shop");
        let hosted = github.remote(&project, "origin", SHOP);
        let worktree = machine.worktree(&project, "greet");
        machine.session_in("s", &worktree).turn("Greet the customer");
        Self { machine, github, project, worktree, hosted }
    }

    /// With one commit, which is pull request 1.
    fn in_review(machine: &'a Machine, github: &'a GitHub) -> Self {
        let shop = Self::new(machine, github);
        shop.commit("hello");
        shop.git(&["push", "-q", "origin", "greet"]);
        shop.change(json!({"headRefName": "greet", "title": "Greet"}));
        machine.session_in("s", &shop.worktree).pull_request(SHOP, 1).reply("Opened.");
        shop
    }

    #[track_caller]
    fn git(&self, arguments: &[&str]) -> String {
        self.machine.git(&self.worktree, arguments).trim().to_owned()
    }

    fn commit(&self, file: &str) -> String {
        commit(self.machine, &self.worktree, file, "1\n");
        self.head()
    }

    fn head(&self) -> String {
        self.git(&["rev-parse", "HEAD"])
    }

    /// As another person would, on GitHub.
    fn commit_elsewhere(&self, branch: &str) -> String {
        let git = |arguments: &[&str]| self.machine.git(&self.hosted, arguments).trim().to_owned();
        let commit = git(&["commit-tree", &format!("{branch}^{{tree}}"), "-p", branch, "-m", "Elsewhere"]);
        git(&["update-ref", &format!("refs/heads/{branch}"), &commit]);
        commit
    }

    fn hosted_refs(&self) -> Vec<String> {
        let refs =
            self.machine.git(&self.hosted, &["for-each-ref", "--format=%(refname:short)", "refs/heads", "refs/tags"]);
        refs.lines().map(str::to_owned).collect()
    }

    fn change(&self, fields: Value) {
        self.github.pull_request(SHOP, 1, fields);
    }

    fn on_github(&self) -> Value {
        self.github.state_of(SHOP)["pullRequests"].take()
    }

    /// The input of each mutation of this name.
    fn inputs(&self, mutation: &str) -> Vec<Value> {
        let is_it = |request: &Value| request["query"].as_str().is_some_and(|query| query.contains(mutation));
        self.github.requests().into_iter().filter(is_it).map(|mut it| it["variables"]["input"].take()).collect()
    }

    #[track_caller]
    fn refuses(&self, arguments: &[&str], words: &[&str]) {
        has(&self.machine.fail(arguments), words);
    }

    /// Runs `meanwhile` once the question is on the terminal, and then answers. Gives all that the terminal showed.
    fn answering(&self, arguments: &[&str], meanwhile: impl FnOnce(), answer: &str) -> (bool, String) {
        let (mut terminal, other_end) = pty_process::blocking::open().unwrap();
        let end = || other_end.as_fd().try_clone_to_owned().unwrap();
        let mut andon =
            Running(self.machine.andon(arguments).stdin(end()).stdout(end()).stderr(end()).spawn().unwrap());
        drop(other_end);
        let (mut shown, mut byte) = (Vec::new(), [0]);
        while !shown.ends_with(b"[y/N] ") {
            terminal.read_exact(&mut byte).unwrap_or_else(|_| panic!("{}", String::from_utf8_lossy(&shown)));
            shown.push(byte[0]);
        }
        meanwhile();
        writeln!(terminal, "{answer}").unwrap();
        // A terminal whose other end has closed gives an error, not an end.
        _ = terminal.read_to_end(&mut shown);
        (andon.0.wait().unwrap().success(), String::from_utf8(shown).unwrap())
    }
}

#[track_caller]
fn has(text: &str, words: &[&str]) {
    for word in words {
        assert!(text.contains(word), "{word:?} is not in:\n{text}");
    }
}

#[test]
fn a_branch_is_opened_fixed_squashed_and_cleaned_up_with_no_server() {
    with_each_gh(|machine, github| {
        let shop = Shop::new(machine, github);
        let first = shop.commit("hello");
        let opened = machine.json(&["pr", "open", "s", "--yes"]);
        check(&opened, json!({"is_new": true, "card": {"column": "in_review", "pull_requests": [{"number": 1}]}}));
        check(&shop.on_github(), json!({"1": {"title": "Write hello", "headRefOid": first, "baseRefName": "main"}}));

        let log = "2026-05-15T17:34:45.1234567Z \u{1b}[31mexpected Hello\u{1b}[0m\n";
        shop.change(json!({"checks": [{"name": "test", "conclusion": "FAILURE", "isRequired": true, "log": log}]}));
        has(&machine.run(&["pr", "checks", "s"]), &["Check: CI / test", "```\nexpected Hello\n```"]);
        shop.refuses(&["pr", "merge", "s", "--yes"], &["checks are failing"]);

        let second = shop.commit("fix");
        check(&machine.json(&["pr", "open", "s", "--yes"]), json!({"is_new": false, "pull_request": {"number": 1}}));
        shop.change(json!({"checks": [{"name": "test", "conclusion": "SUCCESS", "isRequired": true}]}));
        has(&machine.run(&["pr", "show", "s"]), &[&second, "Checks: 1 passed", "Can be merged"]);
        let merge = ["pr", "merge", "s", "--yes", "--method=squash", "--delete-branch", "--commit", &second];
        has(&machine.run(&merge), &["Merged example/shop#1", "is in Done", "`andon cleanup card_"]);
        assert_eq!(shop.hosted_refs(), ["main"]);
        check(&shop.inputs("mergePullRequest").into(), json!([{"expectedHeadOid": second, "mergeMethod": "SQUASH"}]));
        let trail = json!([
            {"kind": "merge", "origin": "command line", "input": {"commit": second, "method": "squash"}},
            {"kind": "push", "input": {"commit": second, "remote": "origin"}},
            {"kind": "push", "input": {"commit": first, "title": "Write hello"}},
        ]);
        check(&machine.json(&["audit", "--kind=push,merge"]), trail);
        shop.refuses(&["pr", "open", "s", "--yes"], &["nothing new since example/shop#1 was merged"]);

        // No ref but the branch has its commits now, and main has not been fetched.
        shop.git(&["remote", "prune", "origin"]);
        put(&shop.worktree, "hello", "2\n");
        shop.refuses(&["cleanup", "s"], &["not committed"]);
        shop.git(&["commit", "-qam", "Later"]);
        let refusal = machine.fail(&["cleanup", "s"]);
        assert!(refusal.contains("Later") && !refusal.contains("Write fix"), "{refusal}");
        shop.git(&["reset", "-q", "--hard", &second]);
        check(&machine.json(&["cleanup", "s"]), json!({"removed": true}));
    });
}
