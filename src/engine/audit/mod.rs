//! A machine's side of the audit trail.

use async_trait::async_trait;

use super::{Handle, refusal};
use crate::api::backend::Audit;
use crate::board;
use crate::board::audit::AuditEvent;
use crate::error::Result;
use crate::store::audit::NewEvent;

#[async_trait]
impl Audit for Handle {}

impl Handle {
    /// The event is on the disk when this returns.
    pub(super) async fn audit(&self, mut event: AuditEvent) -> Result<()> {
        let store = self.read(|engine| engine.writable_store().cloned()).await?.ok_or_else(refusal::read_only)?;
        let id = event.card_id.clone();
        let card = self.read(move |engine| board::find(&engine.state, id?.as_str()).ok().cloned()).await?;
        event.card_id = card.as_ref().map(|card| card.id.clone()).or(event.card_id);
        store.record(&[NewEvent { event, card_title: card.map(|card| card.title().to_owned()), session: None }]).await
    }
}

/// Takes in what hooks have left.
pub(super) async fn attend(_: &Handle) {}
