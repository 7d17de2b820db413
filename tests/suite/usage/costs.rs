use std::fs;

use serde_json::{Value, json};

use super::{OPUS, spend};
use crate::support::{Machine, check, repository};

#[test]
fn each_kind_of_token_and_each_surcharge_has_its_price() {
    let machine = Machine::new();
    let lifetimes = json!({"ephemeral_5m_input_tokens": 6000, "ephemeral_1h_input_tokens": 4000});
    let cases = [
        (OPUS, json!({"input_tokens": 10_000, "output_tokens": 1000}), 0.075),
        (OPUS, json!({"cache_read_input_tokens": 10_000}), 0.005),
        (OPUS, json!({"cache_creation_input_tokens": 10_000}), 0.0625),
        (OPUS, json!({"cache_creation_input_tokens": 10_000, "cache_creation": lifetimes}), 0.0775),
        (OPUS, json!({"input_tokens": 10_000, "speed": "fast"}), 0.3),
        (OPUS, json!({"input_tokens": 10_000, "inference_geo": "us"}), 0.055),
        (OPUS, json!({"input_tokens": 10_000, "server_tool_use": {"web_search_requests": 3}}), 0.08),
        (OPUS, json!({"input_tokens": 300_000}), 1.5),
        ("claude-sonnet-4-5-20250929", json!({"input_tokens": 200_000, "output_tokens": 1000}), 0.615),
        ("claude-sonnet-4-5-20250929", json!({"input_tokens": 300_000, "output_tokens": 1000}), 1.8225),
        ("claude-haiku-5-5", json!({"input_tokens": 100_001, "output_tokens": 1000}), 0.0525005),
        ("us.anthropic.claude-haiku-4-5-20251001-v1:0", json!({"input_tokens": 10_000}), 0.01),
    ];
    for (number, (model, usage, _)) in cases.iter().enumerate() {
        spend(machine.session(&format!("s{number}")).prompt("Go"), &format!("m{number}"), model, usage.clone());
    }
    let cards = machine.cards();
    for (number, (model, usage, usd)) in cases.iter().enumerate() {
        let card = cards.as_array().unwrap().iter().find(|card| card["session_ids"][0] == format!("s{number}"));
        assert_eq!(card.unwrap()["cost"]["usd"], *usd, "{model} {usage}");
    }
}

#[test]
fn a_cost_is_what_claude_code_itself_worked_out() {
    let machine = Machine::new();
    let folder = repository().join("tests/captured/2.1.358/projects/-home-dev-project");
    let id = "ea1eb9b5-952d-455a-94c1-2a8e472ae983";
    let transcript = fs::read_to_string(folder.join(format!("{id}.jsonl"))).unwrap();
    machine.write(&format!("projects/p/{id}.jsonl"), &transcript);
    let theirs: Value =
        serde_json::from_str(transcript.lines().rfind(|line| line.contains("cost-state")).unwrap()).unwrap();
    let card = machine.card(id);
    assert!((card["cost"]["usd"].as_f64().unwrap() - theirs["totalCostUSD"].as_f64().unwrap()).abs() < 1e-9, "{card}");
    check(&card, json!({"context": {"tokens": 16_362, "window": 1_000_000}}));
}

#[test]
fn each_pass_is_priced_for_its_own_model_and_context_is_not_their_sum() {
    let machine = Machine::new();
    let passes = json!([
        {"type": "message", "input_tokens": 120_000, "output_tokens": 100},
        {"type": "advisor_message", "model": OPUS, "input_tokens": 100_000, "output_tokens": 2000},
        {"type": "message", "input_tokens": 130_000, "output_tokens": 900},
    ]);
    let (session, model) = (machine.session("s"), "claude-sonnet-4-5");
    spend(session.prompt("Go"), "m", model, json!({"input_tokens": 120_000, "output_tokens": 1}));
    for _ in 0..2 {
        spend(&session, "m", model, json!({"input_tokens": 250_000, "output_tokens": 1000, "iterations": passes}));
    }
    let expected = json!([
        {"key": model, "tokens": {"input": 250_000, "output": 1000}, "cost": {"usd": 0.765}},
        {"key": OPUS, "tokens": {"input": 100_000, "output": 2000}, "cost": {"usd": 0.55}},
    ]);
    check(&machine.json(&["usage", "--by", "model"]), expected);
    check(&machine.card("s"), json!({"cost": {"usd": 1.315}, "context": {"tokens": 130_000}}));
}

