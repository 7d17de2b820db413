//! Gets a command its API: the running server's, or that of an engine in this process.

use std::sync::Arc;
use std::time::{Duration, Instant};

use async_trait::async_trait;

use super::output::{self, Outcome};
use super::progress::Wait;
use crate::api::EngineOptions;
use crate::api::wire::setup::Hooks;
use crate::api::wire::{BoardStatus, SourceState, SourceStatus};
use crate::api::{Backend, Client, HubOptions, RunningHub, ServerFile};
use crate::config::{Lock, Places, Source};
use crate::error::{Error, ErrorKind, Result};

/// Another command holds the lock for as long as its scan takes.
const LOCK_LIMIT: Duration = Duration::from_secs(120);
const PROBE_LIMIT: Duration = Duration::from_secs(10);

#[async_trait]
pub trait Launcher: Sync {
    async fn launch(&self, launch: EngineOptions) -> Result<Arc<dyn Backend>>;
    async fn start_hub(&self, places: &Places, options: HubOptions) -> Result<Box<dyn RunningHub>>;
    fn hub_openapi(&self) -> utoipa::openapi::OpenApi;
    /// Needs neither the config nor the store.
    fn uninstall_hooks(&self, places: &Places) -> Result<Hooks>;
    /// Whether there was a program to open it with.
    fn open_browser(&self, link: &str) -> bool;
    /// Fills two config directories, and keeps changing them. They last as long as this process.
    fn play_demo(&self) -> Result<(Places, Source)>;
}

pub enum Writer {
    ThisProcess(Lock),
    Server(ServerFile),
}

/// Takes the lock, or finds the server that holds it.
pub async fn find_writer(places: &Places) -> Result<Writer> {
    let started = Instant::now();
    while started.elapsed() < LOCK_LIMIT {
        if let Some(lock) = places.try_lock()? {
            return Ok(Writer::ThisProcess(lock));
        }
        if let Some(server) = ServerFile::read(places) {
            match tokio::time::timeout(PROBE_LIMIT, Client::remote(server.clone())?.status()).await {
                Ok(Ok(_)) => return Ok(Writer::Server(server)),
                // It is on its way out, and the lock will soon be free.
                Ok(Err(_)) if started.elapsed() < PROBE_LIMIT => {}
                _ => {
                    let message = format!("The server at {} does not answer", server.url);
                    return Err(Error::new(
                        ErrorKind::Unavailable,
                        message,
                        format!("Resume or stop it. Its process is {}.", server.pid),
                    ));
                }
            }
        }
        tokio::time::sleep(Duration::from_millis(15)).await;
    }
    let message = format!("Another andon has been using {} for two minutes", places.data_dir.display());
    Err(Error::new(ErrorKind::Conflict, message, "Wait for it, or stop it."))
}

/// Runs `work` once every source has been read or has failed. With `sources`, nothing that is stored changes.
pub async fn with_client<T>(
    launcher: &dyn Launcher,
    sources: Vec<Source>,
    work: impl AsyncFnOnce(&Client) -> Outcome<T>,
) -> Outcome<T> {
    connect(launcher, sources, Purpose::Other, work).await
}

/// The same, for work that shows the whole board, and so should say why that is empty.
pub async fn with_listing_client<T>(
    launcher: &dyn Launcher,
    sources: Vec<Source>,
    work: impl AsyncFnOnce(&Client) -> Outcome<T>,
) -> Outcome<T> {
    connect(launcher, sources, Purpose::Listing, work).await
}

/// The same, for work that must see what it sets in motion.
pub async fn with_watching_client<T>(
    launcher: &dyn Launcher,
    work: impl AsyncFnOnce(&Client) -> Outcome<T>,
) -> Outcome<T> {
    connect(launcher, Vec::new(), Purpose::Watching, work).await
}

#[derive(Clone, Copy, PartialEq)]
enum Purpose {
    Listing,
    Watching,
    Other,
}

async fn connect<T>(
    launcher: &dyn Launcher,
    sources: Vec<Source>,
    purpose: Purpose,
    work: impl AsyncFnOnce(&Client) -> Outcome<T>,
) -> Outcome<T> {
    let places = Places::from_env()?;
    let lock = match sources.is_empty() {
        false => None,
        true => match find_writer(&places).await? {
            Writer::ThisProcess(lock) => Some(lock),
            Writer::Server(server) => {
                let client = Client::remote(server)?;
                prepare(&client, purpose).await?;
                return work(&client).await;
            }
        },
    };
    let watches = purpose == Purpose::Watching;
    let backend = launcher.launch(EngineOptions { places, sources, lock, watches, serves: false, demo: false }).await?;
    let client = Client::in_memory(backend.clone());
    let outcome = async {
        prepare(&client, purpose).await?;
        work(&client).await
    };
    let outcome = outcome.await;
    backend.stop().await;
    outcome
}

async fn prepare(client: &Client, purpose: Purpose) -> Result<()> {
    let mut status = wait_for_scan(client).await?;
    // Whoever sets andon up or starts a first session needs no word that there is none.
    status.sources.retain(|source| {
        purpose == Purpose::Listing
            || source.state != SourceState::Missing
            || (source.mounted && purpose == Purpose::Other)
    });
    report_trouble(&status);
    Ok(())
}

pub async fn wait_for_scan(client: &Client) -> Result<BoardStatus> {
    let mut wait = Wait::new("Reading sessions, newest first");
    loop {
        let status = client.status().await?;
        if !status.is_scanning() {
            return Ok(status);
        }
        wait.pause(&status.sources.iter().filter_map(|source| source.progress).collect::<Vec<_>>()).await;
    }
}

/// The first of the `wanted` sources that a server does not read.
pub fn unserved<'a>(wanted: &'a [Source], served: &[SourceStatus]) -> Option<&'a Source> {
    wanted.iter().find(|source| !served.iter().any(|it| it.name == source.name && source.dir == *it.dir))
}

pub fn report_trouble(status: &BoardStatus) {
    for warning in &status.warnings {
        output::warn(&warning.message, &warning.hint);
    }
    for source in &status.sources {
        let (name, dir) = (&source.name, &source.dir);
        match source.state {
            SourceState::Unreachable => {
                output::warn(
                    &format!("{dir} does not answer, so the cards of {name} may be old"),
                    "Check its mount and permissions.",
                );
            }
            SourceState::Missing if source.mounted => output::warn(
                &format!("{dir} does not exist or holds none of Claude Code's files"),
                "A source is a config directory such as ~/.claude, with projects/ or jobs/ in it.",
            ),
            SourceState::Missing if status.sources.len() == 1 => output::warn(
                &format!("There are no Claude Code sessions in {dir}"),
                "Run `claude`, or set CLAUDE_CONFIG_DIR if it keeps them elsewhere. `andon demo` shows an example.",
            ),
            _ => {}
        }
    }
}
