//! What the commands print.

use std::process::Stdio;

use serde_json::json;
use unicode_width::UnicodeWidthStr;

use crate::support::{Machine, check};

#[test]
fn a_card_is_found_by_each_of_its_names() {
    let machine = Machine::new();
    machine.session("0a1b2c3d-session").turn("Fix the a/b?c=%20 login");
    machine.job("job1", json!({"state": "done", "name": null, "sessionId": "0a1b2c3d-session"}));
    machine.session("t1").turn("Twin");
    machine.session("t2").turn("Twin");
    let id = machine.card("job1")["id"].as_str().unwrap().to_owned();
    for name in [&id, &id[..20], "0a1b2c3d-session", "0a1b2c3d", "Fix the a/b?c=%20 login", " fix the A/B?c=%20 login "]
    {
        check(&machine.card(name), json!({"id": id}));
    }
    let ambiguous = machine.fail(&["pin", "Twin"]);
    assert!(ambiguous.contains("more than one card") && ambiguous.contains(machine.card("t2")["id"].as_str().unwrap()));
    for name in ["nobody", "", "..", "card_"] {
        assert!(machine.fail(&["show", name]).contains("hint:"));
    }
}

#[test]
fn a_missing_directory_is_an_empty_board_with_a_hint() {
    let output = Machine::new().andon(&["list", "--json"]).output().unwrap();
    assert!(output.status.success() && output.stdout == b"[]\n");
    assert!(String::from_utf8_lossy(&output.stderr).contains("CLAUDE_CONFIG_DIR"));
    let output = Machine::new().andon(&["project", "list"]).output().unwrap();
    assert!(output.status.success() && output.stderr.is_empty());
}

#[test]
fn the_board_fits_any_width_with_wide_characters() {
    let machine = Machine::new();
    let titles = [
        "ログイン画面のリダイレクトループを修正して、テストを追加する",
        "👩‍👩‍👧‍👦 e\u{301}moji 🚀 everywhere 🚀🚀🚀🚀🚀🚀🚀🚀🚀🚀🚀",
        &"x".repeat(200),
    ];
    for (number, title) in titles.iter().enumerate() {
        machine.job(&format!("a{number}"), json!({"state": "pending", "name": title}));
        machine.job(
            &format!("b{number}"),
            json!({"state": "working", "tempo": "active", "name": "EDGE", "inFlight": {"queued": 3}}),
        );
    }
    for width in [1, 2, 20, 47, 80, 117, 118, 200] {
        let output = machine.andon(&["board", "--once"]).env("COLUMNS", width.to_string()).output().unwrap();
        let text = String::from_utf8(output.stdout).unwrap();
        assert!(output.status.success() && text.lines().all(|line| line.width() <= width), "{width}:\n{text}");
        if width >= 47 {
            let indent = |word| text.lines().filter_map(move |line| Some(line[..line.find(word)?].width()));
            let header = indent("In Progress").next().unwrap();
            assert!(indent("EDGE").chain(indent("active · 3 queued")).eq([header; 6]), "{width}:\n{text}");
        }
    }
}

#[test]
fn escapes_in_any_field_never_reach_the_terminal() {
    let machine = Machine::new();
    let hostile = "a\u{1b}]0;title\u{7}\u{1b}[2J\u{9b}31m\r\u{202e}z";
    let session = machine.session_in("s", format!("/x/{hostile}")).with("gitBranch", hostile);
    session
        .prompt(hostile)
        .call(hostile, json!({"command": hostile}))
        .result(hostile, hostile, json!({}))
        .reply(hostile);
    session.record(json!({"type": hostile}));
    for command in [
        &["list"][..],
        &["board"],
        &["show", "s"],
        &["transcript", "s", "--full"],
        &["doctor"],
        &["rename", "s", hostile],
        &["list", "--json"],
        &["show", "s", "--json"],
        &["transcript", "s", "--json"],
        &["export", "--board"],
        &["move", "s", hostile],
        &[hostile],
    ] {
        let output = machine.andon(command).env("CLICOLOR_FORCE", "1").output().unwrap();
        let mut text = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
        for ours in ["0", "1", "2", "31", "33", "34"] {
            text = text.replace(&format!("\u{1b}[{ours}m"), "");
        }
        assert!(
            text.contains('z') && !text.contains(['\u{1b}', '\u{7}', '\u{9b}', '\r', '\u{202e}']),
            "{command:?}: {text:?}"
        );
    }
}

#[test]
fn a_closed_pipe_is_no_failure() {
    let machine = Machine::new();
    machine.session("s").turn(&"word ".repeat(100_000));
    for command in [&["transcript", "s"][..], &["list", "--json"]] {
        let mut child = machine.andon(command).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        drop(child.stdout.take());
        let output = child.wait_with_output().unwrap();
        assert!(output.status.success() && output.stderr.is_empty());
    }
}

#[test]
fn a_column_may_be_spelled_as_it_is_shown() {
    let machine = Machine::new();
    machine.session("s").turn("Go");
    check(&machine.json(&["move", "s", "In Review"]), json!({"column": "in_review"}));
    assert!(machine.fail(&["move", "s", "later"]).contains("the columns are"));
}
