//! A new card that goes on from another's conversation.

use std::path::Path;
use std::sync::Arc;

use super::excerpt::{self, Plan};
use crate::board::{Card, CardId, Request, Step};
use crate::claude::transcript::LastTurn;
use crate::engine::{Handle, worktrees};
use crate::error::{Error, ErrorKind, Result};

pub async fn make(
    handle: &Handle,
    parent: Arc<Card>,
    last: LastTurn,
    in_worktree: bool,
    request: Request,
) -> Result<CardId> {
    let mut plan = Plan::new(handle, &parent, last, parent.fork_title()).await?;
    if in_worktree && !Path::new(&plan.session.dir).is_dir() {
        let message = format!("{} no longer exists, so there are no files to start from", plan.session.dir);
        return Err(Error::new(ErrorKind::Conflict, message, "Resume the card first, or fork it without a worktree."));
    }
    let excerpt = plan.excerpt();
    // The card comes first, since its worktree decides where the transcript must lie.
    let made = handle.step(&parent.id, Step::Forked(excerpt.clone()), Some(request)).await?;
    let fork = made.card;
    if made.is_retry {
        return Ok(fork);
    }
    let written = async {
        if in_worktree {
            let card = handle.find(fork.to_string()).await?;
            let dir = worktrees::provide(handle, &card, None, Some(Path::new(&plan.session.dir))).await?;
            plan.session.dir = dir.display().to_string();
            plan.session.branch = handle.find(fork.to_string()).await?.links.branch.clone();
        }
        excerpt::publish(handle, &fork, plan.stage(handle).await?, &excerpt.session).await
    };
    let outcome = written.await;
    if outcome.is_err() && in_worktree {
        _ = worktrees::take_back(handle, &fork).await;
    }
    _ = handle.step(&fork, if outcome.is_ok() { Step::Ended } else { Step::Unforked }, None).await;
    outcome.map(|()| fork)
}
