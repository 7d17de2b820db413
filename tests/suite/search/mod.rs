//! Search.

mod commands;
mod filters;
mod places;
mod reference;
mod scores;
mod upkeep;
mod words;

use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value, json};

use crate::support::{Machine, Server, Session, eventually};

const DAY: i64 = 86_400;

/// A server that has indexed all there is.
fn serve(machine: &Machine) -> Server {
    let server = machine.serve();
    catch_up(&server);
    server
}

fn catch_up(server: &Server) -> Value {
    server.post("/api/index", json!({}), None).json();
    server.wait_for("/api/index", json!({"ready": true}))
}

fn address(query: &str) -> String {
    format!("/api/search?limit=200&q={}", utf8_percent_encode(query, NON_ALPHANUMERIC))
}

#[track_caller]
fn search(server: &Server, query: &str) -> Value {
    server.get(&address(query))
}

/// Best first. A card with no session goes by its title.
fn names(results: &Value) -> Vec<&str> {
    let results = results.as_array().unwrap().iter();
    results.map(|result| result["session_id"].as_str().or(result["title"].as_str()).unwrap()).collect()
}

fn sorted_names(results: &Value) -> String {
    let mut names = names(results);
    names.sort_unstable();
    names.join(" ")
}

/// Each case is a query, and the names of all that it finds, in alphabetical order.
#[track_caller]
fn finds(server: &Server, cases: &[(&str, &str)]) {
    let found = cases.iter().map(|(query, expected)| (query, sorted_names(&search(server, query)), expected));
    let wrong: Vec<_> = found.filter(|(_, found, expected)| found != *expected).collect();
    assert!(wrong.is_empty(), "query, found, expected: {wrong:#?}");
}

/// The same, once the server has noticed a change by itself.
#[track_caller]
fn comes_to_find(server: &Server, cases: &[(&str, &str)]) {
    eventually(|| {
        cases.iter().try_for_each(|(query, expected)| {
            let found = sorted_names(&search(server, query));
            if found == *expected { Ok(()) } else { Err(format!("{query} finds “{found}”, not “{expected}”")) }
        })
    });
}

fn title<'a>(session: &'a Session, text: &str) -> &'a Session {
    session.record(json!({"type": "custom-title", "customTitle": text, "sessionId": session.id}))
}

fn think<'a>(session: &'a Session, text: &str) -> &'a Session {
    session.message("thought", json!({"type": "thinking", "thinking": text, "signature": "sealed"}), Value::Null, 1)
}
