//! Sorts what the cards need to hear by the repository to ask.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use crate::board::github::{Pace, Repo, branches_to_search, pace_of_branch, pace_of_pull_request};
use crate::board::{Card, CardId, Time};
use crate::engine::github::gateway::Asker;
use crate::engine::github::locked;
use crate::engine::github::remotes::{self, Checkout};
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
    /// The one that the card is on.
    pub branch: String,
    pub only_if_newer: bool,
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
        if let Some((project, pace)) = card.links.project.as_ref().zip(pace_of_branch(card, now)) {
            by_project.entry(project).or_default().push((card, pace));
        }
    }
    for (project, cards) in by_project.into_iter().filter(|_| is_on) {
        let checkout =
            match tokio::time::timeout(PROJECT_LIMIT, remotes::checkout(handle, asker, Path::new(project))).await {
                Ok(Ok(checkout)) => checkout,
                Ok(Err(error)) if error.kind != ErrorKind::NotFound => {
                    plan.problems.insert(project.to_owned(), error);
                    continue;
                }
                _ => continue,
            };
        let parent = locked(&handle.github.schedule).parent_of(checkout.base());
        let heads = Arc::new(checkout.heads());
        for (card, pace) in cards {
            plan.add_branches(card, pace, (&checkout, &heads), parent.as_ref());
        }
    }
    Ok(plan)
}

impl Plan {
    fn add_branches(
        &mut self,
        card: &Card,
        pace: Pace,
        (checkout, heads): (&Checkout, &Arc<BTreeSet<Repo>>),
        parent: Option<&Repo>,
    ) {
        let (open_heads, current): (Vec<_>, _) = (remotes::open_heads(card).collect(), card.links.branch.clone());
        for branch in branches_to_search(card) {
            let (to, is_current) = (checkout.destination(branch, &open_heads), Some(branch) == current.as_deref());
            let heads = match heads.contains(&to.head) {
                true => heads.clone(),
                false => Arc::new(heads.iter().chain([&to.head]).cloned().collect()),
            };
            // A branch that was only looked at has brought no pull request.
            let own =
                (is_current || checkout.has_pushed(&to.head_branch)).then_some((to.head_branch.as_str(), !is_current));
            let others =
                checkout.pushed_as(branch).map(|(_, name)| (name, true)).filter(|(name, _)| *name != to.head_branch);
            for (name, only_if_newer) in own.into_iter().chain(others) {
                let (name, branch) = (name.to_owned(), current.clone().unwrap_or_default());
                let search = Search { name, card: card.id.clone(), branch, only_if_newer, heads: heads.clone() };
                // A fork's pull requests are usually in its parent, and sometimes in the fork itself.
                let repos = [(Some(&to.base), pace), (parent, pace), (Some(&to.head), pace.min(Pace::Idle))];
                for (repo, pace) in repos.into_iter().filter_map(|(repo, pace)| Some((repo?, pace))) {
                    self.repos.entry(repo.clone()).or_default().add(Item::Branch(search.clone()), pace);
                }
            }
        }
    }
}
