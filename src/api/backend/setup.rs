//! What a backend does about projects, settings and hooks.

use async_trait::async_trait;

use crate::api::wire::setup::{Hooks, Project, ProjectChange, Settings, SettingsChange};
use crate::error::Result;

/// A change is in force before its call returns.
#[async_trait]
pub trait Setup {
    async fn projects(&self) -> Result<Vec<Project>>;
    async fn set_project(&self, change: ProjectChange) -> Result<Project>;
    async fn remove_project(&self, path: String) -> Result<Project>;
    async fn settings(&self) -> Result<Settings>;
    async fn change_settings(&self, change: SettingsChange) -> Result<Settings>;
    async fn hooks(&self) -> Result<Hooks>;
    async fn install_hooks(&self) -> Result<Hooks>;
    async fn uninstall_hooks(&self) -> Result<Hooks>;
}
