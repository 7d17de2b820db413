use std::fs;
use std::io::{Read, Write};
use std::net::TcpStream;
use std::time::Duration;

use serde_json::json;

use super::phone::{Phone, certify, cookie_in};
use crate::support::{Machine, Response, Server, check, lacks};

/// Only Linux has loopback addresses besides 127.0.0.1.
const BEYOND: &str = if cfg!(target_os = "linux") { "127.0.0.2" } else { "127.0.0.1" };

fn port_of(server: &Server) -> &str {
    server.address.rsplit(':').next().unwrap()
}

fn with_tls() -> Machine {
    let machine = Machine::new();
    certify(&machine.home, "first");
    machine.config(&format!("listen = '{BEYOND}'\ntls_cert = 'first.crt'\ntls_key = 'first.key'"));
    machine
}

#[test]
fn a_phone_pairs_over_tls_and_is_shut_out_when_it_is_revoked() {
    if lacks(&["openssl"]) {
        return;
    }
    let machine = with_tls();
    machine.session("s").turn("Go");
    assert!(machine.fail(&["pair"]).contains("andon is not running"));
    let server = machine.serve();
    let port = port_of(&server).to_owned();
    let new_phone = || Phone::trusting(&machine.home.join("first.crt"), BEYOND, &port);
    let (mut phone, mut tablet) = (new_phone(), new_phone());

    assert_eq!(phone.status("GET /api/cards", &[&server.bearer()]), 401);
    assert_eq!(phone.status(&format!("GET /?token={}", server.token), &[]), 401);
    let code = machine.json(&["pair"]);
    assert_eq!(code["url"], format!("https://laptop.test:{port}/pair#{}", code["code"].as_str().unwrap()));
    assert_eq!(phone.status("GET /pair", &[]), 200);
    assert_eq!(phone.pair(&code["code"], "Two\nlines").status, 400);
    let paired = phone.pair(&code["code"], " Work phone ");
    check(&paired.json(), json!({"name": "Work phone"}));
    assert!(["; secure", "; httponly", "; samesite=lax"].iter().all(|part| paired.head.contains(part)));
    assert_eq!(tablet.pair(&code["code"], "Tablet").status, 403);
    tablet.pair(&machine.json(&["pair"])["code"], "Tablet").json();

    drop(server);
    let token = phone.cookie.split_once('=').unwrap().1;
    let holds_token = |(_, content): &(_, Vec<u8>)| String::from_utf8_lossy(content).contains(token);
    assert!(!machine.stored_files().iter().any(holds_token));
    check(&machine.json(&["device", "rename", "TABLET", "Old tablet"]), json!({"name": "Old tablet"}));
    let devices = machine.home.join("devices.json");
    fs::write(&devices, fs::read_to_string(&devices).unwrap().replace("seen_at\": \"20", "seen_at\": \"19")).unwrap();
    let _server = Server::start(machine.andon(&["serve", "--no-open", "--port", &port]), &machine.home);

    check(&phone.send("POST /api/cards/s/edits", &[], json!({"type": "pin"})).json(), json!({"pinned": true}));
    let listed = machine.json(&["device", "list"]);
    let was_seen = |at: usize| listed[at]["last_seen_at"].as_str().unwrap().starts_with("20");
    assert_eq!((was_seen(0), was_seen(1)), (true, false));
    let from_a_link = ["Sec-Fetch-Site: cross-site"];
    for (request, headers, status) in [
        ("GET /cards/s", &from_a_link[..], 200),
        ("GET /api/cards", &from_a_link, 403),
        ("POST /api/pairing/codes", &[], 403),
        ("POST /api/sign-in-links", &[], 403),
        ("GET /api/cards", &["Host: localhost"], 403),
        ("GET /api/cards", &["Host: laptop.test:1"], 403),
        ("GET /api/cards", &["Origin: https://laptop.test"], 403),
        ("GET /api/cards", &[&format!("Origin: http://laptop.test:{port}")], 403),
    ] {
        assert_eq!(phone.status(request, headers), status, "{request} {headers:?}");
    }

    let (mut lost, mut kept) = (phone.follow_board(), tablet.follow_board());
    machine.run(&["device", "revoke", "work phone"]);
    machine.run(&["rename", "s", "After the revocation"]);
    let hears_of_it = |message: tungstenite::Message| message.to_text().unwrap().contains("After the revocation");
    assert!(!std::iter::from_fn(|| lost.read().ok()).any(hears_of_it));
    assert!(std::iter::from_fn(|| kept.read().ok()).any(hears_of_it));
    assert_eq!(phone.status("GET /api/cards", &[]), 401);
    assert!(machine.fail(&["device", "revoke", "work phone"]).contains("No device is called"));

    tablet.send("DELETE /api/devices/old%20tablet", &[], json!({})).json();
    let trail = machine.run(&["audit", "--json"]);
    for part in ["Paired Work phone", "new device (127.0.0.", "Revoked Work phone", "command line", "Old tablet (127."]
    {
        assert!(trail.contains(part), "{part} is not in {trail}");
    }
}

