//! Card ids. They are derived from what the card first stood for, so a read that stores nothing still gives stable ids.

use std::fmt;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use svix_ksuid::{Ksuid, KsuidLike};
use utoipa::ToSchema;
use xxhash_rust::xxh3::xxh3_128_with_seed;

use super::Time;

/// `card_` and a KSUID of 27 characters.
#[derive(Debug, Clone, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, ToSchema)]
#[serde(transparent)]
#[schema(value_type = String)]
pub struct CardId(Arc<str>);

impl CardId {
    /// The seconds that a KSUID can hold.
    const SECONDS: (i64, i64) = (1_400_000_000, 1_400_000_000 + u32::MAX as i64);

    /// A higher `attempt` gives another id, for when the first is taken.
    pub(super) fn derive(machine: &str, origin: &str, created_at: Time, attempt: u64) -> Self {
        let payload = xxh3_128_with_seed(format!("{machine}\0{origin}").as_bytes(), attempt).to_be_bytes();
        let seconds = (created_at.millis() / 1000).clamp(Self::SECONDS.0, Self::SECONDS.1);
        Self(format!("card_{}", Ksuid::from_seconds(Some(seconds), Some(&payload)).to_base62()).into())
    }

    /// A KSUID, with or without `card_` before it.
    pub(super) fn parse(text: &str) -> Option<Self> {
        let ksuid = text.trim().trim_start_matches("card_");
        let is_sound = ksuid.len() == 27 && ksuid.bytes().all(|byte| byte.is_ascii_alphanumeric());
        is_sound.then(|| Self(format!("card_{ksuid}").into()))
    }

    /// Whether it is spelled as andon spells its ids.
    pub fn is_sound(&self) -> bool {
        Self::parse(self.as_str()).as_ref() == Some(self)
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl From<String> for CardId {
    fn from(id: String) -> Self {
        Self(id.into())
    }
}

impl fmt::Display for CardId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}
