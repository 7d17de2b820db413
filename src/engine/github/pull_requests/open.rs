//! Pushes a card's branch and, unless it has one, opens its pull request.

use std::sync::Arc;

use serde_json::json;

use super::asking::{self, Failure};
use super::proposal::{self, Plan};
use super::{conflict, note, short, wording};
use crate::api::wire::pull_requests::{NewPullRequest, Opened};
use crate::board::audit::AuditKind;
use crate::board::github::{Origin, PullRequest, PullRequestState};
use crate::board::text::one_line;
use crate::board::{Card, CardAction, Operation, Request, Step};
use crate::engine::Handle;
use crate::engine::github::gateway::{self, Asker};
use crate::engine::github::standing;
use crate::error::{Error, ErrorKind, Result};
use crate::host::git::PushError;
use crate::host::github::changes::CREATE;

pub async fn open(handle: &Handle, card: String, new: NewPullRequest, request: Request) -> Result<Opened> {
    wording::check(new.title.as_deref(), new.body.as_deref())?;
    let card = handle.find(card).await?;
    let (pull_request, is_new) = if handle.has_done(&card.id, &request).await? {
        (opened_before(&card)?, false)
    } else {
        let work = move |handle: Handle, card: Arc<Card>| async move { carry_out(&handle, &card, new, request).await };
        handle.operate(card.id.to_string(), (CardAction::OpenPullRequest, Operation::Pushing), work).await?
    };
    Ok(Opened { pull_request, is_new, card: handle.show(&card.id).await? })
}

fn opened_before(card: &Card) -> Result<PullRequest> {
    let is_on_branch = |it: &PullRequest| it.standing.as_ref().map(|it| &it.head_branch) == card.links.branch.as_ref();
    let by_person = card.links.pull_requests.iter().filter(|it| it.origin == Origin::Person);
    let found = by_person.max_by_key(|it| (is_on_branch(it), it.number)).cloned();
    found.ok_or_else(|| conflict("This request was carried out before", "Send it with a new key to push again."))
}

async fn carry_out(handle: &Handle, card: &Card, new: NewPullRequest, request: Request) -> Result<(PullRequest, bool)> {
    let plan = Plan::new(handle, card, new.base.as_deref()).await?;
    let Plan { branch, commit, to, .. } = &plan;
    if new.head_commit.as_ref().is_some_and(|shown| !shown.eq_ignore_ascii_case(commit)) {
        let message = format!("{branch} is at {commit}, which is not the commit that was shown");
        return Err(conflict(message, "Nothing was pushed. Look at it again."));
    }
    let title = new.title.map_or_else(|| plan.title.clone(), |title| one_line(&title, 1000));
    let body = new.body.unwrap_or_else(|| plan.body.clone());
    let remote = proposal::remote_name(to);
    let mut input = json!({
        "repo": to.base.to_string(), "base": plan.base, "branch": branch, "commit": commit,
        "remote": remote, "remote_branch": to.head_branch,
    });
    let purpose = match &plan.existing {
        Some(open) => format!("for {}#{}", to.base, open.number),
        None => {
            (input["title"], input["body"], input["draft"]) = (json!(title), json!(body), json!(new.draft));
            format!("and open a pull request in {}", to.base)
        }
    };
    let deed = format!("push {branch} at {} to {remote} {purpose}", short(commit));
    let work = async {
        push(&plan).await?;
        note(handle, &card.id, &request, format!("Pushed {branch} at {} to {remote}.", short(commit))).await;
        match &plan.existing {
            Some(open) => Ok((open.number, false)),
            None => create(handle, &plan, (&title, &body), new.draft).await,
        }
    };
    let (number, is_new) = handle.audit_deed((&card.id, &request), (AuditKind::Push, &deed), input, work).await?;
    // It is open whether or not it can be read just now.
    let unread = || PullRequest { state: PullRequestState::Open, ..PullRequest::of(&to.base, number) };
    let read = standing::read_one(handle, Asker::Person, &to.base, number).await.unwrap_or_else(|_| unread());
    handle.step(&card.id, Step::LinkedPullRequest(read.clone()), Some(request)).await?;
    gateway::hurry(handle, &to.base);
    Ok((PullRequest { origin: Origin::Person, ..read }, is_new))
}

async fn push(Plan { checkout, branch, commit, to, .. }: &Plan) -> Result<()> {
    let (remote, there) = (proposal::remote_name(to), &to.head_branch);
    let unavailable = |message: String, hint: &str| Error::new(ErrorKind::Unavailable, message, hint);
    checkout.push(&to.push_remote, commit, there).await.map_err(|error| match error {
        PushError::Behind => conflict(
            format!("The push was rejected: {there} on {remote} has commits that {branch} lacks"),
            format!("Bring them in with `git pull {remote} {there}`, and try again. andon never forces a push."),
        ),
        PushError::Declined(said) => conflict(
            format!("{remote} declined the push:\n{said}"),
            "Change the commits or the branch's name to meet its rules, and try again.",
        ),
        PushError::Hook(said) => conflict(
            format!("The pre-push hook stopped the push:\n{said}"),
            "Fix what it reports, commit, and try again. andon never skips a hook.",
        ),
        PushError::Unreachable(said) => unavailable(
            format!("Could not push to {remote}:\n{said}"),
            "git must be able to push there without asking: run `gh auth setup-git`, or add your key to ssh-agent. \
             If you may not write there, push to a fork.",
        ),
        PushError::TimedOut(limit) => unavailable(
            format!("The push did not finish within {} minutes", limit.as_secs() / 60),
            "Run `git push` in the card's folder, and then try again.",
        ),
        PushError::Git(cause) => cause.into(),
    })?;
    // A convenience, which a clone of a single branch has no ref for.
    _ = checkout.follow(branch, &to.push_remote, there).await;
    Ok(())
}

/// Its number, and whether it was this request that opened it.
async fn create(handle: &Handle, plan: &Plan, (title, body): (&str, &str), draft: bool) -> Result<(u64, bool)> {
    let to = &plan.to;
    let mut input = json!({
        "repositoryId": plan.repository_id, "baseRefName": plan.base, "headRefName": to.head_branch,
        "title": title, "body": body, "draft": draft,
    });
    if let Some(fork) = &plan.fork_id {
        input["headRefName"] = format!("{}:{}", to.head.owner_and_name().0, to.head_branch).into();
        input["headRepositoryId"] = json!(fork);
    }
    let outcome = asking::change(handle, &to.base, CREATE, input).await;
    if let Some(number) = outcome.as_ref().ok().and_then(|done| done["pullRequest"]["number"].as_u64()) {
        return Ok((number, true));
    }
    // The answer may have been lost, or the push may have made something else open one.
    let found = proposal::target(handle, to, None).await.ok();
    if let Some(open) = found.and_then(|target| proposal::own(to, target.open.readable(), Some(&plan.base))) {
        return Ok((open.number, !matches!(outcome, Err(Failure::Refused(_)))));
    }
    let (kind, cause) = match outcome {
        Err(Failure::Refused(cause)) => (ErrorKind::Conflict, cause),
        Err(Failure::Unknown(error)) => (error.kind, error.message),
        Ok(_) => (ErrorKind::Unavailable, "GitHub's answer names none".to_owned()),
    };
    let message = format!("{} was pushed, but no pull request was opened: {cause}", plan.branch);
    Err(Error::new(kind, message, "It is safe to try again: a branch never gets two."))
}
