//! `read_conversation` and `read_entry`.

use std::collections::HashSet;

use rmcp::schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::cards::first_prompt;
use super::reply::{self, PAGE_BYTES, line};
use crate::api::Client;
use crate::api::wire::ConversationQuery;
use crate::board::conversation::{ConversationPage, Entry, EntryKind};
use crate::board::secrets::Masker;
use crate::board::text::prefix;
use crate::error::{Error, ErrorKind, Result};

/// Stands for an entry in `read_entry`, since a task that has not been started has no conversation.
pub const FIRST_PROMPT: &str = "first_prompt";
const MESSAGE_BYTES: usize = 3000;
const TOOL_BYTES: usize = 600;
/// As JSON it may take twice as many.
const PIECE_BYTES: usize = PAGE_BYTES / 2;

#[derive(Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(crate = "rmcp::schemars")]
pub struct Read {
    /// A card's id or its start, a session id, or a unique title.
    card: String,
    /// Read this subagent's conversation.
    subagent: Option<String>,
    /// A cursor from `search`: read what surrounds that hit.
    around: Option<String>,
    /// A cursor from `older`.
    before: Option<String>,
    /// A cursor from `newer`, or "start" for the first page.
    after: Option<String>,
    /// About this many entries: 30 unless given, and up to 100.
    limit: Option<usize>,
}

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(crate = "rmcp::schemars")]
pub struct ReadEntry {
    /// A card's id or its start, a session id, or a unique title.
    card: String,
    /// The entry's id.
    entry: String,
    /// The subagent whose conversation holds it.
    subagent: Option<String>,
    /// The byte to begin at. The reply's `next` has the arguments for the following piece.
    offset: Option<usize>,
}

pub async fn read(asked: Read, client: &Client) -> Result<Value> {
    let Read { card, subagent, around, before, after, limit } = asked;
    if [&around, &before, &after].into_iter().flatten().count() > 1 {
        let message = "More than one of around, before and after was given";
        return Err(Error::new(ErrorKind::Invalid, message, "Give one of them, or none for the last page."));
    }
    let same = Read { card: client.card(&card).await?.id.to_string(), subagent, limit, ..Read::default() };
    let limit = limit.unwrap_or(30).clamp(1, 100);
    let query = |before, after, limit| ConversationQuery {
        agent: same.subagent.clone(),
        before,
        after,
        limit: Some(limit),
        full: Some(true),
    };
    let (entries, page) = match around {
        None => fitting_page(client, &same.card, query(before, after, limit), PAGE_BYTES).await?,
        Some(hit) => {
            let lead = query(Some(hit.clone()), None, limit.div_ceil(3));
            let (earlier, first) = fitting_page(client, &same.card, lead, PAGE_BYTES / 3).await?;
            let rest = query(None, Some(hit), limit.saturating_sub(earlier.len()).max(1));
            let (later, last) = fitting_page(client, &same.card, rest, PAGE_BYTES * 2 / 3).await?;
            ([earlier, later].concat(), ConversationPage { before: first.before, ..last })
        }
    };
    let older = page.before.map(|cursor| Read { before: Some(cursor), ..same.clone() });
    let newer = page.after.filter(|_| page.has_newer).map(|cursor| Read { after: Some(cursor), ..same.clone() });
    Ok(json!({"card": same.card, "entries": entries, "older": older, "newer": newer}))
}

/// Only the API knows where a page may end, so one that is too large is asked for again with fewer entries.
async fn fitting_page(
    client: &Client,
    card: &str,
    mut query: ConversationQuery,
    max_bytes: usize,
) -> Result<(Vec<Value>, ConversationPage)> {
    loop {
        let mut page = client.conversation(card, &query).await?;
        let mut keys = HashSet::new();
        page.entries.retain(|entry| entry.key.clone().is_none_or(|key| keys.insert(key)));
        let all = |most: usize| page.entries.iter().map(|entry| shown(entry, most)).collect::<Vec<_>>();
        let entries = all(usize::MAX);
        let fit = match query.after {
            Some(_) => reply::fitting(&entries, max_bytes),
            None => reply::fitting(entries.iter().rev(), max_bytes),
        };
        match query.limit {
            _ if fit == entries.len() => return Ok((entries, page)),
            Some(limit @ 2..) => query.limit = Some(fit.clamp(1, limit - 1)),
            // One row holds them all, so each gets less room.
            _ => return Ok((all(max_bytes / entries.len() / 4), page)),
        }
    }
}

fn shown(entry: &Entry, most_bytes: usize) -> Value {
    let is_said = matches!(entry.kind, EntryKind::Prompt | EntryKind::Reply | EntryKind::Compaction);
    let (text, room) = (masked(entry), most_bytes.min(if is_said { MESSAGE_BYTES } else { TOOL_BYTES }));
    let tool = entry.tool.clone().unwrap_or_default();
    json!({
        "id": entry.id,
        "kind": entry.kind,
        "at": entry.at.filter(|_| entry.kind == EntryKind::Prompt),
        "tool": line(&tool.name),
        "failed": tool.failed.then_some(true),
        "subagent": line(&tool.agent_id),
        "quoted": reply::cut(&text, room),
        "cut_from_bytes": (text.len() > room).then_some(text.len()),
    })
}

pub fn masked(entry: &Entry) -> String {
    let mut masker = Masker::default();
    match Some(&entry.text).filter(|_| entry.kind == EntryKind::ToolCall).and_then(|json| json.parse().ok()) {
        Some(input) => masker.field("", input).to_string(),
        None => masker.text(&entry.text),
    }
}

pub async fn read_entry(asked: ReadEntry, client: &Client) -> Result<Value> {
    let card = client.card(&asked.card).await?;
    let text = match asked.entry.as_str() {
        FIRST_PROMPT => Masker::default().text(first_prompt(&card).unwrap_or_default()),
        entry => masked(&client.entry(card.id.as_str(), entry, asked.subagent.as_deref()).await?),
    };
    let start = text.floor_char_boundary(asked.offset.unwrap_or(0));
    let piece = prefix(&text[start..], PIECE_BYTES);
    let end = Some(start + piece.len()).filter(|end| *end < text.len());
    let next = end.map(|end| ReadEntry { card: card.id.to_string(), offset: Some(end), ..asked });
    Ok(json!({"quoted": piece, "total_bytes": text.len(), "next": next}))
}
