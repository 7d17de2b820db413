//! Sees through what a command sets in motion, with a server or without one.

use std::os::unix::process::CommandExt;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use crate::api::wire::Card;
use crate::api::{Client, ServerFile};
use crate::board::{GOAL_PROMPT, queue};
use crate::cli::output::{self, Failure, Outcome};
use crate::cli::{Launcher, connect};
use crate::config::{Places, own_program};
use crate::error::{Error, ErrorKind, Result};

const INTERVAL: Duration = Duration::from_millis(40);
const GOAL_LIMIT: Duration = Duration::from_secs(50);
const SERVER_LIMIT: Duration = Duration::from_secs(30);

/// `work` gives the card that it acted on. If prompts then wait for that card and no server runs, one is started.
pub async fn driving(
    launcher: &dyn Launcher,
    work: impl AsyncFnOnce(&Client) -> std::result::Result<Card, Failure>,
) -> Outcome {
    let mut needs_server = false;
    connect::with_watching_client(launcher, async |client| {
        let card = work(client).await?;
        needs_server = matches!(client, Client::InMemory(_)) && card.live && !card.queue.prompts.is_empty();
        Ok(())
    })
    .await?;
    if needs_server {
        start_server().await?;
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

async fn start_server() -> Result<()> {
    let places = Places::from_env()?;
    let failed = |cause: &dyn std::fmt::Display| {
        let message = format!("The prompt is queued, but no server could be started to send it: {cause}");
        Error::new(ErrorKind::Unavailable, message, "Run `andon serve`.")
    };
    let mut serve = Command::new(own_program()?);
    // In no one's folder, which it would keep from being cleaned up. Relative paths must survive that.
    serve.args(["serve", "--no-open"]).current_dir("/").process_group(0);
    for (name, path) in [("ANDON_HOME", &places.data_dir), ("CLAUDE_CONFIG_DIR", &places.claude_dir)] {
        serve.envs(std::env::var_os(name).filter(|value| !value.is_empty()).map(|_| (name, path)));
    }
    serve.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null());
    let (mut child, started) = (serve.spawn().map_err(|cause| failed(&cause))?, Instant::now());
    let server = loop {
        let exit = child.try_wait().map_err(|cause| failed(&cause))?;
        match (ServerFile::read(&places), exit) {
            (Some(server), _) => break server,
            (None, Some(status)) => return Err(failed(&status)),
            _ if started.elapsed() > SERVER_LIMIT => return Err(failed(&"it does not listen")),
            _ => tokio::time::sleep(INTERVAL).await,
        }
    };
    let hint = format!("`andon` opens its board, and `kill {}` stops it.", server.pid);
    output::note("Only a server sends queued prompts, so one was started in the background", &hint);
    Ok(())
}