#[test]
fn a_certificate_is_renewed_in_place_and_silent_strangers_hold_nobody_up() {
    if lacks(&["openssl"]) {
        return;
    }
    let machine = with_tls();
    certify(&machine.home, "second");
    let server = machine.serve();
    let (file, port) = (|name: &str| machine.home.join(name), port_of(&server));
    let (old, new) =
        (Phone::trusting(&file("first.crt"), BEYOND, port), Phone::trusting(&file("second.crt"), BEYOND, port));

    let stall = |_| {
        let mut stranger = TcpStream::connect(format!("{BEYOND}:{port}")).unwrap();
        stranger.write_all(&[0x16]).unwrap();
        stranger
    };
    let stalled: Vec<TcpStream> = (0..3).map(stall).collect();
    assert_eq!(old.status("GET /pair", &[]), 200);
    stalled[2].set_read_timeout(Some(Duration::from_millis(1))).unwrap();
    assert!((&stalled[2]).read(&mut [0]).is_err(), "the stalled handshake had to end first");

    let as_saved_on_windows =
        format!("\u{feff}{}", fs::read_to_string(file("second.crt")).unwrap().replace('\n', " \r\n"));
    fs::write(file("first.crt"), as_saved_on_windows).unwrap();
    assert_eq!(old.status("GET /pair", &[]), 200);
    assert!(fs::read_to_string(&server.log).unwrap().contains("The last good certificate stays in use"));
    fs::copy(file("second.key"), file("first.key")).unwrap();
    assert_eq!(new.status("GET /pair", &[]), 200);

    if BEYOND != "127.0.0.1" {
        let plain = TcpStream::connect(format!("{BEYOND}:{port}")).unwrap();
        let refusal = Response::to(plain, &server.address, "GET /api/cards", &[&server.bearer()], "");
        assert!(refusal.status == 403 && refusal.body.contains("needs https"), "{}", refusal.body);
    }
}

#[test]
fn a_set_up_that_is_unsafe_or_cannot_work_is_refused_with_its_cause() {
    if lacks(&["openssl"]) {
        return;
    }
    let machine = Machine::new();
    certify(&machine.root, "a");
    certify(&machine.root, "b");
    for (flags, cause) in [
        ("--listen 127.0.0.2", "unencrypted"),
        ("--listen 127.0.0.2 --public-url http://laptop.test", "must be an https address"),
        ("--tls-cert a.crt", "Only one of tls_cert and tls_key"),
        ("--tls-cert a.crt --tls-key b.key", "b.key is not the key of the first certificate in a.crt"),
        ("--tls-cert a.key --tls-key a.crt", "a.key holds no certificate"),
        ("--tls-cert a.crt --tls-key a.crt", "a.crt holds no private key"),
        ("--tls-cert a.crt --tls-key c.key", "c.key does not exist"),
    ] {
        let arguments: Vec<&str> = ["serve", "--no-open", "--port=0"].into_iter().chain(flags.split(' ')).collect();
        let said = machine.fail(&arguments);
        assert!(said.contains(cause), "{flags}: {said}");
    }
    machine.config("\npublic_url = 'https://laptop.test/andon'");
    assert!(machine.fail(&["serve", "--no-open"]).contains("line 2: public_url must have no path"));

    machine.config("");
    let server = machine.serve();
    assert!(machine.fail(&["pair"]).contains("set public_url"));
    assert!(machine.fail(&["serve", "--no-open", "--public-url=https://laptop.test"]).contains("already running"));
    assert_eq!(server.raw("GET /api/cards", &[&server.bearer(), "X-Forwarded-For: 100.64.0.7"], "").status, 403);
}

#[test]
fn a_request_through_a_proxy_never_passes_for_a_local_one() {
    let machine = Machine::new();
    machine.config("public_url = 'https://Laptop.test:8443/'");
    let server = machine.serve();
    let pair = |code: &serde_json::Value| {
        let headers =
            ["Host: laptop.test:8443", "X-Forwarded-For: 1.1.1.1, 100.64.0.7", "Content-Type: application/json"];
        server.raw("POST /api/devices", &headers, &json!({"code": code, "name": "Phone"}).to_string())
    };
    let code = machine.json(&["pair"])["code"].take();
    let guesses: Vec<u16> = (0..11).map(|_| pair(&json!("0000-0000")).status).collect();
    assert_eq!((guesses[9], guesses[10], pair(&code).status), (403, 429, 429));
    let cookie = format!("Cookie: {}", cookie_in(&pair(&machine.json(&["pair"])["code"])).unwrap());
    assert!(machine.run(&["audit", "--json"]).contains("new device (100.64.0.7)"));

    let bearer = server.bearer();
    for proxy in [
        &["Host: laptop.test:8443", "X-Forwarded-For: 100.64.0.7", "Origin: https://laptop.test:8443"][..],
        &["Host: laptop.test"],
        &["X-Forwarded-Proto: https"],
        &["Origin: https://laptop.test:8443"],
    ] {
        let status = |credential: &str| server.raw("GET /api/cards", &[proxy, &[credential]].concat(), "").status;
        assert_eq!((status(&bearer), status(&cookie)), (401, 200), "{proxy:?}");
    }
    for foreign in ["Host: evil.laptop.test:8443", "Origin: https://laptop.test"] {
        assert_eq!(server.raw("GET /api/cards", &[&cookie, foreign], "").status, 403, "{foreign}");
    }
    assert_eq!(server.raw("GET /api/cards", &[&bearer], "").status, 200);
}

#[cfg(target_os = "linux")]
#[test]
fn all_that_arrives_at_the_outer_address_is_public_and_its_oldest_stranger_makes_room() {
    let machine = Machine::new();
    machine.config(&format!("listen = '{BEYOND}'\npublic_url = 'https://laptop.test'"));
    let server = machine.serve();
    let connect = || TcpStream::connect(format!("{BEYOND}:{}", port_of(&server))).unwrap();
    let strangers: Vec<TcpStream> = (0..128).map(|_| connect()).collect();
    assert_eq!(Response::to(connect(), &server.address, "GET /api/cards", &[&server.bearer()], "").status, 401);
    strangers[0].set_read_timeout(Some(Duration::from_secs(60))).unwrap();
    assert_eq!((&strangers[0]).read(&mut [0]).unwrap(), 0);
    assert_eq!(Response::to(&strangers[1], "laptop.test", "GET /pair", &[], "").status, 200);
}
