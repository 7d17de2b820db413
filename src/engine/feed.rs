//! One thread for each source, so that a hung mount stalls nothing else. It decides when to look, and at what.

use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, Receiver, SyncSender};
use std::sync::{Arc, PoisonError, RwLock};
use std::time::{Duration, Instant};

use tokio::sync::oneshot;

use super::cache::Cache;
use super::hooks::HookFeed;
use super::survey::Surveyor;
use super::watch::{Hint, Watch};
use crate::api::wire::{Problem, ScanProgress, SourceState};
use crate::board::Forgotten;
use crate::board::observed::Observation;
use crate::claude::ProcessIdentity;
use crate::claude::scan::{Probe, Pulse, Scanner};
use crate::claude::transcript::SessionPaths;
use crate::config::Places;
use crate::host::memory;
use crate::host::process::{self, Liveness};

const TICK: Duration = Duration::from_secs(1);
/// A long scan reports, and lets live changes in, this often.
const SCAN_SLICE: Duration = Duration::from_millis(60);
/// Changes that come in a stream are taken together, at most this late.
const BATCH: Duration = Duration::from_millis(10);
const CACHE_INTERVAL: Duration = Duration::from_secs(120);
const MAX_FULL_INTERVAL: Duration = Duration::from_secs(60);
/// How often a watched source is checked for events that never came: what runs, and all of it.
const TICKS_BETWEEN_CHECKS: u64 = 10;
const WATCHED_FULL_INTERVAL: Duration = Duration::from_secs(120);

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum FeedKind {
    Local,
    Mounted,
    Generated,
}

pub struct FeedOptions {
    pub name: String,
    pub dir: PathBuf,
    pub kind: FeedKind,
    pub places: Places,
    pub writes_cache: bool,
    pub watches: bool,
    pub forgotten: Arc<RwLock<Forgotten>>,
}

#[derive(Default)]
pub struct News {
    pub observation: Observation,
    pub paths: Vec<SessionPaths>,
    pub status: Option<(SourceState, Option<ScanProgress>)>,
}

#[derive(Default)]
pub struct Report {
    pub counts: [usize; 3],
    pub polling: Option<String>,
    pub problems: Vec<Problem>,
}

enum Message {
    /// Boxed, since the inbox has room for thousands.
    Hint(Box<Hint>),
    Report(oneshot::Sender<Report>),
    ListAgain,
    Wake,
}

#[derive(Default)]
struct Signals {
    pulse: Pulse,
    waiting: AtomicBool,
    stop: AtomicBool,
    hints_lost: AtomicBool,
    cache_lost: AtomicBool,
}

/// The thread ends when this is dropped, or as soon afterwards as its disk lets it.
pub struct Feed {
    inbox: SyncSender<Message>,
    signals: Arc<Signals>,
    ended: Option<oneshot::Receiver<()>>,
}

impl Feed {
    pub fn start(options: FeedOptions, tell: impl Fn(News) + Clone + Send + 'static) -> Self {
        let (inbox, messages) = mpsc::sync_channel(4096);
        let (end, ended) = oneshot::channel();
        let signals = Arc::new(Signals::default());
        let surveyor = (options.kind == FeedKind::Local).then(|| Surveyor::start(options.watches, tell.clone()));
        let (hints, shared) = (inbox.clone(), signals.clone());
        std::thread::spawn(move || {
            let (lost, alarm) = (shared.clone(), hints.clone());
            let wake = (options.watches && options.writes_cache).then_some(move || _ = alarm.try_send(Message::Wake));
            let hooks =
                (options.kind != FeedKind::Mounted).then(|| HookFeed::new(&options.places, options.writes_cache, wake));
            let hint = move |hint| {
                _ = lost.hints_lost.fetch_or(hints.try_send(Message::Hint(Box::new(hint))).is_err(), Ordering::Relaxed)
            };
            let cache = Cache::new(&options.places.cache_dir, &options.name, &options.dir);
            let mut reader = Reader {
                scanner: Scanner::new(
                    options.dir.clone(),
                    cache.load().unwrap_or_default(),
                    shared.pulse.clone(),
                    options.watches,
                )
                .with_kept((options.kind == FeedKind::Local).then(|| super::kept::folder(&options.places))),
                watch: options.watches.then(|| Watch::new(options.dir.clone(), hint)),
                tell: Box::new(tell),
                signals: shared,
                state: SourceState::Scanning,
                liveness: Liveness::default(),
                has_scanned: false,
                ticks: 0,
                next_tick: Instant::now(),
                next_full_look: Instant::now(),
                next_save: Instant::now(),
                options,
                cache,
                surveyor,
                hooks,
            };
            reader.run(&messages);
            _ = end.send(());
        });
        Self { inbox, signals, ended: Some(ended) }
    }

