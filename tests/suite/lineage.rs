//! Forks and checkpoints write a new transcript, and leave the old one as it is.

use std::fs;
use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use crate::support::rig::{andon, in_the_rig, request_with, submit, wait_for_screen};
use crate::support::{Machine, Server, check};

fn prompts(machine: &Machine, card: &str) -> Vec<String> {
    let entries = machine.json(&["transcript", card]);
    let starts = entries.as_array().unwrap().iter().filter(|entry| entry["starts_turn"] == true);
    starts.map(|entry| entry["text"].as_str().unwrap().to_owned()).collect()
}

fn id(card: &Value) -> &str {
    card["id"].as_str().unwrap()
}

/// Of the card's newest session.
fn transcript(claude: &Path, card: &Value) -> PathBuf {
    let name = format!("{}.jsonl", card["session_ids"].as_array().unwrap().last().unwrap().as_str().unwrap());
    let folders = fs::read_dir(claude.join("projects")).unwrap();
    folders.map(|folder| folder.unwrap().path().join(&name)).find(|path| path.exists()).unwrap()
}

fn post(server: &Server, path: &str, key: &str, body: Value) -> (u16, Value) {
    let response = server.post(&format!("/api/cards/{path}"), body, Some(key));
    (response.status, serde_json::from_str(&response.body).unwrap())
}

#[test]
fn a_fork_holds_its_turns_and_their_subagents_and_counts_nothing_twice() {
    let machine = Machine::new();
    let parent = machine.session("parent");
    parent.prompt("One").call("Agent", json!({})).result("Agent", "cut \u{1f600}", json!({"agentId": "early"}));
    parent.subagent("early").turn("Look");
    parent.row(json!({"type": "attachment", "attachment": {"type": "queued_command", "prompt": "Also this"}}));
    parent.bytes("{broken\n").reply("Done.").pull_request("a/b", 1);
    // 2.1.142 can write a quick reply ahead of its prompt.
    let late_prompt = parent.line(json!({"type": "user", "message": {"content": "Two"}}));
    parent.reply("The second answer.").bytes(late_prompt).turn("Three");
    parent.subagent("late").turn("Look again");
    let before = fs::read(&parent.path).unwrap();

    let fork = machine.json(&["fork", "parent", "--at-turn", "1"]);
    let expected = json!({"title": "One (fork)", "column": "backlog", "forked_from": "parent", "unread": false,
        "operation": null, "pull_requests": [], "tokens": {"output": 0}});
    check(&fork, expected.clone());
    let shown = machine.run(&["transcript", id(&fork)]);
    assert!(shown.contains("turn 1\nOne") && shown.contains("Also this") && !shown.contains("second"), "{shown}");
    assert!(machine.run(&["transcript", id(&fork), "--agent", "early"]).contains("Look"));
    assert!(machine.fail(&["transcript", id(&fork), "--agent", "late"]).contains("no such subagent"));
    assert_eq!(prompts(&machine, id(&machine.json(&["fork", "parent"]))), ["One", "Two", "Three"]);
    assert!(machine.fail(&["fork", "parent", "--at-turn", "4"]).contains("has turns 1 to 3"));
    assert!(machine.fail(&["fork", "parent", "--at-turn", "0"]).contains("has turns 1 to 3"));
    assert!(machine.fail(&["fork", "parent", "--worktree"]).contains("no longer exists"));

    fs::remove_dir_all(machine.home.join("cache")).unwrap();
    check(&machine.card(id(&fork)), expected);
    check(&machine.card("parent"), json!({"tokens": {"output": 60}, "pull_requests": [{"number": 1}]}));
    assert_eq!((machine.cards().as_array().unwrap().len(), machine.problems()), (3, json!({"damaged_line": 1})));
    assert_eq!(fs::read(&parent.path).unwrap(), before);
}

