//! A wall clock that jumps while the server runs.

use std::fs;
use std::process::Command;

use serde_json::json;

use crate::support::{Machine, Server, lacks};

const DAY: i64 = 24 * 3600;

fn set_clock(machine: &Machine, seconds_ahead: i64) {
    fs::write(machine.root.join("clock.new"), format!("{seconds_ahead:+}")).unwrap();
    fs::rename(machine.root.join("clock.new"), machine.root.join("clock")).unwrap();
}

/// Its wall clock follows `set_clock`. The monotonic one is left alone, as in a real jump.
fn serve(machine: &Machine) -> Option<Server> {
    if lacks(&["faketime"]) {
        return None;
    }
    let library = Command::new("faketime").args(["-m", "now", "printenv", "LD_PRELOAD"]).output().unwrap().stdout;
    set_clock(machine, 0);
    let mut command = machine.andon(&["serve", "--port=0", "--no-open"]);
    command.env("LD_PRELOAD", String::from_utf8(library).unwrap().trim());
    command.env("FAKETIME_TIMESTAMP_FILE", machine.root.join("clock")).env("FAKETIME_NO_CACHE", "1");
    command.env("FAKETIME_DONT_FAKE_MONOTONIC", "1").env("NO_FAKE_STAT", "1");
    Some(Server::start(command, &machine.home))
}

#[test]
fn a_clock_that_leaps_a_year_ahead_and_back_leaves_the_board_as_it_was() {
    let machine = Machine::new();
    let (project, process) = (machine.repository("shop"), machine.process());
    machine.session("closed").turn("Closed");
    machine.session("live").prompt("Live").runs_in(process.0.id(), "busy");
    let Some(server) = serve(&machine) else { return };
    server.post("/api/cards", json!({"project": project, "title": "Task", "task": {"prompt": "Do"}}), None).json();

    for (seconds_ahead, column) in [(365 * DAY, "archive"), (0, "done")] {
        set_clock(&machine, seconds_ahead);
        server.wait_for_card("closed", json!({"column": column}));
        server.wait_for_card("live", json!({"column": "in_progress"}));
        server.wait_for_card("Task", json!({"column": "backlog"}));
    }
}

#[test]
fn after_the_clock_is_set_back_new_turns_still_count_and_old_graces_end() {
    let machine = Machine::new();
    let (process, other) = (machine.process(), machine.process());
    let session = machine.session("s");
    session.turn("Go").runs_in(process.0.id(), "idle");
    let Some(server) = serve(&machine) else { return };
    server.edit("s", json!({"type": "move", "column": "done"}), None).json();

    set_clock(&machine, -DAY);
    let session = session.aged(DAY);
    session.prompt("Again").runs_in(process.0.id(), "busy");
    server.wait_for_card("s", json!({"column": "in_progress", "moved_by_hand": false}));
    session.reply("Done").runs_in(process.0.id(), "idle");
    server.wait_for_card("s", json!({"column": "waiting", "reason": "your_turn", "unread": true}));

    machine.session("ahead").prompt("Dated before the jump").runs_in(other.0.id(), "idle");
    server.wait_for_card("ahead", json!({"column": "waiting", "reason": "interrupted"}));
}
