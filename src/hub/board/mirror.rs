//! A replica's copy of the machines and of the cards outside the archive, and the news that its viewers get.

use std::collections::HashMap;
use std::sync::{Arc, PoisonError, RwLock, RwLockReadGuard, RwLockWriteGuard};
use std::time::{Duration, Instant};

use tokio::sync::{Mutex, broadcast, watch};

use super::entry::{Entry, Stored};
use crate::api::LiveFrame;
use crate::api::wire::{BoardStatus, LiveMessage, SourceState, SourceStatus};
use crate::board::team::HUB;
use crate::board::text::one_line;
use crate::board::{CardId, Column};
use crate::error::{Error, ErrorKind, Result};
use crate::hub::machines::Machine;

/// Five heartbeats.
pub(super) const QUIET_LIMIT: Duration = Duration::from_secs(10);
/// A viewer that is this many changes behind gets a fresh snapshot instead.
const VIEWER_BACKLOG: usize = 256;

#[derive(Clone)]
pub enum News {
    Change(Arc<(Vec<Arc<Entry>>, Vec<CardId>)>),
    Status(LiveFrame),
    /// Take a new snapshot.
    Reloaded,
}

#[derive(Default)]
pub struct Board {
    pub machines: HashMap<String, Arc<Machine>>,
    pub cards: HashMap<CardId, Arc<Entry>>,
    archived: usize,
    /// `archived` must be counted again.
    doubts_archived: bool,
    /// Of the last read.
    fault: Option<Error>,
}

pub struct Mirror {
    board: RwLock<Board>,
    /// How the last heartbeat went, and when it ended.
    last_write: watch::Sender<(Result<()>, Instant)>,
    /// The version that has been read, and when. `None` until everything has been read anew.
    pub(super) cursor: Mutex<Option<(i64, Instant)>>,
    news: broadcast::Sender<News>,
    machines_changed: watch::Sender<()>,
    /// Changes when a session, a token or a role does.
    pub access: watch::Sender<i64>,
}

impl Mirror {
    pub fn note_write(&self, outcome: &Result<()>) {
        _ = self.last_write.send_replace((outcome.clone(), Instant::now()));
    }

    /// Why the cards may be out of date. A database that can only be read takes no news either.
    pub fn fault(&self) -> Option<Error> {
        let (written, at) = self.last_write.borrow().clone();
        let silence = || Error::new(ErrorKind::Unavailable, "The hub's database does not answer", "Try again.");
        self.board().fault.clone().or(written.err()).or_else(|| (at.elapsed() > QUIET_LIMIT).then(silence))
    }

    pub fn new() -> Self {
        let news = broadcast::channel(VIEWER_BACKLOG).0;
        Self {
            board: RwLock::default(),
            last_write: watch::Sender::new((Ok(()), Instant::now())),
            cursor: Mutex::default(),
            news,
            machines_changed: Default::default(),
            access: Default::default(),
        }
    }

