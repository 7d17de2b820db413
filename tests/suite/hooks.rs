//! Hooks: putting them in Claude Code's settings, the hook itself, and what the board makes of its events.

use std::fs::{self, Permissions};
use std::io::Write;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::Path;
use std::process::{Command, Stdio};

use serde_json::{Value, json};

use crate::support::rig::{Rig, andon, answer, in_the_rig, input, press, serve, submit, tmux, wait_for_screen};
use crate::support::{Machine, ago, check, eventually, lacks, write_program};

const THEIRS: &str = "\u{feff}{\r\n\t\"statusLine\" : {\"type\":\"command\", \"command\":\"bar SECRET\"},\r\n\t\"hooks\": {\
    \"Stop\": [{\"hooks\": [{\"type\": \"command\", \"command\": \"say done\"}]}], \"SessionEnd\": []},\r\n\t\"n\": 1.50\r\n}";

fn feed(mut command: Command, payload: &[u8]) {
    let mut hook = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    hook.stdin.take().unwrap().write_all(payload).unwrap();
    let output = hook.wait_with_output().unwrap();
    assert!(output.status.success() && output.stdout.is_empty() && output.stderr.is_empty(), "{output:?}");
}

fn payload(session: &str, event: &str, mut fields: Value) -> Vec<u8> {
    (fields["session_id"], fields["hook_event_name"]) = (session.into(), event.into());
    fields["cwd"] = "/work-tree/shop".into();
    fields.to_string().into_bytes()
}

fn fire(machine: &Machine, session: &str, event: &str, fields: Value) {
    feed(machine.andon(&["hook"]), &payload(session, event, fields));
}

/// A script's hook never waits, as for a dialog that is left to the terminal.
fn open_dialog(machine: &Machine, session: &str, call: Value) {
    let mut hook = machine.andon(&["hook"]);
    hook.env("CLAUDE_CODE_ENTRYPOINT", "sdk-ts");
    feed(hook, &payload(session, "PermissionRequest", call));
}

fn mode(path: &Path) -> u32 {
    path.metadata().unwrap().permissions().mode() & 0o777
}

fn has_claude(machine: &Machine, version: &str) {
    write_program(&machine.root.join("bin/claude"), &format!("echo {version}"));
}

#[test]
fn hooks_are_removed_even_when_the_config_has_a_mistake() {
    let machine = Machine::new();
    machine.write("settings.json", THEIRS);
    machine.run(&["hooks", "install"]);
    machine.config("archive_afer = ");
    check(&machine.json(&["hooks", "uninstall"]), json!({"state": "absent"}));
    assert_eq!(fs::read_to_string(machine.claude.join("settings.json")).unwrap(), THEIRS);
}

#[test]
fn a_persons_own_settings_survive_install_update_and_uninstall_to_the_byte() {
    let machine = Machine::new();
    let (file, real) = (machine.claude.join("settings.json"), machine.claude.join("dotfiles/claude.json"));
    machine.write("dotfiles/claude.json", THEIRS);
    fs::set_permissions(&real, Permissions::from_mode(0o640)).unwrap();
    symlink("dotfiles/claude.json", &file).unwrap();
    let text = || fs::read_to_string(&real).unwrap();

    let preview = machine.json(&["hooks", "install", "--dry-run"]);
    assert_eq!(text(), THEIRS);
    assert!(!preview.to_string().contains("SECRET"));
    let installed = machine.json(&["hooks", "install"]);
    check(&installed, json!({"state": "installed", "changed": preview["preview"], "claude_version": null}));
    let (once, backup) = (text(), Path::new(installed["backup"].as_str().unwrap()));
    assert!(once.contains("PermissionRequest") && once.contains("say done") && !once.contains("Interrupt"));
    assert_eq!((fs::read_to_string(backup).unwrap().as_str(), mode(backup)), (THEIRS, 0o600));
    check(&machine.json(&["hooks", "install"]), json!({"changed": ""}));
    assert_eq!(text(), once);

    has_claude(&machine, "2.1.358");
    check(&machine.json(&["doctor"])["hooks"], json!({"state": "outdated", "claude_version": "2.1.358"}));
    machine.run(&["hooks", "install"]);
    assert!(text().contains("\"Interrupt\""));
    machine.run(&["hooks", "uninstall"]);
    assert_eq!((text().as_str(), mode(&real), file.is_symlink()), (THEIRS, 0o640, true));

    machine.run(&["hooks", "install"]);
    fs::write(&real, text().replace("1.50", "2.50")).unwrap();
    machine.run(&["hooks", "uninstall"]);
    assert!(text().contains("2.50") && text().contains("say done") && !text().contains("andon"), "{}", text());
}

