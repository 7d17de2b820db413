//! How the board treats the terminal that it runs in, and its server.

use std::fs;

use rustix::process::{Pid, Signal, kill_process};
use serde_json::json;

use super::window::{FOOTER, Window};
use crate::support::{Machine, eventually, lacks};

const MODES: [&str; 5] = [
    "display",
    "-p",
    "-t",
    "board",
    "screen=#{alternate_on} mouse=#{mouse_any_flag} cursor=#{cursor_flag} wrap=#{wrap_flag}",
];
const TAKEN: &str = "screen=1 mouse=1 cursor=0 wrap=0";
const GIVEN_BACK: &str = "screen=0 mouse=0 cursor=1 wrap=1";

#[test]
fn the_terminal_is_given_back_after_each_signal_and_while_suspended() {
    if lacks(&["tmux", "bash"]) {
        return;
    }
    let machine = Machine::new();
    machine.session("s").turn("Fix login");
    let _server = machine.serve();
    let window = Window::shell(&machine, "window", (80, 24));
    // In one subshell, since an interactive shell would put the settings back by itself.
    let script = "/bin/stty -g > before; (echo $BASHPID > pid; exec \"$andon\" board); /bin/stty -g > after";
    fs::write(machine.root.join("run"), script).unwrap();
    let read = |name: &str| fs::read_to_string(machine.root.join(name)).unwrap_or_default();
    let start = || {
        _ = fs::remove_file(machine.root.join("after"));
        window.enter("$BASH run");
        window.wait_for(FOOTER);
        window.wait_for_tmux(&MODES, TAKEN);
        Pid::from_raw(read("pid").trim().parse().unwrap()).unwrap()
    };
    let has_ended = || {
        eventually(|| (read("after") == read("before")).then_some(()).ok_or_else(|| read("after")));
        window.wait_for_tmux(&MODES, GIVEN_BACK);
    };
    for signal in [Signal::TERM, Signal::HUP, Signal::INT] {
        kill_process(start(), signal).unwrap();
        has_ended();
    }

    start();
    window.press(&["C-z"]);
    window.wait_for("Stopped");
    window.wait_for_tmux(&MODES, GIVEN_BACK);
    window.enter("fg");
    window.wait_for(FOOTER);
    window.wait_for_tmux(&MODES, TAKEN);
    window.press(&["q"]);
    has_ended();

    let pid = start();
    drop(window);
    eventually(|| match fs::read_to_string(format!("/proc/{}/stat", pid.as_raw_nonzero())) {
        Ok(stat) if !stat.contains(") Z ") => Err(format!("it outlives its terminal: {stat}")),
        _ => Ok(()),
    });
}

#[test]
fn a_lost_server_shows_and_loses_no_draft() {
    if lacks(&["tmux", "bash"]) {
        return;
    }
    let machine = Machine::new();
    let id = machine.json(&["new", "Fix login"])["id"].as_str().unwrap().to_owned();
    let mut server = machine.serve();
    let window = Window::board(&machine, (80, 24));
    window.press(&["c"]);
    window.write("Use the new API");
    server.process.kill();
    window.wait_for("No server answers, so these cards may be old");
    window.press(&["Enter"]);
    window.wait_for("Your text is kept");

    let server = machine.serve();
    window.wait_for_end_of("these cards may be old");
    window.press(&["c", "Enter"]);
    server.wait_for_card(&id, json!({"queue": {"prompts": [{"text": "Use the new API"}]}}));
    window.wait_for("Queued: Use the new API");

    window.press(&["c"]);
    window.write("Half a thought");
    window.press(&["C-c", "q"]);
    let screen = window.wait_for("This may not have been sent:\nHalf a thought");
    assert!(!screen.contains("new API"), "{screen}");
}

#[test]
fn a_source_shows_if_the_server_reads_it_and_else_the_error_says_what_to_do() {
    if lacks(&["tmux", "bash"]) {
        return;
    }
    let (machine, other) = (Machine::new(), Machine::new());
    other.session("s").turn("On the box");
    let source = format!("--source=box={}", other.claude.display());
    let window = Window::shell(&machine, "window", (200, 24));
    window.enter(&format!("\"$andon\" board {source}"));
    window.wait_for("Add it under [[sources]]");
    assert!(!machine.home.join("server.json").exists());

    let _server =
        crate::support::Server::start(machine.andon(&["serve", "--port=0", "--no-open", &source]), &machine.home);
    window.enter(&format!("\"$andon\" board {source}"));
    window.wait_for_selected("On the box");
}

#[test]
fn enter_goes_to_the_cards_terminal_and_back_from_its_own_tmux_and_from_another() {
    if lacks(&["tmux", "bash"]) {
        return;
    }
    let machine = Machine::new();
    let own = Window::shell(&machine, "own", (80, 24));
    let pid = own.tmux(&["new", "-d", "-s", "work", "-P", "-F", "#{pane_pid}", "echo Claude is here; exec /bin/cat"]);
    machine.session_in("s", &machine.root).turn("Fix the build").runs_in(pid.trim().parse().unwrap(), "idle");
    let server = machine.serve();
    let window = Window::shell(&machine, "window", (80, 25));
    let there_and_back = |way_back: &[&str], told: &str| {
        window.wait_for("enter attach");
        window.press(&["Enter"]);
        window.wait_for("Claude is here");
        assert!(own.tmux(&["show-messages"]).contains(&format!("message: {told} returns to the board")));
        window.press(way_back);
        window.wait_for(FOOTER);
        window.press(&["?"]);
        window.wait_for("esc close");
        window.press(&["x", "q"]);
        window.wait_for("ready>");
    };
    // The keys are given to the pane, past the outer server.
    window.enter("\"$andon\" board");
    there_and_back(&["C-b", "d"], "C-b C-b d");
    window.enter("TMUX= \"$andon\" board");
    there_and_back(&["C-b", "d"], "C-b d");
    window.enter("TMUX= tmux -u -L own attach -t board");
    own.enter("\"$andon\" board");
    there_and_back(&["C-b", "L"], "C-b L");

    // What is typed ahead for Claude is no command to the board, and a server that hangs does not hold the screen.
    own.enter("\"$andon\" board");
    own.wait_for("enter attach");
    let pid = Pid::from_child(&server.process.0);
    server.process.suspend();
    own.press(&["Enter", "quit please"]);
    own.wait_for("esc stop waiting");
    own.press(&["Escape"]);
    own.wait_for(FOOTER);
    kill_process(pid, Signal::CONT).unwrap();
    own.press(&["u"]);
    server.wait_for_card("s", json!({"unread": true, "column": "waiting", "pinned": false}));
}
