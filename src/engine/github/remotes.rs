//! Where on GitHub a folder's work goes.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant, SystemTime};

use super::gateway::{self, Asker};
use super::locked;
use crate::board::github::Repo;
use crate::board::{Card, is_trunk};
use crate::engine::{Engine, Handle, aside};
use crate::error::{Error, ErrorKind, Result};
use crate::host::git::{Pushes, Remotes, Repository};
use crate::host::github::Address;

/// A push, or a change to the repository's own config, shows at once. This is for the person's global one, and for logins.
const KEPT: Duration = Duration::from_mins(10);
const KEPT_WITHOUT_GITHUB: Duration = Duration::from_mins(2);
/// Every project is asked about for its issues, also on a board where nothing happens.
const KEPT_FOR_ISSUES: Duration = Duration::from_hours(6);

/// Where a branch is pushed to, and where its pull request is opened. In a fork's clone these differ.
#[derive(Debug, Clone, PartialEq)]
pub struct Destination {
    pub base: Repo,
    /// The name of the remote that is `base`, if there is one.
    pub base_remote: Option<String>,
    pub head: Repo,
    pub push_remote: String,
    /// The branch's name on that remote.
    pub head_branch: String,
}

/// A repository on this machine, with those of its remotes that are on a host which gh is logged in to.
#[derive(Debug)]
pub struct Checkout {
    config: Remotes,
    pushes: Pushes,
    base: Repo,
    /// By name, where each fetches from and where it pushes to.
    remotes: BTreeMap<String, (Repo, Repo)>,
}

pub struct Known {
    at: Instant,
    changed_at: Option<SystemTime>,
    checkout: Result<Arc<Checkout>>,
}

pub type Cache = BTreeMap<PathBuf, Known>;

/// The repository that a project's issues and pull requests are in.
pub async fn base_of(handle: &Handle, asker: Asker, dir: &Path) -> Result<Repo> {
    let kept = |known: &Known| match &known.checkout {
        Err(error) if error.kind == ErrorKind::Unavailable => KEPT,
        _ => KEPT_FOR_ISSUES,
    };
    Ok(checkout_within(handle, asker, dir, kept).await?.base.clone())
}

pub async fn destination_of(handle: &Handle, dir: &Path, branch: &str) -> Result<Destination> {
    let name = branch.to_owned();
    let look = move |engine: &Engine| {
        let cards = engine.state.cards().filter(|card| card.links.branch.as_ref() == Some(&name));
        cards.flat_map(|card| open_heads(card)).collect::<Vec<_>>()
    };
    Ok(checkout(handle, Asker::Person, dir).await?.destination(branch, &handle.read(look).await?))
}

pub fn open_heads(card: &Card) -> impl Iterator<Item = String> {
    card.links.pull_requests.iter().filter_map(|pr| Some(pr.open_standing()?.head_branch.clone()))
}

/// Fails with `NotFound` if the folder is no repository, or has no remote at all.
pub async fn checkout(handle: &Handle, asker: Asker, dir: &Path) -> Result<Arc<Checkout>> {
    checkout_within(handle, asker, dir, |known| if known.checkout.is_ok() { KEPT } else { KEPT_WITHOUT_GITHUB }).await
}

async fn checkout_within(
    handle: &Handle,
    asker: Asker,
    dir: &Path,
    kept: fn(&Known) -> Duration,
) -> Result<Arc<Checkout>> {
    gateway::check_switch(handle).await?;
    let folder = dir.to_owned();
    let (repository, changed_at) = aside(move || {
        let missing =
            || Error::new(ErrorKind::NotFound, format!("{} is not a git repository", folder.display()), ADD_ONE);
        Repository::named(&folder).map(|found| (found.clone(), found.remotes_changed_at())).ok_or_else(missing)
    })
    .await?;
    let is_fresh = |known: &&Known| {
        asker == Asker::Background && known.changed_at == changed_at && known.at.elapsed() < kept(known)
    };
    if let Some(known) = locked(&handle.github.checkouts).get(&repository.root).filter(is_fresh) {
        return known.checkout.clone();
    }
    let checkout = read(handle, asker, &repository).await.map(Arc::new);
    let known = Known { at: Instant::now(), changed_at, checkout: checkout.clone() };
    locked(&handle.github.checkouts).insert(repository.root, known);
    checkout
}

const ADD_ONE: &str = "Add one that is, with `git remote add`.";

