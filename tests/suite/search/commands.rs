//! `andon search` and `andon index`.

use serde_json::json;
use unicode_width::UnicodeWidthStr;

use super::{sorted_names, title};
use crate::support::{Machine, check};

fn two_sessions() -> Machine {
    let machine = Machine::new();
    title(&machine.session("first"), "Fix login").turn("Deploy it over http");
    title(&machine.session("second"), "Add a flag").turn("Deploy it with --json or --force");
    machine
}

#[test]
fn options_may_stand_anywhere_among_words_and_exclusions() {
    let machine = two_sessions();
    let cases: [(&[&str], &str); 8] = [
        (&["--json", "deploy"], "first second"),
        (&["deploy", "-http", "--json"], "second"),
        (&["-http", "--json", "deploy"], "second"),
        (&["deploy -force", "--limit=5", "--json"], "first"),
        (&["deploy", "--force", "--json"], "second"),
        (&["--json", "deploy", "--", "--json"], "second"),
        (&["\"it", "over\"", "--limit", "200", "--json"], "first"),
        (&["--json", ""], ""),
    ];
    let try_all = || {
        for (arguments, expected) in cases {
            let output = machine.run(&[&["search"], arguments].concat());
            assert_eq!(sorted_names(&serde_json::from_str(&output).unwrap()), expected, "{arguments:?}");
        }
        check(&machine.json(&["search", "deploy", "--limit", "1"]), json!([{}]));
        assert_eq!(machine.json(&["search", &"é".repeat(50_000)]), json!([]));
    };
    try_all();
    let _server = machine.serve();
    try_all();

    assert!(machine.run(&["search", "deploy", "--help"]).contains("project:shop"));
    assert!(machine.fail(&["search"]).contains("QUERY"));
    assert!(machine.fail(&["search", "deploy", "--limit", "0"]).contains("1..=200"));
}

#[test]
fn a_result_says_where_it_is_and_its_advice_works() {
    let machine = two_sessions();
    machine.session("first").subagent("a1").prompt("Look").reply("A lemur");
    let output = machine.run(&["search", "lemur"]);
    for part in ["Fix login", "Done · shop · main", "subagent  A lemur", "`andon resume card_"] {
        assert!(output.contains(part), "{output}");
    }
    let advice: Vec<&str> = output.split('`').nth(1).unwrap().split(' ').skip(1).collect();
    assert!(machine.run(&advice).contains("A lemur"));
    assert_eq!(machine.run(&["search", "badger"]), "No match in 2 sessions.\n");
}

#[test]
fn a_terminal_gets_the_match_marked_and_in_view_and_no_escapes_but_ours() {
    let machine = Machine::new();
    let (attack, padding) = ("\u{1b}]0;owned\u{7}\u{1b}[2J\u{202e}\r", "数据 wide ".repeat(30));
    let session = machine.session("s").with("gitBranch", attack);
    title(&session, &format!("{attack}{padding}")).prompt("Go").reply(&format!("{padding}{attack} badger {padding}"));
    let mut command = machine.andon(&["search", "badger"]);
    let output = command.env("CLICOLOR_FORCE", "1").env("COLUMNS", "50").output().unwrap();
    let output = String::from_utf8(output.stdout).unwrap();
    assert!(output.contains("\u{1b}[1m\u{1b}[4mbadger\u{1b}[0m"), "{output:?}");
    let plain = ["0", "1", "2", "4"].iter().fold(output, |text, code| text.replace(&format!("\u{1b}[{code}m"), ""));
    assert!(!plain.contains(|c: char| (c.is_control() && c != '\n') || c == '\u{202e}'), "{plain:?}");
    assert!(plain.lines().take(3).all(|line| line.width() <= 50), "{plain}");
}

#[test]
fn index_reports_what_it_covers_with_a_server_or_without() {
    let machine = two_sessions();
    let bytes: u64 = ["first", "second"].iter().map(|id| machine.session(id).path.metadata().unwrap().len()).sum();
    let try_all = || {
        for arguments in [&["index"][..], &["index", "--rebuild"]] {
            let status = machine.json(arguments);
            check(&status, json!({"ready": true, "sessions": 2, "bytes_indexed": bytes}));
            assert!(status["bytes_on_disk"].as_u64().unwrap() > 0);
        }
        assert!(machine.run(&["index"]).starts_with("The index covers 2 sessions"));
    };
    try_all();
    let _server = machine.serve();
    try_all();
    check(&Machine::new().json(&["index"]), json!({"ready": true, "sessions": 0}));
}
