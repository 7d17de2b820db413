//! Deletes a merged pull request's branch on GitHub, unless that could cost anyone anything.

use serde_json::json;

use super::asking::{self, Failure, Subject};
use super::conflict;
use super::detail::Snapshot;
use super::proposal::checkout_of;
use crate::board::github::Repo;
use crate::board::{self, Card};
use crate::engine::Handle;
use crate::engine::github::remotes;
use crate::error::Result;
use crate::host::github::changes::{BRANCH, Branch, DELETE_REF};

const BY_HAND: &str = "The merge is not affected. If the branch should go, delete it on GitHub.";

pub async fn read(handle: &Handle, repo: &Repo, name: &str) -> Result<Branch> {
    asking::repository(handle, repo, BRANCH, json!({"branch": name, "ref": format!("refs/heads/{name}")})).await
}

/// An error's message goes on from "The branch was not deleted:".
pub async fn delete(handle: &Handle, card: &Card, subject: &Subject, merged: &Snapshot) -> Result<()> {
    let keep = |why: &str| Err(conflict(why, BY_HAND));
    let name = &merged.standing.head_branch;
    let Some(home) = &merged.overview.pull_request.head_repository else { return Ok(()) };
    let home = Repo::new(subject.repo.host(), &home.name_with_owner);
    let pushed_to = match checkout_of(card) {
        Some(checkout) => remotes::destination_of(handle, &checkout.top, name).await.ok().map(|to| to.head),
        None => None,
    };
    let Some(repo) = home.filter(|home| Some(home) == pushed_to.as_ref()) else {
        return keep("it is in a repository that this card does not push to");
    };
    let branch = read(handle, &repo, name).await?;
    let Some(tip) = branch.tip else { return Ok(()) };
    if board::is_trunk(name) || branch.default_branch_ref.is_some_and(|default| default.name == *name) {
        return keep("it is a default or long-lived branch");
    }
    if tip.target.oid != merged.standing.head_commit {
        return keep("it has commits that were not merged");
    }
    if repo == subject.repo && merged.overview.delete_branch_on_merge {
        return Ok(());
    }
    let others = branch.from.readable().filter(|it| !it.is_cross_repository);
    let is_other = |number: u64| repo != subject.repo || number != subject.number;
    if let Some(open) = branch.onto.readable().chain(others).find(|it| is_other(it.number)) {
        return keep(&format!("that would close {repo}#{}", open.number));
    }
    match asking::change(handle, &repo, DELETE_REF, json!({"refId": tip.id})).await {
        Ok(_) => Ok(()),
        Err(_) if read(handle, &repo, name).await.is_ok_and(|now| now.tip.is_none()) => Ok(()),
        Err(Failure::Refused(cause)) => keep(&cause),
        Err(Failure::Unknown(error)) => keep(&error.message),
    }
}
