//! The engine's side of projects, settings and hooks.

mod hooks;
mod projects;
mod surroundings;

use std::path::Path;

use async_trait::async_trait;
use tokio::sync::Mutex;

use self::hooks::Installation;
pub use self::hooks::uninstall as uninstall_hooks;
pub(super) use self::surroundings::{Surroundings, attend};
use super::{Handle, aside, refusal};
use crate::api::backend::Setup;
use crate::api::wire::setup::{Hooks, Project, ProjectChange, Settings, SettingsChange};
use crate::config::edit::{self, Entry};
use crate::error::Result;

/// Held from reading a file to acting on it, so that two edits cannot lose one, nor an old reading undo one.
static FILES: Mutex<()> = Mutex::const_new(());

#[async_trait]
impl Setup for Handle {
    async fn projects(&self) -> Result<Vec<Project>> {
        projects::list(self).await
    }

    async fn set_project(&self, change: ProjectChange) -> Result<Project> {
        projects::set(self, change).await
    }

    async fn remove_project(&self, path: String) -> Result<Project> {
        projects::remove(self, path).await
    }

    async fn settings(&self) -> Result<Settings> {
        let (found, config) = (self.claude().await.ok(), self.config().await?);
        Ok(Settings {
            file: shown(&self.places.config_file),
            archive_after: config.archive_after_text,
            claude: config.claude.as_deref().map(shown),
            claude_found: found.as_deref().map(shown),
            editor: config.editor,
            offer_hooks: config.offer_hooks,
            retitle: config.retitle,
            retitle_with_model: config.retitle_with_model,
        })
    }

    async fn change_settings(&self, change: SettingsChange) -> Result<Settings> {
        let SettingsChange { archive_after, claude, editor, offer_hooks, retitle, retitle_with_model } = change;
        let entries = [
            text_entry("archive_after", archive_after),
            text_entry("claude", claude),
            text_entry("editor", editor),
            offer_hooks.map(|offer| ("offer_hooks", Some(offer.into()))),
            retitle.map(|on| ("retitle", Some(on.into()))),
            retitle_with_model.map(|on| ("retitle_with_model", Some(on.into()))),
        ];
        let file = self.places.config_file.clone();
        self.change_files(move || edit::set_general(&file, entries.into_iter().flatten().collect())).await?;
        self.settings().await
    }

    async fn hooks(&self) -> Result<Hooks> {
        hooks::status(self).await
    }

    async fn install_hooks(&self) -> Result<Hooks> {
        hooks::change(self, Installation::install).await
    }

    async fn uninstall_hooks(&self) -> Result<Hooks> {
        hooks::change(self, Installation::uninstall).await
    }
}

impl Handle {
    /// Returns once the engine goes by what `write` wrote.
    pub(super) async fn change_files<T: Send + 'static>(
        &self,
        write: impl FnOnce() -> Result<T> + Send + 'static,
    ) -> Result<T> {
        if self.read(|engine| engine.options.lock.is_none()).await? {
            return Err(refusal::read_only());
        }
        let written = {
            let _turn = FILES.lock().await;
            aside(write).await?
        };
        self.look_around().await?;
        Ok(written)
    }
}

pub(super) fn text_entry(key: &'static str, text: Option<String>) -> Option<Entry> {
    text.map(|text| (key, Some(text.trim()).filter(|text| !text.is_empty()).map(Into::into)))
}

fn shown(path: &Path) -> String {
    path.display().to_string()
}
