//! One pull request in full.

use serde_json::{Value, json};

use super::asking::{self, Subject};
use super::{checks, conflict, obstacle, reviews, unpushed};
use crate::api::wire::pull_requests::{MergeMethod, PullRequestDetail};
use crate::board::Card;
use crate::board::github::{self, PullRequest, Stale, Standing};
use crate::engine::github::gateway::{self, Asker};
use crate::engine::github::{demo, standing};
use crate::engine::{Handle, now};
use crate::error::{ErrorKind, Result};
use crate::host::github::detail::{BARE, OVERVIEW, Overview};
use crate::host::github::standing::Reading;

const ATTEMPTS: usize = 3;

/// What the card shows and what merging depends on, both of one head commit.
pub struct Snapshot {
    pub pull_request: PullRequest,
    pub standing: Standing,
    pub overview: Overview,
}

impl Snapshot {
    pub async fn take(handle: &Handle, subject: &Subject) -> Result<Self> {
        for _ in 0..ATTEMPTS {
            let pull_request = current(handle, subject).await?;
            let variables = json!({"number": subject.number});
            let overview: Overview = asking::repository(handle, &subject.repo, OVERVIEW, variables).await?;
            let standing = pull_request.standing.as_deref().cloned();
            if let Some(standing) = standing.filter(|it| it.head_commit == overview.pull_request.head_ref_oid) {
                return Ok(Self { pull_request, standing, overview });
            }
        }
        Err(conflict(format!("{subject} kept getting new commits while it was read"), "Try again in a moment."))
    }

    /// The person's usual one first.
    pub fn merge_methods(&self) -> Vec<MergeMethod> {
        let it = &self.overview;
        let allowed = [it.merge_commit_allowed, it.squash_merge_allowed, it.rebase_merge_allowed];
        let mut methods: Vec<_> = MergeMethod::ALL.into_iter().zip(allowed).filter(|it| it.1).map(|it| it.0).collect();
        methods.sort_by_key(|method| !method.name().eq_ignore_ascii_case(&it.viewer_default_merge_method));
        methods
    }
}

/// Also updates the card. If GitHub withholds a list, it is marked stale and counts nothing.
pub async fn current(handle: &Handle, Subject { repo, number }: &Subject) -> Result<PullRequest> {
    let error = match standing::read_one(handle, Asker::Person, repo, *number).await {
        Err(error) if error.kind == ErrorKind::Unavailable && !gateway::is_struggling(handle, repo.host()) => error,
        outcome => return outcome,
    };
    let bare = asking::repository::<Value>(handle, repo, BARE, json!({"number": number})).await;
    let Some(reading) = bare.ok().and_then(|found| Reading::new(&found["pullRequest"])) else { return Err(error) };
    let stale = Stale { since: now(), message: error.message, hint: error.hint };
    Ok(PullRequest { stale: Some(Box::new(stale)), ..reading.finish(repo, now()) })
}

pub async fn read(handle: &Handle, card: &Card, which: Option<&str>) -> Result<PullRequestDetail> {
    if handle.read(|engine| engine.options.demo).await?
        && let Some(detail) = demo::detail(github::choose(&card.links.pull_requests, which)?)
    {
        return Ok(detail);
    }
    let subject = Subject::chosen(card, which)?;
    let snapshot = Snapshot::take(handle, &subject).await?;
    let (checks, reviews, awaited, threads, unpushed_work) = tokio::join!(
        checks::read(handle, &subject, &snapshot.standing.head_commit),
        reviews::verdicts(handle, &subject),
        reviews::awaited(handle, &subject),
        reviews::threads(handle, &subject),
        unpushed::work(handle, card, &subject, &snapshot),
    );
    let (merge_methods, merge_obstacle) = (snapshot.merge_methods(), obstacle::to_merging(&snapshot));
    let (summary, mut pull_request) = (snapshot.overview.pull_request, snapshot.pull_request);
    // The counts must agree with the lists beside them, which were read later.
    if let Some(standing) = &mut pull_request.standing {
        standing.checks = checks.items.iter().map(|found| found.check.state).collect();
        standing.unresolved_threads = threads.items.iter().map(|thread| u32::from(!thread.is_resolved)).sum();
    }
    Ok(PullRequestDetail {
        pull_request,
        author: summary.author.map(|author| author.login),
        body: summary.body,
        added: summary.additions,
        removed: summary.deletions,
        files: summary.changed_files,
        checks: checks.items.into_iter().map(|found| found.check).collect(),
        reviews: reviews.items,
        awaited_reviewers: awaited.items,
        threads: threads.items,
        merge_methods,
        merge_obstacle,
        unpushed_work,
        has_merge_queue: summary.is_merge_queue_enabled,
        deletes_branch: snapshot.overview.delete_branch_on_merge,
        warnings: [checks.gap, reviews.gap, awaited.gap, threads.gap].into_iter().flatten().collect(),
    })
}
