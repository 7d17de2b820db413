//! Access control, live push and the life of a server.

use std::fs;
use std::io::{BufRead, BufReader};
use std::os::unix::process::CommandExt;
use std::process::{Command, Stdio};

use rustix::process::{Pid, Signal, kill_process_group};
use serde_json::json;

use crate::support::{Machine, Running, check, eventually, repository, write_program};

#[test]
fn every_route_needs_the_token_a_loopback_host_and_its_own_origin() {
    let machine = Machine::new();
    let server = machine.serve();
    let document = server.get("/api/openapi.json");
    let documented = document["paths"].as_object().unwrap().iter().map(|(path, methods)| {
        let method = methods.as_object().unwrap().keys().next().unwrap().to_uppercase();
        format!("{method} {}", path.replace(['{', '}'], ""))
    });
    let bearer = server.bearer();
    for request in documented.chain(["GET /", "GET /icon.svg", "GET /api/openapi.json", "DELETE /x"].map(String::from))
    {
        let cases: [(&[&str], u16); 7] = [
            (&[], 401),
            (&["Authorization: Bearer wrong"], 401),
            (&[&bearer, "Host: example.com"], 403),
            (&[&bearer, "Host: localhost.example.com:80"], 403),
            (&[&bearer, "Origin: https://example.com"], 403),
            (&[&bearer, "Origin: http://127.0.0.1:1"], 403),
            (&[&bearer, "Origin: null"], 403),
        ];
        for (headers, status) in cases {
            assert_eq!(server.raw(&request, headers, "").status, status, "{request} {headers:?}");
        }
    }
    let tunnelled = [&bearer, "Host: localhost:9", "Origin: http://localhost:9"];
    assert_eq!(server.raw("GET /api/cards", &tunnelled, "").status, 200);
    assert!(server.address.starts_with("127.0.0.1:"));
}

#[test]
fn a_browser_swaps_the_links_token_for_a_cookie() {
    let machine = Machine::new();
    let server = machine.serve();
    let response = server.raw(&format!("GET //example.com/?q=a&token={}", server.token), &[], "");
    assert_eq!(response.status, 303);
    assert!(response.head.contains("location: /example.com/?q=a\r"), "{}", response.head);
    let cookie = response.head.lines().find_map(|line| line.strip_prefix("set-cookie: ")).unwrap();
    assert!(cookie.contains("httponly") && cookie.contains("samesite=strict"));

    let page = server.raw("GET /cards/any", &[&format!("Cookie: a=é; {}", cookie.split(';').next().unwrap())], "");
    assert!(page.status == 200 && page.body.contains("<script") && page.head.contains("default-src 'none'"));
    assert_eq!(server.raw("GET /?token=wrong", &[], "").status, 401);
    assert_eq!(server.raw(&format!("GET /api/cards?token={}", server.token), &[], "").status, 401);
}

#[test]
fn the_socket_sends_the_board_and_then_only_what_changed() {
    let machine = Machine::new();
    machine.session("still").turn("One");
    let server = machine.serve();
    let bearer = format!("Bearer {}", server.token);
    assert!(server.socket(&[]).is_err_and(|error| error.contains("401")));
    assert!(
        server
            .socket(&[("authorization", &bearer), ("origin", "http://example.com")])
            .is_err_and(|error| error.contains("403"))
    );

    let mut socket = server.socket(&[("authorization", &bearer)]).unwrap();
    let snapshot = socket.next("snapshot");
    assert_eq!(snapshot["cards"], machine.json(&["list"]));
    machine.session("new").prompt("Two");
    let change = socket.next("change");
    check(&change, json!({"cards": [{"title": "Two"}], "removed": []}));
    assert!(change["cards"][0]["seq"].as_u64() > snapshot["cards"][0]["seq"].as_u64());
    machine.run(&["archive", "still"]);
    check(&socket.next("change"), json!({"cards": [{"title": "One", "column": "archive"}]}));
}