    pub fn board(&self) -> RwLockReadGuard<'_, Board> {
        self.board.read().unwrap_or_else(PoisonError::into_inner)
    }

    fn board_mut(&self) -> RwLockWriteGuard<'_, Board> {
        self.board.write().unwrap_or_else(PoisonError::into_inner)
    }

    /// The cards now, and every change after them.
    pub fn subscribe(&self) -> (Vec<Arc<Entry>>, BoardStatus, broadcast::Receiver<News>) {
        let board = self.board();
        (board.cards.values().cloned().collect(), board.status(), self.news.subscribe())
    }

    pub fn viewers(&self) -> usize {
        self.news.receiver_count()
    }

    async fn when<T>(&self, machine: &str, look: impl Fn(Option<&Arc<Machine>>) -> Option<T>) -> T {
        let mut changes = self.machines_changed.subscribe();
        loop {
            if let Some(found) = look(self.board().machines.get(machine)) {
                return found;
            }
            _ = changes.changed().await;
        }
    }

    pub async fn when_online(&self, machine: &str) -> Arc<Machine> {
        self.when(machine, |machine| machine.filter(|machine| machine.link.is_some()).cloned()).await
    }

    pub async fn link_ended(&self, machine: &str, link: &str) {
        let is_same = |machine: &Arc<Machine>| machine.link.as_ref().is_some_and(|(_, id)| id == link);
        self.when(machine, |machine| (!machine.is_some_and(is_same)).then_some(())).await;
    }

    pub(super) fn note_read(&self, fault: Option<Error>) {
        self.board_mut().fault = fault;
    }

    /// Whether the archive must be counted. Only one caller is told, and it owes a `note_archived`.
    pub(super) fn take_doubt(&self) -> bool {
        std::mem::take(&mut self.board_mut().doubts_archived)
    }

    /// `None` if the count failed, which leaves it to the next caller.
    pub(super) fn note_archived(&self, count: Option<usize>) {
        let mut board = self.board_mut();
        board.doubts_archived |= count.is_none();
        board.archived = count.unwrap_or(board.archived);
    }

    pub(super) fn announce(&self, status: BoardStatus) {
        _ = self.news.send(News::Status((&LiveMessage::Status { status }).into()));
    }

    pub(super) fn take_all(&self, board: Board) {
        let archived = self.board().archived;
        *self.board_mut() = Board { archived, doubts_archived: true, ..board };
        _ = self.news.send(News::Reloaded);
        self.machines_changed.send_replace(());
    }

    pub(super) fn take_machines(&self, machines: Vec<Machine>) {
        let mut board = self.board_mut();
        let is_new =
            |machine: &Machine| board.machines.get(&machine.id).is_none_or(|known| known.version != machine.version);
        let changed: HashMap<_, _> =
            machines.into_iter().filter(is_new).map(|it| (it.id.clone(), Arc::new(it))).collect();
        if changed.is_empty() {
            return;
        }
        let mut shown_anew = Vec::new();
        for entry in board.cards.values_mut() {
            if let Some(machine) = changed.get(&entry.stored.machine_id) {
                *entry = Entry::new(entry.stored.clone(), Some(machine.clone()));
                shown_anew.push(entry.clone());
            }
        }
        board.machines.extend(changed);
        self.publish(shown_anew, Vec::new());
        self.machines_changed.send_replace(());
    }

    pub(super) fn take_cards(&self, cards: Vec<Stored>, mut removals: Vec<(CardId, i64)>) {
        let (mut board, mut changed) = (self.board_mut(), Vec::new());
        board.doubts_archived |= !removals.is_empty();
        removals.retain(|(id, version)| board.cards.get(id).is_none_or(|known| known.stored.version <= *version));
        removals.iter().for_each(|(id, _)| _ = board.cards.remove(id));
        for stored in cards {
            let known = board.cards.get(&stored.id).map(|known| known.stored.version);
            // A machine that has only just joined comes with the next read, and so does this card again.
            let Some(entry) = board.entry(stored).filter(|entry| known != Some(entry.stored.version)) else { continue };
            let is_archived = entry.reported().column == Column::Archive;
            board.doubts_archived |= is_archived || known.is_none();
            match is_archived {
                true => board.cards.remove(entry.id()),
                false => board.cards.insert(entry.id().clone(), entry.clone()),
            };
            changed.push(entry);
        }
        self.publish(changed, removals.into_iter().map(|(id, _)| id).collect());
    }

    /// Under the board's lock, so that a subscriber misses nothing.
    fn publish(&self, cards: Vec<Arc<Entry>>, removed: Vec<CardId>) {
        if cards.len() + removed.len() > 0 {
            _ = self.news.send(News::Change(Arc::new((cards, removed))));
        }
    }
}

impl Board {
    /// With no cards yet.
    pub(super) fn new(machines: Vec<Machine>) -> Self {
        let machines = machines.into_iter().map(|machine| (machine.id.clone(), Arc::new(machine))).collect();
        Self { machines, ..Self::default() }
    }

    pub fn entry(&self, stored: Stored) -> Option<Arc<Entry>> {
        let machine =
            if stored.machine_id == HUB { None } else { Some(self.machines.get(&stored.machine_id)?.clone()) };
        Some(Entry::new(Arc::new(stored), machine))
    }

    /// By name.
    pub fn present_machines(&self) -> Vec<Arc<Machine>> {
        let mut machines: Vec<_> = self.machines.values().filter(|machine| !machine.has_left).cloned().collect();
        machines.sort_by(|a, b| a.name.cmp(&b.name));
        machines
    }

    pub fn machine_called(&self, name: &str) -> Result<Arc<Machine>> {
        let fits =
            |machine: &Arc<Machine>| machine.id == name || machine.name.to_lowercase() == name.trim().to_lowercase();
        self.present_machines().into_iter().find(fits).ok_or_else(|| {
            let message = format!("No machine is called “{}”", one_line(name, 70));
            Error::new(ErrorKind::NotFound, message, "`andon hub status` lists them.")
        })
    }

    /// By the id of each machine, how many of its cards are in progress.
    pub fn workloads(&self) -> HashMap<&str, usize> {
        let mut counts = HashMap::new();
        for entry in self.cards.values().filter(|entry| entry.reported().column == Column::InProgress) {
            *counts.entry(entry.stored.machine_id.as_str()).or_default() += 1;
        }
        counts
    }

    pub fn status(&self) -> BoardStatus {
        let source = |machine: Arc<Machine>| SourceStatus {
            name: machine.name.clone(),
            dir: String::new(),
            mounted: machine.owner.is_none(),
            state: if machine.link.is_some() { SourceState::Ready } else { SourceState::Unreachable },
            progress: None,
            last_answer_at: machine.offline_since(),
        };
        BoardStatus {
            version: env!("CARGO_PKG_VERSION").to_owned(),
            demo: false,
            archived: self.archived,
            sources: self.present_machines().into_iter().map(source).collect(),
            warnings: Vec::new(),
            missing: Vec::new(),
            offer_hooks: false,
            announce_history: false,
            indexing: None,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_count_of_the_archive_that_fails_is_made_again() {
        let mirror = Mirror::new();
        mirror.take_all(Board::default());
        assert!(mirror.take_doubt());
        mirror.note_archived(None);
        assert!(mirror.take_doubt());
        mirror.note_archived(Some(7));
        assert_eq!((mirror.take_doubt(), mirror.board().status().archived), (false, 7));
    }
}
