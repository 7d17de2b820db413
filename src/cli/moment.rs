//! `--since` and `--until`.

use jiff::Timestamp;
use jiff::tz::TimeZone;

use crate::board::Time;
use crate::board::moment::{self, Edge};
use crate::board::text::one_line;
use crate::error::{Error, ErrorKind, Result};

pub const FORMS: &str = "WHEN is a day (2026-05-15, today, yesterday), a time (\"2026-05-15 14:30\", 14:30) or an age (90m, \
    2h, 7d). Without an offset such as Z or +02:00, it is in your own time zone.";

/// They are worked out here, since the server may be in another zone.
pub fn range(since: Option<&str>, until: Option<&str>) -> Result<(Option<Time>, Option<Time>)> {
    let (now, zone) = (Timestamp::now(), TimeZone::system());
    let read = |text: &str, edge| {
        moment::parse(text, edge, now, &zone)
            .ok_or_else(|| Error::new(ErrorKind::Invalid, format!("“{}” is not a time", one_line(text, 60)), FORMS))
    };
    let since = since.map(|text| read(text, Edge::Start)).transpose()?;
    Ok((since, until.map(|text| read(text, Edge::End)).transpose()?))
}
