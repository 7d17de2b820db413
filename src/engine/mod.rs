//! A machine's backend: the one loop that takes in observations and edits, reduces them, and runs the effects.

mod backend;
mod cache;
mod doctor;
mod feed;
mod refusal;
mod repositories;
mod sources;
mod survey;
mod terminals;
mod watch;

use std::sync::Arc;
use std::time::{Duration, Instant};

use tokio::sync::{broadcast, mpsc, oneshot};

use self::backend::Handle;
use self::feed::News;
use self::sources::Sources;
use crate::api::wire::{self, BoardStatus, LiveMessage, Warning};
use crate::api::{Backend, LiveFrame};
use crate::board::{self, Action, Change, Edit, Effect, Request, Settings, State, Time};
use crate::config::{Config, Lock, Places, Source};
use crate::error::{Error, Result};
use crate::store::Store;

const TICK: Duration = Duration::from_secs(1);
const SIGN_OF_LIFE: Duration = Duration::from_secs(15);
/// A viewer that is this many changes behind gets a fresh snapshot instead.
const VIEWER_BACKLOG: usize = 256;

pub struct Options {
    pub places: Places,
    /// From the command line, on top of those in the config.
    pub sources: Vec<Source>,
    /// Without the lock, nothing at all is written.
    pub lock: Option<Lock>,
    /// Keep watching after the first scan.
    pub serves: bool,
    /// The local source holds generated files, whose processes do not exist.
    pub demo: bool,
}

enum Event {
    News { feed: u64, news: Box<News> },
    Read(Box<dyn FnOnce(&Engine) + Send>),
    Edit { card: String, edit: Edit, request: Request, reply: oneshot::Sender<Result<wire::Card>> },
    Stop(oneshot::Sender<()>),
}

struct Engine {
    options: Options,
    config: Config,
    state: State,
    store: Option<Store>,
    sources: Sources,
    /// Changes that the store has not taken yet.
    unsaved: Option<Change>,
    config_fault: Option<Error>,
    store_fault: Option<Error>,
    viewers: broadcast::Sender<LiveFrame>,
    status_sent: Option<(BoardStatus, Instant)>,
}

pub async fn start(options: Options) -> Result<Arc<dyn Backend>> {
    let config = Config::load(&options.places.config_file)?.with_sources(&options.sources)?;
    let store = match options.lock {
        Some(_) => Some(Store::open(&options.places.store()).await?),
        None => Store::open_existing(&options.places.store()).await?,
    };
    // Bounded, so that a fast scan waits for the loop rather than fill the memory.
    let (events, inbox) = mpsc::channel(64);
    let mut sources = Sources::new(events.clone());
    sources.follow(&config, &options);
    let stored = match &store {
        Some(store) => store.load().await?,
        None => board::Stored::default(),
    };
    let mut engine = Engine {
        state: State::new(stored),
        viewers: broadcast::channel(VIEWER_BACKLOG).0,
        unsaved: None,
        config_fault: None,
        store_fault: None,
        status_sent: None,
        options,
        config,
        store,
        sources,
    };
    engine.configure().await;
    tokio::spawn(engine.run(inbox));
    Ok(Arc::new(Handle { events }))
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
                    Event::Edit { card, edit, request, reply } => _ = reply.send(self.edit(&card, edit, request).await),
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
            self.reload_config().await;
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

    async fn edit(&mut self, card: &str, edit: Edit, request: Request) -> Result<wire::Card> {
        let before = board::find(&self.state, card)?.clone();
        let is_retry = match &self.store {
            Some(store) => store.has_carried_out(&request.id, &before.id).await?,
            None => false,
        };
        if !is_retry {
            if let Err(error) = self.dispatch(Action::Edited { card: before.id.clone(), edit, request }).await {
                _ = self.dispatch(Action::CommitFailed(before)).await;
                return Err(error);
            }
            self.publish_status();
        }
        Ok(board::find(&self.state, before.id.as_str())?.as_ref().into())
    }

    /// Only an edit can fail.
    async fn dispatch(&mut self, action: Action) -> Result<()> {
        let effects;
        (self.state, effects) = board::reduce(std::mem::take(&mut self.state), action, now());
        for effect in effects {
            match effect {
                Effect::Commit(change) => self.commit(&change).await?,
                Effect::Save(change) => self.save(Some(&change)).await,
                Effect::Publish(change) => self.publish(|| LiveMessage::Change {
                    cards: change.cards.iter().map(|card| card.as_ref().into()).collect(),
                    removed: change.removed.clone(),
                }),
                Effect::Refuse(refusal) => return Err(refusal.into()),
            }
        }
        Ok(())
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

    async fn reload_config(&mut self) {
        match Config::load(&self.options.places.config_file)
            .and_then(|config| config.with_sources(&self.options.sources))
        {
            Ok(config) => {
                self.config_fault = None;
                if config != self.config {
                    self.config = config;
                    self.sources.follow(&self.config, &self.options);
                    self.configure().await;
                    self.publish(|| self.snapshot());
                }
            }
            Err(error) if self.config_fault.as_ref() != Some(&error) => {
                tracing::warn!("{error}. The last good config stays in force.");
                self.config_fault = Some(error);
            }
            Err(_) => {}
        }
    }

    async fn configure(&mut self) {
        let machines = self.sources.statuses().map(|source| (source.name.clone(), source.mounted)).collect();
        _ = self.dispatch(Action::Configured(Settings { archive_after: self.config.archive_after, machines })).await;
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

    fn snapshot(&self) -> LiveMessage {
        let cards = board::select(&self.state, &board::Filter::default());
        LiveMessage::Snapshot {
            cards: cards.into_iter().map(|card| card.as_ref().into()).collect(),
            status: self.status(),
        }
    }

    fn status(&self) -> BoardStatus {
        let faults = self.config_fault.iter().chain(&self.store_fault);
        BoardStatus {
            version: env!("CARGO_PKG_VERSION").to_owned(),
            demo: self.options.demo,
            archived: self.state.archived(),
            sources: self.sources.statuses().cloned().collect(),
            warnings: faults
                .map(|fault| Warning { message: fault.message.clone(), hint: fault.hint.clone() })
                .collect(),
        }
    }
}
