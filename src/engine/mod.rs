//! A machine's backend: the one loop that takes in observations and edits, reduces them, and runs the effects.

mod asks;
mod audit;
mod awake;
mod backend;
mod cache;
mod devices;
mod doctor;
mod drive;
mod feed;
mod followers;
mod forget;
mod gates;
mod github;
mod handle;
mod hooks;
mod kept;
mod lineage;
mod notes;
mod notifications;
mod panes;
mod refusal;
mod remotes;
mod repositories;
mod search;
mod setup;
mod sources;
mod start;
mod survey;
mod terminals;
mod titles;
mod transfer;
mod uplink;
mod usage;
mod watch;
mod worktrees;

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::{Duration, Instant};

use tokio::sync::{broadcast, mpsc, oneshot};

pub use self::devices::is_inside_session;
use self::feed::News;
use self::handle::{Acted, Handle};
use self::setup::Surroundings;
pub use self::setup::uninstall_hooks;
use self::sources::Sources;
pub use self::start::start;
use crate::api::EngineOptions;
use crate::api::LiveFrame;
use crate::api::wire::{self, BoardStatus, LiveMessage, MissingProgram, Warning};
use crate::board::transfer::Account;
use crate::board::{self, Action, CardId, Change, Effect, ProjectLook, Settings, State, Step, Time};
use crate::config::{Config, Project};
use crate::error::{Error, Result};
use crate::store::Store;

const TICK: Duration = Duration::from_secs(1);
const SIGN_OF_LIFE: Duration = Duration::from_secs(15);

enum Event {
    News { feed: u64, news: Box<News> },
    Read(Box<dyn FnOnce(&Engine) + Send>),
    Act { action: Box<Action>, reply: oneshot::Sender<Result<Acted>> },
    Surroundings { found: Box<(Result<Config>, Surroundings)>, reply: oneshot::Sender<()> },
    Warn { subject: &'static str, warnings: Vec<Warning> },
    Indexing(Option<wire::ScanProgress>),
    Stop(oneshot::Sender<()>),
}

struct Engine {
    options: EngineOptions,
    config: Config,
    surroundings: Surroundings,
    state: State,
    store: Option<Store>,
    sources: Sources,
    /// Changes that the store has not taken yet.
    unsaved: Option<Change>,
    config_fault: Option<Error>,
    store_fault: Option<Error>,
    /// From outside the loop, by subject.
    warnings: BTreeMap<&'static str, Vec<Warning>>,
    indexing: Option<wire::ScanProgress>,
    viewers: broadcast::Sender<LiveFrame>,
    changes: broadcast::Sender<Arc<Change>>,
    /// Sent when the config has changed.
    reconfigured: tokio::sync::watch::Sender<()>,
    status_sent: Option<(BoardStatus, Instant)>,
    /// As of the last tick.
    passed_asks: Vec<String>,
}

/// Work on files, off the threads that serve requests.
async fn aside<T: Send + 'static>(work: impl FnOnce() -> Result<T> + Send + 'static) -> Result<T> {
    tokio::task::spawn_blocking(work).await?
}

fn now() -> Time {
    jiff::Timestamp::now().into()
}

impl Engine {
    async fn run(mut self, mut inbox: mpsc::Receiver<Event>) {
        let mut ticks = tokio::time::interval_at((Instant::now() + TICK).into(), TICK);
        ticks.set_missed_tick_behavior(tokio::time::MissedTickBehavior::Delay);
        let stopped = loop {
            tokio::select! {
                _ = ticks.tick() => self.tick().await,
                Some(event) = inbox.recv() => match event {
                    Event::News { feed, news } => self.take_news(feed, *news).await,
                    Event::Read(read) => read(&self),
                    Event::Act { action, reply } => _ = reply.send(self.act(*action).await),
                    Event::Surroundings { found, reply } => {
                        self.adopt(found.0, found.1).await;
                        _ = reply.send(());
                    }
                    Event::Warn { subject, warnings } => {
                        self.warnings.insert(subject, warnings);
                        self.publish_status();
                    }
                    Event::Indexing(progress) => {
                        self.indexing = progress;
                        self.publish_status();
                    }
                    Event::Stop(stopped) => break stopped,
                },
            }
        };
        drop(inbox);
        self.save(None).await;
        let close = async {
            if let Some(store) = &self.store {
                store.close().await;
            }
        };
        tokio::join!(close, self.sources.stop());
        drop(self.options.lock.take());
        _ = stopped.send(());
    }

