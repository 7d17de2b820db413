//! The steps that a fork and a checkpoint share: finding the cut, and writing the new transcript.

use std::io;
use std::path::Path;
use std::time::Duration;

use crate::board::{Card, CardId, Excerpt};
use crate::claude::transcript::{Cut, CutError, LastTurn, NewSession, StagedSession, Turns};
use crate::engine::{Handle, aside, now};
use crate::error::{Error, ErrorKind, Result};

/// A large transcript takes a while to be read. Past this, the card catches up after the answer.
const READ_LIMIT: Duration = Duration::from_secs(30);

pub struct Plan {
    pub cut: Cut,
    pub session: NewSession,
}

impl Plan {
    /// For a session that runs where the card's does now.
    pub async fn new(handle: &Handle, card: &Card, last: LastTurn, title: String) -> Result<Self> {
        let paths = handle.conversation_files(card.id.to_string()).await?;
        let cut = aside(move || Ok(Turns::read(&paths)?.cut(&last)?)).await?;
        let is_in_worktree =
            |dir: &&str| card.links.worktree.as_ref().is_none_or(|top| Path::new(dir).starts_with(top));
        let dir = card.facts.seat.dir.as_deref().filter(is_in_worktree).or(card.dir()).ok_or_else(|| {
            Error::new(
                ErrorKind::Conflict,
                "Its transcript names no folder",
                "Resume it in Claude Code, and try again.",
            )
        })?;
        let (id, branch) = (uuid::Uuid::new_v4().to_string(), card.links.branch.clone());
        Ok(Self {
            cut,
            session: NewSession { id, dir: dir.to_owned(), branch, title, is_named: card.is_named(), made_at: now() },
        })
    }

    pub fn excerpt(&self) -> Excerpt {
        Excerpt { session: self.session.id.clone(), source: self.cut.source.session.clone(), turns: self.cut.turns }
    }

    pub async fn stage(self, handle: &Handle) -> Result<StagedSession> {
        let places = handle.places.clone();
        aside(move || StagedSession::write(&self.cut, &self.session, &places.claude_dir).map_err(not_written)).await
    }
}

/// Returns once the card shows the new transcript.
pub async fn publish(handle: &Handle, card: &CardId, staged: StagedSession, session: &str) -> Result<()> {
    staged.publish().map_err(not_written)?;
    _ = handle.wait_until(card, READ_LIMIT, |card| card.facts.seat.resumable.as_deref() == Some(session)).await;
    Ok(())
}

fn not_written(cause: io::Error) -> Error {
    let hint = "Check the permissions and free space of Claude Code's folder. The conversation is as it was.";
    Error::new(ErrorKind::Unavailable, format!("The new transcript could not be written: {cause}"), hint)
}

impl From<CutError> for Error {
    fn from(error: CutError) -> Self {
        let (kind, hint) = match error {
            CutError::NoTurns => (ErrorKind::Conflict, "Send it a prompt first."),
            CutError::NoSuchTurn { .. } => (ErrorKind::Invalid, "`andon transcript CARD` numbers the turns."),
            CutError::NoSuchEntry => (ErrorKind::Conflict, "Load the conversation again."),
            CutError::Io(_) => (ErrorKind::Unavailable, "Try again. `andon doctor` shows the state of each source."),
        };
        Self::new(kind, error, hint)
    }
}
