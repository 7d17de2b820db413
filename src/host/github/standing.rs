//! The one query of a round: how some pull requests of a repository stand, and which ones some branches have.

use std::fmt::Write;

use serde::Deserialize;
use serde_json::{Map, Value, json};

use super::checks::{self, Context};
use crate::board::Time;
use crate::board::github::{CheckCounts, PullRequest, PullRequestState, Repo, ReviewDecision, Standing};
use crate::board::text::one_line;

/// Strangers' forks have branches of the same name, and their pull requests are listed too.
const MAX_OF_A_BRANCH: usize = 30;

const IDENTITY: &str = "fragment identity on PullRequest { number url state createdAt closedAt mergedAt }";
const STANDING: &str = "fragment standing on PullRequest {
  ...identity title isDraft headRefName headRefOid baseRefName mergeable reviewDecision
  latestOpinionatedReviews(first: 100, writersOnly: true) { nodes { state } }
}";

/// Where the lists of one pull request go on from.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Cursors {
    pub checks: Option<String>,
    pub threads: Option<String>,
}

/// The query and its variables. The answer has the pull requests as `p0`, `p1` and so on, and the branches as `b0`.
pub fn query(repo: &Repo, numbers: &[(u64, Cursors)], branches: &[String]) -> (String, Value) {
    let (owner, name) = repo.owner_and_name();
    let mut variables = Map::from_iter([("owner".to_owned(), json!(owner)), ("name".to_owned(), json!(name))]);
    let mut argument = |argument: &str, variable: String, value: Option<&String>| {
        let Some(value) = value else { return String::new() };
        variables.insert(variable.clone(), json!(value));
        format!(", {argument}: ${variable}")
    };
    let (mut fields, page) = (String::new(), "pageInfo { hasNextPage endCursor }");
    for (index, (number, from)) in numbers.iter().enumerate() {
        let checks = argument("after", format!("c{index}"), from.checks.as_ref());
        let threads = argument("after", format!("t{index}"), from.threads.as_ref());
        _ = writeln!(
            fields,
            "p{index}: pullRequest(number: {number}) {{ ...standing \
            reviewThreads(first: 100{threads}) {{ {page} nodes {{ isResolved }} }} \
            commits(last: 1) {{ nodes {{ commit {{ oid statusCheckRollup {{ \
            contexts(first: 100{checks}) {{ {page} nodes {{ ...check }} }} }} }} }} }} }}"
        );
    }
    for (index, branch) in branches.iter().enumerate() {
        let head = argument("headRefName", format!("b{index}"), Some(branch));
        _ = writeln!(
            fields,
            "b{index}: pullRequests(first: {MAX_OF_A_BRANCH}{head}, orderBy: {{field: CREATED_AT, direction: DESC}}) \
            {{ nodes {{ ...identity isCrossRepository headRepository {{ nameWithOwner }} }} }}"
        );
    }
    let declared: Vec<_> = variables.keys().map(|name| format!("${name}: String!")).collect();
    // GitHub refuses a fragment that is not used.
    let fragments = match (numbers.is_empty(), branches.is_empty()) {
        (false, _) => [IDENTITY, STANDING, checks::FRAGMENT].join("\n"),
        (true, false) => IDENTITY.to_owned(),
        (true, true) => String::new(),
    };
    let query = format!(
        "query Round({}) {{ rateLimit {{ cost }} viewer {{ login }} repository(owner: $owner, name: $name) {{ \
        defaultBranchRef {{ name }} parent {{ nameWithOwner }}\n{fields} }} }}\n{fragments}",
        declared.join(", ")
    );
    (query, variables.into())
}

#[derive(Debug, Clone, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Identity {
    pub number: u64,
    url: String,
    state: String,
    pub created_at: Time,
    closed_at: Option<Time>,
    merged_at: Option<Time>,
}

impl Identity {
    /// The address is rebuilt from checked parts, on the host that was asked.
    pub fn pull_request(&self, asked: &Repo, at: Time) -> PullRequest {
        let named =
            PullRequest::at(&self.url).filter(|named| named.place().is_some_and(|own| own.host() == asked.host()));
        let (state, finished_at) = match self.state.as_str() {
            "MERGED" => (PullRequestState::Merged, Some(self.merged_at.or(self.closed_at).unwrap_or(at))),
            "CLOSED" => (PullRequestState::Closed, Some(self.closed_at.unwrap_or(at))),
            _ => (PullRequestState::Open, None),
        };
        let base = named.unwrap_or_else(|| PullRequest::of(asked, self.number));
        PullRequest { state, finished_at, checked_at: Some(at), ..base }
    }
}

