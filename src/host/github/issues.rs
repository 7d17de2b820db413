//! The query for a repository's issues, and what its answer holds.

use serde::Deserialize;
use serde_json::{Value, json};

use super::Answer;
use crate::board::Time;
use crate::board::github::{Issue, IssueState, Repo, SeenIssue};
use crate::board::text::one_line;

/// Of a search, and of issues asked for by number. Each such page costs about one point of the quota.
pub const PAGE_SIZE: usize = 50;

const FIELDS: &str = "fragment Fields on Issue { id number title body state createdAt author { login } \
    repository { nameWithOwner } labels(first: 20) { totalCount nodes { name } } assignees(first: 10) { nodes { login } } }";

pub struct Question<'a> {
    pub repo: &'a Repo,
    /// The whole search, and the cursor of the page before.
    pub search: Option<(&'a str, Option<&'a str>)>,
    pub numbers: &'a [u64],
}

#[derive(Debug, Default)]
pub struct Page {
    /// The name that the repository has now. `None` if it cannot be seen.
    pub repo: Option<Repo>,
    pub viewer: String,
    pub found: Vec<SeenIssue>,
    /// How many the search has on all its pages.
    pub total: usize,
    pub next: Option<String>,
    pub read: Vec<SeenIssue>,
    pub gone: Vec<u64>,
    /// Why some of what was asked for is missing.
    pub fault: Option<String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Node {
    id: String,
    number: u64,
    title: String,
    body: String,
    state: String,
    created_at: Time,
    author: Option<Named>,
    repository: Named,
    labels: List,
    assignees: List,
}

#[derive(Deserialize)]
struct Named {
    #[serde(alias = "login", alias = "nameWithOwner")]
    name: String,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct List {
    #[serde(default)]
    total_count: usize,
    nodes: Vec<Named>,
}

impl Question<'_> {
    /// The query and its variables.
    pub fn request(&self) -> (String, Value) {
        let (owner, name) = self.repo.owner_and_name();
        let mut variables = json!({"owner": owner, "name": name});
        let (mut parameters, mut issues, mut search) = (String::new(), String::new(), String::new());
        for (index, number) in self.numbers.iter().enumerate() {
            parameters += &format!(", $n{index}: Int!");
            issues += &format!(" i{index}: issue(number: $n{index}) {{ ...Fields }}");
            variables[format!("n{index}")] = json!(number);
        }
        if let Some((text, after)) = self.search {
            parameters += ", $search: String!, $after: String";
            search = format!(
                "search(type: ISSUE, query: $search, first: {PAGE_SIZE}, after: $after) \
                 {{ issueCount pageInfo {{ hasNextPage endCursor }} nodes {{ ...Fields }} }}"
            );
            (variables["search"], variables["after"]) = (json!(text), json!(after));
        }
        let query = format!(
            "query Issues($owner: String!, $name: String!{parameters}) {{ rateLimit {{ cost }} viewer {{ login }} \
             repository(owner: $owner, name: $name) {{ nameWithOwner{issues} }} {search} }} {FIELDS}"
        );
        (query, variables)
    }

    pub fn page(&self, answer: &Answer) -> Page {
        let (repository, search) = (&answer.data["repository"], &answer.data["search"]);
        let has_next = search["pageInfo"]["hasNextPage"] == true;
        let mut page = Page {
            repo: repository["nameWithOwner"].as_str().and_then(|name| Repo::new(self.repo.host(), name)),
            viewer: answer.data["viewer"]["login"].as_str().unwrap_or_default().to_owned(),
            total: search["issueCount"].as_u64().unwrap_or(0) as usize,
            next: search["pageInfo"]["endCursor"].as_str().filter(|_| has_next).map(str::to_owned),
            ..Page::default()
        };
        let nodes = search["nodes"].as_array().map(Vec::as_slice);
        page.found = nodes.unwrap_or_default().iter().filter_map(|node| self.issue(node)).collect();
        let mut is_whole = self.search.is_none() || nodes.is_some_and(|nodes| nodes.len() == page.found.len());
        let mut faults: Vec<_> = answer.faults.iter().collect();
        for (index, number) in self.numbers.iter().enumerate() {
            let alias = format!("i{index}");
            let says_gone = faults
                .iter()
                .position(|fault| fault.kind.as_deref() == Some("NOT_FOUND") && fault.path == ["repository", &alias]);
            match (self.issue(&repository[&alias]), says_gone) {
                (Some(seen), _) if seen.issue.place() == page.repo => page.read.push(seen),
                (Some(_), _) => page.gone.push(*number),
                (None, Some(fault)) => {
                    faults.remove(fault);
                    page.gone.push(*number);
                }
                (None, None) => is_whole = false,
            }
        }
        let unexplained = (!is_whole || page.repo.is_none()).then(|| "Part of GitHub's answer is missing".to_owned());
        page.fault = faults.first().map(|fault| one_line(&fault.message, 300)).or(unexplained);
        page.found.retain(|seen| seen.issue.place() == page.repo);
        page
    }

    fn issue(&self, node: &Value) -> Option<SeenIssue> {
        let (node, host) = (Node::deserialize(node).ok()?, self.repo.host());
        let repo = Some(node.repository.name).filter(|name| Repo::new(host, name).is_some())?;
        let names = |list: List| list.nodes.into_iter().map(|named| named.name).collect();
        Some(SeenIssue {
            key: format!("{host} {}", node.id),
            body: node.body,
            has_all_labels: node.labels.total_count <= node.labels.nodes.len(),
            assignees: names(node.assignees),
            opened_at: node.created_at,
            issue: Issue {
                // Made of parts that were checked, since it goes into a prompt unquoted.
                url: format!("https://{host}/{repo}/issues/{}", node.number),
                repo,
                number: node.number,
                title: node.title,
                state: if node.state == "OPEN" { IssueState::Open } else { IssueState::Closed },
                author: node.author.map(|author| author.name),
                labels: names(node.labels),
            },
        })
    }
}