    /// `None` while it waits for something other than its disk.
    pub fn pulse_while_busy(&self) -> Option<u64> {
        (!self.signals.waiting.load(Ordering::Relaxed)).then(|| self.signals.pulse.count())
    }

    pub fn ask_for_report(&self) -> oneshot::Receiver<Report> {
        let (reply, report) = oneshot::channel();
        _ = self.inbox.try_send(Message::Report(reply));
        report
    }

    pub fn list_again(&self) {
        _ = self.inbox.try_send(Message::ListAgain);
    }

    /// For when its cache was removed.
    pub fn save_again(&self) {
        self.signals.cache_lost.store(true, Ordering::Relaxed);
        _ = self.inbox.try_send(Message::Wake);
    }

    pub fn stop(mut self) -> impl Future<Output = ()> {
        let ended = self.ended.take();
        async {
            if let Some(ended) = ended {
                _ = ended.await;
            }
        }
    }
}

impl Drop for Feed {
    fn drop(&mut self) {
        self.signals.stop.store(true, Ordering::Relaxed);
        _ = self.inbox.try_send(Message::Wake);
    }
}

struct Reader {
    options: FeedOptions,
    scanner: Scanner,
    cache: Cache,
    liveness: Liveness,
    watch: Option<Watch>,
    surveyor: Option<Surveyor>,
    hooks: Option<HookFeed>,
    tell: Box<dyn Fn(News) + Send>,
    signals: Arc<Signals>,
    state: SourceState,
    has_scanned: bool,
    ticks: u64,
    next_tick: Instant,
    next_full_look: Instant,
    next_save: Instant,
}

impl Reader {
    fn run(&mut self, messages: &Receiver<Message>) {
        while !self.signals.stop.load(Ordering::Relaxed) {
            let started = Instant::now();
            let more_to_read = self.look(started);
            self.signals.waiting.store(true, Ordering::Relaxed);
            if (started >= self.next_save || self.signals.cache_lost.load(Ordering::Relaxed)) && self.save() {
                memory::return_free_pages();
            }
            let mut first = None;
            if !more_to_read {
                let until = self.scanner.held_until().map_or(self.next_tick, |held| held.min(self.next_tick));
                first = match self.watch {
                    Some(_) => messages.recv_timeout(until.saturating_duration_since(Instant::now())).ok(),
                    None => messages.recv().ok(),
                };
                if matches!(first, Some(Message::Hint(_))) {
                    std::thread::sleep(BATCH.saturating_sub(started.elapsed()));
                }
            }
            self.signals.waiting.store(false, Ordering::Relaxed);
            first.into_iter().chain(messages.try_iter().take(4096)).for_each(|message| self.take(message));
        }
        self.save();
    }

    fn take(&mut self, message: Message) {
        match message {
            Message::Hint(hint) => match self.watch.as_mut().and_then(|watch| watch.understand(*hint)) {
                Some(paths) => paths.iter().for_each(|path| self.scanner.look_at(path)),
                None => self.next_full_look = Instant::now(),
            },
            Message::Report(reply) => _ = reply.send(self.report()),
            Message::ListAgain => self.scanner.look_at_everything(),
            Message::Wake => {}
        }
    }

