//! Ranking: against the plain formula, and against a generated history's needles.

use std::collections::BTreeMap;

use proptest::prelude::*;
use proptest::strategy::ValueTree;
use proptest::test_runner::TestRunner;
use serde_json::json;

use super::reference::{self, OTHER, PROMPT, REPLY, TITLE, Term, Unit};
use super::{DAY, catch_up, comes_to_find, names, search, serve, think, title};
use crate::corpus;
use crate::support::{Machine, Server, Session};

const WORDS: &str = "the a to db test tests testing parse parser config configure parse_config parse-config parseConfig \
    parseHttpConfig parseconfig http api src/api/mod.rs mod.rs café Cafe cafétéria RÉSUMÉ 数据库 数据 库存 エラー ошибка 404 4040 utf8 \
    retry deadlock migration";
const GAPS: [&str; 6] = [" ", " ", " ", ", ", ".\n", " (\""];
const AGES_IN_DAYS: [i64; 6] = [0, 1, 7, 20, 31, 200];

/// Writes sessions, and tells the reference what is in them.
struct History {
    dice: TestRunner,
    units: BTreeMap<String, Unit>,
}

impl History {
    fn below(&mut self, limit: usize) -> usize {
        (0..limit).new_tree(&mut self.dice).unwrap().current()
    }

    /// Early words are the more common.
    fn word(&mut self) -> &'static str {
        let words: Vec<&str> = WORDS.split(' ').collect();
        words[self.below(words.len()).min(self.below(words.len()))]
    }

    fn unit(&mut self, name: &str) -> &mut Unit {
        self.units.entry(name.to_owned()).or_default()
    }

    fn words(&mut self, at_most: usize) -> String {
        let count = 1 + self.below(at_most);
        (0..count).flat_map(|_| [self.word(), GAPS[self.below(GAPS.len())]]).collect()
    }

    fn text(&mut self, name: &str, weight: f64, most_words: usize) -> String {
        let text = self.words(most_words);
        self.unit(name).add(weight, &text);
        text
    }

    fn turn(&mut self, session: &Session, prompt_weight: f64) {
        let id = &session.id;
        think(session.prompt(&self.text(id, prompt_weight, 6)), &self.text(id, OTHER, 6));
        for _ in 0..self.below(3) {
            let (command, path) = (self.words(4), self.words(2));
            self.unit(id).add(OTHER, &format!("{command} 404 {path}"));
            let input = json!({"command": command, "config": [{"test": 404}], "file_path": path});
            let output = self.text(id, OTHER, 25);
            session.call("Bash", input).result("Bash", &output, json!({"stdout": output}));
        }
        session.reply(&self.text(id, REPLY, 8));
    }

    /// A title that a person gave stays as it is, whatever the prompts say.
    fn session(&mut self, machine: &Machine, number: usize) {
        let (id, age) = (format!("s{number}"), AGES_IN_DAYS[number % AGES_IN_DAYS.len()]);
        let session = machine.session_in(&id, format!("/work-tree/p{}", number % 2)).aged(age * DAY);
        let name = format!("Work {number} {}", self.word());
        self.unit(&id).add(TITLE, &name);
        self.unit(&id).age_in_days = age as f64;
        title(&session, &name);
        if number.is_multiple_of(3) {
            session.record(json!({"type": "ai-title", "aiTitle": self.text(&id, TITLE, 3)}));
        }
        if number.is_multiple_of(4) {
            self.turn(&session.subagent("a1"), OTHER);
        }
        for _ in 0..=self.below(4) {
            self.turn(&session, PROMPT);
        }
    }

    fn compare(&mut self, server: &Server) {
        use Term::{Plain, Quoted, Without};
        let singles = WORDS.split(' ').flat_map(|word| [vec![Plain(word)], vec![Quoted(word)]]);
        let parts = ["tes", "par", "parseh", "caf", "parse_con", "src/ap", "库", "work"].map(|part| vec![Plain(part)]);
        let phrases = ["the the", "to test", "test parse", "config the"].map(|phrase| vec![Quoted(phrase)]);
        let mixed = (0..20).flat_map(|_| {
            let (first, second) = (self.word(), self.word());
            [vec![Plain(first), Quoted(second)], vec![Plain(first), Without(second)]]
        });
        let mut compared = 0;
        for terms in singles.chain(parts).chain(phrases).chain(mixed).collect::<Vec<_>>() {
            let spelled = terms.iter().map(|term| match term {
                Plain(text) => (*text).to_owned(),
                Quoted(text) => format!("\"{text}\""),
                Without(text) => format!("-{text}"),
            });
            compared += agree(server, &spelled.collect::<Vec<_>>().join(" "), &reference::scores(&self.units, &terms));
        }
        assert!(compared > 1000, "only {compared} scores were compared");

        let mut of_project = reference::scores(&self.units, &[Plain("retry")]);
        of_project.retain(|name, _| name.ends_with(['1', '3', '5', '7', '9']));
        assert!(agree(server, "retry project:work-tree/p1", &of_project) > 0);
    }
}

