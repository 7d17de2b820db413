//! The time from a card's start to its first merge. Later pull requests of a card have no start of their own.

use std::cmp::Reverse;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::Scope;
use super::waits::median;
use crate::board::{Card, CardId, PullRequestState, Time};

#[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
pub struct MergeTimes {
    pub count: u64,
    #[schema(required)]
    pub median_seconds: Option<u64>,
    /// Newest first.
    pub cards: Vec<MergeTime>,
}

#[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
pub struct MergeTime {
    pub card_id: CardId,
    pub title: String,
    /// `owner/name#42`.
    pub pull_request: String,
    pub merged_at: Time,
    /// From the start of the card's first session.
    pub seconds: u64,
}

impl MergeTimes {
    pub(super) fn new(mut cards: Vec<MergeTime>, scope: &Scope) -> Self {
        cards.retain(|merge| scope.includes(merge.merged_at));
        cards.sort_by_key(|merge| Reverse(merge.merged_at));
        let mut lengths: Vec<u64> = cards.iter().map(|merge| merge.seconds).collect();
        cards.truncate(scope.limit);
        Self { count: lengths.len() as u64, median_seconds: median(&mut lengths), cards }
    }
}

/// Its card's id and title are left to the report.
pub(super) fn first_merge(card: &Card) -> Option<MergeTime> {
    let began_at = card.facts.began_at?;
    let merged = card.links.pull_requests.iter().filter(|pr| pr.state == PullRequestState::Merged);
    let dated = merged.filter_map(|pr| Some((pr.finished_at.filter(|at| *at >= began_at)?, pr)));
    let (merged_at, pull_request) = dated.min_by_key(|(at, _)| *at)?;
    Some(MergeTime {
        card_id: CardId::default(),
        title: String::new(),
        pull_request: pull_request.label(),
        merged_at,
        seconds: merged_at.since(began_at).as_secs(),
    })
}
