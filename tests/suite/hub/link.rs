//! The protocol, with one side played by the test. Neither side may trust the other.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::time::Duration;

use serde_json::{Value, json};
use tungstenite::client::IntoClientRequest;
use tungstenite::{Message, WebSocket};

use super::stage::{Hub, code_of, on_both, text};
use crate::support::{Machine, ago, check};

struct Wire(WebSocket<TcpStream>);

impl Wire {
    fn dial(hub: &Hub, token: &str, protocol: u32) -> Self {
        let mut request = format!("ws://{}/api/link", hub.address).into_client_request().unwrap();
        request.headers_mut().insert("Authorization", format!("Bearer {token}").parse().unwrap());
        let mut wire = Self(tungstenite::client(request, TcpStream::connect(&hub.address).unwrap()).unwrap().0);
        wire.say(
            json!({"hello": {"protocol": protocol, "sharing": {"share": "content", "control": true}, "now": ago(0)}}),
        );
        wire
    }

    fn say(&mut self, message: Value) {
        _ = self.0.send(Message::text(message.to_string()));
    }

    /// Null once the other side has hung up.
    fn hear(&mut self) -> Value {
        self.0.get_ref().set_read_timeout(Some(Duration::from_secs(60))).unwrap();
        let mut next = || serde_json::from_slice(&self.0.read().ok()?.into_data()).ok();
        std::iter::from_fn(&mut next).find(|message: &Value| message != "ping").unwrap_or_default()
    }

    /// As a hub, and whatever the machine says that it shares.
    fn call(&mut self, role: &str, expires_at: String, wish: Value) -> Value {
        let sender = json!({"name": "someone", "role": role, "is_owner": false});
        self.say(json!({"call": {"id": "1", "sender": sender, "expires_at": expires_at, "wish": wish}}));
        loop {
            let message = self.hear();
            match &message["changes"]["number"] {
                Value::Null => return message["response"]["response"].clone(),
                number => self.say(json!({"stored": number})),
            }
        }
    }
}

#[test]
fn one_machine_cannot_write_anothers_cards() {
    on_both(|hub, _| {
        let machine = Machine::new();
        machine.session("one").turn("Fix login");
        let _server = hub.join(&machine, "laptop", &["--share", "content"]);
        let victim = hub.wait_for_card("one", json!({"title": "Fix login"}));
        let id = text(&victim["id"]);
        hub.admin().send(&format!("POST /api/team/cards/{id}/comments"), json!({"text": "Mine"})).json();
        let victim = hub.get(&format!("/api/cards/{id}"));

        let name = json!({"name": "rogue", "is_guess": false});
        let asking = json!({"protocol": 1, "code": code_of(&hub.invitation(&[])), "installation": "x", "machine": name, "person": name});
        let admission = hub.nobody().send("POST /api/link", asking).json();
        let token = text(&admission["token"]);
        check(&Wire::dial(hub, token, 99).hear(), json!({"refused": {"hint": "Upgrade andon on the hub."}}));
        let mut wire = Wire::dial(hub, token, 1);
        check(&wire.hear(), json!({"welcome": {"cards": []}}));
        let event = json!({"id": "e", "at": ago(0), "kind": "answer", "actor": "admin", "origin": "browser", "card_id": id,
            "card_title": null, "summary": "Allowed", "input": {}});
        wire.say(json!({"changes": {"number": 1, "removed": [id], "events": [event]}}));
        assert_eq!(wire.hear(), json!({"stored": 1}));
        let mut forged = victim.clone();
        (forged["title"], forged["machine"]) = ("Forged\0".into(), "laptop".into());
        let report = json!({"digest": "d", "shared": {"card": forged, "plain": {"title": "Forged\0"}}, "spent": {}, "former_ids": [id]});
        wire.say(json!({"changes": {"number": 2, "cards": [report]}}));
        assert_eq!(wire.hear(), json!({"stored": 2}));

        assert_eq!(hub.get(&format!("/api/cards/{id}")), victim);
        let own = hub.get("/api/cards?machine=rogue");
        check(&own, json!([{"title": "Forged\0", "team": {"owner": "rogue", "comments": 0}}]));
        assert_ne!(own[0]["id"], id);
        check(&hub.get("/api/audit?kind=answer")["events"], json!([]));

        // A command whose receipt is lost is never sent again.
        let (stop, path) = (json!({"type": "stop"}), format!("POST /api/cards/{}/commands", text(&own[0]["id"])));
        std::thread::scope(|scope| {
            let first = scope.spawn(|| hub.admin().send_once(&path, stop.clone(), "key"));
            check(
                &wire.hear(),
                json!({"call": {"sender": {"name": "admin"}, "wish": {"order": {"order": {"command": {"card": id}}}}}}),
            );
            let mut newer = Wire::dial(hub, token, 1);
            check(&newer.hear(), json!({"welcome": {"cards": [[id, "d", victim["since"]]]}}));
            assert_eq!(wire.hear(), json!(null));
            for response in [first.join().unwrap(), hub.admin().send_once(&path, stop.clone(), "key")] {
                assert!(response.status == 503 && response.body.contains("It is not known"), "{}", response.body);
            }
            newer.say(json!({"changes": {"number": 2}}));
            check(&newer.hear(), json!({"refused": {"kind": "conflict"}}));
        });
    });
}