/// Returns how many scores that was.
fn agree(server: &Server, query: &str, expected: &BTreeMap<&str, f64>) -> usize {
    let results = search(server, query);
    let scores: Vec<f64> = results.as_array().unwrap().iter().map(|result| result["score"].as_f64().unwrap()).collect();
    assert!(scores.is_sorted_by(|a, b| a >= b), "{query}: {scores:?}");
    let found: BTreeMap<&str, f64> = names(&results).into_iter().zip(scores).collect();
    // Sessions age while the test runs: by this much in a quarter of an hour.
    let is_close = |(found, expected): (&f64, &f64)| (found / expected - 1.0).abs() < 0.0005;
    assert!(
        found.keys().eq(expected.keys()) && found.values().zip(expected.values()).all(is_close),
        "{query}\nexpected {expected:?}\nbut got  {found:?}"
    );
    found.len()
}

#[test]
fn scores_equal_the_plain_formula_however_the_index_came_about() {
    let machine = Machine::new();
    let mut history = History { dice: TestRunner::deterministic(), units: BTreeMap::new() };
    (0..18).for_each(|number| history.session(&machine, number));
    let (project, prompt) = (machine.repository("shop"), history.text("Planned parser", PROMPT, 9));
    machine.run(&["new", "--project", project.to_str().unwrap(), "--title", "Planned parser", "--", &prompt]);
    history.unit("Planned parser").add(TITLE, "Planned parser");
    let server = serve(&machine);
    history.compare(&server);

    (18..22).for_each(|number| history.session(&machine, number));
    for number in [1, 4, 5, 18, 19, 20, 21] {
        let session = machine.session_in(&format!("s{number}"), format!("/work-tree/p{}", number % 2));
        history.turn(&session, PROMPT);
        session.reply("finis");
        history.unit(&session.id).add(REPLY, "finis");
        history.unit(&session.id).age_in_days = 0.0;
    }
    comes_to_find(&server, &[("finis after:1h", "s1 s18 s19 s20 s21 s4 s5")]);
    catch_up(&server);
    history.compare(&server);

    drop(server);
    history.compare(&serve(&machine));
}

#[test]
fn every_needle_of_a_generated_history_is_the_first_result() {
    let machine = Machine::new();
    let Some(truth) = corpus::generate(&machine, &["--sessions=40", "--megabytes=5", "--jobs=4"]) else { return };
    let server = serve(&machine);
    let needles = truth["needles"].as_array().unwrap();
    assert_eq!(needles.len(), 25);
    for needle in needles {
        let word = needle["word"].as_str().unwrap();
        let first = &search(&server, word)[0];
        assert_eq!(first["session_id"], needle["session"], "{needle}");
        assert!(first["snippets"][0].as_str().unwrap().contains(word), "{needle}: {first}");
    }
}
