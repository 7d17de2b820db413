//! Properties of the readers, over generated and damaged transcripts.

use std::collections::BTreeMap;
use std::fs;
use std::io::Write;
use std::path::Path;
use std::time::{Duration, Instant};

use proptest::prelude::*;
use serde_json::Value;

use super::ledger::Ledger;
use super::{Memory, Pulse, Scanner};
use crate::board::Time;
use crate::board::observed::Session;
use crate::board::usage::{Quarter, Tally, Tariff};
use crate::claude::problems::Problems;
use crate::claude::transcript::{Charge, Conversation, Position, SessionPaths, Usage};
use crate::claude::{jobs, live, roster};

const PATH: &str = "projects/p/s.jsonl";

fn sample(path: &str) -> String {
    fs::read_to_string(Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/captured").join(path)).unwrap()
}

fn transcript() -> String {
    sample("2.1.142/projects/-home-dev-project/1c030735-42ef-4cf9-9fe9-b88a575f850d.jsonl")
}

/// Appends each piece, and reads it with a scanner that has been through the cache.
fn scan(root: &Path, pieces: &[&[u8]]) -> Option<Session> {
    fs::create_dir_all(root.join("projects/p")).unwrap();
    let (mut memory, mut session) = (Memory::default(), None);
    for piece in pieces {
        fs::File::options().create(true).append(true).open(root.join(PATH)).unwrap().write_all(piece).unwrap();
        let mut scanner = Scanner::new(root.to_owned(), memory, Pulse::default(), false);
        session = scanner.step(Instant::now() + Duration::from_hours(1), None).observation.sessions.changed.pop();
        memory = postcard::from_bytes(&postcard::to_stdvec(scanner.memory().unwrap()).unwrap()).unwrap();
    }
    session
}

fn scan_anew(pieces: &[&[u8]]) -> Option<Session> {
    scan(tempfile::tempdir().unwrap().path(), pieces)
}

/// Replaces one value, found by following `route` down from the top.
fn plant(value: &mut Value, route: &[prop::sample::Index], stranger: Value) {
    let mut children: Vec<&mut Value> = match value {
        Value::Object(fields) => fields.values_mut().collect(),
        Value::Array(items) => items.iter_mut().collect(),
        _ => Vec::new(),
    };
    match route.split_first().filter(|_| !children.is_empty()) {
        Some((step, rest)) => plant(children.swap_remove(step.index(children.len())), rest, stranger),
        None => *value = stranger,
    }
}

fn stranger() -> impl Strategy<Value = (Vec<prop::sample::Index>, Value)> {
    let values = ["null", "true", "-1", "1e300", "\"\"", "\"text\"", "[]", "[[1]]", "{}", "{\"a\":{}}"];
    let value = prop::sample::select(values.to_vec()).prop_map(|json| serde_json::from_str(json).unwrap());
    (prop::collection::vec(any::<prop::sample::Index>(), 1..5), value)
}

#[test]
fn a_scan_that_is_out_of_time_reports_the_newest_session_first_and_the_rest_later() {
    let root = tempfile::tempdir().unwrap();
    fs::create_dir_all(root.path().join("projects/p")).unwrap();
    for (name, age) in [("old", 300), ("new", 100), ("middle", 200)] {
        let mut file = fs::File::create(root.path().join(format!("projects/p/{name}.jsonl"))).unwrap();
        file.write_all(transcript().replace("msg_", name).as_bytes()).unwrap();
        file.set_modified(std::time::SystemTime::now() - Duration::from_secs(age)).unwrap();
    }
    let mut scanner = Scanner::new(root.path().to_owned(), Memory::default(), Pulse::default(), false);
    for (name, left) in [("new", true), ("middle", true), ("old", false)] {
        let seen = scanner.step(Instant::now(), None).observation;
        assert_eq!(seen.sessions.changed.iter().map(|session| &session.id).collect::<Vec<_>>(), [name]);
        assert_eq!(
            (seen.complete, scanner.progress().is_some_and(|(read, all)| 0 < read && read < all)),
            (!left, left)
        );
    }
}

#[test]
fn a_subagent_whose_transcript_is_deleted_no_longer_runs() {
    let root = tempfile::tempdir().unwrap();
    let agent = root.path().join("projects/p/s/subagents/agent-a.jsonl");
    fs::create_dir_all(agent.parent().unwrap()).unwrap();
    for path in [&root.path().join(PATH), &agent] {
        fs::write(path, r#"{"type":"user","timestamp":5,"message":{"content":"Go"}}"#).unwrap();
    }
    let mut scanner = Scanner::new(root.path().to_owned(), Memory::default(), Pulse::default(), false);
    let mut running_and_listed = || {
        scanner.look_at_everything();
        let step = scanner.step(Instant::now() + Duration::from_hours(1), None);
        Some((step.observation.sessions.changed.first()?.subagents.len(), step.paths.first()?.agents.len()))
    };
    assert_eq!(running_and_listed(), Some((1, 1)));
    fs::remove_file(&agent).unwrap();
    assert_eq!(running_and_listed(), Some((0, 0)));
    assert_eq!(running_and_listed(), None);
}

#[test]
fn large_tool_details_are_skipped_without_losing_the_fields_after_them() {
    let details = format!(
        r#"{{"text":"{}","file":{{"a":{{}},"cwd":"/inner"}},"timestamp":"2001-01-01T00:00:00Z"}}"#,
        "x".repeat(9000)
    );
    let row = |rest: &str| format!(r#"{{"type":"user","message":{{"content":"Go"}},"toolUseResult":{details}{rest}"#);
    let whole =
        row(r#","timestamp":"2026-01-01T00:00:00Z","decision":{"by":"rule"},"uuid":"u","cwd":"/outer"}"#) + "\n";
    let cut_short = row("") + "\n";
    let session = scan_anew(&[cut_short.as_bytes(), whole.as_bytes()]).unwrap();
    assert_eq!((session.dir.as_deref(), session.started_at), (Some("/outer"), Time::parse("2026-01-01T00:00:00Z")));
}

proptest! {
    #![proptest_config(crate::board::seeded(48))]

    #[test]
    fn a_transcript_reads_the_same_wherever_its_writes_are_cut(cuts in prop::collection::vec(any::<prop::sample::Index>(), 1..5)) {
        let whole = transcript().into_bytes();
        let mut cuts: Vec<usize> = cuts.iter().map(|cut| cut.index(whole.len())).chain([0, whole.len()]).collect();
        cuts.sort_unstable();
        let pieces: Vec<&[u8]> = cuts.windows(2).map(|pair| &whole[pair[0]..pair[1]]).collect();
        prop_assert_eq!(scan_anew(&pieces), scan_anew(&[&whole]));
    }

    #[test]
    fn a_line_of_rubbish_costs_nothing_else(rubbish in prop::collection::vec(any::<u8>(), 0..200), at in any::<prop::sample::Index>()) {
        let whole = transcript();
        let mut lines: Vec<&[u8]> = whole.lines().map(str::as_bytes).collect();
        lines.insert(at.index(lines.len()), &rubbish);
        prop_assert_eq!(scan_anew(&[&lines.join(&b'\n')]), scan_anew(&[whole.as_bytes()]));
    }

    #[test]
    fn a_value_of_any_type_in_any_field_costs_at_most_its_row((route, value) in stranger(), at in any::<prop::sample::Index>()) {
        let mut rows: Vec<Value> = transcript().lines().map(|line| serde_json::from_str(line).unwrap()).collect();
        let at = at.index(rows.len());
        plant(&mut rows[at], &route, value);
        let (root, text) = (tempfile::tempdir().unwrap(), rows.iter().map(|row| format!("{row}\n")).collect::<String>());
        // The whole file has 510 output tokens, and its largest message 87.
        prop_assert!(scan(root.path(), &[text.as_bytes()]).unwrap().tokens.output >= 510 - 87);
        let paths = SessionPaths { session: "s".into(), main: Some(root.path().join(PATH)), agents: Vec::new(), has_inline_agents: false };
        prop_assert!(Conversation::new(&[paths], None).unwrap().page(Position::End, 1000, true).unwrap().entries.len() > 30);
    }

    #[test]
    fn a_value_of_any_type_leaves_the_rest_of_a_small_file((route, value) in stranger()) {
        let planted = |path| {
            let mut file = serde_json::from_str(&sample(path)).unwrap();
            plant(&mut file, &route, value.clone());
            file.to_string()
        };
        let (path, problems) = (Path::new("358.json"), &mut Problems::default());
        let job = jobs::parse_state(path, &planted("2.1.358/jobs/adb46fb8/state.json"), problems).unwrap();
        prop_assert!(job.name.as_deref() == Some("done") || job.pull_requests.len() == 1);
        prop_assert!(roster::parse(path, &planted("2.1.358/daemon/roster.json"), problems).is_some());
        let file = planted("2.1.358/sessions/358.json");
        let names_its_session = file.contains("\"sessionId\":\"fabe");
        prop_assert!(live::parse(path, &file, problems).is_some() || !names_its_session);
    }

    #[test]
    fn each_message_counts_once_at_its_largest_for_its_oldest_holder(
        batches in prop::collection::vec((0..4_usize, prop::collection::vec((0..12_u64, 0..99_u32, 0..3_i64, any::<bool>()), 0..5)), 0..16),
    ) {
        let (mut ledger, mut messages) = (Ledger::default(), BTreeMap::new());
        let charge = |message: u64, count: u32, hour: i64, fast| Charge {
            counts: [1, count, count, 0, count / 2, count % 3],
            tariff: Tariff { model: format!("model {}", message % 3).into(), fast, ..Tariff::default() },
            quarter: Quarter::of(Time::from_millis(hour * 3_600_000)),
        };
        for (session, rows) in batches {
            let usages: Vec<Usage> =
                rows.iter().map(|&(message, count, hour, fast)| Usage { message, charge: charge(message, count, hour, fast), copied: false }).collect();
            ledger.record(&session.to_string(), Some(Time::from_millis(session as i64)), &usages);
            ledger = postcard::from_bytes(&postcard::to_stdvec(&ledger).unwrap()).unwrap();
            rows.into_iter().for_each(|row| messages.entry(row.0).or_insert_with(Vec::new).push((session, row)));
        }
        for session in 0..4 {
            let mut expected = Tally::default();
            for (message, rows) in messages.iter().filter(|(_, rows)| rows.iter().map(|row| row.0).min() == Some(session)) {
                let rows = || rows.iter().map(|(_, row)| *row);
                let (count, hour) = (rows().map(|row| row.1).max().unwrap(), rows().map(|row| row.2).min().unwrap());
                let mut whole = charge(*message, count, hour, rows().any(|row| row.3));
                whole.counts[5] = rows().map(|row| row.1 % 3).max().unwrap();
                let sum = expected.at(&whole.tariff, whole.quarter);
                *sum = sum.plus(whole.amounts());
            }
            prop_assert_eq!(ledger.statement(&session.to_string()).0, expected.pack());
        }
    }
}
