//! Writing down, starting, resuming and stopping work.

use std::fs;
use std::io::Write;
use std::os::unix::fs::PermissionsExt;
use std::process::{Command, Stdio};
use std::time::{Duration, SystemTime};

use serde_json::{Value, json};

use crate::support::rig::{
    andon, andon_fails, in_the_rig, press_until, request_with, serve, submit, terminal_of, tmux,
};
use crate::support::{Machine, PNG, check, eventually, find_program, lacks, write_program};

fn titles(cards: &Value) -> Vec<&str> {
    cards.as_array().unwrap().iter().map(|card| card["title"].as_str().unwrap()).collect()
}

#[track_caller]
fn assert_has(text: &str, parts: &[&str]) {
    assert!(parts.iter().all(|part| text.contains(part)), "expected {parts:?} in:\n{text}");
}

#[test]
fn tasks_are_written_down_edited_and_ordered() {
    let machine = Machine::new();
    let shop = machine.repository("my shop");
    fs::create_dir(shop.join("web")).unwrap();
    fs::write(machine.root.join("shot.txt"), PNG).unwrap();
    let one = machine.json(&["new", "--project=~/my shop/web/", "--image=shot.txt", "--goal= tests pass ", "one"]);
    let task = json!({"prompt": "one", "goal": "tests pass", "permission_mode": null, "worktree": false});
    check(&one, json!({"column": "backlog", "project": shop, "session_ids": [], "task": task}));
    let image = machine.home.join("images").join(one["task"]["images"][0].as_str().unwrap());
    assert_eq!(
        (fs::read(&image).unwrap(), image.metadata().unwrap().permissions().mode() & 0o777),
        (PNG.to_vec(), 0o600)
    );

    let pipe = |bytes: &[u8]| {
        let mut new = machine.andon(&["new", "--project=my shop"]);
        let mut child = new.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::piped()).spawn().unwrap();
        _ = child.stdin.take().unwrap().write_all(bytes);
        String::from_utf8(child.wait_with_output().unwrap().stderr).unwrap()
    };
    pipe("\u{feff}two\r\n\r\n\tin\u{1b}[201~ full\r\n".as_bytes());
    check(&machine.card("two"), json!({"task": {"prompt": "two\n\n\tin full"}}));
    assert_has(&pipe(b"\xff\xfet\0w\0o\0"), &["not UTF-8"]);
    assert_has(&pipe(&[b'x'; 100_001]), &["100000 bytes"]);
    assert_has(&pipe(b" \n"), &["The task is empty"]);
    assert_has(&machine.fail(&["new", "--project=nowhere", "x"]), &["nowhere", "No such file"]);
    assert_has(&machine.fail(&["new", "--image=my shop/.git/HEAD", "x"]), &["HEAD", "PNG, JPEG"]);
    assert_has(&machine.fail(&["new", "--worktree-name=../up", "x"]), &["cannot name a worktree"]);

    let server = machine.serve();
    let new = json!({"project": shop, "task": {"prompt": "three"}});
    let made = [(); 2].map(|()| server.post("/api/cards", new.clone(), Some("once")).json()["id"].clone());
    assert_eq!(made[0], made[1]);
    let prompt = || server.post("/api/cards/three/prompts", json!({"text": "later"}), Some("again")).json();
    for delivery in [prompt(), prompt()] {
        check(&delivery, json!({"sent": false, "card": {"queue": {"prompts": [{"text": "later"}]}}}));
    }
    let queue = machine.json(&["queue", "three"]);
    let hold = json!({"type": "queue", "edit": {"op": "hold", "prompt": queue["prompts"][0]["id"]}});
    server.edit("three", hold, None).json();
    assert_has(&machine.run(&["queue", "three"]), &["Paused. The next prompt is open for editing", "resume"]);
    assert_eq!(machine.json(&["queue", "three", "resume"]), queue);
    assert_eq!(server.raw("GET /api/images/..%2Ftoken", &[&server.bearer()], "").status, 404);
    assert_eq!(titles(&machine.cards()), ["three", "two", "one"]);
    machine.run(&["reorder", "one", "--first"]);
    machine.run(&["reorder", "two", "--before", "three"]);
    assert_eq!(titles(&machine.cards()), ["one", "two", "three"]);
    let edited = machine.json(&["edit", "one", "--worktree", "--goal=", "--project=~", "won"]);
    let task = json!({"prompt": "won", "goal": null, "worktree": true, "images": one["task"]["images"]});
    check(&edited, json!({"title": "won", "project": machine.root, "task": task}));
    assert_has(&machine.fail(&["edit", "won", "--", ""]), &["is empty", "--no-prompt"]);
    check(&machine.json(&["edit", "won", "--no-prompt"]), json!({"task": {"prompt": "", "worktree": true}}));
}

