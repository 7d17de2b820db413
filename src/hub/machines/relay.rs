//! What replicas tell each other, through PostgreSQL alone. A notice only wakes: the tables say what happened.

use std::time::Duration;

use serde::{Deserialize, Serialize};
use sqlx::postgres::PgListener;
use tokio::sync::mpsc;

use crate::api::wire::link::{Response, ToMachine, encode};
use crate::error::Result;
use crate::hub::database::{CHANNEL, Kind, unless_silent};
use crate::hub::{Hub, Shared};

/// How long a lost notice can delay anything.
const POLL: Duration = Duration::from_secs(1);

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Mail {
    ToMachine { machine: String, link: String, message: ToMachine },
    Response { machine: String, call: String, response: Response },
}

pub async fn listen(hub: Shared) {
    let Kind::Postgres { url } = &hub.database.kind else { return };
    let waking = async {
        loop {
            if let Ok(mut listener) = PgListener::connect(url).await
                && listener.listen(CHANNEL).await.is_ok()
            {
                while let Ok(notice) = listener.recv().await {
                    match notice.payload() {
                        "" => hub.database.changed.notify_one(),
                        replica if replica == hub.replica => hub.switchboard.has_mail.notify_one(),
                        _ => {}
                    }
                }
            }
            tokio::time::sleep(POLL).await;
        }
    };
    let collecting = async {
        loop {
            _ = tokio::time::timeout(POLL, hub.switchboard.has_mail.notified()).await;
            _ = unless_silent(collect(&hub)).await;
        }
    };
    tokio::join!(waking, collecting);
}

/// Deleted before it is delivered, so nothing arrives twice.
async fn collect(hub: &Hub) -> Result<()> {
    let query = sqlx::query_as("DELETE FROM relay WHERE replica = $1 RETURNING n, mail").bind(&hub.replica);
    let mut all: Vec<(i64, String)> = query.fetch_all(&hub.database.pool).await?;
    all.sort_by_key(|(n, _)| *n);
    all.iter().filter_map(|(_, mail)| serde_json::from_str(mail).ok()).for_each(|mail| hub.switchboard.deliver(mail));
    Ok(())
}

/// One at a time, so that a terminal's output keeps its order. What cannot be posted is lost, and its call fails.
pub async fn post_mail(hub: Shared, mut outgoing: mpsc::Receiver<(String, Mail)>) {
    for n in 0_i64.. {
        let Some((replica, mail)) = outgoing.recv().await else { return };
        let query = sqlx::query(
            "WITH posted AS (INSERT INTO relay SELECT id, $2, $3 FROM replicas WHERE id = $1 RETURNING replica)
             SELECT pg_notify($4, replica) FROM posted",
        );
        let query = query.bind(replica.replace('\0', "")).bind(n).bind(encode(&mail)).bind(CHANNEL);
        _ = unless_silent(async { Ok(query.execute(&hub.database.pool).await?) }).await;
    }
}
