//! Sorts what the cards need to hear by the repository to ask.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use crate::board::github::{Pace, Repo, pace_of_branch, pace_of_pull_request};
use crate::board::{Card, CardId, Time};
use crate::engine::github::gateway::Asker;
use crate::engine::github::{locked, remotes};
use crate::engine::{Engine, Handle, now};
use crate::error::{Error, ErrorKind, Result};

/// For a project on a mount that hangs.
const PROJECT_LIMIT: Duration = Duration::from_secs(15);

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub enum Item {
    PullRequest(u64),
    Branch(Search),
}

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Search {
    /// The branch's name on GitHub.
    pub name: String,
    pub card: CardId,
    pub local_name: String,
    pub is_followed: bool,
    /// The repositories that this clone may have pushed it to.
    pub heads: Arc<BTreeSet<Repo>>,
}

#[derive(Debug, Clone, Default)]
pub struct Wants(BTreeMap<Item, Pace>);

impl Wants {
    pub fn add(&mut self, item: Item, pace: Pace) {
        self.0.entry(item).and_modify(|known| *known = pace.max(*known)).or_insert(pace);
    }

    pub fn extend(&mut self, other: Self) {
        self.0.extend(other.0);
    }

    pub fn retain(&mut self, keep: impl Fn(&Item, Pace) -> bool) {
        self.0.retain(|item, pace| keep(item, *pace));
    }

    pub fn has(&self, item: &Item) -> bool {
        self.0.contains_key(item)
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn items(&self) -> impl Iterator<Item = &Item> {
        self.0.keys()
    }

    pub fn pace(&self) -> Option<Pace> {
        self.0.values().copied().max()
    }

    pub fn numbers(&self) -> Vec<u64> {
        self.items()
            .filter_map(|item| if let Item::PullRequest(number) = item { Some(*number) } else { None })
            .collect()
    }

    pub fn searches(&self) -> impl Iterator<Item = &Search> {
        self.items().filter_map(|item| if let Item::Branch(search) = item { Some(search) } else { None })
    }
}

#[derive(Debug, Default)]
pub struct Plan {
    pub repos: BTreeMap<Repo, Wants>,
    /// By folder, the projects whose branches cannot be looked up.
    pub problems: BTreeMap<String, Error>,
}

pub fn is_wanted(card: &Card, now: Time) -> bool {
    pace_of_branch(card, now).is_some()
        || card.links.pull_requests.iter().any(|pr| pace_of_pull_request(card, pr, now).is_some())
}

pub async fn plan(handle: &Handle, asker: Asker) -> Result<Plan> {
    let (mut plan, now) = (Plan::default(), now());
    let wanted = move |engine: &Engine| {
        let is_shown = |card: &Card| !engine.state.settings().look_of(card).is_some_and(|look| look.hidden);
        let cards = engine.state.cards().filter(|card| is_wanted(card, now) && is_shown(card));
        (cards.cloned().collect::<Vec<_>>(), engine.state.settings().github_lack.is_none())
    };
    let (cards, is_on) = handle.read(wanted).await?;
    let mut by_project = BTreeMap::<&str, Vec<_>>::new();
    for card in &cards {
        for pr in &card.links.pull_requests {
            if let Some((repo, pace)) = pr.place().zip(pace_of_pull_request(card, pr, now)) {
                plan.repos.entry(repo).or_default().add(Item::PullRequest(pr.number), pace);
            }
        }
        if let (Some(project), Some(branch), Some(pace)) =
            (&card.links.project, &card.links.branch, pace_of_branch(card, now))
        {
            by_project.entry(project).or_default().push((&card.id, branch, pace));
        }
    }
    for (project, branches) in by_project.into_iter().filter(|_| is_on) {
        let checkout =
            match tokio::time::timeout(PROJECT_LIMIT, remotes::checkout(handle, asker, Path::new(project))).await {
                Ok(Ok(checkout)) => checkout,
                Ok(Err(error)) if error.kind != ErrorKind::NotFound => {
                    plan.problems.insert(project.to_owned(), error);
                    continue;
                }
                _ => continue,
            };
        let heads = Arc::new(checkout.heads());
        let parent = locked(&handle.github.schedule).parent_of(checkout.base());
        for (card, branch, pace) in branches {
            let destination = checkout.destination(branch);
            let heads = match heads.contains(&destination.head) {
                true => heads.clone(),
                false => Arc::new(heads.iter().chain([&destination.head]).cloned().collect()),
            };
            let followed = checkout.followed(branch).filter(|name| *name != destination.head_branch);
            let names =
                std::iter::once((destination.head_branch.as_str(), false)).chain(followed.map(|name| (name, true)));
            for (name, is_followed) in names {
                let search = Search {
                    name: name.to_owned(),
                    card: card.clone(),
                    local_name: branch.clone(),
                    is_followed,
                    heads: heads.clone(),
                };
                // A fork's pull requests are usually in its parent, and sometimes in the fork itself.
                let others = [Some(&destination.head), parent.as_ref()].into_iter().flatten();
                let others =
                    others.map(|repo| (repo, if Some(repo) == parent.as_ref() { pace } else { pace.min(Pace::Idle) }));
                for (repo, pace) in others.chain([(&destination.base, pace)]) {
                    plan.repos.entry(repo.clone()).or_default().add(Item::Branch(search.clone()), pace);
                }
            }
        }
    }
    Ok(plan)
}
