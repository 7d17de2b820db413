//! What crosses the API for projects, settings and hooks.

use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};

use crate::board::{PermissionMode, Time};

#[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
pub struct Project {
    pub path: String,
    /// The name that it was given, or else its folder's.
    pub name: String,
    pub exists: bool,
    /// It can have worktrees.
    pub is_repository: bool,
    #[schema(required)]
    pub active_at: Option<Time>,
    /// How many of its cards are not in the archive.
    pub cards: usize,
    /// `config.toml` names it.
    pub configured: bool,
    pub settings: ProjectSettings,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(default, deny_unknown_fields)]
pub struct ProjectSettings {
    pub name: Option<String>,
    pub hidden: bool,
    /// Wraps each first prompt, which takes the place of `{prompt}`.
    pub template: Option<String>,
    pub model: Option<String>,
    pub permission_mode: Option<PermissionMode>,
    /// Files to copy into a new worktree, such as `.env`.
    pub copy: Vec<String>,
    /// A shell command to run in a new worktree.
    pub setup: Option<String>,
}

/// What is left out stays as it is. Empty text, or an empty list, clears a setting.
#[derive(Debug, Clone, Default, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct ProjectChange {
    /// Absolute, or starting with `~`. Any folder of a repository stands for the repository.
    pub path: String,
    pub name: Option<String>,
    pub hidden: Option<bool>,
    pub template: Option<String>,
    pub model: Option<String>,
    pub permission_mode: Option<String>,
    pub copy: Option<Vec<String>>,
    pub setup: Option<String>,
}

#[derive(Debug, Clone, Serialize, Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct ProjectQuery {
    pub path: String,
}

#[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
pub struct Settings {
    /// The path of `config.toml`.
    pub file: String,
    pub archive_after: String,
    #[schema(required)]
    pub claude: Option<String>,
    /// The program that launches use. Null if there is none.
    #[schema(required)]
    pub claude_found: Option<String>,
    #[schema(required)]
    pub editor: Option<String>,
    pub offer_hooks: bool,
}

/// What is left out stays as it is. Empty text gives the default back.
#[derive(Debug, Clone, Default, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct SettingsChange {
    pub archive_after: Option<String>,
    pub claude: Option<String>,
    pub editor: Option<String>,
    pub offer_hooks: Option<bool>,
}
