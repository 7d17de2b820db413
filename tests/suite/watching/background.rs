use std::io::ErrorKind;
use std::net::TcpListener;

use rustix::process::Signal;
use serde_json::json;

use super::{Agent, signal};
use crate::support::client::{Background, Client};
use crate::support::{Machine, check};

#[test]
fn clients_that_start_at_once_share_one_server_which_outlives_them() {
    let machine = Machine::new();
    let background = Background::of(&machine);
    machine.session("a").turn("Fix login");
    let mut clients = [(); 3].map(|()| Client::start(machine.andon(&["wait", "a"])));
    for client in &mut clients {
        assert_eq!(client.exit_code(), 0, "{}", client.errors());
    }
    let server = background.server().unwrap();
    let (url, said) = (server["url"].as_str().unwrap(), clients.map(|client| client.errors()).concat());
    assert_eq!(said.matches("Started a server").count(), 1, "{said}");
    assert!(said.contains(url) && said.contains("andon serve --stop"), "{said}");
    assert!(!said.contains(server["token"].as_str().unwrap()));

    assert_eq!(machine.run(&["serve", "--stop"]), format!("Stopped the server at {url}.\n"));
    assert_eq!(machine.run(&["serve", "--stop"]), "No server is running.\n");
}

#[test]
fn a_server_that_cannot_start_gives_its_cause() {
    let machine = Machine::new();
    let taken = TcpListener::bind("127.0.0.1:0").unwrap();
    let port = taken.local_addr().unwrap().port();
    machine.config(&format!("port = {port}\n"));
    let said = machine.fail(&["wait", "a"]);
    assert!(said.contains(&format!("No server could be started: Could not listen on port {port}")), "{said}");
}

#[test]
fn a_client_follows_a_killed_server_to_its_new_port_and_sends_nothing_to_the_old_one() {
    let machine = Machine::new();
    let _background = Background::of(&machine);
    let task = machine.json(&["new", "--title=Later", "Some day"]);
    let agent = Agent::new(&machine, "a", "Fix login");
    let mut first = machine.serve();
    let mut client = Client::start(machine.andon(&["wait", "--json", "Later"]));
    client.says("is in Backlog");

    // Suspended, so that it first looks for a server when the port is already another's.
    let pid = client.process.0.id().into();
    client.process.suspend();
    first.process.kill();
    let stranger = TcpListener::bind(&first.address).unwrap();
    signal(&pid, Signal::CONT);
    client.says("The server has gone");

    let second = machine.serve();
    agent.asks();
    second.wait_for_card("a", json!({"blocked": true}));
    second.edit("a", json!({"type": "combine", "other": task["id"]}), None).json();
    assert_eq!(client.exit_code(), 3, "{}", client.errors());
    check(&serde_json::from_str(&client.printed()).unwrap(), json!({"session_ids": ["a"], "reason": "permission"}));
    stranger.set_nonblocking(true).unwrap();
    assert_eq!(stranger.accept().unwrap_err().kind(), ErrorKind::WouldBlock);
}
