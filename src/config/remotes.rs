//! The `[[remotes]]` of `config.toml`: servers that a card's shell commands can run on.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use toml::Spanned;
use toml_edit::{Array, ArrayOfTables, Item, Table, Value};
use utoipa::ToSchema;

use super::edit::edit;
use super::file::{Mistake, line};
use super::project::project_path;
use crate::error::Result;

const MAX_REMOTES: usize = 100;
const MAX_NAME_CHARS: usize = 64;
const MAX_PATTERNS: usize = 200;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Remote {
    pub name: String,
    /// A host of your ssh config, `USER@HOST`, or `ssh://USER@HOST:PORT`.
    pub ssh: String,
    /// A folder on this machine that holds the projects.
    pub local: String,
    /// Where that folder is on the server. One that is not absolute lies in the home there.
    pub remote: String,
    #[serde(default)]
    pub sync: SyncProgram,
    #[serde(default)]
    pub offline: WhenOffline,
    /// Further names of files and folders that are not synced. One may begin with `*`.
    #[serde(default)]
    pub ignore: Vec<String>,
    /// Names of build output that are synced all the same.
    #[serde(default)]
    pub include: Vec<String>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema, clap::ValueEnum)]
#[serde(rename_all = "snake_case")]
pub enum SyncProgram {
    #[default]
    #[serde(alias = "Unison")]
    Unison,
    #[serde(alias = "Mutagen")]
    Mutagen,
}

/// What becomes of a command that cannot be started on the server.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema, clap::ValueEnum)]
#[serde(rename_all = "snake_case")]
pub enum WhenOffline {
    #[default]
    #[serde(alias = "Local")]
    Local,
    #[serde(alias = "Fail")]
    Fail,
}

impl Remote {
    pub(super) fn read_all(raw: Vec<Spanned<Self>>, base: &Path) -> std::result::Result<Vec<Self>, Mistake> {
        let mut all: Vec<Self> = Vec::new();
        for raw in raw {
            let at = raw.span().start;
            let remote = raw.into_inner().checked(base).map_err(|cause| (at, cause))?;
            if all.iter().any(|known| known.is_called(&remote.name)) {
                return Err((at, format!("two remotes are named {:?}", remote.name)));
            }
            if all.len() == MAX_REMOTES {
                return Err((at, format!("there are more than {MAX_REMOTES} remotes")));
            }
            all.push(remote);
        }
        Ok(all)
    }

    fn checked(self, base: &Path) -> std::result::Result<Self, String> {
        let required = |key, text: &str, most| line(key, text, most)?.ok_or(format!("a remote's {key} is empty"));
        let name = required("name", &self.name, MAX_NAME_CHARS)?;
        let ssh = required("ssh", &self.ssh, 300)?;
        let (is_url, host) = ssh.strip_prefix("ssh://").map_or((false, &*ssh), |host| (true, host));
        let is_plain = |c: char| c.is_ascii_alphanumeric() || "._-@%".contains(c) || (is_url && ":[]".contains(c));
        if host.is_empty() || host.split('@').any(|part| part.starts_with('-')) || !host.chars().all(is_plain) {
            return Err(format!("{ssh:?} should be a host of your ssh config, USER@HOST or ssh://USER@HOST:PORT"));
        }
        let remote = required("remote", &self.remote, 4096)?;
        if remote.split('/').any(|part| part == "..")
            || (remote.starts_with('~') && remote.split('/').next() != Some("~"))
        {
            return Err(format!("{remote:?} should be a whole path on the server, or begin with ~/"));
        }
        let names = |patterns: Vec<String>| {
            let tidy = |pattern: &String| {
                let name = pattern.trim().trim_end_matches('/');
                let rest = name.strip_prefix('*').unwrap_or(name);
                let is_name =
                    !rest.is_empty() && !rest.contains(|c: char| c.is_control() || r"/*?[]{},\!>".contains(c));
                is_name
                    .then(|| name.to_owned())
                    .ok_or(format!("{pattern:?} should be a name such as \"out\" or \"*.log\""))
            };
            match patterns.len() > MAX_PATTERNS {
                true => Err(format!("a remote has more than {MAX_PATTERNS} names in one list")),
                false => patterns.iter().map(tidy).collect(),
            }
        };
        let local = project_path(&required("local", &self.local, 4096)?, base).display().to_string();
        Ok(Self { name, ssh, local, remote, ignore: names(self.ignore)?, include: names(self.include)?, ..self })
    }

    pub fn is_called(&self, name: &str) -> bool {
        self.name.to_lowercase() == name.trim().to_lowercase()
    }

    /// Where a folder of this machine is on the server: absolute, or from the home there.
    pub fn counterpart(&self, folder: &Path) -> Option<PathBuf> {
        let root = Path::new(&self.remote);
        let root = root.strip_prefix("~").unwrap_or(root);
        Some(root.join(folder.strip_prefix(&self.local).ok()?).components().collect())
    }

    pub fn add_to(&self, file: &Path) -> Result<()> {
        let texts = [("name", &self.name), ("ssh", &self.ssh), ("local", &self.local), ("remote", &self.remote)];
        let mut table = Table::from_iter(texts.map(|(key, text)| (key, text.trim())));
        table.extend((self.sync == SyncProgram::Mutagen).then_some(("sync", "mutagen")));
        table.extend((self.offline == WhenOffline::Fail).then_some(("offline", "fail")));
        let lists = [("ignore", &self.ignore), ("include", &self.include)].into_iter();
        table.extend(lists.filter(|(_, names)| !names.is_empty()).map(|(key, names)| (key, Array::from_iter(names))));
        edit(file, |document, _| match document.entry("remotes").or_insert(Item::ArrayOfTables(ArrayOfTables::new())) {
            Item::ArrayOfTables(tables) => tables.push(table),
            Item::Value(Value::Array(tables)) => tables.push(table.into_inline_table()),
            _ => {}
        })
    }

    pub fn remove_from(&self, file: &Path) -> Result<()> {
        edit(file, |document, _| {
            let Some(remotes) = document.get_mut("remotes") else { return };
            let mut names = (0..).map_while(|index: usize| remotes.get(index)?.get("name")?.as_str());
            match (names.position(|name| self.is_called(name)), remotes) {
                (Some(index), Item::ArrayOfTables(tables)) => _ = tables.remove(index),
                (Some(index), Item::Value(Value::Array(tables))) => _ = tables.remove(index),
                _ => {}
            }
        })
    }
}
