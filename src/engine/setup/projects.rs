//! The projects of this machine: those that cards name, and those that the config names.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use super::{aside, shown, text_entry};
use crate::api::wire::setup::{IssueDefaults, Project, ProjectChange};
use crate::board::github::DEFAULT_ISSUE_SEARCH;
use crate::board::text::folder_name;
use crate::board::{Column, PermissionMode, Time};
use crate::config::{self, Config, LOCAL, edit};
use crate::engine::{Engine, Handle};
use crate::error::{Error, ErrorKind, Result};
use crate::host::git;

#[derive(Clone, Copy, Default)]
struct Use {
    active_at: Option<Time>,
    cards: usize,
}

fn uses(engine: &Engine) -> (Config, BTreeMap<PathBuf, Use>) {
    let mut uses: BTreeMap<&str, Use> = BTreeMap::new();
    for card in engine.state.cards().filter(|card| card.machine == LOCAL) {
        let Some(path) = &card.links.project else { continue };
        let used = uses.entry(path).or_default();
        used.active_at = used.active_at.max(Some(card.facts.updated_at));
        used.cards += usize::from(card.status.column != Column::Archive);
    }
    let configured = engine.config.projects.iter().map(|project| (project.path.clone(), Use::default()));
    (engine.config.clone(), configured.chain(uses.into_iter().map(|(path, used)| (path.into(), used))).collect())
}

pub async fn list(handle: &Handle) -> Result<Vec<Project>> {
    let (config, uses) = handle.read(uses).await?;
    aside(move || {
        let all = uses.iter().map(|(path, used)| describe(&config, path, *used));
        // A history names many scratch folders that are long gone.
        let mut projects: Vec<_> =
            all.filter(|project| project.exists || project.configured || project.cards > 0).collect();
        projects.sort_by_key(|project| Reverse(project.active_at));
        Ok(projects)
    })
    .await
}

pub async fn set(handle: &Handle, change: ProjectChange) -> Result<Project> {
    let ProjectChange {
        path,
        name,
        hidden,
        muted,
        keep_history,
        template,
        model,
        permission_mode,
        copy,
        setup,
        issue_search,
        issue_template,
    } = change;
    let spelled = |mode: String| mode.parse().map_or(mode, |mode: PermissionMode| mode.name().to_owned());
    let entries = [
        text_entry("name", name),
        hidden.map(|hidden| ("hidden", hidden.then(|| true.into()))),
        muted.map(|muted| ("muted", muted.then(|| true.into()))),
        keep_history.map(|keeps| ("keep_history", Some(keeps.into()))),
        text_entry("template", template),
        text_entry("model", model),
        text_entry("permission_mode", permission_mode.map(spelled)),
        copy.map(|mut files| {
            files.retain(|file| !file.trim().is_empty());
            ("copy", (!files.is_empty()).then(|| files.iter().map(|file| file.trim()).collect()))
        }),
        text_entry("setup", setup),
        issue_search
            .map(|search| ("issue_search", (search.trim() != DEFAULT_ISSUE_SEARCH).then(|| search.trim().into()))),
        text_entry("issue_template", issue_template),
    ];
    change_one(handle, path, move |file, path| edit::set_project(file, path, entries.into_iter().flatten().collect()))
        .await
}

pub async fn remove(handle: &Handle, path: String) -> Result<Project> {
    change_one(handle, path, edit::remove_project).await
}

async fn change_one(
    handle: &Handle,
    written: String,
    write: impl FnOnce(&Path, &Path) -> Result<()> + Send + 'static,
) -> Result<Project> {
    let ((_, known), file) = (handle.read(uses).await?, handle.places.config_file.clone());
    let path = handle.change_files(move || {
        let path = identify(written.trim(), &known)?;
        write(&file, &path).map(|()| path)
    });
    let (path, (config, uses)) = (path.await?, handle.read(uses).await?);
    aside(move || Ok(describe(&config, &path, uses.get(&path).copied().unwrap_or_default()))).await
}

fn identify(written: &str, known: &BTreeMap<PathBuf, Use>) -> Result<PathBuf> {
    if !(written.starts_with("~/") || written == "~" || Path::new(written).is_absolute()) {
        let message = format!("“{written}” is not a full path");
        return Err(Error::new(ErrorKind::Invalid, message, "Start it with / or ~/, as in ~/code/shop."));
    }
    let path = config::project_path(written, Path::new("/"));
    if known.contains_key(&path) {
        return Ok(path);
    }
    if !path.is_dir() {
        let message = format!("There is no folder {}", path.display());
        return Err(Error::new(
            ErrorKind::NotFound,
            message,
            "Check the path. `andon project list` shows the known ones.",
        ));
    }
    Ok(git::locate(&path).map_or(path, |(repository, _)| repository.root))
}

fn describe(config: &Config, path: &Path, used: Use) -> Project {
    let (settings, exists) = (config.project(path), path.is_dir());
    Project {
        path: shown(path),
        name: settings.name.clone().unwrap_or_else(|| folder_name(&shown(path)).to_owned()),
        exists,
        is_repository: exists && git::locate(path).is_some(),
        active_at: used.active_at,
        cards: used.cards,
        configured: config.projects.iter().any(|project| project.path == path),
        keeps_history: config.keeps_history_of(path).unwrap_or(true),
        settings,
        issue_defaults: IssueDefaults::default(),
    }
}
