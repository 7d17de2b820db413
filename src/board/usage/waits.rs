//! How long agents waited for a person. Only a wait whose end was seen has a length.

use std::collections::BTreeMap;

use jiff::civil::Date;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::Scope;
use crate::board::{Card, Column, Reason, Time};

/// A wait for a person, as the move that ended it records it.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct EndedWait {
    pub reason: Reason,
    pub since: Time,
    /// A server saw it end. Otherwise it was found to be over, and may have ended long before the move.
    pub watched: bool,
}

impl EndedWait {
    /// A finished turn that nobody replied to held nothing up, and nor did a question that went to the archive.
    pub fn between(before: &Card, card: &Card, watched: bool) -> Option<Self> {
        let (reason, now) = (waits_for_person(before)?, &card.status);
        let went_on = now.column == Column::InProgress
            || now.reason.is_some_and(Reason::needs_approval)
            || card.facts.turn_started_at > before.facts.turn_started_at;
        let counts = if reason.needs_approval() { before.is_blocked() || went_on } else { went_on && !now.by_hand };
        counts.then_some(Self { reason, since: before.status.since, watched })
    }
}

pub(super) fn waits_for_person(card: &Card) -> Option<Reason> {
    card.status.reason.filter(|reason| !reason.went_wrong() && !card.status.by_hand)
}

#[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
pub struct Waits {
    /// Stopped at a permission, question, plan, gate or trust dialog.
    pub blocked: WaitSummary,
    /// From the end of a turn to the next prompt.
    pub your_turn: WaitSummary,
    /// A wait counts for the day on which it ended. Days with none are left out.
    pub by_day: Vec<WaitDay>,
}

#[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
pub struct WaitSummary {
    /// Waits that a server saw end. The next three figures are of these.
    pub count: u64,
    pub total_seconds: u64,
    #[schema(required)]
    pub median_seconds: Option<u64>,
    #[schema(required)]
    pub longest_seconds: Option<u64>,
    /// Waits that ended while no server ran, and so have no known length.
    pub unmeasured: u64,
    /// Cards that wait now, if the range includes now.
    pub open: u64,
    pub open_seconds: u64,
}

#[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
pub struct WaitDay {
    pub day: String,
    pub blocked_seconds: u64,
    pub your_turn_seconds: u64,
}

impl Waits {
    /// Each of `open` comes with the time of its start, and each of `ended` with that of its end.
    pub(super) fn new(open: &[(Reason, Time)], ended: &[(Time, EndedWait)], scope: &Scope) -> Self {
        let ended = || ended.iter().filter(|(at, _)| scope.includes(*at));
        let summary = |blocked: bool| {
            let of_kind = || ended().filter(|(_, wait)| wait.reason.needs_approval() == blocked);
            let measured = of_kind().filter(|(_, wait)| wait.watched);
            let mut lengths: Vec<u64> = measured.map(|(at, wait)| at.since(wait.since).as_secs()).collect();
            let open =
                open.iter().filter(|(reason, _)| scope.includes(scope.now) && reason.needs_approval() == blocked);
            WaitSummary {
                count: lengths.len() as u64,
                total_seconds: lengths.iter().sum(),
                median_seconds: median(&mut lengths),
                longest_seconds: lengths.iter().copied().max(),
                unmeasured: of_kind().filter(|(_, wait)| !wait.watched).count() as u64,
                open: open.clone().count() as u64,
                open_seconds: open.map(|(_, since)| scope.now.since(*since).as_secs()).sum(),
            }
        };
        let mut days: BTreeMap<Date, [u64; 2]> = BTreeMap::new();
        for (at, wait) in ended().filter(|(_, wait)| wait.watched) {
            days.entry(scope.day(*at)).or_default()[usize::from(wait.reason.needs_approval())] +=
                at.since(wait.since).as_secs();
        }
        let by_day = days.into_iter().map(|(day, [your_turn_seconds, blocked_seconds])| WaitDay {
            day: day.to_string(),
            blocked_seconds,
            your_turn_seconds,
        });
        Self { blocked: summary(true), your_turn: summary(false), by_day: by_day.collect() }
    }
}

pub(super) fn median(values: &mut [u64]) -> Option<u64> {
    values.sort_unstable();
    Some(values[values.len().checked_sub(1)? / 2].midpoint(values[values.len() / 2]))
}
