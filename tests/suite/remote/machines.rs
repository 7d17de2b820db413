//! A card that one machine starts on another, through a hub.

use std::fs;
use std::path::Path;
use std::process::Command;

use serde_json::{Value, json};

use crate::support::rig::{ANDON, andon, in_the_rig, run};
use crate::support::{Server, check};

const ORIGIN: &str = "git@git.example:acme/shop.git";

fn on(host: &str, arguments: &[&str]) -> Command {
    let mut command = Command::new(ANDON);
    command
        .args(arguments)
        .env("ANDON_HOME", format!("/tmp/{host}"))
        .env("CLAUDE_CONFIG_DIR", format!("/tmp/{host}/claude"));
    command.current_dir("/tmp/clone");
    command
}

fn answer(host: &str, arguments: &[&str]) -> Result<Value, String> {
    let output = on(host, arguments).arg("--json").output().unwrap();
    serde_json::from_slice(&output.stdout)
        .ok()
        .filter(|_| output.status.success())
        .ok_or(String::from_utf8(output.stderr).unwrap())
}

#[test]
fn a_laptop_starts_a_card_on_a_server_and_can_then_be_closed() {
    in_the_rig(|rig| {
        run("git", &["remote", "add", "origin", ORIGIN]);
        run(
            "sh",
            &["-c", "git init -q /tmp/clone && git -C /tmp/clone remote add origin https://git.example/acme/shop"],
        );
        let hub = Server::announced_in(on("hub", &["hub", "serve", "--port=0"]), Path::new("/tmp/hub/hub.json"));
        let laptop = Server::start(on("laptop", &["serve", "--port=0", "--no-open"]), Path::new("/tmp/laptop"));
        let invitation = || answer("hub", &["hub", "invite"]).unwrap()["url"].as_str().unwrap().to_owned();
        let start = |machine| {
            let prompt = "zq7marker [[bash touch made.txt]] [[say Made.]]";
            answer(
                "laptop",
                &["new", "--start", "--worktree", "--permission-mode=default", "--machine", machine, prompt],
            )
        };
        assert!(start("server").unwrap_err().contains("joined no hub"));
        answer("laptop", &["join", &invitation(), "--name=laptop", "--as=traveller"]).unwrap();
        andon(&["hooks", "install"]);
        andon(&["project", "set", "."]);
        andon(&["join", &invitation(), "--name=server", "--as=keeper", "--control", "--terminals"]);
        assert!(start("server").unwrap_err().contains("does not let you control it"));
        assert!(start("auto").unwrap_err().contains("No machine that you may control"));
        andon(&["share", "--allow=traveller"]);
        laptop.wait_for(
            "/api/hub/machines?project=/tmp/clone",
            json!([{"name": "server", "online": true, "working": 0}]),
        );

        let card = start("auto").unwrap();
        check(&card, json!({"machine": "server"}));
        check(&laptop.get("/api/cards"), json!([]));
        drop(laptop);
        let id = card["id"].as_str().unwrap();
        let ask = hub.wait_for_card(id, json!({"asks": [{"kind": "permission"}]}))["asks"][0]["id"].clone();
        check(
            &hub.get("/api/audit?kind=command")["events"],
            json!([{"actor": "traveller", "origin": "machine laptop"}]),
        );
        for file in ["hub.db", "hub.db-wal"] {
            let bytes = fs::read(Path::new("/tmp/hub/hub").join(file)).unwrap();
            assert!(!String::from_utf8_lossy(&bytes).contains("zq7marker "), "{file} holds the prompt");
        }

        andon(&["share", "--share=content"]);
        hub.wait_for_card(
            id,
            json!({"worktree": rig.only_card(json!({}))["worktree"], "team": {"offline_since": null}}),
        );
        hub.post(&format!("/api/asks/{}/answer", ask.as_str().unwrap()), json!({"type": "allow"}), None).json();
        hub.wait_for_card(id, json!({"detail": "Made."}));
        check(&hub.get(&format!("/api/cards/{id}/changes")), json!({"files": [{"path": "made.txt"}]}));
        crate::terminals::viewer::Viewer::open(&hub, &format!("{id}/terminals/claude")).sees("Made.");
    });
}
