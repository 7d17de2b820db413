//! Takes a card's conversation back to an earlier turn, and forward again.

use std::sync::Arc;

use super::excerpt::{self, Plan};
use crate::board::{Card, Request, Setback, Step};
use crate::claude::transcript::LastTurn;
use crate::engine::audit::Occasion;
use crate::engine::{Engine, Handle, drive};
use crate::error::{Error, ErrorKind, Result};

pub async fn make(handle: &Handle, card: Arc<Card>, last: LastTurn, request: Request) -> Result<()> {
    let plan = Plan::new(handle, &card, last, card.facts.title.clone()).await?;
    if plan.cut.is_last {
        let message = format!("Turn {} is the last, so there is nothing to take back", plan.cut.turns);
        return Err(Error::new(
            ErrorKind::Invalid,
            message,
            "Name an earlier one. `andon transcript CARD` numbers them.",
        ));
    }
    let excerpt = plan.excerpt();
    let staged = plan.stage(handle).await?;
    let rewind = async {
        handle.step(&card.id, Step::Rewound(excerpt.clone()), Some(request.clone())).await?;
        let published = excerpt::publish(handle, &card.id, staged, &excerpt.session).await;
        if published.is_err() {
            handle.step(&card.id, Step::UndidRewind, None).await?;
        }
        published
    };
    while_stopped(handle, &card, &request, rewind).await
}

pub async fn undo(handle: &Handle, card: Arc<Card>, request: Request) -> Result<()> {
    let (machine, shelved) = (card.machine.clone(), card.links.checkpoints.last().map(|last| last.shelved.clone()));
    let exists = move |engine: &Engine| shelved.iter().flatten().any(|id| engine.state.has_transcript(&machine, id));
    if !handle.read(exists).await? {
        let hint = "Claude Code removes a transcript after 30 days without use. The conversation stays as it is.";
        return Err(Error::new(ErrorKind::Conflict, "The transcript from before the checkpoint was deleted", hint));
    }
    let undo = async { handle.step(&card.id, Step::UndidRewind, Some(request.clone())).await.map(drop) };
    while_stopped(handle, &card, &request, undo).await
}

/// A session that runs is resumed afterwards, whether or not the change was made.
async fn while_stopped(
    handle: &Handle,
    before: &Card,
    request: &Request,
    change: impl Future<Output = Result<()>>,
) -> Result<()> {
    let card = handle.find(before.id.to_string()).await?;
    if card.facts.seat.is_busy || card.facts.turn_started_at != before.facts.turn_started_at {
        let hint = "Nothing was changed. Wait for it to end, or interrupt it.";
        return Err(Error::new(ErrorKind::Conflict, "Claude began another turn just now", hint));
    }
    if !card.facts.live {
        return change.await;
    }
    drive::end_session(handle, &card.id).await?;
    let outcome = change.await;
    if let Err(error) = drive::launch(handle, &card.id, request.clone(), Occasion::Checkpoint).await {
        handle.step(&card.id, Step::NotLaunched(Setback::new(error.message, error.hint)), None).await?;
    }
    outcome
}
