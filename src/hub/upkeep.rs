//! What every replica does now and then: show that it lives, notice those that do not, and delete what has expired.

use std::collections::HashMap;
use std::time::{Duration, Instant};

use super::database::unless_silent;
use super::{Hub, Shared, now};
use crate::api::wire::link::MAX_BATCH;
use crate::board::Time;
use crate::error::{Error, Result};

const HEARTBEAT: Duration = Duration::from_secs(2);
/// By this replica's own stopwatch, so clocks need not agree.
const DEAD_AFTER: Duration = Duration::from_secs(10);
const PRUNE_INTERVAL: Duration = Duration::from_hours(1);

pub async fn watch_replicas(hub: Shared) {
    let mut known = HashMap::new();
    loop {
        // While the database is away, nobody's heart can be seen to beat.
        if unless_silent(check_replicas(&hub, &mut known)).await.is_err() {
            known.clear();
        }
        if hub.database.needs_scrubbing() {
            hub.database.scrub().await;
        }
        tokio::time::sleep(HEARTBEAT).await;
    }
}

/// `known` has each replica's last beat, and when that was first seen.
async fn check_replicas(hub: &Hub, known: &mut HashMap<String, (i64, Instant)>) -> Result<()> {
    hub.beat().await?;
    let beats = sqlx::query_as("SELECT id, seen_at FROM replicas").fetch_all(&hub.database.pool).await?;
    let mut beats: HashMap<String, i64> = beats.into_iter().collect();
    let machines = hub.mirror.board().present_machines();
    for (machine, (replica, link)) in machines.iter().filter_map(|machine| Some((machine, machine.link.as_ref()?))) {
        beats.entry(replica.clone()).or_insert(machine.seen_at.millis());
        if *replica == hub.replica && !hub.switchboard.holds(&machine.id, link) {
            hub.close_link(link, now()).await?;
        }
    }
    known.retain(|replica, (beat, _)| beats.get(replica) == Some(beat));
    for (replica, beat) in beats.into_iter().filter(|(replica, _)| *replica != hub.replica) {
        let (_, since) = *known.entry(replica.clone()).or_insert((beat, Instant::now()));
        if since.elapsed() > DEAD_AFTER || !hub.database.is_shared() {
            hub.bury(&replica, Time::from_millis(beat)).await?;
        }
    }
    Ok(())
}

impl Hub {
    pub async fn beat(&self) -> Result<()> {
        let query = sqlx::query("INSERT INTO replicas VALUES ($1, $2) ON CONFLICT (id) DO UPDATE SET seen_at = $2");
        let beat = query.bind(&self.replica).bind(now().millis()).execute(&self.database.pool).await;
        let beat = beat.map(drop).map_err(Error::from);
        self.mirror.note_write(&beat);
        beat
    }

    /// Its machines are offline since it was last seen.
    pub async fn bury(&self, replica: &str, seen_at: Time) -> Result<()> {
        self.close_link(replica, seen_at).await?;
        sqlx::query("DELETE FROM replicas WHERE id = $1").bind(replica).execute(&self.database.pool).await?;
        if self.database.is_shared() {
            sqlx::query("DELETE FROM relay WHERE replica NOT IN (SELECT id FROM replicas)")
                .execute(&self.database.pool)
                .await?;
        }
        Ok(())
    }
}

/// Without `retention`, history is kept for ever.
pub async fn keep_pruning(hub: Shared, retention: Option<Duration>) {
    loop {
        _ = tokio::time::timeout(PRUNE_INTERVAL, prune(&hub, retention)).await;
        tokio::time::sleep(PRUNE_INTERVAL).await;
    }
}

async fn prune(hub: &Hub, retention: Option<Duration>) -> Result<()> {
    let ago = |age: Duration| now().millis().saturating_sub(age.as_millis().try_into().unwrap_or(i64::MAX));
    let (hour, day, cutoff) = (ago(PRUNE_INTERVAL), ago(Duration::from_hours(24)), retention.map_or(0, ago));
    hub.withdraw_departed().await?;
    // A machine that is still there would only send its cards again.
    let expired = "SELECT id FROM cards WHERE column_name = 'archive' AND updated_at < $1 AND (machine_id = 'hub' OR digest IS NULL) LIMIT $2";
    loop {
        let mut write = hub.database.write().await?;
        let ids: Vec<String> =
            sqlx::query_scalar(expired).bind(cutoff).bind(MAX_BATCH as i64).fetch_all(&mut *write).await?;
        if ids.is_empty() {
            break;
        }
        for id in ids {
            write.remove_card(&id.into()).await?;
        }
        write.commit().await?;
    }
    for (sql, before) in [
        ("DELETE FROM audit WHERE at < $1", cutoff),
        ("DELETE FROM moves WHERE at < $1", cutoff),
        // For a day it keeps a retry from running again.
        ("DELETE FROM commands WHERE created_at < $1", cutoff.min(day)),
        ("DELETE FROM comments WHERE at < $1 AND card_id NOT IN (SELECT id FROM cards)", cutoff),
        ("UPDATE commands SET state = 'unknown' WHERE state = 'sent' AND created_at < $1", hour),
        ("DELETE FROM removals WHERE at < $1", day),
        ("DELETE FROM attempts WHERE since < $1", hour),
        ("DELETE FROM credentials WHERE expires_at < $1", hour),
        ("DELETE FROM invitations WHERE expires_at < $1", hour),
    ] {
        sqlx::query(sql).bind(before).execute(&hub.database.pool).await?;
    }
    hub.database.scrub().await;
    Ok(())
}
