//! `andon attach`, and the step into tmux that `shell` and `open` share.

use std::io::{IsTerminal, stdin, stdout};
use std::os::unix::process::CommandExt;
use std::process::Command;

use crate::api::Client;
use crate::api::wire::terminals::{CLAUDE, TerminalAddress};
use crate::cli::output::{Failure, Format, Outcome};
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
    work: impl AsyncFnOnce(&Client) -> Result<Option<TerminalAddress>, Failure>,
) -> Outcome {
    let mut address = None;
    connect::with_client(launcher, Vec::new(), async |client| work(client).await.map(|found| address = found)).await?;
    let Some(TerminalAddress { socket, pane }) = address else { return Ok(()) };

    // The value is `socket,server pid,session number`.
    let is_inside = std::env::var("TMUX").is_ok_and(|value| value.rsplitn(3, ',').last() == Some(&socket));
    let mut tmux = Command::new("tmux");
    tmux.args(["-u", "-S", &socket]);
    if is_inside {
        tmux.args(["switch-client", "-t", &pane]);
    } else {
        tmux.args(["attach-session", "-t", &pane]).env_remove("TMUX").env_remove("TMUX_PANE");
    }
    let message = format!("tmux could not be started: {}", tmux.exec());
    Err(Error::new(ErrorKind::Unavailable, message, "Put it on this shell's PATH.").into())
}
