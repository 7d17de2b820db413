//! No test here reaches a service or a bus that it did not start.

mod desktop;
mod mock;
mod ntfy;
mod pull_requests;
mod services;

use serde_json::json;

use crate::support::{Machine, Running, Server, Session};

/// Notices go out as soon as they may, and each by itself.
const AT_ONCE: &str = "[notifications]\ngrace = \"0s\"\nmerge_within = \"0s\"\n";

/// A live session in the middle of a turn.
struct Agent {
    session: Session,
    pid: u32,
    _process: Option<Running>,
}

impl Agent {
    fn new(machine: &Machine, id: &str, prompt: &str) -> Self {
        let process = machine.process();
        let agent = Self::in_process(machine.session(id), prompt, process.0.id());
        Self { _process: Some(process), ..agent }
    }

    fn in_process(session: Session, prompt: &str, pid: u32) -> Self {
        session.prompt(prompt).runs_in(pid, "busy");
        Self { session, pid, _process: None }
    }

    /// Returns once the board shows the call, so that the dialog is never seen without it.
    fn calls(&self, server: &Server, command: &str) -> &Self {
        self.session.call("Bash", json!({"command": command}));
        server.wait_for_card(&self.session.id, json!({"column": "in_progress", "detail": format!("Bash: {command}")}));
        self
    }

    fn opens_dialog(&self) {
        let now = jiff::Timestamp::now().as_millisecond();
        let fields = json!({"status": "waiting", "waitingFor": "permission prompt", "statusUpdatedAt": now});
        self.session.session_file(self.pid, fields);
    }

    /// Gives the card's id.
    fn asks(&self, server: &Server, command: &str) -> String {
        self.calls(server, command).opens_dialog();
        server.wait_for_card(&self.session.id, json!({"reason": "permission"}))["id"].as_str().unwrap().to_owned()
    }

    fn is_answered(&self, server: &Server) {
        self.session.result("Bash", "", json!({})).runs_in(self.pid, "busy");
        server.wait_for_card(&self.session.id, json!({"column": "in_progress"}));
    }
}
