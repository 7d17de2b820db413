//! Cleanup, against real git, tmux and processes.

use std::fs;
use std::path::Path;

use serde_json::{Value, json};

use crate::changes::{commit, put};
use crate::support::{Machine, Running, Server, check, eventually, find_program, lacks};

/// The preview has exactly these obstacles, and a real attempt is refused with these words and removes nothing.
#[track_caller]
fn refused(server: &Server, worktree: &Path, kinds: &[&str], words: &str) {
    let obstacles: Value = kinds.iter().map(|kind| json!({"kind": kind})).collect();
    server.wait_for("/api/cards/s/cleanup", json!({"obstacles": obstacles}));
    let answer = server.raw("POST /api/cards/s/cleanup", &[&server.bearer()], "");
    assert!(answer.status == 409 && answer.body.contains(words), "{}", answer.body);
    assert!(worktree.join(".git").exists());
}

#[test]
fn cleanup_refuses_whatever_could_be_lost_and_then_keeps_the_branch() {
    let machine = Machine::new();
    let repository = machine.repository("shop");
    commit(&machine, &repository, ".gitignore", ".env\nbuild/\n");
    commit(&machine, &repository, "code", "1\n");
    put(&repository, ".env", "KEY=1");
    put(&repository, "local.toml", "x");
    machine.config(&format!("[[projects]]\npath = {repository:?}\ncopy = [\".env\", \"*.toml\"]"));
    machine.git(&repository, &["config", "status.showUntrackedFiles", "no"]);
    let worktree = machine.worktree(&repository, "fix");
    let (path, git) = (worktree.to_str().unwrap(), |arguments: &[&str]| machine.git(&worktree, arguments));
    let session = machine.session_in("s", &worktree);
    session.turn("Fix it");
    let server = machine.serve();
    let refused = |kinds: &[&str], words: &str| refused(&server, &worktree, kinds, words);
    check(&server.get("/api/cards/s/cleanup"), json!({"obstacles": [], "removed": false}));

    put(&worktree, "code", "2\n");
    put(&worktree, "notes/idea.md", "x");
    refused(&["uncommitted", "untracked"], "notes/idea.md");
    fs::remove_dir_all(worktree.join("notes")).unwrap();
    git(&["update-index", "--assume-unchanged", "code"]);
    refused(&["uncommitted"], "code");
    git(&["update-index", "--no-assume-unchanged", "code"]);
    commit(&machine, &worktree, "code", "2\n");
    commit(&machine, &worktree, "more", "x\n");
    refused(&["commits"], "Write more");

    // Squashed, and then changed again on the same line.
    machine.git(&repository, &["merge", "-q", "--squash", "fix"]);
    machine.git(&repository, &["commit", "-qm", "Fix it"]);
    commit(&machine, &repository, "code", "3\n");
    git(&["switch", "-q", "--detach"]);
    commit(&machine, &worktree, "loose", "x\n");
    refused(&["detached_head"], "Write loose");
    git(&["switch", "-q", "fix"]);
    git(&["bisect", "start"]);
    refused(&["unfinished_command"], "bisect");
    git(&["bisect", "reset"]);

    put(&worktree, ".env", "KEY=mine");
    git(&["init", "-q", "build/vendor"]);
    refused(&["copied_file", "nested_repository"], "build/vendor");
    fs::remove_dir_all(worktree.join("build/vendor")).unwrap();
    put(&worktree, ".env", "KEY=1");
    put(&worktree, "local.toml", "x");

    let mut inside = machine.program(find_program("sleep").unwrap());
    let mut process = Running(inside.arg("600").current_dir(worktree.join("build")).spawn().unwrap());
    let pid = process.0.id();
    git(&["worktree", "lock", "--reason", &format!("claude session fix (pid {pid})"), path]);
    refused(&["locked", "process"], &format!("sleep (pid {pid})"));
    session.runs_in(pid, "idle");
    refused(&["locked", "running"], "andon stop");
    session.exits(pid);
    process.kill();
    git(&["worktree", "unlock", path]);
    git(&["worktree", "lock", "--reason", "on a USB disk", path]);
    refused(&["locked"], "on a USB disk");
    git(&["worktree", "unlock", path]);
    git(&["worktree", "lock", "--reason", &format!("claude session fix (pid {pid} start 1)"), path]);

    session.fork("fork").turn("Aside");
    server.wait_for_card("fork", json!({"worktree": worktree}));
    machine.run(&["move", "fork", "waiting"]);
    refused(&["other_card"], "Other cards");
    machine.run(&["archive", "fork"]);

    put(&worktree, "build/out", vec![1; 300_000]);
    let preview = machine.json(&["cleanup", "s", "--dry-run"]);
    check(&preview, json!({"removed": false, "ignored": {"first": [".env", "build/"]}}));
    assert!(preview["bytes"].as_u64() > Some(300_000) && worktree.exists());
    check(&machine.json(&["cleanup", "s"]), json!({"removed": true, "worktree": worktree, "bytes": preview["bytes"]}));
    check(&machine.card("s"), json!({"worktree": null, "operation": null}));
    assert!(!worktree.exists() && repository.join(".env").exists());
    assert_eq!(machine.git(&repository, &["show", "fix:more"]), "x\n");
    assert!(machine.fail(&["cleanup", "s"]).contains("nothing to clean up"));
}