#[test]
fn settings_that_cannot_be_edited_are_left_alone_with_the_reason() {
    let machine = Machine::new();
    let cases = [
        ("{\n  \"model\": \"opus\",\n}", "line 3 column 1"),
        ("[]", "JSON object"),
        ("{\"hooks\": []}", "should be an object"),
        ("{\"hooks\": {\"Stop\": {}}}", "hooks.Stop"),
        ("{\"hooks\": {}, \"hooks\": {}}", "twice"),
    ];
    for (text, cause) in cases {
        machine.write("settings.json", text);
        let error = machine.fail(&["hooks", "install"]);
        assert!(error.contains(cause) && error.contains("settings.json"), "{error}");
        assert_eq!(fs::read_to_string(machine.claude.join("settings.json")).unwrap(), text);
    }
}

#[test]
fn the_installed_line_runs_from_an_awkward_path_and_is_silent_once_andon_is_gone() {
    let mut machine = Machine::new();
    machine.home = machine.root.join("it's $HOME");
    let program = machine.root.join("my tools/andon");
    fs::create_dir(program.parent().unwrap()).unwrap();
    symlink(env!("CARGO_BIN_EXE_andon"), &program).unwrap();
    let server = machine.serve();
    check(&server.get("/api/status"), json!({"offer_hooks": true}));
    drop(server);
    assert!(machine.program(&program).args(["hooks", "install"]).output().unwrap().status.success());
    check(&machine.serve().get("/api/status"), json!({"offer_hooks": false}));

    let file = machine.claude.join("settings.json");
    let settings: Value = serde_json::from_slice(&fs::read(&file).unwrap()).unwrap();
    assert_eq!(settings["hooks"]["PermissionRequest"][0]["hooks"][0]["timeout"], 86_400);
    let line = || {
        let mut shell = machine.program("/bin/sh");
        shell
            .env_remove("ANDON_HOME")
            .arg("-c")
            .arg(settings["hooks"]["Stop"][0]["hooks"][0]["command"].as_str().unwrap());
        shell
    };
    feed(line(), &payload("one", "UserPromptSubmit", json!({"prompt": "Fix login"})));
    check(&machine.cards(), json!([{"title": "Fix login", "column": "in_progress", "project": "/work-tree/shop"}]));

    fs::remove_file(&program).unwrap();
    feed(line(), b"");
    assert!(machine.run(&["hooks", "status"]).contains("my tools/andon, which does not exist"));
    machine.run(&["hooks", "uninstall"]);
    assert!(!file.exists());
}

