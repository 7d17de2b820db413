//! `andon attach`, and the step into tmux that `shell`, `open` and the terminal board share.

use std::io::{IsTerminal, stdin, stdout};
use std::os::unix::process::CommandExt;
use std::process::Command;

use crate::api::Client;
use crate::api::wire::terminals::{CLAUDE, TerminalAddress};
use crate::cli::output::{Format, Outcome};
use crate::cli::{Launcher, connect};
use crate::error::{Error, ErrorKind};

#[derive(clap::Args)]
pub struct Arguments {
    card: String,
    /// claude, or a shell such as shell-1
    #[arg(long, default_value = CLAUDE)]
    terminal: String,
    /// Print the tmux socket and pane as JSON, and do not attach
    #[arg(long)]
    json: bool,
}

pub async fn run(Arguments { card, terminal, json }: Arguments, launcher: &dyn Launcher) -> Outcome {
    enter_after(launcher, async |client| {
        let address = client.terminal_address(&card, &terminal).await?;
        if json {
            return Format::print_json(&address).map(|()| None);
        }
        if !can_enter() {
            let hint = "Run it in one. `andon capture CARD` prints the screen instead.";
            return Err(Error::new(ErrorKind::Invalid, "Attaching needs a terminal", hint).into());
        }
        Ok(Some(address))
    })
    .await
}

pub fn can_enter() -> bool {
    stdin().is_terminal() && stdout().is_terminal()
}

/// Becomes a tmux client if `work` gives an address. By then an engine in this process has let go of its lock.
pub async fn enter_after(
    launcher: &dyn Launcher,
    work: impl AsyncFnOnce(&Client) -> Outcome<Option<TerminalAddress>>,
) -> Outcome {
    let Some(address) = connect::with_client(launcher, Vec::new(), work).await? else { return Ok(()) };
    Err(tmux_missing(Entrance::to(&address).command(&address).exec()).into())
}

/// How this terminal gets to a pane.
#[derive(Clone, Copy, PartialEq)]
pub enum Entrance {
    Attach,
    /// From a pane of another tmux server.
    Nest,
    /// From a pane of the same server. The command ends at once.
    Switch,
}

impl Entrance {
    pub fn to(address: &TerminalAddress) -> Self {
        // The value is `socket,server pid,session number`.
        match std::env::var("TMUX").ok().filter(|value| !value.is_empty()) {
            Some(value) if value.rsplitn(3, ',').last() == Some(&address.socket) => Self::Switch,
            Some(_) => Self::Nest,
            None => Self::Attach,
        }
    }

    pub fn command(self, TerminalAddress { socket, target, .. }: &TerminalAddress) -> Command {
        let mut tmux = Command::new("tmux");
        tmux.args(["-u", "-S", socket]);
        if self == Self::Switch {
            tmux.args(["switch-client", "-t", target]);
        } else {
            tmux.args(["attach-session", "-t", target]).env_remove("TMUX").env_remove("TMUX_PANE");
        }
        tmux
    }
}

pub fn tmux_missing(cause: std::io::Error) -> Error {
    Error::new(ErrorKind::Unavailable, format!("tmux could not be started: {cause}"), "Put it on this shell's PATH.")
}
