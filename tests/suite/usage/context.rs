use serde_json::json;

use super::{OPUS, spend, spend_with};
use crate::support::{Machine, ago, check};

#[test]
fn context_is_the_last_prompt_of_the_main_thread_and_falls_at_a_compaction() {
    let machine = Machine::new();
    let (session, model) = (machine.session("s"), "claude-haiku-4-5");
    let usage = |read| json!({"input_tokens": 5, "cache_creation_input_tokens": 95, "cache_read_input_tokens": read});
    let context = || machine.card("s")["context"].clone();
    session.prompt("Go");
    assert!(context().is_null());

    spend(&session, "a", model, usage(90_000));
    spend(&session, "b", model, usage(149_900));
    spend(&session.subagent("x"), "c", model, usage(10));
    spend_with(&session, "d", model, usage(20), json!({"isSidechain": true}));
    session.api_error(500);
    assert_eq!(context(), json!({"tokens": 150_000, "window": 200_000, "compacted": false}));
    assert!(machine.run(&["show", "s"]).contains("150,000 of 200,000 tokens (75%)"));

    let boundary = |about| json!({"type": "system", "subtype": "compact_boundary", "compactMetadata": about});
    session.row(boundary(json!({"preTokens": 150_000, "postTokens": 900})));
    spend_with(&session, "b", model, usage(149_900), json!({"timestamp": ago(600)}));
    check(&context(), json!({"tokens": 900, "compacted": true}));
    spend(&session, "e", model, usage(20_000));
    check(&context(), json!({"tokens": 20_100, "compacted": false}));
    session.row(boundary(json!({"preTokens": 20_100})));
    assert!(context().is_null());
}

#[test]
fn a_window_is_given_only_when_the_transcript_shows_its_size() {
    let machine = Machine::new();
    let session = machine.session("s");
    session.prompt("Go");
    let steps = [
        (OPUS, None, 50_000, None),
        (OPUS, None, 250_000, Some(1_000_000)),
        (OPUS, None, 30_000, Some(1_000_000)),
        ("claude-sonnet-4-6", None, 30_000, None),
        (OPUS, Some("claude-opus-4-6[1m]"), 300_000, Some(1_000_000)),
        (OPUS, Some(OPUS), 30_000, Some(200_000)),
        ("claude-opus-5", Some("claude-opus-5"), 30_000, Some(1_000_000)),
        ("mystery", Some("mystery"), 300_000, None),
    ];
    for (number, (model, requested, tokens, window)) in steps.into_iter().enumerate() {
        let usage = json!({"input_tokens": tokens});
        spend_with(&session, &format!("m{number}"), model, usage, json!({"requestedModel": requested}));
        check(&machine.card("s"), json!({"context": {"tokens": tokens, "window": window}}));
    }
}
