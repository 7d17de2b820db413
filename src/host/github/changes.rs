//! The mutations that open and merge a pull request, and the queries that come before them.

use serde::Deserialize;

use super::detail::{Named, Nodes};

/// What a repository holds for a new pull request from the branch `$head`. `$base` is a whole ref name.
pub const TARGET: &str = "query Target($owner: String!, $name: String!, $head: String!, $base: String!) {
  repository(owner: $owner, name: $name) {
    id isArchived
    defaultBranchRef { id name target { oid } }
    base: ref(qualifiedName: $base) { id name target { oid } }
    pullRequestTemplates { filename body }
    open: pullRequests(headRefName: $head, states: OPEN, first: 100) { nodes { ...Earlier } }
    merged: pullRequests(headRefName: $head, states: MERGED, last: 20) { nodes { ...Earlier } }
  }
}
fragment Earlier on PullRequest {
  number headRefOid headRepository { nameWithOwner } baseRef { id name target { oid } }
}";

#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Target {
    pub id: String,
    pub is_archived: bool,
    /// Null while the repository is empty.
    pub default_branch_ref: Option<Ref>,
    pub base: Option<Ref>,
    pub pull_request_templates: Option<Vec<Template>>,
    pub open: Nodes<Earlier>,
    pub merged: Nodes<Earlier>,
}

#[derive(Debug, Clone, Deserialize)]
pub struct Ref {
    pub id: String,
    pub name: String,
    pub target: Object,
}

#[derive(Debug, Clone, Deserialize)]
pub struct Object {
    pub oid: String,
}

#[derive(Debug, Deserialize)]
pub struct Template {
    pub filename: Option<String>,
    pub body: Option<String>,
}

/// A pull request from a branch of that name, in any fork.
#[derive(Debug, Clone, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Earlier {
    pub number: u64,
    pub head_ref_oid: String,
    pub head_repository: Option<Named>,
    pub base_ref: Option<Ref>,
}

/// A branch of the repository that is pushed to. `$ref` is the whole ref name of `$branch`.
pub const BRANCH: &str = "query Branch($owner: String!, $name: String!, $branch: String!, $ref: String!) {
  repository(owner: $owner, name: $name) {
    id
    defaultBranchRef { id name target { oid } }
    tip: ref(qualifiedName: $ref) { id name target { oid } }
    onto: pullRequests(baseRefName: $branch, states: OPEN, first: 1) { nodes { number } }
    from: pullRequests(headRefName: $branch, states: OPEN, first: 100) { nodes { number isCrossRepository } }
  }
}";

#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Branch {
    pub id: String,
    pub default_branch_ref: Option<Ref>,
    pub tip: Option<Ref>,
    pub onto: Nodes<Dependent>,
    pub from: Nodes<Dependent>,
}

/// An open pull request that would be closed if the branch were deleted, unless it comes from a fork's namesake.
#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Dependent {
    pub number: u64,
    #[serde(default)]
    pub is_cross_repository: bool,
}

pub const CREATE: &str = "mutation Create($input: CreatePullRequestInput!) {
  done: createPullRequest(input: $input) { pullRequest { number } }
}";

pub const MERGE: &str = "mutation Merge($input: MergePullRequestInput!) {
  done: mergePullRequest(input: $input) { pullRequest { merged mergedAt } }
}";

pub const ENQUEUE: &str = "mutation Enqueue($input: EnqueuePullRequestInput!) {
  done: enqueuePullRequest(input: $input) { mergeQueueEntry { id } }
}";

pub const DELETE_REF: &str = "mutation DeleteRef($input: DeleteRefInput!) {
  done: deleteRef(input: $input) { clientMutationId }
}";
