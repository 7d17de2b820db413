//! Works out what would be pushed where, and refuses what must not be.

use std::path::Path;

use serde_json::json;

use super::asking;
use super::{branch, conflict, is_commit, leftovers, wording};
use crate::api::wire::Warning;
use crate::api::wire::pull_requests::Proposal;
use crate::board::Card;
use crate::board::github::PullRequestState;
use crate::board::text::one_line;
use crate::engine::Handle;
use crate::engine::github::gateway::Asker;
use crate::engine::github::remotes::{self, Destination};
use crate::engine::github::standing;
use crate::error::{Error, ErrorKind, Result};
use crate::host::git::{Checkout, Standing, WORKTREES_FOLDER};
use crate::host::github::changes::{Earlier, Ref, TARGET, Target};

const MAX_COMMITS: usize = 250;

pub struct Plan {
    pub checkout: Checkout,
    pub branch: String,
    pub commit: String,
    pub to: Destination,
    pub base: String,
    /// GitHub's ids for the repository that it is opened in, and for the fork that it comes from.
    pub repository_id: String,
    pub fork_id: Option<String>,
    pub title: String,
    pub body: String,
    pub subjects: Vec<String>,
    pub merged_commits: Option<Warning>,
    pub existing: Option<Earlier>,
}

impl Plan {
    pub async fn new(handle: &Handle, card: &Card, asked_base: Option<&str>) -> Result<Self> {
        let asked_base = asked_base.map(str::trim).filter(|name| !name.is_empty());
        let (checkout, branch, commit) = work_of(card).await?;
        let to = remotes::destination_of(handle, &checkout.top, &branch).await?;
        let began_from = began_from(card, &checkout, &branch).await.filter(|name| *name != to.head_branch);
        let target = target(handle, &to, asked_base.or(began_from.as_deref())).await?;
        if target.is_archived {
            return Err(conflict(format!("{} is archived", to.base), "An owner can unarchive it on GitHub."));
        }
        if let Some(name) = asked_base.filter(|_| target.base.is_none()) {
            let message = format!("{} has no branch “{}”", to.base, one_line(name, 200));
            return Err(Error::new(ErrorKind::Invalid, message, "Name a branch that is on GitHub."));
        }
        let existing = open_already(&to, target.open.readable().collect(), asked_base)?;
        let base = existing.as_ref().and_then(|open| open.base_ref.clone()).or(target.base);
        let base = base.or(target.default_branch_ref.clone()).ok_or_else(|| {
            conflict(format!("{} has no branch to merge into", to.base), "Push its first branch with git.")
        })?;
        let fork = if to.head == to.base { None } else { Some(branch::read(handle, &to.head, &to.head_branch).await?) };
        let forks_default = fork.as_ref().and_then(|fork| fork.default_branch_ref.as_ref());
        let shared = [Some(&base), target.default_branch_ref.as_ref(), forks_default];
        if let Some(Ref { name, .. }) = shared.into_iter().flatten().find(|it| it.name == to.head_branch) {
            let message = format!("The work is on {name} itself, which andon never pushes to");
            return Err(conflict(message, "Put it on a branch of its own, with `git switch -c NAME`."));
        }
        let earlier: Vec<Earlier> = target.merged.readable().collect();
        if let Some(merged) = own(&to, earlier.iter().filter(|it| it.head_ref_oid == commit).cloned(), Some(&base.name))
        {
            let message = format!("{branch} has nothing new since {}#{} was merged", to.base, merged.number);
            return Err(conflict(message, "Commit further work first."));
        }
        let tips = tips_of(&checkout, &to, &base).await?;
        let merged = leftovers::merged_commits(handle, card, &checkout, (&to, &base), earlier).await?;
        let merged_commits = leftovers::warn_of(&checkout, (&branch, &commit), (&to, &base), &merged).await?;
        let commits = checkout.messages(&commit, &[tips, merged].concat(), MAX_COMMITS).await?;
        if commits.is_empty() {
            let message = format!("{branch} has no commit that {} lacks", base.name);
            return Err(conflict(message, "Commit the work first, or ask Claude to. andon commits nothing."));
        }
        Ok(Self {
            title: wording::title(card, &commits),
            body: wording::body(card, &to.base, &commits, &target.pull_request_templates.unwrap_or_default()),
            subjects: commits.iter().map(|commit| one_line(&commit.subject, 300)).collect(),
            base: base.name,
            repository_id: target.id,
            fork_id: fork.map(|fork| fork.id),
            checkout,
            branch,
            commit,
            to,
            merged_commits,
            existing,
        })
    }

    pub async fn shown(self, handle: &Handle) -> Result<Proposal> {
        let uncommitted_files = uncommitted(&self.checkout, &self.branch).await?;
        let existing = match self.existing {
            Some(open) => Some(standing::read_one(handle, Asker::Person, &self.to.base, open.number).await?),
            None => None,
        };
        Ok(Proposal {
            repo: self.to.base.to_string(),
            base: self.base,
            branch: self.branch,
            remote: remote_name(&self.to),
            head_commit: self.commit,
            title: self.title,
            body: self.body,
            commits: self.subjects,
            uncommitted_files,
            merged_commits: self.merged_commits,
            existing,
        })
    }
}

