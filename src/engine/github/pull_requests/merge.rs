//! Merges a pull request at the commit that the person saw. Only GitHub's word that it landed makes it merged.

use std::sync::Arc;

use serde_json::json;

use super::asking::{self, Failure, Subject};
use super::detail::Snapshot;
use super::{branch, conflict, is_commit, note, obstacle, short, warning};
use crate::api::wire::Warning;
use crate::api::wire::pull_requests::{MergeOrder, Merged};
use crate::board::audit::AuditKind;
use crate::board::github::{Finding, PullRequest, PullRequestState, Report};
use crate::board::{Action, Card, CardAction, Operation, Request, Step, Time};
use crate::engine::github::gateway;
use crate::engine::{Handle, now};
use crate::error::{Error, ErrorKind, Result};
use crate::host::github::changes::{ENQUEUE, MERGE};

pub async fn merge(handle: &Handle, card: String, mut order: MergeOrder, request: Request) -> Result<Merged> {
    if !is_commit(&order.head_commit) {
        let hint = "Give the whole id of the head commit, which `andon pr show CARD` prints.";
        return Err(Error::new(ErrorKind::Invalid, "The commit to merge is not a whole commit id", hint));
    }
    order.head_commit.make_ascii_lowercase();
    let card = handle.find(card).await?;
    let (pull_request, warnings) = if handle.has_done(&card.id, &request).await? {
        let found = card.links.pull_requests.iter().find(|it| is_at(it, &order.head_commit)).cloned();
        let done = || conflict("This request was carried out before", "Send it with a new key to merge again.");
        (found.ok_or_else(done)?, Vec::new())
    } else {
        let work =
            move |handle: Handle, card: Arc<Card>| async move { carry_out(&handle, &card, order, request).await };
        handle.operate(card.id.to_string(), (CardAction::Merge, Operation::Merging), work).await?
    };
    Ok(Merged { pull_request, warnings, card: handle.show(&card.id).await? })
}

fn is_at(pull_request: &PullRequest, commit: &str) -> bool {
    pull_request.standing.as_ref().is_some_and(|standing| standing.head_commit == commit)
}

async fn carry_out(
    handle: &Handle,
    card: &Card,
    order: MergeOrder,
    request: Request,
) -> Result<(PullRequest, Vec<Warning>)> {
    let subject = Subject::chosen(card, order.which.as_deref())?;
    let before = Snapshot::take(handle, &subject).await?;
    check(&subject, &before, &order)?;
    let has_queue = before.overview.pull_request.is_merge_queue_enabled;
    let (how, commit) = (if has_queue { "queue" } else { order.method.name() }, short(&order.head_commit));
    let input = json!({
        "pull_request": before.pull_request.url, "commit": order.head_commit, "method": how,
        "delete_branch": order.delete_branch,
    });
    let deed = format!("merge {subject} at {commit} ({how})");
    let work = land(handle, &subject, &before, &order);
    let outcome = handle.audit_deed((&card.id, &request), (AuditKind::Merge, &deed), input, work).await;
    gateway::hurry(handle, &subject.repo);
    let after = outcome?;
    let is_merged = after.state == PullRequestState::Merged;
    let news = match is_merged {
        true => format!("Merged {subject} at {commit} ({how})."),
        false => format!("Put {subject} at {commit} in the merge queue."),
    };
    // From here on it has happened, so nothing may report it as failed.
    let stored = handle.step(&card.id, Step::Noted(news), Some(request.clone())).await;
    let mut warnings = Vec::from_iter(stored.err().map(Warning::from));
    if order.delete_branch {
        let kept = match is_merged {
            true => branch::delete(handle, card, &subject, &before).await.err(),
            false => Some(conflict("the queue still needs it", "Delete it on GitHub once it is merged.")),
        };
        if let Some(Error { message, hint, .. }) = kept {
            let message = format!("The branch {} was not deleted: {message}", before.standing.head_branch);
            note(handle, &card.id, &request, format!("{}.", message.trim_end_matches('.'))).await;
            warnings.push(warning(message, hint));
        }
    }
    Ok((after, warnings))
}

fn check(subject: &Subject, now: &Snapshot, order: &MergeOrder) -> Result<()> {
    let (head, methods) = (&now.standing.head_commit, now.merge_methods());
    if now.pull_request.state == PullRequestState::Open && *head != order.head_commit {
        let message = format!("{subject} is at {head}, which is not the commit that was shown");
        return Err(conflict(message, "Nothing was merged. Look at what is new, and merge again."));
    }
    if let Some(Warning { message, hint }) = obstacle::to_merging(now) {
        return Err(conflict(format!("{subject} cannot be merged. {message}"), hint));
    }
    if !now.overview.pull_request.is_merge_queue_enabled && !methods.contains(&order.method) {
        let allowed: Vec<&str> = methods.iter().map(|method| method.name()).collect();
        let message = format!("{} does not allow the method {}", subject.repo, order.method.name());
        return Err(conflict(message, format!("Use {}.", allowed.join(" or "))));
    }
    Ok(())
}

/// The pull request once it is merged, or in the queue.
async fn land(handle: &Handle, subject: &Subject, before: &Snapshot, order: &MergeOrder) -> Result<PullRequest> {
    let summary = &before.overview.pull_request;
    let mut input = json!({"pullRequestId": summary.id, "expectedHeadOid": order.head_commit});
    if !summary.is_merge_queue_enabled {
        input["mergeMethod"] = order.method.name().to_ascii_uppercase().into();
    }
    let mutation = if summary.is_merge_queue_enabled { ENQUEUE } else { MERGE };
    let failure = match asking::change(handle, &subject.repo, mutation, input).await {
        Ok(done) if done["pullRequest"]["merged"] == true => {
            let at = done["pullRequest"]["mergedAt"].as_str().and_then(Time::parse).unwrap_or_else(now);
            let (state, finished_at, checked_at) = (PullRequestState::Merged, Some(at), Some(now()));
            let now = PullRequest { state, finished_at, checked_at, stale: None, ..before.pull_request.clone() };
            let finding = Finding::Read { repo: subject.repo.clone(), number: subject.number, now: now.clone() };
            _ = handle.act(Action::Reported(Report { findings: vec![finding] })).await;
            return Ok(now);
        }
        Ok(done) if done["mergeQueueEntry"].is_object() => return Ok(before.pull_request.clone()),
        Ok(_) => Failure::Unknown(Error::new(ErrorKind::Unavailable, "its answer was unclear", "")),
        Err(failure) => failure,
    };
    // An answer can be lost after the merge has landed, so only a read can tell.
    let after = Snapshot::take(handle, subject).await;
    let is_in =
        |it: &Snapshot| it.pull_request.state == PullRequestState::Merged || it.overview.pull_request.is_in_merge_queue;
    match (failure, after) {
        (_, Ok(after)) if is_in(&after) && is_at(&after.pull_request, &order.head_commit) => Ok(after.pull_request),
        (Failure::Refused(cause), after) => {
            let known = after.ok().as_ref().and_then(obstacle::to_merging).map(|why| why.hint);
            let hint = known.unwrap_or_else(|| "Nothing was merged. Look at it again, here or on GitHub.".to_owned());
            Err(conflict(format!("GitHub refused to merge {subject}: {cause}"), hint))
        }
        (Failure::Unknown(error), after) => {
            let state = if after.is_ok() { "is not merged so far" } else { "may or may not be merged" };
            let hint = "If it lands after all, the card will follow. It is safe to try again.";
            Err(Error::new(ErrorKind::Unavailable, format!("{subject} {state}: {error}"), hint))
        }
    }
}