#[test]
fn a_fork_in_a_worktree_has_the_parents_files_and_a_failed_one_leaves_no_card() {
    let machine = Machine::new();
    let worktree = machine.worktree(&machine.repository("shop"), "fix");
    fs::write(worktree.join("draft.txt"), "half done").unwrap();
    let parent = machine.session_in("parent", &worktree);
    parent
        .record(json!({"type": "worktree-state", "worktreeSession": {"worktreePath": worktree}}))
        .turn("Fix it")
        .turn("More");

    let own = machine.root.join("shop/.claude/worktrees/fix-it-fork");
    let in_the_way = machine.session_in("any", &own).path.parent().unwrap().to_owned();
    _ = fs::remove_dir(&in_the_way);
    fs::write(&in_the_way, "").unwrap();
    assert!(machine.fail(&["fork", "parent", "--worktree"]).contains("could not be written"));
    assert!(!own.exists() && machine.cards().as_array().unwrap().len() == 1);
    fs::remove_file(in_the_way).unwrap();

    let [crashed, in_use] = [".andon-old", ".andon-new"].map(|name| parent.path.with_file_name(name));
    [&crashed, &in_use].iter().for_each(|folder| fs::create_dir(folder).unwrap());
    fs::File::open(&crashed).unwrap().set_modified(std::time::UNIX_EPOCH).unwrap();
    let fork = machine.json(&["fork", "parent", "--worktree"]);
    assert!(!crashed.exists() && in_use.exists());
    check(&machine.card(id(&fork)), json!({"worktree": own, "branch": "worktree-fix-it-fork", "column": "backlog"}));
    assert_eq!(fs::read_to_string(own.join("draft.txt")).unwrap(), "half done");
    let path = transcript(&machine.claude, &fork);
    assert_eq!(path.parent(), machine.session_in("any", &own).path.parent());
    let reminder = format!("began in {}, and now goes on in {}", worktree.display(), own.display());
    assert!(fs::read_to_string(path).unwrap().contains(&reminder));
    let rewound = machine.json(&["checkpoint", id(&fork), "--at-turn", "1"]);
    assert!(fs::read_to_string(transcript(&machine.claude, &rewound)).unwrap().contains(&reminder));

    machine.session_in("plain", &machine.root).turn("Not in git");
    assert!(machine.fail(&["fork", "plain", "--worktree"]).contains("not a git checkout"));
    assert_eq!(machine.cards().as_array().unwrap().len(), 3);
}

#[test]
fn checkpoints_reach_across_sessions_and_are_undone_one_by_one() {
    let machine = Machine::new();
    let (first, second, process) = (machine.session("first"), machine.session("second"), machine.process());
    first.turn("One").turn("Two").runs_in(process.0.id(), "idle");
    let card = machine.card("first");
    second.turn("Three").turn("Four").pull_request("a/b", 1).runs_in(process.0.id(), "idle");
    assert!(machine.fail(&["checkpoint", "first", "--at-turn", "1"]).contains("outside tmux"));
    second.exits(process.0.id());
    assert!(machine.fail(&["checkpoint", "first", "--at-turn", "4"]).contains("is the last"));
    assert!(machine.fail(&["checkpoint", "first", "--undo"]).contains("no checkpoint"));

    let same = json!([{"id": id(&card), "title": "One", "tokens": {"output": 40}, "pull_requests": [{"number": 1}],
        "forked_from": null, "unread": false}]);
    machine.run(&["move", "first", "archive"]);
    for (arguments, kept) in [("--at-turn=3", 3), ("--at-turn=1", 1), ("--undo", 3), ("--undo", 4)] {
        assert!(machine.run(&["checkpoint", id(&card), arguments]).contains("No file was changed"));
        assert_eq!(prompts(&machine, id(&card)), ["One", "Two", "Three", "Four"][..kept]);
        check(&machine.json(&["list"]), same.clone());
        check(&machine.card("first"), json!({"at_checkpoint": kept < 4}));
    }

    machine.run(&["checkpoint", "first", "--at-turn", "3"]);
    fs::remove_file(&second.path).unwrap();
    assert!(machine.fail(&["checkpoint", "first", "--undo"]).contains("deleted"));
    assert_eq!(prompts(&machine, id(&card)), ["One", "Two", "Three"]);

    let session = machine.card("first")["session_ids"].as_array().unwrap().last().unwrap().clone();
    machine.session(session.as_str().unwrap()).turn("On");
    let card = machine.card("first");
    assert!(card["at_checkpoint"] == false && card["actions"].to_string().contains("undo_checkpoint"), "{card:#}");
}

