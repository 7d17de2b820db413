//! Brings the hub level with this machine, and keeps it so. It sends what differs, so no gap is too long.

use std::collections::{HashMap, HashSet};
use std::convert::Infallible;
use std::sync::Arc;
use std::time::Duration;

use indexmap::IndexSet;
use tokio::sync::broadcast::error::{RecvError, TryRecvError};
use tokio::sync::{mpsc, oneshot};
use xxhash_rust::xxh3::xxh3_64;

use super::Health;
use super::scope::{Candidate, Scope};
use crate::api::wire::link::{CardReport, Changes, Checkout, FromMachine, MAX_BATCH, Move, Welcome, encode};
use crate::board::audit::{AuditEntry, AuditKind, unshared_summary};
use crate::board::team::Grant;
use crate::board::usage::Spent;
use crate::board::{CardId, Change, Column, Settings, Time, TimelineEntry};
use crate::engine::{Engine, now};
use crate::error::{Error, ErrorKind, Result};

/// An event need not change a card.
const AUDIT_INTERVAL: Duration = Duration::from_secs(2);
/// How long an event waits for its session to get a card.
const PLACING: Duration = Duration::from_secs(30);
const MAX_CARD_BYTES: usize = 2 << 20;
const BATCH_BYTES: usize = 1 << 20;
const EVENTS_AT_ONCE: usize = 20;
const MAX_INPUT_BYTES: usize = 256 << 10;

pub struct Reporter {
    scope: Arc<Scope>,
    out: mpsc::Sender<String>,
    stored: mpsc::Receiver<u64>,
    number: u64,
    /// The digest and the `since` of each card that the hub has.
    at_hub: HashMap<CardId, (String, Time)>,
    /// The last is looked at first.
    unchecked: IndexSet<CardId>,
    gone: Vec<CardId>,
    audit_cursor: i64,
    projects: HashSet<String>,
    checkouts: Option<Vec<Checkout>>,
    doubts_checkouts: bool,
}

impl Reporter {
    pub fn new(scope: Arc<Scope>, welcome: Welcome, out: mpsc::Sender<String>, stored: mpsc::Receiver<u64>) -> Self {
        Self {
            scope,
            out,
            stored,
            number: 0,
            at_hub: welcome.cards.into_iter().map(|(id, digest, since)| (id, (digest, since))).collect(),
            unchecked: IndexSet::new(),
            gone: Vec::new(),
            audit_cursor: welcome.audit_cursor,
            projects: HashSet::new(),
            checkouts: None,
            doubts_checkouts: true,
        }
    }

    /// Each of `flushes` is answered once the hub has all that came before it.
    pub async fn run(mut self, mut flushes: mpsc::Receiver<oneshot::Sender<()>>) -> Result<Infallible> {
        let handle = self.scope.handle.clone();
        let mut changes = handle.changes.subscribe();
        let mut reconfigured = handle.read(|engine| engine.reconfigured.subscribe()).await?;
        let mut flush: Option<oneshot::Sender<()>> = None;
        self.doubt_all().await?;
        loop {
            loop {
                match changes.try_recv() {
                    Ok(change) => self.doubt(&change),
                    Err(TryRecvError::Lagged(_)) => self.doubt_all().await?,
                    Err(_) => break,
                }
            }
            while self.send_some().await? {}
            if std::mem::replace(&mut *handle.uplink.health(), Health { is_current: true, problem: None })
                .problem
                .is_some()
            {
                handle.warn("hub", Vec::new()).await;
            }
            flush.take().map(|waiting| waiting.send(()));
            tokio::select! {
                change = changes.recv() => match change {
                    Ok(change) => self.doubt(&change),
                    Err(RecvError::Lagged(_)) => self.doubt_all().await?,
                    Err(RecvError::Closed) => std::future::pending().await,
                },
                _ = reconfigured.changed() => self.doubt_all().await?,
                Some(waiting) = flushes.recv() => flush = Some(waiting),
                () = tokio::time::sleep(AUDIT_INTERVAL) => {}
            }
        }
    }

    fn doubt(&mut self, change: &Change) {
        self.unchecked.extend(change.cards.iter().map(|card| &card.id).chain(&change.removed).cloned());
    }

    async fn doubt_all(&mut self) -> Result<()> {
        let look = |engine: &Engine| -> Vec<_> {
            engine.state.cards().map(|card| (card.status.column != Column::Archive, card.id.clone())).collect()
        };
        let mut all = self.scope.handle.read(look).await?;
        all.sort();
        self.unchecked = all.into_iter().map(|(_, id)| id).collect();
        self.unchecked.extend(self.at_hub.keys().cloned());
        self.doubts_checkouts = true;
        Ok(())
    }

