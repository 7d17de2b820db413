//! `search`.

use std::time::{Duration, Instant};

use rmcp::schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::conversation::masked;
use super::reply::{self, LINE_BYTES, PAGE_BYTES, line, quote};
use crate::api::Client;
use crate::api::wire::search::{IndexRequest, SearchQuery, SearchResult};
use crate::board::search::Place;
use crate::board::secrets::MASK;
use crate::board::text::one_line;
use crate::error::{Error, ErrorKind, Result};

/// After this a server answers from what is indexed, and the reply says so.
const INDEX_LIMIT: Duration = Duration::from_secs(20);
const MAX_QUERY_BYTES: usize = 1000;

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(crate = "rmcp::schemars")]
pub struct Search {
    /// A few distinctive words, all of which must be in the session; the start of a word is enough. It also takes
    /// "a phrase", -excluded, project:NAME, branch:NAME, file:PATH, is:COLUMN, and after: or before: with 7d or a date.
    query: String,
    /// How many sessions to skip. The reply's `next` has the arguments for the following page.
    offset: Option<usize>,
    /// At most this many sessions: 10 unless given, and up to 30.
    limit: Option<usize>,
}

pub async fn search(asked: Search, client: &Client) -> Result<Value> {
    if asked.query.trim().is_empty() || asked.query.len() > MAX_QUERY_BYTES {
        let message = format!("The query must have 1 to {MAX_QUERY_BYTES} bytes");
        return Err(Error::new(ErrorKind::Invalid, message, "Give a few words."));
    }
    let (mut index, started) = (client.start_index(&IndexRequest::default()).await?, Instant::now());
    // An engine in this process must finish, or its threads would write the index after the lock is gone.
    while !index.ready && (matches!(client, Client::InMemory(_)) || started.elapsed() < INDEX_LIMIT) {
        tokio::time::sleep(Duration::from_millis(10)).await;
        index = client.index_status().await?;
    }
    let (offset, limit) = (asked.offset.unwrap_or(0), asked.limit.unwrap_or(10).clamp(1, 30));
    let query = SearchQuery { q: asked.query.clone(), limit: Some(limit + 1), offset: Some(offset) };
    let mut sessions = Vec::new();
    for result in client.search(&query).await? {
        sessions.push(session(client, &result).await);
    }
    let next = reply::page(&mut sessions, offset, limit, PAGE_BYTES - json!(asked.query).to_string().len());
    Ok(json!({
        "sessions": sessions,
        "next": next.map(|offset| Search { offset: Some(offset), ..asked }),
        "incomplete": (!index.ready).then_some("Older sessions are still being indexed. Search again for more."),
    }))
}

async fn session(client: &Client, result: &SearchResult) -> Value {
    let (card, mut snippets) = (result.card_id.as_str(), Vec::new());
    for (text, place) in result.snippets.iter().zip(&result.places) {
        let read = place.cursor.as_ref().map(|cursor| json!({"card": card, "subagent": place.agent, "around": cursor}));
        let quoted = snippet(client, card, text, place).await;
        snippets.push(json!({"kind": place.kind, "entry": place.entry, "quoted": quoted, "read": read}));
    }
    json!({
        "card": card,
        "title": quote(&result.title, LINE_BYTES),
        "column": result.column,
        "project": line(&result.project),
        "branch": line(&result.branch),
        "updated_at": result.updated_at,
        "snippets": snippets,
    })
}

/// A snippet may show a secret without the name or the header that gives it away. So if its entry has any, the snippet
/// is cut anew from the masked entry.
async fn snippet(client: &Client, card: &str, text: &str, place: &Place) -> String {
    let whole = match &place.entry {
        Some(entry) => client.entry(card, entry, place.agent.as_deref()).await.ok().map(|entry| masked(&entry)),
        None => None,
    };
    let Some(whole) = whole.filter(|whole| whole.contains(MASK)) else { return quote(text, LINE_BYTES) };
    let [from, until] = place.highlights.first().copied().unwrap_or_default();
    let word: String = text.chars().take(until).skip(from).collect();
    let at = whole.find(&word).or_else(|| whole.find(MASK)).unwrap_or_default();
    let start = whole.floor_char_boundary(at.saturating_sub(40));
    format!("{}{}", if start > 0 { "…" } else { "" }, one_line(&whole[start..], 200))
}