/// One pull request, as far as its pages have been read.
#[derive(Debug, Clone)]
pub struct Reading {
    identity: Identity,
    standing: Standing,
    checks: Vec<Context>,
    from: Cursors,
    /// Both lists are asked for each time, so the one that has ended repeats its last page.
    has_more: (bool, bool),
}

fn nodes(connection: &Value) -> impl Iterator<Item = &Value> {
    connection["nodes"].as_array().into_iter().flatten().filter(|node| !node.is_null())
}

impl Reading {
    pub fn new(node: &Value) -> Option<Self> {
        let identity = Identity::deserialize(node).ok()?;
        let text = |key: &str| node[key].as_str().map(str::to_owned);
        let has_review = |state: &str| nodes(&node["latestOpinionatedReviews"]).any(|review| review["state"] == state);
        // GitHub gives no decision where no review is required.
        let review = match node["reviewDecision"].as_str() {
            Some("APPROVED") => Some(ReviewDecision::Approved),
            Some("CHANGES_REQUESTED") => Some(ReviewDecision::ChangesRequested),
            Some(_) => Some(ReviewDecision::ReviewRequired),
            None if has_review("CHANGES_REQUESTED") => Some(ReviewDecision::ChangesRequested),
            None => has_review("APPROVED").then_some(ReviewDecision::Approved),
        };
        let standing = Standing {
            title: one_line(node["title"].as_str()?, 300),
            is_draft: node["isDraft"] == true,
            head_branch: text("headRefName")?,
            head_commit: text("headRefOid")?,
            base_branch: text("baseRefName")?,
            review,
            has_conflicts: (node["mergeable"] != "UNKNOWN").then_some(node["mergeable"] == "CONFLICTING"),
            opened_at: identity.created_at,
            ..Standing::default()
        };
        let mut reading =
            Self { identity, standing, checks: Vec::new(), from: Cursors::default(), has_more: (true, true) };
        reading.add_page(node);
        Some(reading)
    }

    /// A push between two pages would mix the checks of two commits, so the reading then begins again.
    pub fn add_page(&mut self, node: &Value) -> bool {
        if node["headRefOid"] != *self.standing.head_commit {
            return false;
        }
        let advance = |connection: &Value, cursor: &mut Option<String>| {
            let next =
                connection["pageInfo"]["endCursor"].as_str().filter(|_| connection["pageInfo"]["hasNextPage"] == true);
            next.map(|next| *cursor = Some(next.to_owned())).is_some()
        };
        if self.has_more.0 {
            let contexts = &node["commits"]["nodes"][0]["commit"]["statusCheckRollup"]["contexts"];
            self.checks.extend(nodes(contexts).filter_map(|check| Context::deserialize(check).ok()));
            self.has_more.0 = advance(contexts, &mut self.from.checks);
        }
        if self.has_more.1 {
            let unresolved = nodes(&node["reviewThreads"]).filter(|thread| thread["isResolved"] == false).count();
            self.standing.unresolved_threads += u32::try_from(unresolved).unwrap_or(0);
            self.has_more.1 = advance(&node["reviewThreads"], &mut self.from.threads);
        }
        true
    }

    pub fn next_page(&self) -> Option<Cursors> {
        (self.has_more.0 || self.has_more.1).then(|| self.from.clone())
    }

    pub fn finish(self, asked: &Repo, at: Time) -> PullRequest {
        let checks: CheckCounts = checks::latest(self.checks).iter().map(Context::state).collect();
        let standing = Some(Box::new(Standing { checks, ..self.standing }));
        PullRequest { standing, ..self.identity.pull_request(asked, at) }
    }
}

/// A pull request whose head has the name of a branch.
#[derive(Debug, Clone)]
pub struct Namesake {
    pub identity: Identity,
    /// The repository of that branch, unless it was deleted.
    pub head: Option<Repo>,
}

pub fn namesakes(asked: &Repo, connection: &Value) -> Vec<Namesake> {
    let read = |node: &Value| {
        let fork = || Repo::new(asked.host(), node["headRepository"]["nameWithOwner"].as_str()?);
        let head = if node["isCrossRepository"] == true { fork() } else { Some(asked.clone()) };
        Some(Namesake { identity: Identity::deserialize(node).ok()?, head })
    };
    nodes(connection).filter_map(read).collect()
}
