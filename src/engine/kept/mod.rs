//! Kept history: a server's copying in the background, and what people ask of it.

mod keeper;
mod plan;
mod watch;
mod worker;

use std::io;
use std::time::{Duration, Instant};

use async_trait::async_trait;

pub(super) use self::keeper::Keeper;
pub(super) use self::watch::attend;
use super::followers::SessionKey;
use super::setup::text_entry;
use super::{Engine, Handle, aside, refusal};
use crate::api::backend::KeptHistory;
use crate::api::wire::kept::{History, HistoryChange};
use crate::claude::kept::Folder;
use crate::config::{self, LOCAL, Places};
use crate::error::{Error, ErrorKind, Result};

const SYNC_SLICE: Duration = Duration::from_secs(1);
const STOP_LIMIT: Duration = Duration::from_secs(5);

pub(super) fn folder(places: &Places) -> Folder {
    Folder::new(places.history_dir(), places.claude_dir.clone())
}

/// Returns once no copy of these sessions is left. They must be gone from `Sources::transcripts` by now: a copy is
/// planned and made within one turn of the lock, so one that is under way ends first, and no other begins.
pub(super) async fn erase(handle: &Handle, sessions: &[SessionKey]) -> Result<()> {
    let own = sessions.iter().filter(|(machine, _)| machine == LOCAL);
    let (ids, folder) = (own.map(|(_, id)| id.clone()).collect::<Vec<_>>(), folder(&handle.places));
    let mut keeper = handle.keeper.lock().await;
    aside(move || folder.erase(&ids).map_err(|cause| Error::file("remove a copy from", &folder.dir, cause))).await?;
    keeper.room_was_made();
    Ok(())
}

/// Gives Claude Code back whatever it has deleted of a session.
pub(super) async fn restore(handle: &Handle, session: &str) -> Result<()> {
    let (session, folder) = (session.to_owned(), folder(&handle.places));
    let paths = handle.read(move |engine| engine.sources.transcripts(LOCAL, &session).cloned()).await?;
    let Some(paths) = paths else { return Ok(()) };
    let failed = |cause: io::Error| {
        let hint = match cause.kind() {
            io::ErrorKind::AlreadyExists => "Delete that file, and resume again.",
            io::ErrorKind::InvalidData => "`zstd -dc` prints what can still be read of it.",
            _ => "Check the permissions and free space of Claude Code's folder. The copy is as it was.",
        };
        Error::new(ErrorKind::Unavailable, format!("The transcript could not be restored: {cause}"), hint)
    };
    if aside(move || folder.restore(&paths).map_err(failed)).await? {
        handle.read(|engine| engine.sources.list_again(LOCAL)).await?;
    }
    Ok(())
}

/// While this is held nothing is copied, so that no write outlasts the right to write.
pub(super) async fn pause(handle: &Handle) -> impl Send {
    tokio::time::timeout(STOP_LIMIT, handle.keeper.clone().lock_owned()).await
}

#[async_trait]
impl KeptHistory for Handle {
    async fn history(&self) -> Result<History> {
        let pending = self.keeper.lock().await.pending();
        report(self, pending).await
    }

    async fn change_history(&self, change: HistoryChange) -> Result<History> {
        let enabled = change.enabled.map(|enabled| ("enabled", Some(enabled.into())));
        let entries = [enabled, text_entry("budget", change.budget)].into_iter().flatten().collect();
        let file = self.places.config_file.clone();
        self.change_files(move || config::history::set(&file, entries)).await?;
        self.history().await
    }

    async fn sync_history(&self) -> Result<History> {
        if self.read(|engine| engine.options.lock.is_none()).await? {
            return Err(refusal::read_only());
        }
        let handle = self.clone();
        // On a task of its own, since a caller that went away would free the lock under a copy.
        let work = tokio::spawn(async move {
            let (mut keeper, started) = (handle.keeper.lock().await, Instant::now());
            if keeper.pending() == 0 {
                keeper.review_all(&handle).await?;
            }
            keeper.checks_all = keeper.pending() > 0;
            while keeper.pending() > 0 && started.elapsed() < SYNC_SLICE {
                keeper.step(&handle).await?;
            }
            keeper.publish(&handle).await;
            Ok(keeper.pending())
        });
        let pending: Result<usize> = work.await?;
        report(self, pending?).await
    }
}

async fn report(handle: &Handle, pending: usize) -> Result<History> {
    let (folder, shown) = (folder(&handle.places), handle.places.history_dir().display().to_string());
    let counted = aside(move || Ok(folder.inventory().map_err(|cause| Error::file("read", &folder.dir, cause))));
    let (inventory, unreadable) = match counted.await? {
        Ok(inventory) => (inventory, None),
        Err(error) => (Default::default(), Some(error.into())),
    };
    let look = move |engine: &Engine| {
        let (config, sessions) = (&engine.config, || engine.sources.sessions(LOCAL));
        let lacks_copy = |id: &&String| !inventory.sessions.contains(*id) && plan::is_worth_keeping(engine, id);
        let excluded = config.projects.iter().filter(|project| project.keep_history == Some(false));
        let problems = engine.warnings.get(keeper::SUBJECT).filter(|known| !known.is_empty()).cloned();
        History {
            enabled: plan::is_on(engine),
            dir: shown,
            budget: config.history.budget_text.clone(),
            budget_bytes: config.history.budget,
            used_bytes: inventory.bytes,
            sessions: inventory.sessions.len(),
            outlived: sessions().filter(|id| engine.state.session(LOCAL, id).is_some_and(|found| found.kept)).count(),
            missing: sessions().filter(lacks_copy).count(),
            earlier_versions: inventory.earlier_versions,
            excluded_projects: excluded.map(|project| project.path.display().to_string()).collect(),
            problems: problems.unwrap_or_else(|| Vec::from_iter(unreadable)),
            pending,
        }
    };
    handle.read(look).await
}
