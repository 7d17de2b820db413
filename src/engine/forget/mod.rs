//! Forgetting a card. Its tombstone is stored first, and every later step can be repeated, so a kill only delays it.

mod files;

use async_trait::async_trait;
use tokio::sync::Mutex;

use super::followers::SessionKey;
use super::{Engine, Handle, aside, audit, drive, kept, refusal, search};
use crate::api::backend::Forget;
use crate::api::wire::Warning;
use crate::api::wire::forget::ForgottenCard;
use crate::board::{Action, Request, Tombstone};
use crate::error::{Error, Result};
use crate::store::Store;

static TURN: Mutex<()> = Mutex::const_new(());

#[async_trait]
impl Forget for Handle {
    async fn forget(&self, card: String, request: Request) -> Result<ForgottenCard> {
        let handle = self.clone();
        // It runs to its end even if the caller goes away.
        let whole = tokio::spawn(async move { forget(&handle, card, request).await });
        whole.await?
    }
}

async fn forget(handle: &Handle, name: String, request: Request) -> Result<ForgottenCard> {
    // Until then a card shows what was stored, and its session may be running again.
    handle.wait_for_local_scan().await?;
    let found = handle.find(name.clone()).await;
    let id = found.as_ref().map_or_else(|_| name.trim().to_owned().into(), |card| card.id.clone());
    if let Ok(card) = &found {
        handle.act(Action::Forgot { card: card.id.clone(), request }).await?;
    }
    let tombstone = handle.read(move |engine| engine.state.forgotten().tombstone(&id).cloned()).await?;
    // The id of a card that is forgotten already is no mistake, but a retry.
    let Some(Tombstone { card, sessions, job, .. }) = tombstone else {
        return Err(found.err().unwrap_or_else(refusal::read_only));
    };
    finish(handle).await?;
    Ok(ForgottenCard { card_id: card, session_ids: sessions, job_id: job })
}

/// Takes up what a kill cut short. A server does not wait for that.
pub(super) async fn catch_up(handle: &Handle) {
    let own = handle.clone();
    let finishing = tokio::spawn(async move { finish(&own).await });
    if handle.read(|engine| engine.options.serves).await == Ok(false) {
        _ = finishing.await;
    }
}

/// Erases all that is left of forgotten cards. A failure is also shown as a warning.
pub(super) async fn finish(handle: &Handle) -> Result<()> {
    let _turn = TURN.lock().await;
    let Some(store) = handle.read(|engine| engine.writable_store().cloned()).await? else { return Ok(()) };
    let (unfinished, mut faults) = (store.tombstones(false).await?, Vec::new());
    let mut outcomes = Vec::new();
    for (_, tombstone) in &unfinished {
        outcomes.push(erase(handle, &store, tombstone).await);
    }
    // Once for all, since an import may bring many.
    let rewritten = if unfinished.is_empty() { Ok(()) } else { store.drop_free_pages().await };
    for ((row, tombstone), outcome) in unfinished.iter().zip(outcomes) {
        let erased = async {
            outcome.and(rewritten.clone())?;
            store.mark_erased(*row).await
        };
        faults.extend(erased.await.err().map(|Error { kind, message, hint }| {
            let message = format!("A card is forgotten, but some of its text is still on the disk. {message}");
            Error::new(kind, message, format!("{hint} Then run `andon forget --yes {}`.", tombstone.card))
        }));
    }
    if !unfinished.is_empty() {
        handle.warn("forget", faults.iter().cloned().map(Warning::from).collect()).await;
    }
    faults.pop().map_or(Ok(()), Err)
}

async fn erase(handle: &Handle, store: &Store, tombstone: &Tombstone) -> Result<()> {
    let (places, buried) = (handle.places.clone(), tombstone.clone());
    let erased_files = aside(move || files::erase(&places, &buried)).await;
    let machine = tombstone.machine.clone();
    handle.read(move |engine| engine.sources.save_cache_again(&machine)).await?;
    let erased_events = async {
        // The trail is what says which images its prompts had.
        erase_images(handle, store, tombstone).await?;
        let taken_in = audit::take_in(handle).await;
        store.strip_events(tombstone).await.and(taken_in)
    };
    let erased_events = erased_events.await;
    let sessions: Vec<SessionKey> =
        tombstone.sessions.iter().map(|session| (tombstone.machine.clone(), session.clone())).collect();
    let erased_copies = kept::erase(handle, &sessions).await;
    let erased_words = search::erase(handle, &tombstone.card, &sessions).await;
    // One failure must not keep the other parts on the disk.
    erased_files.and(erased_events).and(erased_copies).and(erased_words)
}

/// An image is stored once, so one that another card has stays.
async fn erase_images(handle: &Handle, store: &Store, tombstone: &Tombstone) -> Result<()> {
    let is_its_own = |(card, _): &(String, String)| tombstone.card_ids().any(|id| id.as_str() == card);
    let (own, others): (Vec<_>, Vec<_>) = store.inputs_with_images().await?.into_iter().partition(is_its_own);
    let on_cards = handle.read(|engine: &Engine| drive::images_on_cards(&engine.state)).await?;
    let (places, unsent) = (handle.places.clone(), tombstone.images.clone());
    aside(move || {
        let names = |inputs: &[(String, String)], id: &str| inputs.iter().any(|(_, input)| input.contains(id));
        files::remove_where(&drive::images_folder(&places), |id| {
            let is_listed = |ids: &[String]| ids.iter().any(|listed| listed == id);
            (is_listed(&unsent) || names(&own, id)) && !is_listed(&on_cards) && !names(&others, id)
        })
    })
    .await
}
