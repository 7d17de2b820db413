//! What one API message used, and at which tariff.

use std::sync::Arc;

use serde::Deserialize;
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::row::is;
use crate::board::text::one_line;
use crate::board::usage::{Amounts, PromptSize, Quarter, Tariff};
use crate::claude::fields::Raw;
use crate::claude::problems::Problems;

const MODEL_CHARS: usize = 200;

/// In the order of `Amounts`.
pub type Counts = [u32; 6];

#[derive(Debug, Clone, PartialEq)]
pub struct Usage {
    /// A hash of the message's id. A pass that is priced apart has one of its own.
    pub message: u64,
    pub charge: Charge,
    /// The row says that another session made it.
    pub copied: bool,
}

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Charge {
    pub counts: Counts,
    pub tariff: Tariff,
    pub quarter: Quarter,
}

impl Charge {
    pub fn amounts(&self) -> Amounts {
        Amounts(self.counts.map(u64::from))
    }

    /// Takes in another row of the same message. Early rows hold partial counts, and may lack the speed.
    pub fn absorb(&mut self, other: &Self) {
        if other.amounts().tokens().total() > self.amounts().tokens().total() {
            self.tariff.model.clone_from(&other.tariff.model);
        }
        self.tariff.fast |= other.tariff.fast;
        self.tariff.us_only |= other.tariff.us_only;
        self.tariff.prompt = self.tariff.prompt.max(other.tariff.prompt);
        self.counts = each(self.counts, other.counts, u32::max);
        self.quarter = self.quarter.min(other.quarter);
    }
}

#[derive(Deserialize)]
#[serde(bound(deserialize = "'de: 'a"))]
struct Fields<'a> {
    input_tokens: Raw<'a>,
    output_tokens: Raw<'a>,
    cache_creation_input_tokens: Raw<'a>,
    cache_read_input_tokens: Raw<'a>,
    cache_creation: Raw<'a>,
    server_tool_use: Raw<'a>,
    speed: Raw<'a>,
    inference_geo: Raw<'a>,
    iterations: Raw<'a>,
    /// Only a pass has these two.
    #[serde(rename = "type")]
    kind: Raw<'a>,
    model: Raw<'a>,
}

#[derive(Deserialize)]
struct Lifetimes {
    ephemeral_1h_input_tokens: Option<u32>,
}

#[derive(Deserialize)]
struct ServerTools {
    web_search_requests: Option<u16>,
}

/// The row that a `usage` is in.
pub struct Origin<'a> {
    pub message: u64,
    pub model: Raw<'a>,
    pub quarter: Quarter,
    pub copied: bool,
}

/// Adds the message to `usages`, and returns the size of its last prompt. The top-level figures leave out the passes
/// of an advisor, of a compaction and of a model that refused, which `iterations` lists with the rest.
pub fn read(usage: Raw, origin: &Origin, usages: &mut Vec<Usage>, problems: &mut Problems) -> Option<u32> {
    let usage: Fields = problems.value("usage", usage)?;
    let passes: Vec<Fields> = problems.value("iterations", usage.iterations).unwrap_or_default();
    let model = name(origin.model, usages.last(), problems);
    let mut add = |message, model, counts: Counts, prompt: u32| {
        let (fast, us_only) = (is(usage.speed, "fast"), is(usage.inference_geo, "us"));
        let tariff = Tariff { model, fast, us_only, prompt: PromptSize::of(prompt.into()) };
        let charge = Charge { counts, tariff, quarter: origin.quarter };
        match usages.last_mut().filter(|last| last.message == message) {
            Some(last) => last.charge.absorb(&charge),
            None if counts == Counts::default() => {}
            None => usages.push(Usage { message, charge, copied: origin.copied }),
        }
    };

    let (mut own, mut apart, mut number) = (Counts::default(), Counts::default(), 0_u64);
    let (mut last_prompt, mut longest_prompt) = (None, None);
    for pass in &passes {
        let counts = own_counts(pass, problems);
        let is_aside = is(pass.kind, "advisor_message") || is(pass.kind, "compaction");
        if is_aside || (pass.model.is_some() && !is(pass.model, &model)) {
            let model = if pass.model.is_some() { name(pass.model, None, problems) } else { model.clone() };
            (apart, number) = (each(apart, counts, u32::saturating_add), number + 1);
            add(xxh3_64_with_seed(&number.to_le_bytes(), origin.message), model, counts, prompt(counts));
        } else {
            own = each(own, counts, u32::saturating_add);
            last_prompt = Some(prompt(counts));
            longest_prompt = longest_prompt.max(last_prompt);
        }
    }
    let whole = own_counts(&usage, problems);
    let mut counts = each(own, each(whole, apart, u32::saturating_sub), u32::max);
    counts[4] = counts[4].min(counts[2]);
    add(origin.message, model, counts, longest_prompt.unwrap_or(prompt(counts)));
    Some(last_prompt.unwrap_or(prompt(whole))).filter(|prompt| *prompt > 0)
}

/// Nearly every message has the model of the one before, whose name it then shares.
fn name(model: Raw, previous: Option<&Usage>, problems: &mut Problems) -> Arc<str> {
    match previous.map(|previous| &previous.charge.tariff.model).filter(|known| is(model, known)) {
        Some(known) => known.clone(),
        None => one_line(&problems.text("model", model).unwrap_or_default(), MODEL_CHARS).into(),
    }
}

fn own_counts(usage: &Fields, problems: &mut Problems) -> Counts {
    let fields = [
        ("input_tokens", usage.input_tokens),
        ("output_tokens", usage.output_tokens),
        ("cache_creation_input_tokens", usage.cache_creation_input_tokens),
        ("cache_read_input_tokens", usage.cache_read_input_tokens),
    ];
    // Plain digits need no JSON parser, and this runs for every row of the history.
    let number = |(name, raw): (&str, Raw)| raw?.get().parse().ok().or_else(|| problems.value(name, raw));
    let [input, output, written, read]: [u32; 4] = fields.map(number).map(Option::unwrap_or_default);
    let lifetimes: Option<Lifetimes> = problems.value("cache_creation", usage.cache_creation.filter(|_| written > 0));
    let for_an_hour = lifetimes.and_then(|lifetimes| lifetimes.ephemeral_1h_input_tokens).unwrap_or(0);
    let tools: Option<ServerTools> = problems.value("server_tool_use", usage.server_tool_use);
    let searches = tools.and_then(|tools| tools.web_search_requests).unwrap_or(0);
    [input, output, written, read, for_an_hour.min(written), searches.into()]
}

fn prompt([input, _, written, read, ..]: Counts) -> u32 {
    input.saturating_add(written).saturating_add(read)
}

fn each(a: Counts, b: Counts, combine: impl Fn(u32, u32) -> u32) -> Counts {
    std::array::from_fn(|i| combine(a[i], b[i]))
}
