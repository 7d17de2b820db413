//! The types for tokens and costs.

use jiff::tz::{Offset, TimeZone};
use serde::{Deserialize, Serialize};
use utoipa::IntoParams;

use crate::board::Time;
use crate::board::text::one_line;
use crate::board::usage::Scope;
use crate::error::{Error, ErrorKind, Result};

#[derive(Debug, Clone, Default, Serialize, Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct UsageQuery {
    /// From this instant on. For tokens, both ends are rounded down to a quarter of an hour
    pub since: Option<Time>,
    /// Before this instant
    pub until: Option<Time>,
    /// A project's path or name
    pub project: Option<String>,
    /// The time zone of the days: a name such as Asia/Kathmandu, or a POSIX rule. Without it, the server's
    pub time_zone: Option<String>,
    /// Minutes east of UTC, in case the server does not know that zone
    pub utc_offset: Option<i16>,
    /// List at most this many cards. The sums include the rest
    pub limit: Option<usize>,
}

impl UsageQuery {
    pub fn scope(&self, now: Time) -> Result<Scope> {
        if self.since.zip(self.until).is_some_and(|(since, until)| since >= until) {
            return Err(Error::new(ErrorKind::Invalid, "The range ends before it begins", "Swap since and until."));
        }
        let limit = self.limit.unwrap_or(usize::MAX);
        Ok(Scope { since: self.since, until: self.until, zone: self.zone()?, now, limit })
    }

    fn zone(&self) -> Result<TimeZone> {
        let name = self.time_zone.as_deref().map(str::trim).unwrap_or_default();
        if name.is_empty() && self.utc_offset.is_none() {
            return Ok(TimeZone::system());
        }
        let fixed = || Some(TimeZone::fixed(Offset::from_seconds(i32::from(self.utc_offset?) * 60).ok()?));
        TimeZone::get(name).or_else(|_| TimeZone::posix(name)).ok().or_else(fixed).ok_or_else(|| {
            let message = format!("“{}” is not a time zone that this machine knows", one_line(name, 60));
            Error::new(ErrorKind::Invalid, message, "Give a name such as Europe/Berlin, or utc_offset in minutes.")
        })
    }
}