#[test]
fn the_hook_is_silent_whatever_it_gets_and_keeps_only_a_line_in_private() {
    let machine = Machine::new();
    machine.config("not a config");
    let deep = "[".repeat(100_000);
    for input in [&b""[..], b"\xff\xfe{", b"[]", b"{\"session_id\": 1}", deep.as_bytes()] {
        feed(machine.andon(&["hook", "--from-a-later-release"]), input);
    }
    let mut unwritable = machine.andon(&["hook"]);
    unwritable.env("ANDON_HOME", machine.home.join("config.toml/below"));
    feed(unwritable, &payload("one", "Stop", json!({})));
    machine.config("");

    fire(&machine, "one", "UserPromptSubmit", json!({"prompt": format!("{}CANARY", "Fix it. ".repeat(100))}));
    let write = json!({"tool_name": "Write", "tool_input": {"file_path": "/work-tree/shop/a", "content": "CANARY"}});
    open_dialog(&machine, "one", write.clone());
    check(&machine.card("one"), json!({"reason": "permission", "detail": "Write: a"}));
    let mut huge = write;
    huge["tool_response"] = "CANARY".repeat(1 << 20).into();
    fire(&machine, "one", "PostToolUse", huge);
    check(&machine.card("one"), json!({"column": "in_progress", "detail": null}));

    let spool = machine.home.join("spool/events.jsonl");
    let kept = fs::read_to_string(&spool).unwrap();
    assert!(kept.lines().count() == 3 && !kept.contains("CANARY"), "{kept}");
    assert_eq!((mode(&spool), mode(spool.parent().unwrap())), (0o600, 0o700));
}

#[test]
fn a_full_spool_turns_over_under_many_hooks_and_loses_none() {
    let machine = Machine::new();
    let (server, spool) = (machine.serve(), machine.home.join("spool"));
    for round in 0..2 {
        let mut file = fs::File::options().append(true).create(true).open(spool.join("events.jsonl")).unwrap();
        let room = (1 << 20) - 1000 - file.metadata().unwrap().len() as usize;
        file.write_all(format!("{}\n", "x".repeat(room)).as_bytes()).unwrap();
        std::thread::scope(|scope| {
            for number in 0..12 {
                let (machine, session) = (&machine, format!("session-{round}-{number}"));
                scope.spawn(move || fire(machine, &session, "UserPromptSubmit", json!({"prompt": "Go"})));
            }
        });
        server.wait_for_cards(vec![json!({"column": "in_progress"}); 12 * (round + 1)].into());
    }
    assert!(server.get("/api/hooks")["spool_bytes"].as_u64().unwrap() < (1 << 20) + 5000);
    check(&machine.problems(), json!({"damaged_line": 2}));
}

#[test]
fn hooks_show_an_old_versions_dialog_at_once_and_its_files_show_the_refusal() {
    let machine = Machine::new();
    let (session, pid) = (machine.session("one"), std::process::id());
    session.prompt("Fix login");
    let old = |status: &str| json!({"status": status, "statusUpdatedAt": null, "updatedAt": ago(0)});
    session.session_file(pid, old("busy"));
    let server = machine.serve();
    fire(&machine, "one", "UserPromptSubmit", json!({"prompt": "Fix login"}));
    let call = json!({"tool_name": "Bash", "tool_input": {"command": "make"}});
    fire(&machine, "one", "PreToolUse", call.clone());
    server.wait_for_cards(json!([{"column": "in_progress", "detail": "Bash: make", "caveat": null}]));
    open_dialog(&machine, "one", call);
    server.wait_for_cards(json!([{"reason": "permission", "detail": "Bash: make"}]));

    fire(&machine, "nested", "Stop", json!({}));
    session.session_file(pid, old("idle"));
    server.wait_for_cards(json!([{"reason": "interrupted"}]));
    session.exits(pid);
    server.wait_for_cards(json!([{"column": "done"}]));
}

#[test]
fn the_input_box_shows_that_an_old_versions_dialog_was_answered() {
    if lacks(&["tmux"]) {
        return;
    }
    let machine = Machine::new();
    let tmux = |arguments: &[&str]| {
        let output = machine.program("tmux").args(["-u", "-f", "/dev/null"]).args(arguments).output().unwrap();
        String::from_utf8(output.stdout).unwrap()
    };
    // The pane, and with it the server, ends by itself if the test fails.
    let screens = "printf 'Do you want to proceed?\\n❯ 1. Yes\\n  2. No\\n'; read -t 200; \
        printf '────\\n❯\u{a0}\\n────\\n'; read -t 200";
    let pid = tmux(&["new", "-d", "-P", "-F", "#{pane_pid}", "/bin/bash", "-c", screens]);
    eventually(|| Some(()).filter(|()| tmux(&["capture-pane", "-p"]).contains("2. No")).ok_or(String::new()));
    machine.session("one").session_file(pid.trim().parse().unwrap(), json!({"status": "busy"})).prompt("Go");
    open_dialog(&machine, "one", json!({"tool_name": "WebFetch", "tool_input": {"url": "docs"}}));

    let server = machine.serve();
    server.wait_for_cards(json!([{"reason": "permission", "detail": "WebFetch: docs"}]));
    tmux(&["send-keys", "Enter"]);
    server.wait_for_cards(json!([{"column": "in_progress", "detail": "WebFetch: docs"}]));
    tmux(&["kill-server"]);
}

