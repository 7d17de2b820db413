//! `list_cards` and `read_card`.

use rmcp::schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::conversation::FIRST_PROMPT;
use super::reply::{self, LINE_BYTES, PAGE_BYTES, line, quote};
use crate::api::Client;
use crate::api::wire::{Card, CardQuery};
use crate::board::conversation::Subagent;
use crate::cli::edit::parse_column;
use crate::error::{Error, ErrorKind, Result};

const PROMPT_BYTES: usize = 3000;
/// For each of a card's lists.
const LIST_BYTES: usize = 3000;

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(crate = "rmcp::schemars")]
pub struct List {
    /// Only this column: backlog, in_progress, waiting, in_review, done or archive. Without it, all but the archive.
    column: Option<String>,
    /// Words that must all occur in the title, first prompt, project path, branch or ids.
    query: Option<String>,
    /// How many cards to skip. The reply's `next` has the arguments for the following page.
    offset: Option<usize>,
    /// At most this many cards: 30 unless given, and up to 100.
    limit: Option<usize>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(crate = "rmcp::schemars")]
pub struct Read {
    /// A card's id or its start, a session id, or a unique title.
    card: String,
}

pub async fn list(asked: List, client: &Client) -> Result<Value> {
    let column = asked.column.as_deref().map(parse_column).transpose();
    let column = column
        .map_err(|known| Error::new(ErrorKind::Invalid, "There is no such column", format!("Try again: {known}.")))?;
    let (offset, limit) = (asked.offset.unwrap_or(0), asked.limit.unwrap_or(30).clamp(1, 100));
    let query = CardQuery {
        column,
        q: asked.query.clone(),
        offset: Some(offset),
        limit: Some(limit + 1),
        ..CardQuery::default()
    };
    let mut cards: Vec<Value> = client.cards(&query).await?.iter().map(brief).collect();
    let next =
        reply::page(&mut cards, offset, limit, PAGE_BYTES - json!(asked.query).to_string().len().min(PAGE_BYTES));
    Ok(json!({"cards": cards, "next": next.map(|offset| List { offset: Some(offset), ..asked })}))
}

pub fn brief(card: &Card) -> Value {
    json!({
        "id": card.id,
        "title": quote(&card.title, LINE_BYTES),
        "column": card.column,
        "reason": card.reason,
        "live": card.live,
        "machine": card.mounted.then_some(&card.machine),
        "project": line(&card.project),
        "branch": line(&card.branch),
        "updated_at": card.updated_at,
        "quoted": line(&card.detail).map(|detail| json!({"detail": detail})),
    })
}

pub async fn read(asked: Read, client: &Client) -> Result<Value> {
    let card = client.card(&asked.card).await?;
    let subagent = |agent: &Subagent| json!({"id": agent.id, "quoted": {"type": line(&agent.agent_type), "description": line(&agent.description)}});
    // Its files may be out of reach, and the card is still known.
    let subagents = client.subagents(card.id.as_str()).await.unwrap_or_default();
    let pull_requests =
        card.pull_requests.iter().map(|it| json!({"url": quote(&it.url, LINE_BYTES), "state": it.state}));
    let lists: [(&str, Vec<Value>); 3] = [
        ("session_ids", card.session_ids.iter().map(|id| json!(id)).collect()),
        ("pull_requests", pull_requests.collect()),
        ("subagents", subagents.iter().map(subagent).collect()),
    ];
    let mut shown = brief(&card);
    for (name, items) in lists.into_iter().filter(|(_, items)| !items.is_empty()) {
        let left_out = items.len() - reply::fitting(items.iter().rev(), LIST_BYTES);
        shown[name] = items[left_out..].into();
        shown[format!("earlier_{name}")] = json!((left_out > 0).then_some(left_out));
    }
    let prompt = first_prompt(&card).map(|prompt| quote(prompt, usize::MAX));
    let is_cut = prompt.as_ref().is_some_and(|prompt| prompt.len() > PROMPT_BYTES);
    shown["worktree"] = json!(line(&card.worktree));
    shown["issue"] = json!(card.issue.as_ref().map(|issue| quote(&issue.url, LINE_BYTES)));
    shown["queued_prompts"] = json!(Some(card.queue.prompts.len()).filter(|count| *count > 0));
    shown["quoted"] = json!({
        "detail": line(&card.detail),
        "evidence": quote(&card.evidence.text, LINE_BYTES),
        "launch_error": card.launch_error.as_ref().map(|cause| quote(&cause.message, LINE_BYTES)),
        "first_prompt": prompt.map(|prompt| reply::cut(&prompt, PROMPT_BYTES)),
    });
    Ok(json!({"card": shown, "read_entry": is_cut.then(|| json!({"card": card.id, "entry": FIRST_PROMPT}))}))
}

pub fn first_prompt(card: &Card) -> Option<&str> {
    card.task.as_ref().map(|task| &*task.prompt).filter(|prompt| !prompt.is_empty()).or(card.first_prompt.as_deref())
}
