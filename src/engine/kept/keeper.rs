//! The sessions that are due, and the budget. Whoever holds the keeper is the only one to change the copies.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::io;
use std::sync::Arc;
use std::time::Duration;

use tokio::sync::Notify;
use tokio::time::Instant;

use super::plan::{self, Policy, Task, Worth};
use super::worker::quietly;
use crate::api::wire::Warning;
use crate::claude::kept::{Folder, Progress, is_copy};
use crate::claude::transcript::SessionPaths;
use crate::config::LOCAL;
use crate::engine::{Handle, now};
use crate::error::Result;

pub const SUBJECT: &str = "history";
/// After this long without a row, a session's copy is packed tight.
const REST: Duration = Duration::from_secs(600);
const NEAR_DELETION: Duration = Duration::from_hours(23 * 24);
const RETRY: Duration = Duration::from_secs(30);
/// The end of a disk is left to Claude Code and the store: this much, or a fiftieth of a small one.
const DISK_RESERVE: u64 = 200_000_000;

#[derive(Default)]
pub struct Keeper {
    pub(super) policy: Policy,
    /// The budget less what is used, once that is counted.
    room: Option<i64>,
    pub(super) live: VecDeque<String>,
    /// The last goes first.
    backlog: Vec<String>,
    /// When a session is due again: once it rests, or after a failure.
    later: BTreeMap<String, Instant>,
    /// Those that the budget has no room for.
    pub(super) left_out: BTreeSet<String>,
    /// Those whose copies might make room, the least worth last. Ranked again once it may be out of date.
    spares: Option<Vec<(Worth, String)>>,
    failed: BTreeMap<String, String>,
    published: Vec<Warning>,
    /// Set during a sync. Otherwise only the copies of transcripts that will soon be deleted are checked.
    pub(super) checks_all: bool,
    /// Tells a server's watch of work that it did not queue itself.
    pub(super) wake: Arc<Notify>,
}

impl Keeper {
    pub(super) fn pending(&self) -> usize {
        self.live.len() + self.backlog.len()
    }

    /// Queues every session. Those that are active go ahead of the backlog.
    pub(super) async fn review_all(&mut self, handle: &Handle) -> Result<()> {
        let (policy, ranking) = handle.read(|engine| (plan::policy(engine), plan::ranking(engine))).await?;
        let (resting, active): (Vec<_>, Vec<_>) = ranking.into_iter().partition(|(worth, _)| is_resting(*worth));
        self.live = active.into_iter().rev().map(|(_, id)| id).collect();
        self.backlog = resting.into_iter().map(|(_, id)| id).collect();
        (self.policy, self.room, self.spares) = (policy, None, None);
        self.left_out.clear();
        self.failed.clear();
        self.wake.notify_one();
        Ok(())
    }

    pub(super) fn changed(&mut self, sessions: impl Iterator<Item = String>) {
        let fresh: BTreeSet<String> = sessions.collect();
        self.live.retain(|id| !fresh.contains(id));
        fresh.into_iter().for_each(|id| self.live.push_front(id));
        self.spares = None;
    }

    pub(super) fn room_was_made(&mut self) {
        (self.room, self.spares) = (None, None);
        self.backlog.extend(std::mem::take(&mut self.left_out));
        self.wake.notify_one();
    }

    pub(super) fn next_due(&self) -> Option<Instant> {
        self.later.values().min().copied()
    }

    pub(super) fn queue_what_is_due(&mut self) {
        let now = Instant::now();
        self.backlog.extend(self.later.extract_if(.., |_, due| *due <= now).map(|(id, _)| id));
    }

    /// Takes one session a slice further.
    pub(super) async fn step(&mut self, handle: &Handle) -> Result<()> {
        let is_live = !self.live.is_empty();
        let Some(id) = self.live.pop_front().or_else(|| self.backlog.pop()) else { return Ok(()) };
        self.later.remove(&id);
        self.left_out.remove(&id);
        self.failed.remove(&id);
        if self.pending() == 0 {
            (self.live, self.backlog) = Default::default();
        }
        let Some(task) = task(handle, &id).await? else { return Ok(()) };
        let outcome = self.carry_out(handle, &task).await?;
        self.checks_all &= self.pending() > 0;
        match outcome {
            Ok(Progress::Done) if task.is_wanted && !is_resting(task.worth) => {
                self.later.insert(id, Instant::now() + REST);
            }
            Ok(Progress::Done) => {}
            Ok(Progress::Partly) if is_live => self.live.push_back(id),
            Ok(Progress::Partly) => self.backlog.push(id),
            Ok(Progress::NoRoom) => _ = self.left_out.insert(id),
            Err(cause) => {
                // Files may have been deleted by hand, to free the disk.
                self.room = None;
                self.later.insert(id.clone(), Instant::now() + RETRY);
                self.failed.insert(id, cause.to_string());
            }
        }
        Ok(())
    }

