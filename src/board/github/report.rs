//! Takes in what GitHub said about pull requests.

use std::collections::BTreeMap;
use std::time::Duration;

use super::choice::MAX_PULL_REQUESTS;
use super::{Origin, PullRequest, PullRequestState, Repo, Stale, Standing};
use crate::board::cards::Key;
use crate::board::draft::Draft;
use crate::board::{Card, CardId, Setback, Time, reconcile};

/// An answer that says nothing new changes a card no more often than this.
const RECONFIRMED_AFTER: Duration = Duration::from_mins(15);

/// What one round, or one action, learned. What it does not mention stays as it is.
#[derive(Debug, Clone, Default)]
pub struct Report {
    pub findings: Vec<Finding>,
}

#[derive(Debug, Clone)]
pub enum Finding {
    /// For every card that has it. `now` has another address if the repository was renamed or moved.
    Read { repo: Repo, number: u64, now: PullRequest },
    /// Those that it names keep their last state, marked stale.
    Unread { repo: Repo, numbers: Vec<u64>, cause: Setback },
    /// The pull requests whose head is a branch of this card. The rules say which of them are its own.
    OnBranch { card: CardId, branch: String, candidates: Vec<Candidate> },
}

#[derive(Debug, Clone)]
pub struct Candidate {
    pub pull_request: PullRequest,
    pub opened_at: Time,
    /// Its head is not the card's branch, but one that the work was pushed to or has left.
    pub only_if_newer: bool,
}

type Answer = Result<PullRequest, Setback>;

pub fn take(draft: &mut Draft, report: Report) {
    let mut answers: BTreeMap<u64, Vec<(Repo, Answer)>> = BTreeMap::new();
    let mut changed = Vec::new();
    for finding in report.findings {
        match finding {
            Finding::Read { repo, number, now } => answers.entry(number).or_default().push((repo, Ok(now))),
            Finding::Unread { repo, numbers, cause } => {
                numbers.iter().for_each(|n| answers.entry(*n).or_default().push((repo.clone(), Err(cause.clone()))));
            }
            Finding::OnBranch { card, branch, candidates } => changed.extend(adopt(draft, &card, &branch, candidates)),
        }
    }
    let is_answered =
        |card: &&std::sync::Arc<Card>| card.links.pull_requests.iter().any(|pr| answers.contains_key(&pr.number));
    let holders: Vec<_> = draft.state.cards.all().filter(is_answered).cloned().collect();
    for holder in holders {
        let mut all: Vec<PullRequest> = Vec::new();
        for known in &holder.links.pull_requests {
            let is_it =
                |(repo, _): &&(Repo, _)| known.host().eq_ignore_ascii_case(repo.host()) && known.is_in(repo.name());
            let own = answers.get(&known.number).into_iter().flatten().filter(is_it);
            let next = own.fold(known.clone(), |known, (_, answer)| answered(known, answer, draft.now));
            // Two names of one repository show only now to be one.
            match all.iter_mut().find(|listed| listed.is_same(&next)) {
                Some(listed) => {
                    listed.former_repo = listed.former_repo.take().or(next.former_repo);
                    listed.origin = listed.origin.stronger(next.origin);
                }
                None if holder.choices.has_dismissed(&next) && next.origin == Origin::Branch => {}
                None => all.push(next),
            }
        }
        if all != holder.links.pull_requests {
            let mut card = Card::clone(&holder);
            card.links.pull_requests = all;
            changed.push(card.id.clone());
            draft.put(card);
        }
    }
    reconcile::review(draft, changed);
}

fn answered(known: PullRequest, answer: &Answer, now: Time) -> PullRequest {
    match answer {
        // A slow round may end after a quick look that began later.
        Ok(new) if new.checked_at.is_some() && new.checked_at < known.checked_at.filter(|at| *at <= now) => known,
        Ok(new) if known.state == PullRequestState::Merged && new.state != PullRequestState::Merged => known,
        Ok(new) => {
            let next = known.updated(new.clone());
            let is_recent = known.checked_at.is_some_and(|at| at <= now && now.since(at) < RECONFIRMED_AFTER);
            if is_recent && known == (PullRequest { checked_at: known.checked_at, ..next.clone() }) {
                known
            } else {
                next
            }
        }
        Err(_) if known.state == PullRequestState::Merged => known,
        Err(Setback { message, hint }) => {
            let since = known.stale.as_ref().map_or(now, |stale| stale.since);
            PullRequest {
                stale: Some(Box::new(Stale { since, message: message.clone(), hint: hint.clone() })),
                ..known
            }
        }
    }
}

