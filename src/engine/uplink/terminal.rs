//! Carries a terminal over the link, no faster than the hub's viewer takes it.

use base64::Engine as _;
use base64::prelude::BASE64_STANDARD;
use tokio::sync::mpsc;
use tokio::time::{Instant, sleep_until};

use super::calls::Desk;
use crate::api::backend::{Viewer, ViewerInput};
use crate::api::wire::link::{Response, SILENCE_LIMIT, TERMINAL_WINDOW, TerminalInput};

pub async fn carry(desk: &Desk, call: &str, mut viewer: Viewer, mut inputs: mpsc::Receiver<TerminalInput>) {
    let (mut credit, mut heard_at) = (TERMINAL_WINDOW, Instant::now());
    loop {
        tokio::select! {
            output = viewer.output.recv(), if credit > 0 => {
                let Some(output) = output else { break };
                credit -= 1;
                desk.send(call, Response::Output(BASE64_STANDARD.encode(output))).await;
            }
            input = inputs.recv() => {
                heard_at = Instant::now();
                let input = match input {
                    Some(TerminalInput::Keys(keys)) => ViewerInput::Keys(BASE64_STANDARD.decode(keys).unwrap_or_default().into()),
                    Some(TerminalInput::Resize(size)) => ViewerInput::Resize(size),
                    Some(TerminalInput::Credit(more)) => {
                        credit = credit.saturating_add(more).min(TERMINAL_WINDOW);
                        continue;
                    }
                    Some(TerminalInput::Close) | None => break,
                };
                if viewer.input.send(input).await.is_err() {
                    break;
                }
            }
            // The viewer's replica may have been killed.
            () = sleep_until(heard_at + SILENCE_LIMIT) => break,
        }
    }
    desk.send(call, Response::Ended).await;
}
