//! The engine's side of a card's worktree: making it, its changes, and cleaning up after it.

mod changes;
mod cleanup;
mod files;
mod obstacles;
mod provide;
mod record;
mod set_up;
mod users;

use std::path::Path;

use async_trait::async_trait;

pub(super) use self::changes::attend;
pub(super) use self::provide::{is_wanted, provide, take_back};
use super::{Handle, aside};
use crate::api::backend::Worktrees;
use crate::api::wire::worktrees::{Changes, ChangesQuery, Cleanup, CleanupChoice, CleanupReport};
use crate::board::observed::Observation;
use crate::board::{Action, Dependency, Request};
use crate::config::LOCAL;
use crate::error::{Error, ErrorKind, Result};
use crate::host::git::{self, GitError, Repository};

#[async_trait]
impl Worktrees for Handle {
    async fn changes(&self, card: String, query: ChangesQuery) -> Result<Changes> {
        changes::read(self, card, query).await
    }

    async fn preview_cleanup(&self, card: String) -> Result<Cleanup> {
        cleanup::preview(self, card).await
    }

    async fn clean_up(&self, card: String, request: Request) -> Result<Cleanup> {
        cleanup::one(self, card, request).await
    }

    async fn preview_finished_cleanup(&self) -> Result<CleanupReport> {
        cleanup::preview_finished(self).await
    }

    async fn clean_up_finished(&self, choice: CleanupChoice, request: Request) -> Result<CleanupReport> {
        cleanup::all_finished(self, choice, request).await
    }
}

/// The project of a canonical folder, and the folder itself if that is another.
pub(super) fn project_of(dir: &Path) -> (String, Option<String>) {
    let name = dir.display().to_string();
    let project = git::locate(dir).map_or_else(|| name.clone(), |(_, location)| location.repository);
    (project.clone(), Some(name).filter(|name| *name != project))
}

/// Tells the loop now what the surveyor would find within a second.
async fn announce(handle: &Handle, repository: &Repository, dir: &Path) -> Result<()> {
    let Ok(worktrees) = repository.worktrees().await else { return Ok(()) };
    let located = git::locate(dir).filter(|_| dir.is_dir());
    let observation = Observation {
        locations: located.map(|(_, location)| (dir.display().to_string(), location)).into_iter().collect(),
        worktrees: vec![(repository.root.display().to_string(), worktrees)],
        ..Observation::default()
    };
    handle.act(Action::Observed { machine: LOCAL.to_owned(), observation: Box::new(observation) }).await.map(drop)
}

fn file_error(verb: &str, path: &Path, cause: impl std::fmt::Display) -> Error {
    Error { hint: "Check the folder's permissions and free space.".to_owned(), ..Error::file(verb, path, cause) }
}

impl From<GitError> for Error {
    fn from(error: GitError) -> Self {
        let (kind, hint) = match error {
            GitError::Missing => (ErrorKind::Unavailable, Dependency::Git.lack().1),
            GitError::TooMuch(_) => (ErrorKind::TooLarge, "Add generated files to .gitignore, or use git itself."),
            _ => (ErrorKind::Unavailable, "Run `git status` in the card's folder to see what is wrong."),
        };
        Self::new(kind, error, hint)
    }
}
