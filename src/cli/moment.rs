//! An option that takes a time.

use jiff::Timestamp;
use jiff::tz::TimeZone;

use crate::board::Time;
pub use crate::board::moment::Edge;
use crate::board::text::one_line;
use crate::error::{Error, ErrorKind, Result};

pub const FORMS: &str = "WHEN is a day (2026-05-15, today, yesterday), a time (\"2026-05-15 14:30\", 14:30) or an age (90m, \
    2h, 7d). Without an offset such as Z or +02:00, it is in your own time zone.";

pub fn parse(text: &str, edge: Edge, now: Timestamp, zone: &TimeZone) -> Result<Time> {
    crate::board::moment::parse(text, edge, now, zone)
        .ok_or_else(|| Error::new(ErrorKind::Invalid, format!("“{}” is not a time", one_line(text, 60)), FORMS))
}
