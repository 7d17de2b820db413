//! Reading a conversation in pages.

use serde_json::{Value, json};

use crate::support::{Machine, check};

fn texts(entries: &Value) -> Vec<String> {
    entries.as_array().unwrap().iter().map(|entry| entry["text"].as_str().unwrap().to_owned()).collect()
}

#[test]
fn pages_from_either_end_give_each_entry_once_across_the_cards_sessions() {
    let machine = Machine::new();
    let mut expected = Vec::new();
    for id in ["first", "second"] {
        let session = machine.session(id);
        for turn in 0..20 {
            let noise = json!({"type": "api-request-blob", "data": "x".repeat(turn * turn * 900)});
            session.turn(&format!("{id} {turn}")).record(noise);
            expected.extend([format!("{id} {turn}"), "Done.".to_owned()]);
        }
    }
    machine.job("j", json!({"state": "done", "sessionId": "first", "resumeSessionId": "second"}));
    assert_eq!(texts(&machine.json(&["transcript", "j"])), expected);

    let server = machine.serve();
    let (mut backward, mut query) = (Vec::new(), Some(String::new()));
    while let Some(cursor) = query {
        let page = server.get(&format!("/api/cards/j/conversation?limit=7{cursor}"));
        backward.splice(..0, texts(&page["entries"]));
        query = page["before"].as_str().map(|cursor| format!("&before={cursor}"));
    }
    assert_eq!(backward, expected);
}

#[test]
fn the_filler_that_closes_a_turn_on_resuming_is_not_shown_as_a_reply() {
    let (machine, filler) = (Machine::new(), "No response requested.");
    let message = json!({"model": "<synthetic>", "content": [{"type": "text", "text": filler}]});
    machine
        .session("s")
        .prompt("One")
        .row(json!({"type": "assistant", "message": message}))
        .prompt("Two")
        .reply(filler);
    assert_eq!(texts(&machine.json(&["transcript", "s"])), ["One", "Two", filler]);
}

#[test]
fn claude_codes_wrapping_and_escapes_are_not_shown() {
    let machine = Machine::new();
    let refused = json!([{
        "type": "tool_result", "tool_use_id": "t", "is_error": true,
        "content": "<tool_use_error>File does not exist.</tool_use_error>",
    }]);
    let cases = [
        (json!("Go &amp; on"), "Go &amp; on"),
        (refused, "File does not exist."),
        (json!("<bash-stdout>&lt;a&gt; &amp; &amp;lt;</bash-stdout><bash-stderr></bash-stderr>"), "<a> & &lt;"),
        (json!("<bash-stdout><a> &amp;</bash-stdout><bash-stderr>&lt;b&gt;</bash-stderr>"), "<a> &amp;\n<b>"),
        (json!("<local-command-stdout>Renamed to: &amp;</local-command-stdout>"), "Renamed to: &amp;"),
        (
            json!("<task-notification><summary>a &amp;&amp; b completed</summary></task-notification>"),
            "a && b completed",
        ),
    ];
    let session = machine.session("s");
    for (content, _) in &cases {
        session.row(json!({"type": "user", "message": {"content": content}}));
    }
    assert_eq!(texts(&machine.json(&["transcript", "s"])), cases.map(|(_, shown)| shown));
}

#[test]
fn the_end_is_followed_and_a_half_written_row_waits() {
    let machine = Machine::new();
    let session = machine.session("s");
    let row = session.turn("One").line(json!({"type": "user", "message": {"content": "Two"}}));
    session.bytes(&row[..20]);
    let server = machine.serve();
    let page = server.get("/api/cards/s/conversation");
    check(&page, json!({"entries": [{"kind": "prompt"}, {"kind": "reply"}], "before": null, "has_newer": false}));
    let next = format!("/api/cards/s/conversation?after={}", page["after"].as_str().unwrap());
    check(&server.get(&next), json!({"entries": [], "after": page["after"]}));
    session.bytes(&row[20..]);
    check(&server.get(&next), json!({"entries": [{"text": "Two"}]}));
}

#[test]
fn long_texts_are_cut_on_a_page_and_whole_on_their_own() {
    let machine = Machine::new();
    let long = "é".repeat(50_000);
    let session = machine.session("s");
    session.prompt("Go").call("Write", json!({"file_path": "/work-tree/shop/a.txt", "content": long}));
    session.result("Write", &long, json!({"agentId": "a1"}));
    let server = machine.serve();
    let entries = &server.get("/api/cards/s/conversation")["entries"];
    check(
        entries,
        json!([{}, {"truncated": true, "tool": {"summary": "a.txt"}}, {"truncated": true, "tool": {"agent_id": "a1"}}]),
    );
    assert!(serde_json::from_str::<Value>(entries[1]["text"].as_str().unwrap()).is_ok());
    let whole = server.get(&format!("/api/cards/s/conversation/{}", entries[2]["id"].as_str().unwrap()));
    assert!(whole["text"] == long && whole["truncated"] == false);
}
