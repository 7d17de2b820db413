//! What one API message used, and at which tariff.

use std::sync::Arc;

use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::row::is;
use crate::board::text::one_line;
use crate::board::usage::{Amounts, PromptSize, Quarter, Tariff};
use crate::claude::fields::Raw;
use crate::claude::problems::Problems;
use crate::claude::skim::{Json, Skimmer};

const MODEL_CHARS: usize = 200;
const MAX_PASSES: usize = 1000;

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

#[derive(Default)]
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
    kind: Raw<'a>,
    model: Raw<'a>,
}

impl<'a> Fields<'a> {
    fn read(skimmer: &mut Skimmer<'a>) -> Option<Self> {
        let mut fields = Self::default();
        skimmer.object(|name, skimmer| match name {
            "input_tokens" => skimmer.take(&mut fields.input_tokens),
            "output_tokens" => skimmer.take(&mut fields.output_tokens),
            "cache_creation_input_tokens" => skimmer.take(&mut fields.cache_creation_input_tokens),
            "cache_read_input_tokens" => skimmer.take(&mut fields.cache_read_input_tokens),
            "cache_creation" => skimmer.take(&mut fields.cache_creation),
            "server_tool_use" => skimmer.take(&mut fields.server_tool_use),
            "speed" => skimmer.take(&mut fields.speed),
            "inference_geo" => skimmer.take(&mut fields.inference_geo),
            "iterations" => skimmer.take(&mut fields.iterations),
            "type" => skimmer.take(&mut fields.kind),
            "model" => skimmer.take(&mut fields.model),
            _ => skimmer.pass(),
        })?;
        Some(fields)
    }

    fn read_passes(iterations: Json<'a>) -> Option<Vec<Self>> {
        let mut passes = Vec::new();
        Skimmer::new(iterations.get()).array(|skimmer| {
            passes.push(Self::read(skimmer)?);
            (passes.len() <= MAX_PASSES).then_some(())
        })?;
        Some(passes)
    }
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
    let usage = problems.checked("usage", Fields::read(&mut Skimmer::new(usage?.get())))?;
    let passes = usage.iterations.and_then(|passes| problems.checked("iterations", Fields::read_passes(passes)));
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
    for pass in passes.iter().flatten() {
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
    let mut number = |name, raw: Raw| raw.and_then(|raw| problems.checked(name, raw.get().parse().ok())).unwrap_or(0);
    let written: u32 = number("cache_creation_input_tokens", usage.cache_creation_input_tokens);
    let for_an_hour = usage.cache_creation.and_then(|lifetimes| lifetimes.field("ephemeral_1h_input_tokens"));
    let searches = usage.server_tool_use.and_then(|tools| tools.field("web_search_requests"));
    [
        number("input_tokens", usage.input_tokens),
        number("output_tokens", usage.output_tokens),
        written,
        number("cache_read_input_tokens", usage.cache_read_input_tokens),
        number("cache_creation", for_an_hour).min(written),
        number("server_tool_use", searches).min(u16::MAX.into()),
    ]
}

fn prompt([input, _, written, read, ..]: Counts) -> u32 {
    input.saturating_add(written).saturating_add(read)
}

fn each(a: Counts, b: Counts, combine: impl Fn(u32, u32) -> u32) -> Counts {
    std::array::from_fn(|i| combine(a[i], b[i]))
}
