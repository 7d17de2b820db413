//! Calls for a card's changes, and cleaning up after it.

use super::{Client, card_path};
use crate::api::wire::worktrees::{Changes, ChangesQuery, Cleanup, CleanupChoice, CleanupReport};
use crate::error::Result;

impl Client {
    pub async fn changes(&self, card: &str, query: &ChangesQuery) -> Result<Changes> {
        self.get(&card_path(card, "/changes")?, query).await
    }

    pub async fn cleanup(&self, card: &str, only_looks: bool) -> Result<Cleanup> {
        let (client, path) = (self.patient()?, card_path(card, "/cleanup")?);
        if only_looks { client.get(&path, ()).await } else { client.post(path, &()).await }
    }

    pub async fn finished_cleanup(&self, only_looks: bool) -> Result<CleanupReport> {
        let (client, path) = (self.patient()?, "/api/cleanup".to_owned());
        if only_looks { client.get(&path, ()).await } else { client.post(path, &CleanupChoice::default()).await }
    }
}
