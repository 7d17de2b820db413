//! The commands that keep an eye on the board: `status`, `wait` and `tray`, and the server that is started for them.

mod background;
mod status;
#[cfg(target_os = "linux")]
mod tray;
mod wait;

use rustix::process::{Pid, Signal, kill_process};
use serde_json::{Value, json};

use crate::support::{Machine, Running, Session};

/// A session in the middle of its first turn.
struct Agent {
    session: Session,
    process: Running,
}

impl Agent {
    fn new(machine: &Machine, id: &str, prompt: &str) -> Self {
        let (session, process) = (machine.session(id), machine.process());
        session.prompt(prompt).runs_in(process.0.id(), "busy");
        Self { session, process }
    }

    fn asks(&self) {
        let now = jiff::Timestamp::now().as_millisecond();
        let dialog = json!({"status": "waiting", "waitingFor": "permission prompt", "statusUpdatedAt": now});
        self.session.call("Bash", json!({"command": "make"})).session_file(self.process.0.id(), dialog);
    }

    fn finishes(&self) {
        self.session.reply("All done.").runs_in(self.process.0.id(), "idle");
    }
}

fn signal(pid: &Value, signal: Signal) {
    kill_process(Pid::from_raw(pid.as_i64().unwrap().try_into().unwrap()).unwrap(), signal).unwrap();
}
