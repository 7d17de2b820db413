//! Servers that are started at the same moment.

use std::fs;

use serde_json::Value;

use crate::support::client::Client;
use crate::support::{Machine, eventually};

/// Gives the one that goes on, and the others once they have ended.
fn race(machine: &Machine, arguments: &[&str], file: &str) -> (Client, Vec<Client>) {
    let mut rivals: Vec<Client> = (0..6).map(|_| Client::start(machine.andon(arguments))).collect();
    let winner = eventually(|| {
        let running: Vec<usize> = (0..6).filter(|at| rivals[*at].process.0.try_wait().unwrap().is_none()).collect();
        if let [winner] = running[..] { Ok(winner) } else { Err(format!("{running:?} run")) }
    });
    let announced = eventually(|| fs::read(machine.home.join(file)).map_err(|cause| cause.to_string()));
    assert_eq!(serde_json::from_slice::<Value>(&announced).unwrap()["pid"], rivals[winner].process.0.id());
    (rivals.swap_remove(winner), rivals)
}

#[test]
fn of_several_servers_one_serves_and_the_others_point_to_it() {
    let machine = Machine::new();
    machine.session("s").turn("Go");
    let (_winner, others) = race(&machine, &["serve", "--port=0", "--no-open"], "server.json");
    for mut other in others {
        assert!(other.exit_code() == 0 && other.printed().contains("already running"), "{}", other.errors());
    }
    assert_eq!(machine.json(&["pin", "s"])["pinned"], true);
}

#[test]
fn of_several_hubs_on_one_sqlite_file_one_serves_and_the_others_say_why_not() {
    let machine = Machine::new();
    let (_winner, others) = race(&machine, &["hub", "serve", "--port=0"], "hub.json");
    for mut other in others {
        assert!(other.exit_code() == 1 && other.errors().contains("Another hub is using"), "{}", other.errors());
    }
    assert!(machine.json(&["hub", "invite"])["url"].is_string());
}
