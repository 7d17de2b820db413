//! The policy from end to end, against a real ntfy server. That nothing was sent shows in what comes next.

use std::io::{BufRead, BufReader, Write};
use std::net::{TcpListener, TcpStream};
use std::path::Path;
use std::process::Stdio;
use std::time::Duration;

use serde_json::{Value, json};
use tungstenite::client::IntoClientRequest;
use tungstenite::{Message, WebSocket};

use super::{AT_ONCE, Agent};
use crate::support::{Machine, Running, Server, check, eventually, find_program, lacks, skip};

struct Ntfy {
    stream: BufReader<TcpStream>,
    _process: Running,
}

impl Ntfy {
    /// Also makes it the machine's channel.
    fn start(machine: &Machine) -> Option<Self> {
        let fetched = Path::new(env!("CARGO_TARGET_TMPDIR")).with_file_name("ntfy/bin/ntfy");
        let Some(program) = Some(fetched).filter(|path| path.exists()).or_else(|| find_program("ntfy")) else {
            skip("ntfy is not installed");
            return None;
        };
        let address = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().to_string();
        std::fs::write(machine.root.join("ntfy.yml"), format!("listen-http: \"{address}\"")).unwrap();
        let mut serve = machine.program(program);
        let process = Running(serve.args(["serve", "--config", "ntfy.yml"]).stderr(Stdio::null()).spawn().unwrap());
        let mut stream = eventually(|| TcpStream::connect(&address).map_err(|error| error.to_string()));
        stream.set_read_timeout(Some(Duration::from_secs(90))).unwrap();
        stream.write_all(b"GET /waits/json HTTP/1.0\r\n\r\n").unwrap();
        let channel = format!("kind = \"ntfy\"\nurl = \"http://{address}\"\ntopic = \"waits\"\n");
        machine.config(&format!("{AT_ONCE}[notifications.channels.phone]\n{channel}"));
        let mut ntfy = Self { stream: BufReader::new(stream), _process: process };
        ntfy.next_event("open");
        Some(ntfy)
    }

    fn next_event(&mut self, kind: &str) -> Value {
        let events = (&mut self.stream).lines().filter_map(|line| serde_json::from_str::<Value>(&line.unwrap()).ok());
        events.take(3).find(|event| event["event"] == kind).unwrap()
    }

    #[track_caller]
    fn gets(&mut self, expected: Value) {
        check(&self.next_event("message"), expected);
    }
}

/// Returns once the server knows.
fn look_at(server: &Server, card: &Value) -> WebSocket<TcpStream> {
    let mut request = format!("ws://{}/api/live", server.address).into_client_request().unwrap();
    request.headers_mut().insert("authorization", format!("Bearer {}", server.token).parse().unwrap());
    let (mut socket, _) = tungstenite::client(request, TcpStream::connect(&server.address).unwrap()).unwrap();
    socket.send(Message::text(json!({"type": "looking", "card": card}).to_string())).unwrap();
    socket.send(Message::Ping(Vec::new().into())).unwrap();
    while !socket.read().unwrap().is_pong() {}
    socket
}

