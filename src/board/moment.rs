//! A time as a person types it, in that person's own zone.

use jiff::civil::{Date, DateTime};
use jiff::tz::TimeZone;
use jiff::{Span, Timestamp};

use super::Time;

/// Which end of a whole day is meant.
#[derive(Clone, Copy)]
pub enum Edge {
    Start,
    End,
}

pub fn parse(text: &str, edge: Edge, now: Timestamp, zone: &TimeZone) -> Option<Time> {
    instant(&text.trim().to_lowercase(), edge, now, zone).map(Time::from)
}

fn instant(text: &str, edge: Edge, now: Timestamp, zone: &TimeZone) -> Option<Timestamp> {
    let today = now.to_zoned_datetime(zone.clone());
    let local = |time: DateTime| zone.to_timestamp(time).ok();
    let day = |day: Date| match edge {
        Edge::Start => local(day.into()),
        Edge::End => local(day.tomorrow().ok()?.into()),
    };
    match text {
        "now" => Some(now),
        "today" => day(today.date()),
        "yesterday" => day(today.date().yesterday().ok()?),
        _ if let Ok(exact) = text.parse() => Some(exact),
        _ if text.len() <= "2026-05-15".len()
            && let Ok(date) = text.parse() =>
        {
            day(date)
        }
        _ if let Ok(time) = text.parse() => local(time),
        _ if let Ok(clock) = jiff::civil::Time::strptime("%H:%M", text) => local(today.date().to_datetime(clock)),
        _ => Some(today.checked_sub(text.parse::<Span>().ok()?.abs()).ok()?.timestamp()),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_time_means_the_zone_of_whoever_types_it() {
        // The clocks went forward in the night before.
        let zone = TimeZone::posix("PST8PDT,M3.2.0,M11.1.0").unwrap();
        let read =
            |text, edge| parse(text, edge, "2026-03-09T03:00:00Z".parse().unwrap(), &zone).map(|at| at.to_string());
        for (text, start, end) in [
            ("2026-03-08", "03-08T08:00", "03-09T07:00"),
            (" Today ", "03-08T08:00", "03-09T07:00"),
            ("yesterday", "03-07T08:00", "03-08T08:00"),
            ("2026-03-08 14:30", "03-08T21:30", "03-08T21:30"),
            ("2026-03-08T14:30:00", "03-08T21:30", "03-08T21:30"),
            ("2026-03-08T14:30Z", "03-08T14:30", "03-08T14:30"),
            ("2026-03-08 14:30+02:00", "03-08T12:30", "03-08T12:30"),
            ("9:05", "03-08T16:05", "03-08T16:05"),
            ("90m", "03-09T01:30", "03-09T01:30"),
            ("2 hours ago", "03-09T01:00", "03-09T01:00"),
            ("1d", "03-08T04:00", "03-08T04:00"),
        ] {
            let expected = [start, end].map(|time| Some(format!("2026-{time}:00.000Z")));
            assert_eq!([read(text, Edge::Start), read(text, Edge::End)], expected, "{text}");
        }
        for text in ["", "7", "03/08/2026", "2026-02-30", "25:00", "soon", "99999999999d"] {
            assert!(read(text, Edge::Start).is_none(), "{text}");
        }
    }
}
