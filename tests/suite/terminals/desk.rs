//! A machine with a session that a person started in a tmux server of their own.

use std::fs;
use std::path::PathBuf;

use serde_json::Value;

use crate::support::{Machine, Server, eventually};

/// Settings that a viewer must neither trip over nor change.
const TMUX_CONF: &str = "set -g base-index 1\nset -g detach-on-destroy off\nset -g default-shell /bin/sh\n\
    set -g default-command 'PATH=/usr/bin:/bin exec /bin/sh'\nset -s escape-time 2000\nbind -n F5 new-window\n";

pub struct Desk {
    pub machine: Machine,
    /// The card's folder. The card is `s`.
    pub dir: PathBuf,
    pub pane: String,
}

impl Desk {
    /// The session runs `script`, in the tmux session `mine` on the socket `own`.
    pub fn new(script: &str) -> Self {
        let machine = Machine::new();
        let dir = machine.root.join("a #{b}; ##[c");
        fs::create_dir(&dir).unwrap();
        fs::write(machine.root.join(".tmux.conf"), TMUX_CONF).unwrap();
        let mut desk = Self { machine, dir, pane: String::new() };
        let script = format!("PATH=/usr/bin:/bin; {script}");
        let made = desk.tmux("own", &["new", "-d", "-s", "mine", "-P", "-F", "#{pane_id} #{pane_pid}", &script]);
        let (pane, pid) = made.split_once(' ').unwrap();
        desk.machine.session_in("s", &desk.dir).turn("Fix the build").runs_in(pid.parse().unwrap(), "idle");
        desk.pane = pane.to_owned();
        desk
    }

    pub fn serve(&self) -> Server {
        let server = self.machine.serve();
        eventually(|| {
            let card = server.get("/api/cards/s");
            card["actions"].as_array().unwrap().contains(&Value::from("attach")).then_some(()).ok_or(card.to_string())
        });
        server
    }

    pub fn tmux(&self, socket: &str, arguments: &[&str]) -> String {
        let mut tmux = self.machine.program(self.machine.root.join("bin/tmux"));
        let output = tmux.args(["-u", "-L", socket]).args(arguments).output().unwrap();
        String::from_utf8_lossy(&output.stdout).trim_end().to_owned()
    }

    #[track_caller]
    pub fn wait_for_tmux(&self, socket: &str, arguments: &[&str], expected: &str) {
        eventually(|| {
            let actual = self.tmux(socket, arguments);
            if actual == expected { Ok(()) } else { Err(format!("{arguments:?} gives {actual:?}, not {expected:?}")) }
        });
    }

    #[track_caller]
    pub fn wait_for_sessions(&self, names: &str) {
        self.wait_for_tmux("own", &["list-sessions", "-F", "#{session_name}"], names);
    }

    /// `arguments` follow `andon capture s`.
    #[track_caller]
    pub fn wait_for_screen(&self, arguments: &[&str], text: &str) -> String {
        eventually(|| {
            let screen = self.machine.run(&[&["capture", "s"], arguments].concat());
            if screen.contains(text) { Ok(screen) } else { Err(format!("no {text:?} in {screen:?}")) }
        })
    }
}

impl Drop for Desk {
    fn drop(&mut self) {
        for socket in ["own", "default", "outer"] {
            self.tmux(socket, &["kill-server"]);
        }
    }
}
