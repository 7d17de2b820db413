//! The real Claude Code, with its commands on a server.

use std::fs;
use std::path::Path;

use serde_json::json;

use super::stage::{BEHIND, PROJECT, Sshd, THERE, claude_runs, start_card, wait_for_end, wait_for_file, with_ssh};
use crate::support::rig::{andon, run};
use crate::support::{check, eventually, includes};

const WORKTREE: &str = ".claude/worktrees/shop";

#[track_caller]
fn assert_has(said: &str, words: &[&str]) {
    assert!(words.iter().all(|word| said.contains(word)), "{words:?} in {said}");
}

#[test]
fn claude_edits_here_builds_there_reads_the_result_and_commits() {
    with_ssh(|rig| {
        let sshd = Sshd::set_up(&[]);
        check(&andon(&["remote", "check"]), json!([{"name": "box", "ok": true}]));
        let card = &start_card(rig, &["--worktree-name=shop"]);
        let (here, behind) = (Path::new(PROJECT).join(WORKTREE), Path::new(BEHIND).join(WORKTREE));
        assert!(fs::read_to_string("/home/dev/api-requests.jsonl").unwrap().contains("commands run on the server box"));

        let build = "mkdir -p out target/deep && tr a-z A-Z < main.txt > out/result.txt && echo built on $SIDE";
        let (write, read) = (here.join("main.txt"), here.join("out/result.txt"));
        let prompt =
            format!("[[write {} a cart]] [[bash {build}]] [[read {}]] [[say Built.]]", write.display(), read.display());
        andon(&["send", card, "--", &prompt]);
        rig.server.wait_for_card(card, json!({"detail": "Built.", "reason": "your_turn"}));
        assert_has(&fs::read_to_string("/home/dev/api-requests.jsonl").unwrap(), &["built on server", "A CART"]);
        assert!(!here.join("target").exists() && !behind.join(".git").exists());
        assert_has(&claude_runs(card, "git add -A && git commit -qm Cart && echo side=$SIDE."), &["side=."]);
        assert_eq!(run("git", &["show", "worktree-shop:out/result.txt"]), "A CART\n");

        let hidden = format!("ls {PROJECT} /tmp/andon; echo key=$ANTHROPIC_API_KEY.; exit 42");
        assert_has(&claude_runs(card, &hidden), &["Exit code 42", "project': No such", "andon': No such", "key=."]);
        claude_runs(card, &format!("cd {}/target/deep", here.display()));
        assert_has(&claude_runs(card, "pwd; cd ../.."), &[&format!("{THERE}/{WORKTREE}/target/deep")]);

        andon(&["send", card, "--", "[[bash trap '' TERM; sh -c 'echo $$ > pid; exec tail -f /dev/null']]"]);
        let pid = wait_for_file(here.join("pid"));
        andon(&["interrupt", card]);
        wait_for_end(&pid);

        sshd.stop();
        assert_has(&claude_runs(card, "echo side=$SIDE. | tee away.txt"), &["box cannot be reached", "side=."]);
        rig.server.wait_for_card(card, json!({"remote": {"name": "BOX", "sync": {"state": "offline"}}}));
        assert_has(&rig.server.get(&format!("/api/cards/{card}/timeline")).to_string(), &["box cannot be reached"]);
        let _sshd = Sshd::start();
        assert_has(&claude_runs(card, "cat away.txt; echo $SIDE"), &["side=.\nserver"]);
        rig.server.wait_for_card(card, json!({"remote": {"sync": {"state": "synced", "problem": null}}}));

        // Neither a resumed session, its gates nor its commands need andon's server.
        andon(&["stop", card]);
        andon(&["hooks", "install"]);
        andon(&["gate", "add", "careful", "--command", "touch", "--deny"]);
        andon(&["resume", card]);
        rig.server.wait_for_card(card, json!({"live": true, "operation": null}));
        rig.kill_server();
        assert_has(&claude_runs(card, "touch denied"), &["careful"]);
        assert!(!behind.join("denied").exists());
        assert_has(&claude_runs(card, "echo still on $SIDE"), &["still on server"]);
        // The turn's end syncs once more.
        eventually(|| {
            let cards = andon(&["list"]);
            includes(&cards, &json!([{"remote": {"sync": {"state": "synced"}}}])).then_some(()).ok_or(cards.to_string())
        });
    });
}