#[test]
fn an_unknown_model_is_unpriced_everywhere_until_the_config_prices_it() {
    let machine = Machine::new();
    let mixed = machine.session("mixed");
    spend(mixed.prompt("Go"), "a", OPUS, json!({"output_tokens": 100_000}));
    spend(&mixed, "b", "GLM-4.6", json!({"output_tokens": 500_000}));
    spend(machine.session("other").prompt("Go"), "c", "claude-opus-4-9", json!({"cache_read_input_tokens": 7}));

    check(&machine.card("other"), json!({"cost": {"usd": null, "unpriced_tokens": 7}, "context": {"window": null}}));
    let partial = json!({"usd": 2.5, "unpriced_tokens": 500_007, "unpriced_models": ["GLM-4.6", "claude-opus-4-9"]});
    check(&machine.json(&["usage"]), json!({"total": {"cost": partial}, "by_project": [{"cost": partial}]}));
    let table = machine.run(&["usage", "--by", "card"]);
    for words in ["$2.50+", " unpriced\n", "500,007 tokens are unpriced: GLM-4.6, claude-opus-4-9"] {
        assert!(table.contains(words), "{table}");
    }
    let shown = machine.run(&["show", "mixed"]);
    assert!(shown.contains("$2.50+, estimated") && shown.contains("500,000 tokens are unpriced"), "{shown}");

    let server = machine.serve();
    server.wait_for_card("mixed", json!({"cost": {"usd": 2.5}}));
    machine.config("[prices.' glm-4.6 ']\ninput = 1\noutput = 2.2\n[prices.Claude-Opus-4-6]\noutput = 10");
    server.wait_for_card("mixed", json!({"cost": {"usd": 2.1, "unpriced_models": []}}));
    check(&server.get("/api/usage"), json!({"total": {"cost": {"usd": 2.1, "unpriced_tokens": 7}}}));
}

#[test]
fn a_mistake_in_a_price_is_reported_with_its_line() {
    let machine = Machine::new();
    for (table, cause) in [
        ("[prices.mine]\ninput = 1", "line 2: the price of \"mine\" needs input and output"),
        ("[prices.claude-opus-5]\ninput = -1", "numbers from 0"),
        ("[prices.claude-opus-5]\noutput = nan", "numbers from 0"),
        ("[prices.claude-opus-5]\ninput = \"$5\"", "line 3"),
        ("[prices.claude-opus-5]\ncache_write = 5", "cache_write_5m"),
        ("[prices.glm-4.6]\ninput = 1", "name in quotes"),
        ("[prices.claude-opus-5]\n[prices.\"CLAUDE-OPUS-5[1m]\"]", "given twice"),
    ] {
        machine.config(&format!("\n{table}"));
        let error = machine.fail(&["usage"]);
        assert!(error.contains(cause), "{error}");
    }
}

#[test]
fn forks_and_subagents_count_once_and_a_deleted_transcript_keeps_its_cost() {
    let machine = Machine::new();
    let parent = machine.session("parent").aged(60);
    spend(parent.prompt("Go"), "a", OPUS, json!({"output_tokens": 40_000}));
    spend(&parent.subagent("x"), "b", "claude-haiku-4-5", json!({"output_tokens": 100_000}));
    spend(parent.clone().aged(0).fork("fork").prompt("More"), "c", OPUS, json!({"output_tokens": 4000}));
    spend(machine.session_in("far", "/work-tree/blog").prompt("Go"), "d", OPUS, json!({"output_tokens": 400}));
    let expected = json!({
        "total": {"tokens": {"output": 144_400}, "cost": {"usd": 1.61}},
        "by_card": [{"cost": {"usd": 1.5}}, {"cost": {"usd": 0.1}}, {"cost": {"usd": 0.01}}],
        "by_project": [{"key": "/work-tree/shop", "label": "shop", "cost": {"usd": 1.6}}, {"label": "blog"}],
        "by_model": [{"key": OPUS, "cost": {"usd": 1.11}}, {"key": "claude-haiku-4-5", "cost": {"usd": 0.5}}],
    });
    check(&machine.json(&["usage"]), expected.clone());

    fs::remove_dir_all(parent.path.parent().unwrap()).unwrap();
    fs::remove_dir_all(machine.home.join("cache")).unwrap();
    check(&machine.json(&["usage"]), expected);
    for project in ["BLOG", "/work-tree/blog/"] {
        check(&machine.json(&["usage", "--project", project]), json!({"cards": 1, "total": {"cost": {"usd": 0.01}}}));
    }
    assert!(machine.fail(&["usage", "--project", "nowhere"]).contains("No card is in the project"));
}
