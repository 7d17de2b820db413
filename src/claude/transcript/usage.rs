//! The tokens of one API message.

use serde::Deserialize;

use crate::claude::fields::Raw;
use crate::claude::problems::Problems;

/// Input, output, cache write and cache read.
pub type Counts = [u32; 4];

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Usage {
    /// A hash of the message's id.
    pub message: u64,
    pub counts: Counts,
    /// The row says that another session made it.
    pub copied: bool,
}

#[derive(Deserialize)]
#[serde(bound(deserialize = "'de: 'a"))]
struct Fields<'a> {
    input_tokens: Raw<'a>,
    output_tokens: Raw<'a>,
    cache_creation_input_tokens: Raw<'a>,
    cache_read_input_tokens: Raw<'a>,
    iterations: Raw<'a>,
}

/// The top-level figures leave out passes such as an advisor's, which `iterations` lists with the rest.
pub fn counts(usage: Raw, problems: &mut Problems) -> Option<Counts> {
    let usage: Fields = problems.value("usage", usage)?;
    let passes: Vec<Fields> = problems.value("iterations", usage.iterations).unwrap_or_default();
    let add = |sum: Counts, pass: &Fields| {
        let pass = own_counts(pass, problems);
        std::array::from_fn(|i| sum[i].saturating_add(pass[i]))
    };
    let of_passes = passes.iter().fold(Counts::default(), add);
    Some(Usage::largest(own_counts(&usage, problems), of_passes))
}

fn own_counts(usage: &Fields, problems: &mut Problems) -> Counts {
    let fields = [
        ("input_tokens", usage.input_tokens),
        ("output_tokens", usage.output_tokens),
        ("cache_creation_input_tokens", usage.cache_creation_input_tokens),
        ("cache_read_input_tokens", usage.cache_read_input_tokens),
    ];
    fields.map(|(name, raw)| problems.value(name, raw).unwrap_or(0))
}

impl Usage {
    /// Early rows of a message hold partial counts.
    pub fn largest(a: Counts, b: Counts) -> Counts {
        std::array::from_fn(|i| a[i].max(b[i]))
    }
}
