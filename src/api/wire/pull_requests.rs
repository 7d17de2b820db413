//! A pull request in full, and what a person does to one.

use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};

use super::{Card, Warning};
use crate::board::Time;
pub use crate::board::github::CheckState;
use crate::board::github::PullRequest;

#[derive(Debug, Clone, Default, Serialize, Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct PullRequestQuery {
    /// Its address, `owner/name#42` or `42`. Without it, the card's only open one, or else its only one.
    pub which: Option<String>,
}

/// Read from GitHub just now. All of its text is a stranger's.
#[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
pub struct PullRequestDetail {
    pub pull_request: PullRequest,
    #[schema(required)]
    pub author: Option<String>,
    /// Markdown.
    pub body: String,
    pub added: u64,
    pub removed: u64,
    pub files: u64,
    /// Failed ones first, then running ones.
    pub checks: Vec<Check>,
    /// Oldest first.
    pub reviews: Vec<Review>,
    /// The people and teams who were asked, and have not reviewed since.
    pub awaited_reviewers: Vec<String>,
    /// Unresolved ones first.
    pub threads: Vec<ReviewThread>,
    /// Those that the repository allows, the person's usual one first.
    pub merge_methods: Vec<MergeMethod>,
    /// Why it cannot be merged now.
    #[schema(required)]
    pub merge_obstacle: Option<Warning>,
    /// Commits and files on its branch, in the card's folder, that a merge would leave out.
    #[schema(required)]
    pub unpushed_work: Option<Warning>,
    /// Merging puts it in the base branch's queue, which has its own method.
    pub has_merge_queue: bool,
    /// GitHub deletes the branch by itself after a merge.
    pub deletes_branch: bool,
    /// The parts that could not be read.
    pub warnings: Vec<Warning>,
}

#[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
pub struct Check {
    pub name: String,
    /// The workflow or app that runs it.
    #[schema(required)]
    pub group: Option<String>,
    pub state: CheckState,
    /// One line, such as "Timed out".
    #[schema(required)]
    pub summary: Option<String>,
    #[schema(required)]
    pub url: Option<String>,
    pub is_required: bool,
    #[schema(required)]
    pub started_at: Option<Time>,
    #[schema(required)]
    pub ended_at: Option<Time>,
}

#[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
#[schema(as = PullRequestReview)]
pub struct Review {
    #[schema(required)]
    pub author: Option<String>,
    pub verdict: ReviewVerdict,
    /// Markdown.
    pub body: String,
    pub url: String,
    pub at: Time,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum ReviewVerdict {
    Approved,
    ChangesRequested,
    Commented,
    Dismissed,
}

#[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
pub struct ReviewThread {
    pub path: String,
    #[schema(required)]
    pub line: Option<u64>,
    pub is_resolved: bool,
    /// The code has changed since.
    pub is_outdated: bool,
    /// The last lines of the diff that it is about.
    pub excerpt: String,
    pub comments: Vec<ThreadComment>,
    /// How many further comments it has.
    pub comments_left_out: u64,
}

#[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
pub struct ThreadComment {
    #[schema(required)]
    pub author: Option<String>,
    /// Markdown.
    pub body: String,
    pub url: String,
    pub at: Time,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum MergeMethod {
    Merge,
    Squash,
    Rebase,
}

impl MergeMethod {
    pub const ALL: [Self; 3] = [Self::Merge, Self::Squash, Self::Rebase];

    pub fn name(self) -> &'static str {
        match self {
            Self::Merge => "merge",
            Self::Squash => "squash",
            Self::Rebase => "rebase",
        }
    }
}

#[derive(Debug, Clone, Default, Serialize, Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct ProposalQuery {
    /// The branch to merge into. Without it, the one that the work began from, or else the repository's default.
    pub base: Option<String>,
}

/// What opening a pull request would do, for the person to see first.
#[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
pub struct Proposal {
    /// Where it would be opened.
    pub repo: String,
    pub base: String,
    /// The local branch, and the remote that it would be pushed to.
    pub branch: String,
    pub remote: String,
    pub head_commit: String,
    pub title: String,
    pub body: String,
    /// The subjects of the commits that the base lacks and that were not merged, oldest first. At most the newest 250.
    pub commits: Vec<String>,
    /// Changed or untracked files, which would not be in it.
    pub uncommitted_files: u64,
    /// The branch still holds commits that a squash or a rebase has merged.
    #[schema(required)]
    pub merged_commits: Option<Warning>,
    /// The branch's open pull request. With one, the branch is only pushed.
    #[schema(required)]
    pub existing: Option<PullRequest>,
}

/// What is left out is as in the proposal.
#[derive(Debug, Clone, Default, Serialize, Deserialize, ToSchema)]
#[serde(default, deny_unknown_fields)]
pub struct NewPullRequest {
    pub title: Option<String>,
    pub body: Option<String>,
    pub base: Option<String>,
    pub draft: bool,
    /// Nothing is pushed if the branch has moved from this commit.
    pub head_commit: Option<String>,
}

#[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
pub struct Opened {
    pub pull_request: PullRequest,
    /// Otherwise it was open already, and the branch was only pushed.
    pub is_new: bool,
    pub card: Card,
}

#[derive(Debug, Clone, Serialize, Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct FeedbackQuery {
    pub which: Option<String>,
    #[param(inline)]
    pub about: FeedbackKind,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum FeedbackKind {
    /// Failing checks, with the end of their logs.
    Checks,
    /// Unresolved threads, and reviews that request changes.
    Threads,
}

/// A prompt for the person to read, edit and send. Making it sends nothing.
#[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
pub struct Feedback {
    pub text: String,
    /// What could not be read, or did not fit.
    pub warnings: Vec<Warning>,
}

#[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct MergeOrder {
    pub which: Option<String>,
    pub method: MergeMethod,
    /// The commit that the person was shown. Nothing is merged if the head is another.
    pub head_commit: String,
    /// Delete the branch on GitHub afterwards. The local one stays.
    #[serde(default)]
    pub delete_branch: bool,
}

#[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
pub struct Merged {
    /// Still open if it went into a merge queue.
    pub pull_request: PullRequest,
    /// Such as a branch that could not be deleted.
    pub warnings: Vec<Warning>,
    pub card: Card,
}

#[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct PullRequestName {
    /// Its address, `owner/name#42`, or `42` in the card's own repository.
    pub which: String,
}
