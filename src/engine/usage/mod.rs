//! Tokens and costs. The loop only hands out its cards; they are added up outside it.

use std::sync::Arc;

use async_trait::async_trait;

use super::{Engine, Handle, aside, now};
use crate::api::backend::Usage;
use crate::api::wire::usage::UsageQuery;
use crate::board::text::{folder_name, one_line};
use crate::board::usage::{self, UsageReport};
use crate::board::{Card, Settings};
use crate::error::{Error, ErrorKind, Result};

#[async_trait]
impl Usage for Handle {
    async fn usage(&self, query: UsageQuery) -> Result<UsageReport> {
        let look = |engine: &Engine| {
            let cards: Vec<Arc<Card>> = engine.state.cards().cloned().collect();
            (cards, engine.state.settings().clone(), engine.store.clone())
        };
        let (cards, settings, store) = self.read(look).await?;
        let waits = match store {
            Some(store) => store.ended_waits(query.since).await?,
            None => Vec::new(),
        };
        aside(move || {
            let cards = of_project(&cards, query.project.as_deref().unwrap_or_default().trim(), &settings)?;
            Ok(usage::report(&cards, &waits, &settings, &query.scope(now())?))
        })
        .await
    }
}

/// A name may fit several projects, and then stands for all of them.
fn of_project<'a>(cards: &'a [Arc<Card>], wanted: &str, settings: &Settings) -> Result<Vec<&'a Card>> {
    let lowered = wanted.to_lowercase();
    let fits = |card: &&Card| {
        let Some(path) = card.links.project.as_deref() else { return false };
        let given = settings.look_of(card).and_then(|look| look.name.as_deref());
        path == wanted || given.into_iter().chain([folder_name(path)]).any(|name| name.to_lowercase() == lowered)
    };
    let found: Vec<&Card> = cards.iter().map(Arc::as_ref).filter(|card| wanted.is_empty() || fits(card)).collect();
    if found.is_empty() && !wanted.is_empty() {
        let message = format!("No card is in the project “{}”", one_line(wanted, 200));
        return Err(Error::new(ErrorKind::NotFound, message, "`andon usage --by project` lists the projects."));
    }
    Ok(found)
}
