//! The loop's view of its sources: one feed for each, and what each last said about itself.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::{Arc, PoisonError, RwLock};
use std::time::{Duration, Instant};

use tokio::sync::{mpsc, oneshot};

use super::feed::{Feed, FeedKind, FeedOptions, News, Report};
use super::followers::{Follower, Followers};
use super::{Event, now};
use crate::api::EngineOptions;
use crate::api::wire::{SourceState, SourceStatus};
use crate::board::observed::Observation;
use crate::board::{Card, Forgotten, Tombstone};
use crate::claude::transcript::SessionPaths;
use crate::config::{Config, LOCAL};
use crate::error::{Error, ErrorKind, Result};

/// A mount that gives no answer for this long is hung. A local disk may have to spin up, or be under heavy load.
const MOUNT_SILENCE: Duration = Duration::from_millis(1900);
const LOCAL_SILENCE: Duration = Duration::from_secs(20);
const STOP_LIMIT: Duration = Duration::from_secs(5);

pub struct Sources {
    events: mpsc::Sender<Event>,
    all: Vec<Source>,
    feeds_started: u64,
    followers: Followers,
    forgotten: Arc<RwLock<Forgotten>>,
}

struct Source {
    id: u64,
    dir: PathBuf,
    feed: Feed,
    status: SourceStatus,
    /// What the feed itself last said, which holds again once it answers.
    reported: SourceState,
    last_pulse: (u64, Instant),
    transcripts: HashMap<String, Box<SessionPaths>>,
}

pub struct Taken {
    pub machine: String,
    pub observation: Observation,
    pub status_changed: bool,
}

impl Sources {
    pub(super) fn new(events: mpsc::Sender<Event>, forgotten: Forgotten) -> Self {
        let forgotten = Arc::new(RwLock::new(forgotten));
        Self { events, all: Vec::new(), feeds_started: 0, followers: Followers::default(), forgotten }
    }

    /// Starts and ends feeds until they match the config.
    pub fn follow(&mut self, config: &Config, options: &EngineOptions) {
        let local =
            (LOCAL, &options.places.claude_dir, if options.demo { FeedKind::Generated } else { FeedKind::Local });
        let mounted = config.sources.iter().map(|source| (source.name.as_str(), &source.dir, FeedKind::Mounted));
        let mut running = std::mem::take(&mut self.all);
        for (name, dir, kind) in [local].into_iter().chain(mounted) {
            let kept = running.extract_if(.., |source| source.status.name == name && source.dir == *dir).next();
            let source = kept.unwrap_or_else(|| self.start(name, dir.clone(), kind, options));
            self.all.push(source);
        }
    }

    fn start(&mut self, name: &str, dir: PathBuf, kind: FeedKind, options: &EngineOptions) -> Source {
        self.feeds_started += 1;
        let (id, events) = (self.feeds_started, self.events.clone());
        let tell = move |news| _ = events.blocking_send(Event::News { feed: id, news: Box::new(news) });
        let feed_options = FeedOptions {
            name: name.to_owned(),
            dir: dir.clone(),
            kind,
            places: options.places.clone(),
            writes_cache: options.lock.is_some(),
            watches: options.watches,
            forgotten: self.forgotten.clone(),
        };
        let status = SourceStatus {
            name: name.to_owned(),
            dir: dir.display().to_string(),
            mounted: kind == FeedKind::Mounted,
            state: SourceState::Scanning,
            progress: None,
            last_answer_at: None,
        };
        let feed = Feed::start(feed_options, tell);
        Source {
            id,
            dir,
            feed,
            reported: status.state,
            status,
            last_pulse: (0, Instant::now()),
            transcripts: HashMap::new(),
        }
    }

    /// `None` for late news from a feed that was ended.
    pub fn take(&mut self, feed: u64, mut news: News) -> Option<Taken> {
        let source = self.all.iter_mut().find(|source| source.id == feed)?;
        let before = source.status.clone();
        if let Some((state, progress)) = news.status {
            (source.reported, source.status.progress) = (state, progress);
            source.set_state(state, Duration::ZERO);
        }
        let forgotten = self.forgotten.read().unwrap_or_else(PoisonError::into_inner);
        news.paths.retain(|paths| !forgotten.has_session(&before.name, &paths.session));
        let touched = news.paths.iter().map(|paths| &paths.session).chain(&news.observation.sessions.gone);
        if touched.clone().next().is_some() || source.status.state != before.state {
            self.followers.tell(&before.name, touched);
        }
        for gone in &news.observation.sessions.gone {
            source.transcripts.remove(gone);
        }
        source.transcripts.extend(news.paths.into_iter().map(|paths| (paths.session.clone(), Box::new(paths))));
        Some(Taken { status_changed: source.status != before, machine: before.name, observation: news.observation })
    }

