//! The status on a card is true.

use std::fs;

use serde_json::json;

use crate::support::{Machine, ago, check, eventually, find_program, lacks};

#[test]
fn a_session_moves_by_itself_and_is_unread_until_it_is_opened_or_prompted() {
    let machine = Machine::new();
    let (process, server, session) = (machine.process(), machine.serve(), machine.session("s"));
    let pid = process.0.id();
    session.prompt("Go").call("Bash", json!({"command": "make"})).runs_in(pid, "busy");
    server.wait_for_card("s", json!({"column": "in_progress", "detail": "Bash: make", "tempo": "active"}));
    session.session_file(pid, json!({"status": "waiting", "waitingFor": "permission prompt"}));
    server.wait_for_card("s", json!({"reason": "permission", "detail": "Bash: make", "needs_you": true}));
    session.runs_in(pid, "busy").result("Bash", "ok", json!({})).reply("**Built.**").runs_in(pid, "idle");
    server.wait_for_card("s", json!({"reason": "your_turn", "detail": "Built.", "unread": true}));

    server.edit("s", json!({"type": "mark_read"}), None);
    session
        .row(json!({"type": "system", "subtype": "turn_duration"}))
        .record(json!({"type": "ai-title", "aiTitle": "Late"}));
    check(&server.wait_for_card("s", json!({"title": "Late"})), json!({"unread": false, "needs_you": false}));
    session.turn("Again");
    server.wait_for_card("s", json!({"unread": true}));
    session.runs_in(pid, "busy");
    server.wait_for_card("s", json!({"column": "in_progress", "unread": false}));
    session.prompt("Third").reply("Bye").exits(pid);
    server.wait_for_card("s", json!({"column": "done", "live": false}));
}

#[test]
fn escape_and_a_refusal_leave_in_progress_without_any_stop() {
    let machine = Machine::new();
    let (one, two) = (machine.process(), machine.process());
    let refused = machine.session("refused");
    refused.prompt("Go").call("Bash", json!({})).result("Bash", "No", json!({}));
    refused.prompt("[Request interrupted by user for tool use]").runs_in(one.0.id(), "idle");
    machine.session("before-any-reply").aged(5).prompt("Go").runs_in(two.0.id(), "idle");
    check(&machine.cards(), json!([{"reason": "interrupted"}, {"reason": "interrupted"}]));
}

#[test]
fn an_api_error_stays_on_the_card_after_the_session_goes_idle_or_closes() {
    let machine = Machine::new();
    let process = machine.process();
    let limited = machine.session("limited");
    limited.prompt("Go").api_error(429).row(json!({"type": "system", "subtype": "turn_duration"}));
    limited.runs_in(process.0.id(), "idle");
    machine.session("closed").prompt("Go").api_error(500);
    check(&machine.cards(), json!([{"reason": "rate_limit"}, {"reason": "error", "detail": "API Error: 500"}]));
}

#[test]
fn a_background_subagent_keeps_the_card_in_progress_after_the_turn_ends() {
    let machine = Machine::new();
    let (process, session) = (machine.process(), machine.session("s"));
    session.runs_in(process.0.id(), "idle").prompt("Go").call("Agent", json!({}));
    session.subagent("a1").prompt("Look").call("Grep", json!({"pattern": "TODO"}));
    session.result("Agent", "Launched", json!({"status": "async_launched", "agentId": "a1"})).reply("Started one.");
    let working = json!({"column": "in_progress", "subagents_running": 1, "detail": "Grep: TODO", "unread": false});
    check(&machine.card("s"), working);
    session.prompt("<task-notification><task-id>a1</task-id></task-notification>").reply("It was stopped.");
    check(&machine.card("s"), json!({"reason": "your_turn", "subagents_running": 0}));
}

#[test]
fn a_note_on_resuming_about_a_lost_background_command_is_no_turn() {
    let machine = Machine::new();
    let (process, session) = (machine.process(), machine.session("s"));
    let message = json!({"content": "<task-notification><task-id>b1</task-id></task-notification>"});
    session.turn("Go").runs_in(process.0.id(), "idle");
    session.row(json!({"type": "user", "message": message, "queueTranscriptOnly": true}));
    check(&machine.card("s"), json!({"reason": "your_turn", "detail": "Done."}));
}

