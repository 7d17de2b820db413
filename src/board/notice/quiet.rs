//! The part of each day in which nothing is sent.

use std::fmt;
use std::str::FromStr;

use jiff::civil;
use jiff::tz::TimeZone;

use crate::board::Time;

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct QuietHours {
    from: civil::Time,
    until: civil::Time,
}

impl QuietHours {
    /// By the clock on the wall, so a change to summer time needs no rule of its own.
    pub fn contain(self, now: Time, zone: &TimeZone) -> bool {
        let clock = zone.to_datetime(now.timestamp()).time();
        let (has_begun, has_not_ended) = (self.from <= clock, clock < self.until);
        if self.from < self.until { has_begun && has_not_ended } else { has_begun || has_not_ended }
    }
}

impl FromStr for QuietHours {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let clock = |text: &str| {
            let (hour, minute) = text.trim().split_once(':').unwrap_or((text.trim(), "0"));
            match (hour.parse().ok()?, minute.parse().ok()?) {
                (24, 0) => Some(civil::Time::MIN),
                (hour, minute) => civil::Time::new(hour, minute, 0, 0).ok(),
            }
        };
        match text.split_once(['-', '–']).and_then(|(from, until)| clock(from).zip(clock(until))) {
            Some((from, until)) if from == until => Err("must end at another time than it begins"),
            Some((from, until)) => Ok(Self { from, until }),
            None => Err("must be two times on the 24-hour clock, such as \"22:00-07:00\""),
        }
    }
}

impl fmt::Display for QuietHours {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (from, until) = (self.from, self.until);
        write!(f, "{:02}:{:02}-{:02}:{:02}", from.hour(), from.minute(), until.hour(), until.minute())
    }
}