#[test]
fn a_retry_does_nothing_twice_and_an_entry_names_its_turn_even_in_a_copy() {
    let machine = Machine::new();
    let terminal = machine.session("terminal");
    terminal.turn("One").prompt("Two").fork("moved").reply("Finished in the background.").turn("Three");
    machine.job("j", json!({"state": "stopped", "sessionId": "moved", "movedFromSessionId": "terminal"}));
    let server = machine.serve();
    check(&server.get("/api/cards/j/turns"), json!([{"number": 1, "prompt": {"text": "One"}}, {}, {"number": 3}]));
    let entries = server.get("/api/cards/j/conversation")["entries"].clone();
    let copied = entries.as_array().unwrap().iter().rfind(|entry| entry["text"] == "One").unwrap();

    let fork = |key, body| post(&server, "terminal/forks", key, body);
    let [made, again] = [(); 2].map(|()| fork("a", json!({"at_entry": copied["id"]})).1);
    assert_eq!((id(&made), prompts(&machine, id(&made))), (id(&again), vec!["One".to_owned()]));
    let whole_turn = fork("b", json!({"at_turn": 2})).1;
    assert!(machine.run(&["transcript", id(&whole_turn)]).ends_with("Finished in the background.\n"));
    assert_eq!(fork("c", json!({"at_entry": "gone.0.0"})).0, 409);
    assert_eq!(fork("d", json!({"at_entry": copied["id"], "at_turn": 1})).0, 400);

    for (path, key, turn, kept) in
        [("", "e", 2, 2), ("", "f", 1, 1), ("", "f", 1, 1), ("/undo", "g", 0, 2), ("/undo", "g", 0, 2)]
    {
        assert_eq!(post(&server, &format!("terminal/checkpoints{path}"), key, json!({"at_turn": turn})).0, 200);
        assert_eq!(prompts(&machine, "terminal").len(), kept);
    }
    assert_eq!(machine.cards().as_array().unwrap().len(), 3);
    let sessions = [(false, true), (false, false), (true, false), (true, true)]
        .map(|(copied, set_aside)| json!({"first_prompt": "One", "copied": copied, "set_aside": set_aside}));
    check(&server.get("/api/cards/terminal/sessions"), json!(sessions));
}

#[test]
fn a_clock_that_was_set_back_costs_no_turn() {
    let machine = Machine::new();
    let session = machine.session("s");
    session.turn("One").clone().aged(3600).turn("Two");
    assert_eq!(prompts(&machine, id(&machine.json(&["fork", "s", "--at-turn", "1"]))), ["One"]);
}

#[test]
fn rows_that_are_dated_after_the_next_prompt_never_break_the_chain_of_parents() {
    let machine = Machine::new();
    let session = machine.session("s");
    let user = |text| json!({"type": "user", "message": {"content": text}});
    let attachment = |kind| json!({"type": "attachment", "attachment": {"type": kind}});
    let rows = [
        (1, user("One")),
        (9, user("<local-command-stdout>Compacted</local-command-stdout>")),
        (5, attachment("goal_status")),
        (2, attachment("date")),
        (5, json!({"type": "assistant", "message": {"content": "Just in time."}})),
        (5, user("Two")),
    ];
    for (number, (at, mut row)) in (1..).zip(rows) {
        (row["uuid"], row["parentUuid"]) = (number.to_string().into(), (number - 1).to_string().into());
        row["timestamp"] = at.into();
        session.row(row);
    }
    let copy =
        fs::read_to_string(transcript(&machine.claude, &machine.json(&["fork", "s", "--at-turn", "1"]))).unwrap();
    let rows = copy.lines().map(|line| serde_json::from_str::<Value>(line).unwrap());
    let chain: Value = rows.filter_map(|row| Some(json!([row.get("uuid")?, row["parentUuid"]]))).collect();
    assert_eq!(chain, json!([["1", "0"], ["2", "1"], ["4", "2"], ["5", "4"]]));
}

