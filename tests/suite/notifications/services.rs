//! What each service is sent, how failures are met, and that no secret comes out.

use std::fs::{self, File};
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::process::Output;
use std::time::Duration;

use base64::prelude::{BASE64_STANDARD, Engine};
use hmac::{Hmac, KeyInit, Mac};
use serde_json::{Value, json};

use super::mock::{CANARY, Mock};
use super::{AT_ONCE, Agent};
use crate::support::{Machine, Server, check, eventually};

fn add(machine: &Machine, kind: &str, name: &str, input: &str) -> Output {
    let file = machine.root.join("input");
    fs::write(&file, input).unwrap();
    machine.andon(&["notify", "add", kind, "--name", name, "--json"]).stdin(File::open(file).unwrap()).output().unwrap()
}

fn printed(output: Output) -> String {
    String::from_utf8([output.stdout, output.stderr].concat()).unwrap()
}

#[track_caller]
fn keeps_the_secret(text: &str) {
    assert!(!text.contains("canary"), "{text}");
}

#[test]
fn each_service_gets_its_own_form_and_its_own_retries() {
    let (machine, mock) = (Machine::new(), Mock::start());
    machine.config(AT_ONCE);
    let mut serve = machine.andon(&["serve", "--port", "0", "--no-open"]);
    serve.env("ANDON_LOG", "trace");
    let server = Server::start(serve, &machine.home);
    let secret = format!("whsec_{CANARY}na");
    let channels = [
        ("hangs", "slack"),
        ("pushover", "pushover"),
        ("wrong-key", "pushover"),
        ("spent", "pushover"),
        ("slack", "slack"),
        ("discord", "discord"),
        ("deleted", "discord"),
        ("limited", "webhook"),
        ("down", "webhook"),
        ("moved", "webhook"),
    ];
    for (name, kind) in channels {
        let mut values = json!({"url": format!("{}/{name}/api/webhooks/{CANARY}", mock.url)});
        match kind {
            "pushover" => (values["token"], values["user"]) = (CANARY.into(), CANARY.into()),
            "webhook" => values["secret"] = secret.as_str().into(),
            _ => {}
        }
        if name == "wrong-key" {
            values["user"] = CANARY.replace('0', "1").into();
        }
        let added =
            server.post("/api/notifications/channels", json!({"kind": kind, "name": name, "values": values}), None);
        assert_eq!(added.json(), json!({"name": name, "kind": kind, "last": null}));
    }

    // One notice for two waits, of which one ends before the retries.
    server.post("/api/notifications", json!({"grace": "1h"}), None).json();
    let (hostile, other) =
        (Agent::new(&machine, "s1", "Ping @everyone & <!channel>"), Agent::new(&machine, "s2", "Other"));
    let id = hostile.asks(&server, "echo [x](http://e) <@U1>");
    other.asks(&server, "ls");
    server.post("/api/notifications", json!({"grace": "0s"}), None).json();
    let (board, first) = (format!("http://{}/", server.address), mock.request("limited", 1));
    mock.request("down", 1);
    other.is_answered(&server);

    let lines = "Needs permission: Ping @everyone & <!channel> · Bash: echo [x](http://e) <@U1>\nNeeds permission: Other · Bash: ls";
    check(&mock.request("pushover", 1).json, json!({"title": "2 cards need you", "message": lines, "url": board}));
    let slack = mock.request("slack", 1);
    let escaped = lines.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;");
    check(&slack.json["blocks"][1], json!({"text": {"type": "plain_text", "text": escaped}}));
    assert_eq!(slack.text.matches('<').count(), 1, "only our own link: {}", slack.text);
    let discord = mock.request("discord", 1);
    check(&discord.json, json!({"allowed_mentions": {"parse": []}}));
    let content = discord.json["content"].as_str().unwrap();
    assert!(content.contains(r"\@everyone") && content.contains(r"\[x\]\(http\:\/\/e\) \<\@U1\>"), "{content}");
    assert!(
        content.ends_with(&format!("<{board}>"))
            && discord.uri.ends_with(&format!("/api/v10/webhooks/{CANARY}?wait=true"))
    );

    let second = mock.request("limited", 2);
    assert!(second.at - first.at >= Duration::from_secs(6));
    assert!(mock.request("down", 2).at - mock.request("down", 1).at >= Duration::from_secs(5));
    let card = json!({"id": id, "reason": "permission", "project": "shop", "url": format!("{board}cards/{id}")});
    check(&second.json, json!({"type": "cards.waiting", "data": {"cards": [card]}}));
    let header = |name: &str| second.headers[name].to_str().unwrap();
    assert_eq!(first.headers["webhook-id"], header("webhook-id"));
    assert!(first.headers["webhook-timestamp"] != header("webhook-timestamp"));
    let mac = Hmac::<sha2::Sha256>::new_from_slice(&BASE64_STANDARD.decode(&secret[6..]).unwrap()).unwrap();
    let signed = format!("{}.{}.{}", header("webhook-id"), header("webhook-timestamp"), second.text);
    let signature = BASE64_STANDARD.decode(header("webhook-signature").strip_prefix("v1,").unwrap()).unwrap();
    mac.chain_update(signed).verify_slice(&signature).unwrap();
    let once =
        ["pushover", "wrong-key", "spent", "moved", "deleted", "elsewhere"].map(|name| mock.received(name).len());
    assert_eq!(once, [1, 1, 1, 1, 1, 0]);

    other.asks(&server, "pwd");
    mock.request("moved", 2);
    mock.request("discord", 2);
    assert_eq!(mock.received("deleted").len(), 1, "a deleted webhook is left alone");

    let failing = |report: &Value| -> Vec<String> {
        let messages =
            report["warnings"].as_array().unwrap().iter().map(|warning| warning["message"].as_str().unwrap());
        messages.map(|text| text.trim_start_matches("Notifications do not reach the channel ").to_owned()).collect()
    };
    let expected = [
        "deleted. That webhook does not exist (HTTP 404)",
        "moved. It redirects, which andon does not follow (HTTP 307)",
        "spent. This month's messages are used up (HTTP 429)",
        "wrong-key. It does not know the user key, or the user has no device (HTTP 400)",
    ];
    assert_eq!(failing(&server.get("/api/status")), expected);
    machine.run(&["notify", "remove", "moved"]);
    eventually(|| {
        Some(failing(&server.get("/api/status"))).filter(|left| left.len() == 3).ok_or("a banner stays".into())
    });
    for path in ["notifications", "status", "settings", "doctor", "projects", "audit"] {
        keeps_the_secret(&server.get(&format!("/api/{path}")).to_string());
    }
    let log = server.log.clone();
    drop(server);
    keeps_the_secret(&fs::read_to_string(log).unwrap());
    assert_eq!(failing(&machine.json(&["doctor"])), [expected[0], expected[2], expected[3]]);
    for (path, content) in machine.stored_files().iter().filter(|(path, _)| !path.ends_with("config.toml")) {
        assert!(!String::from_utf8_lossy(content).contains("canary"), "{path:?}");
    }
}