    async fn tick(&mut self) {
        self.sources.check_pulses();
        _ = self.dispatch(Action::TimePassed).await;
        self.save(None).await;
        if self.options.serves {
            self.release_passed_hooks();
            self.publish_status();
        }
    }

    async fn take_news(&mut self, feed: u64, news: News) {
        let Some(taken) = self.sources.take(feed, news) else { return };
        _ = self.dispatch(Action::Observed { machine: taken.machine, observation: Box::new(taken.observation) }).await;
        if taken.status_changed {
            self.publish_status();
        }
    }

    async fn act(&mut self, action: Action) -> Result<Acted> {
        let (target, request) = match &action {
            Action::Stepped { step: Step::Forked(_), request, .. } => (None, request.as_ref()),
            Action::Stepped { card, request, .. } => (Some(card.clone()), request.as_ref()),
            Action::Edited { card, request, .. } => (Some(card.clone()), Some(request)),
            Action::Created { request, .. } => (None, Some(request)),
            _ => (None, None),
        };
        if let Some((store, request)) = self.store.as_ref().zip(request)
            && let Some(card) = store.card_of_request(&request.id, target.as_ref()).await?
        {
            return Ok(Acted { card, is_retry: true, ..Acted::default() });
        }
        let (requested, account) = self.dispatch(action).await?;
        self.publish_status();
        Ok(Acted {
            card: requested.or(target).unwrap_or_default(),
            is_retry: false,
            account: account.unwrap_or_default(),
        })
    }

    /// Gives the card that a stored request was about, and what an import did. An observation cannot fail.
    async fn dispatch(&mut self, action: Action) -> Result<(Option<CardId>, Option<Box<Account>>)> {
        let effects;
        (self.state, effects) = board::reduce(std::mem::take(&mut self.state), action, now());
        let (mut requested, mut account) = (None, None);
        for effect in effects {
            match effect {
                Effect::Commit(change, undo) => {
                    if let Err(error) = self.commit(&change).await {
                        self.state =
                            board::reduce(std::mem::take(&mut self.state), Action::CommitFailed(undo), now()).0;
                        return Err(error);
                    }
                    if !change.forgotten.is_empty() {
                        change.forgotten.iter().for_each(|tombstone| self.sources.forget(tombstone));
                        let buried = Action::Buried(change.forgotten.clone());
                        self.state = board::reduce(std::mem::take(&mut self.state), buried, now()).0;
                    }
                    requested = change.request.as_ref().map(|(_, card)| card.clone());
                }
                Effect::Save(change) => self.save(Some(&change)).await,
                // Most of an import goes to the archive, which viewers do not hold.
                Effect::Publish(change) if change.import.is_some() => {
                    self.publish(|| self.snapshot());
                    _ = self.changes.send(change);
                }
                Effect::Publish(change) => {
                    self.publish(|| LiveMessage::Change {
                        cards: change.cards.iter().map(|card| self.show(card)).collect(),
                        removed: change.removed.clone(),
                    });
                    _ = self.changes.send(change);
                }
                Effect::Refuse(refusal) => return Err(refusal.into()),
                Effect::Report(told) => account = Some(told),
            }
        }
        Ok((requested, account))
    }

    fn writable_store(&self) -> Option<&Store> {
        self.store.as_ref().filter(|_| self.options.lock.is_some())
    }

    async fn commit(&mut self, change: &Change) -> Result<()> {
        let store = self.writable_store().ok_or_else(refusal::read_only)?;
        store.save(&self.unsaved.clone().unwrap_or_default().followed_by(change), now()).await?;
        (self.unsaved, self.store_fault) = (None, None);
        Ok(())
    }

