//! `[notifications]` in `config.toml`.

use std::path::Path;

use serde::Deserialize;

use super::file::Mistake;

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Notifications {}

#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct RawNotifications {}

impl Notifications {
    pub(super) fn new(_raw: RawNotifications, _base: &Path) -> Result<Self, Mistake> {
        Ok(Self {})
    }
}
