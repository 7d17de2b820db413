//! Decides when to index what. Each machine has a lane of its own, so a hung mount holds up no other.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use tokio::sync::broadcast::error::{RecvError, TryRecvError};
use tokio::sync::{broadcast, mpsc, oneshot};
use tokio::time::Instant;

use super::wanted::Touched;
use crate::api::wire::search::{IndexRequest, IndexStatus};
use crate::api::wire::{ScanProgress, SourceState};
use crate::board::Change;
use crate::engine::followers::Follower;
use crate::engine::{Engine, Event, Handle, aside};
use crate::error::{Error, Result};
use crate::host::memory;
use crate::search::{Backlog, Index, Pace};

/// Sessions that write all the time are indexed this often.
const ROUND_INTERVAL: Duration = Duration::from_millis(400);
const RETRY_INTERVAL: Duration = Duration::from_secs(15);
/// After this long without a search or a round, their memory is given back.
const REST_AFTER: Duration = Duration::from_secs(10);

pub enum Message {
    Asked { request: Option<IndexRequest>, reply: oneshot::Sender<Result<IndexStatus>> },
    Used,
    Planned { machine: String, progress: Option<(u64, u64)> },
    Worked { machine: String, outcome: Result<Backlog> },
    Tidied(Result<()>),
}

struct Lane {
    touched: Touched,
    /// `None` while a round runs.
    backlog: Option<Backlog>,
    state: SourceState,
    progress: Option<(u64, u64)>,
    is_wanted_back: Arc<AtomicBool>,
    next_round: Instant,
    /// Someone waits for the next round that is planned, and then for that to leave nothing behind.
    is_awaited: bool,
    has_caught_up: bool,
}

impl Lane {
    fn new() -> Self {
        Self {
            touched: Touched { everything: true, ..Touched::default() },
            backlog: Some(Backlog::default()),
            state: SourceState::Scanning,
            progress: None,
            is_wanted_back: Arc::default(),
            next_round: Instant::now(),
            is_awaited: true,
            has_caught_up: false,
        }
    }

    /// The board's own first scan goes first.
    fn next_due(&self) -> Option<Instant> {
        let backlog =
            self.backlog.as_ref().filter(|_| matches!(self.state, SourceState::Ready | SourceState::Missing))?;
        (self.is_awaited || !self.touched.is_empty() || !backlog.is_empty()).then_some(self.next_round)
    }
}

struct Upkeep {
    handle: Handle,
    follower: Arc<Follower>,
    changes: broadcast::Receiver<Arc<Change>>,
    serves: bool,
    index: Option<Arc<Index>>,
    lanes: BTreeMap<String, Lane>,
    is_tidying: bool,
    /// With when to try again.
    fault: Option<(Error, Instant)>,
    rest_at: Option<Instant>,
    progress_told: Option<ScanProgress>,
}

pub async fn run(handle: Handle, mut inbox: mpsc::UnboundedReceiver<Message>) -> Result<()> {
    let changes = handle.changes.subscribe();
    let look =
        |engine: &Engine| (engine.sources.new_follower(), engine.options.serves, engine.reconfigured.subscribe());
    let (follower, serves, mut reconfigured) = handle.read(look).await?;
    let mut upkeep = Upkeep {
        handle,
        follower,
        changes,
        serves,
        index: None,
        lanes: BTreeMap::new(),
        is_tidying: false,
        fault: None,
        rest_at: None,
        progress_told: None,
    };
    let mut reply: Option<oneshot::Sender<_>> = None;
    loop {
        upkeep.advance().await?;
        reply.take().map(|reply| reply.send(upkeep.status()));
        let alarm = upkeep.alarm();
        tokio::select! {
            Some(message) = inbox.recv() => reply = upkeep.take(message).await,
            change = upkeep.changes.recv() => match change {
                Err(RecvError::Closed) => return Ok(()),
                change => upkeep.note(change.ok()),
            },
            () = upkeep.follower.wait() => {}
            Ok(()) = reconfigured.changed() => {}
            () = tokio::time::sleep_until(alarm.unwrap_or_else(Instant::now)), if alarm.is_some() => {}
        }
    }
}

