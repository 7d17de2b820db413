//! A card's extra shells. Each is a tmux session, which is the only record of it.

use std::path::Path;

use tokio::sync::Mutex;

use crate::api::wire::terminals::Terminal;
use crate::board::text::one_line;
use crate::board::{Card, CardAction};
use crate::engine::Handle;
use crate::engine::drive::{self, tmux_error};
use crate::error::{Error, ErrorKind, Result};
use crate::host::RunError;
use crate::host::tmux::{FOREGROUND, Server, Target, program_in, session_name};

const MAX_SHELLS: usize = 10;

/// Two requests must not pick the same number.
static OPENING: Mutex<()> = Mutex::const_new(());

fn number_of(terminal: &str) -> Option<u32> {
    terminal.strip_prefix("shell-").filter(|digits| digits.bytes().all(|digit| digit.is_ascii_digit()))?.parse().ok()
}

/// Oldest first.
pub async fn list(card: &Card) -> Result<Vec<Terminal>> {
    if !card.links.has_had_terminals {
        return Ok(Vec::new());
    }
    let format = &format!("#{{session_name}} {FOREGROUND}");
    let sessions = match Server::default().list(&["list-sessions", "-F", format]).await {
        Err(RunError::Missing) => Vec::new(),
        sessions => sessions.map_err(tmux_error)?,
    };
    let prefix = session_name(&card.id, "");
    let shell = |line: &String| {
        let (id, foreground) = line.strip_prefix(&prefix)?.split_once(' ')?;
        let running = program_in(foreground).map(|name| one_line(name, 60));
        number_of(id).map(|_| Terminal { id: id.to_owned(), running })
    };
    let mut shells: Vec<Terminal> = sessions.iter().filter_map(shell).collect();
    shells.sort_by_key(|shell| number_of(&shell.id));
    Ok(shells)
}

/// An empty `program` is the person's shell.
pub async fn open(handle: &Handle, card: String, program: &[&str]) -> Result<Terminal> {
    let _turn = OPENING.lock().await;
    let card = handle.permit(card, CardAction::OpenShell).await?;
    let (dir, shells) = (folder_of(&card).await?, list(&card).await?);
    if shells.len() >= MAX_SHELLS {
        let message = format!("This card has {MAX_SHELLS} shells already");
        return Err(Error::new(ErrorKind::Conflict, message, "Close one of them."));
    }
    let last = shells.last().and_then(|shell| number_of(&shell.id));
    let id = format!("shell-{}", last.unwrap_or(0).saturating_add(1));
    drive::open_session(handle, &card.id, &id, dir, program).await?;
    Ok(Terminal { id, running: None })
}

pub async fn pane(card: &Card, terminal: &str) -> Result<Target> {
    let pane = match number_of(terminal) {
        Some(_) => Server::default().first_pane(&session_name(&card.id, terminal)).await.map_err(tmux_error)?,
        None => None,
    };
    pane.map(|pane| pane.target).ok_or_else(|| {
        let message = format!("This card has no terminal called “{}”", one_line(terminal, 60));
        Error::new(
            ErrorKind::NotFound,
            message,
            "Give claude, or a shell such as shell-1. `andon shell CARD` opens one.",
        )
    })
}

pub async fn close(card: &Card, terminal: &str) -> Result<()> {
    pane(card, terminal).await?.server.kill_session(&session_name(&card.id, terminal)).await.map_err(tmux_error)
}

/// tmux would quietly start somewhere else if it were gone.
pub async fn folder_of(card: &Card) -> Result<&str> {
    let dir = card.dir().unwrap_or_default();
    if Path::new(dir).is_absolute() && tokio::fs::metadata(dir).await.is_ok_and(|found| found.is_dir()) {
        return Ok(dir);
    }
    let message = format!("The card's folder, {dir}, does not exist");
    Err(Error::new(ErrorKind::Conflict, message, "If it was a worktree, resuming the card makes it again."))
}
