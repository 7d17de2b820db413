//! A replica's copy of the machines and of the cards outside the archive. It reads what is newer than it has.

use std::collections::HashMap;
use std::sync::{Arc, PoisonError, RwLock, RwLockReadGuard, RwLockWriteGuard};
use std::time::{Duration, Instant};

use futures_util::TryStreamExt;
use sqlx::Row;
use tokio::sync::{Mutex, broadcast, watch};

use super::entry::{Entry, Stored, select_cards};
use crate::api::LiveFrame;
use crate::api::wire::{BoardStatus, LiveMessage, SourceState, SourceStatus, Warning};
use crate::board::team::HUB;
use crate::board::text::one_line;
use crate::board::{CardId, Column};
use crate::error::{Error, ErrorKind, Result};
use crate::hub::database::unless_silent;
use crate::hub::machines::Machine;
use crate::hub::{Hub, Shared};

/// Five heartbeats.
const QUIET_LIMIT: Duration = Duration::from_secs(10);
/// How long a lost notice can delay a change.
const POLL: Duration = Duration::from_secs(1);
const SIGN_OF_LIFE: Duration = Duration::from_secs(15);
/// Well within the time for which removals are kept.
const LONGEST_GAP: Duration = Duration::from_mins(10);
/// A viewer that is this many changes behind gets a fresh snapshot instead.
const VIEWER_BACKLOG: usize = 256;
const CARDS_AT_ONCE: usize = 200;
/// Of cards that were in the archive already, viewers hear only while they are few.
const ARCHIVED_NEWS: usize = 20;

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
    doubts_archived: bool,
    /// Of the last read.
    fault: Option<Error>,
}

pub struct Mirror {
    board: RwLock<Board>,
    /// How the last heartbeat went, and when it ended.
    last_write: watch::Sender<(Result<()>, Instant)>,
    /// The version that has been read, and when. `None` until everything has been read anew.
    cursor: Mutex<Option<(i64, Instant)>>,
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

    fn take_machines(&self, machines: Vec<Machine>) {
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

    fn take_cards(&self, cards: Vec<Stored>, mut removals: Vec<(CardId, i64)>) {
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

impl Hub {
    /// Afterwards the mirror has all that was committed before the call.
    pub async fn catch_up(&self) -> Result<()> {
        let mut cursor = self.mirror.cursor.lock().await;
        let outcome = unless_silent(
            self.read_news(cursor.filter(|(_, at)| at.elapsed() < LONGEST_GAP).map(|(version, _)| version)),
        )
        .await;
        // A database that went away may come back from a backup, with other rows under the same versions.
        *cursor = outcome.as_ref().ok().map(|version| (*version, Instant::now()));
        self.mirror.board_mut().fault = outcome.as_ref().err().cloned();
        outcome.map(drop)
    }

    async fn read_news(&self, known: Option<i64>) -> Result<i64> {
        let (mirror, mut database) = (&self.mirror, self.database.pool.acquire().await?);
        let (version, access): (i64, i64) =
            sqlx::query_as("SELECT version, access FROM clock").fetch_one(&mut *database).await?;
        mirror.access.send_if_modified(|known| std::mem::replace(known, access) != access);
        let known = known.filter(|known| *known <= version);
        if known == Some(version) {
            return Ok(version);
        }
        let machines = sqlx::query("SELECT * FROM machines WHERE version > $1").bind(known.unwrap_or(-1));
        let machines = machines.try_map(Machine::read).fetch_all(&mut *database).await?;
        let Some(known) = known else {
            let machines = machines.into_iter().map(|machine| (machine.id.clone(), Arc::new(machine))).collect();
            let mut board =
                Board { machines, doubts_archived: true, archived: mirror.board().archived, ..Board::default() };
            let mut rows =
                sqlx::query(concat!(select_cards!(), "WHERE column_name <> 'archive'")).fetch(&mut *database);
            while let Some(row) = rows.try_next().await? {
                board.cards.extend(board.entry(Stored::read(&row)?).map(|entry| (entry.id().clone(), entry)));
            }
            *mirror.board_mut() = board;
            _ = mirror.news.send(News::Reloaded);
            mirror.machines_changed.send_replace(());
            return Ok(version);
        };
        mirror.take_machines(machines);
        let removals = sqlx::query_as("SELECT card_id, version FROM removals WHERE version > $1").bind(known);
        let removals: Vec<(String, i64)> = removals.fetch_all(&mut *database).await?;
        mirror.take_cards(Vec::new(), removals.into_iter().map(|(id, version)| (id.into(), version)).collect());

        let mut rows = sqlx::query(concat!(select_cards!(), "WHERE version > $1")).bind(known).fetch(&mut *database);
        let (mut cards, mut archived) = (Vec::new(), 0);
        while let Some(row) = rows.try_next().await? {
            let id = CardId::from(row.try_get::<String, _>("id")?);
            if row.try_get::<String, _>("column_name")? == "archive" && !mirror.board().cards.contains_key(&id) {
                archived += 1;
                if archived > ARCHIVED_NEWS {
                    continue;
                }
            }
            cards.push(Stored::read(&row)?);
            if cards.len() == CARDS_AT_ONCE {
                mirror.take_cards(std::mem::take(&mut cards), Vec::new());
            }
        }
        mirror.take_cards(cards, Vec::new());
        Ok(version)
    }

    pub async fn status(&self) -> BoardStatus {
        if std::mem::take(&mut self.mirror.board_mut().doubts_archived) {
            let count = sqlx::query_scalar::<_, i64>("SELECT count(*) FROM cards WHERE column_name = 'archive'");
            if let Ok(Ok(count)) = tokio::time::timeout(QUIET_LIMIT, count.fetch_one(&self.database.pool)).await {
                self.mirror.board_mut().archived = count as usize;
            }
        }
        let stale = |fault: Error| Warning { message: fault.message, hint: "The cards may be out of date.".to_owned() };
        let warnings = self.mirror.fault().map(stale).into_iter().collect();
        BoardStatus { warnings, ..self.mirror.board().status() }
    }
}

pub async fn follow(hub: Shared) {
    let cards = async {
        loop {
            _ = tokio::time::timeout(POLL, hub.database.changed.notified()).await;
            _ = hub.catch_up().await;
        }
    };
    let status = async {
        let mut sent: Option<(BoardStatus, Instant)> = None;
        loop {
            tokio::time::sleep(POLL).await;
            let status = hub.status().await;
            if !sent.as_ref().is_some_and(|(sent, at)| *sent == status && at.elapsed() < SIGN_OF_LIFE) {
                _ = hub.mirror.news.send(News::Status((&LiveMessage::Status { status: status.clone() }).into()));
                sent = Some((status, Instant::now()));
            }
        }
    };
    tokio::join!(cards, status);
}
