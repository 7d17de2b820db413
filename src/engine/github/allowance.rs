//! When a host may be asked: polling keeps to a share of the quota, and everything obeys a pause.

use std::collections::VecDeque;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::board::Time;
use crate::host::github::Quota;

const HOUR: Duration = Duration::from_hours(1);
const USUAL_LIMIT: u64 = 5000;
/// Polling earns this share of the quota in an hour, and can save up a further hundredth.
const SHARE_PERCENT: u64 = 8;
/// Polling leaves the last of the quota to the person.
const RESERVE_PERCENT: u64 = 10;
/// GitHub asks for at least a minute, and then for ever longer.
const FIRST_PAUSE: Duration = Duration::from_mins(1);

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Allowance {
    pub quota: Option<Quota>,
    paused_until: Time,
    limits_in_a_row: u32,
    /// When polling will have earned back all that it has spent.
    repaid_at: Time,
    spent: VecDeque<(Time, u64)>,
}

impl Allowance {
    /// While GitHub forbids all requests.
    pub fn pause(&self, now: Time) -> Option<Time> {
        Some(self.paused_until).filter(|until| *until > now)
    }

    /// While little of the quota is left.
    pub fn polling_pause(&self, now: Time) -> Option<Time> {
        let low = self.quota.filter(|quota| quota.remaining < quota.limit / 100 * RESERVE_PERCENT);
        self.pause(now).max(low.map(|quota| quota.resets_at).filter(|until| *until > now))
    }

    pub fn wait_before_polling(&self, now: Time) -> Duration {
        let savings = HOUR / u32::try_from(SHARE_PERCENT).unwrap_or(1);
        self.repaid_at.since(now).min(HOUR).saturating_sub(savings)
    }

    pub fn spend(&mut self, points: u64, is_polling: bool, now: Time) {
        while self.spent.pop_front_if(|(at, _)| now.since(*at) >= HOUR).is_some() {}
        self.spent.push_back((now, points));
        if is_polling {
            let hourly =
                (self.quota.map_or(USUAL_LIMIT, |quota| quota.limit).saturating_mul(SHARE_PERCENT) / 100).max(1);
            let earned_in = Duration::from_millis(points.saturating_mul(3_600_000) / hourly);
            self.repaid_at = self.repaid_at.clamp(now, now + HOUR) + earned_in;
        }
    }

    pub fn answered(&mut self, quota: Option<Quota>) {
        (self.quota, self.limits_in_a_row) = (quota.or(self.quota), 0);
    }

    /// Returns when the pause ends.
    pub fn limited(&mut self, until: Option<Time>, now: Time) -> Time {
        // Requests that were under way together count as one refusal.
        if self.pause(now).is_none() {
            self.limits_in_a_row += 1;
        }
        let own = (FIRST_PAUSE * (1 << self.limits_in_a_row.saturating_sub(1).min(6))).min(HOUR);
        // A time in the past, as from a clock that is wrong, must not mean no pause.
        let until = until.filter(|until| *until > now).map_or(now + own, |until| until.min(now + 2 * HOUR));
        self.paused_until = self.paused_until.max(until);
        self.paused_until
    }

    pub fn spent_in_the_last_hour(&self, now: Time) -> u64 {
        self.spent.iter().filter(|(at, _)| now.since(*at) < HOUR).map(|(_, points)| points).sum()
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    const START: Duration = Duration::from_hours(1000);

    #[test]
    fn a_pause_is_what_github_says_or_else_doubles_from_a_minute() {
        let (mut allowance, mut now) = (Allowance::default(), Time::default() + START);
        let mut pause = |allowance: &mut Allowance, said: Option<u64>| {
            let until = allowance.limited(said.map(|seconds| now + Duration::from_secs(seconds)), now);
            assert_eq!(allowance.limited(None, now).max(until), allowance.pause(now).unwrap());
            let length = until.since(now).as_secs();
            now = allowance.pause(now).unwrap();
            length
        };
        let pauses: Vec<_> = (0..8).map(|_| pause(&mut allowance, None)).collect();
        assert_eq!(pauses, [60, 120, 240, 480, 960, 1920, 3600, 3600]);
        allowance.answered(None);
        assert_eq!([None, Some(900), Some(0)].map(|said| pause(&mut allowance, said)), [60, 900, 240]);
    }

    #[test]
    fn polling_leaves_the_last_tenth_to_the_person() {
        let (mut allowance, now) = (Allowance::default(), Time::default() + START);
        for (remaining, paused) in [(500, None), (499, Some(now + HOUR))] {
            allowance.answered(Some(Quota { limit: 5000, remaining, resets_at: now + HOUR }));
            assert_eq!((allowance.polling_pause(now), allowance.pause(now)), (paused, None));
        }
        assert_eq!(allowance.polling_pause(now + HOUR), None);
    }

    proptest! {
        #![proptest_config(crate::board::seeded(32))]

        #[test]
        fn no_hour_of_polling_costs_a_tenth(rounds in prop::collection::vec((1..6u64, prop_oneof![99 => 0..3u64, 1 => 0..900u64]), 1000)) {
            let (mut allowance, mut now) = (Allowance::default(), Time::default() + START);
            for (points, idle) in rounds {
                now = now + Duration::from_secs(idle);
                now = now + allowance.wait_before_polling(now);
                allowance.spend(points, true, now);
                prop_assert!(allowance.spent_in_the_last_hour(now) <= 460);
            }
        }
    }
}
