//! One piece of work with the real Claude Code, from Backlog to its clean-up.

use std::fs;
use std::path::Path;

use serde_json::json;

use crate::support::check;
use crate::support::rig::{
    andon, andon_fails, answer, in_the_rig, input, press_until, request_with, run, terminal_of, wait_for_screen,
};
use crate::terminals::viewer::Viewer;

const WORKTREE: &str = "/home/dev/project/.claude/worktrees/notes";

/// The first word of each prompt that Claude had been given when it got this one.
#[track_caller]
fn history_at(word: &str) -> Vec<String> {
    let said = request_with(word).into_iter().filter_map(|text| Some(text.split_whitespace().next()?.to_owned()));
    said.filter(|word| word.starts_with("turn-")).collect()
}

#[test]
fn a_task_is_started_steered_reviewed_forked_taken_back_killed_resumed_and_cleaned_up() {
    in_the_rig(|rig| {
        let prompt = format!("turn-1 [[write {WORKTREE}/notes.txt first draft]] [[say Written.]]");
        let card = andon(&["new", "--title=Notes", "--worktree", "--permission-mode=acceptEdits", "--", &prompt]);
        let (id, terminal) = (card["id"].as_str().unwrap(), &terminal_of(&card, "claude"));
        let mut board = rig.server.socket(&[("Authorization", &format!("Bearer {}", rig.server.token))]).unwrap();
        rig.server.edit(id, json!({"type": "move", "column": "in_progress"}), None).json();
        rig.only_card(
            json!({"reason": "your_turn", "detail": "Written.", "worktree": WORKTREE, "branch": "worktree-notes"}),
        );
        loop {
            let change = board.next("change");
            check(&change, json!({"cards": [{"id": id}], "removed": []}));
            if change["cards"][0]["reason"] == "your_turn" {
                break;
            }
            assert_ne!(change["cards"][0]["column"], "done");
        }
        drop(board);

        let mut viewer = Viewer::open(&rig.server, &format!("{id}/terminals/claude"));
        viewer.sees("Written.");
        viewer.press("turn-2 [[bash /mnt/rig/hold go]]");
        wait_for_screen(terminal, |screen| input(screen).is_some_and(|typed| typed.contains("go]]")));
        drop(viewer);
        // Not until the dialog shows, which one more Enter could answer.
        press_until(terminal, "Enter", |screen| input(screen).is_none_or(|typed| !typed.contains("go]]")));
        rig.only_card(json!({"reason": "permission"}));
        for text in ["turn-3", "turn-4"] {
            check(&andon(&["send", id, "--", text]), json!({"sent": false}));
        }
        fs::write("/home/dev/go", "").unwrap();
        answer(terminal, "Do you want to proceed?", "Enter");
        assert_eq!(history_at("turn-4"), ["turn-1", "turn-2", "turn-3", "turn-4"]);

        check(&andon(&["diff", id]), json!({"files": [{"path": "notes.txt"}]}));
        let comment = json!({"path": "notes.txt", "line": 1, "code": "first draft", "text": "Say more."});
        rig.server
            .post(&format!("/api/cards/{id}/reviews"), json!({"summary": "turn-5", "comments": [comment]}), None)
            .json();
        assert!(request_with("turn-5").last().unwrap().contains("notes.txt:1\n> first draft\nSay more."));
        rig.only_card(json!({"reason": "your_turn", "queue": {"prompts": []}}));

        let fork = andon(&["fork", id, "--at-turn=1"]);
        let fork = fork["id"].as_str().unwrap();
        check(&andon(&["send", fork, "--", "turn-fork"]), json!({"sent": true}));
        assert_eq!(history_at("turn-fork"), ["turn-1", "turn-fork"]);
        andon(&["stop", fork]);

        check(&andon(&["checkpoint", id, "--at-turn=3"]), json!({"id": id, "live": true}));
        check(&andon(&["send", id, "--", "turn-6 [[bash ls]] [[sleep 500]]"]), json!({"sent": true}));
        let working = rig.server.wait_for_card(id, json!({"column": "in_progress", "detail": "I'll run a command."}));
        rig.kill(&rig.session_file(&working)["pid"]);
        rig.server.wait_for_card(id, json!({"reason": "crashed"}));
        check(&andon(&["resume", id]), json!({"live": true, "session_ids": working["session_ids"]}));
        andon(&["send", id, "--", "turn-7"]);
        assert_eq!(history_at("turn-7"), ["turn-1", "turn-2", "turn-3", "turn-6", "turn-7"]);
        andon(&["stop", id]);

        assert!(andon_fails(&["cleanup", id]).contains("notes.txt"));
        run("git", &["-C", WORKTREE, "add", "notes.txt"]);
        run(
            "git",
            &["-C", WORKTREE, "-c", "user.name=Dev", "-c", "user.email=dev@example.com", "commit", "-qm", "Notes"],
        );
        run("git", &["merge", "-q", "worktree-notes"]);
        andon(&["cleanup", id]);
        assert!(!Path::new(WORKTREE).exists());
        assert_eq!(andon(&["list", "--all"]).as_array().unwrap().len(), 2);

        check(&andon(&["send", id, "--", "turn-8"]), json!({"sent": true, "card": {"worktree": WORKTREE}}));
        assert_eq!(history_at("turn-8"), ["turn-1", "turn-2", "turn-3", "turn-6", "turn-7", "turn-8"]);
        assert_eq!(fs::read_to_string(format!("{WORKTREE}/notes.txt")).unwrap().trim(), "first draft");
    });
}
