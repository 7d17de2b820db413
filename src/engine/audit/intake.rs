//! Moves what hooks have left in the drop box into the store, and gives it to its cards.

use std::collections::HashSet;
use std::sync::Arc;
use std::time::Duration;

use notify::event::EventKindMask;
use notify::{RecommendedWatcher, RecursiveMode, Watcher};
use tokio::sync::Notify;

use crate::api::wire::Warning;
use crate::board::Card;
use crate::config::audit_box::AuditBox;
use crate::config::{LOCAL, create_private_dir};
use crate::engine::{Engine, Handle, aside};
use crate::error::{Error, Result};
use crate::store::Store;

const RETRY_INTERVAL: Duration = Duration::from_secs(5);

/// Empties the box now and, in a server, whenever something is put in it.
pub async fn attend(handle: &Handle) {
    if handle.read(|engine| engine.options.serves).await == Ok(true) {
        tokio::spawn(watch(handle.clone()));
    } else if AuditBox::new(&handle.places).holds_anything() {
        catch_up(handle).await;
    }
}

/// If the box cannot be watched, it is still emptied before each reading of the trail.
async fn watch(handle: Handle) -> notify::Result<()> {
    let (dir, news) = (AuditBox::new(&handle.places).dir, Arc::new(Notify::new()));
    catch_up(&handle).await;
    let (tell, config) = (news.clone(), notify::Config::default().with_event_kinds(EventKindMask::CORE));
    let mut watcher = RecommendedWatcher::new(move |_| tell.notify_one(), config)?;
    loop {
        // Each time, since the folder may have been deleted.
        _ = create_private_dir(&dir);
        watcher.watch(&dir, RecursiveMode::NonRecursive)?;
        if catch_up(&handle).await { news.notified().await } else { tokio::time::sleep(RETRY_INTERVAL).await }
    }
}

/// Returns whether it worked. A failure is shown as a warning, and leaves the events in the box.
pub async fn catch_up(handle: &Handle) -> bool {
    let fault = take_in(handle).await.err();
    let warning = |error: &Error| Warning {
        message: format!("Events wait to enter the audit trail. {error}"),
        hint: error.hint.clone(),
    };
    handle.warn("audit", fault.iter().map(warning).collect()).await;
    fault.is_none()
}

pub async fn take_in(handle: &Handle) -> Result<()> {
    let (store, drop_box) = (handle.audit_store().await?, AuditBox::new(&handle.places));
    while drop_box.holds_anything() {
        let drop_box = drop_box.clone();
        let (files, found): (Vec<_>, Vec<_>) = aside(move || drop_box.batch()).await?.into_iter().unzip();
        if files.is_empty() {
            break;
        }
        handle.record(found).await?;
        aside(move || files.iter().try_for_each(|file| AuditBox::remove(file))).await?;
    }
    place(handle, &store).await
}

/// A hook can fire before its session has a card, so this is tried again before each reading.
async fn place(handle: &Handle, store: &Store) -> Result<()> {
    let sessions: HashSet<String> = store.unplaced_sessions().await?.into_iter().collect();
    if sessions.is_empty() {
        return Ok(());
    }
    let look = move |engine: &Engine| {
        let held = |card: &Arc<Card>| {
            let wanted = card.links.session_ids().filter(|id| sessions.contains(*id));
            wanted.map(|id| (id.to_owned(), card.clone())).collect::<Vec<_>>()
        };
        engine.state.cards().filter(|card| card.machine == LOCAL).flat_map(held).collect::<Vec<_>>()
    };
    for (session, card) in handle.read(look).await? {
        store.place_events(&session, &card).await?;
    }
    Ok(())
}
