use std::process::Command;

use serde_json::{Value, json};

use super::Agent;
use crate::support::{Machine, Server, check, eventually, lacks};

/// On a loaded machine an answer may come too late, and the line then says so.
#[track_caller]
fn status(machine: &Machine, arguments: &[&str]) -> String {
    eventually(|| {
        let line = machine.run(&[&["status"], arguments].concat());
        if line.contains("does not answer") || line.contains("unresponsive") { Err(line) } else { Ok(line) }
    })
}

fn status_json(machine: &Machine, flag: &str) -> Value {
    serde_json::from_str(&status(machine, &[flag])).unwrap()
}

fn blocked(machine: &Machine, server: &Server, title: &str) -> Agent {
    let agent = Agent::new(machine, "b", "Ask");
    agent.asks();
    server.wait_for_card("b", json!({"blocked": true}));
    server.edit("b", json!({"type": "rename", "title": title}), None).json();
    agent
}

#[test]
fn the_line_counts_what_the_board_counts() {
    let machine = Machine::new();
    machine.config("[[projects]]\npath = \"/work-tree/private\"\nhidden = true\n");
    let server = machine.serve();
    assert_eq!(status(&machine, &[]), "\n");
    check(&status_json(&machine, "--format=waybar"), json!({"text": "", "class": "idle"}));

    let [done, _working] = ["a", "w"].map(|id| Agent::new(&machine, id, "Fix login"));
    let hidden = Agent { session: machine.session_in("h", "/work-tree/private"), process: machine.process() };
    hidden.session.prompt("Hidden");
    hidden.asks();
    server.wait_for_card("h", json!({"needs_you": true, "hidden": true}));
    for id in ["a", "w"] {
        server.wait_for_card(id, json!({"column": "in_progress"}));
    }
    assert_eq!(status(&machine, &["--title"]), "2 working\n");

    done.finishes();
    server.wait_for_card("a", json!({"unread": true}));
    let _asking = blocked(&machine, &server, "Tom & <i>Jerry</i>");
    assert_eq!(status(&machine, &[]), "2 need you · 1 working\n");
    assert_eq!(status(&machine, &["--title"]), "2 need you: Tom & <i>Jerry</i> · 1 working\n");
    let cards =
        json!([{"reason": "permission"}, {"title": "Fix login", "reason": "your_turn", "project_name": "shop"}]);
    let counts =
        json!({"state": "ready", "needs_you": 2, "blocked": 1, "working": 1, "unreachable": [], "cards": cards});
    check(&status_json(&machine, "--json"), counts);

    let waybar = status(&machine, &["--format=waybar", "--title"]);
    let title = "Tom &amp; &lt;i&gt;Jerry&lt;/i&gt;";
    let tooltip = format!("2 need you · 1 working\n{title} — permission · shop\nFix login — your turn · shop");
    let expected =
        json!({"text": format!("2 need you: {title} · 1 working"), "tooltip": tooltip, "class": "needs-you"});
    check(&serde_json::from_str(&waybar).unwrap(), expected);
    assert_eq!(waybar.lines().count(), 1);
}

#[test]
fn without_a_server_that_answers_there_is_no_count() {
    let machine = Machine::new();
    Agent::new(&machine, "a", "Fix login").asks();
    assert_eq!(machine.run(&["status"]), "andon is off\n");
    assert_eq!(machine.json(&["status"]), json!({"state": "stopped"}));
    assert!(!machine.home.exists(), "it wrote something");

    let mut killed = machine.serve();
    killed.process.kill();
    assert_eq!(machine.run(&["status"]), "andon is off\n");

    let suspended = machine.serve();
    suspended.process.suspend();
    assert_eq!(machine.run(&["status"]), "andon does not answer\n");
    assert!(machine.run(&["serve", "--stop"]).starts_with("Stopped"));
    check(&status_json(&machine, "--format=waybar"), json!({"text": "andon is off", "class": "stopped"}));
}

struct Tmux<'a>(&'a Machine);

impl Tmux<'_> {
    fn command(&self, socket: &str) -> Command {
        let mut tmux = self.0.program(self.0.root.join("bin/tmux"));
        tmux.args(["-u", "-f", "/dev/null", "-L", socket]).env("SHELL", "/bin/sh");
        tmux
    }
}

impl Drop for Tmux<'_> {
    fn drop(&mut self) {
        for socket in ["screen", "bar"] {
            _ = self.command(socket).arg("kill-server").output();
        }
    }
}

#[test]
fn a_title_stays_text_in_the_status_bar_of_tmux() {
    if lacks(&["tmux"]) {
        return;
    }
    let machine = Machine::new();
    let server = machine.serve();
    let title = "#1 #[bold]#{pid} #(id) #S %Y";
    let _asking = blocked(&machine, &server, title);
    let tmux = Tmux(&machine);
    let line = format!("#('{}' status --format tmux --title)", env!("CARGO_BIN_EXE_andon"));
    let options = [("status-right", line.as_str()), ("status-right-length", "80"), ("status-interval", "1")];
    let options = options.into_iter().flat_map(|(name, value)| [";", "set", "-g", name, value]);
    assert!(tmux.command("bar").args(["new", "-d"]).args(options).status().unwrap().success());
    // A status bar shows only on a client's screen, which a second tmux provides.
    let attach = ["new", "-d", "-x", "120", "TMUX= tmux -u -L bar attach"];
    assert!(tmux.command("screen").args(attach).status().unwrap().success());
    eventually(|| {
        let screen = tmux.command("screen").args(["capture-pane", "-p"]).output().unwrap().stdout;
        let screen = String::from_utf8_lossy(&screen).trim().to_owned();
        if screen.ends_with(&format!("1 needs you: {title}")) { Ok(()) } else { Err(screen) }
    });
}
