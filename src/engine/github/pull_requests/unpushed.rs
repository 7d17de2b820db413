//! The card's work that a merge of its pull request would leave out.

use super::asking::Subject;
use super::detail::Snapshot;
use super::{counted, landed, proposal, warning};
use crate::api::wire::Warning;
use crate::board::Card;
use crate::board::github::PullRequestState;
use crate::engine::Handle;
use crate::engine::github::remotes;
use crate::error::Result;

pub async fn work(handle: &Handle, card: &Card, subject: &Subject, snapshot: &Snapshot) -> Option<Warning> {
    if snapshot.pull_request.state != PullRequestState::Open {
        return None;
    }
    find(handle, card, subject, snapshot).await.unwrap_or_else(|error| {
        let message = format!("The card's folder could not be compared with the pull request: {}", error.message);
        Some(warning(message, "Check with `git status` that all of the work is pushed."))
    })
}

async fn find(handle: &Handle, card: &Card, subject: &Subject, snapshot: &Snapshot) -> Result<Option<Warning>> {
    let Ok((checkout, branch, tip)) = proposal::work_of(card).await else { return Ok(None) };
    let Ok(to) = remotes::destination_of(handle, &checkout.top, &branch).await else { return Ok(None) };
    let (name, head) = (&snapshot.standing.head_branch, &snapshot.standing.head_commit);
    if *name != branch && *name != to.head_branch {
        return Ok(None);
    }
    let home = snapshot.overview.pull_request.head_repository.as_ref();
    let is_pushed_there = home.is_some_and(|home| home.name_with_owner.eq_ignore_ascii_case(to.head.name()));
    let pushed = landed::commits_here(handle, &checkout, (&subject.repo, subject.number), head).await?;
    let commits = match pushed.is_empty() {
        false => checkout.count_beyond(&tip, &pushed).await?,
        // Its branch was rewritten on GitHub, so the ids tell nothing.
        true if is_pushed_there => {
            let message = format!("{branch} has no commit in common with the pull request, and may hold work it lacks");
            return Ok(Some(warning(message, "Fetch its branch with git, and compare the two before you merge.")));
        }
        // It comes from a namesake in another fork.
        true => return Ok(None),
    };
    let counts = [(commits, "unpushed commit"), (proposal::uncommitted(&checkout, &branch).await?, "uncommitted file")];
    let parts: Vec<String> =
        counts.into_iter().filter(|it| it.0 > 0).map(|(count, noun)| counted(count, noun)).collect();
    Ok((!parts.is_empty()).then(|| {
        let message = format!("{branch} has {}, which a merge would leave out", parts.join(" and "));
        warning(message, "If that work belongs in the pull request, commit and push it first.")
    }))
}