#[test]
fn an_old_image_is_removed_only_when_nothing_can_show_it() {
    let machine = Machine::new();
    let stored = ["task", "queue", "transcript", "recent", "unused"].map(|name| {
        fs::write(machine.root.join(name), [PNG, name.as_bytes()].concat()).unwrap();
        let card = machine.json(&["new", "--project=~", "--image", name, name]);
        machine.home.join("images").join(card["task"]["images"][0].as_str().unwrap())
    });
    machine.run(&["send", "queue", "--image=queue", "--", "look"]);
    for card in ["queue", "transcript", "recent", "unused"] {
        machine.run(&["edit", card, "--no-images"]);
    }
    machine.session("s").turn(&format!("See @\"{}\"", stored[2].display()));
    let long_ago = SystemTime::now() - Duration::from_secs(31 * 24 * 3600);
    for index in [0, 1, 2, 4] {
        fs::File::open(&stored[index]).unwrap().set_modified(long_ago).unwrap();
    }
    let _server = machine.serve();
    eventually(|| {
        let is_fresh = stored.each_ref().map(|path| Some(path.metadata().ok()?.modified().ok()? > long_ago));
        (is_fresh == [Some(true), Some(true), Some(true), Some(true), None])
            .then_some(())
            .ok_or(format!("{is_fresh:?}"))
    });
}

#[test]
fn without_tmux_git_or_claude_the_board_works_and_each_control_says_what_it_lacks() {
    let machine = Machine::new();
    let shop = machine.repository("shop");
    for program in ["git", "tmux"] {
        _ = fs::remove_file(machine.root.join("bin").join(program));
    }
    let id = machine.json(&["new", "--project=shop", "--worktree", "plan"])["id"].clone();
    assert_has(&machine.fail(&["new", "--start", "--project=shop", "eager"]), &["Claude Code was not found"]);
    check(&machine.card("eager"), json!({"column": "backlog", "launch_error": {}, "task": {"prompt": "eager"}}));

    for (program, hint) in [("claude", "npm install"), ("tmux", "apt install tmux"), ("git", "apt install git")] {
        let card = machine.card("plan");
        check(&card, json!({"id": id, "column": "backlog", "project": shop}));
        let start = card["unavailable"].as_array().unwrap().iter().find(|it| it["action"] == "start").unwrap();
        assert_has(start["hint"].as_str().unwrap(), &[hint]);
        assert!(!card["move_targets"].to_string().contains("in_progress"));
        assert_has(&machine.fail(&["move", "plan", "in_progress"]), &[hint]);
        write_program(&machine.root.join("bin").join(program), "exit 1");
    }
    assert!(machine.card("plan")["actions"].as_array().unwrap().contains(&json!("start")));
}

#[test]
fn a_launch_that_fails_says_why_and_keeps_its_task() {
    if lacks(&["tmux"]) {
        return;
    }
    let machine = Machine::new();
    let shop = machine.repository("a #{shop};");
    // As nvm installs it: off the PATH, with its interpreter beside it.
    fs::create_dir(machine.root.join("nvm")).unwrap();
    write_program(&machine.root.join("nvm/claude"), "exec node \"$@\"");
    let report = r#"echo "in $PWD with$CLAUDECODE$GIT_EDITOR $KEPT: $3 $4 $5 ${#6}" >&2; exit 3"#;
    write_program(&machine.root.join("nvm/node"), report);
    machine.config(&format!(
        "claude = \"~/nvm/claude\"\n[[projects]]\npath = {shop:?}\nmodel = \"haiku\"\ntemplate = \"<{{prompt}}> .\"\n"
    ));
    let prompt = "long ".repeat(19_999) + "prose";
    let id = machine.json(&["new", "--project", shop.to_str().unwrap(), "--goal=done", &prompt])["id"].clone();
    let id = id.as_str().unwrap();
    let mut start = machine.andon(&["start", id]);
    let output = start.envs([("CLAUDECODE", "1"), ("GIT_EDITOR", "true"), ("KEPT", "mine")]).output().unwrap();
    let cause = format!("in {} with mine: --model haiku -- 100004", shop.display());
    assert!(!output.status.success());
    assert_has(&String::from_utf8_lossy(&output.stderr), &[&cause]);
    let kept = json!({"column": "backlog", "session_ids": [], "task": {"prompt": prompt}, "queue": {"prompts": []}});
    check(&machine.cards(), json!([kept]));
    assert_has(machine.card(id)["launch_error"]["message"].as_str().unwrap(), &[&cause]);
    assert_eq!(fs::read_dir(machine.home.join("launches")).unwrap().count(), 0);

    fs::create_dir_all(shop.join(".claude/worktrees/taken/work")).unwrap();
    machine.run(&["edit", id, "--worktree-name=taken"]);
    assert_has(&machine.fail(&["start", id]), &["worktrees/taken", "already exists"]);
    machine.run(&["edit", id, "--no-worktree", "--background"]);
    assert_has(&machine.fail(&["start", id]), &["`claude --bg` failed", "with : "]);
    check(&machine.cards(), json!([kept]));
}

