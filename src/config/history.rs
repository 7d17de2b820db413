//! The `[history]` table of `config.toml`.

use std::path::Path;

use serde::Deserialize;
use toml::{Spanned, Value};
use toml_edit::{Item, Table};

use super::edit::{self, Entry};
use super::file::Mistake;
use crate::error::Result;

const DEFAULT_BUDGET: (&str, u64) = ("10 GB", 10_000_000_000);
/// A petabyte, which leaves sums far from overflowing.
const MAX_BUDGET: f64 = 1e15;

#[derive(Debug, Clone, PartialEq)]
pub struct History {
    /// `None` until the person has said either, and then it is on.
    pub enabled: Option<bool>,
    pub budget: u64,
    /// As it was written.
    pub budget_text: String,
}

#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields, expecting = "a table, as in [history] with enabled = false")]
pub(super) struct RawHistory {
    enabled: Option<bool>,
    budget: Option<Spanned<Value>>,
}

impl Default for History {
    fn default() -> Self {
        Self { enabled: None, budget: DEFAULT_BUDGET.1, budget_text: DEFAULT_BUDGET.0.to_owned() }
    }
}

impl History {
    pub(super) fn new(raw: RawHistory) -> std::result::Result<Self, Mistake> {
        let mut history = Self { enabled: raw.enabled, ..Self::default() };
        if let Some(value) = raw.budget {
            let text = value.get_ref().as_str().unwrap_or_default().trim();
            let expected = "budget should be a size between \"1 kB\" and \"1000 TB\" with its unit, such as \"500 MB\"";
            history.budget = size(text).ok_or_else(|| (value.span().start, expected.to_owned()))?;
            history.budget_text = text.split_whitespace().collect::<Vec<_>>().join(" ");
        }
        Ok(history)
    }

    pub fn is_on(&self) -> bool {
        self.enabled.unwrap_or(true)
    }
}

pub fn set(file: &Path, entries: Vec<Entry>) -> Result<()> {
    edit::edit(file, |document, _| {
        if let Some(table) = document.entry("history").or_insert(Item::Table(Table::new())).as_table_like_mut() {
            edit::set(table, entries);
        }
    })
}

fn size(text: &str) -> Option<u64> {
    let text = text.to_ascii_lowercase();
    let (number, unit) = text.split_at(text.find(|letter: char| letter.is_ascii_alphabetic())?);
    let power = "kmgt".find(unit.get(..1)?)? as i32 + 1;
    let base: f64 = match &unit[1..] {
        "" | "b" => 1000.0,
        "i" | "ib" => 1024.0,
        _ => return None,
    };
    let bytes = number.trim().parse::<f64>().ok()? * base.powi(power);
    (1000.0..=MAX_BUDGET).contains(&bytes).then(|| bytes.round() as u64)
}

#[cfg(test)]
mod tests {
    #[test]
    fn sizes_are_read_as_people_write_them() {
        for (text, bytes) in
            [("10 GB", 10_000_000_000), ("1.5g", 1_500_000_000), ("2MiB", 2 << 20), ("1\u{a0}kb", 1000)]
        {
            assert_eq!(super::size(text), Some(bytes), "{text}");
        }
        for text in ["", "10", "GB", "0 GB", "-1 GB", "1,5 GB", "1e3 MB", "10 gigs", "NaN", "9999 TB", "1 gé"] {
            assert_eq!(super::size(text), None, "{text}");
        }
    }
}
