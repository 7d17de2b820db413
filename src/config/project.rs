//! One `[[projects]]` table of `config.toml`.

use std::path::{Component, Path, PathBuf};

use serde::{Deserialize, Serialize};
use toml::Spanned;
use utoipa::ToSchema;

use super::file::{Mistake, checked, line};
use super::links;
use super::places::resolve;
use crate::board::PermissionMode;
use crate::board::github::{IssueSearch, IssueTemplate, IssueWish};
use crate::board::prompt::MAX_TEMPLATE_BYTES;

const MAX_NAME_CHARS: usize = 100;
const MAX_COPIES: usize = 100;
const MAX_SETUP_BYTES: usize = 10_000;
/// GitHub's own limit.
const MAX_SEARCH_CHARS: usize = 256;

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(default)]
#[schema(as = ProjectSettings)]
pub struct Project {
    /// Absolute, and with its symlinks followed, as a card names it.
    #[serde(skip)]
    pub path: PathBuf,
    pub name: Option<String>,
    pub hidden: bool,
    /// Its cards send no notifications.
    pub muted: bool,
    /// Whether its transcripts are copied. Null follows the nearest project above it, and is otherwise yes.
    pub keep_history: Option<bool>,
    /// Wraps each first prompt, which takes the place of `{prompt}`.
    pub template: Option<String>,
    pub model: Option<String>,
    pub permission_mode: Option<PermissionMode>,
    /// Files to copy into a new worktree, such as `.env`.
    pub copy: Vec<String>,
    /// A shell command to run in a new worktree.
    pub setup: Option<String>,
    /// Which of its GitHub issues come to Backlog. Null is the default search, and empty text is none.
    pub issue_search: Option<String>,
    /// Makes an issue's prompt. Null is the default one.
    pub issue_template: Option<String>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct RawProject {
    pub path: Spanned<String>,
    name: Option<Spanned<String>>,
    #[serde(default)]
    hidden: bool,
    #[serde(default)]
    muted: bool,
    keep_history: Option<bool>,
    template: Option<Spanned<String>>,
    model: Option<Spanned<String>>,
    permission_mode: Option<Spanned<String>>,
    copy: Option<Spanned<Vec<String>>>,
    setup: Option<Spanned<String>>,
    issue_search: Option<Spanned<String>>,
    issue_template: Option<Spanned<String>>,
}

impl Project {
    /// The links in its path are yet to be followed.
    pub(super) fn new(raw: RawProject, base: &Path) -> Result<Self, Mistake> {
        let start = raw.path.span().start;
        let path = checked(Some(raw.path), |path| line("path", path, 4096))?;
        let path = path.ok_or((start, "a project's path is empty".to_owned()))?;
        let mode = |text: &String| match text.trim() {
            "" => Ok(None),
            mode => mode.parse().map(Some).map_err(|known| format!("permission_mode is {mode:?}, and {known}")),
        };
        Ok(Self {
            path: resolve(Path::new(&path), base),
            name: checked(raw.name, |name| line("name", name, MAX_NAME_CHARS))?,
            hidden: raw.hidden,
            muted: raw.muted,
            keep_history: raw.keep_history,
            template: checked(raw.template, |template| text("template", template, MAX_TEMPLATE_BYTES))?,
            model: checked(raw.model, |model| line("model", model, MAX_NAME_CHARS))?,
            permission_mode: checked(raw.permission_mode, mode)?,
            copy: checked(raw.copy, |files| copies(files).map(Some))?.unwrap_or_default(),
            setup: checked(raw.setup, |setup| text("setup", setup, MAX_SETUP_BYTES))?,
            issue_search: checked(raw.issue_search, |search| issue_search(search).map(Some))?,
            issue_template: checked(raw.issue_template, |template| issue_template(template))?,
        })
    }

    /// `None` if its search is switched off.
    pub fn issue_wish(&self) -> Option<IssueWish> {
        let search = match self.issue_search.as_deref() {
            None => IssueSearch::default(),
            Some("") => return None,
            Some(search) => search.parse().ok()?,
        };
        let template = self.issue_template.as_ref().and_then(|template| template.parse().ok()).unwrap_or_default();
        Some(IssueWish { project: self.path.display().to_string(), search, template })
    }
}

fn issue_search(value: &str) -> Result<String, String> {
    let search = line("issue_search", value, MAX_SEARCH_CHARS)?.unwrap_or_default();
    search.parse::<IssueSearch>().map(|search| search.as_str().to_owned())
}

fn issue_template(value: &str) -> Result<Option<String>, String> {
    let template = text("issue_template", value, MAX_TEMPLATE_BYTES)?;
    template.as_deref().map(str::parse::<IssueTemplate>).transpose()?;
    Ok(template)
}

/// What a person wrote, as cards spell it. A folder that does not exist keeps its spelling.
pub fn project_path(written: &str, base: &Path) -> PathBuf {
    let mut path = resolve(Path::new(written.trim()), base);
    links::follow([&mut path]);
    path
}

fn text(key: &str, value: &str, max_bytes: usize) -> Result<Option<String>, String> {
    if value.len() > max_bytes {
        return Err(format!("{key} has {} bytes, and the limit is {max_bytes}", value.len()));
    }
    if value.contains('\0') {
        return Err(format!("{key} holds a NUL character"));
    }
    Ok(Some(value.trim().replace("\r\n", "\n")).filter(|text| !text.is_empty()))
}

fn copies(files: &[String]) -> Result<Vec<String>, String> {
    if files.len() > MAX_COPIES {
        return Err(format!("copy has {} entries, and the limit is {MAX_COPIES}", files.len()));
    }
    let stays_inside = |file: &str| {
        !file.starts_with("~/")
            && Path::new(file).components().all(|part| matches!(part, Component::Normal(_) | Component::CurDir))
    };
    let check = |file: &String| match line("an entry of copy", file, 1000)? {
        Some(file) if !stays_inside(&file) => Err(format!("copy names {file:?}, which is not inside the project")),
        file => Ok(file.map(|file| file.trim_start_matches("./").to_owned())),
    };
    files.iter().filter_map(|file| check(file).transpose()).collect()
}
