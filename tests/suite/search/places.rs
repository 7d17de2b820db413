//! A result's snippets, and the way from each into the conversation.

use serde_json::{Value, json};

use super::{comes_to_find, finds, search, serve, think, title};
use crate::support::{Machine, Server, check};

fn highlights(result: &Value, index: usize) -> Vec<String> {
    let snippet: Vec<char> = result["snippets"][index].as_str().unwrap().chars().collect();
    let spans: Vec<[usize; 2]> = serde_json::from_value(result["places"][index]["highlights"].clone()).unwrap();
    spans.into_iter().map(|[start, end]| snippet[start..end].iter().collect()).collect()
}

/// The entry of the best snippet, which its cursor must lead to as well.
#[track_caller]
fn open(server: &Server, result: &Value) -> Value {
    let (card, place) = (result["card_id"].as_str().unwrap(), &result["places"][0]);
    let agent = place["agent"].as_str().map(|agent| format!("agent={agent}")).unwrap_or_default();
    let (id, cursor) = (place["entry"].as_str().unwrap(), place["cursor"].as_str().unwrap());
    let entry = server.get(&format!("/api/cards/{card}/conversation/{id}?{agent}"));
    let page = server.get(&format!("/api/cards/{card}/conversation?limit=3&after={cursor}&{agent}"));
    assert!(page["entries"].as_array().unwrap().iter().any(|entry| entry["id"] == id), "{id} is not in {page}");
    assert_eq!(entry["at"], place["at"]);
    entry
}

#[test]
fn each_place_opens_at_its_own_entry() {
    let machine = Machine::new();
    let session = machine.session("s");
    for _ in 0..10 {
        session.turn("Größer 数据 first");
    }
    think(title(&session, "Aardvark").prompt("A badger"), "A camel").call("Bash", json!({"command": "dingo"}));
    session.result("Bash", "A ferret", json!({})).subagent("a1").prompt("Look").reply("A lemur");
    let blocks = ["", "Well.", "A gazelle"].map(|text| json!({"type": "text", "text": text}));
    session.row(json!({"type": "assistant", "message": {"id": "several", "content": blocks}})).turn("Thanks");

    let server = serve(&machine);
    for (word, kind, entry_kind, agent) in [
        ("badger", "prompt", "prompt", None),
        ("camel", "thinking", "thinking", None),
        ("dingo", "tool_input", "tool_call", None),
        ("ferret", "tool_output", "tool_result", None),
        ("gazelle", "reply", "reply", None),
        ("lemur", "reply", "reply", Some("a1")),
    ] {
        let results = search(&server, word);
        check(&results, json!([{"session_id": "s", "title": "Aardvark", "places": [{"kind": kind, "agent": agent}]}]));
        assert_eq!(highlights(&results[0], 0), [word]);
        let entry = open(&server, &results[0]);
        assert!(entry["kind"] == entry_kind && entry["text"].as_str().unwrap().contains(word), "{word}: {entry}");
    }
    let of_title = json!([{"snippets": ["Aardvark"], "places": [{"kind": "title", "entry": null}]}]);
    check(&search(&server, "aardvark"), of_title);
}

#[test]
fn the_sessions_of_one_card_are_found_apart_and_open_where_they_should() {
    let machine = Machine::new();
    machine.session("first").aged(60).turn("Go").turn("A badger");
    machine.session("second").turn("Go").turn("A camel");
    machine.job("j", json!({"state": "done", "name": "Aardvark", "sessionId": "first", "resumeSessionId": "second"}));
    let server = serve(&machine);
    finds(&server, &[("badger", "first"), ("camel", "second"), ("badger camel", ""), ("aardvark", "second")]);
    for word in ["badger", "camel"] {
        check(&open(&server, &search(&server, word)[0]), json!({"text": format!("A {word}")}));
    }
}

#[test]
fn the_subagents_of_old_versions_are_found_too() {
    let machine = Machine::new();
    let inside = machine.session("inside");
    inside.turn("Go").clone().with("isSidechain", true).prompt("Look").reply("A badger");
    let mut agent = machine.session("beside").turn("Go").subagent("a2");
    agent.path = inside.path.with_file_name("agent-a2.jsonl");
    agent.prompt("Look").reply("A camel");
    let server = serve(&machine);
    finds(&server, &[("badger", "inside"), ("camel", "beside")]);
    for word in ["badger", "camel"] {
        check(&open(&server, &search(&server, word)[0]), json!({"text": format!("A {word}")}));
    }
}

