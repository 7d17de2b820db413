//! The whole way, with the real Claude Code.

use std::process::Command;

use serde_json::json;

use super::window::{FOOTER, Window};
use crate::support::rig::{self, ANDON, andon, in_the_rig};

#[test]
fn a_task_is_started_approved_visited_prompted_and_interrupted_from_the_board() {
    in_the_rig(|rig| {
        andon(&["hooks", "install"]);
        andon(&["project", "set", ".", "--permission-mode", "default"]);
        let window = Window::new(|| Command::new("tmux"), "window", ANDON, (100, 30));
        window.enter("ANDON_HOME=/tmp/andon \"$andon\" board");
        window.wait_for("No cards yet");
        window.enter("n[[bash touch 做.txt]] [[say Made it.]]");
        window.wait_until(|screen| screen.contains("┃ touch 做.txt") && screen.contains("y allow"));
        assert!(!std::fs::exists("做.txt").unwrap());
        window.press(&["y"]);
        rig.only_card(json!({"reason": "your_turn", "unread": true}));
        assert!(std::fs::exists("做.txt").unwrap());
        window.wait_for("│   Made it.");

        window.press(&["Enter"]);
        window.wait_until(|screen| rig::input(screen).is_some() && !screen.contains(FOOTER));
        window.press(&["C-b", "d"]);
        window.wait_for(FOOTER);
        rig.only_card(json!({"unread": false}));

        window.enter("c[[sleep 600]] [[say Late.]]");
        rig::request_with("[[sleep 600]]");
        window.wait_for("i interrupt");
        window.press(&["i"]);
        rig.only_card(json!({"column": "waiting"}));
    });
}
