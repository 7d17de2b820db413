//! Reads single fields, so that one of an unexpected type costs only itself. No message quotes a value.

use std::cell::RefCell;

use jiff::Timestamp;
use jiff::civil::DateTime;
use jiff::tz::TimeZone;
use serde_json::Value;
use unicode_normalization::UnicodeNormalization;

use crate::board::Time;
use crate::board::text::one_line;

/// Swift counts from the first day of 2001.
const APPLE_EPOCH: f64 = 978_307_200.0;

#[derive(Clone, Copy)]
pub struct Fields<'a> {
    value: &'a Value,
    /// What could not be read or carried over.
    notes: &'a RefCell<Vec<String>>,
}

impl<'a> Fields<'a> {
    pub fn new(value: &'a Value, notes: &'a RefCell<Vec<String>>) -> Self {
        Self { value, notes }
    }

    pub fn note(self, note: impl Into<String>) {
        let (mut notes, note) = (self.notes.borrow_mut(), note.into());
        if !notes.contains(&note) {
            notes.push(note);
        }
    }

    fn read<T>(self, key: &str, expected: &str, read: impl FnOnce(&'a Value) -> Option<T>) -> Option<T> {
        let found = read(Some(&self.value[key]).filter(|value| !value.is_null())?);
        if found.is_none() {
            self.note(format!("`{key}` was passed over, since it is not {expected}."));
        }
        found
    }

    /// Whether it holds anything but an empty or a false value.
    pub fn has(self, key: &str) -> bool {
        match &self.value[key] {
            Value::Null | Value::Bool(false) => false,
            Value::String(text) => !text.trim().is_empty(),
            Value::Array(all) => !all.is_empty(),
            Value::Object(all) => !all.is_empty(),
            Value::Bool(true) | Value::Number(_) => true,
        }
    }

    /// As it is written, even if that is blank.
    pub fn raw_text(self, key: &str) -> Option<&'a str> {
        self.read(key, "text", Value::as_str)
    }

    pub fn text(self, key: &str) -> Option<&'a str> {
        self.raw_text(key).filter(|text| !text.trim().is_empty())
    }

    pub fn line(self, key: &str) -> Option<String> {
        self.text(key).map(|text| text.trim().to_owned())
    }

    /// One line, with its accents as a keyboard types them.
    pub fn title(self, key: &str) -> Option<String> {
        self.text(key).map(|text| one_line(text, 1000).nfc().collect())
    }

    /// One of a few values, without its case and its dashes.
    pub fn word(self, key: &str) -> Option<String> {
        self.text(key).map(|text| text.to_lowercase().replace([' ', '_', '-'], ""))
    }

    pub fn flag(self, key: &str) -> Option<bool> {
        self.read(key, "true or false", |value| {
            value.as_bool().or_else(|| value.as_str()?.trim().to_lowercase().parse().ok())
        })
    }

    pub fn is(self, key: &str) -> bool {
        self.flag(key) == Some(true)
    }

    pub fn decimal(self, key: &str) -> Option<f64> {
        self.read(key, "a number", decimal)
    }

    pub fn number(self, key: &str) -> Option<u64> {
        self.read(key, "a whole number", number)
    }

    pub fn time(self, key: &str) -> Option<Time> {
        self.read(key, "a date such as 2026-05-04T09:00:00Z", time)
    }

    pub fn object(self, key: &str) -> Option<Self> {
        self.read(key, "an object", |value| value.is_object().then_some(Self { value, ..self }))
    }

    /// One with no fields, if there is none.
    pub fn within(self, key: &str) -> Self {
        self.object(key).unwrap_or(Self { value: &Value::Null, ..self })
    }

    fn list<T>(self, key: &str, expected: &str, read: impl Fn(&'a Value) -> Option<T>) -> Vec<T> {
        let all = self.read(key, "a list", Value::as_array).map(Vec::as_slice).unwrap_or_default();
        let good: Vec<T> = all.iter().filter_map(read).collect();
        if good.len() < all.len() {
            self.note(format!("An item of `{key}` was passed over, since it is not {expected}."));
        }
        good
    }

    pub fn objects(self, key: &str) -> Vec<Self> {
        self.list(key, "an object", |value| value.is_object().then_some(Self { value, ..self }))
    }

    pub fn texts(self, key: &str) -> Vec<String> {
        self.list(key, "text", |value| Some(value.as_str()?.trim().to_owned()))
    }

    pub fn numbers(self, key: &str) -> Vec<u64> {
        self.list(key, "a whole number", number)
    }
}

fn decimal(value: &Value) -> Option<f64> {
    value.as_f64().or_else(|| value.as_str()?.trim().parse().ok()).filter(|number| number.is_finite())
}

fn number(value: &Value) -> Option<u64> {
    decimal(value).filter(|number| number.fract() == 0.0 && *number >= 1.0).map(|number| number as u64)
}

/// Without a zone it is in UTC, as Kanban Code writes it. A day and a month that could be either way round are refused.
fn time(value: &Value) -> Option<Time> {
    if let Some(number) = decimal(value) {
        // The three ways to count do not overlap in the years that a card can be from.
        let seconds = match number {
            1e12..1e13 => number / 1000.0,
            1.4e9..1e10 => number,
            4e8..1.4e9 => number + APPLE_EPOCH,
            _ => return None,
        };
        return Some(Time::from_millis((seconds * 1000.0) as i64));
    }
    let text = value.as_str()?.trim();
    let iso =
        text.replacen('/', "-", 2).replace(" UTC", "Z").replace(" GMT", "Z").replace(" +", "+").replace(" -", "-");
    let in_utc = || TimeZone::UTC.to_timestamp(iso.parse::<DateTime>().ok()?).ok();
    let as_in_mail = || jiff::fmt::rfc2822::DateTimeParser::new().parse_timestamp(text).ok();
    iso.parse::<Timestamp>().ok().or_else(in_utc).or_else(as_in_mail).map(Time::from)
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn every_spelling_of_a_date_is_one_time_and_a_doubtful_one_is_none() {
        for spelling in [
            json!("2026-05-04T09:00:00Z"),
            json!(" 2026-05-04t09:00:00.000000000z "),
            json!("2026-05-04T11:00:00+02:00"),
            json!("2026-05-04 04:00:00 -0500"),
            json!("2026-05-04 09:00:00 UTC"),
            json!("2026-05-04 09:00"),
            json!("2026/05/04 09:00:00"),
            json!("20260504T090000Z"),
            json!("Mon, 04 May 2026 09:00:00 GMT"),
            json!(1_777_885_200),
            json!("1777885200000"),
            json!(799_578_000.0),
        ] {
            assert_eq!(time(&spelling), Time::parse("2026-05-04T09:00:00Z"), "{spelling}");
        }
        for spelling in [json!("05/04/2026"), json!("04.05.2026"), json!("soon"), json!(46_146), json!(true)] {
            assert_eq!(time(&spelling), None, "{spelling}");
        }
    }
}
