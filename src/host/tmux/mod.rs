//! Finds the pane that a process runs in, on whichever tmux server that is.

use tokio::process::Command;

use super::{RunError, process, run};

#[derive(Debug, Clone, PartialEq)]
pub struct TmuxPane {
    pub socket: String,
    pub id: String,
    /// The process that tmux started in it.
    pub pid: u32,
    /// `session:@window.%pane`, as Claude Code writes it.
    pub name: String,
}

/// The server that a process was started under. The outer `None` means that this cannot be told.
pub fn socket_of(pid: u32) -> Option<Option<String>> {
    // The value is `socket,server pid,session number`.
    Some(process::variable(pid, "TMUX")?.and_then(|value| value.rsplitn(3, ',').last().map(str::to_owned)))
}

pub async fn panes(socket: &str) -> Result<Vec<TmuxPane>, RunError> {
    let format = "#{pane_pid} #{pane_id} #{session_name}:#{window_id}.#{pane_id}";
    let listing = match run(tmux(socket).args(["list-panes", "-a", "-F", format])).await {
        Err(RunError::Failed(message)) if message.starts_with("no server running") => String::new(),
        listing => listing?,
    };
    let pane = |line: &str| {
        let (pid, rest) = line.split_once(' ')?;
        let (id, name) = rest.split_once(' ')?;
        Some(TmuxPane { socket: socket.to_owned(), id: id.to_owned(), pid: pid.parse().ok()?, name: name.to_owned() })
    };
    Ok(listing.lines().filter_map(pane).collect())
}

pub async fn screen(pane: &TmuxPane) -> Result<String, RunError> {
    run(tmux(&pane.socket).args(["capture-pane", "-p", "-J", "-t", &pane.id])).await
}

/// Without `-u`, tmux replaces all but ASCII when no locale is set.
fn tmux(socket: &str) -> Command {
    let mut command = Command::new("tmux");
    command.args(["-u", "-S", socket]);
    command
}
