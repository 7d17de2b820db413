//! What the screen shows.

use std::fs;

use serde_json::json;
use unicode_width::UnicodeWidthStr;

use super::window::{FOOTER, Window};
use crate::support::{Machine, ago, eventually, lacks};

const HOUR: i64 = 3600;

/// All of it is hours old, so no age changes while a test runs.
fn fill(machine: &Machine) {
    let job = |id: &str, hours: i64, mut fields: serde_json::Value| {
        (fields["createdAt"], fields["updatedAt"]) = (ago(hours * HOUR).into(), ago(hours * HOUR).into());
        machine.job(id, fields);
    };
    job("a", 9, json!({"name": "📚 Write the guide", "state": "pending"}));
    job(
        "b",
        2,
        json!({"name": "迁移订单数据库到新的集群并验证所有索引", "state": "working", "tempo": "active", "detail": "正在复制第 3 张表"}),
    );
    job("c", 4, json!({"name": "Upgrade the payment SDK", "state": "failed", "detail": "The build fails"}));
    let session = machine.session("login").aged(3 * HOUR);
    session.prompt("修复登录页面 🚀").call("Bash", json!({"command": "npm test -- login"}));
    session.result("Bash", "PASS login\nPASS logout\nPASS session\n3 passed", json!({}));
    session.reply(
        "登录问题已修复 ✅ The **cookie** was set on the wrong `path`.\n\n1. 设置路径\n2. Add a test\n\nShall I push?",
    );
    job(
        "d",
        3,
        json!({"name": "修复登录页面 🚀", "state": "blocked", "tempo": "blocked", "needs": "Shall I push?", "sessionId": "login"}),
    );
    machine.session("cart").aged(5 * HOUR).turn("Round the cart's total").pull_request("example/shop", 42);
    machine.session("done").aged(6 * HOUR).turn("Café menu 🍰");
}

#[test]
fn it_fills_80_and_200_columns_and_follows_a_resize() {
    if lacks(&["tmux", "bash"]) {
        return;
    }
    let machine = Machine::new();
    fill(&machine);
    let _server = machine.serve();
    let window = Window::board(&machine, (80, 24));
    let narrow = window.wait_for("2. Add a test");
    insta::assert_snapshot!("80_columns", narrow);
    window.press(&["?"]);
    insta::assert_snapshot!("keys", window.wait_for("esc close"));
    window.press(&["Escape"]);
    window.wait_for(FOOTER);

    window.resize(200, 24);
    insta::assert_snapshot!("200_columns", window.wait_for("╭─ Done"));
    window.resize(30, 8);
    window.wait_for("The board needs 50 columns");
    window.resize(80, 24);
    window.wait_until(|screen| screen == narrow);
}

#[test]
fn without_colour_the_selection_shows_and_an_unchanged_screen_costs_no_bytes() {
    if lacks(&["tmux", "bash"]) {
        return;
    }
    let machine = Machine::new();
    fill(&machine);
    let server = machine.serve();
    let window = Window::shell(&machine, "window", (80, 24));
    window.enter("NO_COLOR=1 \"$andon\" board");
    window.wait_for("2. Add a test");
    let styled = window.tmux(&["capture-pane", "-p", "-e", "-t", "board"]);
    assert!(!styled.contains("38;5;") && !styled.contains("\x1b[33m") && styled.contains("7m"), "{styled:?}");

    window.tmux(&["pipe-pane", "-t", "board", "/bin/cat > \"$HOME/sent\""]);
    // Neither a change that does not show nor a key that does nothing.
    server.edit("login", json!({"type": "mute"}), None).json();
    window.press(&["x", "k", "z"]);
    let sent = eventually(|| {
        let sent = fs::read_to_string(machine.root.join("sent")).unwrap_or_default();
        if sent.contains("undo") { Ok(sent) } else { Err(sent) }
    });
    assert!(sent.starts_with("\x1b[?25l\x1b[24;"), "{sent:?}");
}

#[test]
fn hostile_text_neither_moves_a_border_nor_reaches_the_terminal() {
    if lacks(&["tmux", "bash"]) {
        return;
    }
    let machine = Machine::new();
    let hostile = "\x1b]2;taken\x07\x1b[2J\r\u{9b}2J\u{202e}👨‍👩‍👧‍👦❤️👍🏽 &#27;]2;taken&#7; 宽".repeat(9);
    let session = machine.session_in("s", format!("/work-tree/{}", "\x1b[2J宽"));
    session.prompt(&hostile).call("Bash", json!({"command": hostile})).result("Bash", &hostile, json!({}));
    session.reply(&format!("{hostile}\n\n```\n\t{hostile}\n```\nThe end"));
    let _server = machine.serve();
    let window = Window::board(&machine, (81, 50));
    for (key, sign) in [("x", "The end"), ("n", "New task")] {
        window.press(&[key]);
        let screen = window.wait_for(sign);
        for row in screen.lines().skip(1).take(48) {
            assert!(row.width() == 81 && row.ends_with(['│', '╮', '╯']), "{row:?} in\n{screen}");
        }
    }
    assert!(!window.tmux(&["display", "-p", "-t", "board", "#{pane_title}"]).contains("taken"));
}

#[test]
fn in_a_narrow_window_empty_columns_give_up_their_room() {
    if lacks(&["tmux"]) {
        return;
    }
    let (machine, title) = (Machine::new(), "Make the login form keep its values");
    let process = machine.process();
    machine.session("s").turn(title).runs_in(process.0.id(), "idle");
    let _server = machine.serve();
    let is_whole = |line: &str| line.contains(title) && line.matches('│').count() == 6;
    Window::board(&machine, (80, 24)).wait_until(|screen| screen.lines().any(is_whole));
}
