//! Stores what machines report. Many reports share one transaction, since all replicas take turns at one lock.

use std::sync::atomic::Ordering;
use std::time::Duration;

use sqlx::Row;
use sqlx::any::AnyRow;
use tokio::sync::{mpsc, oneshot};

use super::link::{broke, gone};
use crate::api::wire::link::{CardReport, Changes, MAX_BATCH, Move, encode};
use crate::board::CardId;
use crate::board::audit::AuditEntry;
use crate::board::team::Sharing;
use crate::error::{Error, ErrorKind, Result};
use crate::hub::database::{Cells, Write, unless_silent, word};
use crate::hub::{Hub, Shared};

/// Between the starts of two transactions.
const PACE: Duration = Duration::from_millis(20);
/// A transaction ends after this many cards, so that a first sync holds nobody up for long.
const CARDS_AT_ONCE: usize = 200;
const MAX_CARDS_OF_ONE: i64 = 200_000;
const MAX_MOVES: usize = 10_000;

pub struct Push {
    machine: String,
    link: String,
    changes: Changes,
    stored: oneshot::Sender<Result<()>>,
}

/// Each link has one push here at most.
pub struct Intake(pub mpsc::UnboundedSender<Push>);

impl Hub {
    pub async fn store_changes(&self, machine: &str, link: &str, changes: Changes) -> Result<()> {
        let Changes { cards, removed, events, .. } = &changes;
        let lists = [cards.len(), removed.len(), events.len()];
        if lists.iter().any(|length| *length > MAX_BATCH)
            || cards.iter().any(|card| card.moves.len() + card.former_ids.len() > MAX_MOVES)
        {
            return Err(broke("it sent too much at once"));
        }
        let of_cards = cards.iter().flat_map(|report| report.former_ids.iter().chain([&report.shared.card.id]));
        if !of_cards.chain(removed).chain(events.iter().flat_map(|event| &event.card_id)).all(|id| id.is_sound()) {
            return Err(broke("a card's id is malformed"));
        }
        if !removed.is_empty() {
            self.database.note_withdrawal();
        }
        let (stored, outcome) = oneshot::channel();
        _ = self.intake.0.send(Push { machine: machine.to_owned(), link: link.to_owned(), changes, stored });
        outcome.await.map_err(|_| gone())?
    }
}

pub async fn take_in(hub: Shared, mut pushes: mpsc::UnboundedReceiver<Push>) {
    while let Some(first) = pushes.recv().await {
        let next_turn = tokio::time::Instant::now() + PACE;
        let mut cards = first.changes.cards.len();
        let mut batch = vec![first];
        while cards < CARDS_AT_ONCE
            && let Ok(push) = pushes.try_recv()
        {
            cards += push.changes.cards.len().max(1);
            batch.push(push);
        }
        let storing = async {
            let (mut write, mut verdicts) = (hub.database.write().await?, Vec::new());
            for push in &batch {
                verdicts.push(store(&mut write, push).await?);
            }
            write.commit().await.map(|()| verdicts)
        };
        // Dropping the others ends their links, and each machine then sends what is missing.
        for (push, verdict) in
            unless_silent(storing).await.into_iter().flatten().zip(batch).map(|(verdict, push)| (push, verdict))
        {
            hub.metrics.changes.fetch_add(push.changes.cards.len() as u64, Ordering::Relaxed);
            _ = push.stored.send(verdict);
        }
        tokio::time::sleep_until(next_turn).await;
    }
}

/// The inner failure is the machine's alone.
async fn store(write: &mut Write<'_>, Push { machine, link, changes, .. }: &Push) -> Result<Result<()>> {
    let current =
        sqlx::query("SELECT name, sharing FROM machines WHERE id = $1 AND link = $2").bind(machine).bind(link);
    let read = |row: AnyRow| Ok((row.try_get::<String, _>("name")?, row.json::<Sharing>("sharing")?));
    let Some((name, sharing)) = current.try_map(read).fetch_optional(&mut **write).await? else {
        return Ok(Err(gone()));
    };
    let mut has_room = None;
    for CardReport { digest, shared, spent, moves, former_ids } in &changes.cards {
        let (shared, spent) = (shared.clone().narrowed(&sharing), encode(spent));
        let id = match write.update_card(machine, shared.card.id.as_str(), &shared, digest, &spent).await? {
            Some(id) => id,
            None => {
                if has_room.is_none() {
                    let count = sqlx::query_scalar("SELECT count(*) FROM cards WHERE machine_id = $1").bind(machine);
                    has_room = Some(MAX_CARDS_OF_ONE > count.fetch_one(&mut **write).await?);
                }
                if has_room == Some(false) {
                    let message = format!("The hub holds at most {MAX_CARDS_OF_ONE} cards of one machine");
                    return Ok(Err(Error::new(
                        ErrorKind::Conflict,
                        message,
                        "Leave projects out, with `andon share --exclude DIR`.",
                    )));
                }
                write.insert_card(machine, shared.card.id.as_str(), &shared, digest, &spent).await?
            }
        };
        for step in moves {
            record_move(write, &id, step).await?;
        }
        for former in former_ids {
            if let Some(former) = write.id_of(machine, former).await?.filter(|former| *former != id) {
                write.hand_over(&former, &id).await?;
            }
        }
    }
    for local in &changes.removed {
        if let Some(id) = write.id_of(machine, local).await? {
            write.remove_card(&id).await?;
        }
    }
    for event in &changes.events {
        if let Some(id) = write.id_of(machine, event.card_id.as_ref().unwrap_or(&CardId::default())).await? {
            // The machine says who acted, so the hub says which machine that was.
            let event = AuditEntry { card_id: Some(id), origin: format!("{name}: {}", event.origin), ..event.clone() };
            write.record(Some(machine), &event).await?;
        }
    }
    if let Some(cursor) = changes.audit_cursor {
        sqlx::query("UPDATE machines SET audit_cursor = $2 WHERE id = $1")
            .bind(machine)
            .bind(cursor)
            .execute(&mut **write)
            .await?;
    }
    if let Some(checkouts) = changes.checkouts.as_ref().map(encode).filter(|json| json.len() < 1 << 20) {
        let update = sqlx::query("UPDATE machines SET checkouts = $2, version = $3 WHERE id = $1 AND checkouts <> $2");
        update.bind(machine).bind(checkouts).bind(write.version).execute(&mut **write).await?;
    }
    Ok(Ok(()))
}

async fn record_move(write: &mut Write<'_>, card: &CardId, step: &Move) -> Result<()> {
    sqlx::query("INSERT INTO moves VALUES ($1, $2, $3, $4, $5, $6, $7) ON CONFLICT DO NOTHING")
        .bind(card.as_str())
        .bind(step.at.millis())
        .bind(word(step.column))
        .bind(step.reason.map(word))
        .bind(step.ended_wait.map(|wait| word(wait.reason)))
        .bind(step.ended_wait.map(|wait| wait.since.millis()))
        .bind(i64::from(step.ended_wait.is_some_and(|wait| wait.watched)))
        .execute(&mut **write)
        .await?;
    Ok(())
}
