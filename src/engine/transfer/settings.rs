//! The settings of an import. Each is offered to `config.toml` once, so one that a person takes out stays out.

use std::path::PathBuf;

use serde_json::json;
use toml_edit::Value;
use xxhash_rust::xxh3::xxh3_128;

use super::places::Places;
use super::{Asking, NEEDS_PERSON, store};
use crate::api::wire::transfer::{BoardFile, ImportedSettings, PushoverKeys, SavedProject, SavedSettings};
use crate::board::audit::{AuditEvent, AuditKind};
use crate::board::transfer::{LeftOut, Maker};
use crate::config::Project;
use crate::config::fill::{self, Setting, Table, Verdict};
use crate::config::notifications::ChannelKind;
use crate::engine::{Handle, aside, now};
use crate::error::Result;

const PUSHOVER: &str = "pushover";

pub fn wishes(
    file: &BoardFile,
    projects: &[SavedProject],
    places: &Places,
    left_out: &mut Vec<LeftOut>,
) -> Vec<Setting> {
    let each = |table: Table, entries: Vec<(&'static str, Option<Value>)>| {
        let one = move |(key, value): (_, Option<Value>)| {
            Some(Setting { table: table.clone(), entries: vec![(key, value?)] })
        };
        entries.into_iter().filter_map(one)
    };
    let SavedSettings { archive_after, retitle } = &file.settings;
    let general =
        vec![("archive_after", archive_after.as_ref().map(Value::from)), ("retitle", retitle.map(Value::from))];
    let mut all: Vec<Setting> = each(Table::General, general).collect();

    let mut projects: Vec<_> = projects.iter().map(|project| (places.folder(&project.path), project.clone())).collect();
    // A repository's own settings go before those of a folder in it.
    projects.sort_by_key(|(folder, _)| folder.path != folder.project);
    for (folder, SavedProject { path, mut settings }) in projects {
        if !folder.project.starts_with('/') {
            left_out.push(LeftOut::new(&path, "The project was left out: that is not a full path."));
            continue;
        }
        if folder.path != folder.project && std::mem::take(&mut settings.hidden) {
            left_out.push(LeftOut::new(&path, "It is not hidden, since that would hide all of its repository."));
            continue;
        }
        let table = Table::Project(PathBuf::from(folder.project));
        all.push(Setting { table: table.clone(), entries: Vec::new() });
        all.extend(each(table, entries_of(settings)));
    }
    if let Some(PushoverKeys { user, token }) = &file.pushover {
        let entries = vec![("kind", PUSHOVER.into()), ("user", user.trim().into()), ("token", token.trim().into())];
        all.push(Setting { table: Table::Channel(PUSHOVER), entries });
    }
    all
}

fn entries_of(project: Project) -> Vec<(&'static str, Option<Value>)> {
    let Project {
        path: _,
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
    } = project;
    vec![
        ("name", name.map(Value::from)),
        ("hidden", hidden.then(|| true.into())),
        ("muted", muted.then(|| true.into())),
        ("keep_history", keep_history.map(Value::from)),
        ("template", template.map(Value::from)),
        ("model", model.map(Value::from)),
        ("permission_mode", permission_mode.map(|mode| mode.name().into())),
        ("copy", (!copy.is_empty()).then(|| copy.iter().collect())),
        ("setup", setup.map(Value::from)),
        ("issue_search", issue_search.map(Value::from)),
        ("issue_template", issue_template.map(Value::from)),
    ]
}

fn subject(setting: &Setting) -> String {
    match &setting.table {
        Table::General => "general".to_owned(),
        Table::Project(path) => path.display().to_string(),
        Table::Channel(name) => (*name).to_owned(),
    }
}

/// In a sentence.
fn name(setting: &Setting) -> String {
    match (&setting.table, setting.entries.first()) {
        (Table::Channel(_), _) => "a notification channel".to_owned(),
        (_, Some((key, _))) => format!("`{key}`"),
        (_, None) => "the project".to_owned(),
    }
}

fn needs_person(setting: &Setting) -> bool {
    matches!(setting.table, Table::Channel(_))
        || setting.entries.iter().any(|(key, _)| matches!(*key, "setup" | "permission_mode" | "keep_history"))
}

fn hash(setting: &Setting) -> String {
    let entries: String =
        setting.entries.iter().flat_map(|(key, value)| [format!("\0{key}\0"), value.to_string()]).collect();
    format!("{:032x}", xxh3_128((subject(setting) + &entries).as_bytes()))
}

pub async fn take(
    handle: &Handle,
    maker: Maker,
    mut wishes: Vec<Setting>,
    asking: &Asking,
    left_out: &mut Vec<LeftOut>,
) -> Result<Vec<ImportedSettings>> {
    let (store, file) = (store(handle).await?, handle.places.config_file.clone());
    let (known, config) = (store.imported_settings().await?, handle.config().await?);
    let has_pushover = config.notifications.channels.values().any(|channel| channel.kind == ChannelKind::Pushover);
    wishes.retain(|wish| !known.contains(&hash(wish)));
    let own = file.clone();
    let (verdicts, wishes) = aside(move || Ok((fill::preview(&own, &wishes)?, wishes))).await?;

    let (mut added, mut settled) = (Vec::new(), Vec::new());
    for (wish, verdict) in wishes.into_iter().zip(verdicts) {
        let why = match verdict {
            Verdict::Same => None,
            Verdict::Invalid(cause) => Some(format!("A setting was left out: {cause}.")),
            _ if has_pushover && wish.table == Table::Channel(PUSHOVER) => {
                Some("There is a Pushover channel already.".into())
            }
            Verdict::Overruled => Some(format!("config.toml has another value for {}, which stands.", name(&wish))),
            Verdict::Added if needs_person(&wish) && !asking.is_person => {
                Some(format!("Only a person may import {}, {NEEDS_PERSON}.", name(&wish)))
            }
            Verdict::Added => {
                added.push(wish.clone());
                None
            }
        };
        match why {
            Some(why) => left_out.push(LeftOut::new(&subject(&wish), why)),
            None => settled.push(hash(&wish)),
        }
    }
    let listed = list(&added);
    if asking.dry_run {
        return Ok(listed);
    }
    if !added.is_empty() {
        let (summary, input) =
            (format!("Imported settings from {}", maker.label()), json!({"from": maker, "settings": listed}));
        handle.audit(AuditEvent::of(&asking.request, AuditKind::Import, now(), summary, input)).await?;
        handle.change_files(move || fill::fill(&file, &added)).await?;
    }
    store.note_imported_settings(&settled).await.map(|()| listed)
}

fn list(settings: &[Setting]) -> Vec<ImportedSettings> {
    let of_table = |some: &[Setting]| ImportedSettings {
        subject: subject(&some[0]),
        keys: some.iter().flat_map(|setting| &setting.entries).map(|(key, _)| (*key).to_owned()).collect(),
    };
    settings.chunk_by(|one, next| one.table == next.table).map(of_table).collect()
}
