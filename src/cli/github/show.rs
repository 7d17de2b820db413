//! `andon pr show`.

use std::io::{self, Write};

use anstyle::Style;

use super::actions::{Chosen, look, warn_of};
use crate::api::wire::pull_requests::{
    Check, PullRequestDetail, PullRequestQuery, Review, ReviewThread, ReviewVerdict,
};
use crate::board::github::{CheckState, ReviewDecision};
use crate::board::text::printable;
use crate::board::{PullRequest, PullRequestState};
use crate::cli::Launcher;
use crate::cli::output::{AMBER, BOLD, DIM, Outcome, RED, clean, counted, local_time};

pub async fn run(Chosen { target, which }: Chosen, launcher: &dyn Launcher) -> Outcome {
    let query = PullRequestQuery { which };
    let (_, detail) = look(launcher, &target.card, async |client, id| client.pull_request(id, &query).await).await?;
    target.format.print(&detail, |out| print(out, &detail))?;
    warn_of(&detail.warnings);
    Ok(())
}

pub fn name(pull_request: &PullRequest) -> String {
    clean(&pull_request.label())
}

/// The margin keeps a stranger's lines from passing for ours.
pub fn indented(out: &mut dyn Write, margin: &str, text: &str) -> io::Result<()> {
    text.trim_end().lines().try_for_each(|line| writeln!(out, "{margin}{DIM}│{DIM:#} {}", printable(line)))
}

pub fn heading(out: &mut dyn Write, detail: &PullRequestDetail) -> io::Result<()> {
    let it = &detail.pull_request;
    let standing = it.standing.as_deref().cloned().unwrap_or_default();
    let state = match it.state {
        PullRequestState::Merged => "Merged",
        PullRequestState::Closed => "Closed",
        _ if standing.is_draft => "Draft",
        _ => "Open",
    };
    let (head, base, counts) = (clean(&standing.head_branch), clean(&standing.base_branch), standing.checks);
    writeln!(out, "{BOLD}{} {}{BOLD:#}\n{DIM}{}{DIM:#}", name(it), clean(&standing.title), clean(&it.url))?;
    writeln!(out, "{state}, by {}, from {head} into {base}", who(&detail.author))?;
    let size = format!("+{} -{} in {}", detail.added, detail.removed, counted(detail.files, "file"));
    writeln!(out, "Commit {}, {size}", clean(&standing.head_commit))?;
    let plain = Style::new();
    let tally = [(counts.failed, "failed", RED), (counts.running, "running", AMBER), (counts.passed, "passed", plain)];
    let tally = tally.into_iter().chain([(counts.skipped, "skipped", plain)]).filter(|(count, ..)| *count > 0);
    let tally: Vec<String> = tally.map(|(count, word, style)| format!("{style}{count} {word}{style:#}")).collect();
    let none = if detail.warnings.is_empty() { "none" } else { "none known" };
    writeln!(out, "Checks: {}", if tally.is_empty() { none.to_owned() } else { tally.join(", ") })?;
    if standing.unresolved_threads > 0 {
        writeln!(out, "{AMBER}{}{AMBER:#}", counted(standing.unresolved_threads.into(), "unresolved thread"))?;
    }
    if standing.review == Some(ReviewDecision::ChangesRequested) {
        writeln!(out, "{AMBER}Changes were requested{AMBER:#}")?;
    }
    if let Some(work) = &detail.unpushed_work {
        writeln!(out, "{AMBER}{}.{AMBER:#} {}", clean(&work.message), clean(&work.hint))?;
    }
    Ok(())
}

fn print(out: &mut dyn Write, detail: &PullRequestDetail) -> io::Result<()> {
    heading(out, detail)?;
    let methods: Vec<&str> = detail.merge_methods.iter().map(|method| method.name()).collect();
    match &detail.merge_obstacle {
        _ if detail.pull_request.state != PullRequestState::Open => {}
        Some(why) => writeln!(out, "{AMBER}Cannot be merged.{AMBER:#} {}. {}", clean(&why.message), clean(&why.hint))?,
        None if detail.has_merge_queue => writeln!(out, "Can be put in the merge queue")?,
        None => writeln!(out, "Can be merged. Methods: {}", methods.join(", "))?,
    }
    let section = |out: &mut dyn Write, title: &str, is_empty: bool| {
        if is_empty { Ok(()) } else { writeln!(out, "\n{BOLD}{title}{BOLD:#}") }
    };
    section(out, "Description", detail.body.trim().is_empty())?;
    indented(out, "  ", &detail.body)?;
    section(out, "Checks", detail.checks.is_empty())?;
    detail.checks.iter().try_for_each(|it| check(out, it))?;
    section(out, "Reviews", detail.reviews.is_empty() && detail.awaited_reviewers.is_empty())?;
    detail.reviews.iter().try_for_each(|it| review(out, it))?;
    detail.awaited_reviewers.iter().try_for_each(|name| writeln!(out, "  {} has yet to review", clean(name)))?;
    section(out, "Threads", detail.threads.is_empty())?;
    detail.threads.iter().try_for_each(|it| thread(out, it))
}

fn who(author: &Option<String>) -> String {
    clean(author.as_deref().unwrap_or("a deleted account"))
}

fn check(out: &mut dyn Write, check: &Check) -> io::Result<()> {
    let (word, style) = match check.state {
        CheckState::Failed => ("failed", RED),
        CheckState::Running => ("running", AMBER),
        CheckState::Passed => ("passed", Style::new()),
        CheckState::Skipped => ("skipped", DIM),
    };
    let group = check.group.as_ref().map(|group| format!("{} / ", clean(group))).unwrap_or_default();
    let required = if check.is_required { " (required)" } else { "" };
    let summary = check.summary.as_ref().map(|summary| format!(": {}", clean(summary))).unwrap_or_default();
    let link = check.url.as_ref().map(|url| format!("  {DIM}{}{DIM:#}", clean(url))).unwrap_or_default();
    writeln!(out, "  {style}{word:7}{style:#}  {group}{}{required}{summary}{link}", clean(&check.name))
}

fn review(out: &mut dyn Write, review: &Review) -> io::Result<()> {
    let deed = match review.verdict {
        ReviewVerdict::Approved => "approved",
        ReviewVerdict::ChangesRequested => "requested changes",
        ReviewVerdict::Commented => "commented",
        ReviewVerdict::Dismissed => "gave a review that was dismissed",
    };
    writeln!(out, "  {} {deed}  {DIM}{}{DIM:#}", who(&review.author), local_time(review.at))?;
    indented(out, "  ", &review.body)
}

fn thread(out: &mut dyn Write, thread: &ReviewThread) -> io::Result<()> {
    let place = format!("{}{}", clean(&thread.path), thread.line.map(|line| format!(":{line}")).unwrap_or_default());
    if thread.is_resolved {
        return writeln!(out, "  {DIM}{place} (resolved){DIM:#}");
    }
    writeln!(out, "  {place}{}", if thread.is_outdated { " (the code has changed since)" } else { "" })?;
    for comment in &thread.comments {
        writeln!(out, "    {}  {DIM}{}{DIM:#}", who(&comment.author), clean(&comment.url))?;
        indented(out, "    ", &comment.body)?;
    }
    if thread.comments_left_out > 0 {
        writeln!(out, "    {DIM}and {} on GitHub{DIM:#}", counted(thread.comments_left_out, "more comment"))?;
    }
    Ok(())
}
