//! Prompts for the real Claude Code. The mock API's log shows what it received.

use std::fs;

use serde_json::{Value, json};

use crate::support::rig::{
    andon, answer, in_the_rig, input, request_with, requests, serve, terminal_of, tmux, wait_for_screen,
};
use crate::support::{PNG, check, eventually, find_program, write_program};

fn send(card: &str, text: &str) -> Value {
    andon(&["send", card, "--", text])
}

/// The directives are repeated in notes of Claude Code's own, so only whole messages count.
fn prompts_of(request: Vec<String>, card: &str) -> Vec<String> {
    request.into_iter().map(|text| text.trim().to_owned()).filter(|text| text.starts_with(card)).collect()
}

#[test]
fn prompts_wait_their_turn_and_never_answer_a_dialog() {
    in_the_rig(|rig| {
        let first = "a0 [[bash touch made.txt]]";
        let card = andon(&["new", "--start", "--title=a", "--permission-mode=default", "--", first]);
        let terminal = &terminal_of(&card, "claude");
        let wait_for = |expected| rig.server.wait_for_card("a", expected);
        wait_for_screen(terminal, |screen| screen.contains("Do you want to proceed?"));
        check(&andon(&["send", "a", "--now", "--", "a-steer"]), json!({"sent": false}));
        andon(&["queue", "a", "remove", "1"]);
        wait_for(json!({"reason": "permission"}));
        check(&send("a", "a2 [[error 400]]"), json!({"sent": false, "why": "A dialog is open."}));
        let held = send("a", "a1 draft")["card"]["queue"]["prompts"][1]["id"].clone();
        send("a", "a3 [[say Shall I go on?]]");
        send("a", "a4 [[sleep 500]]");
        andon(&["queue", "a", "move", "2", "--before", "1"]);
        let change = |edit| rig.server.edit("a", json!({"type": "queue", "edit": edit}), None).json();
        change(json!({"op": "hold", "prompt": held}));
        assert!(!fs::exists("made.txt").unwrap());

        answer(terminal, "Do you want to proceed?", "Enter");
        wait_for(json!({"reason": "your_turn", "queue": {"waiting": "The next prompt is being edited."}}));
        change(json!({"op": "release", "prompt": held, "text": "a1 edited"}));
        wait_for(json!({"reason": "error", "queue": {"prompts": [{}, {}], "paused": "The last turn went wrong."}}));
        andon(&["queue", "a", "resume"]);
        wait_for(json!({"reason": "your_turn", "queue": {"prompts": [{}], "paused": "Claude asked a question."}}));
        check(&send("a", "a-answer"), json!({"sent": true}));

        request_with("a4");
        check(&send("a", "a5"), json!({"sent": false}));
        check(&andon(&["interrupt", "a"]), json!({"reason": "interrupted"}));
        wait_for(json!({"queue": {"prompts": [{}], "paused": "The last turn was interrupted."}}));
        wait_for_screen(terminal, |screen| input(screen).is_some_and(|text| !text.contains("a4")));
        andon(&["queue", "a", "send", "1"]);
        let mut heard = prompts_of(request_with("a5"), "a");
        // Whether a prompt that got no reply stays in the conversation is up to Claude Code.
        heard.retain(|text| !text.starts_with("a2") && !text.starts_with("a4"));
        assert_eq!(heard, [first, "a1 edited", "a3 [[say Shall I go on?]]", "a-answer", "a5"]);
        assert!(!requests().concat().concat().contains("a-steer"));
    });
}

#[test]
fn a_prompt_arrives_as_the_text_that_it_is() {
    in_the_rig(|rig| {
        let cards = ["a", "b"].map(|title| andon(&["new", "--start", "--permission-mode=default", "--title", title]));
        let terminal = &terminal_of(&cards[0], "claude");
        tmux(&["send-keys", "-t", terminal, "-l", "half a thought"]);
        wait_for_screen(terminal, |screen| screen.contains("half a thought"));
        tmux(&["copy-mode", "-t", terminal]);

        fs::write("/tmp/shot.png", PNG).unwrap();
        let long: String =
            (1..=300).map(|line| format!("\n  line {line}: \"quoted\" $(touch ran) #{{pane_id}};")).collect();
        let texts = [
            [format!("-a{long}"), "exit".to_owned(), "日本語 cafe\u{301} 👩‍👩‍👧".to_owned()],
            [
                "!touch ran".to_owned(),
                "ends in \\".to_owned(),
                "/tmp/log is empty, see /tmp/shot.png\nand @README.md".to_owned(),
            ],
        ];
        std::thread::scope(|scope| {
            for (card, texts) in ["a", "b"].into_iter().zip(&texts) {
                scope.spawn(move || texts.iter().for_each(|text| _ = send(card, text)));
            }
        });
        let said = |last| request_with(last).iter().map(|text| text.trim().to_owned()).collect::<Vec<_>>();
        let to_a = said("日本語");
        assert_eq!(to_a[..2], [&texts[0][0], "exit."]);
        assert_eq!(to_a[2].replace('é', "e\u{301}"), texts[0][2]);
        assert_eq!(said("/tmp/log is empty")[..3], texts[1]);
        assert!(!fs::exists("ran").unwrap());
        wait_for_screen(terminal, |screen| input(screen).is_some_and(|text| text.contains("half a thought")));
        assert!(!requests().concat().concat().contains("half a thought"));

        andon(&["send", "b", "--image=/tmp/shot.png", "--", "look [[bash /mnt/rig/hold go]]"]);
        rig.server.wait_for_card("b", json!({"reason": "permission"}));
        assert!(fs::read_to_string("/home/dev/api-requests.jsonl").unwrap().contains("\"media_type\": \"image/png\""));
        answer(&terminal_of(&cards[1], "claude"), "Do you want to proceed?", "Enter");
        rig.server.wait_for_card("b", json!({"column": "in_progress"}));
        check(
            &andon(&["send", "b", "--now", "--", "turn left"]),
            json!({"sent": true, "card": {"column": "in_progress"}}),
        );
        fs::write("/home/dev/go", "").unwrap();
        eventually(|| {
            let log = fs::read_to_string("/home/dev/api-requests.jsonl").unwrap();
            log.contains("turn left").then_some(()).ok_or("Claude was not steered".to_owned())
        });
    });
}

