//! The hub has no index. It asks each machine that shares content, and merges what comes in time.

use std::time::Duration;

use futures_util::future::join_all;
use sqlx::Row;

use crate::api::wire::link::Wish;
use crate::api::wire::search::{SearchQuery, SearchResult};
use crate::api::wire::team::TeamSearch;
use crate::board::team::Grant;
use crate::board::text::prefix;
use crate::error::Result;
use crate::hub::database::text;
use crate::hub::people::Caller;
use crate::hub::{Hub, Shared};

const TIME_LIMIT: Duration = Duration::from_secs(3);
const MOST: usize = 200;
const MAX_QUERY_BYTES: usize = 4000;

impl Hub {
    pub async fn search(self: &Shared, by: &Caller, query: SearchQuery) -> Result<TeamSearch> {
        let (limit, offset) = (query.limit.unwrap_or(20), query.offset.unwrap_or(0));
        let (q, wanted) = (prefix(&query.q, MAX_QUERY_BYTES), limit.saturating_add(offset).min(MOST));
        let machines = self.mirror.board().present_machines();
        let (asked, others): (Vec<_>, Vec<_>) =
            machines.into_iter().partition(|machine| machine.sharing.has(Grant::Content));
        let answers = join_all(asked.iter().map(|machine| async move {
            let json = self
                .ask(machine, machine.teammate(by), Wish::Search { q: q.to_owned(), limit: wanted }, TIME_LIMIT)
                .await;
            serde_json::from_str::<Vec<SearchResult>>(json.ok()?.get()).ok()
        }));
        let (mut found, mut unanswered) = (Vec::new(), Vec::new());
        for (machine, answer) in asked.iter().zip(answers.await) {
            match answer {
                Some(results) => found.extend(results.into_iter().take(wanted).map(|result| (machine, result))),
                None => unanswered.push(machine.name.clone()),
            }
        }
        found.sort_by(|(_, a), (_, b)| b.score.total_cmp(&a.score));
        let mut results = Vec::new();
        for (machine, result) in found.into_iter().take(wanted).skip(offset) {
            let query = sqlx::query("SELECT id FROM cards WHERE machine_id = $1 AND local_id = $2").bind(&machine.id);
            if let Some(row) = query.bind(text(result.card_id.as_str())).fetch_optional(&self.database.pool).await? {
                results.push(SearchResult {
                    card_id: row.try_get::<String, _>("id")?.into(),
                    machine: machine.name.clone(),
                    ..result
                });
            }
        }
        Ok(TeamSearch { results, unanswered, status_only: others.len() })
    }
}
