use serde_json::{Value, json};

use super::{OPUS, spend_with};
use crate::support::Machine;

/// Each message's output is a power of two, so a sum shows which of them it holds.
fn with_messages_at(times: &[&str]) -> Machine {
    let machine = Machine::new();
    let session = machine.session("s");
    session.prompt("Go");
    for (number, at) in times.iter().enumerate() {
        spend_with(&session, at, OPUS, json!({"output_tokens": 1 << number}), json!({"timestamp": at}));
    }
    machine
}

fn outputs(rows: &Value) -> Value {
    let by_day =
        rows.as_array().unwrap().iter().map(|row| (row["key"].as_str().unwrap(), row["tokens"]["output"].clone()));
    by_day.collect()
}

fn days(machine: &Machine, zone: &str, range: &[&str]) -> Value {
    let output = machine.andon(&["usage", "--by", "day", "--json"]).args(range).env("TZ", zone).output().unwrap();
    assert!(output.status.success(), "{output:?}");
    outputs(&serde_json::from_slice(&output.stdout).unwrap())
}

#[test]
fn a_day_is_the_persons_own_even_when_the_server_has_another_zone() {
    let machine = with_messages_at(&["2026-05-14T18:14:59Z", "2026-05-14T18:15:00Z", "2026-05-14T18:30:00Z"]);
    assert_eq!(days(&machine, "UTC0", &[]), json!({"2026-05-14": 7}));
    assert_eq!(days(&machine, "IST-5:30", &[]), json!({"2026-05-14": 3, "2026-05-15": 4}));

    let server = machine.serve();
    let in_nepal = json!({"2026-05-14": 1, "2026-05-15": 6});
    assert_eq!(days(&machine, "NPT-5:45", &[]), in_nepal);
    assert_eq!(outputs(&server.get("/api/usage?time_zone=Nowhere/Known&utc_offset=345")["by_day"]), in_nepal);
    assert_eq!(server.raw("GET /api/usage?time_zone=Nowhere/Known", &[&server.bearer()], "").status, 400);
}

#[test]
fn the_day_on_which_the_clocks_go_back_has_25_hours() {
    let times = ["2026-11-01T06:59:59Z", "2026-11-01T07:00:00Z", "2026-11-02T07:59:59Z", "2026-11-02T08:00:00Z"];
    let (machine, zone) = (with_messages_at(&times), "PST8PDT,M3.2.0,M11.1.0");
    assert_eq!(days(&machine, zone, &[]), json!({"2026-10-31": 1, "2026-11-01": 6, "2026-11-02": 8}));
    assert_eq!(days(&machine, zone, &["--since", "2026-11-01", "--until", "2026-11-01"]), json!({"2026-11-01": 6}));

    assert_eq!(machine.run(&["usage", "--until", "2020-01-01"]), "No usage.\n");
    assert!(machine.fail(&["usage", "--since", "soon"]).contains("is not a time"));
    assert!(machine.fail(&["usage", "--since", "today", "--until", "2020-01-01"]).contains("ends before it begins"));
}
