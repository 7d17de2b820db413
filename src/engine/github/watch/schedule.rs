//! When each repository's next round is due. The gateway then keeps all rounds together within the quota.

use std::collections::BTreeMap;
use std::time::Duration;

use super::plan::Wants;
use crate::board::Time;
use crate::board::github::{Pace, Repo};
use crate::error::Error;

const SOONEST: Duration = Duration::from_secs(2);
const QUICK: Duration = Duration::from_secs(15);
const ACTIVE: Duration = Duration::from_mins(1);
const IDLE: Duration = Duration::from_mins(3);
const LONGEST: Duration = Duration::from_mins(15);
/// One change is often followed by another, as a push is by its checks.
const LIVELY: Duration = Duration::from_mins(1);
/// A check that has shown nothing for this long may never end.
const STUCK: Duration = Duration::from_mins(30);
/// Of pull requests, and as many of branches.
const BATCH: usize = 100;

#[derive(Debug, Default)]
pub struct Schedule(BTreeMap<Repo, Track>);

#[derive(Debug, Default)]
struct Track {
    is_under_way: bool,
    /// What the last rounds covered.
    asked: Wants,
    tried_at: Option<Time>,
    answered_at: Option<Time>,
    changed_at: Time,
    is_hurried: bool,
    gist: u64,
    failures: u32,
    is_gone: bool,
    /// GitHub gives up on a query after ten seconds. Smaller batches are then asked for a while.
    halvings: u32,
    halved_at: Time,
    problem: Option<Error>,
    parent: Option<Repo>,
}

#[derive(Debug, Default)]
pub struct Outcome {
    pub is_answered: bool,
    pub is_gone: bool,
    pub was_too_slow: bool,
    pub problem: Option<Error>,
    pub parent: Option<Repo>,
    /// Differs when any pull request does.
    pub gist: u64,
}

impl Schedule {
    /// What to ask now, or else how long to wait.
    pub fn begin_if_due(
        &mut self,
        repo: &Repo,
        mut wants: Wants,
        pause: Option<Time>,
        now: Time,
    ) -> Result<Wants, Duration> {
        let track = self.0.entry(repo.clone()).or_default();
        track.asked.retain(|item, _| wants.has(item));
        wants.retain(|item, pace| pace != Pace::Once || !track.asked.has(item));
        let interval = track.interval(&wants, now).filter(|_| !track.is_under_way).ok_or(LONGEST)?;
        let due_at = match (track.tried_at.filter(|at| *at <= now), pause) {
            // Its cards are marked stale already.
            (Some(_), Some(until)) if track.failures > 0 => until,
            (tried_at, _) => tried_at.map_or(now, |at| at + interval),
        };
        if due_at > now {
            return Err(due_at.since(now));
        }
        (track.is_under_way, track.is_hurried) = (true, false);
        Ok(wants)
    }

    pub fn end(&mut self, repo: &Repo) {
        self.0.entry(repo.clone()).or_default().is_under_way = false;
    }

    pub fn record(&mut self, repo: &Repo, wants: &Wants, outcome: Outcome, now: Time) {
        let track = self.0.entry(repo.clone()).or_default();
        (track.tried_at, track.problem) = (Some(now), outcome.problem);
        if outcome.is_answered || outcome.is_gone {
            track.asked.extend(wants.clone());
        }
        if !outcome.is_answered {
            (track.failures, track.is_gone) = (track.failures + 1, outcome.is_gone);
            if outcome.was_too_slow {
                (track.halvings, track.halved_at) = ((track.halvings + 1).min(3), now);
            }
            return;
        }
        if now.since(track.halved_at) > STUCK {
            track.halvings = 0;
        }
        (track.answered_at, track.failures, track.parent) = (Some(now), 0, outcome.parent);
        if std::mem::replace(&mut track.gist, outcome.gist) != outcome.gist {
            track.changed_at = now;
        }
    }

    pub fn hurry(&mut self, repo: &Repo, now: Time) {
        let track = self.0.entry(repo.clone()).or_default();
        (track.is_hurried, track.changed_at) = (true, now);
    }

    pub fn batch_size(&self, repo: &Repo) -> usize {
        BATCH >> self.0.get(repo).map_or(0, |track| track.halvings)
    }

    pub fn parent_of(&self, repo: &Repo) -> Option<Repo> {
        self.0.get(repo)?.parent.clone()
    }

    /// When it last answered, and what was wrong in its last round.
    pub fn health(&self, repo: &Repo) -> (Option<Time>, Option<Error>) {
        self.0.get(repo).map(|track| (track.answered_at, track.problem.clone())).unwrap_or_default()
    }
}

impl Track {
    fn interval(&self, wants: &Wants, now: Time) -> Option<Duration> {
        let (pace, calm) = (wants.pace()?, now.since(self.changed_at));
        Some(match pace {
            _ if self.failures > 0 && self.is_gone => LONGEST,
            _ if self.failures > 0 => (QUICK * (1 << (self.failures - 1).min(4))).min(IDLE),
            _ if self.is_hurried || wants.items().any(|item| !self.asked.has(item)) => SOONEST,
            Pace::JustWorked => QUICK,
            Pace::Running if calm < STUCK => QUICK,
            _ if calm < LIVELY => QUICK,
            Pace::Running | Pace::Active => ACTIVE,
            Pace::Idle | Pace::Once => IDLE,
        })
    }
}

#[cfg(test)]
mod tests {
    use super::super::plan::Item;
    use super::*;

    /// The seconds between rounds, while nothing changes.
    fn gaps(pace: Pace, outcome: impl Fn() -> Outcome) -> Vec<u64> {
        let (mut schedule, repo) = (Schedule::default(), Repo::new("github.com", "a/b").unwrap());
        let (mut wants, start) = (Wants::default(), Time::from_millis(1_800_000_000_000));
        wants.add(Item::PullRequest(1), pace);
        let mut rounds = Vec::new();
        for second in 0..3600 {
            let now = start + Duration::from_secs(second);
            if let Ok(asked) = schedule.begin_if_due(&repo, wants.clone(), None, now) {
                assert!(schedule.begin_if_due(&repo, wants.clone(), None, now).is_err());
                schedule.record(&repo, &asked, outcome(), now);
                schedule.end(&repo);
                rounds.push(second);
            }
        }
        let mut gaps: Vec<_> = rounds.windows(2).map(|pair| pair[1] - pair[0]).collect();
        gaps.dedup();
        gaps
    }

    #[test]
    fn rounds_are_quick_while_checks_run_and_slow_when_idle_or_failing() {
        let answered = || Outcome { is_answered: true, gist: 1, ..Outcome::default() };
        assert_eq!(gaps(Pace::Running, answered), [15, 60]);
        assert_eq!(gaps(Pace::Active, answered), [15, 60]);
        assert_eq!(gaps(Pace::Idle, answered), [15, 180]);
        assert!(gaps(Pace::Once, answered).is_empty());
        assert_eq!(gaps(Pace::Running, Outcome::default), [15, 30, 60, 120, 180]);
        assert_eq!(gaps(Pace::Running, || Outcome { is_gone: true, ..Outcome::default() }), [900]);
    }
}
