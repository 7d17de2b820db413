//! Reads the trail a page at a time, on a connection of its own, so that a long search never holds up a write.

use futures_util::TryStreamExt;
use serde_json::value::RawValue;
use sqlx::sqlite::{SqliteConnectOptions, SqliteRow};
use sqlx::{ConnectOptions, Connection, QueryBuilder, Row, Sqlite, SqliteConnection};

use crate::board::audit::{AuditEntry, AuditKind, AuditPage};
use crate::board::{CardId, Time};
use crate::error::Result;
use crate::store::Store;

/// A page ends early once its inputs are this large.
const PAGE_BYTES: usize = 512 << 10;
/// Rows that are read ahead. Each may hold megabytes.
const READ_AHEAD: usize = 8;

pub struct Search {
    pub card: Option<CardId>,
    /// With none, any kind fits.
    pub kinds: Vec<AuditKind>,
    pub actor: Option<String>,
    pub since: Option<Time>,
    pub until: Option<Time>,
    /// Each of its words must occur.
    pub text: String,
    /// The time and the number of a row.
    pub before: Option<(i64, i64)>,
    /// A page's `latest`.
    pub after: Option<i64>,
    pub limit: usize,
}

impl Store {
    pub async fn search_audit(&self, search: &Search) -> Result<AuditPage> {
        let options = SqliteConnectOptions::new().filename(&self.path).read_only(true);
        let options = options.pragma("cache_size", "-256").row_buffer_size(READ_AHEAD).disable_statement_logging();
        let read = async {
            let mut db = SqliteConnection::connect_with(&options).await?;
            let page = read_page(&mut db, search).await;
            db.close().await.and(page)
        };
        read.await.map_err(|cause| self.failure("read", &cause))
    }

    /// Oldest first, each with its number. A cursor from a store that has since been replaced starts over.
    pub async fn audit_after(&self, cursor: i64, limit: usize) -> Result<Vec<(i64, AuditEntry)>> {
        let query =
            "SELECT * FROM audit WHERE seq > iif(?1 > (SELECT max(seq) FROM audit), 0, ?1) ORDER BY seq LIMIT ?2";
        let query = sqlx::query(query).bind(cursor).bind(limit as i64);
        let rows = query.try_map(|row: SqliteRow| Ok((row.try_get("seq")?, entry(&row)?))).fetch_all(&self.pool);
        rows.await.map_err(|cause| self.failure("read", &cause))
    }
}

async fn read_page(db: &mut SqliteConnection, search: &Search) -> sqlx::Result<AuditPage> {
    let latest = sqlx::query_scalar("SELECT coalesce(max(seq), 0) FROM audit").fetch_one(&mut *db).await?;
    let mut page = AuditPage { events: Vec::new(), next: None, latest };
    let mut query = select(search, search.before, latest);
    let mut rows = query.build().fetch(db);
    let (mut bytes, mut last_seq) = (0, 0_i64);
    while let Some(row) = rows.try_next().await? {
        if let Some(last) = page.events.last().filter(|_| page.events.len() == search.limit || bytes >= PAGE_BYTES) {
            page.next = Some(format!("{}.{last_seq}", last.at.millis()));
            break;
        }
        let entry = entry(&row)?;
        (bytes, last_seq) = (bytes + entry.input.get().len(), row.try_get("seq")?);
        page.events.push(entry);
    }
    Ok(page)
}

fn select(search: &Search, before: Option<(i64, i64)>, latest: i64) -> QueryBuilder<Sqlite> {
    // A `+` keeps SQLite from choosing the index of that column.
    let mut query = QueryBuilder::new("SELECT * FROM audit WHERE +seq <= ");
    query.push_bind(latest);
    if let Some(card) = &search.card {
        query.push(" AND card_id = ").push_bind(card.as_str());
    }
    if !search.kinds.is_empty() {
        let kinds: serde_json::Value = search.kinds.iter().map(|kind| kind.name()).collect();
        query.push(" AND kind IN (SELECT value FROM json_each(").push_bind(kinds.to_string()).push("))");
    }
    if let Some(actor) = &search.actor {
        query.push(" AND actor GLOB ").push_bind(in_any_case(actor));
    }
    if let Some(since) = search.since {
        query.push(" AND at >= ").push_bind(since.millis());
    }
    // A place within the range makes its end needless, and with both SQLite might start each page from that end.
    if let Some(until) = search.until.filter(|until| before.is_none_or(|(at, _)| at >= until.millis())) {
        query.push(" AND at < ").push_bind(until.millis());
    }
    if let Some((at, seq)) = before {
        query.push(" AND (at, seq) < (").push_bind(at).push(", ").push_bind(seq).push(")");
    }
    if let Some(after) = search.after {
        query.push(" AND seq > ").push_bind(after);
    }
    for word in search.text.split_whitespace() {
        let quoted = serde_json::Value::from(word).to_string();
        push_contains(query.push(" AND (concat_ws(' ', summary, card_title, actor, origin)"), word);
        push_contains(query.push(" OR input"), &quoted[1..quoted.len() - 1]);
        query.push(")");
    }
    let order = if search.after.is_some() { " ORDER BY +at DESC, seq DESC" } else { " ORDER BY at DESC, seq DESC" };
    query.push(order).push(" LIMIT ").push_bind(search.limit as i64 + 1);
    query
}

/// LIKE is the quicker, but knows the cases of ASCII letters only.
fn push_contains(query: &mut QueryBuilder<Sqlite>, word: &str) {
    if word.chars().all(|c| c.is_ascii_graphic()) {
        let literal = word.replace('!', "!!").replace('%', "!%").replace('_', "!_");
        query.push(" LIKE ").push_bind(format!("%{literal}%")).push(" ESCAPE '!'");
    } else {
        query.push(" GLOB ").push_bind(format!("*{}*", in_any_case(word)));
    }
}

/// A GLOB pattern for exactly this text.
fn in_any_case(text: &str) -> String {
    let pattern = |c: char| match c {
        // It would end the pattern.
        '\0' => "[\u{1}]".to_owned(),
        '*' | '?' | '[' => format!("[{c}]"),
        _ if c.is_lowercase() || c.is_uppercase() => {
            let (lower, upper) = (c.to_lowercase(), c.to_uppercase());
            let single = |form: String| if form.chars().count() == 1 { form } else { String::new() };
            format!("[{c}{}]", single(if c.is_lowercase() { upper.collect() } else { lower.collect() }))
        }
        _ => c.to_string(),
    };
    text.chars().map(pattern).collect()
}

fn entry(row: &SqliteRow) -> sqlx::Result<AuditEntry> {
    let kind: &str = row.try_get("kind")?;
    Ok(AuditEntry {
        id: row.try_get("id")?,
        at: Time::from_millis(row.try_get("at")?),
        kind: AuditKind::named(kind).ok_or_else(|| sqlx::Error::Decode(format!("no event is a {kind}").into()))?,
        actor: row.try_get("actor")?,
        origin: row.try_get("origin")?,
        card_id: row.try_get::<Option<String>, _>("card_id")?.map(CardId::from),
        card_title: row.try_get("card_title")?,
        summary: row.try_get("summary")?,
        input: RawValue::from_string(row.try_get("input")?).map_err(|cause| sqlx::Error::Decode(cause.into()))?,
    })
}
