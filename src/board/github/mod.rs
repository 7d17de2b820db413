//! What GitHub says about the work, and the rules that follow from it.

mod issue;
mod issue_backlog;
mod issue_search;
mod issue_template;
mod pull_request;
mod quote;
mod repo;
mod report;

pub use issue::{Issue, IssueState, IssueTie, SeenIssue};
pub(super) use issue_backlog::take_issues;
pub use issue_backlog::{IssueListing, IssueNews, IssueWish};
pub use issue_search::{DEFAULT_ISSUE_SEARCH, IssueSearch};
pub use issue_template::{DEFAULT_ISSUE_TEMPLATE, IssueTemplate};
pub use pull_request::{CheckCounts, Origin, PullRequest, PullRequestState, ReviewDecision, Stale, Standing};
pub use quote::{quoted, quoted_line};
pub use repo::Repo;
pub(super) use report::take;
pub use report::{Candidate, Finding, Report};
