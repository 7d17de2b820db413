//! Whether a process that calls belongs to a Claude Code session.

use std::path::Path;

use crate::api::backend::Caller;
use crate::claude::descent::{self, Ancestor, Marks};
use crate::host::family;
use crate::host::peer::{self, Peer};
use crate::host::process::Liveness;

pub fn is_inside_session(caller: Caller, claude_dir: &Path) -> bool {
    let (mut sessions, liveness) = (descent::sessions(claude_dir), Liveness::default());
    sessions.retain(|session| {
        let process = &session.identity;
        liveness.is_alive(process.pid, process.proc_start.as_deref(), process.recorded_at)
    });
    if sessions.is_empty() && !caller.admits_session {
        return false;
    }
    let pid = match caller.connection.map(|(peer, own)| peer::find(peer, own)) {
        Some(Peer::Process(pid)) => Some(pid),
        // Nobody can be asked, and nobody waits for the outcome.
        Some(Peer::Gone) => return true,
        Some(Peer::Unknown) | None => caller.pid,
    };
    let describe = |process: family::Ancestor| Ancestor {
        pid: process.pid,
        marks: Marks::read(|name| process.variable(name)),
        is_pane_shell: process.is_pane_shell,
    };
    let ancestry: Vec<Ancestor> = pid.into_iter().flat_map(family::ancestry).map(describe).collect();
    descent::is_inside(&ancestry, caller.admits_session, &sessions)
}
