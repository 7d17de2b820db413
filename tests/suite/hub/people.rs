//! Invitations, passwords, and taking access away.

use std::net::TcpStream;

use serde_json::json;
use tungstenite::client::IntoClientRequest;

use super::stage::{Hub, PASSWORD, Person, code_of, on_both, session_in, text};
use crate::devices::phone::certify_for;
use crate::support::{Machine, check, eventually, lacks};

/// Returns once the hub has cut the socket, and fails if it does not.
fn is_cut_by(person: &Person, cause: impl FnOnce()) {
    let mut request = format!("ws://{}/api/live", person.0.address).into_client_request().unwrap();
    request.headers_mut().insert("Authorization", format!("Bearer {}", person.1).parse().unwrap());
    let mut socket = tungstenite::client(request, TcpStream::connect(&person.0.address).unwrap()).unwrap().0;
    socket.read().unwrap();
    cause();
    // Signs of life come every 15 seconds, and the socket's own check every minute.
    assert!((0..4).any(|_| socket.read().is_err()), "the socket stayed open");
}

#[test]
fn an_invitation_is_good_once_and_only_for_its_purpose() {
    on_both(|hub, _| {
        let accept = |url: &str, name: &str, password: &str| {
            hub.nobody().send(
                "POST /api/team/accept-invitation",
                json!({"code": code_of(url), "name": name, "password": password}),
            )
        };
        let url = hub.invitation(&["--role", "viewer"]);
        assert_eq!(accept(&url, "reader", "short").status, 400);
        assert_eq!(accept(&url, "Admin", PASSWORD).status, 409);
        assert!(Machine::new().fail(&["join", &url]).contains("A viewer cannot add a machine"));
        let statuses = std::thread::scope(|scope| {
            ["one", "two", "three"]
                .map(|name| {
                    let (accept, url) = (&accept, &url);
                    scope.spawn(move || accept(url, name, PASSWORD).status)
                })
                .map(|it| it.join().unwrap())
        });
        assert_eq!(statuses.iter().filter(|status| **status == 204).count(), 1, "{statuses:?}");
        assert_eq!(hub.get("/api/team")["people"].as_array().unwrap().len(), 2);

        let brief = hub.invitation(&["--expires", "1s"]);
        let inspect =
            || hub.nobody().send("POST /api/team/inspect-invitation", json!({"code": code_of(&brief)})).status;
        eventually(|| if inspect() == 404 { Ok(()) } else { Err("it is still good".into()) });
        assert_eq!(accept(&brief, "late", PASSWORD).status, 404);

        let member = hub.person("worker", "member");
        for wish in [json!({"role": "viewer"}), json!({"reset": "worker"}), json!({"machine_of": "admin"})] {
            member.is_refused("POST /api/team/invitations", wish, 403, "Only an admin");
        }
        let for_machine = member.send("POST /api/team/invitations", json!({"machine_of": "worker"})).json();
        assert_eq!(accept(text(&for_machine["url"]), "worker", PASSWORD).status, 400);

        let reset =
            Person(hub, session_in(&accept(&hub.invitation(&["--reset-password", "Worker"]), "", "another long one")));
        check(&reset.get("/api/team")["me"], json!({"name": "worker", "role": "member"}));
        member.is_refused("GET /api/cards", json!(null), 401, "not signed in");
    });
}