    /// Whether there may be more.
    async fn send_some(&mut self) -> Result<bool> {
        let mut batch = Changes { cards: self.changed_cards().await?, ..Changes::default() };
        let mut has_more = !self.unchecked.is_empty();
        // After the cards: one that took another in inherits from it, and an event needs its card.
        if !has_more {
            batch.removed = self.gone.split_off(self.gone.len().saturating_sub(MAX_BATCH));
            (batch.events, batch.audit_cursor) = self.new_events().await?;
            has_more = !self.gone.is_empty() || batch.audit_cursor.is_some();
            if std::mem::take(&mut self.doubts_checkouts) {
                let checkouts = Some(self.scope.checkouts().await?);
                batch.checkouts = checkouts.clone().filter(|_| checkouts != self.checkouts);
                self.checkouts = checkouts;
            }
        }
        if batch.cards.len() + batch.removed.len() > 0 || batch.audit_cursor.is_some() || batch.checkouts.is_some() {
            self.number += 1;
            batch.number = self.number;
            _ = self.out.send(encode(&FromMachine::Changes(batch))).await;
            if self.stored.recv().await != Some(self.number) {
                return Err(Error::new(
                    ErrorKind::Unavailable,
                    "The hub lost count of the changes",
                    "andon dials again.",
                ));
            }
        }
        Ok(has_more)
    }

    async fn changed_cards(&mut self) -> Result<Vec<CardReport>> {
        let ids = self.unchecked.split_off(self.unchecked.len().saturating_sub(MAX_BATCH));
        if ids.is_empty() {
            return Ok(Vec::new());
        }
        let look = move |engine: &Engine| {
            let cards: Vec<_> = ids.into_iter().map(|id| (Candidate::of(&id, &engine.state), id)).collect();
            (cards, engine.state.settings().clone())
        };
        let (cards, settings) = self.scope.handle.read(look).await?;
        let (mut reports, mut bytes) = (Vec::new(), 0);
        for (card, id) in cards {
            if bytes > BATCH_BYTES {
                self.unchecked.insert(id);
                continue;
            }
            let report = match &card {
                Some(card) => self.report(card, &settings).await,
                None => None,
            };
            let Some((mut report, size)) = report else {
                self.gone.extend(self.at_hub.remove(&id).map(|_| id));
                continue;
            };
            let since = report.shared.card.since;
            let known = self.at_hub.insert(id.clone(), (report.digest.clone(), since));
            if known.as_ref().is_some_and(|(digest, _)| *digest == report.digest) {
                continue;
            }
            let known_since = known.map(|(_, since)| since);
            if known_since != Some(since) {
                report.moves = self.moves(&id, known_since.unwrap_or_default().min(since)).await?;
            }
            self.gone.retain(|gone| *gone != id);
            bytes += size;
            reports.push(report);
        }
        Ok(reports)
    }

    async fn report(&mut self, candidate: &Candidate, settings: &Settings) -> Option<(CardReport, usize)> {
        let card = &candidate.card;
        let (mut shared, spent) = (self.scope.share(candidate, settings).await?, Spent::of(card, &settings.prices));
        self.doubts_checkouts |= card.links.project.as_ref().is_some_and(|path| self.projects.insert(path.clone()));
        let mut text = encode(&(&shared, &spent));
        if text.len() > MAX_CARD_BYTES {
            shared = shared.without_long_texts();
            text = encode(&(&shared, &spent));
        }
        let (digest, former_ids) = (format!("{:016x}", xxh3_64(text.as_bytes())), card.links.former_ids.clone());
        Some((CardReport { digest, shared, spent, moves: Vec::new(), former_ids }, text.len()))
    }

    async fn moves(&self, card: &CardId, from: Time) -> Result<Vec<Move>> {
        let Some(store) = self.scope.handle.read(|engine| engine.store.clone()).await? else { return Ok(Vec::new()) };
        let as_move = |TimelineEntry { at, column, reason, ended_wait, .. }| {
            Some(Move { at, column: column?, reason, ended_wait })
        };
        Ok(store.timeline(card).await?.into_iter().filter(|entry| entry.at >= from).filter_map(as_move).collect())
    }

    /// Those about shared cards, and the new cursor if it has moved.
    async fn new_events(&mut self) -> Result<(Vec<AuditEntry>, Option<i64>)> {
        let Some(store) = self.scope.handle.read(|engine| engine.store.clone()).await? else {
            return Ok((Vec::new(), None));
        };
        let (mut events, mut cursor) = (Vec::new(), None);
        for (number, mut event) in store.audit_after(self.audit_cursor, EVENTS_AT_ONCE).await? {
            let is_unplaced = event.card_id.is_none() && matches!(event.kind, AuditKind::Ask | AuditKind::Answer);
            if is_unplaced && event.at <= now() && now().since(event.at) < PLACING {
                break;
            }
            let shared = match &event.card_id {
                Some(id) => self.scope.find(id).await.ok(),
                None => None,
            };
            if let Some((card, shared)) = shared {
                if !self.at_hub.contains_key(&card.id) {
                    break;
                }
                let has_content = self.scope.sharing.has(Grant::Content);
                if !has_content {
                    event.summary = unshared_summary(event.kind, &event.summary);
                }
                if !has_content || event.input.get().len() > MAX_INPUT_BYTES {
                    event.input = serde_json::from_str("{}").expect("it is JSON");
                }
                events.push(AuditEntry { card_title: Some(shared.plain.title), ..event });
            }
            (self.audit_cursor, cursor) = (number, Some(number));
        }
        Ok((events, cursor))
    }
}
