use std::fs;
use std::path::Path;
use std::sync::atomic::AtomicBool;

use proptest::prelude::*;
use serde_json::json;

use super::needle::{Needle, find_in};
use super::words::Words;
use super::{Backlog, Index, Matches, Pace, Unit, Wanted};
use crate::board::search::Term;
use crate::claude::transcript::SessionPaths;

fn words(text: &str) -> Vec<String> {
    let (mut words, mut folded) = (Words::new(text), String::new());
    std::iter::from_fn(|| words.next(&mut folded).map(|_| folded.clone())).collect()
}

fn term(text: &str) -> Term {
    Term { text: text.to_owned(), ..Term::default() }
}

#[test]
fn text_is_split_into_folded_words_and_wholes() {
    for (text, expected) in [
        ("src/api/mod_v2.rs:14", "src api mod v2 rs 14"),
        ("parseHTTPConfig()", "parse http config parsehttpconfig"),
        ("base64Encode UTF8 A", "base64 encode base64encode utf8 a"),
        ("Größe café cafe\u{301} ＡＰＩ Łódź", "grosse cafe cafe api lodz"),
        ("在andon中用", "在 andon 中 用"),
        ("ｶﾞガカ", "カ\u{3099} カ\u{3099} カ"),
        ("✓\u{fe0f} => 🚀", ""),
    ] {
        assert_eq!(words(text).join(" "), expected, "{text}");
    }
    assert_eq!(words(&"aB".repeat(100)), ["ab".repeat(32)]);
}

#[test]
fn an_identifier_is_found_whole_in_parts_and_however_it_is_spelled() {
    for (query, text, expected) in [
        ("parse_config", "call parseConfig now", vec!["parseConfig"]),
        ("parseConfig", "parse-config, PARSECONFIG", vec!["parse-config", "PARSECONFIG"]),
        ("github actions", "on GitHub Actions", vec!["GitHub Actions"]),
        ("parse", "parseConfig", vec!["parse"]),
        ("parsecon", "parseConfig", vec!["parseConfig"]),
        ("pa", "parse", vec![]),
        ("据库", "数据库", vec!["据库"]),
        ("か", "が", vec![]),
    ] {
        let found = find_in(text, &[&Needle::new(&term(query)).unwrap()], 100);
        assert_eq!(found.into_iter().map(|(bytes, _)| &text[bytes]).collect::<Vec<_>>(), expected, "{query}");
    }
}

fn write(dir: &Path, session: usize, prompts: &[String]) {
    let row = |text| format!("{}\n", json!({"type": "user", "message": {"content": text}}));
    fs::write(dir.join(format!("{session}.jsonl")), prompts.iter().map(row).collect::<String>()).unwrap();
}

fn wanted(dir: &Path, session: usize) -> Wanted {
    let main = Some(dir.join(format!("{session}.jsonl")));
    let paths = SessionPaths { session: session.to_string(), main, agents: Vec::new(), has_inline_agents: false };
    let unit = Unit::session("local", &paths.session);
    Wanted { unit, paths: Some(paths), labels: Vec::new(), active_at: Default::default() }
}

fn catch_up(index: &Index, dir: &Path, sessions: usize) {
    let mut backlog = Backlog::default();
    backlog.plan(index, (0..sessions).map(|session| wanted(dir, session)).collect(), Some("local"));
    while !backlog.is_empty() {
        backlog.work(index, &Pace { is_wanted_back: &AtomicBool::new(false), yield_to_others: || {} }).unwrap();
    }
}

fn scores(index: &Index, query: &str) -> Vec<(String, f64)> {
    let matches = Matches::find(index, &[term(query)]);
    let mut scores: Vec<_> = matches.units().map(|(_, unit, score)| (unit.id.to_string(), score)).collect();
    scores.sort_by(|a, b| a.0.cmp(&b.0));
    scores
}

fn text(most: usize) -> impl Strategy<Value = String> {
    let pieces = ["git", "Git", "Hub", "hub", "hubs", "github", " ", " ", "_", "库", "é"];
    prop::collection::vec(prop::sample::select(pieces.to_vec()), 1..most).prop_map(|pieces| pieces.concat())
}

#[derive(Debug, Clone)]
enum Event {
    Append(usize, String),
    Replace(usize, String),
    Tidy,
    Reopen,
    LosePiece(usize),
    /// The parts of a merge are still there, as after a kill.
    TidyWithoutDeleting,
}

