//! Changes `config.toml` in place. Its comments, order and line ends stay as the person left them.

use std::path::Path;

use toml_edit::{ArrayOfTables, DocumentMut, InlineTable, Item, Table, TableLike, Value};

use super::Config;
use super::project::project_path;
use super::user_file::{self, BYTE_ORDER_MARK};
use crate::error::{Error, ErrorKind, Result};

/// A key and its new value. `None` removes the key.
pub type Entry = (&'static str, Option<Value>);

pub fn set_general(file: &Path, entries: Vec<Entry>) -> Result<()> {
    edit(file, |document, _| set(document.as_table_mut(), entries))
}

/// Adds the project if the file does not name it yet.
pub fn set_project(file: &Path, project: &Path, entries: Vec<Entry>) -> Result<()> {
    edit(file, |document, base| {
        let projects = document.entry("projects").or_insert(Item::ArrayOfTables(ArrayOfTables::new()));
        let index = position(projects, project, base).unwrap_or_else(|| add(projects, project));
        if let Some(table) = projects.get_mut(index).and_then(Item::as_table_like_mut) {
            set(table, entries);
        }
    })
}

pub fn remove_project(file: &Path, project: &Path) -> Result<()> {
    edit(file, |document, base| {
        let Some(projects) = document.get_mut("projects") else { return };
        match (position(projects, project, base), projects) {
            (Some(index), Item::ArrayOfTables(tables)) => _ = tables.remove(index),
            (Some(index), Item::Value(Value::Array(tables))) => _ = tables.remove(index),
            _ => {}
        }
    })
}

fn position(projects: &Item, project: &Path, base: &Path) -> Option<usize> {
    let mut paths = (0..).map_while(|index: usize| projects.get(index)?.get("path")?.as_str());
    paths.position(|written| project_path(written, base) == project)
}

pub(super) fn add(projects: &mut Item, project: &Path) -> usize {
    let path = [("path", project.to_string_lossy().into_owned())];
    match projects {
        Item::ArrayOfTables(tables) => tables.push(Table::from_iter(path)),
        Item::Value(Value::Array(tables)) => tables.push(InlineTable::from_iter(path)),
        _ => {}
    }
    (1..).take_while(|index: &usize| projects.get(*index).is_some()).count()
}

pub(super) fn set(table: &mut dyn TableLike, entries: Vec<Entry>) {
    for (key, value) in entries {
        match (value, table.get_mut(key).and_then(Item::as_value_mut)) {
            (Some(mut new), Some(old)) => {
                new.decor_mut().clone_from(old.decor());
                *old = new;
            }
            (Some(new), None) => _ = table.insert(key, Item::Value(new)),
            (None, _) => _ = table.remove(key),
        }
    }
}

/// A file with a mistake is left alone, and so is one that the change would give a mistake.
pub(super) fn edit(file: &Path, change: impl FnOnce(&mut DocumentMut, &Path)) -> Result<()> {
    let (before, base) = (Config::read(file)?, file.parent().unwrap_or(file));
    Config::from_text(&before, file)?;
    let invalid = |cause: String| Error::new(ErrorKind::Invalid, cause, "Nothing was changed. Correct the value.");
    let body = before.trim_start_matches(BYTE_ORDER_MARK);
    let mut document = body.parse::<DocumentMut>().map_err(|cause| invalid(cause.message().to_owned()))?;
    // In a file of nothing but comments, new keys would otherwise go above them.
    let heading = if document.is_empty() { std::mem::take(&mut document).to_string() } else { String::new() };
    change(&mut document, base);
    let gap = if heading.is_empty() || heading.ends_with('\n') { "" } else { "\n" };
    let mut after = format!("{}{heading}{gap}{document}", &before[..before.len() - body.len()]);
    if before.contains("\r\n") {
        after = after.replace("\r\n", "\n").replace('\n', "\r\n");
    }
    let config = Config::parse(&after, base).map_err(|(_, cause)| invalid(format!("That cannot be saved: {cause}")))?;
    let replace = if config.notifications.holds_secrets() { user_file::replace_privately } else { user_file::replace };
    if after == before { Ok(()) } else { replace(file, &after) }
}
