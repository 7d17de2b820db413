//! `kill -9` in the middle of writes. `ANDON_KILL_ROUNDS` sets how often.

use std::collections::BTreeSet;
use std::net::TcpStream;
use std::sync::Mutex;

use serde_json::{Value, json};

use crate::hub::stage::Hub;
use crate::support::{Machine, Response, Server, eventually};

fn rounds() -> usize {
    std::env::var("ANDON_KILL_ROUNDS").map_or(12, |rounds| rounds.parse().unwrap())
}

/// A route, and the body that writes a given word there.
type Write<'a> = (&'a str, &'a (dyn Fn(&str) -> Value + Sync));

/// Kills the server once it has acknowledged so many writes. Gives their words, and each writer's unanswered one.
fn write_until_killed(mut server: Server, writes: &[Write], round: usize) -> (Vec<String>, Vec<String>) {
    let (acknowledged, address, bearer) = (Mutex::new(Vec::new()), server.address.clone(), server.bearer());
    let writer = |index: usize, (path, body): &Write| {
        let is_unanswered = |word: &String| {
            let headers = [&bearer, "Content-Type: application/json", &format!("Idempotency-Key: {word}")];
            let (request, body) = (format!("POST {path}"), body(word).to_string());
            let stream = TcpStream::connect(&address).ok();
            let Some(response) = stream.and_then(|to| Response::if_any(to, &address, &request, &headers, &body)) else {
                return true;
            };
            assert_eq!(response.status, 200, "{path}: {}", response.body);
            acknowledged.lock().unwrap().push(word.clone());
            false
        };
        (0..).map(|number| format!("w{index}r{round}n{number}")).find(is_unanswered).unwrap()
    };
    let unanswered = std::thread::scope(|scope| {
        let writer = &writer;
        let writers: Vec<_> =
            writes.iter().enumerate().map(|(index, it)| scope.spawn(move || writer(index, it))).collect();
        let is_due = || acknowledged.lock().unwrap().len() > round * 7 % 11;
        while !is_due() && !writers.iter().any(|writer| writer.is_finished()) {
            std::thread::yield_now();
        }
        server.process.kill();
        writers.into_iter().map(|writer| writer.join().unwrap()).collect()
    });
    (acknowledged.into_inner().unwrap(), unanswered)
}

#[track_caller]
fn holds_each_once(stored: Vec<&Value>, acknowledged: &[String]) {
    let words: BTreeSet<&str> = stored.iter().map(|word| word.as_str().unwrap()).collect();
    assert_eq!(words.len(), stored.len(), "something was stored twice: {stored:?}");
    let lost: Vec<_> = acknowledged.iter().filter(|word| !words.contains(word.as_str())).collect();
    assert!(lost.is_empty(), "acknowledged, and lost: {lost:?}");
}

fn each<'a>(list: &'a Value, field: &'a str) -> impl Iterator<Item = &'a Value> {
    list.as_array().unwrap().iter().map(move |item| &item[field])
}

#[test]
fn a_machine_keeps_every_task_prompt_and_gate_that_it_acknowledged() {
    let machine = Machine::new();
    let (project, session) = (machine.repository("shop"), machine.session("s"));
    let task = |word: &str| json!({"project": project, "title": word, "task": {"prompt": word}});
    let (prompt, gate) = (|word: &str| json!({"text": word}), |word: &str| json!({"name": word, "commands": [word]}));
    let (mut server, mut acknowledged) = (machine.serve(), Vec::new());
    for round in 0..rounds() {
        let holder = format!("holder{round}");
        server.post("/api/cards", task(&holder), None).json();
        let queue = format!("/api/cards/{holder}/prompts");
        let writes: [Write; 3] = [("/api/cards", &task), (&queue, &prompt), ("/api/gates", &gate)];
        session.turn(&format!("Turn number{round}"));
        let (words, unanswered) = write_until_killed(server, &writes, round);
        acknowledged.extend(words);

        server = machine.serve();
        for ((path, body), word) in writes[..2].iter().zip(unanswered) {
            server.post(path, body(&word), Some(&word)).json();
            acknowledged.push(word);
        }
        let (cards, gates) = (server.get("/api/cards?all=true"), server.get("/api/gates"));
        let prompts = each(&cards, "queue").flat_map(|queue| each(&queue["prompts"], "text"));
        holds_each_once(each(&cards, "title").chain(prompts).chain(each(&gates, "name")).collect(), &acknowledged);
        for name in each(&gates, "name").map(|name| name.as_str().unwrap()) {
            server.raw(&format!("DELETE /api/gates/{name}"), &[&server.bearer()], "");
        }
        acknowledged.retain(|word| !word.starts_with("w2"));
    }

    server.wait_for_card("s", json!({"tokens": {"output": 10 * rounds()}}));
    for round in 0..rounds() {
        server.wait_for(&format!("/api/search?q=%22number{round}%22"), json!([{"session_id": "s"}]));
    }
    machine.run(&["history", "--sync"]);
    let conversation = machine.run(&["transcript", "s"]);
    std::fs::remove_file(&session.path).unwrap();
    server.wait_for_card("s", json!({"kept": true}));
    assert_eq!(machine.run(&["transcript", "s"]), conversation);
    eventually(|| Some(server.get("/api/status")["warnings"].to_string()).filter(|it| it != "[]").map_or(Ok(()), Err));
}

#[test]
fn a_hub_keeps_every_task_and_comment_that_it_acknowledged() {
    let host = Machine::new();
    let task = |word: &str| json!({"project": "github.com/example/shop", "title": word, "task": {"prompt": word}});
    let comment = |word: &str| json!({"text": word});
    let (mut hub, mut acknowledged) = (Hub::serve(&host, &[]), Vec::new());
    let mut threads = Vec::new();
    for round in 0..rounds() {
        let holder = hub.post("/api/cards", task(&format!("holder{round}")), None).json();
        threads.push(format!("/api/team/cards/{}/comments", holder["id"].as_str().unwrap()));
        let writes: [Write; 2] = [("/api/cards", &task), (&threads[round], &comment)];
        let (words, unanswered) = write_until_killed(hub, &writes, round);
        acknowledged.extend(words);

        hub = Hub::serve(&host, &[]);
        for ((path, body), word) in writes.iter().zip(unanswered) {
            hub.post(path, body(&word), Some(&word)).json();
            acknowledged.push(word);
        }
    }
    let (cards, comments) = (hub.get("/api/cards?all=true"), Vec::from_iter(threads.iter().map(|path| hub.get(path))));
    let stored = each(&cards, "title").chain(comments.iter().flat_map(|thread| each(thread, "text")));
    holds_each_once(stored.collect(), &acknowledged);
}