    /// Returns whether there is more to read at once.
    fn look(&mut self, now: Instant) -> bool {
        let absence = match self.scanner.is_present() {
            Ok(true) => None,
            Ok(false) => Some(SourceState::Missing),
            Err(_) => Some(SourceState::Unreachable),
        };
        self.signals.pulse.beat();
        let is_full_look = self.plan(now, absence.is_none());
        // An unmounted folder looks empty, which says nothing about its machine's sessions.
        if let Some(state) =
            absence.filter(|state| *state == SourceState::Unreachable || self.options.kind == FeedKind::Mounted)
        {
            self.next_full_look = now + TICK;
            self.announce(News::default(), state, None);
            return false;
        }

        let is_alive = |identity: &ProcessIdentity| {
            self.liveness.is_alive(identity.pid, identity.proc_start.as_deref(), identity.recorded_at)
        };
        let probe = Probe { is_alive: &is_alive, arguments: process::arguments };
        let mut step = self.scanner.step(now + SCAN_SLICE, (self.options.kind == FeedKind::Local).then_some(probe));
        if is_full_look {
            self.next_full_look = Instant::now() + self.full_interval(now.elapsed());
        }
        if let Some(hooks) = &mut self.hooks {
            hooks.add_to(&mut step.observation, &self.liveness);
        }
        self.signals.waiting.store(true, Ordering::Relaxed);
        if let Some((surveyor, hooks)) = self.surveyor.as_mut().zip(self.hooks.as_ref()) {
            surveyor.survey(&step.observation, &self.scanner, &hooks.tracker);
        }
        let progress =
            self.scanner.progress().map(|(bytes_read, bytes_total)| ScanProgress { bytes_read, bytes_total });
        self.has_scanned |= progress.is_none();
        let state = absence.unwrap_or(if self.has_scanned { SourceState::Ready } else { SourceState::Scanning });
        self.announce(News { observation: step.observation, paths: step.paths, status: None }, state, progress);
        progress.is_some()
    }

    /// Events are only hints, so even a watched source is looked at now and then. Returns whether all of it is due.
    fn plan(&mut self, now: Instant, present: bool) -> bool {
        let is_tick = now >= self.next_tick;
        if is_tick {
            (self.next_tick, self.ticks) = (now + TICK, self.ticks + 1);
        }
        let Some(watch) = &mut self.watch else { return false };
        let newly_watched = (is_tick || watch.is_outdated()) && watch.cover(&self.signals.pulse);
        if is_tick && (self.polling().is_some() || self.ticks.is_multiple_of(TICKS_BETWEEN_CHECKS)) {
            self.scanner.look_at_running();
        }
        let came_or_went = present == matches!(self.state, SourceState::Missing | SourceState::Unreachable);
        let hints_lost = self.signals.hints_lost.swap(false, Ordering::Relaxed);
        let is_due = newly_watched || came_or_went || hints_lost || now >= self.next_full_look;
        if is_due {
            self.scanner.look_at_everything();
        }
        is_due
    }

    /// A polled source gets about half a percent of the time, however large or slow it is.
    fn full_interval(&self, last_took: Duration) -> Duration {
        if self.polling().is_some() {
            (last_took.min(SCAN_SLICE * 5) * 200).clamp(TICK, MAX_FULL_INTERVAL)
        } else {
            WATCHED_FULL_INTERVAL
        }
    }

    fn polling(&self) -> Option<String> {
        let mounted = || (self.options.kind == FeedKind::Mounted).then(|| "a mount may send no events".to_owned());
        self.watch.as_ref().and_then(|watch| watch.fault.clone().or_else(mounted))
    }

    fn announce(&mut self, news: News, state: SourceState, progress: Option<ScanProgress>) {
        if state != self.state || progress.is_some() || news.observation != Observation::default() {
            self.state = state;
            (self.tell)(News { status: Some((state, progress)), ..news });
        }
    }

    /// Whether there was anything to save.
    fn save(&mut self) -> bool {
        if self.signals.cache_lost.swap(false, Ordering::Relaxed) {
            (self.scanner.has_learned, self.next_save) = (true, Instant::now());
        }
        if !self.scanner.has_learned || !self.options.writes_cache || self.scanner.memory().is_none() {
            return false;
        }
        // Held until the file is written, so that none with a card's text can appear after the card is forgotten.
        let forgotten = self.options.forgotten.read().unwrap_or_else(PoisonError::into_inner);
        if let Some(work) = forgotten.on(&self.options.name) {
            self.scanner.forget(work);
        }
        let Some(learned) = self.scanner.memory() else { return false };
        self.cache.save(learned);
        (self.scanner.has_learned, self.next_save) = (false, Instant::now() + CACHE_INTERVAL);
        true
    }

    fn report(&self) -> Report {
        let of_files = self.scanner.problems().into_iter().map(|problem| Problem {
            kind: problem.kind.name().to_owned(),
            name: problem.name,
            count: problem.count,
            example: self.options.dir.join(problem.example).display().to_string(),
        });
        let of_hooks = self.hooks.iter().filter_map(HookFeed::problem);
        let problems = of_files.chain(of_hooks).chain(self.surveyor.iter().flat_map(Surveyor::problems)).collect();
        Report { counts: self.scanner.counts(), polling: self.polling(), problems }
    }
}
