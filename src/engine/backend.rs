//! The API's side of the engine. Only quick looks at the state run in the loop; files are read outside it.

use std::time::Duration;

use async_trait::async_trait;

use super::{Engine, Event, Handle, doctor, drive};
use crate::api::wire::{BoardStatus, Card, CardQuery, ConversationQuery, DoctorReport};
use crate::api::{Backend, Subscription};
use crate::board::conversation::{ConversationPage, Entry, EntryImage, Subagent};
use crate::board::{self, Edit, Filter, Request, TimelineEntry};
use crate::claude::jobs;
use crate::claude::transcript::{self, Conversation, Position, SessionPaths};
use crate::error::{Error, ErrorKind, Result};

const DEFAULT_PAGE: usize = 80;
const MAX_PAGE: usize = 1000;
const READ_LIMIT: Duration = Duration::from_secs(15);

impl Handle {
    /// Oldest first, without those that a checkpoint set aside.
    pub(super) async fn conversation_files(&self, card: String) -> Result<Vec<SessionPaths>> {
        let look = move |engine: &Engine| {
            let card = board::find(&engine.state, &card)?;
            let mut all = engine.sources.transcripts_of(card)?;
            all.retain(|paths| card.links.active_sessions().any(|id| id == paths.session));
            Ok(all)
        };
        self.read(look).await?
    }

    pub(super) async fn read_transcripts<T: Send + 'static>(
        &self,
        card: String,
        read: impl FnOnce(&[SessionPaths]) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let paths = self.conversation_files(card).await?;
        read_files(move || read(&paths)).await?
    }
}

pub(super) async fn read_files<T: Send + 'static>(read: impl FnOnce() -> T + Send + 'static) -> Result<T> {
    let result = tokio::time::timeout(READ_LIMIT, tokio::task::spawn_blocking(read)).await;
    let hint = "If they are on a mount, check that it is still connected.";
    result
        .ok()
        .and_then(|done| done.ok())
        .ok_or_else(|| Error::new(ErrorKind::Unavailable, "The card's files could not be read in time", hint))
}

#[async_trait]
impl Backend for Handle {
    async fn status(&self) -> Result<BoardStatus> {
        self.read(Engine::status).await
    }

    async fn cards(&self, query: CardQuery) -> Result<Box<dyn Iterator<Item = Card> + Send>> {
        let CardQuery { all, column, q, project, machine, offset, limit, person: _ } = query;
        let all = all.unwrap_or(false);
        let filter = Filter { with_archive: all, with_hidden: all, column, text: q, project, machine };
        let selected = self.read(move |engine| {
            let cards = board::select(&engine.state, &filter).into_iter();
            let cards: Vec<_> = cards.skip(offset.unwrap_or(0)).take(limit.unwrap_or(usize::MAX)).cloned().collect();
            (cards, engine.state.settings().clone())
        });
        let (cards, settings) = selected.await?;
        Ok(Box::new(cards.into_iter().map(move |card| Card::new(&card, &settings))))
    }

    async fn card(&self, card: String) -> Result<Card> {
        self.read(move |engine| Ok(engine.show(board::find(&engine.state, &card)?))).await?
    }

    async fn edit(&self, card: String, edit: Edit, request: Request) -> Result<Card> {
        drive::edit(self, card, edit, request).await
    }

    async fn timeline(&self, card: String) -> Result<Vec<TimelineEntry>> {
        let look = move |engine: &Engine| {
            let card = board::find(&engine.state, &card)?;
            let job = card.links.job.clone().zip(engine.sources.reachable_dir(&card.machine));
            Result::Ok((card.id.clone(), engine.store.clone(), job))
        };
        let (id, store, job) = self.read(look).await??;
        let mut entries = match store {
            Some(store) => store.timeline(&id).await?,
            None => Vec::new(),
        };
        if let Some((job, dir)) = job {
            entries.extend(read_files(move || jobs::read_timeline(&dir, &job)).await.unwrap_or_default());
        }
        entries.sort_by_key(|entry| entry.at);
        Ok(entries)
    }

    async fn conversation(&self, card: String, query: ConversationQuery) -> Result<ConversationPage> {
        let read = move |paths: &[SessionPaths]| {
            let position = match (query.before.as_deref(), query.after.as_deref()) {
                (None, None) => Position::End,
                (Some(cursor), None) => Position::Before(cursor),
                (None, Some("start")) => Position::Start,
                (None, Some(cursor)) => Position::After(cursor),
                _ => {
                    return Err(Error::new(
                        ErrorKind::Invalid,
                        "Both before and after were given",
                        "Give one of them.",
                    ));
                }
            };
            let limit = query.limit.unwrap_or(DEFAULT_PAGE).clamp(1, MAX_PAGE);
            Ok(Conversation::new(paths, query.agent.as_deref())?.page(position, limit, query.full != Some(true))?)
        };
        self.read_transcripts(card, read).await
    }

    async fn entry(&self, card: String, entry: String, agent: Option<String>) -> Result<Entry> {
        self.read_transcripts(card, move |paths| Ok(Conversation::new(paths, agent.as_deref())?.entry(&entry)?)).await
    }

    async fn entry_images(&self, card: String, entry: String, agent: Option<String>) -> Result<Vec<EntryImage>> {
        self.read_transcripts(card, move |paths| Ok(Conversation::new(paths, agent.as_deref())?.images(&entry)?)).await
    }

    async fn subagents(&self, card: String) -> Result<Vec<Subagent>> {
        self.read_transcripts(card, |paths| Ok(transcript::subagents(paths))).await
    }

    async fn subscribe(&self) -> Result<Subscription> {
        self.read(|engine| Subscription { snapshot: (&engine.snapshot()).into(), changes: engine.viewers.subscribe() })
            .await
    }

    async fn doctor(&self) -> Result<DoctorReport> {
        doctor::examine(self).await
    }

    async fn stop(&self) {
        let _paused = super::kept::pause(self).await;
        _ = self.ask(Event::Stop).await;
    }
}