#[test]
fn each_wait_is_exactly_one_message() {
    let machine = Machine::new();
    let Some(mut ntfy) = Ntfy::start(&machine) else { return };
    let agent = |id: &str| Agent::new(&machine, id, id);
    let old = agent("old");
    old.opens_dialog();
    check(&machine.card("old"), json!({"reason": "permission"}));
    let mut server = machine.serve();

    let login = Agent::new(&machine, "login", "Fix “login” =?UTF-8?B?eA==?= 😀");
    let id = login.asks(&server, "touch made.txt");
    ntfy.gets(json!({
        "title": "Fix “login” =\u{2060}?UTF-8?B?eA==\u{2060}?= 😀",
        "message": "Needs permission · shop\nBash: touch made.txt",
        "click": format!("http://{}/cards/{id}", server.address),
        "priority": 4,
    }));

    let (brief, stopped, muted, watched) = (agent("brief"), agent("stopped"), agent("muted"), agent("watched"));
    server.wait_for_card("brief", json!({"column": "in_progress"}));
    brief.session.reply("Done.").runs_in(brief.pid, "idle");
    server.wait_for_card("brief", json!({"reason": "your_turn", "unread": true}));
    stopped.session.prompt("[Request interrupted by user]").runs_in(stopped.pid, "idle");
    server.wait_for_card("stopped", json!({"reason": "interrupted"}));
    server.wait_for_card("muted", json!({"machine": "local"}));
    check(&machine.json(&["mute", "muted"]), json!({"muted": true}));
    muted.asks(&server, "ls");
    let tab = look_at(&server, &server.wait_for_card("watched", json!({"machine": "local"}))["id"]);
    watched.asks(&server, "ls");

    let process = machine.process();
    let long = Agent::in_process(machine.session("long").aged(120), "long", process.0.id());
    let now = machine.session("long");
    now.call("Agent", json!({})).result(
        "Agent",
        "",
        json!({"status": "async_launched", "isAsync": true, "agentId": "a1"}),
    );
    now.subagent("a1").prompt("Look around");
    now.reply("It runs in the background.").runs_in(long.pid, "idle");
    server.wait_for_card("long", json!({"evidence": {"text": "A background subagent is still running."}}));

    login.is_answered(&server);
    login.asks(&server, "touch again.txt");
    ntfy.gets(json!({"message": "Needs permission · shop\nBash: touch again.txt"}));
    drop(tab);
    ntfy.gets(json!({"title": "watched"}));
    now.runs_in(long.pid, "busy")
        .prompt("<task-notification><task-id>a1</task-id><status>completed</status></task-notification>");
    now.reply("All is well.").runs_in(long.pid, "idle");
    ntfy.gets(json!({"title": "long", "message": "Your turn · shop\nAll is well."}));

    // Held by quiet hours, then across a kill, and joined by another.
    let hour = jiff::Timestamp::now().as_second() / 3600;
    let hours = format!("{}:00-{}:00", (hour + 23) % 24, (hour + 2) % 24);
    machine.run(&["notify", "set", "--quiet-hours", &hours, "--time-zone", "UTC", "--titles-only"]);
    let (held, missed, late) = (agent("held"), agent("missed"), agent("late"));
    let id = held.asks(&server, "cat secret");
    eventually(|| {
        let owed = std::fs::read_to_string(machine.home.join("notices-owed.json")).unwrap_or_default();
        if owed.contains(&id) { Ok(()) } else { Err(owed) }
    });
    missed.calls(&server, "ls");
    server.process.kill();
    missed.opens_dialog();
    let server = machine.serve();
    late.asks(&server, "ls");
    machine.run(&["notify", "set", "--quiet-hours", ""]);
    ntfy.gets(json!({
        "title": "2 cards need you",
        "message": "Needs permission: held\nNeeds permission: late",
        "click": format!("http://{}/", server.address),
    }));

    machine.run(&["project", "set", "shop", "--mute"]);
    late.is_answered(&server);
    late.asks(&server, "pwd");
    let process = machine.process();
    Agent::in_process(machine.session_in("other", "/work-tree/blog"), "other", process.0.id()).asks(&server, "ls");
    ntfy.gets(json!({"title": "other", "message": "Needs permission"}));
}

#[test]
fn a_person_at_the_cards_tmux_pane_is_not_told() {
    let machine = Machine::new();
    let Some(mut ntfy) = Ntfy::start(&machine).filter(|_| !lacks(&["tmux"])) else { return };
    let tmux = |arguments: &[&str]| {
        let output = machine.program(machine.root.join("bin/tmux")).args(arguments).output().unwrap();
        String::from_utf8(output.stdout).unwrap().trim().to_owned()
    };
    // The tmux server ends with these, even if the test does not get to its end.
    let (sleep, env) = (find_program("sleep").unwrap(), find_program("env").unwrap());
    let pane = |name: &str| {
        let pid = tmux(&["new-session", "-d", "-s", name, "-P", "-F", "#{pane_pid}", sleep.to_str().unwrap(), "300"]);
        Agent::in_process(machine.session(name), name, pid.parse().unwrap())
    };
    let (attended, alone) = (pane("attended"), pane("alone"));
    tmux(&[
        "new-session",
        "-d",
        "-s",
        "person",
        env.to_str().unwrap(),
        "-u",
        "TMUX",
        "tmux",
        "attach",
        "-t",
        "attended",
    ]);
    eventually(|| if tmux(&["list-clients"]).is_empty() { Err("no client".to_owned()) } else { Ok(()) });
    let server = machine.serve();
    attended.calls(&server, "ls");
    alone.calls(&server, "ls");
    eventually(|| {
        let card = server.get("/api/cards/attended");
        if card["actions"].as_array().unwrap().contains(&json!("interrupt")) { Ok(()) } else { Err(card.to_string()) }
    });
    tmux(&["send-keys", "-t", "person", "x"]);
    attended.opens_dialog();
    server.wait_for_card("attended", json!({"reason": "permission"}));
    tmux(&["send-keys", "-t", "person", "x"]);
    alone.opens_dialog();
    ntfy.gets(json!({"title": "alone"}));
    tmux(&["kill-server"]);
}
