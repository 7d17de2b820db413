//! Reads how pull requests stand, to their last page, and tells the board.

use std::collections::BTreeMap;

use serde_json::Value;

use super::gateway::{self, Asker};
use crate::board::Action;
use crate::board::github::{Finding, PullRequest, Repo, Report, Stale};
use crate::board::text::one_line;
use crate::engine::{Handle, now};
use crate::error::{Error, ErrorKind, Result};
use crate::host::github::standing::{self, Cursors, Namesake, Reading};
use crate::host::github::{Answer, Fault};

/// Of 100 checks or threads each.
const MAX_PAGES: usize = 50;
/// A larger one is no `Int` to GraphQL, and would fail the whole query.
const MAX_NUMBER: u64 = i32::MAX as u64;

#[derive(Debug, Default)]
pub struct Batch {
    pub pull_requests: BTreeMap<u64, Result<PullRequest>>,
    pub branches: BTreeMap<String, Result<Vec<Namesake>>>,
    pub login: Option<String>,
    pub default_branch: Option<String>,
    /// What the repository was forked from.
    pub parent: Option<Repo>,
}

pub async fn read_one(handle: &Handle, asker: Asker, repo: &Repo, number: u64) -> Result<PullRequest> {
    let outcome = async {
        read(handle, asker, repo, &[number], &[])
            .await?
            .pull_requests
            .remove(&number)
            .ok_or_else(|| gone(repo, number))?
    };
    let outcome = outcome.await;
    handle.act(Action::Reported(Report { findings: vec![finding(repo, number, outcome.clone())] })).await?;
    outcome
}

pub fn finding(repo: &Repo, number: u64, outcome: Result<PullRequest>) -> Finding {
    let repo = repo.clone();
    match outcome {
        Ok(now) => Finding::Read { repo, number, now },
        Err(error) => Finding::Unread {
            repo,
            numbers: vec![number],
            cause: crate::board::Setback::new(error.message, error.hint),
        },
    }
}

/// One query, and more only for lists that are longer than a page. Fails with `NotFound` if the repository is gone.
pub async fn read(handle: &Handle, asker: Asker, repo: &Repo, numbers: &[u64], branches: &[String]) -> Result<Batch> {
    let (mut batch, began_at) = (Batch::default(), now());
    let (possible, impossible): (Vec<u64>, Vec<u64>) = numbers.iter().partition(|number| **number <= MAX_NUMBER);
    batch.pull_requests.extend(impossible.into_iter().map(|number| (number, Err(gone(repo, number)))));
    let mut open: Vec<(u64, Option<Reading>)> = possible.into_iter().map(|number| (number, None)).collect();
    for page in 1..=MAX_PAGES {
        let from = |(number, reading): &(u64, Option<Reading>)| {
            (*number, reading.as_ref().and_then(Reading::next_page).unwrap_or_default())
        };
        let asked: Vec<(u64, Cursors)> = open.iter().map(from).collect();
        let (query, variables) = standing::query(repo, &asked, if page == 1 { branches } else { &[] });
        let answer = gateway::graphql(handle, asker, repo, &query, variables).await?;
        if answer.data["repository"].is_null() {
            return Err(unreadable(repo, answer.faults.first()));
        }
        if page == 1 {
            batch.take_first_page(repo, branches, &answer);
        }
        for (index, (number, earlier)) in std::mem::take(&mut open).into_iter().enumerate() {
            let (node, fault) = part(&answer, &format!("p{index}"));
            let reading = match earlier {
                Some(mut reading) if !node.is_null() => {
                    if !reading.add_page(node) && page < MAX_PAGES {
                        open.push((number, None));
                        continue;
                    }
                    Some(reading)
                }
                _ => Reading::new(node),
            };
            let outcome = match reading {
                Some(reading) if reading.next_page().is_some() && fault.is_none() && page < MAX_PAGES => {
                    open.push((number, Some(reading)));
                    continue;
                }
                Some(reading) => {
                    let too_long =
                        || Error::new(ErrorKind::TooLarge, "It has over 5,000 checks or threads", "See it on GitHub.");
                    let gap = fault.map(refused).or_else(|| reading.next_page().map(|_| too_long()));
                    let stale =
                        gap.map(|gap| Box::new(Stale { since: began_at, message: gap.message, hint: gap.hint }));
                    Ok(PullRequest { stale, ..reading.finish(repo, began_at) })
                }
                None => Err(fault.filter(|fault| !is_not_found(fault)).map_or_else(|| gone(repo, number), refused)),
            };
            batch.pull_requests.insert(number, outcome);
        }
        if open.is_empty() {
            break;
        }
    }
    Ok(batch)
}

impl Batch {
    fn take_first_page(&mut self, repo: &Repo, branches: &[String], answer: &Answer) {
        let repository = &answer.data["repository"];
        self.login = answer.data["viewer"]["login"].as_str().map(str::to_lowercase);
        self.default_branch = repository["defaultBranchRef"]["name"].as_str().map(str::to_owned);
        self.parent = repository["parent"]["nameWithOwner"].as_str().and_then(|name| Repo::new(repo.host(), name));
        for (index, branch) in branches.iter().enumerate() {
            let (connection, fault) = part(answer, &format!("b{index}"));
            let found = standing::namesakes(repo, connection);
            self.branches
                .insert(branch.clone(), fault.filter(|_| found.is_empty()).map(refused).map_or(Ok(found), Err));
        }
    }
}

/// What the repository has under an alias, and the first fault within that.
fn part<'a>(answer: &'a Answer, alias: &str) -> (&'a Value, Option<&'a Fault>) {
    let fault = answer.faults.iter().find(|fault| fault.path.get(1).is_some_and(|step| step == alias));
    (&answer.data["repository"][alias], fault)
}

fn is_not_found(fault: &Fault) -> bool {
    fault.kind.as_deref() == Some("NOT_FOUND")
}

fn gone(repo: &Repo, number: u64) -> Error {
    let hint = "Check the number. If it is on a card by mistake, dismiss it.";
    Error::new(ErrorKind::NotFound, format!("{repo} has no pull request {number}"), hint)
}

fn refused(fault: &Fault) -> Error {
    let message = format!("GitHub did not answer in full: {}", one_line(&fault.message, 300).trim_end_matches('.'));
    Error::new(ErrorKind::Unavailable, message, "If it lasts, see what your login may read: `gh auth status`.")
}

fn unreadable(repo: &Repo, fault: Option<&Fault>) -> Error {
    match fault.filter(|fault| !is_not_found(fault)) {
        Some(fault) => refused(fault),
        None => Error::new(
            ErrorKind::NotFound,
            format!("GitHub has no repository {repo}, or your login cannot see it"),
            "If it was deleted, dismiss its pull requests. `gh auth status` shows the login.",
        ),
    }
}
