//! The team's audit trail: what machines report, and what the hub itself saw.

use async_trait::async_trait;
use futures_util::TryStreamExt;
use sqlx::any::AnyRow;
use sqlx::{AssertSqlSafe, Row};

use super::database::{Cells, Write, text};
use super::people::Caller;
use super::{Hub, new_id, now};
use crate::api::backend::Audit;
use crate::api::wire::audit::{AuditFilter, AuditPaging};
use crate::board::CardId;
use crate::board::audit::{AuditEntry, AuditKind, AuditPage, unshared_summary};
use crate::board::text::one_line;
use crate::error::Result;

/// A page ends early once its inputs are this large.
const PAGE_BYTES: usize = 512 << 10;

impl Write<'_> {
    /// `machine` is the id of the one that reported it. An event that is known is left out.
    pub async fn record(&mut self, machine: Option<&str>, event: &AuditEntry) -> Result<()> {
        let summary = one_line(&event.summary, 1000);
        sqlx::query(
            "INSERT INTO audit (seq, id, at, kind, actor, origin, machine_id, card_id, card_title, summary, plain_summary, input)
             VALUES ((SELECT coalesce(max(seq), 0) + 1 FROM audit), $1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11)
             ON CONFLICT (id) DO NOTHING",
        )
        .bind(format!("{}/{}", machine.unwrap_or("hub"), one_line(&event.id, 200)))
        .bind(event.at.millis())
        .bind(event.kind.name())
        .bind(one_line(&event.actor, 200))
        .bind(one_line(&event.origin, 300))
        .bind(machine)
        .bind(event.card_id.as_ref().map(CardId::as_str))
        .bind(event.card_title.as_deref().map(|title| one_line(title, 300)))
        .bind(&summary)
        .bind(if machine.is_some() { unshared_summary(event.kind, &summary) } else { summary.clone() })
        .bind(event.input.get())
        .execute(&mut **self)
        .await?;
        Ok(())
    }

    /// A change to the team's people or machines.
    pub async fn note(&mut self, by: &Caller, summary: String) -> Result<()> {
        self.record(None, &by.event(AuditKind::Team, summary)).await
    }
}

impl Caller {
    pub fn event(&self, kind: AuditKind, summary: String) -> AuditEntry {
        let (actor, origin) = (self.name.clone(), self.origin.clone());
        let input = serde_json::from_str("{}").expect("it is JSON");
        AuditEntry {
            id: new_id(kind.name()),
            at: now(),
            kind,
            actor,
            origin,
            card_id: None,
            card_title: None,
            summary,
            input,
        }
    }
}

enum Value {
    Number(i64),
    Text(String),
}

/// `?` in a condition stands for its one value.
#[derive(Default)]
struct Conditions {
    sql: String,
    values: Vec<Value>,
}

impl Conditions {
    fn add(&mut self, condition: &'static str, value: Option<Value>) {
        if let Some(value) = value {
            self.values.push(value);
            self.sql += &format!(" AND {}", condition.replace('?', &format!("${}", self.values.len())));
        }
    }
}

#[async_trait]
impl Audit for Hub {
    async fn audit_page(&self, filter: AuditFilter, paging: AuditPaging) -> Result<AuditPage> {
        let (pool, limit) = (&self.database.pool, paging.limit()?);
        let latest: i64 = sqlx::query_scalar("SELECT coalesce(max(seq), 0) FROM audit").fetch_one(pool).await?;
        let card = match filter.card() {
            // A card's events outlive it, and its whole id still finds them.
            Some(name) if CardId::from(name.to_owned()).is_sound() => Some(name.to_owned()),
            Some(name) => Some(self.find(name).await?.id().to_string()),
            None => None,
        };
        let kinds: Vec<_> = filter.kinds()?.into_iter().map(AuditKind::name).collect();
        let mut all = Conditions::default();
        all.add("seq <= ?", Some(Value::Number(latest)));
        all.add("seq > ?", paging.after.map(Value::Number));
        all.add("card_id = ?", card.map(Value::Text));
        all.add(
            "? LIKE '% ' || kind || ' %'",
            (!kinds.is_empty()).then(|| Value::Text(format!(" {} ", kinds.join(" ")))),
        );
        all.add("lower(actor) = lower(?)", filter.actor()?.map(|actor| Value::Text(text(actor))));
        all.add("at >= ?", filter.since.map(|since| Value::Number(since.millis())));
        all.add("at < ?", filter.until.map(|until| Value::Number(until.millis())));
        if let Some((at, seq)) = paging.position()? {
            all.sql += &format!(" AND (at, seq) < ({at}, {seq})");
        }
        for word in text(filter.text()?).split_whitespace() {
            let literal = word.replace('!', "!!").replace('%', "!%").replace('_', "!_");
            // The input is JSON, in which quotes and backslashes are escaped.
            let condition = r#"lower(summary || ' ' || coalesce(card_title, '') || ' ' || actor || ' ' || origin || ' '
                || replace(replace(input, '\"', '"'), '\\', '\')) LIKE lower(?) ESCAPE '!'"#;
            all.add(condition, Some(Value::Text(format!("%{literal}%"))));
        }
        let sql = format!("SELECT * FROM audit WHERE 1 = 1{} ORDER BY at DESC, seq DESC LIMIT {}", all.sql, limit + 1);
        let query =
            all.values.into_iter().fold(
                sqlx::query(AssertSqlSafe(sql)).persistent(false),
                |query, value| match value {
                    Value::Number(number) => query.bind(number),
                    Value::Text(text) => query.bind(text),
                },
            );

        let (mut rows, mut page) = (query.fetch(pool), AuditPage { events: Vec::new(), next: None, latest });
        let (mut bytes, mut last_seq) = (0, 0_i64);
        while let Some(row) = rows.try_next().await? {
            if let Some(last) = page.events.last().filter(|_| page.events.len() == limit || bytes >= PAGE_BYTES) {
                page.next = Some(format!("{}.{last_seq}", last.at.millis()));
                break;
            }
            let entry = entry(&row)?;
            (bytes, last_seq) = (bytes + entry.input.get().len(), row.try_get("seq")?);
            page.events.push(entry);
        }
        Ok(page)
    }
}

fn entry(row: &AnyRow) -> sqlx::Result<AuditEntry> {
    Ok(AuditEntry {
        id: row.try_get("id")?,
        at: row.time("at")?,
        kind: row.word("kind")?,
        actor: row.try_get("actor")?,
        origin: row.try_get("origin")?,
        card_id: row.try_get::<Option<String>, _>("card_id")?.map(CardId::from),
        card_title: row.try_get("card_title")?,
        summary: row.try_get("summary")?,
        input: row.json("input")?,
    })
}
