//! The engine's side of a card's terminals and its editor.

mod editor;
mod shells;
mod viewers;

use std::time::Duration;

use async_trait::async_trait;

use super::Handle;
use super::drive::{self, tmux_error};
use crate::api::backend::{Terminals, Viewer};
use crate::api::wire::terminals::{
    CLAUDE, EditorTarget, OpenedEditor, Screen, ScreenQuery, Terminal, TerminalAddress, TerminalSize,
};
use crate::board::{CardAction, Holder, Operation};
use crate::error::{Error, ErrorKind, Result};
use crate::host::terminal::target_at_home;
use crate::host::tmux::Target;

const MAX_HISTORY_LINES: u32 = 50_000;
/// How long `claude attach` may take to draw a job.
const FIRST_DRAW_LIMIT: Duration = Duration::from_secs(15);

#[async_trait]
impl Terminals for Handle {
    async fn terminals(&self, card: String) -> Result<Vec<Terminal>> {
        let claude = self.permit(card.clone(), CardAction::Attach).await.is_ok();
        let claude = claude.then(|| Terminal { id: CLAUDE.to_owned(), running: None });
        Ok(claude.into_iter().chain(shells::list(&*self.find(card).await?).await?).collect())
    }

    async fn open_shell(&self, card: String) -> Result<Terminal> {
        shells::open(self, card, &[]).await
    }

    async fn close_shell(&self, card: String, terminal: String) -> Result<()> {
        if terminal == CLAUDE {
            return Err(Error::new(ErrorKind::Conflict, "That is not a shell", "`andon stop CARD` ends the session."));
        }
        shells::close(&*self.find(card).await?, &terminal).await
    }

    async fn terminal_address(&self, card: String, terminal: String) -> Result<TerminalAddress> {
        let pane = pane(self, card, &terminal).await?;
        let target = target_at_home(&pane).await.map_err(tmux_error)?;
        Ok(TerminalAddress { socket: pane.server.socket.unwrap_or_default(), pane: pane.id, target })
    }

    async fn screen(&self, card: String, terminal: String, query: ScreenQuery) -> Result<Screen> {
        let is_job = shows_job(self, &card, &terminal).await?;
        let pane = pane(self, card, &terminal).await?;
        let start = format!("-{}", query.scrollback.unwrap_or(0).min(MAX_HISTORY_LINES));
        let deadline = tokio::time::Instant::now() + FIRST_DRAW_LIMIT;
        loop {
            let text = pane.capture(&["-J", "-S", &start]).await.map_err(tmux_error)?;
            let text = text.trim_end().lines().map(str::trim_end).collect::<Vec<_>>().join("\n");
            // Until then it shows one line at most, to say that it is attaching.
            if !is_job || text.trim_start().contains('\n') || tokio::time::Instant::now() > deadline {
                return Ok(Screen { text });
            }
            tokio::time::sleep(Duration::from_millis(50)).await;
        }
    }

    async fn view(&self, card: String, terminal: String, size: TerminalSize) -> Result<Viewer> {
        let is_job = shows_job(self, &card, &terminal).await?;
        viewers::admit(pane(self, card, &terminal).await?, size, is_job).await
    }

    async fn open_editor(&self, card: String, target: EditorTarget) -> Result<OpenedEditor> {
        editor::open(self, card, target).await
    }
}

async fn shows_job(handle: &Handle, card: &str, terminal: &str) -> Result<bool> {
    let card = handle.find(card.to_owned()).await?;
    Ok(terminal == CLAUDE && card.facts.seat.holder == Holder::Job && card.links.launch.is_none())
}

async fn pane(handle: &Handle, card: String, terminal: &str) -> Result<Target> {
    if terminal != CLAUDE {
        return shells::pane(&*handle.find(card).await?, terminal).await;
    }
    let card = handle.permit(card, CardAction::Attach).await?;
    // Attaching would start a job again.
    if card.operation == Some(Operation::Stopping) {
        return Err(Error::new(ErrorKind::Conflict, "It is being stopped", "`andon resume CARD` runs it again."));
    }
    drive::pane_of(handle, &card).await
}
