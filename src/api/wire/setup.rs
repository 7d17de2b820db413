//! What crosses the API for projects, settings and hooks.

use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};

use super::Warning;
use crate::board::Time;
use crate::board::github::{DEFAULT_ISSUE_SEARCH, DEFAULT_ISSUE_TEMPLATE, IssueTemplate};
use crate::config;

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
    /// Neither it nor a project above it is excluded from kept history.
    pub keeps_history: bool,
    pub settings: config::Project,
    pub issue_defaults: IssueDefaults,
}

/// What holds where a project's `issue_search` or `issue_template` is null.
#[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
pub struct IssueDefaults {
    pub search: String,
    pub template: String,
    /// All that a template may use, such as `{title}`.
    pub placeholders: Vec<String>,
}

impl Default for IssueDefaults {
    fn default() -> Self {
        Self {
            search: DEFAULT_ISSUE_SEARCH.to_owned(),
            template: DEFAULT_ISSUE_TEMPLATE.to_owned(),
            placeholders: IssueTemplate::placeholders(),
        }
    }
}

/// What is left out stays as it is. Empty text, or an empty list, clears a setting.
#[derive(Debug, Clone, Default, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct ProjectChange {
    /// Absolute, or starting with `~`. Any folder of a repository stands for the repository.
    pub path: String,
    pub name: Option<String>,
    pub hidden: Option<bool>,
    pub muted: Option<bool>,
    pub keep_history: Option<bool>,
    pub template: Option<String>,
    pub model: Option<String>,
    pub permission_mode: Option<String>,
    pub copy: Option<Vec<String>>,
    pub setup: Option<String>,
    /// Empty text switches the search off. The default search clears the setting.
    pub issue_search: Option<String>,
    pub issue_template: Option<String>,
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
    /// A title follows a change of subject.
    pub retitle: bool,
    /// A small model words that title, through `claude -p`.
    pub retitle_with_model: bool,
}

/// What is left out stays as it is. Empty text gives the default back.
#[derive(Debug, Clone, Default, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct SettingsChange {
    pub archive_after: Option<String>,
    pub claude: Option<String>,
    pub editor: Option<String>,
    pub offer_hooks: Option<bool>,
    pub retitle: Option<bool>,
    pub retitle_with_model: Option<bool>,
}

#[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
pub struct Hooks {
    pub state: HooksState,
    /// Claude Code's `settings.json`.
    pub file: String,
    /// A copy of it from before the hooks went in.
    #[schema(required)]
    pub backup: Option<String>,
    /// The line that an install writes for each of `events`.
    pub command: String,
    pub events: Vec<String>,
    /// Null if Claude Code was not found.
    #[schema(required)]
    pub claude_version: Option<String>,
    /// What an install would change, as a unified diff. Texts that are not andon's own are masked.
    pub preview: String,
    /// What this request changed, in the same form.
    pub changed: String,
    /// Why hooks cannot be installed, or will not run.
    #[schema(required)]
    pub problem: Option<Warning>,
    /// The folder in which events are kept.
    pub spool: String,
    pub spool_bytes: u64,
    #[schema(required)]
    pub last_event_at: Option<Time>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum HooksState {
    Installed,
    Absent,
    /// They are for another path, another `ANDON_HOME` or another version of Claude Code.
    Outdated,
    /// The file cannot be read or edited.
    Unreadable,
}