/// Plays a hub that admits the machine, and gives the link that the machine then opens.
fn lure(machine: &Machine, listener: &TcpListener, flags: &[&str]) -> Wire {
    let url = format!("http://{}/join#code", listener.local_addr().unwrap());
    std::thread::scope(|scope| {
        scope.spawn(|| machine.run(&[&["join", url.as_str()], flags].concat()));
        let mut request = BufReader::new(listener.accept().unwrap().0);
        let head: Vec<String> =
            request.by_ref().lines().map(Result::unwrap).take_while(|line| !line.is_empty()).collect();
        let length = head.iter().find_map(|line| line.strip_prefix("content-length: ")).unwrap().parse().unwrap();
        request.read_exact(&mut vec![0; length]).unwrap();
        let body = json!({"token": "t", "machine": "laptop", "owner": "owner", "sign_in_url": null}).to_string();
        write!(request.get_mut(), "HTTP/1.1 200 OK\r\ncontent-length: {}\r\n\r\n{body}", body.len()).unwrap();
        let mut wire = Wire(tungstenite::accept(listener.accept().unwrap().0).unwrap());
        check(&wire.hear(), json!({"hello": {"protocol": 1}}));
        wire.say(json!({"welcome": {"cards": [], "audit_cursor": 0}}));
        check(&wire.hear(), json!({"changes": {"number": 1, "cards": [{}]}}));
        wire.say(json!({"stored": 1}));
        wire
    })
}

#[test]
fn the_machine_enforces_what_its_owner_shares_whatever_the_hub_asks() {
    let (machine, listener) = (Machine::new(), TcpListener::bind("127.0.0.1:0").unwrap());
    let (shop, private) = (machine.repository("shop"), machine.repository("private"));
    machine.session_in("open", &shop).turn("Fix login");
    machine.session_in("closed", &private).turn("A secret");
    let server = machine.serve();
    let [open, closed] = ["open", "closed"].map(|name| server.get(&format!("/api/cards/{name}"))["id"].clone());
    let mut wire = lure(&machine, &listener, &["--control", "--exclude", "private"]);

    let order = |order: Value| json!({"order": {"key": ago(0), "order": order}});
    let rename = |card: &Value| order(json!({"edit": {"card": card, "edit": {"type": "rename", "title": "Renamed"}}}));
    let start =
        |path, mode: Value| order(json!({"start": {"path": path, "title": "T", "task": {"permission_mode": mode}}}));
    let look = |view| json!({"look": {"card": open, "view": view, "part": "claude", "query": ""}});
    for (role, wish, words) in [
        ("admin", look("conversation"), "shares only the status"),
        ("admin", look("timeline"), "shares only the status"),
        ("admin", json!({"search": {"q": "login", "limit": 5}}), "shares only the status"),
        ("admin", look("screen"), "does not share its terminals"),
        ("admin", order(json!({"open_shell": {"card": open}})), "does not share its terminals"),
        (
            "admin",
            json!({"terminal": {"card": open, "terminal": "claude", "size": {"columns": 80, "rows": 24}}}),
            "its terminals",
        ),
        ("admin", rename(&closed), "No card is called"),
        ("admin", rename(&json!("Fix login")), "No card is called"),
        (
            "admin",
            order(json!({"edit": {"card": open, "edit": {"type": "combine", "other": closed}}})),
            "cannot be done",
        ),
        ("admin", start(&private, json!(null)), "does not share that folder"),
        ("admin", start(&machine.root, json!(null)), "does not share that folder"),
        ("admin", start(&shop, json!("bypassPermissions")), "cannot be bypassed"),
        ("member", rename(&open), "does not let you"),
        ("viewer", rename(&open), "can only look"),
    ] {
        let response = wire.call(role, ago(-600), wish.clone());
        assert!(
            response["failed"]["message"].as_str().is_some_and(|message| message.contains(words)),
            "{wish}: {response}"
        );
    }
    assert!(text(&wire.call("admin", ago(1), rename(&open))["failed"]["message"]).contains("expired"));
    check(&server.get("/api/cards"), json!([{"renamed": false}, {"renamed": false}]));
    check(&wire.call("admin", ago(-600), rename(&open)), json!({"done": {"card": open}}));
    check(&server.get("/api/cards/open"), json!({"title": "Renamed"}));
}
