//! The `[prices."MODEL"]` tables of `config.toml`, each laid over the price that andon knows.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::Deserialize;
use toml::Spanned;

use super::file::Mistake;
use crate::board::text::one_line;
use crate::board::usage::{LongPrompt, Price, Prices};

const MAX_MODELS: usize = 1000;
const MAX_RATE: f64 = 1_000_000.0;

pub(super) type RawPrices = BTreeMap<Spanned<String>, RawPrice>;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct RawPrice {
    input: Option<f64>,
    output: Option<f64>,
    cache_read: Option<f64>,
    cache_write_5m: Option<f64>,
    cache_write_1h: Option<f64>,
    web_search: Option<f64>,
    fast_multiplier: Option<f64>,
    long_prompt: Option<LongPrompt>,
    context_window: Option<u32>,
}

pub(super) fn read(raw: RawPrices) -> Result<Prices, Mistake> {
    let mut prices = BTreeMap::new();
    for (model, raw) in raw {
        let key = Prices::key(model.get_ref());
        let mistake = |cause: &str| (model.span().start, format!("the price of {:?} {cause}", one_line(&key, 80)));
        if prices.len() == MAX_MODELS {
            return Err(mistake(&format!("is one more than the limit of {MAX_MODELS}")));
        }
        let price = raw.over(Prices::default().of(&key)).map_err(mistake)?;
        if prices.insert(key.clone(), price).is_some() {
            return Err(mistake("is given twice"));
        }
    }
    Ok(Prices(Arc::new(prices)))
}

impl RawPrice {
    fn over(self, known: Option<&Price>) -> Result<Price, &'static str> {
        let required = "needs input and output, in dollars for a million tokens, as andon does not know that model";
        let input = self.input.or(known.map(|known| known.input)).ok_or(required)?;
        // A cache price that is left out keeps its share of the input price.
        let share = |rate: fn(&Price) -> f64, usual| known.map_or(usual, |known| rate(known) / known.input) * input;
        let price = Price {
            input,
            output: self.output.or(known.map(|known| known.output)).ok_or(required)?,
            cache_read: self.cache_read.unwrap_or(share(|known| known.cache_read, 0.1)),
            cache_write_5m: self.cache_write_5m.unwrap_or(share(|known| known.cache_write_5m, 1.25)),
            cache_write_1h: self.cache_write_1h.unwrap_or(share(|known| known.cache_write_1h, 2.0)),
            web_search: self.web_search,
            fast_multiplier: self.fast_multiplier.or(known.and_then(|known| known.fast_multiplier)),
            long_prompt: self.long_prompt.or(known.and_then(|known| known.long_prompt)),
            context_window: self.context_window.or(known.and_then(|known| known.context_window)),
        };
        let rates = [price.input, price.output, price.cache_read, price.cache_write_5m, price.cache_write_1h];
        let of_long = price.long_prompt.iter().flat_map(|long| [long.input_multiplier, long.output_multiplier]);
        let mut numbers = rates.into_iter().chain(price.web_search).chain(price.fast_multiplier).chain(of_long);
        if !numbers.all(|number| (0.0..=MAX_RATE).contains(&number)) {
            return Err("must have numbers from 0 to 1000000");
        }
        if price.long_prompt.is_some_and(|long| ![100_000, 200_000].contains(&long.above)) {
            return Err("must have a long_prompt above 100000 or 200000, the only sizes that andon tells apart");
        }
        if price.context_window == Some(0) {
            return Err("must have a context_window above 0");
        }
        Ok(price)
    }
}
