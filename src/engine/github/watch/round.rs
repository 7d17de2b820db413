//! One round for one repository: asks, and tells the board what it heard.

use std::collections::BTreeSet;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::time::Instant;

use super::plan::{Search, Wants};
use super::schedule::Outcome;
use crate::board::github::{Candidate, Finding, PullRequest, Repo, Report};
use crate::board::{Action, Setback};
use crate::engine::github::gateway::{self, Asker};
use crate::engine::github::locked;
use crate::engine::github::standing::{self, Batch};
use crate::engine::{Handle, now};
use crate::error::ErrorKind;
use crate::host::github::standing::Namesake;

pub async fn run(handle: &Handle, asker: Asker, repo: &Repo, wants: &Wants) {
    let (numbers, size) = (wants.numbers(), locked(&handle.github.schedule).batch_size(repo));
    let names: Vec<String> =
        wants.searches().map(|search| search.name.clone()).collect::<BTreeSet<_>>().into_iter().collect();
    let (mut outcome, mut gist) = (Outcome { is_answered: true, ..Outcome::default() }, DefaultHasher::new());
    let (mut findings, began_at) = (Vec::new(), Instant::now());
    for at in (0..numbers.len().max(names.len())).step_by(size) {
        let (some_numbers, some_names) = (part(&numbers, at, size), part(&names, at, size));
        match standing::read(handle, asker, repo, some_numbers, some_names).await {
            Ok(batch) => {
                findings.extend(wants.searches().filter_map(|search| on_branch(repo, search, &batch)));
                let unread = batch.branches.into_values().filter_map(Result::err);
                let unread = unread.chain(batch.pull_requests.values().filter_map(|read| read.clone().err()));
                outcome.problem = outcome.problem.or(unread.into_iter().next());
                outcome.parent = batch.parent;
                for (number, read) in batch.pull_requests {
                    read.as_ref().ok().map(|pr| format!("{number} {:?} {:?}", pr.state, pr.standing)).hash(&mut gist);
                    findings.push(standing::finding(repo, number, read));
                }
            }
            Err(error) => {
                let (numbers, cause) =
                    (part(&numbers, at, usize::MAX).to_vec(), Setback::new(&error.message, &error.hint));
                findings.push(Finding::Unread { repo: repo.clone(), numbers, cause });
                (outcome.is_answered, outcome.is_gone) = (false, error.kind == ErrorKind::NotFound);
                outcome.was_too_slow = gateway::is_struggling(handle, repo.host());
                outcome.problem = Some(error);
                break;
            }
        }
    }
    outcome.gist = gist.finish();
    // Or a slow failure would mark as stale what a later round has just read.
    let mut newest = handle.github.newest_rounds.lock().await;
    if newest.get(repo).is_some_and(|newest| *newest > began_at) {
        return;
    }
    newest.insert(repo.clone(), began_at);
    _ = handle.act(Action::Reported(Report { findings })).await;
    locked(&handle.github.schedule).record(repo, wants, outcome, now());
}

fn part<T>(all: &[T], from: usize, size: usize) -> &[T] {
    &all[from.min(all.len())..from.saturating_add(size).min(all.len())]
}

fn on_branch(repo: &Repo, search: &Search, batch: &Batch) -> Option<Finding> {
    // Everyone works on the default branch, so its pull requests are nobody's.
    let found = batch
        .branches
        .get(&search.name)?
        .as_ref()
        .ok()
        .filter(|_| batch.default_branch.as_ref() != Some(&search.name))?;
    let is_ours = |head: &Repo| search.heads.contains(head) || batch.login.as_deref() == Some(head.owner_and_name().0);
    let candidate = |Namesake { identity, .. }: &Namesake| Candidate {
        pull_request: PullRequest {
            checked_at: None,
            ..PullRequest::of(repo, identity.number).updated(identity.pull_request(repo, now()))
        },
        opened_at: identity.created_at,
        only_if_newer: search.only_if_newer,
    };
    let candidates: Vec<_> =
        found.iter().filter(|namesake| namesake.head.as_ref().is_some_and(is_ours)).map(candidate).collect();
    (!candidates.is_empty()).then(|| Finding::OnBranch {
        card: search.card.clone(),
        branch: search.branch.clone(),
        candidates,
    })
}