#[test]
fn a_goal_shows_until_it_is_cleared_and_its_command_is_a_turn() {
    let machine = Machine::new();
    let session = machine.session("s");
    let status = |met, sentinel, reason: Option<&str>| {
        let status = json!({"type": "goal_status", "condition": "tests pass", "met": met, "sentinel": sentinel, "reason": reason});
        session.row(json!({"type": "attachment", "attachment": status}))
    };
    status(false, true, None).turn("<command-name>/goal</command-name><command-args>tests pass</command-args>");
    status(false, false, Some("Two fail.")).prompt("<command-name>/model</command-name>");
    assert!(machine.run(&["show", "s"]).contains("tests pass (not met yet)\n              Two fail."));
    assert_eq!(prompts(&machine, "s"), ["/goal tests pass"]);
    status(true, false, None);
    assert!(machine.run(&["list"]).contains("goal met") && machine.run(&["board"]).contains("goal met"));
    status(true, true, None);
    check(&machine.card("s"), json!({"goal": null}));
}

#[test]
fn claude_code_goes_on_from_a_fork_or_a_checkpoint_with_exactly_the_kept_turns() {
    in_the_rig(|rig| {
        // Gives the prompts that Claude then has before it.
        let say = |card: &str, word: &str| {
            andon(&["send", card, "--", &format!("[[say {word}]]")]);
            rig.server.wait_for_card(card, json!({"reason": "your_turn", "detail": word}));
            let said = request_with(&format!("[[say {word}]]")).concat();
            said.split("[[say ").skip(1).map(|rest| rest.split(']').next().unwrap()).collect::<Vec<_>>().join(" ")
        };
        rig.open("a", &["--worktree", "first", "--", "[[bash ls]] [[say one]]"]);
        let card = rig.only_card(json!({"reason": "your_turn", "detail": "one"}));
        assert_eq!(say(id(&card), "two"), "one two");
        submit("a", "/compact");
        wait_for_screen("a", |screen| screen.contains("Compacted"));
        assert!(say(id(&card), "three").ends_with("three"));
        let original = transcript(Path::new("/home/dev/.claude"), &card);
        let before = fs::read(&original).unwrap();

        let fork = andon(&["fork", id(&card), "--at-turn", "1", "--worktree"]);
        assert_eq!(say(id(&fork), "aside"), "one aside");
        assert_eq!(rig.session_file(&fork)["cwd"], fork["worktree"]);

        let tokens = andon(&["show", id(&card)])["tokens"].clone();
        check(
            &andon(&["checkpoint", id(&card), "--at-turn", "1"]),
            json!({"tokens": tokens, "worktree": card["worktree"]}),
        );
        rig.was_never_done(id(&card));
        check(&andon(&["stop", id(&card)]), json!({"column": "done", "at_checkpoint": true}));
        assert_eq!(say(id(&card), "instead"), "one instead");
        assert!(fs::read(&original).unwrap().starts_with(&before));
        andon(&["checkpoint", id(&card), "--undo"]);
        let said = say(id(&card), "four");
        assert!(said.ends_with("three four") && !said.contains("instead"), "{said}");

        let compacted = andon(&["fork", id(&card), "--at-turn", "3"]);
        assert_eq!(say(id(&compacted), "five"), said.replace("four", "five"));
        rig.server.wait_for_cards(json!([{}, {}, {}]));
        rig.doctor_agrees();
    });
}
