//! Gathers what a prompt about failing checks or a review is made from. Nothing is sent from here.

use super::asking::Subject;
use super::prompt::{self, Failure};
use super::{checks, conflict, detail, is_commit, job_log, reviews, short, warning};
use crate::api::wire::Warning;
use crate::api::wire::pull_requests::{Feedback, FeedbackKind, FeedbackQuery};
use crate::board::Card;
use crate::board::github::CheckState;
use crate::board::text::one_line;
use crate::engine::Handle;
use crate::engine::github::gateway;
use crate::error::{Error, ErrorKind, Result};

const MAX_LOGS: usize = 8;
const MAX_LOG_BYTES: usize = 8000;
const ALL_LOGS_BYTES: usize = 28_000;

pub async fn write(handle: &Handle, card: &Card, query: FeedbackQuery) -> Result<Feedback> {
    let subject = Subject::chosen(card, query.which.as_deref())?;
    match query.about {
        FeedbackKind::Checks => about_checks(handle, &subject).await,
        FeedbackKind::Threads => about_threads(handle, &subject).await,
    }
}

async fn about_checks(handle: &Handle, subject: &Subject) -> Result<Feedback> {
    let now = detail::current(handle, subject).await?;
    let head = now.standing.map(|standing| standing.head_commit).filter(|commit| is_commit(commit));
    let head = head.ok_or_else(|| conflict(format!("GitHub names no head commit for {subject}"), "Try again."))?;
    let read = checks::read(handle, subject, &head).await;
    let mut failed: Vec<_> = read.items.into_iter().filter(|found| found.check.state == CheckState::Failed).collect();
    if failed.is_empty() {
        return Err(nothing(read.gap, format!("No check of {subject} is failing")));
    }
    // One failure in a matrix cancels the rest, whose logs say nothing.
    failed.sort_by_key(|found| (found.was_cancelled, !found.check.is_required));
    let jobs = failed.iter().filter(|found| found.job.is_some()).count();
    let share = MAX_LOG_BYTES.min(ALL_LOGS_BYTES / jobs.clamp(1, MAX_LOGS));
    let (is_partial, mut warnings) = (read.gap.is_some(), Vec::from_iter(read.gap));
    let (mut failures, mut asked) = (Vec::new(), 0);
    for found in failed {
        let mut log = None;
        if let Some(job) = found.job.filter(|_| asked < MAX_LOGS) {
            asked += 1;
            let path = format!("repos/{}/actions/jobs/{job}/logs", subject.repo.name());
            match gateway::rest(handle, &subject.repo, &path).await {
                Ok(bytes) => log = Some(job_log::excerpt(&String::from_utf8_lossy(&bytes), share)),
                Err(error) => warnings.push(warning(
                    format!("The log of “{}” could not be read: {error}", one_line(&found.check.name, 100)),
                    "The prompt has the check's link instead. GitHub deletes logs after a time.",
                )),
            }
        }
        failures.push(Failure {
            check: found.check,
            report: found.report,
            log: log.filter(|log| !log.text.is_empty()),
        });
    }
    if jobs > MAX_LOGS {
        let message = format!("The logs of only {MAX_LOGS} of the {jobs} failed jobs were read");
        warnings.push(warning(message, "The prompt has links to the others."));
    }
    let mut feedback = prompt::of_checks(&subject.to_string(), short(&head), &failures, is_partial);
    feedback.warnings.extend(warnings);
    Ok(feedback)
}

async fn about_threads(handle: &Handle, subject: &Subject) -> Result<Feedback> {
    let (verdicts, threads) = tokio::join!(reviews::verdicts(handle, subject), reviews::threads(handle, subject));
    let requests = reviews::standing_requests(&verdicts.items);
    let unresolved: Vec<_> = threads.items.iter().filter(|thread| !thread.is_resolved).collect();
    let gaps: Vec<Warning> = threads.gap.into_iter().chain(verdicts.gap).collect();
    if requests.is_empty() && unresolved.is_empty() {
        let message = format!("{subject} has no unresolved thread and no request for changes");
        return Err(nothing(gaps.into_iter().next(), message));
    }
    let mut feedback = prompt::of_review(&subject.to_string(), &requests, &unresolved, !gaps.is_empty());
    feedback.warnings.extend(gaps);
    Ok(feedback)
}

/// All is well only if all was read.
fn nothing(gap: Option<Warning>, message: String) -> Error {
    match gap {
        Some(gap) => Error::new(ErrorKind::Unavailable, gap.message, gap.hint),
        None => conflict(message, "There is nothing to tell Claude."),
    }
}
