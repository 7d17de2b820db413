//! What a model costs: the table that ships with andon, under the person's own prices.

use std::collections::BTreeMap;
use std::sync::{Arc, LazyLock};

use serde::Deserialize;

use super::{Amounts, PromptSize, Tariff};

static TABLE: LazyLock<Table> =
    LazyLock::new(|| toml::from_str(include_str!("prices.toml")).expect("a test reads the table"));

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Table {
    date: String,
    web_search: f64,
    us_only_multiplier: f64,
    models: BTreeMap<String, Price>,
}

/// US dollars for a million tokens.
#[derive(Debug, Clone, Copy, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Price {
    pub input: f64,
    pub output: f64,
    pub cache_read: f64,
    pub cache_write_5m: f64,
    pub cache_write_1h: f64,
    /// For one search, if it is not the usual price.
    pub web_search: Option<f64>,
    pub fast_multiplier: Option<f64>,
    pub long_prompt: Option<LongPrompt>,
    pub context_window: Option<u32>,
}

/// A request whose prompt is longer than `above` pays more for all of its tokens.
#[derive(Debug, Clone, Copy, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct LongPrompt {
    pub above: u32,
    /// Also for cache reads and writes.
    pub input_multiplier: f64,
    pub output_multiplier: f64,
}

/// By the id in lower case, the prices of the config.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Prices(pub Arc<BTreeMap<String, Price>>);

impl Prices {
    /// The day on which the table was last checked.
    pub fn date() -> &'static str {
        &TABLE.date
    }

    /// An id as the config's prices are keyed.
    pub fn key(model: &str) -> String {
        model.trim().to_lowercase().trim_end_matches("[1m]").to_owned()
    }

    pub fn of(&self, model: &str) -> Option<&Price> {
        self.find(model).map(|(_, price)| price)
    }

    /// The one name of all the ids that share a price.
    pub(super) fn name(&self, model: &str) -> String {
        let unknown = if model.is_empty() { "unknown" } else { model };
        self.find(model).map_or(unknown, |(name, _)| name).to_owned()
    }

    fn find(&self, model: &str) -> Option<(&str, &Price)> {
        let named = |name: &str| self.0.get_key_value(name).or_else(|| TABLE.models.get_key_value(name));
        let found = named(model).or_else(|| {
            let key = Self::key(model);
            named(&key).or_else(|| named(&plain_name(&key)))
        });
        found.map(|(name, price)| (name.as_str(), price))
    }
}

impl Price {
    /// `None` in fast mode, if the price of that is not known.
    pub(super) fn charge(&self, tariff: &Tariff, amounts: Amounts) -> Option<f64> {
        let speed = if tariff.fast { self.fast_multiplier? } else { 1.0 };
        let place = if tariff.us_only { TABLE.us_only_multiplier } else { 1.0 };
        let long = self.long_prompt.filter(|long| tariff.prompt > PromptSize::of(long.above.into()));
        let (inward, outward) = long.map_or((1.0, 1.0), |long| (long.input_multiplier, long.output_multiplier));
        let [input, output, written, read, for_an_hour, searches] = amounts.0.map(|amount| amount as f64);
        let prompt = input * self.input
            + read * self.cache_read
            + (written - for_an_hour) * self.cache_write_5m
            + for_an_hour * self.cache_write_1h;
        let tokens = (prompt * inward + output * self.output * outward) * speed * place / 1e6;
        Some(tokens + searches * self.web_search.unwrap_or(TABLE.web_search))
    }
}

/// Without what a provider adds to a model's name. Nothing else is dropped, so a model that is merely similar stays apart.
fn plain_name(id: &str) -> String {
    let is_number = |text: &str| !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit());
    let is_date = |text: &str| text.len() == 8 && is_number(text);
    let is_revision = |text: &str| text.strip_prefix('v').is_some_and(|rest| rest.split(':').all(is_number));

    // Bedrock: us.anthropic.claude-opus-4-1-20250805-v1:0, perhaps after an ARN. Vertex: claude-opus-4-1@20250805.
    let marks = ["anthropic.", "anthropic/models/", "anthropic/"];
    let after_mark = marks.iter().find_map(|mark| id.rsplit_once(mark)).map(|(_, name)| name);
    let name = after_mark.unwrap_or(id);
    let before_date = name.split_once('@').filter(|(_, date)| is_date(date) || *date == "default");
    let name = before_date.map_or(name, |(name, _)| name);
    let name = without_end(name, |end| (after_mark.is_some() || before_date.is_some()) && is_revision(end));
    let name = without_end(name, |end| is_date(end) || end == "latest").replace('.', "-");
    without_end(&name, |end| end == "0").to_owned()
}

fn without_end(name: &str, goes: impl Fn(&str) -> bool) -> &str {
    name.rsplit_once('-').filter(|(_, end)| goes(end)).map_or(name, |(start, _)| start)
}
