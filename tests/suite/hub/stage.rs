//! A hub, its people and its machines.

use std::io::copy;
use std::net::{Shutdown, TcpListener, TcpStream};
use std::ops::Deref;
use std::sync::{Arc, Mutex};

use serde_json::{Value, json};

use super::postgres::Postgres;
use crate::support::{Machine, Response, Server, eventually};

pub const PASSWORD: &str = "three unrelated words";

pub struct Hub {
    pub server: Server,
    pub host: Machine,
}

/// A token, and the hub that it is for.
pub struct Person<'a>(pub &'a Server, pub String);

pub fn on_both(test: impl Fn(&Hub, Option<&Postgres>)) {
    test(&Hub::start(&[]), None);
    if let Some(postgres) = Postgres::start() {
        test(&Hub::start(&["--database", &postgres.url()]), Some(&postgres));
    }
}

impl Hub {
    pub fn start(arguments: &[&str]) -> Self {
        let host = Machine::new();
        Self { server: Self::serve(&host, arguments), host }
    }

    pub fn serve(host: &Machine, arguments: &[&str]) -> Server {
        let port: &[&str] = if arguments.contains(&"--port") { &[] } else { &["--port", "0"] };
        Server::announced_in(host.andon(&[&["hub", "serve"], port, arguments].concat()), &host.home.join("hub.json"))
    }

    pub fn invitation(&self, arguments: &[&str]) -> String {
        self.host.json(&[&["hub", "invite"], arguments].concat())["url"].as_str().unwrap().to_owned()
    }

    pub fn admin(&self) -> Person<'_> {
        Person(&self.server, self.token.clone())
    }

    pub fn nobody(&self) -> Person<'_> {
        Person(&self.server, String::new())
    }

    /// Signed in, with a session.
    pub fn person(&self, name: &str, role: &str) -> Person<'_> {
        let acceptance =
            json!({"code": code_of(&self.invitation(&["--role", role])), "name": name, "password": PASSWORD});
        Person(&self.server, session_in(&self.nobody().send("POST /api/team/accept-invitation", acceptance)))
    }

    /// Starts the machine's server, and joins. Its owner is a new member of the same name.
    pub fn join(&self, machine: &Machine, name: &str, flags: &[&str]) -> Server {
        let server = machine.serve();
        machine.run(&[&["join", &self.invitation(&[]), "--name", name, "--as", name], flags].concat());
        server
    }

    /// Waits until the hub has just the cards that these machines share.
    #[track_caller]
    pub fn equals(&self, machines: &[&Server]) {
        let gist = |cards: Vec<Value>| {
            let fields = ["session_ids", "title", "column", "reason", "tokens", "updated_at", "detail"];
            let mut lines: Vec<_> =
                cards.iter().map(|card| json!(fields.map(|field| &card[field])).to_string()).collect();
            lines.sort();
            lines
        };
        eventually(|| {
            let theirs = machines.iter().flat_map(|machine| machine.get("/api/hub/cards").as_array().unwrap().clone());
            let (theirs, listed) = (gist(theirs.collect()), self.admin().send("GET /api/cards?all=true", json!(null)));
            let cards: Vec<Value> = serde_json::from_str(&listed.body).map_err(|_| listed.body.clone())?;
            let is_online = cards.iter().all(|card| card["team"]["offline_since"].is_null());
            let own = gist(cards);
            if own == theirs && is_online { Ok(()) } else { Err(format!("{own:#?}\n{theirs:#?}\nonline: {is_online}")) }
        });
    }
}

impl Deref for Hub {
    type Target = Server;

    fn deref(&self) -> &Server {
        &self.server
    }
}

impl Person<'_> {
    pub fn send(&self, request: &str, body: Value) -> Response {
        self.send_once(request, body, &uuid::Uuid::new_v4().to_string())
    }

    pub fn send_once(&self, request: &str, body: Value, key: &str) -> Response {
        let (bearer, key) = (format!("Authorization: Bearer {}", self.1), format!("Idempotency-Key: {key}"));
        self.0.raw(request, &[&bearer, &key, "Content-Type: application/json"], &body.to_string())
    }

    #[track_caller]
    pub fn get(&self, path: &str) -> Value {
        self.send(&format!("GET {path}"), json!(null)).json()
    }

    #[track_caller]
    pub fn is_refused(&self, request: &str, body: Value, status: u16, words: &str) {
        let response = self.send(request, body);
        assert!(
            response.status == status && response.body.contains(words),
            "{request}: {} {}",
            response.status,
            response.body
        );
    }
}

pub fn code_of(invitation: &str) -> &str {
    invitation.split_once('#').unwrap().1
}

#[track_caller]
pub fn session_in(response: &Response) -> String {
    let cookie = response.head.split_once("set-cookie: ").unwrap_or_else(|| panic!("{}", response.body)).1;
    assert!(cookie.contains("httponly") && cookie.contains("samesite=lax"), "{cookie}");
    cookie.split(['=', ';']).nth(1).unwrap().to_owned()
}

#[track_caller]
pub fn text(value: &Value) -> &str {
    value.as_str().unwrap()
}

/// A load balancer without sticky sessions, whose connections can be cut.
pub struct Balancer {
    pub address: String,
    state: Arc<Mutex<(Vec<String>, Vec<TcpStream>)>>,
}

impl Balancer {
    pub fn new() -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let balancer = Self { address: listener.local_addr().unwrap().to_string(), state: Arc::default() };
        let state = balancer.state.clone();
        std::thread::spawn(move || {
            for client in listener.incoming().flatten() {
                let (replicas, open) = &mut *state.lock().unwrap();
                let turn = usize::from(!replicas.is_empty());
                replicas.rotate_left(turn);
                let Some(replica) = replicas.iter().find_map(|address| TcpStream::connect(address).ok()) else {
                    continue;
                };
                for (from, to) in [(&client, &replica), (&replica, &client)] {
                    let (mut from, mut to) = (from.try_clone().unwrap(), to.try_clone().unwrap());
                    std::thread::spawn(move || {
                        _ = copy(&mut from, &mut to);
                        _ = to.shutdown(Shutdown::Both);
                    });
                }
                open.push(client);
            }
        });
        balancer
    }

    pub fn lead_to(&self, replicas: &[&Hub]) {
        self.state.lock().unwrap().0 = replicas.iter().map(|hub| hub.address.clone()).collect();
    }

    pub fn cut(&self) {
        self.lead_to(&[]);
        self.state.lock().unwrap().1.drain(..).for_each(|client| _ = client.shutdown(Shutdown::Both));
    }

    pub fn join(&self, hub: &Hub, machine: &Machine, name: &str, flags: &[&str]) -> Server {
        let (server, url) = (machine.serve(), hub.invitation(&[]).replace(&hub.address, &self.address));
        machine.run(&[&["join", &url, "--name", name, "--as", name], flags].concat());
        server
    }
}
