//! An estimated cost, which always says what it leaves out.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::spending::Line;
use super::{Amounts, Price, Prices, Quarter, Tariff};
use crate::board::Card;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Cost {
    /// US dollars at list prices, without the unpriced tokens. Null if all of the tokens are unpriced.
    #[schema(required)]
    pub usd: Option<f64>,
    /// Tokens of models that have no price.
    pub unpriced_tokens: u64,
    pub unpriced_models: Vec<String>,
}

impl Cost {
    pub fn of(card: &Card, prices: &Prices) -> Self {
        let mut bill = Bill::default();
        for line in lines_of(card) {
            let rate = Rate::new(&line.tariff, prices);
            bill.add(line.sum(), rate.charge(line.sum()), &rate.unpriced_name());
        }
        bill.cost()
    }
}

/// They add up to the card's tokens. Those of which a link remembers only the sum go to no model, on its last day.
pub(super) fn lines_of(card: &Card) -> impl Iterator<Item = Line> {
    card.links.sessions.iter().flat_map(|link| {
        let mut lines = link.spending.lines();
        let rest = lines.iter().fold(Amounts::from(link.tokens), |rest, line| rest.minus(line.sum()));
        if rest != Amounts::default() {
            lines.push(Line { tariff: Tariff::default(), quarters: vec![(Quarter::of(card.facts.updated_at), rest)] });
        }
        lines
    })
}

/// A tariff whose price has been looked up.
pub(super) struct Rate<'a> {
    tariff: &'a Tariff,
    price: Option<&'a Price>,
    pub model: String,
}

impl<'a> Rate<'a> {
    pub fn new(tariff: &'a Tariff, prices: &'a Prices) -> Self {
        Self { tariff, price: prices.of(&tariff.model), model: prices.name(&tariff.model) }
    }

    pub fn charge(&self, amounts: Amounts) -> Option<f64> {
        self.price?.charge(self.tariff, amounts)
    }

    pub fn unpriced_name(&self) -> String {
        if self.price.is_some() && self.tariff.fast {
            format!("{} in fast mode", self.model)
        } else {
            self.model.clone()
        }
    }
}

#[derive(Default)]
pub(super) struct Bill {
    pub amounts: Amounts,
    usd: Option<f64>,
    unpriced_tokens: u64,
    unpriced_models: Vec<String>,
}

impl Bill {
    pub fn add(&mut self, amounts: Amounts, usd: Option<f64>, unpriced_name: &str) {
        self.amounts = self.amounts.plus(amounts);
        if let Some(usd) = usd {
            *self.usd.get_or_insert(0.0) += usd;
            return;
        }
        self.unpriced_tokens = self.unpriced_tokens.saturating_add(amounts.tokens().total());
        if let Err(place) = self.unpriced_models.binary_search_by(|known| known.as_str().cmp(unpriced_name)) {
            self.unpriced_models.insert(place, unpriced_name.to_owned());
        }
    }

    pub fn cost(self) -> Cost {
        let usd = self.usd.or(self.unpriced_models.is_empty().then_some(0.0));
        // To a billionth, which hides the order of the additions.
        let usd = usd.map(|usd| (usd * 1e9).round() / 1e9);
        Cost { usd, unpriced_tokens: self.unpriced_tokens, unpriced_models: self.unpriced_models }
    }
}
