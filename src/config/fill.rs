//! Adds imported settings to `config.toml`. What the file says already stands.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use toml_edit::{ArrayOfTables, DocumentMut, Item, TableLike, Value};

use super::edit::{self, Entry};
use super::notifications::inner;
use super::user_file::BYTE_ORDER_MARK;
use super::{Config, project_path};
use crate::error::Result;

#[derive(Clone)]
pub struct Setting {
    pub table: Table,
    /// They are set together or not at all. With none, the table alone is made.
    pub entries: Vec<(&'static str, Value)>,
}

#[derive(Clone, PartialEq)]
pub enum Table {
    General,
    Project(PathBuf),
    Channel(&'static str),
}

#[derive(Debug, Clone, PartialEq)]
pub enum Verdict {
    Added,
    Same,
    /// The file has another value.
    Overruled,
    Invalid(String),
}

/// What `fill` would do with each.
pub fn preview(file: &Path, settings: &[Setting]) -> Result<Vec<Verdict>> {
    let text = Config::read(file)?;
    Config::from_text(&text, file)?;
    let mut document: DocumentMut = text.trim_start_matches(BYTE_ORDER_MARK).parse().unwrap_or_default();
    Ok(add_all(&mut document, file.parent().unwrap_or(file), settings))
}

pub fn fill(file: &Path, settings: &[Setting]) -> Result<()> {
    edit::edit(file, |document, base| _ = add_all(document, base, settings))
}

fn add_all(document: &mut DocumentMut, base: &Path, settings: &[Setting]) -> Vec<Verdict> {
    let written = (0..).map_while(|index: usize| document.get("projects")?.get(index)?.get("path")?.as_str());
    let mut projects: HashMap<_, _> =
        written.enumerate().map(|(index, path)| (project_path(path, base), index)).collect();
    let add_checked = |setting: &Setting| {
        // Alone, so that one bad value does not keep the others out.
        let mut alone = DocumentMut::new();
        add(&mut alone, &mut HashMap::new(), setting);
        match Config::parse(&alone.to_string(), base) {
            Ok(_) => add(document, &mut projects, setting),
            Err((_, cause)) => Verdict::Invalid(cause),
        }
    };
    settings.iter().map(add_checked).collect()
}

/// `projects` has the place of each project in the document.
fn add(document: &mut DocumentMut, projects: &mut HashMap<PathBuf, usize>, setting: &Setting) -> Verdict {
    let mut is_new = false;
    let table: Option<&mut dyn TableLike> = match &setting.table {
        Table::General => Some(document.as_table_mut()),
        Table::Project(path) => {
            let all = document.entry("projects").or_insert(Item::ArrayOfTables(ArrayOfTables::new()));
            is_new = !projects.contains_key(path);
            let index = *projects.entry(path.clone()).or_insert_with(|| edit::add(all, path));
            all.get_mut(index).and_then(Item::as_table_like_mut)
        }
        Table::Channel(name) => {
            inner(inner(inner(document.as_item_mut(), "notifications"), "channels"), name).as_table_like_mut()
        }
    };
    let Some(table) = table else { return Verdict::Overruled };
    let is_there = |(key, value): &(&str, Value)| {
        table.get(key).and_then(Item::as_value).is_some_and(|own| plain(own) == plain(value))
    };
    if !is_new && setting.entries.iter().all(is_there) {
        return Verdict::Same;
    }
    if setting.entries.iter().any(|(key, _)| table.contains_key(key)) {
        return Verdict::Overruled;
    }
    edit::set(table, setting.entries.iter().map(|(key, value)| -> Entry { (*key, Some(value.clone())) }).collect());
    Verdict::Added
}

/// Without its quotes, comments and spacing.
fn plain(value: &Value) -> Vec<String> {
    match value {
        Value::String(text) => vec![text.value().trim().replace("\r\n", "\n")],
        Value::Array(all) => all.iter().flat_map(plain).collect(),
        other => other.as_bool().iter().map(bool::to_string).collect(),
    }
}
