//! The team's usage, from what the hub has stored, so machines that are away or gone count too.

use futures_util::TryStreamExt;
use sqlx::Row;
use sqlx::any::AnyRow;

use crate::api::wire::usage::UsageQuery;
use crate::board::text::folder_name;
use crate::board::usage::{EndedWait, Item, Ledger, UsageReport};
use crate::board::{CardId, Reason};
use crate::error::Result;
use crate::hub::database::{Cells, text};
use crate::hub::{Hub, now};

/// A merge, or tokens that are rounded down, can lie a little after a card's last activity.
const SLACK_MILLIS: i64 = 30 * 24 * 3600 * 1000;

impl Hub {
    pub async fn usage(&self, query: &UsageQuery) -> Result<UsageReport> {
        let (scope, pool) = (query.scope(now())?, &self.database.pool);
        let since = scope.since.unwrap_or_default().millis();
        let cards = sqlx::query(
            "SELECT cards.id, title, repository, reason, since, spent, owner, machines.name FROM cards
             JOIN machines ON machines.id = machine_id WHERE (updated_at >= $1 OR column_name <> 'archive') AND ($2 = '' OR repository = $2)",
        );
        let mut rows = cards
            .bind(since - SLACK_MILLIS)
            .bind(text(query.project.as_deref().unwrap_or_default().trim()))
            .fetch(pool);
        let mut ledger = Ledger::default();
        while let Some(row) = rows.try_next().await? {
            let (id, title): (String, String) = (row.try_get("id")?, row.try_get("title")?);
            let (repository, owner): (Option<String>, Option<String>) =
                (row.try_get("repository")?, row.try_get("owner")?);
            let person =
                owner.map_or_else(|| row.try_get("name").map(|name: String| format!("{name} (no owner)")), Ok)?;
            let reason = row.word::<Option<Reason>>("reason")?.filter(|reason| !reason.went_wrong());
            let item = Item {
                id: &id.into(),
                title: &title,
                project: repository.as_deref().map(|repository| (repository, folder_name(repository))),
                person: Some(&person),
                spent: row.json("spent")?,
                wait: reason.zip(Some(row.time("since")?)),
            };
            ledger.add(item, &scope);
        }
        drop(rows);
        let wait = |row: AnyRow| {
            let watched = row.try_get::<i64, _>("watched")? != 0;
            let wait = EndedWait { reason: row.word("waited_for")?, since: row.time("waited_since")?, watched };
            Ok((CardId::from(row.try_get::<String, _>("card_id")?), row.time("at")?, wait))
        };
        let waits = sqlx::query("SELECT * FROM moves WHERE at >= $1 AND waited_for IS NOT NULL").bind(since);
        Ok(ledger.close(&waits.try_map(wait).fetch_all(pool).await?, &scope))
    }
}