    /// The outer error is the engine's, and the inner one the disk's.
    async fn carry_out(&mut self, handle: &Handle, task: &Task) -> Result<io::Result<Progress>> {
        if !task.is_wanted {
            return Ok(self.remove_spares(handle, task.paths.clone()).await.map(|()| Progress::Done));
        }
        let mut checks = self.checks_all || now().since(task.worth.active_at.0) > NEAR_DELETION;
        loop {
            let (paths, is_resting, checks) = (task.paths.clone(), is_resting(task.worth), std::mem::take(&mut checks));
            let copied = self.on_disk(handle, move |folder, room| {
                folder.create()?;
                if checks && folder.has_damaged_spare(&paths) {
                    folder.remove_spares(&paths, room)?;
                }
                let (progress, over_budget) = (within_disk(folder, &paths, is_resting, room)?, *room < 0);
                let has_vanished = paths.main.as_ref().is_some_and(|main| !is_copy(main) && !main.exists());
                Ok((if over_budget { Progress::NoRoom } else { progress }, has_vanished))
            });
            let (progress, has_vanished) = match copied.await {
                Ok(copied) => copied,
                Err(cause) => return Ok(Err(cause)),
            };
            if has_vanished {
                handle.read(|engine| engine.sources.list_again(LOCAL)).await?;
            }
            if progress != Progress::NoRoom {
                return Ok(Ok(progress));
            }
            match self.make_room(handle, task).await? {
                Ok(true) => {}
                outcome => return Ok(outcome.map(|_| Progress::NoRoom)),
            }
        }
    }

    /// Gives up the spare copy of one session that is worth less, or, if the budget is overdrawn, the task's own.
    /// Returns whether to try the task again.
    async fn make_room(&mut self, handle: &Handle, task: &Task) -> Result<io::Result<bool>> {
        if self.spares.is_none() {
            self.spares = Some(handle.read(plan::ranking).await?.into_iter().rev().collect());
        }
        let is_lesser = |(worth, _): &mut (Worth, String)| !worth.pinned && *worth < task.worth;
        while let Some((_, id)) = self.spares.as_mut().and_then(|spares| spares.pop_if(is_lesser)) {
            let Some(lesser) = self::task(handle, &id).await?.filter(|lesser| !lesser.worth.pinned) else { continue };
            let before = self.room;
            if let Err(cause) = self.remove_spares(handle, lesser.paths).await {
                return Ok(Err(cause));
            }
            if self.room > before {
                self.left_out.insert(id);
                return Ok(Ok(true));
            }
        }
        if self.room.is_some_and(|room| room < 0) && !task.worth.pinned {
            return Ok(self.remove_spares(handle, task.paths.clone()).await.map(|()| false));
        }
        Ok(Ok(false))
    }

    async fn remove_spares(&mut self, handle: &Handle, paths: SessionPaths) -> io::Result<()> {
        self.on_disk(handle, move |folder, room| folder.remove_spares(&paths, room)).await
    }

    async fn on_disk<T: Send + 'static>(
        &mut self,
        handle: &Handle,
        work: impl FnOnce(&Folder, &mut i64) -> io::Result<T> + Send + 'static,
    ) -> io::Result<T> {
        let (folder, known, budget) = (super::folder(&handle.places), self.room, self.policy.budget as i64);
        let counted = move || {
            let mut room = match known {
                Some(room) => room,
                None => budget - folder.inventory()?.bytes as i64,
            };
            work(&folder, &mut room).map(|outcome| (outcome, room))
        };
        let (outcome, room) = quietly(counted).await??;
        self.room = Some(room);
        Ok(outcome)
    }

    pub(super) async fn publish(&mut self, handle: &Handle) {
        let folder = handle.places.history_dir();
        let failure = self.failed.values().next().map(|cause| Warning {
            message: format!("History could not be kept in {}: {cause}", folder.display()),
            hint: "Check that folder's permissions and free space. What was kept is unharmed.".to_owned(),
        });
        let full = (!self.left_out.is_empty()).then(|| Warning {
            message: format!(
                "Kept history has used its budget of {}, so some sessions get no copy",
                self.policy.budget_text
            ),
            hint: "Raise it in the settings or with `andon history --budget SIZE`. Pinned cards come first.".to_owned(),
        });
        let warnings: Vec<Warning> = failure.into_iter().chain(full).collect();
        if warnings != self.published {
            handle.warn(SUBJECT, warnings.clone()).await;
            self.published = warnings;
        }
    }
}

async fn task(handle: &Handle, session: &str) -> Result<Option<Task>> {
    let session = session.to_owned();
    handle.read(move |engine| plan::task(engine, &session)).await
}

fn is_resting(worth: Worth) -> bool {
    now().since(worth.active_at.0) >= REST
}

/// As `Folder::update`, but the disk's free space is a limit too.
fn within_disk(folder: &Folder, paths: &SessionPaths, is_resting: bool, room: &mut i64) -> io::Result<Progress> {
    let disk = rustix::fs::statvfs(&folder.dir)?;
    let reserve = DISK_RESERVE.min(disk.f_blocks.saturating_mul(disk.f_frsize) / 50);
    let free = disk.f_bavail.saturating_mul(disk.f_frsize).saturating_sub(reserve);
    // Some file systems give no size.
    let allowed = if disk.f_blocks == 0 { *room } else { (*room).min(free.try_into().unwrap_or(i64::MAX)) };
    let (mut left, disk_is_tighter) = (allowed, allowed < *room);
    let progress = folder.update(paths, is_resting, &mut left)?;
    *room -= allowed - left;
    match progress {
        Progress::NoRoom if disk_is_tighter => {
            Err(io::Error::new(io::ErrorKind::StorageFull, "the disk is nearly full"))
        }
        progress => Ok(progress),
    }
}
