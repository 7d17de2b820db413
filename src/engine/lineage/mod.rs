//! The engine's side of forks and checkpoints. A transcript is written out of sight, its card is stored, and only then
//! does the file get its name, so that no scan can take it for a session of its own.

mod checkpoint;
mod excerpt;
mod fork;

use async_trait::async_trait;

use super::Handle;
use crate::api::backend::Lineage;
use crate::api::wire::Card;
use crate::api::wire::lineage::{NewCheckpoint, NewFork};
use crate::board::conversation::Turn;
use crate::board::{CardAction, Operation, Request, SessionSummary};
use crate::claude::transcript::{LastTurn, Turns};
use crate::error::{Error, ErrorKind, Result};

#[async_trait]
impl Lineage for Handle {
    async fn sessions(&self, card: String) -> Result<Vec<SessionSummary>> {
        let card = self.find(card).await?;
        self.read(move |engine| engine.state.sessions_of(&card)).await
    }

    async fn turns(&self, card: String) -> Result<Vec<Turn>> {
        self.read_transcripts(card, |paths| Ok(Turns::read(paths)?.list)).await
    }

    async fn fork(&self, card: String, fork: NewFork, request: Request) -> Result<Card> {
        let last = last_turn(fork.at_turn, fork.at_entry)?.unwrap_or(LastTurn::Newest);
        // Asked first, since the turn that it named may be gone by now.
        if let Some(store) = self.read(|engine| engine.store.clone()).await?
            && let Some(made) = store.card_of_request(&request.id, None).await?
        {
            return self.show(&made).await;
        }
        let action = if fork.worktree { CardAction::ForkInWorktree } else { CardAction::Fork };
        let work = move |handle, parent| async move { fork::make(&handle, parent, last, fork.worktree, request).await };
        self.show(&self.operate(card, (action, Operation::Forking), work).await?).await
    }

    async fn checkpoint(&self, card: String, checkpoint: NewCheckpoint, request: Request) -> Result<Card> {
        let last = last_turn(checkpoint.at_turn, checkpoint.at_entry)?;
        let last =
            last.ok_or_else(|| Error::new(ErrorKind::Invalid, "No turn was named", "Give at_turn or at_entry."))?;
        let id = self.find(card).await?.id.clone();
        if !self.has_done(&id, &request).await? {
            let work = move |handle, card| async move { checkpoint::make(&handle, card, last, request).await };
            self.operate(id.to_string(), (CardAction::Checkpoint, Operation::Rewinding), work).await?;
        }
        self.show(&id).await
    }

    async fn undo_checkpoint(&self, card: String, request: Request) -> Result<Card> {
        let id = self.find(card).await?.id.clone();
        if !self.has_done(&id, &request).await? {
            let work = move |handle, card| async move { checkpoint::undo(&handle, card, request).await };
            self.operate(id.to_string(), (CardAction::UndoCheckpoint, Operation::Rewinding), work).await?;
        }
        self.show(&id).await
    }
}

fn last_turn(number: Option<u32>, entry: Option<String>) -> Result<Option<LastTurn>> {
    if number.is_some() && entry.is_some() {
        return Err(Error::new(ErrorKind::Invalid, "Both at_turn and at_entry were given", "Give one of them."));
    }
    Ok(number.map(LastTurn::Number).or(entry.map(LastTurn::Holding)))
}