impl Upkeep {
    fn alarm(&self) -> Option<Instant> {
        match &self.fault {
            Some((_, retry)) => Some(*retry),
            None => self.lanes.values().filter_map(Lane::next_due).chain(self.rest_at).min(),
        }
    }

    /// Returns whoever waits for the status.
    async fn take(&mut self, message: Message) -> Option<oneshot::Sender<Result<IndexStatus>>> {
        self.rest_at = Some(Instant::now() + REST_AFTER);
        match message {
            Message::Asked { request: None, reply } => return Some(reply),
            Message::Asked { request: Some(request), reply } => {
                self.recover().await;
                if let Ok(index) = self.handle.index().await {
                    if request.rebuild { index.clear() } else { index.discard_damaged() }
                }
                self.lanes.values_mut().for_each(|lane| (lane.is_awaited, lane.next_round) = (true, Instant::now()));
                return Some(reply);
            }
            Message::Used => {}
            Message::Planned { machine, progress } => self.lanes.get_mut(&machine)?.progress = progress,
            Message::Worked { machine, outcome } => {
                let backlog = self.unless_failed(outcome).await;
                let lane = self.lanes.get_mut(&machine)?;
                lane.progress = backlog.as_ref().and_then(Backlog::progress);
                lane.has_caught_up = backlog.as_ref().is_some_and(Backlog::is_empty);
                if !lane.has_caught_up {
                    lane.next_round = Instant::now();
                }
                lane.backlog = Some(backlog.unwrap_or_default());
            }
            Message::Tidied(outcome) => {
                self.is_tidying = false;
                self.unless_failed(outcome).await;
            }
        }
        None
    }

    /// `None` stands for changes that were missed.
    fn note(&mut self, change: Option<Arc<Change>>) {
        let Some(change) = change.filter(|change| change.removed.is_empty()) else { return self.touch_everything() };
        for card in &change.cards {
            self.lanes.get_mut(&card.machine).map(|lane| lane.touched.cards.insert(card.id.clone()));
        }
    }

    fn touch_everything(&mut self) {
        self.lanes.values_mut().for_each(|lane| lane.touched.everything = true);
    }

    async fn unless_failed<T>(&mut self, outcome: Result<T>) -> Option<T> {
        let error = match outcome {
            Ok(value) => return Some(value),
            Err(error) => Error { message: format!("Search may miss the newest work. {error}"), ..error },
        };
        self.handle.warn("search", vec![error.clone().into()]).await;
        self.fault = Some((error, Instant::now() + RETRY_INTERVAL));
        self.touch_everything();
        None
    }

    async fn recover(&mut self) {
        if self.fault.take().is_some() {
            self.handle.warn("search", Vec::new()).await;
        }
    }

    async fn advance(&mut self) -> Result<()> {
        self.gather().await?;
        if self.fault.as_ref().is_some_and(|(_, retry)| *retry <= Instant::now()) {
            self.recover().await;
        }
        if self.fault.is_none() && self.index.is_none() {
            self.index = self.unless_failed(self.handle.index().await).await;
        }
        if let Some(index) = self.index.clone().filter(|_| self.fault.is_none()) {
            self.start_work(&index).await?;
        }
        let progress = self.progress();
        if std::mem::replace(&mut self.progress_told, progress) != progress {
            _ = self.handle.events.send(Event::Indexing(progress)).await;
        }
        Ok(())
    }

    /// Takes in all that the board has done so far.
    async fn gather(&mut self) -> Result<()> {
        let look =
            |engine: &Engine| engine.sources.statuses().map(|source| (source.name.clone(), source.state)).collect();
        let states: BTreeMap<String, SourceState> = self.handle.read(look).await?;
        self.lanes.retain(|machine, lane| states.contains_key(machine) || lane.backlog.is_none());
        for (machine, state) in states {
            self.lanes.entry(machine).or_insert_with(Lane::new).state = state;
        }
        for (machine, session) in self.follower.take() {
            self.lanes.get_mut(&machine).map(|lane| lane.touched.sessions.insert(session));
        }
        loop {
            match self.changes.try_recv() {
                Err(TryRecvError::Empty | TryRecvError::Closed) => return Ok(()),
                change => self.note(change.ok()),
            }
        }
    }