#[test]
fn a_session_that_was_cleared_and_closed_while_andon_was_down_is_one_card() {
    let machine = Machine::new();
    machine.session("before").aged(60).turn("Fix login");
    machine.session("after").turn("Go on");
    for (ended, started) in [("before", "unused"), ("unused", "after")] {
        fire(&machine, ended, "SessionEnd", json!({"reason": "clear"}));
        fire(&machine, started, "SessionStart", json!({"source": "clear"}));
    }
    check(&machine.cards(), json!([{"title": "Fix login", "session_ids": ["before", "after"], "column": "done"}]));
}

#[test]
fn with_hooks_both_versions_tell_a_dialog_from_a_slow_tool_even_outside_tmux() {
    in_the_rig(|rig| {
        let installed = andon(&["hooks", "install"]);
        assert_eq!(installed["events"].as_array().unwrap().contains(&json!("Interrupt")), !rig.is_old);
        // Without its variables, andon cannot find the pane, as for a session in a plain terminal.
        let claude = "exec env -u TMUX -u TMUX_PANE claude --permission-mode default";
        tmux(&["new", "-d", "-s", "a", "-x", "200", "-y", "50", claude]);
        wait_for_screen("a", |screen| input(screen).is_some());

        let slow = "touch 'made'; until [ -e /tmp/go ]; do sleep 0.1; done";
        submit("a", &format!("[[agent ((bash {slow})) ((say Found.))]] [[say Asked.]]"));
        let detail = format!("Bash: {slow}");
        rig.only_card(json!({"reason": "permission", "detail": detail, "subagents_running": 1, "terminals": []}));
        // With no server, the hook leaves a background subagent's dialog to the terminal.
        rig.kill_server();
        wait_for_screen("a", |screen| screen.contains("Do you want to proceed?"));
        let rig = Rig { is_old: rig.is_old, server: serve(&[]) };
        answer("a", "Do you want to proceed?", "Enter");
        rig.only_card(json!({"column": "in_progress", "detail": detail, "caveat": null}));
        fs::write("/tmp/go", "").unwrap();
        let finished = if rig.is_old { "Asked." } else { "Done." };
        rig.only_card(json!({"reason": "your_turn", "subagents_running": 0, "detail": finished}));

        submit("a", "[[write refused.txt text]]");
        rig.only_card(json!({"reason": "permission", "detail": "Write: refused.txt"}));
        answer("a", "Do you want to", "Escape");
        rig.only_card(json!({"reason": "interrupted"}));

        submit("a", "[[ask Which database?|Postgres|SQLite]] [[sleep 500]]");
        rig.only_card(json!({"reason": "question", "detail": "Which database?"}));
        answer("a", "Choose Postgres", "Enter");
        rig.only_card(json!({"column": "in_progress"}));
        press("a", "Escape");
        let card = rig.only_card(json!({"reason": "interrupted"}));

        let spool = fs::read_to_string("/tmp/andon/spool/events.jsonl").unwrap();
        let origin = json!({"origin": {"pid": rig.session_file(&card)["pid"], "scripted": false}});
        spool.lines().for_each(|line| check(&serde_json::from_str(line).unwrap(), origin.clone()));
        assert!(!tmux(&["capture-pane", "-p", "-S", "-", "-t", "a"]).to_lowercase().contains("hook error"));
    });
}
