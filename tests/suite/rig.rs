//! The board's reading of the real Claude Code.

use std::fs;

use serde_json::json;

use crate::support::rig::{answer, attach_job, in_the_rig, press, run, submit};
use crate::support::{check, eventually};

#[test]
fn a_terminal_session_works_asks_waits_fails_and_ends_on_one_card() {
    in_the_rig(|rig| {
        rig.open("a", &[]);
        let id = rig.only_card(json!({"reason": "your_turn", "unread": false, "terminals": ["a:@0.%0"]}))["id"].clone();

        submit("a", "[[bash touch made.txt]] [[sleep 500]]");
        rig.only_card(
            json!({"reason": "permission", "detail": "Bash: touch made.txt", "project": "/home/dev/project"}),
        );
        rig.doctor_agrees();
        answer("a", "Do you want to proceed?", "Enter");
        rig.only_card(json!({"column": "in_progress", "detail": "I'll run a command."}));
        press("a", "Escape");
        rig.only_card(json!({"reason": "interrupted"}));

        submit("a", "[[ask Which database?|Postgres|SQLite]] [[say Noted.]]");
        rig.only_card(json!({"reason": "question", "detail": "Which database?"}));
        answer("a", "Choose Postgres", "Enter");
        rig.only_card(json!({"reason": "your_turn", "detail": "Noted.", "unread": true}));

        submit("a", "[[bash touch refused.txt]]");
        rig.only_card(json!({"reason": "permission"}));
        answer("a", "Do you want to proceed?", "Escape");
        rig.only_card(json!({"reason": "interrupted"}));

        submit("a", "[[error 429]]");
        rig.only_card(json!({"reason": "rate_limit"}));
        submit("a", "[[error 400]]");
        rig.only_card(json!({"reason": "error"}));

        let wait = "touch asked; until [ -e /tmp/go ]; do sleep 0.1; done";
        submit("a", &format!("[[agent ((bash {wait})) ((say Found.))]] [[say Asked.]]"));
        rig.only_card(json!({"reason": "permission", "subagents_running": 1}));
        answer("a", "Do you want to proceed?", "Enter");
        rig.only_card(json!({"column": "in_progress", "subagents_running": 1, "detail": format!("Bash: {wait}")}));
        fs::write("/tmp/go", "").unwrap();
        rig.only_card(json!({"reason": "your_turn", "subagents_running": 0}));

        submit("a", "/exit");
        rig.only_card(json!({"id": id, "column": "done", "live": false, "terminals": []}));
        assert!(!rig.server.moves(id.as_str().unwrap()).contains(&"crashed".to_owned()));
    });
}

#[test]
fn a_terminal_session_is_cleared_branched_forked_killed_and_resumed() {
    in_the_rig(|rig| {
        rig.open("a", &[]);
        submit("a", "[[say One.]]");
        let id = rig.only_card(json!({"reason": "your_turn", "detail": "One."}))["id"].as_str().unwrap().to_owned();
        submit("a", "/clear");
        eventually(|| {
            Some(()).filter(|()| rig.only_card(json!({}))["session_ids"][1].is_string()).ok_or(String::new())
        });
        submit("a", "[[say Two.]]");
        let cleared = rig.only_card(json!({"id": id, "reason": "your_turn", "detail": "Two."}));
        let second = cleared["session_ids"][1].as_str().unwrap();

        submit("a", "/branch");
        let original =
            json!({"id": id, "column": "done", "session_ids": cleared["session_ids"], "tokens": cleared["tokens"]});
        let branch = json!({"forked_from": second, "live": true, "tokens": {"output": 0}});
        rig.server.wait_for_cards(json!([branch, original]));

        rig.open("b", &["--resume", second, "--fork-session"]);
        submit("b", "[[say Forked.]] [[also]] [[bash ls]] [[sleep 500]]");
        let fork = json!({"column": "in_progress", "forked_from": second, "detail": "I'll run a command."});
        let fork = rig.server.wait_for_cards(json!([fork, branch, original]))[0].clone();
        let fork_id = fork["id"].as_str().unwrap();

        rig.kill(&rig.session_file(&fork)["pid"]);
        rig.server.wait_for_card(fork_id, json!({"reason": "crashed", "unread": true}));
        rig.open("c", &["--resume", fork["session_ids"][0].as_str().unwrap()]);
        rig.server.wait_for_card(fork_id, json!({"column": "waiting", "live": true}));
        submit("c", "[[say Back.]]");
        rig.server.wait_for_card(fork_id, json!({"reason": "your_turn", "detail": "Back."}));
        assert_eq!(rig.server.get("/api/cards?all=true").as_array().unwrap().len(), 3);
        rig.doctor_agrees();
        submit("c", "/exit");
        rig.server.wait_for_card(fork_id, json!({"column": "done"}));
    });
}

