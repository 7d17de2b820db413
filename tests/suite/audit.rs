//! The audit trail.

use std::fs;

use serde_json::{Value, json};

use crate::store::execute;
use crate::support::rig::{andon, in_the_rig, request_with, serve};
use crate::support::{Machine, check, eventually};

/// Leaves an event in the drop box, as a hook does.
fn leave(machine: &Machine, id: &str, session: &str, fields: Value) {
    let mut event = json!({"id": id, "at": "2026-05-15T12:00:00Z", "kind": "answer", "actor": "deploys",
        "origin": "hook", "card_id": null, "summary": id, "input": {}});
    event.as_object_mut().unwrap().extend(fields.as_object().unwrap().clone());
    let file = machine.home.join(format!("audit-inbox/{id}.json"));
    fs::create_dir_all(file.parent().unwrap()).unwrap();
    fs::write(file.with_extension("draft"), json!({"event": event, "session": session}).to_string()).unwrap();
    fs::rename(file.with_extension("draft"), file).unwrap();
}

fn waiting(machine: &Machine) -> usize {
    fs::read_dir(machine.home.join("audit-inbox")).map_or(0, Iterator::count)
}

fn ids(events: &Value) -> String {
    events.as_array().unwrap().iter().map(|event| event["id"].as_str().unwrap()).collect::<Vec<_>>().join(" ")
}

#[test]
fn what_hooks_leave_is_taken_in_once_and_stays_with_its_card() {
    let machine = Machine::new();
    machine.session("a").turn("First");
    leave(&machine, "one", "a", json!({}));
    machine.cards();
    assert_eq!(waiting(&machine), 0);
    let card = machine.card("a")["id"].clone();
    check(&machine.json(&["audit"]), json!([{"id": "one", "card_id": card, "card_title": "First"}]));

    let server = machine.serve();
    server.edit("a", json!({"type": "rename", "title": "Renamed"}), None).json();
    leave(&machine, "one", "a", json!({"summary": "again"}));
    leave(&machine, "two", "b", json!({}));
    eventually(|| (waiting(&machine) == 0).then_some(()).ok_or("the box is not emptied".to_owned()));
    check(&machine.json(&["audit"]), json!([{"id": "two", "card_id": null}, {"summary": "one"}]));
    machine.session("b").turn("Second");
    let other = server.wait_for_card("b", json!({"title": "Second"}))["id"].clone();
    check(&machine.json(&["audit", "--card", "b"]), json!([{"id": "two", "card_id": other}]));

    server.edit("a", json!({"type": "combine", "other": other}), None).json();
    let both = json!([{"card_id": card, "card_title": "Second"}, {"card_id": card, "card_title": "First"}]);
    check(&machine.json(&["audit", "--card", other.as_str().unwrap()]), both);

    execute(&machine, "CREATE TRIGGER refuse BEFORE INSERT ON audit BEGIN SELECT raise(ABORT, 'no room'); END");
    fs::write(machine.home.join("audit-inbox/torn.json"), "{\"event\": {\"id\": \"thr").unwrap();
    let status = server.wait_for("/api/status", json!({"warnings": [{}]}));
    assert!(status.to_string().contains("no room") && waiting(&machine) == 1, "{status}");
    execute(&machine, "DROP TRIGGER refuse");
    let gap = json!([{"kind": "gap", "input": {"lost": 1, "remains": "{\"event\": {\"id\": \"thr"}}]);
    check(&machine.json(&["audit", "--kind=gap"]), gap);
    check(&server.get("/api/status"), json!({"warnings": []}));
}