#[test]
fn a_service_finds_claude_and_the_tools_for_a_set_up_through_the_login_shell() {
    if lacks(&["tmux", "bash"]) {
        return;
    }
    let machine = Machine::new();
    let (shop, bin) = (machine.repository("shop"), machine.root.join(".nvm/versions/node/v20/bin"));
    fs::create_dir_all(&bin).unwrap();
    fs::write(bin.join("claude"), "#!/usr/bin/env node\n").unwrap();
    fs::set_permissions(bin.join("claude"), fs::Permissions::from_mode(0o755)).unwrap();
    write_program(&bin.join("node"), r#"read -r line < installed; echo "node found $line in ${PWD##*/}" >&2; exit 3"#);
    write_program(&bin.join("npm"), r#"echo "$1$CLAUDECODE" > installed"#);
    // Only an interactive shell gets as far as nvm's lines. The system's PATH must not bring in a real Claude Code.
    let profile = format!("case $- in *i*) ;; *) return;; esac\necho Welcome\ncd /\nPATH={}\n", bin.display());
    fs::write(machine.root.join(".bash_profile"), profile).unwrap();
    machine.config(&format!("[[projects]]\npath = {shop:?}\nsetup = \"npm ci\"\n"));
    let mut start = machine.andon(&["new", "--start", "--project=shop", "--worktree-name=fix", "go"]);
    let output = start.env("SHELL", find_program("bash").unwrap()).env("CLAUDECODE", "1").output().unwrap();
    assert_has(&String::from_utf8_lossy(&output.stderr), &["node found ci in fix"]);
}

#[test]
fn a_launch_waits_for_trust_and_outlives_andon() {
    in_the_rig(|rig| {
        rig.kill_server();
        fs::create_dir("/tmp/strange").unwrap();
        let declined = andon(&["new", "--start", "--project=/tmp/strange", "--", "update"]);
        check(&andon(&["list"]), json!([{"reason": "trust"}]));
        let terminal = terminal_of(&declined, "claude");
        // The pane may close with its server, or stay dead with no word of that on its screen.
        let is_dead = ["-L", "default", "display", "-p", "-t", &terminal, "#{pane_dead}"];
        press_until(&terminal, "Escape", |_| Command::new("tmux").args(is_dead).output().unwrap().stdout != b"0\n");
        check(&andon(&["list"]), json!([{"column": "backlog", "live": false, "operation": null, "launch_error": {}}]));

        andon(&["edit", "update", "--goal=all is well"]);
        let card = andon(&["start", "update"]);
        check(&card, json!({"reason": "trust", "operation": "starting"}));
        let (id, terminal) = (card["id"].as_str().unwrap(), &terminal_of(&card, "claude"));

        // The goal waits, so the command has started a server.
        let started: Value = serde_json::from_slice(&fs::read("/tmp/andon/server.json").unwrap()).unwrap();
        rig.kill(&started["pid"]);
        let server = serve(&[]);
        server.wait_for_cards(json!([{"reason": "trust"}]));
        press_until(terminal, "Down", |screen| screen.lines().any(|line| line.contains('❯') && line.contains("Yes")));
        press_until(terminal, "Enter", |screen| !screen.contains("I trust this folder"));
        let met = json!({"id": id, "reason": "your_turn", "goal": {"condition": "all is well", "met": true}});
        server.wait_for_cards(json!([met]));
        assert_eq!(request_with("all is well")[0].trim(), "update");
        assert_has(&andon_fails(&["resume", id]), &["two copies"]);

        drop(server);
        check(&andon(&["stop", id]), json!({"column": "done", "live": false}));
        let sent = andon(&["send", id, "--", "again"]);
        check(&sent, json!({"sent": true, "card": {"live": true, "session_ids": card["session_ids"]}}));
        assert_eq!(request_with("again")[0].trim(), "update");
        assert!(!fs::exists("/tmp/andon/server.json").unwrap());
    });
}

#[test]
fn a_session_that_is_stopped_in_a_turn_is_done_even_if_it_leaves_its_file() {
    in_the_rig(|rig| {
        andon(&["new", "--start", "--title=busy", "--", "[[sleep 500]]"]);
        let card = rig.only_card(json!({"evidence": {"text": "Its session file says that it is busy."}}));
        let file = rig.session_file(&card);
        let stopped = json!({"column": "done", "live": false});
        check(&andon(&["stop", "busy"]), stopped.clone());
        // 2.1.142 does this when its status changes as it exits.
        fs::write(format!("/home/dev/.claude/sessions/{}.json", file["pid"]), file.to_string()).unwrap();
        rig.kill_server();
        check(&andon(&["list"]), json!([stopped]));
    });
}

#[test]
fn a_resume_ends_with_its_cause_if_claude_code_never_reports_the_session() {
    in_the_rig(|rig| {
        andon(&["new", "--start", "--title=mute", "--", "[[say one]]"]);
        rig.only_card(json!({"reason": "your_turn", "detail": "one"}));
        andon(&["stop", "mute"]);
        let sessions = "/home/dev/.claude/sessions";
        fs::rename(sessions, "/home/dev/sessions").unwrap();
        fs::write(sessions, "").unwrap();
        assert_has(&andon_fails(&["resume", "mute"]), &["does not report this session", "tmux session andon-"]);
    });
}

#[test]
fn a_job_is_started_prompted_interrupted_stopped_and_resumed() {
    in_the_rig(|rig| {
        // While such a hook runs, the job shows an input box that its first prompt will empty.
        let slow = json!({"hooks": {"SessionStart": [{"hooks": [{"type": "command", "command": "sleep 1.5"}]}]}});
        fs::create_dir_all(".claude").unwrap();
        fs::write(".claude/settings.json", slow.to_string()).unwrap();
        let first = "-one [[say result: first]]";
        let card = andon(&["new", "--start", "--background", "--title=job", "--goal=tests pass", "--", first]);
        check(&card, json!({"queue": {"prompts": []}}));
        fs::remove_file(".claude/settings.json").unwrap();
        let goal = json!({"condition": "tests pass", "met": true});
        rig.only_card(json!({"id": card["id"], "column": "done", "live": true, "goal": goal}));
        assert_has(&andon_fails(&["resume", "job"]), &["two copies"]);
        check(&andon(&["send", "job", "--", "two [[bash ls]] [[sleep 500]]"]), json!({"sent": true}));
        rig.only_card(json!({"column": "in_progress", "detail": "I'll run a command."}));
        check(&andon(&["send", "job", "--", "three"]), json!({"sent": false}));
        andon(&["interrupt", "job"]);
        rig.only_card(json!({"queue": {"paused": "The last turn was interrupted."}}));
        check(&andon(&["stop", "job"]), json!({"live": false}));

        let resumed = andon(&["move", "job", "in_progress"]);
        check(&resumed, json!({"live": true, "job_id": null, "session_ids": card["session_ids"]}));
        andon(&["queue", "job", "resume"]);
        assert_eq!(request_with("three")[0], first);
        rig.only_card(json!({"id": card["id"], "reason": "your_turn"}));
    });
}

#[test]
fn a_blank_job_that_ended_before_any_prompt_is_started_again() {
    in_the_rig(|rig| {
        let id = andon(&["new", "--start", "--background", "--title=blank", "--", ""])["id"].clone();
        rig.only_card(json!({"live": true, "operation": null}));
        check(&andon(&["stop", "blank"]), json!({"live": false}));
        check(&andon(&["start", "blank"]), json!({"live": true}));
        check(&andon(&["send", "blank", "--", "now [[say Here.]]"]), json!({"sent": true}));
        rig.only_card(json!({"id": id, "reason": "your_turn", "detail": "Here."}));
    });
}

#[test]
fn a_session_outside_tmux_is_taken_over() {
    in_the_rig(|rig| {
        tmux(&["new", "-d", "-s", "a", "-x", "200", "-y", "50", "env", "-u", "TMUX", "-u", "TMUX_PANE", "claude"]);
        submit("a", "before [[say One.]]");
        let card = rig.only_card(json!({"reason": "your_turn", "detail": "One.", "terminals": []}));
        let id = card["id"].as_str().unwrap();
        assert_has(&andon_fails(&["send", id, "--", "lost"]), &["outside tmux", "take it over"]);
        let old = rig.session_file(&card)["pid"].clone();

        check(&andon(&["take-over", id]), json!({"live": true, "session_ids": card["session_ids"]}));
        assert_ne!(rig.session_file(&card)["pid"], old);
        rig.was_never_done(id);
        check(&andon(&["send", id, "--", "after"]), json!({"sent": true}));
        assert_eq!(request_with("after")[0], "before [[say One.]]");
        rig.only_card(json!({"reason": "your_turn", "detail": "Done."}));
        assert_has(&andon_fails(&["send", id, "--", "/nosuch thing"]), &["has no command /nosuch"]);
        check(&andon(&["send", id, "--", "/exit"]), json!({"sent": true}));
        rig.only_card(json!({"id": id, "column": "done", "live": false, "queue": {"prompts": []}}));
    });
}