#[test]
fn a_session_in_a_worktree_is_sent_to_the_background_on_one_card() {
    in_the_rig(|rig| {
        rig.open("a", &["--worktree", "fix"]);
        submit("a", "[[say One.]]");
        let place = json!({"worktree": "/home/dev/project/.claude/worktrees/fix", "branch": "worktree-fix", "project": "/home/dev/project"});
        let before = rig.only_card(json!({"reason": "your_turn", "detail": "One."}));
        check(&before, place.clone());
        submit("a", "/bg");
        let after = eventually(|| {
            let cards = rig.server.get("/api/cards?all=true");
            let moved = cards[1].is_null() && cards[0]["job_id"].is_string() && cards[0]["session_ids"][1].is_string();
            if moved { Ok(cards[0].clone()) } else { Err(format!("{cards:#}")) }
        });
        check(&after, json!({"id": before["id"], "forked_from": null}));
        rig.only_card(place);
    });
}

#[test]
fn background_jobs_each_have_one_card_in_the_right_column() {
    in_the_rig(|rig| {
        let jobs = [
            ("working", "[[bash ls]] [[sleep 500]]", json!({"column": "in_progress", "tempo": "active"})),
            ("asking", "[[ask Which?|A|B]]", json!({"reason": "question", "detail": "Which? (A · B)"})),
            (
                "permission",
                "[[bash touch made.txt]]",
                json!({"reason": "permission", "detail": "Bash: touch made.txt"}),
            ),
            ("limited", "[[error 429]]", json!({"reason": "rate_limit"})),
            ("failing", "[[error 400]]", json!({"reason": "error"})),
            (
                "finished",
                "[[tool EnterWorktree {\"name\":\"docs\"}]] [[say result: ok]]",
                json!({"column": "done", "branch": "worktree-docs"}),
            ),
        ];
        for (name, prompt, expected) in &jobs {
            rig.start_job(name, prompt);
            rig.server.wait_for_card(name, expected.clone());
        }
        rig.doctor_agrees();
        assert_eq!(rig.server.get("/api/cards?all=true").as_array().unwrap().len(), jobs.len());

        let asking = rig.server.get("/api/cards/asking");
        run("claude", &["stop", asking["job_id"].as_str().unwrap()]);
        rig.server.wait_for_card("asking", json!({"column": "done", "live": false}));

        let working = rig.server.get("/api/cards/working");
        rig.kill(&rig.session_file(&working)["pid"]);
        eventually(|| {
            Some(()).filter(|()| rig.server.moves("working").contains(&"crashed".to_owned())).ok_or(String::new())
        });
        check(&rig.server.get("/api/cards/working"), json!({"id": working["id"]}));
    });
}

#[test]
fn an_attached_job_is_cleared_on_its_card_and_a_fork_of_it_gets_another() {
    in_the_rig(|rig| {
        rig.start_job("job", "[[say result: first]]");
        let card = rig.only_card(json!({"column": "done", "detail": "result: first"}));
        attach_job("a", card["job_id"].as_str().unwrap());
        submit("a", "/clear");
        eventually(|| {
            Some(()).filter(|()| rig.only_card(json!({}))["session_ids"][1].is_string()).ok_or(String::new())
        });
        // 2.1.142 can skip judging an instant turn that has as many messages as the one before.
        submit("a", "[[bash ls]] [[say result: second]]");
        let cleared = rig.only_card(
            json!({"id": card["id"], "job_id": card["job_id"], "column": "done", "detail": "result: second"}),
        );

        let parent = cleared["session_ids"][1].as_str().unwrap();
        run("claude", &["--bg", "--name", "copy", "--resume", parent, "--fork-session", "[[say result: third]]"]);
        rig.server.wait_for_card("copy", json!({"column": "done", "forked_from": parent, "detail": "result: third"}));
        rig.server.wait_for_cards(json!([{"title": "copy"}, {"id": card["id"], "tokens": cleared["tokens"]}]));
    });
}