fn event() -> impl Strategy<Value = Event> {
    prop_oneof![
        12 => (0..3usize, text(12)).prop_map(|(session, text)| Event::Append(session, text)),
        1 => (0..3usize, text(12)).prop_map(|(session, text)| Event::Replace(session, text)),
        1 => Just(Event::Tidy),
        1 => Just(Event::Reopen),
        1 => (0..9usize).prop_map(Event::LosePiece),
        1 => Just(Event::TidyWithoutDeleting),
    ]
}

proptest! {
    #![proptest_config(crate::board::seeded(500))]

    #[test]
    fn any_text_gives_words_that_lie_in_it_and_finds_itself(text in "\\PC{0,40}") {
        let found = Needle::new(&term(&text)).map(|needle| find_in(&text, &[&needle], 0));
        prop_assert!(found.is_none_or(|found| found.iter().any(|(bytes, _)| text.get(bytes.clone()).is_some())));
    }
}

proptest! {
    #![proptest_config(crate::board::seeded(12))]

    #[test]
    fn an_index_that_grew_and_was_damaged_ranks_like_a_new_one(
        events in prop::collection::vec(event(), 20..40),
        queries in prop::collection::vec(text(4), 12),
    ) {
        let scratch = tempfile::tempdir().unwrap();
        let (dir, folder) = (scratch.path(), scratch.path().join("grown"));
        let (mut index, mut sessions) = (Index::open(folder.clone()).unwrap(), [vec![], vec![], vec![]]);
        let pieces = || -> Vec<_> { fs::read_dir(&folder).unwrap().map(|entry| entry.unwrap().path()).collect() };
        for event in events {
            match event {
                Event::Append(session, text) => sessions[session].push(text),
                Event::Replace(session, text) => sessions[session] = vec![text],
                Event::Tidy => index.tidy().unwrap(),
                Event::Reopen => index = Index::open(folder.clone()).unwrap(),
                Event::LosePiece(number) => {
                    pieces().iter().skip(number).take(1).for_each(|piece| fs::write(piece, "x").unwrap());
                    index.discard_damaged();
                }
                Event::TidyWithoutDeleting => {
                    let before: Vec<_> = pieces().into_iter().map(|path| (fs::read(&path).unwrap(), path)).collect();
                    index.tidy().unwrap();
                    before.into_iter().for_each(|(bytes, path)| fs::write(path, bytes).unwrap());
                    index = Index::open(folder.clone()).unwrap();
                }
            }
            sessions.iter().enumerate().for_each(|(session, prompts)| write(dir, session, prompts));
            catch_up(&index, dir, 3);
        }
        let fresh = Index::open(dir.join("fresh")).unwrap();
        catch_up(&fresh, dir, 3);
        for (query, needle) in queries.iter().filter_map(|query| Some((query, Needle::new(&term(query))?))) {
            let has_it = |session: &usize| sessions[*session].iter().any(|text| !find_in(text, &[&needle], 0).is_empty());
            let found = scores(&index, query);
            let expected: Vec<_> = (0..3).filter(has_it).map(|session| session.to_string()).collect();
            prop_assert_eq!(found.iter().map(|(id, _)| id.clone()).collect::<Vec<_>>(), expected, "{}", query);
            prop_assert_eq!(found, scores(&fresh, query));
        }
    }
}

#[test]
fn an_erased_session_leaves_no_word_in_any_piece_and_is_not_read_again() {
    let scratch = tempfile::tempdir().unwrap();
    let (dir, folder) = (scratch.path(), scratch.path().join("index"));
    let index = Index::open(folder.clone()).unwrap();
    write(dir, 1, &["innocent".to_owned()]);
    for secret in ["earlier canary", "canary in a file that replaced it"] {
        write(dir, 0, &[secret.to_owned()]);
        catch_up(&index, dir, 2);
    }
    index.erase(&[Unit::session("local", "0")]).unwrap();
    catch_up(&index, dir, 2);

    let reopened = Index::open(folder).unwrap();
    let mut terms = Vec::new();
    for listed in &reopened.catalog().pieces {
        let piece = listed.piece.open().unwrap();
        let mut stream = piece.postings.terms().stream().unwrap();
        while stream.advance() {
            terms.push(String::from_utf8(stream.key().to_vec()).unwrap());
        }
    }
    assert_eq!(terms, ["innocent"]);
}
