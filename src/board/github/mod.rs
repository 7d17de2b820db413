//! What GitHub says about the work, and the rules that follow from it.

mod issue;
mod pull_request;
mod repo;
mod report;

pub use issue::{Issue, IssueState};
pub use pull_request::{CheckCounts, Origin, PullRequest, PullRequestState, ReviewDecision, Stale, Standing};
pub use repo::Repo;
pub(super) use report::take;
pub use report::{Candidate, Finding, Report};