#[test]
fn a_request_that_comes_again_is_not_carried_out_again() {
    let machine = Machine::new();
    machine.session("s").turn("Go");
    let server = machine.serve();
    server.edit("s", json!({"type": "pin"}), Some("first"));
    server.edit("s", json!({"type": "unpin"}), Some("second"));
    drop(server);
    let retried = machine.serve().edit("s", json!({"type": "pin"}), Some("first"));
    assert!(retried.status == 200 && retried.body.contains("\"pinned\":false"));
}

#[test]
fn a_bad_request_gets_a_cause_and_a_hint() {
    let machine = Machine::new();
    machine.session("s").turn("Go");
    let server = machine.serve();
    let get = |path: &str| server.raw(&format!("GET {path}"), &[&server.bearer()], "");
    let cases = [
        (server.edit("s", json!({"type": "explode"}), None), 422),
        (server.edit("s", json!({"type": "rename", "title": "x".repeat(301)}), None), 400),
        (server.edit("s", json!({"type": "rename", "title": "x".repeat(2 << 20)}), None), 413),
        (server.edit("nobody", json!({"type": "pin"}), None), 404),
        (get("/api/cards?limit=-1"), 400),
        (get("/api/cards/s/conversation?before=s.3"), 409),
        (get("/api/cards/s/conversation?agent=..%2F..%2Fs"), 404),
        (get("/api/nothing"), 404),
    ];
    for (response, status) in cases {
        let body: serde_json::Value = serde_json::from_str(&response.body).unwrap();
        assert!(
            response.status == status && body["message"].is_string() && body["hint"].is_string(),
            "{} {body}",
            response.status
        );
    }
}

#[test]
fn cards_are_filtered_and_paged() {
    let machine = Machine::new();
    for (number, prompt) in ["Größe ändern", "Fix Login", "Fix logout"].into_iter().enumerate() {
        machine.session(&format!("s{number}")).aged(9_000_000).turn(prompt);
    }
    let server = machine.serve();
    check(&server.get("/api/cards"), json!([]));
    check(&server.get("/api/cards?column=archive&q=LOG+fix&offset=1&limit=5"), json!([{"title": "Fix Login"}]));
    check(&server.get("/api/cards?all=true&q=%C3%84NDERN&machine=local"), json!([{"session_ids": ["s0"]}]));
}

#[test]
fn a_second_andon_opens_the_first_ones_page_with_a_link_for_one_use() {
    let machine = Machine::new();
    let server = machine.serve();
    let (browser, opened) = (machine.root.join("browser"), machine.root.join("opened"));
    write_program(&browser, "echo \"$1\" > \"$HOME/opened\"");
    let output = machine.andon(&[]).env("BROWSER", &browser).output().unwrap();
    assert!(output.status.success() && String::from_utf8_lossy(&output.stdout).contains(&server.address));

    let link = eventually(|| fs::read_to_string(&opened).ok().filter(|link| link.ends_with('\n')).ok_or(String::new()));
    assert!(!link.contains(&server.token));
    let request = link.trim().replace(&format!("http://{}", server.address), "GET ");
    assert_eq!([server.raw(&request, &[], "").status, server.raw(&request, &[], "").status], [303, 401]);
    assert!(machine.fail(&["serve", "--source=box=/mnt/box"]).contains("without the source box"));
}

#[test]
fn a_stopped_server_removes_its_file_and_the_next_has_the_same_token() {
    let machine = Machine::new();
    let mut server = machine.serve();
    let port = server.address.rsplit(':').next().unwrap();
    assert!(Machine::new().fail(&["serve", "--no-open", "--port", port]).contains("--port 0"));
    assert!(Command::new("sh").args(["-c", &format!("kill {}", server.process.0.id())]).status().unwrap().success());
    assert!(server.process.0.wait().unwrap().success());
    assert!(!machine.home.join("server.json").exists());
    assert_eq!(machine.serve().token, server.token);
}

