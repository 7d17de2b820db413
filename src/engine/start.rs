//! Opens the store, starts the loop, and beside it whatever this kind of run needs.

use std::collections::BTreeMap;
use std::sync::Arc;

use tokio::sync::{broadcast, mpsc};

use super::handle::Handle;
use super::setup::Surroundings;
use super::sources::Sources;
use super::{
    Engine, audit, awake, drive, forget, gates, github, kept, notifications, remotes, search, setup, titles, uplink,
    worktrees,
};
use crate::api::{Backend, EngineOptions};
use crate::board::{self, State};
use crate::config::Config;
use crate::error::Result;
use crate::store::Store;

/// A viewer that is this many changes behind gets a fresh snapshot instead.
const VIEWER_BACKLOG: usize = 256;

pub async fn start(options: EngineOptions) -> Result<Arc<dyn Backend>> {
    if options.serves {
        crate::host::memory::return_large_blocks_at_once();
    }
    let config = Config::load(&options.places.config_file)?.with_sources(&options.sources)?;
    let store = match options.lock {
        Some(_) => Some(Store::open(&options.places.store()).await?),
        None => Store::open_existing(&options.places.store()).await?,
    };
    // Bounded, so that a fast scan waits for the loop rather than fill the memory.
    let (events, inbox) = mpsc::channel(64);
    // Before any feed starts, so that none can write a forgotten session to its cache.
    let forgotten = match &store {
        Some(store) => store.forgotten().await?,
        None => board::Forgotten::default(),
    };
    let has_forgotten = !forgotten.is_empty();
    let mut sources = Sources::new(events.clone(), forgotten.clone());
    sources.follow(&config, &options);
    let stored = match &store {
        Some(store) => store.load(forgotten).await?,
        None => board::Stored::default(),
    };
    let mut engine = Engine {
        state: State::new(stored),
        surroundings: Surroundings::look(&config, &options.places, options.demo),
        viewers: broadcast::channel(VIEWER_BACKLOG).0,
        changes: broadcast::channel(VIEWER_BACKLOG).0,
        reconfigured: Default::default(),
        unsaved: None,
        config_fault: None,
        store_fault: None,
        warnings: BTreeMap::new(),
        indexing: None,
        status_sent: None,
        passed_asks: Vec::new(),
        options,
        config,
        store,
        sources,
    };
    engine.configure().await;
    let handle = Handle {
        events,
        changes: engine.changes.clone(),
        places: Arc::new(engine.options.places.clone()),
        keeper: Arc::default(),
        issues: Arc::default(),
        github: Arc::default(),
        search: Arc::default(),
        uplink: Arc::default(),
    };
    let options = &engine.options;
    let audits = options.lock.is_some();
    let looks_at_remotes = !options.serves && !engine.config.remotes.is_empty();
    let (drives, watches) = (options.lock.is_some() && !options.demo, options.watches);
    if drives && watches {
        tokio::spawn(drive::attend(handle.clone()));
    }
    if options.serves && !options.demo {
        tokio::spawn(worktrees::attend(handle.clone()));
        tokio::spawn(gates::attend(handle.clone()));
        tokio::spawn(kept::attend(handle.clone()));
        tokio::spawn(github::attend(handle.clone()));
        tokio::spawn(notifications::attend(handle.clone()));
        tokio::spawn(titles::attend(handle.clone()));
        tokio::spawn(awake::attend(handle.clone()));
        tokio::spawn(uplink::attend(handle.clone()));
        tokio::spawn(remotes::attend(handle.clone()));
    }
    if options.demo {
        tokio::spawn(github::demo::play(handle.clone()));
    }
    if options.serves {
        tokio::spawn(setup::attend(handle.clone()));
        search::attend(&handle);
    }
    tokio::spawn(engine.run(inbox));
    if audits {
        audit::attend(&handle).await;
    }
    if drives && !watches {
        drive::catch_up(&handle).await?;
    }
    if looks_at_remotes {
        remotes::look(&handle, true).await?;
    }
    if has_forgotten {
        forget::catch_up(&handle).await;
    }
    Ok(Arc::new(handle))
}