#[test]
fn commands_set_channels_up_with_no_server_and_quote_no_secret() {
    let (machine, mock) = (Machine::new(), Mock::start());
    let (file, theirs) = (machine.home.join("config.toml"), "# Mine\r\narchive_after = \"7d\"\r\n");
    machine.config(theirs);
    fs::set_permissions(&file, fs::Permissions::from_mode(0o644)).unwrap();
    let values = format!("url={}/pushover/\nuser={CANARY}\ntoken={CANARY}\n", mock.url);
    assert!(add(&machine, "pushover", "phone", &values).status.success());
    assert_eq!(file.metadata().unwrap().mode() & 0o777, 0o600);
    let sent = json!([{"name": "phone", "kind": "pushover", "last": {"error": null, "failures": 0}}]);
    check(&machine.json(&["notify", "test"]), sent.clone());
    check(&machine.json(&["notify", "list"]), sent);
    check(&mock.request("pushover", 1).json, json!({"title": "A test from andon"}));
    let warnings = || machine.json(&["doctor"])["warnings"].to_string();
    assert_eq!(warnings(), "[]");
    fs::set_permissions(&file, fs::Permissions::from_mode(0o640)).unwrap();
    assert!(warnings().contains("lets other users read it"));

    let refusals = [
        ("pushover", "phone", values.clone(), "already a channel named phone"),
        ("pushover", "two", "user=canary".to_owned(), "user must be 30 letters and digits"),
        ("slack", "two", "url=ftp://canary".to_owned(), "url must be an address"),
        ("slack", "two", "canary".to_owned(), "Line 1"),
        ("ntfy", "two", String::new(), "The keys for ntfy are topic, url, token"),
        ("slack", "a b", format!("url={}/canary", mock.url), "name must be"),
        ("ntfy", "two", format!("topic=t\nurl={}/canary", mock.url), "with no topic"),
        ("webhook", "two", format!("url={}/canary", mock.url), "secret is missing"),
    ];
    let before = fs::read_to_string(&file).unwrap();
    for (kind, name, input, cause) in refusals {
        let said = printed(add(&machine, kind, name, &input));
        assert!(said.contains(cause), "{said}");
        keeps_the_secret(&said);
    }
    assert_eq!(fs::read_to_string(&file).unwrap(), before);

    // An https address at which no TLS is spoken.
    add(&machine, "slack", "broken", &format!("url={}/{CANARY}", mock.url.replace("http", "https")));
    let output = machine.andon(&["notify", "test", "broken"]).output().unwrap();
    assert!(!output.status.success());
    let said = printed(output);
    assert!(said.contains("failed"), "{said}");
    keeps_the_secret(&said);
    machine.run(&["notify", "remove", "broken"]);
    machine.run(&["notify", "remove", "phone"]);
    assert_eq!(fs::read_to_string(&file).unwrap(), theirs);

    let channel = "[notifications.channels.a]\nkind = \"slack\"\n";
    let mistakes = [
        ("notifications = \"canary\"".to_owned(), 1),
        ("[notifications]\nchannels = \"canary\"".to_owned(), 2),
        ("[notifications.channels]\nslack = \"canary\"".to_owned(), 2),
        ("[notifications.channels.a]\nkind = \"canary\"".to_owned(), 2),
        (format!("{channel}url = canary"), 3),
        (format!("{channel}url = \"canary"), 3),
        (format!("{channel}url = [\"canary\"]"), 3),
        (format!("{channel}url = \"{}\"\ncanary = \"\"", mock.url), 4),
    ];
    for (text, line) in mistakes {
        machine.config(&text);
        let said = machine.fail(&["notify", "list"]);
        assert!(said.contains(&format!("line {line}:")), "{text}: {said}");
        keeps_the_secret(&said);
    }

    // Whichever way the file spells its tables, an edit keeps to it.
    for text in ["notifications = { grace = \"5s\" }", "\u{feff}notifications.grace = \"5S\""] {
        machine.config(text);
        assert!(add(&machine, "pushover", "phone", &values).status.success(), "{text}");
        check(
            &machine.json(&["notify", "set", "--titles-only"]),
            json!({"grace": "5s", "channels": [{"name": "phone"}]}),
        );
    }
    let unset = machine.json(&["notify", "set", "--grace", "0", "--quiet-hours", "None"]);
    check(&unset, json!({"grace": "0s", "quiet_hours": null}));
}