#[test]
fn a_tool_that_is_silent_for_days_is_still_in_progress() {
    let machine = Machine::new();
    let process = machine.process();
    let session = machine.session("s").aged(5 * 86_400);
    session.prompt("Go").call("Bash", json!({"command": "make"})).runs_in(process.0.id(), "busy");
    check(&machine.cards(), json!([{"column": "in_progress"}]));
}

#[test]
fn a_killed_session_is_crashed_also_after_its_file_is_swept_away() {
    let machine = Machine::new();
    let (mut process, server, session) = (machine.process(), machine.serve(), machine.session("s").aged(5));
    session.prompt("Go").runs_in(process.0.id(), "busy");
    server.wait_for_card("s", json!({"column": "in_progress"}));
    process.kill();
    server.wait_for_card("s", json!({"reason": "crashed", "live": false, "unread": true}));
    drop(server);
    session.exits(process.0.id());
    check(&machine.card("s"), json!({"reason": "crashed"}));

    let resumed = machine.process();
    session.runs_in(resumed.0.id(), "idle");
    check(&machine.card("s"), json!({"reason": "interrupted", "live": true}));
}

#[test]
fn a_stale_file_says_nothing_after_a_later_run_whether_or_not_that_run_was_seen() {
    let machine = Machine::new();
    let (mut crashing, later) = ([machine.process(), machine.process()], machine.process());
    let (seen, unseen) = (machine.session("seen"), machine.session("unseen"));
    for (session, process) in [&seen, &unseen].into_iter().zip(&mut crashing) {
        session.prompt("Go").runs_in(process.0.id(), "busy");
        process.kill();
    }
    seen.runs_in(later.0.id(), "idle");
    check(&machine.card("unseen"), json!({"reason": "crashed"}));
    seen.exits(later.0.id());
    unseen.turn("Again").record(json!({"type": "cost-state"}));
    check(&machine.cards(), json!([{"column": "done"}, {"column": "done"}]));
}

#[test]
fn a_pid_that_went_to_another_process_is_not_live() {
    let machine = Machine::new();
    let stranger = machine.process();
    let before_the_reboot = json!({"status": "busy", "procStart": "1", "startedAt": 1_700_000_000_000_i64});
    machine.session("s").prompt("Go").session_file(stranger.0.id(), before_the_reboot);
    machine.session("unfinished").prompt("Go").call("Bash", json!({}));
    check(&machine.cards(), json!([{"reason": "crashed", "live": false}, {"column": "done"}]));
}

#[test]
fn a_question_shows_before_its_transcript_row() {
    let machine = Machine::new();
    let process = machine.process();
    machine
        .session("s")
        .prompt("Go")
        .session_file(process.0.id(), json!({"status": "waiting", "waitingFor": "input needed"}));
    check(&machine.cards(), json!([{"reason": "question"}]));
}

#[test]
fn each_state_of_a_job_has_its_column() {
    let machine = Machine::new();
    let cases = [
        (json!({"state": "pending", "updatedAt": ago(9_000_000)}), json!({"column": "backlog"})),
        (json!({"state": "needs_input"}), json!({"reason": "question"})),
        (json!({"state": "running", "tempo": "idle"}), json!({"reason": "your_turn"})),
        (json!({"state": "crashed", "tempo": "idle"}), json!({"reason": "crashed"})),
        (json!({"state": "done", "tempo": "blocked", "needs": "approve Edit"}), json!({"reason": "permission"})),
        (json!({"state": "new", "tempo": "blocked", "needs": "login required"}), json!({"reason": "error"})),
        (json!({"state": "blocked", "tempo": "blocked", "needs": "API unavailable"}), json!({"reason": "error"})),
        (json!({"state": "stopped", "tempo": "blocked", "needs": "Which?"}), json!({"reason": "question"})),
        (json!({"state": "blocked", "tempo": "blocked", "updatedAt": ago(400_000)}), json!({"column": "archive"})),
        (
            json!({"state": "working", "tempo": "active", "inFlight": {"queued": 2}}),
            json!({"column": "in_progress", "queued": 2}),
        ),
    ];
    for (number, (state, expected)) in cases.into_iter().enumerate() {
        machine.job(&format!("job{number}"), state);
        check(&machine.card(&format!("job{number}")), expected);
    }
}

