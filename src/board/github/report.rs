//! Takes in what GitHub said about pull requests.

use super::{PullRequest, Repo};
use crate::board::draft::Draft;
use crate::board::{CardId, Setback, reconcile};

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
}

pub fn take(draft: &mut Draft, report: Report) {
    for finding in report.findings {
        let Finding::Read { repo, number, now } = finding else { continue };
        let is_it = |known: &PullRequest| known.number == number && known.place().as_ref() == Some(&repo);
        let holders = draft.state.cards.all().filter(|card| card.links.pull_requests.iter().any(is_it));
        let ids: Vec<CardId> = holders.map(|card| card.id.clone()).collect();
        for mut card in ids.iter().filter_map(|id| draft.copy(id)).collect::<Vec<_>>() {
            for known in card.links.pull_requests.iter_mut().filter(|known| is_it(known)) {
                *known = PullRequest { origin: known.origin, ..now.clone() };
            }
            draft.put(card);
        }
        reconcile::review(draft, ids);
    }
}
