//! What GitHub says about the work, and the rules that follow from it.

mod choice;
mod issue;
mod issue_backlog;
mod issue_search;
mod issue_template;
mod lack;
mod news;
mod pull_request;
mod quote;
mod repo;
mod report;
mod standing;
mod wanted;

pub(super) use choice::{MAX_PULL_REQUESTS, dismiss, link};
pub use choice::{Name, choose};
pub use issue::{Issue, IssueState, IssueTie, SeenIssue};
pub(super) use issue_backlog::take_issues;
pub use issue_backlog::{IssueListing, IssueNews, IssueWish};
pub use issue_search::{DEFAULT_ISSUE_SEARCH, IssueSearch};
pub use issue_template::{DEFAULT_ISSUE_TEMPLATE, IssueTemplate};
pub use lack::Lack;
pub use news::{Event, News};
pub(super) use news::{Turn, changed_since, turns};
pub use pull_request::{Origin, PullRequest, PullRequestState, Stale};
pub use quote::{quoted, quoted_code, quoted_line, quoted_within};
pub use repo::Repo;
pub use report::{Candidate, Finding, Report};
pub(super) use report::{follow_branch, follow_sessions, take};
pub use standing::{CheckCounts, CheckState, ReviewDecision, Standing};
pub use wanted::{Pace, branches_to_search, pace_of_branch, pace_of_pull_request};