/// A branch that has been merged since is no place for further work.
async fn began_from(card: &Card, checkout: &Checkout, branch: &str) -> Option<String> {
    let name = match &card.links.base {
        Some(recorded) => recorded.clone(),
        None => checkout.began_from(branch).await.ok()??,
    };
    let merged = card.links.pull_requests.iter().filter(|it| it.state == PullRequestState::Merged);
    let is_merged = merged.filter_map(|it| it.standing.as_ref()).any(|it| it.head_branch == name);
    (!is_merged || crate::board::is_trunk(&name)).then_some(name)
}

/// Changed and untracked files, if the checkout is on that branch.
pub async fn uncommitted(checkout: &Checkout, branch: &str) -> Result<u64> {
    if checkout.branch().await?.as_deref() != Some(branch) {
        return Ok(0);
    }
    let files = checkout.status().await?.into_iter();
    Ok(files.filter(|(standing, path)| *standing != Standing::Ignored && !path.starts_with(WORKTREES_FOLDER)).count()
        as u64)
}

pub async fn target(handle: &Handle, to: &Destination, base: Option<&str>) -> Result<Target> {
    // No branch can be called HEAD.
    let variables = json!({"head": to.head_branch, "base": format!("refs/heads/{}", base.unwrap_or("HEAD"))});
    asking::repository(handle, &to.base, TARGET, variables).await
}

/// GitHub would take a second pull request from one branch, into another base.
fn open_already(to: &Destination, open: Vec<Earlier>, base: Option<&str>) -> Result<Option<Earlier>> {
    match (own(to, open.iter().cloned(), base), own(to, open.into_iter(), None)) {
        (None, Some(other)) => Err(conflict(
            format!("{}#{} is open from this branch, into another base", to.base, other.number),
            "Name no base to push to that one, or change its base on GitHub.",
        )),
        (found, _) => Ok(found),
    }
}

/// A branch may follow an address in place of a named remote, and an address may hold a password.
pub fn remote_name(to: &Destination) -> String {
    if to.push_remote.contains('@') {
        format!("https://{}/{}", to.head.host(), to.head.name())
    } else {
        to.push_remote.clone()
    }
}

/// The one from our branch, and not from its namesake in another fork.
pub fn own(to: &Destination, mut found: impl Iterator<Item = Earlier>, base: Option<&str>) -> Option<Earlier> {
    found.find(|it| {
        it.head_repository.as_ref().is_some_and(|head| head.name_with_owner.eq_ignore_ascii_case(to.head.name()))
            && base.is_none_or(|base| it.base_ref.as_ref().is_some_and(|its| its.name == base))
    })
}

/// The card's worktree, or else the checkout that it ran in, or else its project.
pub fn checkout_of(card: &Card) -> Option<Checkout> {
    let dir = Path::new(card.dir()?);
    let here = if card.links.worktree.is_some() { Checkout::at(dir) } else { Checkout::around(dir) };
    here.or_else(|| Checkout::at(Path::new(card.links.project.as_ref()?)))
}

/// A worktree is the card's own, so its branch counts. A shared checkout may have gone on to another's.
pub async fn work_of(card: &Card) -> Result<(Checkout, String, String)> {
    let checkout = checkout_of(card)
        .ok_or_else(|| conflict("The card's folder is gone, or is not a git checkout", "There is nothing to push."))?;
    let is_own = card.links.worktree.as_ref().is_some_and(|worktree| checkout.top == Path::new(worktree));
    let branch = if is_own { checkout.branch().await? } else { card.links.branch.clone() };
    let branch = branch
        .ok_or_else(|| conflict("Its HEAD is detached", "Put the work on a branch, with `git switch -c NAME`."))?;
    let commit = checkout.commit(&format!("refs/heads/{branch}")).await?.ok_or_else(|| {
        conflict(format!("The branch {branch} is gone, or has no commit"), "Commit the work on it first.")
    })?;
    Ok((checkout, branch, commit))
}

/// Commits that GitHub's base has. The local base does not count: its unpushed commits would go out with the branch.
async fn tips_of(checkout: &Checkout, to: &Destination, base: &Ref) -> Result<Vec<String>> {
    let (tip, remote) = (&base.target.oid, to.base_remote.as_ref().unwrap_or(&to.push_remote));
    if !is_commit(tip) {
        return Err(conflict(format!("GitHub names no commit for {}", base.name), "Try again."));
    }
    let mut known = checkout.commit(tip).await?;
    if known.is_none() {
        known = checkout.commit(&format!("refs/remotes/{remote}/{}", base.name)).await?;
    }
    if known.is_none() {
        fetch_base(checkout, to, base).await?;
    }
    Ok(vec![known.unwrap_or_else(|| tip.clone())])
}

pub async fn fetch_base(checkout: &Checkout, to: &Destination, base: &Ref) -> Result<()> {
    let remote = to.base_remote.as_ref().unwrap_or(&to.push_remote);
    checkout.fetch_commit(remote, &base.target.oid).await.map_err(|cause| {
        let message = format!("{} could not be fetched, to compare the branch with it: {cause}", base.name);
        Error::new(ErrorKind::Unavailable, message, "Fetch that branch with git, and try again.")
    })
}
