//! Commits that a squash or a rebase has merged, and that the branch still holds under their old ids.

use std::collections::BTreeMap;

use super::proposal::{fetch_base, own};
use super::{counted, landed, warning};
use crate::api::wire::Warning;
use crate::board::Card;
use crate::board::github::PullRequestState;
use crate::board::text::prefix;
use crate::engine::Handle;
use crate::engine::github::remotes::Destination;
use crate::error::Result;
use crate::host::git::Checkout;
use crate::host::github::changes::{Earlier, Ref};

/// Each may cost a request, and a branch's name may have been used many times.
const MAX_PULL_REQUESTS: usize = 5;

/// The commits here that were merged into `base`, from this branch or from another of the card's.
pub async fn merged_commits(
    handle: &Handle,
    card: &Card,
    checkout: &Checkout,
    (to, base): (&Destination, &Ref),
    from_branch: Vec<Earlier>,
) -> Result<Vec<String>> {
    let from_branch = from_branch.into_iter().filter_map(|it| own(to, std::iter::once(it), Some(&base.name)));
    let mut heads: BTreeMap<u64, String> = from_branch.map(|it| (it.number, it.head_ref_oid)).collect();
    for it in card.links.pull_requests.iter().filter(|it| it.state == PullRequestState::Merged) {
        if let Some(standing) = &it.standing
            && standing.base_branch == base.name
            && it.place().as_ref() == Some(&to.base)
        {
            heads.insert(it.number, standing.head_commit.clone());
        }
    }
    let mut merged = Vec::new();
    for (number, head) in heads.into_iter().rev().take(MAX_PULL_REQUESTS) {
        merged.extend(landed::commits_here(handle, checkout, (&to.base, number), &head).await?);
    }
    Ok(merged)
}

pub async fn warn_of(
    checkout: &Checkout,
    (branch, tip): (&str, &str),
    (to, base): (&Destination, &Ref),
    merged: &[String],
) -> Result<Option<Warning>> {
    let Some(last) = checkout.merge_base(tip, merged).await? else { return Ok(None) };
    // Only the base as it is now tells a merge commit, which leaves nothing over, from a squash.
    let onto = &base.target.oid;
    if checkout.commit(onto).await?.is_none() {
        fetch_base(checkout, to, base).await?;
    }
    let count = checkout.count_beyond(&last, std::slice::from_ref(onto)).await?;
    Ok((count > 0).then(|| {
        let message = format!("{branch} still holds {}, which GitHub will list again", counted(count, "merged commit"));
        let hint = format!(
            "On {branch}, `git rebase --onto {} {}` puts only the new work on {}. \
             If the merged branch is still on GitHub, delete it there before you push.",
            prefix(onto, 12),
            prefix(&last, 12),
            base.name,
        );
        warning(message, hint)
    }))
}