#[test]
fn a_dropped_enter_is_pressed_again_whatever_a_half_drawn_screen_shows() {
    in_the_rig(|rig| {
        rig.kill_server();
        // Each file in /tmp/torn costs one Enter, and is what the next look at the screen gives.
        let script = format!(
            r#"case "$*" in
                *send-keys*Enter*) for screen in /tmp/torn/*; do mv "$screen" /tmp/next 2>/dev/null && exit; done ;;
                *capture-pane*-e*) cat /tmp/next 2>/dev/null && rm /tmp/next && exit ;;
            esac
            exec {} "$@""#,
            find_program("tmux").unwrap().display()
        );
        ["/tmp/torn", "/tmp/bin"].iter().for_each(|dir| fs::create_dir(dir).unwrap());
        write_program("/tmp/bin/tmux".as_ref(), &script);
        let _server = serve(&[("PATH", &format!("/tmp/bin:{}", std::env::var("PATH").unwrap()))]);
        let terminal = &terminal_of(&andon(&["new", "--start", "--title=a"]), "claude");
        tmux(&["send-keys", "-t", terminal, "-l", "a draft"]);
        wait_for_screen(terminal, |screen| screen.contains("a draft"));

        fs::write("/tmp/torn/no-box", "────\n❯\u{a0}a1\n").unwrap();
        fs::write("/tmp/torn/no-text", "────\n❯\u{a0}\n────\n").unwrap();
        check(&send("a", "a1"), json!({"sent": true}));
        assert_eq!(fs::read_dir("/tmp/torn").unwrap().count(), 0);
        send("a", "a2");
        assert_eq!(prompts_of(request_with("a2"), "a"), ["a1", "a2"]);
        wait_for_screen(terminal, |screen| input(screen).is_some_and(|text| text.contains("a draft")));
    });
}

#[test]
fn a_prompt_goes_by_the_persons_own_submit_key_and_to_no_synchronized_pane() {
    in_the_rig(|rig| {
        let bindings = json!({"enter": "chat:newline", "meta+enter": "chat:submit", "ctrl+s": "chat:submit"});
        let file = json!({"bindings": [{"context": "Chat", "bindings": bindings}]});
        fs::create_dir_all("/home/dev/.claude").unwrap();
        fs::write("/home/dev/.claude/keybindings.json", file.to_string()).unwrap();
        let terminal = &terminal_of(&andon(&["new", "--start", "--title=a", "--", "a0"]), "claude");
        rig.server.wait_for_card("a", json!({"reason": "your_turn"}));
        let neighbour = tmux(&["split-window", "-dl3", "-PF#{pane_id}", "-t", terminal, "head -n 1 > /tmp/heard"]);
        tmux(&["set-option", "-w", "-t", terminal, "synchronize-panes", "on"]);

        check(&send("a", "a1"), json!({"sent": true}));
        request_with("a1");
        tmux(&["set-option", "-w", "-t", terminal, "synchronize-panes", "off"]);
        crate::support::rig::run("tmux", &["send-keys", "-t", neighbour.trim(), "first", "Enter"]);
        let heard =
            eventually(|| fs::read_to_string("/tmp/heard").ok().filter(|it| !it.is_empty()).ok_or(String::new()));
        assert_eq!(heard, "first\n");

        rig.server.wait_for_card("a", json!({"reason": "your_turn"}));
        tmux(&["send-keys", "-t", terminal, "-l", "a draft"]);
        wait_for_screen(terminal, |screen| input(screen).is_some_and(|typed| typed.contains("a draft")));
        assert!(send("a", "a2")["why"].as_str().unwrap().contains("chat:stash"));
        rig.server.wait_for_card("a", json!({"needs_you": true}));
    });
}

#[test]
fn a_prompt_for_the_screen_reader_mode_waits_and_says_why() {
    in_the_rig(|rig| {
        if rig.is_old {
            return;
        }
        tmux(&["new", "-d", "-s", "a", "-x", "200", "-y", "50", "claude", "--ax-screen-reader", "a0"]);
        let card = rig.only_card(json!({"reason": "your_turn", "detail": "Done."}));
        let delivery = send(card["id"].as_str().unwrap(), "a1");
        assert!(delivery["why"].as_str().unwrap().contains("screen-reader"), "{delivery:#}");
        check(&delivery, json!({"sent": false, "card": {"needs_you": true, "queue": {"prompts": [{"text": "a1"}]}}}));
    });
}
