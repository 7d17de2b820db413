//! Sees through what a command sets in motion, with a server or without one.

use std::time::{Duration, Instant};

use crate::api::Client;
use crate::api::wire::Card;
use crate::board::{GOAL_PROMPT, queue};
use crate::cli::output::{self, Outcome};
use crate::cli::{Launcher, background, connect};
use crate::config::Places;
use crate::error::{Error, ErrorKind, Result};

const INTERVAL: Duration = Duration::from_millis(40);
const GOAL_LIMIT: Duration = Duration::from_secs(50);

/// `work` gives the card that it acted on. If prompts then wait for that card and no server runs, one is started.
pub async fn driving(launcher: &dyn Launcher, work: impl AsyncFnOnce(&Client) -> Outcome<Card>) -> Outcome {
    let needs_server = connect::with_watching_client(launcher, async |client| {
        let card = work(client).await?;
        Ok(matches!(client, Client::InMemory(_)) && card.live && !card.queue.prompts.is_empty())
    })
    .await?;
    if needs_server {
        background::server(&Places::from_env()?, "to send the queued prompts").await.map_err(|error| Error {
            hint: format!("The prompt stays queued until one runs. {}", error.hint),
            ..error
        })?;
    }
    Ok(())
}

/// The card once its launch is over, or shows a dialog. A launch that failed is an error.
pub async fn see_through(client: &Client, mut card: Card) -> Result<Card> {
    while card.operation.is_some() && !card.blocked {
        tokio::time::sleep(INTERVAL).await;
        card = client.card(card.id.as_str()).await?;
    }
    if let Some(cause) = card.launch_error.as_ref().filter(|_| !card.live) {
        let hint = format!("{} Nothing was lost: the card is {}.", cause.hint, card.id);
        return Err(Error::new(ErrorKind::Conflict, &cause.message, hint));
    }
    let arrived = Instant::now();
    let sets_goal = |card: &Card| {
        let is_next = card.queue.waiting.as_deref().is_none_or(|why| why == queue::STARTING);
        card.queue.prompts.iter().any(|it| it.id == GOAL_PROMPT && (it.sending || (it.now && is_next)))
    };
    while sets_goal(&card) && arrived.elapsed() < GOAL_LIMIT {
        tokio::time::sleep(INTERVAL).await;
        card = client.card(card.id.as_str()).await?;
    }
    if card.blocked && card.operation.is_some() {
        let hint = format!("Answer it in its terminal: `andon attach {}`.", card.id);
        output::warn(card.detail.as_deref().unwrap_or_default(), &hint);
    }
    Ok(card)
}
