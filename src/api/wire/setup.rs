//! What crosses the API for projects, settings and hooks.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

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