#[test]
fn cleaning_up_finished_cards_leaves_the_unfinished_and_the_refused_and_archiving_deletes_nothing() {
    let machine = Machine::new();
    let repository = machine.repository("shop");
    let [clean, dirty, going, trunk] = ["clean", "dirty", "going", "develop"].map(|name| {
        let worktree = machine.worktree(&repository, name);
        machine.session_in(&format!("s-{name}"), &worktree).turn(name);
        worktree
    });
    let orphan = machine.worktree(&repository, "orphan");
    commit(&machine, &clean, "rebased", "x\n");
    commit(&machine, &repository, "other", "x\n");
    machine.git(&repository, &["cherry-pick", "clean"]);
    put(&dirty, "draft", "x");
    machine.run(&["move", "s-going", "in_review"]);
    machine.run(&["archive", "orphan"]);

    assert!(machine.run(&["cleanup", "--finished", "--dry-run"]).contains("Would clean up 2 of 4"));
    assert!(clean.exists() && orphan.exists());
    let printed = machine.run(&["cleanup", "--finished"]);
    assert!(printed.contains("not tracked by git: draft") && printed.contains("Cleaned up 2 of 4"), "{printed}");
    assert_eq!([clean, orphan, dirty, going, trunk].map(|it| it.exists()), [false, false, true, true, true]);
}

#[test]
fn a_cards_own_idle_shell_is_closed_and_a_busy_one_is_not() {
    if lacks(&["tmux"]) {
        return;
    }
    let machine = Machine::new();
    let worktree = machine.worktree(&machine.repository("shop"), "fix");
    machine.session_in("s", &worktree).turn("Go");
    let server = machine.serve();
    let tmux = |arguments: &[&str]| {
        let output = machine.program(machine.root.join("bin/tmux")).args(arguments).output().unwrap();
        String::from_utf8(output.stdout).unwrap()
    };
    let sleep = find_program("sleep").unwrap().display().to_string();
    tmux(&["new-session", "-d", "-s", "mine", &sleep, "60"]);
    // Not tmux's `default-shell`.
    tmux(&["set-option", "-g", "default-command", &format!("exec {} --norc", find_program("bash").unwrap().display())]);
    tmux(&["set-option", "-g", "default-shell", "/bin/sh"]);
    let opened = server.post("/api/cards/s/terminals", json!({}), None);
    assert_eq!(opened.status, 200, "{}", opened.body);
    let preview = server.wait_for("/api/cards/s/cleanup", json!({"obstacles": []}));
    let shell = preview["terminals"][0].as_str().unwrap();

    tmux(&["send-keys", "-t", shell, &format!("(cd /; exec {sleep} 60)"), "Enter"]);
    eventually(|| {
        Some(tmux(&["display", "-pt", shell, "#{pane_current_command}"]))
            .filter(|it| it == "sleep\n")
            .ok_or(String::new())
    });
    refused(&server, &worktree, &["process"], "running in it");
    tmux(&["send-keys", "-t", shell, "C-c"]);
    server.wait_for("/api/cards/s/cleanup", json!({"obstacles": []}));
    let clean_up = || server.post("/api/cards/s/cleanup", json!({}), Some("once")).json();
    check(&clean_up(), json!({"removed": true, "terminals": [shell]}));
    check(&clean_up(), json!({"removed": true}));
    assert_eq!(tmux(&["list-sessions", "-F", "#{session_name}"]), "mine\n");
    tmux(&["kill-session", "-t", "=mine"]);
}