#[test]
fn a_fork_can_begin_at_what_was_found() {
    let machine = Machine::new();
    machine.session("s").turn("First").prompt("Second").reply("A badger").turn("Third");
    let result = &machine.json(&["search", "badger"])[0];
    let server = serve(&machine);
    let body = json!({"at_entry": result["places"][0]["entry"]});
    let fork = server.post(&format!("/api/cards/{}/forks", result["card_id"].as_str().unwrap()), body, None).json();
    let kept = json!(["First", "Done.", "Second", "A badger"].map(|text| json!({"text": text})));
    check(&machine.json(&["transcript", fork["id"].as_str().unwrap()]), kept);
}

#[test]
fn highlights_mark_the_text_as_it_was_written() {
    let machine = Machine::new();
    let padding = "🚀 größer\n\t".repeat(200);
    let text = format!("{padding} Le CAFÉ calls parseHttpConfig 请修复数据库连接 after migration {padding}");
    machine.session("s").prompt("Go").reply(&text);
    let server = serve(&machine);
    for (query, marked) in [
        ("cafe", "CAFÉ"),
        ("http", "Http"),
        ("parse_http_config", "parseHttpConfig"),
        ("数据库", "数据库"),
        ("migration cafe", "CAFÉmigration"),
        ("calls -badger project:shop", "calls"),
    ] {
        assert_eq!(highlights(&search(&server, query)[0], 0).concat(), marked, "{query}");
    }
}

#[test]
fn the_best_three_snippets_are_given() {
    let machine = Machine::new();
    let session = machine.session("s");
    session.prompt("Go");
    for number in 0..8 {
        session.call("Bash", json!({})).result("Bash", &format!("badger {number}"), json!({}));
        if number == 3 {
            session.prompt("Why a badger?");
        }
    }
    let places = ["prompt", "tool_output", "tool_output"].map(|kind| json!({"kind": kind}));
    check(&search(&serve(&machine), "badger"), json!([{"places": places}]));
}

#[test]
fn hostile_text_is_found_and_stays_text() {
    let machine = Machine::new();
    let session = machine.session("s");
    session.prompt("Go").reply("\u{1b}]0;owned\u{7}<script>badger</script>\u{202e}\0\r\u{9b}2J camel");
    session.call("Bash", json!({})).result("Bash", "\u{1b}[1;31mdingo\u{1b}[0m", json!({}));
    session.prompt("Why does it print \u{1b}[31mgazelle\u{1b}[0m?");
    session.bytes("{broken\n").bytes(b"\xff\xfe\n").reply(&format!("{} egret", "x".repeat(100_000)));
    session
        .bytes(session.line(json!({"type": "user", "message": {"content": "ferret CUT"}})).replace("CUT", "\\ud83d"));
    let server = serve(&machine);
    for word in ["badger", "camel", "dingo", "egret", "ferret", "gazelle", "xxx"] {
        let results = search(&server, word);
        check(&results, json!([{"session_id": "s"}]));
        assert!(highlights(&results[0], 0)[0].starts_with(word), "{results}");
        let snippet = results[0]["snippets"][0].as_str().unwrap();
        assert!(snippet.len() < 1000 && !snippet.contains(|c: char| c.is_control() || c == '\u{202e}'), "{snippet:?}");
    }
}

#[test]
fn a_card_is_found_by_a_new_name_and_a_task_before_it_starts() {
    let machine = Machine::new();
    machine.session("s").turn("A badger");
    let project = machine.repository("shop");
    let server = serve(&machine);
    server.edit("s", json!({"type": "rename", "title": "Aardvark"}), None).json();
    machine.run(&["new", "--project", project.to_str().unwrap(), "--title", "Later", "--", "Feed the camel"]);
    comes_to_find(&server, &[("aardvark badger", "s"), ("later camel", "Later")]);
    check(&search(&server, "badger"), json!([{"title": "Aardvark"}]));
    check(&search(&server, "camel"), json!([{"session_id": null, "column": "backlog", "places": [{"entry": null}]}]));

    drop(server);
    machine.run(&["rename", "s", "Albatross"]);
    check(&machine.json(&["search", "albatross"]), json!([{"session_id": "s"}]));
}

#[test]
fn neither_titles_nor_repeats_take_the_place_of_a_message_that_can_be_opened() {
    let machine = Machine::new();
    let session = machine.session("s");
    session.turn("Feed the zebra").turn("Feed the zebra").turn("Feed the zebra").reply("The zebra ate.");
    let server = serve(&machine);
    for title in ["Zebra one", "Zebra two", "Feed the zebra"] {
        server.edit("s", json!({"type": "rename", "title": title}), None).json();
    }
    comes_to_find(&server, &[("zebra two", "s")]);
    let places = json!([{"kind": "title"}, {"kind": "prompt"}, {"kind": "reply"}]);
    let snippets = json!(["Feed the zebra", "Feed the zebra", "The zebra ate."]);
    super::catch_up(&server);
    check(&search(&server, "zebra"), json!([{"places": places, "snippets": snippets}]));
}
