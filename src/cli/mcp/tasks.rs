//! `add_card`, `start_card` and `send_prompt`. None of them may take a decision that is the person's.

use jiff::{SignedDuration, Timestamp};
use rmcp::schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

use super::cards::brief;
use super::{as_error, reply};
use crate::api::Client;
use crate::api::wire::Card;
use crate::api::wire::audit::{AuditFilter, AuditPaging};
use crate::api::wire::drive::{Command, NewCard, NewPrompt};
use crate::board::audit::AuditKind;
use crate::board::{PermissionMode, Reason, Task, prompt};
use crate::cli::Launcher;
use crate::cli::drive::{driving, folder, see_through};
use crate::config::Mcp;
use crate::error::{Error, ErrorKind, Result};

const CARDS_AN_HOUR: usize = 100;

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(crate = "rmcp::schemars")]
pub struct Add {
    /// All that the new session will be told: the goal, the files that matter, and how to know that it is done.
    prompt: Option<String>,
    /// A few words for the board. Without it, the prompt's first line.
    title: Option<String>,
    /// The folder to work in. Without it, the one that this session was started in.
    project: Option<String>,
    /// Work in a new git worktree, so that it can run beside other work on the repository.
    #[serde(default)]
    worktree: bool,
    /// "plan" to have it propose a plan first, or "default" to have it ask before it acts. Leave it out
    /// for the person's own setting.
    permission_mode: Option<String>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(crate = "rmcp::schemars")]
pub struct Start {
    /// A card's id or its start, or a unique title.
    card: String,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(crate = "rmcp::schemars")]
pub struct Prompt {
    /// A card's id or its start, a session id, or a unique title.
    card: String,
    /// Plain text. It cannot be a slash command or a ! command.
    prompt: String,
}

pub async fn add(asked: Add, client: &Client) -> Result<Value> {
    let task = Task {
        prompt: plain_text(&asked.prompt.unwrap_or_default())?,
        worktree: asked.worktree,
        permission_mode: asked.permission_mode.as_deref().map(careful_mode).transpose()?,
        ..Task::default()
    };
    let project = folder(asked.project.as_deref().map(str::trim).filter(|dir| !dir.is_empty()).unwrap_or("."))?;
    check_rate(client).await?;
    let card = client.create(&NewCard { project, title: asked.title, task, start: false, machine: None }).await?;
    Ok(json!({"card": brief(&card)}))
}

/// The other modes all let something through that the person might have been asked about.
fn careful_mode(name: &str) -> Result<PermissionMode> {
    name.parse().ok().filter(|mode| matches!(mode, PermissionMode::Default | PermissionMode::Plan)).ok_or_else(|| {
        forbidden("An agent may only choose the permission mode default or plan", "Leave it out for the person's own.")
    })
}

/// Claude Code would run a command with the person's authority. Any leading slash is refused, whatever follows it.
fn plain_text(text: &str) -> Result<String> {
    let text = prompt::clean(text).map_err(|_| {
        let message = format!("The prompt has {} bytes, and the limit is {}", text.len(), prompt::MAX_PROMPT_BYTES);
        Error::new(ErrorKind::TooLarge, message, "Put the long part in a file, and name that file in the prompt.")
    })?;
    if text.trim_start_matches(|c: char| c.is_whitespace() || c == '\u{feff}').starts_with(['/', '!']) {
        return Err(forbidden("A prompt that starts with / or ! could run as a command", "Begin it with a word."));
    }
    Ok(text)
}

/// Counted in the audit trail, so that neither a restart nor a second session begins at nought.
async fn check_rate(client: &Client) -> Result<()> {
    let since = Timestamp::now().checked_sub(SignedDuration::from_hours(1)).ok().map(Into::into);
    let filter = AuditFilter { kind: Some(AuditKind::Task.name().to_owned()), since, ..AuditFilter::default() };
    let (mut paging, mut count) = (AuditPaging { limit: Some(CARDS_AN_HOUR), ..AuditPaging::default() }, 0);
    while count < CARDS_AN_HOUR {
        let page = client.audit(&filter, &paging).await?;
        (count, paging.before) = (count + page.events.len(), page.next);
        if paging.before.is_none() && count < CARDS_AN_HOUR {
            return Ok(());
        }
    }
    let message = format!("Agents have added {CARDS_AN_HOUR} cards within an hour, which is the limit");
    Err(Error::new(ErrorKind::TooMany, message, "Tell the person what is left to add."))
}

pub async fn start(asked: Start, launcher: &dyn Launcher) -> Result<Value> {
    let card = drive(launcher, async |client| {
        let card = client.card(&asked.card).await?;
        if card.issue.is_some() {
            let message = "Its prompt quotes a GitHub issue, which the person should read first";
            return Err(forbidden(message, "Ask them to start it on the board."));
        }
        see_through(client, client.command(card.id.as_str(), Command::Start).await?).await
    });
    Ok(json!({"card": brief(&card.await?)}))
}

pub async fn send(asked: Prompt, allowed: Mcp, launcher: &dyn Launcher) -> Result<Value> {
    let (text, mut why) = (plain_text(&asked.prompt)?, None);
    let card = drive(launcher, async |client| {
        let card = client.card(&asked.card).await?;
        let resumes = !card.live && !card.session_ids.is_empty();
        // A prompt would pass for the person's answer, and set a paused queue going.
        let is_stopped = card.reason == Some(Reason::Interrupted) || card.queue.paused.is_some();
        if card.blocked || !card.asks.is_empty() || card.reason.is_some_and(Reason::needs_approval) || is_stopped {
            return Err(forbidden("That card waits for the person", "Tell them. Nothing was sent."));
        }
        if resumes && !allowed.allow_start {
            let message = "Its session is not running, and starting one is switched off";
            return Err(forbidden(message, "Ask the person to resume it, or add a card."));
        }
        let delivery = client.send_prompt(card.id.as_str(), &NewPrompt { text, ..NewPrompt::default() }).await?;
        why = delivery.why;
        if resumes { see_through(client, delivery.card).await } else { Ok(delivery.card) }
    });
    let card = card.await?;
    Ok(json!({"sent": why.is_none(), "queued_because": reply::line(&why), "card": brief(&card)}))
}

async fn drive(launcher: &dyn Launcher, work: impl AsyncFnOnce(&Client) -> Result<Card>) -> Result<Card> {
    let mut driven = None;
    let outcome = driving(launcher, async |client| Ok(driven.insert(work(client).await?).clone()));
    outcome.await.map_err(as_error)?;
    Ok(driven.expect("the work has succeeded"))
}

fn forbidden(message: &str, hint: &str) -> Error {
    Error::new(ErrorKind::Forbidden, message, hint)
}