    /// From now on its sessions have no transcripts, and no feed writes their text to a cache.
    pub fn forget(&mut self, tombstone: &Tombstone) {
        self.forgotten.write().unwrap_or_else(PoisonError::into_inner).add(tombstone.clone());
        for source in self.all.iter_mut().filter(|source| source.status.name == tombstone.machine) {
            source.transcripts.retain(|session, _| !tombstone.sessions.contains(session));
        }
        self.followers.tell(&tombstone.machine, tombstone.sessions.iter());
    }

    pub fn save_cache_again(&self, machine: &str) {
        self.all.iter().filter(|source| source.status.name == machine).for_each(|source| source.feed.save_again());
    }

    pub fn check_pulses(&mut self) {
        for source in &mut self.all {
            match source.feed.pulse_while_busy() {
                Some(count) if count == source.last_pulse.0 => {}
                count => source.last_pulse = (count.unwrap_or(u64::MAX), Instant::now()),
            }
            let silence = source.last_pulse.1.elapsed();
            let hung = silence > if source.status.mounted { MOUNT_SILENCE } else { LOCAL_SILENCE };
            source.set_state(if hung { SourceState::Unreachable } else { source.reported }, silence);
        }
    }

    pub fn statuses(&self) -> impl Iterator<Item = &SourceStatus> {
        self.all.iter().map(|source| &source.status)
    }

    fn reachable(&self, machine: &str) -> Option<&Source> {
        self.all.iter().find(|source| source.status.name == machine && source.status.state != SourceState::Unreachable)
    }

    pub fn reachable_dir(&self, machine: &str) -> Option<PathBuf> {
        self.reachable(machine).map(|source| source.dir.clone())
    }

    /// Refuses for a hung source, where each read would tie up a thread.
    pub fn transcripts_of(&self, card: &Card) -> Result<Vec<SessionPaths>> {
        let source = self.reachable(&card.machine).ok_or_else(|| {
            let message = format!("The folder of {} does not answer", card.machine);
            Error::new(ErrorKind::Unavailable, message, "Check its mount. The board picks it up again by itself.")
        })?;
        Ok(card.links.session_ids().filter_map(|id| source.transcripts.get(id).map(Box::as_ref).cloned()).collect())
    }

    /// `None` for a session that is gone, or whose source is no longer configured.
    pub fn transcripts(&self, machine: &str, session: &str) -> Option<&SessionPaths> {
        self.all.iter().find(|source| source.status.name == machine)?.transcripts.get(session).map(Box::as_ref)
    }

    pub fn sessions(&self, machine: &str) -> impl Iterator<Item = &String> {
        self.all.iter().filter(move |source| source.status.name == machine).flat_map(|source| source.transcripts.keys())
    }

    /// For a change of which no watch may tell.
    pub fn list_again(&self, machine: &str) {
        self.all.iter().filter(|source| source.status.name == machine).for_each(|source| source.feed.list_again());
    }

    /// Its first news is every session that is known so far.
    pub fn new_follower(&self) -> Arc<Follower> {
        let keys = self
            .all
            .iter()
            .flat_map(|source| source.transcripts.keys().map(|id| (source.status.name.clone(), id.clone())));
        self.followers.add(keys.collect())
    }

    pub fn ask_for_reports(&self) -> Vec<oneshot::Receiver<Report>> {
        self.all.iter().map(|source| source.feed.ask_for_report()).collect()
    }

    /// Gives the feeds that answer a moment to save their caches.
    pub async fn stop(&mut self) {
        let answering = self.all.drain(..).filter(|source| source.status.state != SourceState::Unreachable);
        let stopping: Vec<_> = answering.map(|source| source.feed.stop()).collect();
        _ = tokio::time::timeout(STOP_LIMIT, futures_util::future::join_all(stopping)).await;
    }
}

impl Source {
    fn set_state(&mut self, state: SourceState, silence: Duration) {
        if state != self.status.state {
            let last_answer_at = (state == SourceState::Unreachable).then(|| (now().timestamp() - silence).into());
            (self.status.state, self.status.last_answer_at) = (state, last_answer_at);
        }
    }
}
