//! Moving about, arranging cards, making tasks and finding things.

use serde_json::json;

use super::window::{FOOTER, Window};
use crate::support::{Machine, check, lacks};

#[test]
fn the_selection_and_the_preview_follow_a_card_and_the_order_is_the_apis() {
    if lacks(&["tmux", "bash"]) {
        return;
    }
    let (machine, names) = (Machine::new(), ["alpha", "beta", "gamma"]);
    for (age, name) in (1..).zip(names) {
        machine.session(name).aged(age * 60).turn(&format!("Task {name}"));
    }
    let (server, process) = (machine.serve(), machine.process());
    let window = Window::board(&machine, (130, 30));
    window.wait_for_selected("Task alpha");
    window.press(&["G", "p"]);
    let screen = window.wait_for("▲ Task gamma");
    let mut shown = names.map(|name| format!("Task {name}"));
    shown.sort_by_key(|title| screen.find(title));
    check(&server.get("/api/cards"), shown.iter().map(|title| json!({"title": title})).collect());

    window.mouse(0, "Task beta");
    window.wait_for_selected("Task beta");
    let (beta, pid) = (machine.session("beta"), process.0.id());
    beta.prompt("Count to ninety").runs_in(pid, "busy");
    window.wait_until(|screen| screen.contains("In Progress ·") && screen.contains("❯ Count to ninety"));
    beta.reply(&(1..=90).map(|number| format!("- line {number}.\n")).collect::<String>()).runs_in(pid, "idle");
    window.wait_until(|screen| screen.contains("1 needs you") && screen.contains("• line 90."));
    window.mouse(64, "• line 90.");
    window.wait_for_end_of("• line 88.");
    window.press(&["Space", "g"]);
    window.wait_for("❯ Task beta");
    server.wait_for_card("beta", json!({"unread": false}));

    window.press(&["Space", "e"]);
    window.wait_until(|screen| screen.contains("Waiting 0"));
    window.press(&["z"]);
    window.wait_for_selected("Task beta");
    server.wait_for_card("beta", json!({"column": "waiting", "moved_by_hand": false}));

    window.paste("eq");
    window.wait_for("Pasted text is not taken as keys");
    window.press(&["r", "C-u"]);
    window.enter("Renamed");
    server.wait_for_card("beta", json!({"title": "Renamed", "column": "waiting"}));
}

#[test]
fn the_filter_narrows_the_board_and_search_opens_an_archived_card_at_its_match() {
    if lacks(&["tmux", "bash"]) {
        return;
    }
    let machine = Machine::new();
    machine.session("a").turn("Fix login");
    machine.session("b").turn("Write the guide");
    let old = machine.session("old").aged(30 * 86_400);
    old.turn("Tune the cache");
    for number in 0..120 {
        old.prompt(&format!("Step {number}.")).reply(if number == 50 { "The zeppelin was the cause" } else { "Done." });
    }
    let server = machine.serve();
    machine.run(&["index"]);
    let window = Window::board(&machine, (80, 24));
    window.enter("/SHOP LOG");
    window.wait_until(|screen| screen.contains("Fix login") && !screen.contains("guide") && screen.contains(FOOTER));
    window.press(&["Escape"]);
    window.wait_for("guide");

    window.write("fzeppelin");
    window.wait_for("1 of 1");
    window.press(&["Enter"]);
    window.wait_until(|screen| screen.contains("❯ Step 51.") && screen.contains("The zeppelin"));
    window.press(&["PageUp"]);
    window.wait_for("❯ Step 49.");
    window.press(&["G"]);
    window.wait_for("❯ Step 119.");
    window.press(&["e"]);
    server.wait_for_card("old", json!({"column": "done"}));
}

#[test]
fn a_task_keeps_its_pasted_lines_and_comes_back_when_it_is_refused() {
    if lacks(&["tmux", "bash"]) {
        return;
    }
    let machine = Machine::new();
    let shop = machine.repository("shop");
    let server = machine.serve();
    let window = Window::board(&machine, (80, 24));
    window.wait_for("No cards yet");
    window.press(&["n"]);
    window.paste("修复 login\nqe");
    window.press(&["C-j", "x", "BSpace", "z", "Tab", "C-u", "nowhere", "Tab", "Space", "Tab", "Space", "Enter"]);
    window.wait_for("✗");
    window.press(&["n", "BTab", "BTab", "C-u", "shop", "Enter"]);
    let task = json!({"prompt": "修复 login\nqe\nz", "worktree": true});
    server.wait_for_cards(json!([{"column": "backlog", "project": shop, "task": task, "launch_error": null}]));
    window.wait_for_selected("修复 login");
}
