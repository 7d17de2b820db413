use serde_json::json;

use crate::support::{Machine, ago, check};

#[test]
fn a_wait_has_a_length_only_if_a_server_saw_it_end() {
    let (machine, hour) = (Machine::new(), 3600);
    let (process, session) = (machine.process(), machine.session("s"));
    let pid = process.0.id();
    let millis = |seconds| ago(seconds).parse::<jiff::Timestamp>().unwrap().as_millisecond();
    let dated = |status: &str, seconds| {
        let at = millis(seconds);
        let mut file = json!({"status": status, "statusUpdatedAt": at, "updatedAt": at});
        if status == "waiting" {
            file["waitingFor"] = "permission prompt".into();
        }
        session.session_file(pid, file);
    };
    session.clone().aged(3 * hour).turn("Go");
    dated("idle", 3 * hour);
    let server = machine.serve();
    server.wait_for_card("s", json!({"reason": "your_turn"}));
    let waits = &server.get("/api/usage")["waits"];
    check(waits, json!({"your_turn": {"count": 0, "open": 1}, "blocked": {"open": 0}, "by_day": []}));
    assert!(waits["your_turn"]["open_seconds"].as_i64().unwrap() >= 3 * hour - 1, "{waits}");

    dated("busy", 0);
    session.prompt("More").call("Bash", json!({"command": "touch x"}));
    server.wait_for_card("s", json!({"column": "in_progress"}));
    dated("waiting", 0);
    server.wait_for_card("s", json!({"reason": "permission"}));
    let waits = &server.get("/api/usage")["waits"];
    check(waits, json!({"your_turn": {"count": 1, "open": 0}, "blocked": {"count": 0, "open": 1}}));
    let waited = &waits["your_turn"]["total_seconds"];
    assert!(waited.as_i64().unwrap() >= 3 * hour - 1 && waits["by_day"][0]["your_turn_seconds"] == *waited, "{waits}");

    drop(server);
    session.result("Bash", "", json!({})).reply("Done.");
    dated("idle", 0);
    let server = machine.serve();
    server.wait_for_card("s", json!({"reason": "your_turn"}));
    let expected = json!({"blocked": {"count": 0, "unmeasured": 1, "open": 0}, "your_turn": {"total_seconds": waited}});
    check(&server.get("/api/usage")["waits"], expected);
    assert!(machine.run(&["usage"]).contains("1 wait ended while no server ran"));
    check(&machine.json(&["usage", "--until", "2h"]), json!({"waits": {"your_turn": {"count": 0, "open": 0}}}));
}