#[test]
fn guessing_is_limited_and_no_secret_is_stored_as_it_is() {
    on_both(|hub, postgres| {
        let worker = hub.person("worker", "member");
        let sign_in = |name: &str, password: &str| {
            hub.nobody().send("POST /api/team/sign-in", json!({"name": name, "password": password}))
        };
        for name in ["worker", "unknown"] {
            assert_eq!([0; 4].map(|_| sign_in(name, "wrong").status), [401; 4]);
        }
        session_in(&sign_in(" Worker ", PASSWORD));
        assert_eq!([0; 6].map(|_| sign_in("worker", "wrong").status), [401, 401, 401, 401, 401, 429]);
        assert_eq!(sign_in("worker", PASSWORD).status, 429);
        assert_eq!(sign_in("admin", "").status, 401);

        let holds = |secret: &str| match postgres {
            Some(postgres) => postgres.has_ever_held(secret),
            None => hub
                .host
                .stored_files()
                .iter()
                .any(|(_, bytes)| memchr::memmem::find(bytes, secret.as_bytes()).is_some()),
        };
        assert!(holds("$argon2id$") && !holds(PASSWORD) && !holds(&worker.1) && !holds(code_of(&hub.invitation(&[]))));
    });
}

#[test]
fn revoking_demoting_and_removing_cut_open_sockets() {
    on_both(|hub, _| {
        let (admin, worker, other) = (hub.admin(), hub.person("worker", "member"), hub.person("other", "member"));
        let issued = worker.send("POST /api/team/credentials", json!({"name": "script"})).json();
        let (script, revoke) = (
            Person(hub, text(&issued["token"]).to_owned()),
            format!("DELETE /api/team/credentials/{}", text(&issued["id"])),
        );
        other.is_refused(&revoke, json!(null), 404, "no such");
        is_cut_by(&script, || assert_eq!(worker.send(&revoke, json!(null)).status, 204));
        script.is_refused("GET /api/cards", json!(null), 401, "not signed in");

        is_cut_by(&worker, || {
            assert_eq!(admin.send("POST /api/team/people/worker", json!({"role": "viewer"})).status, 204)
        });
        worker.is_refused("POST /api/cards", json!({"project": "a/b", "title": "No"}), 403, "needs the role member");

        let machine = Machine::new();
        let server = machine.serve();
        machine.run(&["join", &hub.invitation(&["--machine-of", "other"])]);
        is_cut_by(&other, || assert_eq!(admin.send("DELETE /api/team/people/other", json!(null)).status, 204));
        server.wait_for("/api/status", json!({"warnings": [{"message": "The hub does not know this machine"}]}));
        machine.run(&["leave"]);
        admin.is_refused("DELETE /api/team/people/admin", json!(null), 409, "own admin");
        let events = admin.get("/api/audit?kind=team&text=removed");
        check(&events["events"], json!([{"actor": "admin", "summary": "Removed other"}]));
    });
}

#[test]
fn beyond_loopback_it_needs_tls_and_a_machine_checks_the_certificate() {
    if lacks(&["openssl"]) {
        return;
    }
    let (host, machine) = (Machine::new(), Machine::new());
    assert!(host.fail(&["hub", "serve", "--port", "0", "--listen", "0.0.0.0"]).contains("unencrypted"));
    let secret = host.fail(&[
        "hub",
        "serve",
        "--database",
        &format!("postgres://me:hunter2@localhost/x?host={}", host.root.display()),
    ]);
    assert!(secret.contains("PostgreSQL could not be used") && !secret.contains("hunter2"), "{secret}");

    certify_for(&host.root, "hub", "IP:127.0.0.1");
    let [certificate, key] = ["hub.crt", "hub.key"].map(|name| host.root.join(name).display().to_string());
    let hub = Hub { server: Hub::serve(&host, &["--tls-cert", &certificate, "--tls-key", &key]), host };
    assert!(hub.host.fail(&["hub", "serve", "--port", "0"]).contains("Another hub is using"));
    let (url, _server) = (hub.invitation(&[]), machine.serve());
    assert!(url.starts_with("https://127.0.0.1:"), "{url}");
    certify_for(&machine.root, "other", "IP:127.0.0.1");
    assert!(machine.fail(&["join", &url, "--ca-cert", "other.crt"]).contains("certificate"));
    machine.session("one").turn("Fix login");
    check(&machine.json(&["join", &url, "--ca-cert", &certificate])["hub"], json!({"problem": null}));
    hub.wait_for_cards(json!([{"session_ids": ["one"]}]));
}