    /// A full disk must not stop the board, so what fails is kept and tried again at each tick.
    async fn save(&mut self, change: Option<&Change>) {
        let Some(store) = self.writable_store().cloned() else { return };
        if let Some(change) = change {
            self.unsaved = Some(self.unsaved.take().unwrap_or_default().followed_by(change));
            if self.store_fault.is_some() {
                return;
            }
        }
        let Some(unsaved) = &self.unsaved else { return };
        let fault = store.save(unsaved, now()).await.err();
        match &fault {
            None => self.unsaved = None,
            Some(error) if self.store_fault.is_none() && self.options.serves => tracing::warn!("{error}"),
            Some(_) => {}
        }
        self.store_fault = fault;
    }

    async fn adopt(&mut self, config: Result<Config>, surroundings: Surroundings) {
        let mut changes_cards = surroundings.missing != self.surroundings.missing
            || surroundings.github_lack != self.surroundings.github_lack;
        self.surroundings = surroundings;
        match config.and_then(|config| config.with_sources(&self.options.sources)) {
            Ok(config) => {
                changes_cards |= config != self.config;
                (self.config, self.config_fault) = (config, None);
            }
            Err(error) if self.config_fault.as_ref() != Some(&error) => {
                tracing::warn!("{}. The last good config stays in force.", board::text::one_line(&error.message, 1000));
                self.config_fault = Some(error);
            }
            Err(_) => {}
        }
        if changes_cards {
            self.sources.follow(&self.config, &self.options);
            self.configure().await;
            self.reconfigured.send_replace(());
            self.publish(|| self.snapshot());
        }
        self.publish_status();
    }

    async fn configure(&mut self) {
        let machines = self.sources.statuses().map(|source| (source.name.clone(), source.mounted)).collect();
        let look = |project: &Project| {
            (project.path.display().to_string(), ProjectLook { name: project.name.clone(), hidden: project.hidden })
        };
        let settings = Settings {
            archive_after: self.config.archive_after,
            machines,
            sends_queues: self.options.serves,
            retitles: self.config.retitle,
            demo: self.options.demo,
            projects: self.config.projects.iter().map(look).collect(),
            missing: self.surroundings.missing.clone(),
            github_lack: self.surroundings.github_lack,
            prices: self.config.prices.clone(),
        };
        _ = self.dispatch(Action::Configured(settings)).await;
    }

    fn publish(&self, message: impl FnOnce() -> LiveMessage) {
        if self.viewers.receiver_count() > 0 {
            _ = self.viewers.send((&message()).into());
        }
    }

    fn publish_status(&mut self) {
        if self.viewers.receiver_count() == 0 {
            self.status_sent = None;
            return;
        }
        let status = self.status();
        if !self.status_sent.as_ref().is_some_and(|(sent, at)| *sent == status && at.elapsed() < SIGN_OF_LIFE) {
            self.publish(|| LiveMessage::Status { status: status.clone() });
            self.status_sent = Some((status, Instant::now()));
        }
    }

    fn show(&self, card: &board::Card) -> wire::Card {
        wire::Card::new(card, self.state.settings())
    }

    fn snapshot(&self) -> LiveMessage {
        let cards = board::select(&self.state, &board::Filter::default());
        LiveMessage::Snapshot { cards: cards.into_iter().map(|card| self.show(card)).collect(), status: self.status() }
    }

    fn status(&self) -> BoardStatus {
        let faults = self.config_fault.iter().chain(&self.store_fault);
        BoardStatus {
            version: env!("CARGO_PKG_VERSION").to_owned(),
            demo: self.options.demo,
            archived: self.state.archived(),
            sources: self.sources.statuses().cloned().collect(),
            missing: self.surroundings.missing.iter().copied().map(MissingProgram::from).collect(),
            indexing: self.indexing,
            offer_hooks: self.surroundings.offers_hooks,
            announce_history: self.config.history.enabled.is_none() && !self.options.demo,
            warnings: faults
                .cloned()
                .map(Warning::from)
                .chain(self.surroundings.open_secrets.clone())
                .chain(self.warnings.values().flatten().cloned())
                .collect(),
        }
    }
}
