//! The check runs and commit statuses of one commit.

use serde_json::json;

use super::asking::{self, Part, Subject, web_link};
use crate::api::wire::pull_requests::Check;
use crate::board::github::CheckState;
use crate::board::text::one_line;
use crate::engine::Handle;
use crate::host::github::checks::{Context, latest};
use crate::host::github::detail::CHECKS;

/// With what only a prompt needs.
pub struct Found {
    pub check: Check,
    /// The id of its job, if GitHub Actions ran it.
    pub job: Option<u64>,
    /// What it says of itself, in Markdown.
    pub report: Option<String>,
    pub was_cancelled: bool,
}

/// Failed ones first, then running ones.
pub async fn read(handle: &Handle, subject: &Subject, commit: &str) -> Part<Found> {
    asking::list(handle, subject, &CHECKS, json!({"commit": commit})).await.map(|all| {
        let mut all: Vec<Found> = latest(all).into_iter().map(found).collect();
        all.sort_by_key(|found| found.check.state);
        all
    })
}

fn found(context: Context) -> Found {
    let (state, conclusion) = (context.state(), context.conclusion.as_deref());
    let ending = match conclusion {
        Some("TIMED_OUT") => Some("Timed out"),
        Some("CANCELLED") => Some("Cancelled"),
        Some("ACTION_REQUIRED") => Some("Waits for someone to act"),
        Some("STARTUP_FAILURE") => Some("Could not start"),
        Some("STALE") => Some("Never finished"),
        _ => None,
    };
    let title = context.title.as_deref().filter(|title| !title.trim().is_empty());
    // A commit status has one time, which is that of its latest state.
    let (started_at, ended_at) = match context.status {
        None if state != CheckState::Running => (None, context.started_at),
        _ => (context.started_at, context.completed_at),
    };
    Found {
        job: context.workflow_run().and(context.database_id),
        was_cancelled: conclusion == Some("CANCELLED"),
        check: Check {
            name: one_line(&context.name, 300),
            group: context.group().map(|group| one_line(group, 300)),
            state,
            summary: title.or(ending).map(|summary| one_line(summary, 300)),
            url: context.details_url.and_then(web_link),
            is_required: context.is_required,
            started_at,
            ended_at,
        },
        report: context.summary.filter(|summary| !summary.trim().is_empty()),
    }
}