    async fn start_work(&mut self, index: &Arc<Index>) -> Result<()> {
        if index.take_loss() {
            self.touch_everything();
            self.lanes.values_mut().for_each(|lane| lane.is_awaited = true);
        }
        let machines: Vec<String> = self.lanes.keys().cloned().collect();
        for (machine, lane) in &mut self.lanes {
            if lane.next_due().is_some_and(|due| due <= Instant::now()) {
                start_round(&self.handle, index, machine, lane, &machines).await?;
            }
            lane.is_wanted_back.store(!lane.touched.is_empty(), Ordering::Relaxed);
        }
        let is_calm = self.lanes.values().all(|lane| lane.progress.is_none()) && !self.is_tidying;
        if is_calm && index.is_untidy() {
            self.is_tidying = true;
            let (index, upkeep) = (index.clone(), self.handle.upkeep().clone());
            let tidy = aside(move || index.tidy().map_err(|cause| Error::file("write", index.dir(), cause)));
            tokio::spawn(async move { upkeep.send(Message::Tidied(tidy.await)) });
        }
        if self.rest_at.take_if(|at| *at <= Instant::now()).is_some() {
            index.rest();
            memory::return_free_pages();
        }
        Ok(())
    }

    fn progress(&self) -> Option<ScanProgress> {
        let of_lanes =
            self.lanes.values().filter(|lane| lane.state != SourceState::Unreachable).filter_map(|lane| lane.progress);
        let (bytes_read, bytes_total) = of_lanes.reduce(|a, b| (a.0 + b.0, a.1 + b.1))?;
        Some(ScanProgress { bytes_read, bytes_total })
    }

    fn status(&self) -> Result<IndexStatus> {
        if let Some((error, _)) = &self.fault {
            return Err(error.clone());
        }
        let is_ready = |lane: &Lane| lane.state == SourceState::Unreachable || (lane.has_caught_up && !lane.is_awaited);
        // A command would otherwise leave before any merge was done.
        let ready = self.lanes.values().all(is_ready) && (self.serves || !self.is_tidying);
        let (sessions, bytes_indexed, bytes_on_disk) =
            self.index.as_ref().map(|index| index.size()).unwrap_or_default();
        Ok(IndexStatus { ready, progress: self.progress(), sessions, bytes_indexed, bytes_on_disk })
    }
}

async fn start_round(
    handle: &Handle,
    index: &Arc<Index>,
    machine: &str,
    lane: &mut Lane,
    machines: &[String],
) -> Result<()> {
    let (touched, name) = (std::mem::take(&mut lane.touched), machine.to_owned());
    let look =
        move |engine: &Engine| (touched.everything && engine.state.has_read(&name), touched.wanted(engine, &name));
    let (is_everything, wanted) = handle.read(look).await?;
    let mut backlog = lane.backlog.take().unwrap_or_default();
    lane.has_caught_up &= !std::mem::take(&mut lane.is_awaited);
    lane.next_round = Instant::now() + ROUND_INTERVAL;

    let (index, upkeep, is_wanted_back) = (index.clone(), handle.upkeep().clone(), lane.is_wanted_back.clone());
    let (machine, machines) = (machine.to_owned(), machines.to_owned());
    let (name, reports) = (machine.clone(), upkeep.clone());
    let round = aside(move || {
        index.keep_machines(&machines);
        backlog.plan(&index, wanted, is_everything.then_some(name.as_str()));
        _ = reports.send(Message::Planned { machine: name, progress: backlog.progress() });
        if !backlog.is_empty() {
            let pace = Pace { is_wanted_back: &is_wanted_back, yield_to_others: crate::host::process::yield_to_others };
            backlog.work(&index, &pace).map_err(|cause| Error::file("write", index.dir(), cause))?;
        }
        Ok(backlog)
    });
    tokio::spawn(async move { upkeep.send(Message::Worked { machine, outcome: round.await }) });
    Ok(())
}
