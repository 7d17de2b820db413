//! `[[gates]]` in `config.toml`.

use std::path::Path;

use serde::Deserialize;

use super::file::Mistake;

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Gates {}

pub(super) type RawGates = Vec<RawGate>;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct RawGate {}

impl Gates {
    pub(super) fn new(_raw: RawGates, _base: &Path) -> Result<Self, Mistake> {
        Ok(Self {})
    }
}