#[test]
fn an_old_versions_busy_process_overrules_its_blocked_job_only_once_the_transcript_goes_on() {
    let machine = Machine::new();
    let (process, session) = (machine.process(), machine.session("s"));
    session.prompt("Go").call("Bash", json!({}));
    machine.job("j", json!({"state": "working", "tempo": "blocked", "needs": "approve Bash: ls", "sessionId": "s"}));
    session.session_file(process.0.id(), json!({"kind": "bg", "status": "busy"}));
    check(&machine.card("j"), json!({"reason": "permission"}));
    session.result("Bash", "", json!({}));
    check(&machine.card("j"), json!({"column": "in_progress"}));
}

#[test]
fn a_job_whose_worker_is_not_running_is_crashed_unless_it_is_only_starting() {
    let machine = Machine::new();
    machine.job("starting", json!({"state": "working", "tempo": "active", "updatedAt": ago(-19)}));
    machine.job("forgotten", json!({"state": "working", "tempo": "active", "updatedAt": ago(300)}));
    machine.job("killed", json!({"state": "working", "tempo": "active"}));
    machine.write(
        "daemon/roster.json",
        json!({"workers": {"killed": {"pid": 1, "procStart": "99999999999", "startedAt": 1}}}),
    );
    check(
        &machine.cards(),
        json!([{"job_id": "starting", "column": "in_progress"}, {"reason": "crashed"}, {"reason": "crashed"}]),
    );
}

#[test]
fn a_quiet_card_goes_to_the_archive_while_the_server_runs_unless_it_is_pinned() {
    let machine = Machine::new();
    machine.config("archive_after = \"2s\"");
    machine.session("pinned").turn("Stay");
    machine.run(&["pin", "pinned"]);
    let server = machine.serve();
    machine.session("quiet").turn("Go");
    server.wait_for_cards(json!([{"title": "Stay", "column": "done"}, {"title": "Go", "column": "archive"}]));
}

#[test]
fn a_dialog_that_only_the_screen_shows_is_seen_under_another_socket_with_no_locale() {
    if lacks(&["tmux"]) {
        return;
    }
    let machine = Machine::new();
    let tmux = |arguments: &[&str]| {
        let mut tmux = machine.program(find_program("tmux").unwrap());
        let output = tmux
            .args(["-u", "-f", "/dev/null", "-S"])
            .arg(machine.root.join("other"))
            .args(arguments)
            .output()
            .unwrap();
        String::from_utf8(output.stdout).unwrap()
    };
    // The pane, and with it the server, ends by itself if the test fails.
    let dialog = r"printf ' Do you want to proceed?\n ❯ 1. Yes\n   2. No\n'; read -t 200 answer; printf '\033[2J'; read -t 200 answer";
    let bash = find_program("bash").unwrap();
    let pid = tmux(&["new", "-d", "-s", "作業", "-P", "-F", "#{pane_pid}", bash.to_str().unwrap(), "-c", dialog]);
    eventually(|| Some(()).filter(|()| tmux(&["capture-pane", "-p"]).contains("2. No")).ok_or(String::new()));

    let session = machine.session("s");
    session
        .session_file(pid.trim().parse().unwrap(), json!({"status": "busy"}))
        .prompt("Go")
        .call("Bash", json!({"command": "touch é"}));
    let blocked = json!({"reason": "permission", "detail": "Bash: touch é", "terminals": ["作業:@0.%0"]});
    check(&machine.card("s"), blocked);
    let server = machine.serve();
    tmux(&["send-keys", "Enter"]);
    server.wait_for_card("s", json!({"column": "in_progress", "caveat": null}));

    fs::remove_file(machine.root.join("bin/tmux")).unwrap();
    session.result("Bash", "", json!({})).call("Read", json!({}));
    check(&server.wait_for_card("s", json!({"detail": "Read"})), json!({"terminals": ["作業:@0.%0"]}));
    tmux(&["kill-server"]);
    server.wait_for_card("s", json!({"reason": "crashed", "terminals": []}));
    assert_eq!(server.moves("s"), ["permission", "in_progress", "crashed"]);
}

#[test]
fn being_busy_without_a_turn_neither_ends_a_move_nor_makes_old_news_unread() {
    let machine = Machine::new();
    let (process, session) = (machine.process(), machine.session("s"));
    session.turn("Go").runs_in(process.0.id(), "idle");
    machine.run(&["move", "s", "backlog"]);
    for status in ["busy", "idle"] {
        session.runs_in(process.0.id(), status);
        check(&machine.card("s"), json!({"column": "backlog", "unread": false}));
    }
}

