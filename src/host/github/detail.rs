//! The queries for one pull request in full. Each part has its own, since a refused field can void a whole answer.

use serde::Deserialize;

use crate::board::Time;

pub const OVERVIEW: &str = "query Overview($owner: String!, $name: String!, $number: Int!) {
  repository(owner: $owner, name: $name) {
    isArchived viewerPermission viewerDefaultMergeMethod deleteBranchOnMerge
    mergeCommitAllowed squashMergeAllowed rebaseMergeAllowed
    pullRequest(number: $number) {
      id body author { login } additions deletions changedFiles headRefOid headRepository { nameWithOwner }
      mergeStateStatus isMergeQueueEnabled isInMergeQueue
    }
  }
}";

#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Overview {
    pub is_archived: bool,
    /// Null for an app's token.
    pub viewer_permission: Option<String>,
    pub viewer_default_merge_method: String,
    pub delete_branch_on_merge: bool,
    pub merge_commit_allowed: bool,
    pub squash_merge_allowed: bool,
    pub rebase_merge_allowed: bool,
    pub pull_request: Summary,
}

#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Summary {
    pub id: String,
    pub body: String,
    pub author: Option<Author>,
    pub additions: u64,
    pub deletions: u64,
    pub changed_files: u64,
    pub head_ref_oid: String,
    /// Null if the fork was deleted.
    pub head_repository: Option<Named>,
    pub merge_state_status: String,
    pub is_merge_queue_enabled: bool,
    pub is_in_merge_queue: bool,
}

#[derive(Debug, Deserialize)]
pub struct Author {
    pub login: String,
}

#[derive(Debug, Clone, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Named {
    pub name_with_owner: String,
}

/// How it stands, without the lists that a round counts.
pub const BARE: &str = "query Bare($owner: String!, $name: String!, $number: Int!) {
  repository(owner: $owner, name: $name) { pullRequest(number: $number) {
    number url state createdAt closedAt mergedAt title isDraft headRefName headRefOid baseRefName mergeable reviewDecision
  } }
}";

/// A query for a list, a page at a time. It takes `$owner`, `$name`, `$number` and `$after`.
pub struct List {
    /// What it lists, in the plural.
    pub noun: &'static str,
    pub query: &'static str,
    /// Where the connection is in the answer.
    pub pointer: &'static str,
    pub max_pages: usize,
}

/// Also takes `$commit`.
pub const CHECKS: List = List {
    noun: "checks",
    query: "query Checks($owner: String!, $name: String!, $number: Int!, $commit: GitObjectID!, $after: String) {
  repository(owner: $owner, name: $name) { object(oid: $commit) { ... on Commit { statusCheckRollup {
    contexts(first: 100, after: $after) {
      pageInfo { hasNextPage endCursor }
      nodes {
        ... on CheckRun {
          databaseId name status conclusion title summary detailsUrl startedAt completedAt
          isRequired(pullRequestNumber: $number)
          checkSuite { app { name } workflowRun { event workflow { databaseId name } } }
        }
        ... on StatusContext { context state description targetUrl createdAt isRequired(pullRequestNumber: $number) }
      }
    }
  } } } }
}",
    pointer: "/repository/object/statusCheckRollup/contexts",
    max_pages: 20,
};

pub const REVIEWS: List = List {
    noun: "reviews",
    query: "query Reviews($owner: String!, $name: String!, $number: Int!, $after: String) {
  repository(owner: $owner, name: $name) { pullRequest(number: $number) {
    reviews(first: 100, after: $after) {
      pageInfo { hasNextPage endCursor }
      nodes { author { login } state body url submittedAt }
    }
  } }
}",
    pointer: "/repository/pullRequest/reviews",
    max_pages: 20,
};

#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Review {
    pub author: Option<Author>,
    pub state: String,
    pub body: String,
    pub url: String,
    pub submitted_at: Option<Time>,
}

pub const REVIEW_REQUESTS: List = List {
    noun: "requests for a review",
    query: "query ReviewRequests($owner: String!, $name: String!, $number: Int!, $after: String) {
  repository(owner: $owner, name: $name) { pullRequest(number: $number) {
    reviewRequests(first: 100, after: $after) {
      pageInfo { hasNextPage endCursor }
      nodes { requestedReviewer { ... on Actor { login } ... on Team { combinedSlug } } }
    }
  } }
}",
    pointer: "/repository/pullRequest/reviewRequests",
    max_pages: 1,
};

#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct ReviewRequest {
    pub requested_reviewer: Option<Reviewer>,
}

#[derive(Debug, Deserialize)]
pub struct Reviewer {
    #[serde(alias = "combinedSlug")]
    pub login: Option<String>,
}

pub const THREADS: List = List {
    noun: "threads",
    query: "query Threads($owner: String!, $name: String!, $number: Int!, $after: String) {
  rateLimit { cost }
  repository(owner: $owner, name: $name) { pullRequest(number: $number) {
    reviewThreads(first: 100, after: $after) {
      pageInfo { hasNextPage endCursor }
      nodes {
        path line originalLine isResolved isOutdated
        opening: comments(first: 1) { nodes { diffHunk } }
        comments(first: 50) { totalCount nodes { author { login } body url createdAt } }
      }
    }
  } }
}",
    pointer: "/repository/pullRequest/reviewThreads",
    max_pages: 20,
};

#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Thread {
    pub path: String,
    pub line: Option<u64>,
    pub original_line: Option<u64>,
    pub is_resolved: bool,
    pub is_outdated: bool,
    pub opening: Nodes<Opening>,
    pub comments: Nodes<Comment>,
}

#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Opening {
    pub diff_hunk: String,
}

#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Comment {
    pub author: Option<Author>,
    pub body: String,
    pub url: String,
    pub created_at: Time,
}

#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Nodes<T> {
    #[serde(default)]
    pub total_count: u64,
    nodes: Option<Vec<Option<T>>>,
}

impl<T> Nodes<T> {
    /// Without those that GitHub withheld.
    pub fn readable(self) -> impl Iterator<Item = T> {
        self.nodes.into_iter().flatten().flatten()
    }
}

/// The newest commits of a pull request.
pub const COMMITS: &str = "query Commits($owner: String!, $name: String!, $number: Int!) {
  repository(owner: $owner, name: $name) { pullRequest(number: $number) {
    commits(last: 100) { nodes { commit { oid } } }
  } }
}";
