//! One card's part of a usage report, with its prices applied. A hub adds these up as a machine does.

use serde::{Deserialize, Serialize};

use super::cost::{Rate, lines_of};
use super::merges::{MergeTime, first_merge};
use super::{Amounts, Prices, Quarter};
use crate::board::Card;

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Spent {
    pub(super) lines: Vec<PricedLine>,
    pub(super) merge: Option<MergeTime>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(super) struct PricedLine {
    pub model: String,
    /// What it is listed as where it has no price.
    pub unpriced_name: String,
    /// With US dollars.
    pub quarters: Vec<(Quarter, Amounts, Option<f64>)>,
}

impl Spent {
    /// It holds no text of the card, not even its title.
    pub fn of(card: &Card, prices: &Prices) -> Self {
        let lines = lines_of(card).map(|line| {
            let rate = Rate::new(&line.tariff, prices);
            let quarters = line.quarters.iter().map(|(quarter, amounts)| (*quarter, *amounts, rate.charge(*amounts)));
            PricedLine { quarters: quarters.collect(), unpriced_name: rate.unpriced_name(), model: rate.model }
        });
        Self { lines: lines.collect(), merge: first_merge(card) }
    }
}
