//! Scores the rule on whole conversations. `docs/titles.md` reports these figures.

use serde_json::json;

use super::titles_of;
use crate::support::{Machine, Session, repository};

const PAUSE_SECONDS: i64 = 3 * 3600;

#[derive(Debug, Default)]
struct Score<'a> {
    /// How many keep their subject, and how many change it.
    conversations: (usize, usize),
    /// The last title does not name the last subject.
    misses: Vec<&'a str>,
    /// Some title after the first names no labelled subject.
    needless: Vec<&'a str>,
}

fn write(session: Session, script: &str) {
    let mut age = script.matches("\npause").count() as i64 * PAUSE_SECONDS;
    for line in script.lines().filter(|line| !line.is_empty()) {
        let (kind, text) = line.split_once(' ').unwrap_or((line, ""));
        let (session, text) = (session.clone().aged(age), text.replace("\\n", "\n"));
        let todos: Vec<_> = text.split(" | ").map(|task| json!({"content": task, "status": "pending"})).collect();
        match kind {
            ">" => _ = session.turn(&text),
            "<" => _ = session.reply(&text),
            "plan" => _ = session.call("ExitPlanMode", json!({"plan": text})),
            "tasks" => _ = session.call("TodoWrite", json!({"todos": todos})),
            "pr" => _ = session.pull_request("example/shop", 1),
            "pause" => age -= PAUSE_SECONDS,
            _ => panic!("unknown line: {line}"),
        }
    }
}

fn score(set: &str) -> Score<'_> {
    let machine = Machine::new();
    let conversations: Vec<_> = set.split("\n= ").skip(1).map(|text| text.split_once('\n').unwrap()).collect();
    for (number, (_, script)) in conversations.iter().enumerate() {
        write(machine.session(&format!("s{number}")), script);
    }
    let (server, mut score) = (machine.serve(), Score::default());
    for (number, (label, _)) in conversations.iter().enumerate() {
        let (name, words) = label.split_once(" -> ").unwrap_or((label, ""));
        let words: Vec<String> = words.split_terminator(", ").map(str::to_lowercase).collect();
        let titles = titles_of(&server, &format!("s{number}"));
        println!("{name}: {titles:?}");
        let names = |title: &String, word: &String| title.to_lowercase().contains(word.as_str());
        *(if words.is_empty() { &mut score.conversations.0 } else { &mut score.conversations.1 }) += 1;
        if words.last().is_some_and(|word| titles.len() == 1 || !names(titles.last().unwrap(), word)) {
            score.misses.push(name);
        }
        if titles[1..].iter().any(|title| !words.iter().any(|word| names(title, word))) {
            score.needless.push(name);
        }
    }
    score
}

#[test]
fn both_sets_score_as_the_docs_say() {
    let read = |path: &str| std::fs::read_to_string(repository().join(path)).unwrap();
    let page = read("docs/titles.md");
    for name in ["development", "held-out"] {
        let set = read(&format!("tests/suite/titles/{name}.txt"));
        let score = score(&set);
        let (conversations, changing) = (score.conversations.0 + score.conversations.1, score.conversations.1);
        let figures = format!("| {conversations} | {changing} | {} | {} |", score.misses.len(), score.needless.len());
        let row = page.lines().find(|line| line.contains(&format!("/{name}.txt)")));
        assert!(row.is_some_and(|row| row.ends_with(&figures)), "{name}: {figures} {score:?}");
    }
}
