//! Which of a worktree's commits a merged pull request holds. After a squash or a rebase, git alone cannot tell.

use serde_json::{Value, json};

use super::{asking, is_commit};
use crate::board::Card;
use crate::board::github::{PullRequest, PullRequestState, Repo};
use crate::engine::Handle;
use crate::error::Result;
use crate::host::git::Checkout;
use crate::host::github::detail::COMMITS;

/// Commits that are here and were merged on GitHub, as was all that leads to them.
pub async fn landed_commits(handle: &Handle, card: &Card, checkout: &Checkout) -> Result<Vec<String>> {
    let (mut landed, mut unfetched) = (Vec::new(), Vec::new());
    for merged in card.links.pull_requests.iter().filter(|it| it.state == PullRequestState::Merged) {
        let Some(head) = merged.standing.as_ref().map(|it| &it.head_commit).filter(|it| is_commit(it)) else {
            continue;
        };
        match checkout.commit(head).await? {
            Some(head) => landed.push(head),
            None => unfetched.push(merged),
        }
    }
    // Someone added to the branch on GitHub. It is asked only if that decides the matter.
    if !unfetched.is_empty() && !checkout.own_commits(card.links.base.as_deref(), &landed).await?.is_empty() {
        let tip = checkout.commit("HEAD").await?.unwrap_or_default();
        for merged in unfetched {
            if holds(handle, merged, &tip).await == Some(true) {
                return Ok(vec![tip]);
            }
        }
    }
    Ok(landed)
}

async fn holds(handle: &Handle, merged: &PullRequest, commit: &str) -> Option<bool> {
    Some(listed(handle, &merged.place()?, merged.number).await.ok()?.iter().any(|it| it == commit))
}

/// A pull request's head, or if that was never fetched, those of its commits that are here.
pub async fn commits_here(
    handle: &Handle,
    checkout: &Checkout,
    (repo, number): (&Repo, u64),
    head: &str,
) -> Result<Vec<String>> {
    if is_commit(head)
        && let Some(head) = checkout.commit(head).await?
    {
        return Ok(vec![head]);
    }
    Ok(checkout.known(&listed(handle, repo, number).await?).await?)
}

async fn listed(handle: &Handle, repo: &Repo, number: u64) -> Result<Vec<String>> {
    let found: Value = asking::repository(handle, repo, COMMITS, json!({"number": number})).await?;
    let nodes = found["pullRequest"]["commits"]["nodes"].as_array().into_iter().flatten();
    Ok(nodes.filter_map(|node| node["commit"]["oid"].as_str()).filter(|it| is_commit(it)).map(str::to_owned).collect())
}
