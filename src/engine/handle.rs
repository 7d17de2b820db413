//! How code outside the loop looks at the state, changes it and waits for it.

use std::sync::Arc;
use std::time::Duration;

use tokio::sync::{broadcast, mpsc, oneshot};

use super::{Engine, Event};
use crate::api::wire;
use crate::api::wire::{SourceState, SourceStatus};
use crate::board::{self, Action, Card, CardAction, CardId, Change, Operation, Request, Step};
use crate::config::LOCAL;
use crate::config::{Config, Places};
use crate::error::{Error, ErrorKind, Result};

#[derive(Clone)]
pub struct Handle {
    pub(super) events: mpsc::Sender<Event>,
    pub(super) changes: broadcast::Sender<Arc<Change>>,
    pub(super) places: Arc<Places>,
    pub(super) keeper: Arc<tokio::sync::Mutex<super::kept::Keeper>>,
    pub(super) issues: Arc<super::github::Searches>,
    pub(super) github: Arc<super::github::Knowledge>,
    pub(super) search: Arc<super::search::Searching>,
    pub(super) uplink: Arc<super::uplink::Tie>,
}

#[derive(Default)]
pub(super) struct Acted {
    /// The card that the action was about, or that it made.
    pub card: CardId,
    /// Its request had been carried out before, so nothing happened now.
    pub is_retry: bool,
    /// Of an import.
    pub account: Box<board::transfer::Account>,
}

impl Handle {
    pub(super) async fn ask<T>(&self, event: impl FnOnce(oneshot::Sender<T>) -> Event) -> Result<T> {
        let (reply, answer) = oneshot::channel();
        _ = self.events.send(event(reply)).await;
        answer.await.map_err(|_| stopped())
    }

    pub(super) async fn read<T: Send + 'static>(&self, look: impl FnOnce(&Engine) -> T + Send + 'static) -> Result<T> {
        self.ask(|reply| Event::Read(Box::new(move |engine| _ = reply.send(look(engine))))).await
    }

    pub(super) async fn config(&self) -> Result<Config> {
        self.read(|engine| engine.config.clone()).await
    }

    /// Replaces the banners that the page shows about a subject.
    pub(super) async fn warn(&self, subject: &'static str, warnings: Vec<wire::Warning>) {
        _ = self.events.send(Event::Warn { subject, warnings }).await;
    }

    pub(super) async fn find(&self, card: String) -> Result<Arc<Card>> {
        self.read(move |engine| Ok(board::find(&engine.state, &card)?.clone())).await?
    }

    /// The card, if the action may be done to it now.
    pub(super) async fn permit(&self, card: String, action: CardAction) -> Result<Arc<Card>> {
        let look = move |engine: &Engine| {
            let card = board::find(&engine.state, &card)?;
            board::permit(card, engine.state.settings(), action)?;
            Ok(card.clone())
        };
        self.read(look).await?
    }

    pub(super) async fn show(&self, card: &CardId) -> Result<wire::Card> {
        let card = card.to_string();
        self.read(move |engine| Ok(engine.show(board::find(&engine.state, &card)?))).await?
    }

    pub(super) async fn act(&self, action: Action) -> Result<Acted> {
        self.ask(|reply| Event::Act { action: Box::new(action), reply }).await?
    }

    /// With a request, the step is on the disk before this returns.
    pub(super) async fn step(&self, card: &CardId, step: Step, request: Option<Request>) -> Result<Acted> {
        self.act(Action::Stepped { card: card.clone(), step, request }).await
    }

    /// Whether the request has been carried out on this card before.
    pub(super) async fn has_done(&self, card: &CardId, request: &Request) -> Result<bool> {
        let Some(store) = self.read(|engine| engine.store.clone()).await? else { return Ok(false) };
        Ok(store.card_of_request(&request.id, Some(card)).await?.is_some())
    }

    /// Until the first scan of each source that `matters` is over.
    pub(super) async fn wait_for_scan_of(&self, matters: impl Fn(&SourceStatus) -> bool) -> Result<()> {
        let statuses = |engine: &Engine| engine.sources.statuses().cloned().collect::<Vec<_>>();
        while self.read(statuses).await?.iter().any(|source| source.state == SourceState::Scanning && matters(source)) {
            tokio::time::sleep(Duration::from_millis(20)).await;
        }
        Ok(())
    }

    pub(super) async fn wait_for_local_scan(&self) -> Result<()> {
        self.wait_for_scan_of(|source| source.name == LOCAL).await
    }

    /// Runs `work` as the card's one operation. It runs to its end even if the caller goes away.
    pub(super) async fn operate<T: Send + 'static, Work: Future<Output = Result<T>> + Send + 'static>(
        &self,
        card: String,
        (action, operation): (CardAction, Operation),
        work: impl FnOnce(Self, Arc<Card>) -> Work + Send + 'static,
    ) -> Result<T> {
        let handle = self.clone();
        let whole = async move {
            let id = handle.find(card).await?.id.clone();
            handle.step(&id, Step::Began(action, operation), None).await?;
            let outcome = async { work(handle.clone(), handle.find(id.to_string()).await?).await }.await;
            _ = handle.step(&id, Step::Ended, None).await;
            outcome
        };
        tokio::spawn(whole).await.map_err(|_| stopped())?
    }

    /// The card once it meets the condition, or `None` if it has not within the limit.
    pub(super) async fn wait_until(
        &self,
        card: &CardId,
        limit: Duration,
        condition: impl Fn(&Card) -> bool,
    ) -> Result<Option<Arc<Card>>> {
        let mut changes = self.changes.subscribe();
        let wait = async {
            loop {
                let card = self.find(card.to_string()).await?;
                if condition(&card) {
                    return Ok(card);
                }
                _ = changes.recv().await;
            }
        };
        tokio::time::timeout(limit, wait).await.ok().transpose()
    }
}

fn stopped() -> Error {
    Error::new(ErrorKind::Unavailable, "andon has stopped", "Start it again.")
}
