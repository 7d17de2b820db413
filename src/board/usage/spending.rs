//! What one session used, by tariff and by quarter of an hour. It holds no prices, so those can change at any time.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::board::{Time, Tokens};

/// All that decides the price of a request's tokens.
#[derive(Debug, Clone, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Tariff {
    /// As the transcript names it. Empty if it names none.
    pub model: Arc<str>,
    pub fast: bool,
    /// It was asked to run in the United States only.
    pub us_only: bool,
    pub prompt: PromptSize,
}

/// The sizes at which some models get dearer.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum PromptSize {
    #[default]
    Short,
    Over100k,
    Over200k,
}

impl PromptSize {
    pub fn of(tokens: u64) -> Self {
        match tokens {
            ..=100_000 => Self::Short,
            100_001..=200_000 => Self::Over100k,
            _ => Self::Over200k,
        }
    }
}

/// Quarters of an hour since 1970. In every time zone a day begins at the start of one.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Quarter(u32);

impl Quarter {
    const MILLIS: i64 = 15 * 60 * 1000;

    pub fn of(time: Time) -> Self {
        Self(u32::try_from(time.millis() / Self::MILLIS).unwrap_or(u32::MAX))
    }

    pub fn start(self) -> Time {
        Time::from_millis(i64::from(self.0) * Self::MILLIS)
    }
}

/// Input, output, cache writes, cache reads, those of the writes that last an hour, and web searches.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Amounts(pub [u64; 6]);

impl Amounts {
    pub fn tokens(self) -> Tokens {
        let [input, output, cache_write, cache_read, ..] = self.0;
        Tokens { input, output, cache_write, cache_read }
    }

    pub fn plus(self, other: Self) -> Self {
        Self(std::array::from_fn(|i| self.0[i].saturating_add(other.0[i])))
    }

    pub fn minus(self, other: Self) -> Self {
        Self(std::array::from_fn(|i| self.0[i].saturating_sub(other.0[i])))
    }
}

impl From<Tokens> for Amounts {
    fn from(tokens: Tokens) -> Self {
        Self([tokens.input, tokens.output, tokens.cache_write, tokens.cache_read, 0, 0])
    }
}

/// This is stored with a card's links, so every later release must read it.
#[derive(Debug, Serialize, Deserialize)]
pub(super) struct Line {
    pub tariff: Tariff,
    pub quarters: Vec<(Quarter, Amounts)>,
}

impl Line {
    pub fn sum(&self) -> Amounts {
        self.quarters.iter().fold(Amounts::default(), |sum, (_, amounts)| sum.plus(*amounts))
    }
}

/// Packed, as there is one for every session of the history: about 15 bytes for each quarter that had a request.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Spending(Arc<[u8]>);

impl Spending {
    fn pack(lines: &[Line]) -> Self {
        if lines.is_empty() { Self::default() } else { Self(postcard::to_stdvec(lines).unwrap_or_default().into()) }
    }

    pub(super) fn lines(&self) -> Vec<Line> {
        postcard::from_bytes(&self.0).unwrap_or_default()
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn sum(&self) -> Amounts {
        self.lines().iter().fold(Amounts::default(), |sum, line| sum.plus(line.sum()))
    }

    pub fn tokens(&self) -> Tokens {
        self.sum().tokens()
    }
}

impl Serialize for Spending {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        if serializer.is_human_readable() {
            self.lines().serialize(serializer)
        } else {
            serializer.serialize_bytes(&self.0)
        }
    }
}

impl<'de> Deserialize<'de> for Spending {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        if deserializer.is_human_readable() {
            Vec::deserialize(deserializer).map(|lines| Self::pack(&lines))
        } else {
            <&[u8]>::deserialize(deserializer).map(|bytes| Self(bytes.into()))
        }
    }
}

/// A `Spending` that can be changed.
#[derive(Default)]
pub struct Tally(BTreeMap<Tariff, BTreeMap<Quarter, Amounts>>);

impl Tally {
    pub fn of(spending: &Spending) -> Self {
        Self(spending.lines().into_iter().map(|line| (line.tariff, line.quarters.into_iter().collect())).collect())
    }

    pub fn at(&mut self, tariff: &Tariff, quarter: Quarter) -> &mut Amounts {
        self.0.entry(tariff.clone()).or_default().entry(quarter).or_default()
    }

    pub fn pack(self) -> Spending {
        let line = |(tariff, quarters): (Tariff, BTreeMap<Quarter, Amounts>)| {
            let used = quarters.into_iter().filter(|(_, amounts)| *amounts != Amounts::default());
            Some(Line { tariff, quarters: used.collect() }).filter(|line| !line.quarters.is_empty())
        };
        Spending::pack(&self.0.into_iter().filter_map(line).collect::<Vec<_>>())
    }
}
