use serde_json::{Value, json};

use super::Agent;
use crate::support::{Machine, check};

fn all<'a>(pages: impl IntoIterator<Item = &'a Value>, list: &str, field: &str) -> Vec<String> {
    let items = pages.into_iter().flat_map(|page| page[list].as_array().unwrap());
    items.map(|item| item[field].as_str().unwrap().to_owned()).collect()
}

#[test]
fn pages_are_bounded_and_give_each_card_session_and_entry_once() {
    let machine = Machine::new();
    for number in 0..60 {
        machine
            .session(&format!("s{number}"))
            .prompt(&format!("Quokka {number} {}", "鍵 ".repeat(90)))
            .reply(&"鍵".repeat(300));
    }
    let session = machine.session("long");
    let said: Vec<String> = (0..40).map(|number| format!("{number} {}.", "\"é\n".repeat(number * 15))).collect();
    said.chunks(2).for_each(|turn| _ = session.prompt(&turn[0]).reply(&turn[1]));
    let _server = machine.serve();
    let mut agent = Agent::on(&machine);

    let pages = agent.pages("list_cards", json!({"limit": 100}), "next");
    assert!(pages.len() > 1);
    assert_eq!(all(&pages, "cards", "id"), all([&json!({"cards": machine.cards()})], "cards", "id"));
    let mut found = all(&agent.pages("search", json!({"query": "quokka", "limit": 30}), "next"), "sessions", "card");
    assert_eq!(found.len(), 60);
    found.sort();
    found.dedup();
    assert_eq!(found.len(), 60);

    let forward = agent.pages("read_conversation", json!({"card": "long", "after": "start", "limit": 100}), "newer");
    assert!(forward.len() > 2 && all(&forward, "entries", "quoted") == said);
    let backward = agent.pages("read_conversation", json!({"card": "long"}), "older");
    assert!(all(backward.iter().rev(), "entries", "quoted") == said);
}

#[test]
fn a_hit_leads_to_its_surroundings_and_a_cut_entry_to_all_of_it() {
    let machine = Machine::new();
    let (session, long) = (machine.session("s"), format!("A quokka {}", "é\"".repeat(20_000)));
    let subagent = session.turn("Start").subagent("a1");
    (0..10).for_each(|turn| _ = subagent.turn(&format!("Before {turn}")));
    subagent.call("Read", json!({"file_path": "/a"})).result("Read", &long, json!({}));
    (0..10).for_each(|turn| _ = subagent.turn(&format!("After {turn}")));
    let mut agent = Agent::on(&machine);
    let hit = agent.call("search", json!({"query": "quokka"}))["sessions"][0]["snippets"][0].take();
    let mut read = hit["read"].clone();
    read["limit"] = 4.into();
    let page = agent.call("read_conversation", read);
    let cut = json!({"id": hit["entry"], "cut_from_bytes": long.len()});
    check(&page, json!({"entries": [{"quoted": "Done."}, {"tool": "Read"}, cut, {"quoted": "After 0"}]}));
    check(&agent.call("read_conversation", page["newer"].clone())["entries"][1], json!({"quoted": "After 1"}));
    check(&agent.call("read_conversation", page["older"].clone())["entries"][3], json!({"quoted": "Before 9"}));

    let pieces = agent.pages("read_entry", json!({"card": "s", "subagent": "a1", "entry": hit["entry"]}), "next");
    assert!(pieces.iter().map(|piece| piece["quoted"].as_str().unwrap()).collect::<String>() == long);
    let card = json!({"session_ids": ["s"], "subagents": [{"id": "a1"}], "quoted": {"first_prompt": "Start"}});
    check(&agent.call("read_card", json!({"card": "start"}))["card"], card);

    let task = agent.call("add_card", json!({"prompt": long}))["card"]["id"].take();
    let rest = agent.call("read_card", json!({"card": task}))["read_entry"].take();
    assert_eq!(agent.call("read_entry", rest)["total_bytes"], long.len());
}

#[test]
fn no_reply_holds_a_secret_even_where_a_snippet_would_show_only_its_middle() {
    let (machine, noise) = (Machine::new(), "q7Zk2Lm9Xw4Rt6Yb1Nc8Vd3Fg5Hj0PsAe");
    let token = format!("gh{}_{noise}", 'p');
    let key = format!("-----BEGIN {} KEY-----\n{}quokka", "PRIVATE", format!("{noise}\n").repeat(9));
    let session = machine.session("s");
    session.prompt(&format!("Quokka {token}")).call("Bash", json!({"command": format!("cat key\n{token}")}));
    session.result("Bash", &key, json!({})).reply(&format!("It is {token}"));
    machine.session("t").turn(&format!("Quokka {token}"));
    let mut agent = Agent::on(&machine);
    let page = agent.call("read_conversation", json!({"card": "s"}));
    for reply in [
        agent.call("list_cards", json!({})),
        agent.call("read_card", json!({"card": "s"})),
        agent.call("search", json!({"query": "quokka"})),
        agent.call("read_entry", json!({"card": "s", "entry": page["entries"][2]["id"], "offset": 20})),
        agent.outcome("read_card", json!({"card": "card_"}), true),
        page,
    ] {
        assert!(reply.to_string().contains("[masked]") && !reply.to_string().contains(&noise[..8]), "{reply}");
    }
}