#[test]
fn filters_narrow_the_trail_and_exports_are_exact_or_safe() {
    let machine = Machine::new();
    assert_eq!((machine.run(&["audit"]), machine.json(&["audit"])), ("No events.\n".to_owned(), json!([])));
    let input = json!({"command": "echo \"100%\" > C:\\tmp\nrm -r [a]*\u{202e}\0", "note": "ÉTÉ 世界"});
    leave(
        &machine,
        "a",
        "s",
        json!({"at": "2026-05-14T14:59:59.999Z", "kind": "ask", "actor": "Claude", "input": input}),
    );
    leave(&machine, "b", "s", json!({"at": "2026-05-14T15:00:00Z", "summary": " ＝cmd|' /C calc'!A0\u{1b}[2J"}));
    leave(&machine, "c", "s", json!({"at": "2026-05-15T15:00:00Z", "kind": "gate", "input": "x".repeat(600_000)}));
    let in_tokyo = |filters: &[&str]| {
        let output = machine.andon(&["audit", "--json"]).args(filters).env("TZ", "JST-9").output().unwrap();
        ids(&serde_json::from_slice(&output.stdout).unwrap())
    };
    for (filters, expected) in [
        (&["--kind", "Ask, gate"][..], "c a"),
        (&["--kind=ask", "--kind=answer", "--limit=1"], "b"),
        (&["--actor=claude"], "a"),
        (&["--actor=claud"], ""),
        (&["--since=2026-05-15", "--until=2026-05-15"], "b"),
        (&["--until=2026-05-14T15:00Z"], "a"),
        (&["--text", "été 世 \"100%\" c:\\TMP"], "a"),
        (&["--text", "-r [a]*"], "a"),
        (&["--text=e_ho"], ""),
        (&["--text=e%o"], ""),
        (&["--text=é?é"], ""),
        (&["--text=hook"], "c b a"),
    ] {
        assert_eq!(in_tokyo(filters), expected, "{filters:?}");
    }
    for (filters, cause) in [
        (["--kind=asks", "--csv"], "The kinds are ask, answer"),
        (["--since=05/06/26", "--csv"], "is not a time"),
        (["--since=1h", "--until=2h"], "not earlier"),
        (["--card=nothing", "--csv"], "nothing"),
    ] {
        assert!(machine.fail(&[&["audit"], &filters[..]].concat()).contains(cause), "{filters:?}");
    }
    assert!(!machine.run(&["audit"]).contains('\u{1b}'));

    let (json, csv) = (machine.json(&["audit"]), machine.run(&["audit", "--csv"]));
    assert_eq!((&json[2]["input"], json[0]["input"].as_str().unwrap().len()), (&input, 600_000));
    assert!(csv.starts_with("\u{feff}at,kind,actor,origin,card_id,card_title,summary,input,id\r\n"));
    let rows: Vec<_> = csv::Reader::from_reader(csv.as_bytes()).into_records().map(Result::unwrap).collect();
    assert!(rows[0][7].ends_with("has all of it]"));
    assert_eq!(&rows[1][6], "' ＝cmd|' /C calc'!A0\\u001b[2J");
    assert_eq!(serde_json::from_str::<Value>(&rows[2][7]).unwrap(), input);

    let server = machine.serve();
    let export = |query| server.raw(&format!("GET /api/audit/export?{query}"), &[&server.bearer()], "");
    assert_eq!((export("format=json").json(), export("format=csv").body), (json, csv));
    assert_eq!([export("format=csv&kind=x").status, export("format=xls").status], [400, 400]);
}

#[test]
fn pages_of_events_from_one_instant_miss_none_while_more_arrive() {
    let machine = Machine::new();
    let server = machine.serve();
    execute(
        &machine,
        "WITH RECURSIVE numbers (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM numbers WHERE n < 2000)
         INSERT INTO audit (id, at, kind, actor, origin, summary, input) SELECT n, n / 700, 'ask', '', '', '', '{}' FROM numbers",
    );
    let all = (1..=2000).rev().map(|n| n.to_string()).collect::<Vec<_>>().join(" ");
    assert_eq!(ids(&machine.json(&["audit", "--until=today"])), all);
    assert_eq!(ids(&server.get("/api/audit/export?format=json")), all);

    let first = server.get("/api/audit?limit=2");
    leave(&machine, "late", "s", json!({"at": "1970-01-01T00:00:00Z"}));
    assert_eq!(ids(&server.get(&format!("/api/audit?after={}", first["latest"]))["events"]), "late");
    let second = server.get(&format!("/api/audit?limit=2&before={}", first["next"].as_str().unwrap()));
    assert_eq!([ids(&first["events"]), ids(&second["events"])], ["2000 1999", "1998 1997"]);
}

#[test]
fn launches_and_prompts_are_recorded_with_who_was_behind_them() {
    in_the_rig(|rig| {
        andon(&["new", "--title=a", "--permission-mode=default", "--", "first"]);
        let comments = json!([{"path": "a.rs", "line": 3, "text": "Rename it"}]);
        rig.server.post("/api/cards/a/reviews", json!({"summary": "", "comments": comments}), None).json();
        let queued = andon(&["send", "a", "--", "a draft"])["card"]["queue"]["prompts"][1]["id"].clone();
        let release = json!({"op": "release", "prompt": queued, "text": "the last word"});
        rig.server.edit("a", json!({"type": "queue", "edit": release}), None).json();
        assert_eq!(andon(&["audit"]), json!([]));
        rig.kill_server();

        let server = serve(&[("SERVICE_KEY", "not-for-the-trail")]);
        let card = andon(&["start", "a"]);
        request_with("the last word");
        server.wait_for_card("a", json!({"queue": {"prompts": []}}));
        let trail = andon(&["audit", "--card=a"]);
        let session = &card["session_ids"][0];
        let arguments = json!(["--session-id", session, "--name", "a", "--permission-mode", "default", "--", "first "]);
        let review = "Please address these review comments on your changes.\n\na.rs:3\nRename it";
        let expected = json!([
            {"kind": "prompt", "origin": "command line", "input": {"text": "the last word", "edited_from": "API"}},
            {"kind": "prompt", "origin": "API", "input": {"text": review}},
            {"kind": "prompt", "origin": "command line", "input": {"text": "first"}},
            {"kind": "launch", "card_title": "a", "input": {"action": "start", "arguments": arguments, "cwd": card["project"]}},
        ]);
        check(&trail, expected);
        assert!(!trail.to_string().contains("not-for-the-trail"));

        andon(&["stop", "a"]);
        server.post("/api/cards/a/prompts", json!({"text": "once more"}), None).json();
        let resumed = json!({"action": "resume", "arguments": ["--resume", session, "--permission-mode", "default"]});
        let expected = json!([{"origin": "API", "summary": "Sent: once more"}, {"origin": "API", "input": resumed}]);
        check(&andon(&["audit", "--limit=2"]), expected);
    });
}
