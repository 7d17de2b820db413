//! A machine's side of the audit trail.

mod deeds;
mod driving;
mod intake;

use async_trait::async_trait;

pub(super) use self::driving::Occasion;
pub(super) use self::intake::{attend, take_in};
use super::{Engine, Handle, refusal};
use crate::api::backend::Audit;
use crate::api::wire::audit::{AuditFilter, AuditPaging};
use crate::board::audit::{AuditEvent, AuditPage};
use crate::board::{self, CardId};
use crate::config::LOCAL;
use crate::config::audit_box::Dropped;
use crate::error::{ErrorKind, Result};
use crate::store::Store;
use crate::store::audit::{NewEvent, Search};

#[async_trait]
impl Audit for Handle {
    async fn audit_page(&self, filter: AuditFilter, paging: AuditPaging) -> Result<AuditPage> {
        let store = self.audit_store().await?;
        if paging.before.is_none() {
            intake::catch_up(self).await;
        }
        let search = Search {
            card: match filter.card() {
                Some(name) => Some(self.card_in_trail(name).await?),
                None => None,
            },
            kinds: filter.kinds()?,
            actor: filter.actor()?.map(str::to_owned),
            text: filter.text()?.to_owned(),
            since: filter.since,
            until: filter.until,
            limit: paging.limit()?,
            before: paging.position()?,
            after: paging.after,
        };
        store.search_audit(&search).await
    }
}

impl Handle {
    /// The event is on the disk when this returns.
    pub(super) async fn audit(&self, event: AuditEvent) -> Result<()> {
        self.record(vec![Dropped { event, session: None }]).await
    }

    async fn record(&self, events: Vec<Dropped>) -> Result<()> {
        let with_card = |engine: &Engine, Dropped { mut event, session }: Dropped| {
            let card = event.card_id.as_ref().and_then(|id| board::find(&engine.state, id.as_str()).ok());
            event.card_id = card.map(|card| card.id.clone()).or(event.card_id);
            let forgotten = engine.state.forgotten();
            if event.card_id.as_ref().is_some_and(|card| forgotten.tombstone(card).is_some())
                || session.as_ref().is_some_and(|session| forgotten.has_session(LOCAL, session))
            {
                event.strip();
                return NewEvent { event, card_title: None, session: None };
            }
            let session = session.filter(|_| event.card_id.is_none());
            NewEvent { event, card_title: card.map(|card| card.title().to_owned()), session }
        };
        let events: Vec<_> =
            self.read(move |engine| events.into_iter().map(|event| with_card(engine, event)).collect()).await?;
        self.audit_store().await?.record(&events).await
    }

    async fn audit_store(&self) -> Result<Store> {
        self.read(|engine| engine.writable_store().cloned()).await?.ok_or_else(refusal::read_only)
    }

    /// A card's events outlive it, and its whole id still finds them.
    async fn card_in_trail(&self, name: &str) -> Result<CardId> {
        const WHOLE_ID: usize = "card_".len() + 27;
        match self.find(name.to_owned()).await {
            Err(error) if error.kind == ErrorKind::NotFound && name.starts_with("card_") && name.len() == WHOLE_ID => {
                Ok(name.to_owned().into())
            }
            found => found.map(|card| card.id.clone()),
        }
    }
}