/// Returns the card if it gained any.
fn adopt(draft: &mut Draft, id: &CardId, branch: &str, mut candidates: Vec<Candidate>) -> Option<CardId> {
    let mut card = draft.copy(id).filter(|card| card.links.branch.as_deref() == Some(branch))?;
    let key = Key::Branch { project: card.links.project.clone()?, branch: branch.to_owned() };
    let mut sharers = draft.state.cards.holding(&card.machine, &key).filter(|other| other.id != card.id);
    let shipped_at = card.links.pull_requests_finished_at().filter(|at| card.facts.prompted_at <= Some(*at));
    let has_the_better_claim = |other: &Card| {
        let is_its_original = card.facts.forked_from.is_some() && other.facts.forked_from.is_none();
        is_its_original || shipped_at.is_some_and(|at| other.facts.began_at >= Some(at) && !other.facts.scripted)
    };
    if sharers.any(|other| has_the_better_claim(other)) {
        return None;
    }
    drop(sharers);
    let had = card.links.pull_requests.len();
    candidates.sort_by_key(|candidate| candidate.opened_at);
    for Candidate { pull_request, opened_at, only_if_newer } in candidates {
        // Names of branches are used again, so what ended before the work began was other work.
        let is_earlier = pull_request.finished_at.is_some_and(|at| is_before(at, &card));
        // A merged one is not read again, so it keeps its repository's name through a rename.
        let is_twin = |known: &PullRequest| {
            let is_as_old = known.standing.as_ref().is_some_and(|standing| standing.opened_at == opened_at);
            is_as_old
                && (known.number, known.finished_at) == (pull_request.number, pull_request.finished_at)
                && known.finished_at.is_some()
        };
        let is_known = card.links.pull_requests.iter().any(|known| known.is_same(&pull_request) || is_twin(known));
        let is_unwanted =
            is_earlier || (only_if_newer && is_before(opened_at, &card)) || card.choices.has_dismissed(&pull_request);
        if !is_known && !is_unwanted && card.links.pull_requests.len() < MAX_PULL_REQUESTS {
            card.links.pull_requests.push(PullRequest { origin: Origin::Branch, ..pull_request });
        }
    }
    (card.links.pull_requests.len() > had).then(|| {
        draft.put(card);
        id.clone()
    })
}

/// GitHub cuts its times to whole seconds.
fn is_before(at: Time, card: &Card) -> bool {
    at + Duration::from_secs(1) <= card.facts.began_at.unwrap_or(card.created_at)
}

/// A card that leaves a branch keeps only the pull requests that are newer than its work, of branches that it worked on.
pub fn follow_branch(before: &Card, card: &mut Card) {
    if before.links.branch.is_some() && card.links.branch.is_some() && before.links.branch != card.links.branch {
        let mut all = std::mem::take(&mut card.links.pull_requests);
        let was_worked_on = |branch: &String| card.links.former_branches.contains(branch);
        let is_own = |pr: &PullRequest| {
            let Some(Standing { head_branch, opened_at, .. }) = pr.standing.as_deref() else { return false };
            let is_its_branch = before.links.branch.iter().chain([head_branch]).any(was_worked_on);
            card.links.branch.as_ref() == Some(head_branch) || (is_its_branch && !is_before(*opened_at, card))
        };
        all.retain(|pr| pr.origin != Origin::Branch || is_own(pr));
        card.links.pull_requests = all;
    }
}

/// Squares a card's pull requests with those that its sessions and its job name. A known one keeps its place and state.
pub fn follow_sessions(card: &mut Card, named: Vec<PullRequest>, has_unread_past: bool) {
    let (all, choices) = (&mut card.links.pull_requests, &card.choices);
    all.retain(|pr| pr.origin != Origin::Session || has_unread_past || named.iter().any(|named| named.is_same(pr)));
    for named in named.into_iter().filter(|named| !choices.has_dismissed(named)) {
        match all.iter_mut().find(|known| known.is_same(&named)) {
            Some(known) => known.origin = known.origin.stronger(Origin::Session),
            None => all.push(named),
        }
    }
}
