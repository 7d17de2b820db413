//! Goes to a card's terminal, and comes back.

use std::io;
use std::process::{Output, Stdio};
use std::time::Duration;

use rustix::process::{Pid, Signal, kill_process};
use tokio::process::Command;

use super::Endings;
use super::app::App;
use super::screen::Screen;
use crate::api::wire::terminals::TerminalAddress;
use crate::cli::terminals::{Entrance, tmux_missing};
use crate::error::{Error, ErrorKind};

const LEAVE_LIMIT: Duration = Duration::from_secs(2);

/// Gives no screen if a signal has asked the program to end.
pub async fn visit(
    app: &mut App,
    screen: Screen,
    address: &TerminalAddress,
    endings: &mut Endings,
) -> io::Result<Option<Screen>> {
    let entrance = Entrance::to(address);
    let mut tmux = Command::from(entrance.command(address));
    tmux.args([";", "display-message", "-d", "2500"]).stderr(Stdio::piped());
    let keys = match entrance {
        Entrance::Attach => "#{prefix} d",
        Entrance::Nest => "#{prefix} #{prefix} d",
        // Asked of the board's own pane: the last session, the last pane or the last window.
        Entrance::Switch => "#{prefix} #{?session_attached,#{?window_active,;,l},L}",
    };
    if let Some(own) = std::env::var_os("TMUX_PANE").filter(|_| entrance == Entrance::Switch) {
        tmux.arg("-t").arg(own);
    }
    tmux.arg(format!("{keys} returns to the board"));
    let kept = (entrance == Entrance::Switch).then_some(screen);
    match tmux.spawn() {
        Err(cause) => app.fail(tmux_missing(cause)),
        Ok(child) => {
            let pid = child.id().and_then(|id| Pid::from_raw(id.cast_signed()));
            let mut ended = std::pin::pin!(child.wait_with_output());
            let output = loop {
                tokio::select! {
                    output = &mut ended => break output?,
                    () = app.live.changed() => app.board_changed(),
                    () = endings.next() => {
                        // Asked, and not killed, it puts the terminal in order.
                        _ = pid.map(|pid| kill_process(pid, Signal::TERM));
                        _ = tokio::time::timeout(LEAVE_LIMIT, ended).await;
                        return Ok(None);
                    }
                }
            };
            report(app, &output);
        }
    }
    kept.map_or_else(Screen::enter, Ok).map(Some)
}

fn report(app: &mut App, output: &Output) {
    let said = String::from_utf8_lossy(&output.stderr);
    if !output.status.success() && !said.trim().is_empty() {
        let message = format!("tmux did not show the terminal: {}", said.trim());
        app.fail(Error::new(ErrorKind::Unavailable, message, "The page shows it too."));
    }
}
