//! What reviewers have said about a pull request, and who has yet to.

use serde_json::json;

use super::asking::{self, Part, Subject, web_link};
use crate::api::wire::pull_requests::{Review, ReviewThread, ReviewVerdict, ThreadComment};
use crate::board::text::prefix;
use crate::engine::Handle;
use crate::host::github::detail::{self, REVIEW_REQUESTS, REVIEWS, THREADS};

const EXCERPT_LINES: usize = 6;
const EXCERPT_LINE_BYTES: usize = 300;

/// Oldest first.
pub async fn verdicts(handle: &Handle, subject: &Subject) -> Part<Review> {
    asking::list(handle, subject, &REVIEWS, json!({})).await.map(|all| all.into_iter().filter_map(review).collect())
}

pub async fn awaited(handle: &Handle, subject: &Subject) -> Part<String> {
    let name = |request: detail::ReviewRequest| request.requested_reviewer?.login;
    let requests = asking::list(handle, subject, &REVIEW_REQUESTS, json!({})).await;
    requests.map(|all| all.into_iter().filter_map(name).collect())
}

/// Unresolved ones first.
pub async fn threads(handle: &Handle, subject: &Subject) -> Part<ReviewThread> {
    asking::list(handle, subject, &THREADS, json!({})).await.map(|all| {
        let mut threads: Vec<_> = all.into_iter().map(thread).collect();
        threads.sort_by_key(|thread| thread.is_resolved);
        threads
    })
}

/// The requests for changes that their authors have not taken back since.
pub fn standing_requests(reviews: &[Review]) -> Vec<&Review> {
    let is_withdrawn = |at: usize| {
        let later = reviews[at + 1..].iter().filter(|later| later.author == reviews[at].author);
        later.map(|later| later.verdict).any(|it| matches!(it, ReviewVerdict::Approved | ReviewVerdict::Dismissed))
    };
    let requests = reviews.iter().enumerate().filter(|(_, review)| review.verdict == ReviewVerdict::ChangesRequested);
    requests.filter(|(at, _)| !is_withdrawn(*at)).map(|(_, review)| review).collect()
}

fn review(review: detail::Review) -> Option<Review> {
    let verdict = match review.state.as_str() {
        "APPROVED" => ReviewVerdict::Approved,
        "CHANGES_REQUESTED" => ReviewVerdict::ChangesRequested,
        "DISMISSED" => ReviewVerdict::Dismissed,
        // Each reply in a thread comes wrapped in a review with no text.
        "COMMENTED" if !review.body.trim().is_empty() => ReviewVerdict::Commented,
        _ => return None,
    };
    Some(Review {
        author: review.author.map(|author| author.login),
        verdict,
        body: review.body,
        url: web_link(review.url).unwrap_or_default(),
        at: review.submitted_at?,
    })
}

fn thread(thread: detail::Thread) -> ReviewThread {
    let hunk = thread.opening.readable().next().map(|opening| opening.diff_hunk).unwrap_or_default();
    let lines: Vec<&str> =
        hunk.lines().filter(|line| !line.starts_with("@@")).map(|line| prefix(line, EXCERPT_LINE_BYTES)).collect();
    let comment = |comment: detail::Comment| ThreadComment {
        author: comment.author.map(|author| author.login),
        body: comment.body,
        url: web_link(comment.url).unwrap_or_default(),
        at: comment.created_at,
    };
    let total = thread.comments.total_count;
    let comments: Vec<_> = thread.comments.readable().map(comment).collect();
    ReviewThread {
        path: thread.path,
        line: thread.line.or(thread.original_line),
        is_resolved: thread.is_resolved,
        is_outdated: thread.is_outdated,
        excerpt: lines[lines.len().saturating_sub(EXCERPT_LINES)..].join("\n"),
        comments_left_out: total.saturating_sub(comments.len() as u64),
        comments,
    }
}