#[test]
fn the_demo_moves_and_touches_nothing_of_the_users() {
    let machine = Machine::new();
    let mut demo = Running(machine.andon(&["demo", "--no-open"]).stdout(Stdio::piped()).spawn().unwrap());
    let first_line = BufReader::new(demo.0.stdout.take().unwrap()).lines().next().unwrap().unwrap();
    assert!(first_line.contains("http://127.0.0.1:"));
    let folders = fs::read_dir(&machine.root).unwrap().map(|entry| entry.unwrap().path().join("andon"));
    let home = folders.into_iter().find(|home| home.exists()).unwrap();
    let ask = |command: &str| {
        let output = machine.andon(&[command, "--json"]).env("ANDON_HOME", &home).output().unwrap();
        serde_json::from_slice::<serde_json::Value>(&output.stdout).unwrap()
    };
    let first = ask("list");
    for column in ["backlog", "in_progress", "waiting", "in_review", "done"] {
        assert!(first.as_array().unwrap().iter().any(|card| card["column"] == column), "{column}");
    }
    let cards = eventually(|| {
        let cards = ask("list");
        if cards.to_string().contains(r#""state":"merged""#) { Ok(cards) } else { Err(cards.to_string()) }
    });
    let titled = |title: &str| cards.as_array().unwrap().iter().find(|card| card["title"] == title).unwrap();
    check(titled("Show the exchange rate on invoices"), json!({"column": "backlog", "issue": {"number": 415}}));
    check(titled("Remove the old feature flags"), json!({"column": "done"}));
    let red = "Round tax per line, not per order";
    check(titled(red), json!({"column": "in_review", "pull_requests": [{"standing": {"checks": {"failed": 1}}}]}));
    let shown = machine.andon(&["pr", "show", red]).env("ANDON_HOME", &home).output().unwrap();
    assert!(String::from_utf8_lossy(&shown.stdout).contains("2 of 318 tests failed"), "{shown:?}");
    eventually(|| Some(()).filter(|()| ask("list") != cards).ok_or("nothing moved".to_owned()));
    check(&ask("doctor"), json!({"sources": [{"problems": []}, {"problems": []}]}));
    assert!(!machine.home.exists() && !machine.claude.exists());
}

#[test]
fn the_demo_takes_its_folder_along_however_it_is_ended() {
    for signal in [Signal::INT, Signal::TERM, Signal::KILL] {
        let machine = Machine::new();
        let mut demo = machine.andon(&["demo", "--no-open"]);
        let mut demo = Running(demo.process_group(0).stdout(Stdio::piped()).spawn().unwrap());
        BufReader::new(demo.0.stdout.as_mut().unwrap()).lines().next().unwrap().unwrap();
        let names = || fs::read_dir(&machine.root).unwrap().map(|entry| entry.unwrap().file_name());
        let folders = || names().filter(|name| name.to_string_lossy().starts_with("andon-demo-")).count();
        assert_eq!(folders(), 1);
        // A terminal signals the whole group.
        kill_process_group(Pid::from_child(&demo.0), signal).unwrap();
        assert_eq!(demo.0.wait().unwrap().success(), signal != Signal::KILL, "{signal:?}");
        eventually(|| Some(()).filter(|()| folders() == 0).ok_or(format!("it is left after {signal:?}")));
    }
}

#[test]
fn the_committed_openapi_document_is_current() {
    let committed = fs::read_to_string(repository().join("web/openapi.json")).unwrap();
    assert!(Machine::new().run(&["openapi"]) == committed, "run `cargo run -- openapi > web/openapi.json`");
}

#[test]
fn silent_connections_without_a_token_shut_nobody_out() {
    let machine = Machine::new();
    let mut serve = machine.program("/bin/sh");
    serve.args(["-c", r#"ulimit -n 256 && exec "$0" serve --port=0 --no-open"#, env!("CARGO_BIN_EXE_andon")]);
    let server = crate::support::Server::start(serve, &machine.home);
    let mut page = server.socket(&[("Authorization", &format!("Bearer {}", server.token))]).unwrap();
    let _silent: Vec<_> = (0..300).map(|_| std::net::TcpStream::connect(&server.address).unwrap()).collect();
    assert_eq!(machine.cards(), json!([]));
    machine.session("s").turn("Go");
    assert_eq!(page.next("change")["cards"][0]["title"], "Go");
}
