//! Gates against the real Claude Code.

use std::fs;
use std::path::Path;

use serde_json::{Value, json};

use super::has;
use crate::support::eventually;
use crate::support::rig::{
    andon, attach_job, in_the_rig, input, press, run, submit, terminal_of, tmux, wait_for_screen,
};

fn is_made(name: &str) -> bool {
    Path::new("/home/dev/project").join(name).exists()
}

fn wait_until(what: &str, holds: impl Fn() -> bool) {
    eventually(|| holds().then_some(()).ok_or(what.to_owned()));
}

fn times_claude_read(text: &str) -> usize {
    let log = fs::read_to_string("/home/dev/api-requests.jsonl").unwrap_or_default();
    log.lines().filter(|request| request.contains(text)).count()
}

/// A job shows its input box early, and empties it when its start-up hooks end.
fn submit_until_read(terminal: &str, text: &str) {
    let mut polls = 0;
    eventually(|| {
        let screen = tmux(&["capture-pane", "-p", "-J", "-t", terminal]);
        if times_claude_read(text) > 0 {
            return Ok(());
        }
        match input(&screen).filter(|_| polls % 40 == 0) {
            Some(typed) if typed.contains(text) => press(terminal, "Enter"),
            Some(_) if !screen.contains(text) => {
                press(terminal, "C-u");
                tmux(&["send-keys", "-t", terminal, "-l", text]);
            }
            _ => {}
        }
        polls += 1;
        Err(screen)
    });
}

fn open(mode: &str, prompt: &str) {
    let claude = ["claude", "--permission-mode", mode, "--allowedTools", "Bash(touch:*)", "--", prompt];
    tmux(&[&["new", "-d", "-s", mode, "-x", "200", "-y", "50"], &claude[..]].concat());
}

#[test]
fn a_gated_command_waits_for_approval_in_every_mode_and_also_with_andon_stopped() {
    in_the_rig(|rig| {
        let file = "/home/dev/.claude/settings.json";
        andon(&["hooks", "install"]);
        let mut settings: Value = serde_json::from_str(&fs::read_to_string(file).unwrap()).unwrap();
        settings["skipDangerousModePermissionPrompt"] = true.into();
        settings["skipAutoPermissionPrompt"] = true.into();
        fs::write(file, settings.to_string()).unwrap();
        andon(&["gate", "add", "touches", "--command", "touch"]);
        andon(&["gate", "add", "folders", "--command", "mkdir", "--deny"]);

        let modes = ["default", "auto", "bypassPermissions"];
        modes.iter().for_each(|mode| open(mode, &format!("[[bash touch {mode}]]")));
        run("claude", &["--bg", "--permission-mode", "acceptEdits", "[[bash touch job]]"]);
        let held = json!({"kind": "gate", "gate": {"name": "touches"}, "always": []});
        let asks = rig.server.wait_for("/api/asks", json!([held, held, held, held]));
        for ask in asks.as_array().unwrap() {
            let name = ask["content"]["command"].as_str().unwrap().trim_start_matches("touch ");
            rig.server.wait_for_card(ask["card_id"].as_str().unwrap(), json!({"reason": "gate"}));
            assert!(!is_made(name), "{name} ran before it was approved");
            andon(&["approve", ask["id"].as_str().unwrap()]);
            wait_until(name, || is_made(name));
        }

        rig.kill_server();
        let bypass = modes[2];
        wait_for_screen(bypass, |screen| screen.contains("Done.") && screen.contains("bypass permissions on"));
        submit(bypass, "[[bash mkdir folder]] [[bash touch late]]");
        wait_for_screen(bypass, |screen| screen.contains("Do you want to proceed?"));
        assert!(!is_made("folder") && !is_made("late"));
        has(
            fs::read_to_string("/home/dev/api-requests.jsonl").unwrap(),
            "in andon refuses this. It runs mkdir folder.",
        );
        assert!(times_claude_read("folders") > 0);
    });
}

#[test]
fn a_cards_gate_is_set_before_it_starts_and_follows_it_with_andon_stopped() {
    in_the_rig(|rig| {
        andon(&["hooks", "install"]);
        let task = ["--project", "/home/dev/project", "--permission-mode", "acceptEdits"];
        let card = andon(&[&["new"], &task[..], &["--", "[[bash touch first]]"]].concat());
        let (id, terminal) = (card["id"].as_str().unwrap(), terminal_of(&card, "claude"));
        andon(&["gate", "add", "touches", "--command", "touch", "--deny", "--card", id]);
        andon(&["start", id]);
        let is_refused = |name: &str| {
            wait_until(name, || times_claude_read(&format!("It runs touch {name}.")) > 0);
            assert!(!is_made(name));
        };
        is_refused("first");

        rig.kill_server();
        open("default", "[[bash touch stranger]]");
        wait_for_screen(&terminal, |screen| screen.contains("Done."));
        submit(&terminal, "/clear");
        wait_for_screen(&terminal, |screen| !screen.contains("Done.") && input(screen).is_some());
        submit(&terminal, "[[bash touch cleared]] [[say Over.]]");
        is_refused("cleared");
        wait_until("the stranger's file", || is_made("stranger"));

        submit(&terminal, "/bg");
        let job = eventually(|| {
            let jobs = fs::read_dir("/home/dev/.claude/jobs").into_iter().flatten().flatten();
            let is_moved = |job: &fs::DirEntry| {
                fs::read_to_string(job.path().join("state.json"))
                    .is_ok_and(|state| rig.is_old || state.contains("movedFromSessionId"))
            };
            jobs.filter(is_moved).find_map(|job| job.file_name().into_string().ok()).ok_or("no job".to_owned())
        });
        // Before the job's worker is up, `attach` on 2.1.142 starts a second daemon, or leaves at once.
        wait_until("the job's worker", || {
            let mut files = fs::read_dir("/home/dev/.claude/sessions").unwrap().flatten();
            files.any(|file| {
                fs::read_to_string(file.path()).is_ok_and(|text| text.contains(&format!(r#""jobId":"{job}""#)))
            })
        });
        attach_job("job", &job);
        submit_until_read("job", "[[agent ((bash touch moved)) ((say Found.))]]");
        is_refused("moved");
    });
}

#[test]
fn a_cards_gate_holds_in_a_job_that_andon_starts_and_after_a_resume() {
    in_the_rig(|rig| {
        andon(&["hooks", "install"]);
        let task = ["new", "--background", "--project", "/home/dev/project", "--permission-mode", "acceptEdits"];
        let card = andon(&[&task[..], &["--", "[[bash touch first]] [[say Over.]]"]].concat());
        let id = card["id"].as_str().unwrap();
        andon(&["gate", "add", "touches", "--command", "touch", "--card", id]);
        let is_held_until_approved = |name: &str| {
            let content = json!({"command": format!("touch {name}")});
            let held = json!([{"card_id": id, "gate": {"name": "touches"}, "content": content}]);
            let asks = rig.server.wait_for("/api/asks", held);
            assert!(!is_made(name));
            andon(&["approve", asks[0]["id"].as_str().unwrap()]);
            wait_until(name, || is_made(name));
        };
        andon(&["start", id]);
        is_held_until_approved("first");

        rig.server.wait_for_card(id, json!({"column": "done"}));
        andon(&["stop", id]);
        andon(&["send", id, "--", "[[bash touch resumed]]"]);
        is_held_until_approved("resumed");
    });
}
