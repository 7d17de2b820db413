//! The config directories that were captured from the real Claude Code.

use std::fs;
use std::path::PathBuf;

use serde_json::{Value, json};

use crate::support::{Machine, Server, VERSIONS, check, repository};

fn captured(version: &str) -> PathBuf {
    repository().join("tests/captured").join(version)
}

fn source(version: &str) -> String {
    format!("--source={version}={}", captured(version).display())
}

fn machine() -> Machine {
    let machine = Machine::new();
    machine.config("archive_after = \"36500d\"");
    machine
}

fn only(cards: &Value, wanted: impl Fn(&Value) -> bool) -> &Value {
    let found: Vec<_> = cards.as_array().unwrap().iter().filter(|card| wanted(card)).collect();
    assert_eq!(found.len(), 1, "{found:#?}");
    found[0]
}

#[test]
fn each_job_lands_in_its_column() {
    let pull_request = json!([{"repo": "example/project", "number": 42, "state": "unknown"}]);
    let jobs = json!({
        "working": {"column": "in_progress", "reason": null, "tempo": "active", "tasks": {"done": 0, "total": 2}},
        "question": {"column": "waiting", "reason": "question", "detail": "Which database? (Postgres · SQLite)"},
        "permission": {"column": "waiting", "reason": "permission", "detail": "Bash: touch made.txt", "pinned": true},
        "needs-reply": {"column": "waiting", "reason": "question", "detail": "which port should I use?"},
        "rate-limited": {"column": "waiting", "reason": "rate_limit", "tempo": "blocked"},
        "failed": {"column": "waiting", "reason": "error", "detail": "API Error: 400 Mock error 400"},
        "done": {"column": "in_review", "reason": null, "pull_requests": pull_request},
        "stopped": {"column": "done", "live": false},
        "in-worktree": {"column": "done", "project": "/home/dev/project", "branch": "worktree-docs",
            "worktree": "/home/dev/project/.claude/worktrees/docs"},
    });
    for version in VERSIONS {
        let cards = machine().json(&["list", "--all", &source(version)]);
        assert_eq!(cards.as_array().unwrap().len(), 16, "nine jobs and seven terminal sessions, without the spare");
        for (name, expected) in jobs.as_object().unwrap() {
            let card = only(&cards, |card| card["title"] == *name);
            check(card, expected.clone());
            check(
                card,
                json!({"machine": version, "unread": false, "job_id": card["session_ids"][0].as_str().unwrap()[..8]}),
            );
        }
    }
}

#[test]
fn a_fork_has_its_own_card_without_its_parents_tokens_or_pull_request() {
    for (version, parent_output) in [("2.1.142", 555), ("2.1.358", 573)] {
        let cards = machine().json(&["list", &source(version)]);
        let parent = only(&cards, |card| card["detail"] == "Opened pull request 42.");
        check(parent, json!({"column": "in_review", "forked_from": null, "tokens": {"output": parent_output}}));
        let fork = json!({"forked_from": parent["session_ids"][0], "pull_requests": [], "tokens": {"output": 21}});
        check(only(&cards, |card| card["detail"] == "This is a fork."), fork);
        let branch = only(&cards, |card| card["detail"] == "On the branch.");
        assert!(branch["title"].as_str().unwrap().starts_with("[[say A fresh start.]]"));
        check(branch, json!({"tokens": {"output": 21}}));
    }
}

#[test]
fn terminal_dialogs_show_as_far_as_each_version_tells() {
    let [old, new] = VERSIONS.map(|version| machine().json(&["list", &source(version)]));
    for cards in [&old, &new] {
        check(
            only(cards, |card| card["title"] == "Plan cache"),
            json!({"reason": "plan", "detail": "Plan: add a cache"}),
        );
    }
    check(only(&new, |card| card["title"] == "Fix login"), json!({"reason": "permission", "caveat": null}));
    let unsure = only(&old, |card| card["title"] == "Fix login");
    check(unsure, json!({"column": "in_progress", "project": "/home/dev/project"}));
    assert!(unsure["caveat"].as_str().unwrap().contains("Hooks would tell"));
}

#[test]
fn read_as_the_local_directory_nothing_is_live_although_the_pids_may_exist() {
    let mut machine = machine();
    machine.claude = captured("2.1.358");
    let cards = machine.cards();
    assert!(cards.as_array().unwrap().iter().all(|card| card["live"] == false));
    for title in ["crashed", "working"] {
        check(only(&cards, |card| card["title"] == title), json!({"reason": "crashed"}));
    }
    assert_eq!(machine.problems(), json!({}));
}

#[test]
fn no_secret_reaches_an_output_a_stored_file_or_the_log() {
    let machine = machine();
    let mut serve = machine.andon(&["serve", "--port=0", "--no-open", &source(VERSIONS[0]), &source(VERSIONS[1])]);
    serve.env("ANDON_LOG", "trace");
    let server = Server::start(serve, &machine.home);
    let cards = server.get("/api/cards?all=true");
    let mut seen = format!("{cards}{}{}", machine.run(&["doctor"]), machine.run(&["board", "--once"]));
    for card in cards.as_array().unwrap() {
        for route in ["timeline", "conversation", "subagents"] {
            seen += &server.get(&format!("/api/cards/{}/{route}", card["id"].as_str().unwrap())).to_string();
        }
    }
    seen += &fs::read_to_string(&server.log).unwrap();
    seen.extend(machine.stored_files().iter().map(|(_, bytes)| String::from_utf8_lossy(bytes)));
    assert!(fs::read_to_string(captured(VERSIONS[1]).join("daemon/roster.json")).unwrap().contains("SECRET-CANARY"));
    assert!(seen.contains("touch made.txt") && !seen.contains("SECRET-CANARY"));
}

#[test]
fn the_documented_schemas_fit_the_samples_and_refuse_damaged_ones() {
    let read = |path: PathBuf| serde_json::from_slice::<Value>(&fs::read(path).unwrap()).unwrap();
    let schema =
        |name| jsonschema::validator_for(&read(repository().join(format!("docs/schemas/{name}.schema.json")))).unwrap();
    let (state, roster) = (schema("state"), schema("roster"));
    let mut checked = 0;
    for dir in VERSIONS.map(captured) {
        let jobs = fs::read_dir(dir.join("jobs")).unwrap().map(|job| job.unwrap().path().join("state.json"));
        let samples = jobs.filter(|path| path.exists()).map(|path| (&state, "tempo", path));
        for (schema, field, path) in samples.chain([(&roster, "workers", dir.join("daemon/roster.json"))]) {
            let mut sample = read(path.clone());
            assert_eq!(schema.validate(&sample).map_err(|error| error.to_string()), Ok(()), "{path:?}");
            sample[field] = json!(7);
            assert!(!schema.is_valid(&sample));
            checked += 1;
        }
    }
    assert_eq!(checked, 20);
}
