//! Why a pull request cannot be merged now.

use super::detail::Snapshot;
use super::warning;
use crate::api::wire::Warning;
use crate::board::github::{PullRequestState, ReviewDecision, Standing};

/// A cause and a hint.
type Why = (&'static str, &'static str);

/// GitHub would let an administrator past a branch's rules without a word, so they are held to here.
pub fn to_merging(Snapshot { pull_request, standing, overview }: &Snapshot) -> Option<Warning> {
    let summary = &overview.pull_request;
    let may_write = overview.viewer_permission.as_deref().is_none_or(|it| matches!(it, "WRITE" | "MAINTAIN" | "ADMIN"));
    let (message, hint) = match summary.merge_state_status.as_str() {
        _ if pull_request.state == PullRequestState::Merged => ("It is merged already", "There is nothing left to do."),
        _ if pull_request.state == PullRequestState::Closed => ("It is closed", "Reopen it on GitHub first."),
        _ if overview.is_archived => ("Its repository is archived", "An owner can unarchive it on GitHub."),
        _ if summary.is_in_merge_queue => ("It is in the merge queue", "GitHub merges it when its turn comes."),
        _ if standing.is_draft => ("It is a draft", "Mark it as ready for review on GitHub."),
        status if status == "DIRTY" || standing.has_conflicts == Some(true) => {
            ("It conflicts with its base branch", "Merge the base into its branch, resolve the conflicts, and push.")
        }
        _ if !may_write => ("Your login may not merge in its repository", "Ask a maintainer to merge it."),
        // A queue brings a branch up to date itself, and has the last word on what it takes.
        "BEHIND" if !summary.is_merge_queue_enabled => {
            ("It must be up to date with its base branch", "Merge the base into its branch, and push.")
        }
        "BLOCKED" if summary.is_merge_queue_enabled => lacking_review(standing)?,
        "BLOCKED" => lacking_review(standing).unwrap_or_else(|| unmet_rule(standing)),
        _ => return None,
    };
    Some(warning(message, hint))
}

fn lacking_review(standing: &Standing) -> Option<Why> {
    match standing.review? {
        ReviewDecision::ChangesRequested => Some(("Changes were requested", "Make them, and ask for another review.")),
        ReviewDecision::ReviewRequired => Some(("It needs an approving review", "Ask for one on GitHub.")),
        ReviewDecision::Approved => None,
    }
}

/// GitHub does not say which rule it is.
fn unmet_rule(standing: &Standing) -> Why {
    if standing.checks.failed > 0 {
        ("The base branch's rules block it, and checks are failing", "Make the required checks pass.")
    } else if standing.checks.running > 0 {
        ("The base branch's rules block it, and checks are still running", "Wait for the required checks.")
    } else if standing.unresolved_threads > 0 {
        ("The base branch's rules block it, and threads are unresolved", "Resolve them on GitHub.")
    } else {
        ("The base branch's rules block it", "Its page on GitHub says which rule.")
    }
}