async fn read(handle: &Handle, asker: Asker, repository: &Repository) -> Result<Checkout> {
    let config = repository.remotes().await?;
    let (mut remotes, mut hosts) = (BTreeMap::new(), BTreeSet::new());
    for name in config.names() {
        let Some(fetch) = on_github(handle, asker, config.addresses(name, false), &mut hosts).await? else { continue };
        let push = on_github(handle, asker, config.addresses(name, true), &mut hosts).await?;
        remotes.insert(name.to_owned(), (fetch.clone(), push.unwrap_or(fetch)));
    }
    let base = config.names_by_preference().into_iter().find_map(|name| {
        let (repo, _) = remotes.get(name)?;
        match config.setting(&format!("remote.{name}.gh-resolved")) {
            None | Some("base") => Some(repo.clone()),
            Some(other) => Repo::new(repo.host(), other),
        }
    });
    match base {
        Some(base) => Ok(Checkout { config, pushes: repository.pushes().await.unwrap_or_default(), base, remotes }),
        None if hosts.contains("github.com") => Err(gateway::logged_out("github.com")),
        None => {
            let kind = if config.names().next().is_some() { ErrorKind::Conflict } else { ErrorKind::NotFound };
            let hint = hosts.first().map_or_else(
                || ADD_ONE.to_owned(),
                |host| format!("If {host} is a GitHub Enterprise server, run `gh auth login --hostname {host}`."),
            );
            Err(Error::new(kind, format!("No remote of {} is on GitHub", repository.root.display()), hint))
        }
    }
}

/// `passed` gains the hosts that gh has no login for.
async fn on_github(
    handle: &Handle,
    asker: Asker,
    urls: impl Iterator<Item = &str>,
    passed: &mut BTreeSet<String>,
) -> Result<Option<Repo>> {
    let mut addresses: Vec<_> = urls.filter_map(Address::parse).collect();
    addresses.dedup();
    for address in addresses {
        let mut repo = address.repo.clone();
        if passed.contains(repo.host()) && !address.is_ssh {
            continue;
        }
        if gateway::has_login(handle, asker, repo.host()).await? {
            return Ok(Some(repo));
        }
        if address.is_ssh
            && let Some(real) = address.unaliased().await.filter(|real| *real != repo)
        {
            if gateway::has_login(handle, asker, real.host()).await? {
                return Ok(Some(real));
            }
            repo = real;
        }
        passed.insert(repo.host().to_owned());
    }
    Ok(None)
}

impl Checkout {
    pub fn base(&self) -> &Repo {
        &self.base
    }

    /// All that a branch of this clone may have been pushed to.
    pub fn heads(&self) -> BTreeSet<Repo> {
        self.remotes.values().flat_map(|(fetch, push)| [fetch.clone(), push.clone()]).collect()
    }

    /// The remotes and the branches there that work on this branch was pushed to, newest first.
    pub fn pushed_as(&self, branch: &str) -> impl Iterator<Item = (&str, &str)> {
        let split = |target| {
            self.remotes
                .keys()
                .find_map(|remote| Some((remote.as_str(), str::strip_prefix(target, remote)?.strip_prefix('/')?)))
        };
        self.pushes.of(branch).filter_map(split).filter(|(_, name)| !is_trunk(name))
    }

    pub fn has_pushed(&self, branch: &str) -> bool {
        self.remotes.keys().any(|remote| self.pushes.has_pushed_to(remote, branch))
    }

    /// `open_heads` are the branches that the card's open pull requests come from.
    pub fn destination(&self, branch: &str, open_heads: &[String]) -> Destination {
        let pushes_upstream = matches!(self.config.setting("push.default"), Some("upstream" | "tracking"));
        let follows = self.config.upstream(branch);
        // A branch follows what it began from, and a push to `staging` is a deployment. Neither is its home.
        let has_pull_request = |(_, name): &(&str, &str)| open_heads.iter().any(|head| head == name);
        let upstream = (follows.filter(|(_, name)| *name == branch || (pushes_upstream && !is_trunk(name))))
            .or_else(|| self.pushed_as(branch).find(has_pull_request))
            .or_else(|| self.pushed_as(branch).find(|pushed| pushed.1 == branch || Some(*pushed) == follows));
        let base_remote =
            self.remotes.iter().find(|(_, (fetch, _))| *fetch == self.base).map(|(name, _)| name.as_str());
        let pushed_to = |remote: &str| {
            let as_address = || Address::parse(remote).map(|address| address.repo);
            let repo = self.remotes.get(remote).map(|(_, push)| push.clone()).or_else(as_address)?;
            (repo.host() == self.base.host()).then(|| (remote.to_owned(), repo))
        };
        let choices =
            [self.config.push_remote(branch), upstream.map(|(remote, _)| remote), Some("origin"), base_remote];
        let mut choices = choices.into_iter().flatten().chain(self.remotes.keys().map(String::as_str));
        let (push_remote, head) =
            choices.find_map(pushed_to).unwrap_or_else(|| ("origin".to_owned(), self.base.clone()));
        let head_branch = upstream.filter(|(remote, _)| *remote == push_remote).map_or(branch, |(_, name)| name);
        Destination {
            base: self.base.clone(),
            base_remote: base_remote.map(str::to_owned),
            head,
            head_branch: head_branch.to_owned(),
            push_remote,
        }
    }
}