#[test]
fn an_error_does_not_come_back_when_the_session_is_cleared_and_closed() {
    let machine = Machine::new();
    let process = machine.process();
    machine.session("first").prompt("Go").api_error(400).runs_in(process.0.id(), "idle");
    machine.cards();
    let second = machine.session("second");
    second.prompt("<command-name>/clear</command-name>").runs_in(process.0.id(), "idle");
    check(&machine.cards(), json!([{"reason": "your_turn"}]));
    second.exits(process.0.id());
    check(&machine.cards(), json!([{"column": "done"}]));
}

#[test]
fn a_respawned_job_that_only_claims_to_be_active_waits_under_its_old_title() {
    let machine = Machine::new();
    let (process, session) = (machine.process(), machine.session("s").aged(600));
    let idle = json!({"kind": "bg", "status": "idle", "name": "0a1b2c3d", "updatedAt": ago(300)});
    session.prompt("The task").session_file(process.0.id(), idle);
    machine.job("0a1b2c3d", json!({"state": "working", "tempo": "active", "sessionId": "s", "updatedAt": ago(300)}));
    check(&machine.cards(), json!([{"reason": "interrupted", "title": "The task"}]));
}

#[test]
fn a_persons_session_stays_on_the_board_after_a_script_resumes_it() {
    let machine = Machine::new();
    machine.session("s").turn("By hand").clone().with("entrypoint", "sdk-cli").turn("By script");
    let starting = machine.process();
    machine.session("run").with("entrypoint", "sdk-cli").session_file(starting.0.id(), json!({}));
    check(&machine.cards(), json!([{"column": "in_progress"}, {"title": "By hand", "column": "done"}]));
}

#[test]
fn a_prompt_that_is_written_after_its_reply_does_not_reopen_the_turn() {
    let machine = Machine::new();
    let (process, session) = (machine.process(), machine.session("s"));
    session.turn("One").runs_in(process.0.id(), "idle");
    machine.cards();
    let prompt = session.line(json!({"type": "user", "message": {"content": "Two"}}));
    session.reply("Quick.").runs_in(process.0.id(), "idle");
    machine.cards();
    session.bytes(prompt);
    check(&machine.cards(), json!([{"reason": "your_turn", "detail": "Quick.", "unread": true}]));
}

#[test]
fn a_fork_is_not_unread_for_the_turn_that_it_copied() {
    let machine = Machine::new();
    let parent = machine.session("parent");
    parent.turn("One");
    machine.cards();
    let fork = parent.fork("fork");
    check(&machine.card("fork"), json!({"unread": false}));
    fork.turn("Two");
    check(&machine.card("fork"), json!({"unread": true}));
}

#[test]
fn a_fork_whose_first_reply_was_written_ahead_of_its_history_shows_that_reply() {
    let machine = Machine::new();
    let (process, session) = (machine.process(), machine.session("s"));
    session.runs_in(process.0.id(), "busy").call("Bash", json!({"command": "make"}));
    let history = session.clone().aged(60);
    history.turn("First").prompt("Second").prompt("[Request interrupted by user]");
    history.row(json!({"type": "system", "subtype": "turn_duration"})).prompt("In the fork");
    check(&machine.cards(), json!([{"column": "in_progress", "detail": "Bash: make", "title": "First"}]));
    session.result("Bash", "ok", json!({})).reply("Built.").runs_in(process.0.id(), "idle");
    check(&machine.cards(), json!([{"reason": "your_turn", "detail": "Built."}]));
}

#[test]
fn an_end_that_the_server_sees_is_dated_then_and_not_at_the_last_sign_of_life() {
    let machine = Machine::new();
    let (mut process, session) = (machine.process(), machine.session("s").aged(3600));
    let long_ago = jiff::Timestamp::now().as_millisecond() - 3_600_000;
    let file =
        json!({"status": "busy", "statusUpdatedAt": long_ago, "updatedAt": long_ago, "startedAt": long_ago - 9000});
    session.prompt("Plan the move").session_file(process.0.id(), file);
    let (server, before) = (machine.serve(), crate::support::ago(1));
    server.wait_for_card("s", json!({"column": "in_progress"}));
    process.kill();
    let card = server.wait_for_card("s", json!({"reason": "crashed"}));
    assert!(
        [&card["since"], &card["evidence"]["at"]].iter().all(|at| at.as_str().unwrap() > before.as_str()),
        "{card}"
    );
    drop(server);
    check(&machine.card("s"), json!({"since": card["since"], "evidence": card["evidence"]}));
    assert!(machine.fail(&["show", "plan move"]).contains("Plan the move"));
}
