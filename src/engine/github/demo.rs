//! Stands in for GitHub in `andon demo`, from `demo.toml`.

use std::sync::LazyLock;
use std::time::Duration;

use serde::Deserialize;

use crate::api::wire::pull_requests::{
    Check, MergeMethod, PullRequestDetail, Review, ReviewThread, ReviewVerdict, ThreadComment,
};
use crate::board::github::{
    CheckState, Finding, Issue, IssueListing, IssueNews, IssueState, IssueWish, PullRequest, PullRequestState, Repo,
    Report, ReviewDecision, SeenIssue, Standing,
};
use crate::board::{Action, Time};
use crate::config::LOCAL;
use crate::engine::{Engine, Handle, now};
use crate::error::Result;

const VIEWER: &str = "dev";
const REVIEWER: &str = "reviewer";
/// Each pull request was opened this long ago, and all else happened half as long ago.
const AGE: Duration = Duration::from_mins(30);

static SCRIPT: LazyLock<Script> =
    LazyLock::new(|| toml::from_str(include_str!("demo.toml")).expect("a test runs the demo"));

#[derive(Deserialize)]
struct Script {
    pull_request: Vec<ScriptedPullRequest>,
    issue: Vec<ScriptedIssue>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct ScriptedPullRequest {
    project: String,
    number: u64,
    branch: String,
    title: String,
    description: String,
    /// Lines added, lines removed, and files.
    size: [u64; 3],
    /// A name, a state and a summary.
    checks: Vec<(String, CheckState, String)>,
    review: Option<(ReviewVerdict, String)>,
    /// A path, a line, the code there and the comment on it.
    #[serde(default)]
    threads: Vec<(String, u64, String, String)>,
    #[serde(default)]
    is_draft: bool,
    #[serde(default)]
    is_merged: bool,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct ScriptedIssue {
    project: String,
    number: u64,
    title: String,
    body: String,
    labels: Vec<String>,
}

pub async fn play(handle: Handle) -> Result<()> {
    for issue in &SCRIPT.issue {
        handle.act(Action::IssuesSeen(IssueNews::Listed(Box::new(issue.listing())))).await?;
    }
    let linked = |engine: &Engine| engine.state.cards().map(|card| card.links.pull_requests.len()).sum::<usize>();
    while handle.read(linked).await? < SCRIPT.pull_request.len() {
        tokio::time::sleep(Duration::from_millis(20)).await;
    }
    let findings = SCRIPT.pull_request.iter().map(ScriptedPullRequest::finding).collect();
    handle.act(Action::Reported(Report { findings })).await.map(drop)
}

/// `None` for one that the script does not have.
pub fn detail(pull_request: &PullRequest) -> Option<PullRequestDetail> {
    let it = SCRIPT.pull_request.iter().find(|it| it.link().is_same(pull_request))?;
    let (url, opened_at) = (&pull_request.url, pull_request.standing.as_ref()?.opened_at);
    let (author, at) = (Some(REVIEWER.to_owned()), opened_at + AGE / 2);
    let check = |(name, state, summary): (String, _, String)| Check {
        state,
        group: Some("CI".to_owned()),
        summary: Some(summary).filter(|text| !text.is_empty()),
        url: Some(format!("{url}/checks")),
        is_required: false,
        started_at: Some(at),
        ended_at: (state != CheckState::Running).then(|| at + Duration::from_secs(400 / name.len() as u64)),
        name,
    };
    let review = |(verdict, body)| Review { author: author.clone(), verdict, body, url: url.clone(), at };
    let thread = |(path, line, excerpt, body)| ReviewThread {
        path,
        line: Some(line),
        is_resolved: false,
        is_outdated: false,
        excerpt,
        comments: vec![ThreadComment { author: author.clone(), body, url: url.clone(), at }],
        comments_left_out: 0,
    };
    let [added, removed, files] = it.size;
    Some(PullRequestDetail {
        pull_request: pull_request.clone(),
        author: Some(VIEWER.to_owned()),
        body: it.description.clone(),
        added,
        removed,
        files,
        checks: it.checks.iter().cloned().map(check).collect(),
        reviews: it.review.iter().cloned().map(review).collect(),
        awaited_reviewers: Vec::new(),
        threads: it.threads.iter().cloned().map(thread).collect(),
        merge_methods: vec![MergeMethod::Squash],
        merge_obstacle: None,
        unpushed_work: None,
        has_merge_queue: false,
        deletes_branch: true,
        warnings: Vec::new(),
    })
}

fn repo_of(project: &str) -> Repo {
    Repo::new("github.com", &format!("example/{project}")).expect("a test runs the demo")
}

fn ago(age: Duration) -> Time {
    (now().timestamp() - age).into()
}

impl ScriptedPullRequest {
    fn link(&self) -> PullRequest {
        PullRequest::of(&repo_of(&self.project), self.number)
    }

    fn finding(&self) -> Finding {
        let standing = Standing {
            title: self.title.clone(),
            is_draft: self.is_draft,
            head_branch: self.branch.clone(),
            head_commit: format!("{:032x}{:08x}", xxhash_rust::xxh3::xxh3_128(self.title.as_bytes()), self.number),
            base_branch: "main".to_owned(),
            checks: self.checks.iter().map(|(_, state, _)| *state).collect(),
            review: match self.review {
                Some((ReviewVerdict::Approved, _)) => Some(ReviewDecision::Approved),
                Some((ReviewVerdict::ChangesRequested, _)) => Some(ReviewDecision::ChangesRequested),
                _ => None,
            },
            unresolved_threads: self.threads.len() as u32,
            has_conflicts: Some(false),
            opened_at: ago(AGE),
        };
        let now = PullRequest {
            state: if self.is_merged { PullRequestState::Merged } else { PullRequestState::Open },
            finished_at: self.is_merged.then(|| ago(AGE / 2)),
            standing: Some(Box::new(standing)),
            checked_at: Some(now()),
            ..self.link()
        };
        Finding::Read { repo: repo_of(&self.project), number: self.number, now }
    }
}

impl ScriptedIssue {
    fn listing(&self) -> IssueListing {
        let repo = repo_of(&self.project);
        let issue = Issue {
            repo: repo.name().to_owned(),
            number: self.number,
            url: format!("https://{}/{}/issues/{}", repo.host(), repo.name(), self.number),
            title: self.title.clone(),
            state: IssueState::Open,
            author: Some(REVIEWER.to_owned()),
            labels: self.labels.clone(),
        };
        let (key, body, assignees) = (issue.url.clone(), self.body.clone(), vec![VIEWER.to_owned()]);
        let project = format!("/home/dev/{}", self.project);
        IssueListing {
            machine: LOCAL.to_owned(),
            repo,
            wish: Some(IssueWish { project, search: Default::default(), template: Default::default() }),
            viewer: VIEWER.to_owned(),
            found: vec![SeenIssue { issue, key, body, assignees, has_all_labels: true, opened_at: ago(AGE) }],
            is_complete: false,
            read: Vec::new(),
            gone: Vec::new(),
        }
    }
}
