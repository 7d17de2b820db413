//! Keeps each project's issues in Backlog.

mod fetch;
mod plan;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;
use std::time::Duration;

use tokio::sync::broadcast::Receiver;
use tokio::sync::broadcast::error::RecvError;
use tokio::sync::{Mutex, Notify, watch};
use tokio::time::{Instant, sleep, sleep_until};

use self::fetch::Outcome;
use super::gateway::{self, Asker};
use crate::api::wire::Warning;
use crate::board::github::{IssueNews, IssueWish, Repo};
use crate::board::{Action, Change};
use crate::engine::{Handle, now};
use crate::error::Result;

const INTERVAL: Duration = Duration::from_mins(5);
/// New projects often come several at a time.
const GATHERING: Duration = Duration::from_secs(1);

#[derive(Default)]
pub struct Searches {
    /// Held for a whole round, so that an older answer never overtakes a newer one.
    memory: Mutex<Memory>,
    /// Polling gives way to a person, since it may wait long for its share of the quota.
    asked_now: Notify,
    problems: watch::Sender<Vec<(String, Warning)>>,
}

#[derive(Default)]
struct Memory {
    /// What each repository was last asked for, and what went wrong then.
    asked: BTreeMap<Repo, (Option<IssueWish>, Option<Warning>)>,
    renames: BTreeMap<Repo, Repo>,
}

#[derive(Clone, Copy, PartialEq)]
enum Reach {
    Everything,
    /// Only the searches that are new or have changed.
    Changes,
}

pub async fn attend(handle: &Handle) {
    // It fails only when the engine has stopped.
    _ = keep_up(handle).await;
}

/// Asks about every repository now.
pub async fn refresh(handle: &Handle) {
    // In this order, so that this round is first in line when polling lets go.
    let interrupt = async { handle.issues.asked_now.notify_waiters() };
    _ = tokio::join!(biased; round(handle, Asker::Person, Reach::Everything), interrupt);
}

/// Those of the last round, each under its repository or its project's folder.
pub fn problems(handle: &Handle) -> Vec<(String, Warning)> {
    handle.issues.problems.borrow().clone()
}

async fn keep_up(handle: &Handle) -> Result<()> {
    let mut configs = handle.read(|engine| engine.reconfigured.subscribe()).await?;
    let (mut changes, mut due) = (handle.changes.subscribe(), Instant::now());
    loop {
        let reach = if due <= Instant::now() { Reach::Everything } else { Reach::Changes };
        let considered = tokio::select! {
            considered = round(handle, Asker::Background, reach) => Some(considered?),
            () = handle.issues.asked_now.notified() => None,
        };
        if reach == Reach::Everything {
            due = Instant::now() + INTERVAL;
        }
        let Some(considered) = considered else { continue };
        tokio::select! {
            () = sleep_until(due) => {}
            _ = configs.changed() => {}
            () = new_project(&mut changes, considered) => sleep(GATHERING).await,
        }
        // The round looks at all cards, so what has piled up is of no use.
        changes = changes.resubscribe();
    }
}

async fn new_project(changes: &mut Receiver<Arc<Change>>, considered: Option<BTreeSet<String>>) {
    let Some(considered) = considered else { return std::future::pending().await };
    loop {
        let (change, now) = (changes.recv().await, now());
        let is_new = |card| plan::project_of(card, now).is_some_and(|project| !considered.contains(project));
        match &change {
            Ok(change) if !change.cards.iter().any(|card| is_new(card)) => {}
            Ok(_) | Err(RecvError::Lagged(_) | RecvError::Closed) => return,
        }
    }
}

/// Gives the projects that it thought of, or `None` if GitHub is not to be asked at all.
async fn round(handle: &Handle, asker: Asker, reach: Reach) -> Result<Option<BTreeSet<String>>> {
    let mut memory = handle.issues.memory.lock().await;
    if gateway::check_switch(handle).await.is_err() {
        *memory = Memory::default();
        handle.issues.problems.send_replace(Vec::new());
        return Ok(None);
    }
    handle.wait_for_local_scan().await?;
    if reach == Reach::Everything {
        memory.asked.clear();
    }
    let mut plan = plan::make(handle, asker, &memory.renames).await?;
    if memory.carry_out(handle, asker, &plan).await? {
        plan = plan::make(handle, asker, &memory.renames).await?;
        memory.carry_out(handle, asker, &plan).await?;
    }
    memory.asked.retain(|repo, _| plan.errands.contains_key(repo));
    let of_repos = memory.asked.iter().filter_map(|(repo, (_, problem))| Some((repo.to_string(), problem.clone()?)));
    handle.issues.problems.send_replace(of_repos.chain(plan.problems).collect());
    let searched = plan.errands.into_iter().filter_map(|(repo, errand)| errand.wish.map(|_| repo)).collect();
    handle.act(Action::IssuesSeen(IssueNews::SwitchedOff { projects: plan.switched_off, searched })).await?;
    Ok(Some(plan.considered))
}

impl Memory {
    /// Says whether a repository turned out to have another name, which changes the plan.
    async fn carry_out(&mut self, handle: &Handle, asker: Asker, plan: &plan::Plan) -> Result<bool> {
        let mut has_renamed = false;
        for (repo, errand) in &plan.errands {
            if self.asked.get(repo).is_some_and(|(wish, _)| *wish == errand.wish) {
                continue;
            }
            match fetch::fetch(handle, asker, repo, errand).await {
                Outcome::Listed(listing, problem) => {
                    handle.act(Action::IssuesSeen(IssueNews::Listed(listing))).await?;
                    self.asked.insert(repo.clone(), (errand.wish.clone(), problem));
                }
                Outcome::Renamed(name) => {
                    self.renames.values_mut().filter(|old| *old == repo).for_each(|old| old.clone_from(&name));
                    self.renames.remove(&name);
                    self.renames.insert(repo.clone(), name.clone());
                    self.asked.remove(&name);
                    has_renamed = true;
                }
            }
        }
        Ok(has_renamed)
    }
}
