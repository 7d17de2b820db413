//! `config.toml`. A mistake in it is reported with its line, and nothing is guessed.

use std::path::{Path, PathBuf};
use std::str::FromStr;
use std::time::Duration;

use jiff::{Span, SpanRelativeTo};
use serde::Deserialize;
use toml::Spanned;

use super::gates::{Gates, RawGates};
use super::history::{History, RawHistory};
use super::mcp::Mcp;
use super::notifications::{Notifications, RawNotifications};
use super::places::resolve;
use super::prices::{self, RawPrices};
use super::project::{Project, RawProject};
use super::reach::Reach;
use super::remotes::Remote;
use super::{links, user_file};
use crate::board::usage::Prices;
use crate::error::{Error, ErrorKind, Result};

/// The name of this machine's own source.
pub const LOCAL: &str = "local";

const MAX_PROJECTS: usize = 1000;
const MAX_SOURCES: usize = 100;
const MAX_NAME_CHARS: usize = 64;

#[derive(Debug, Clone, PartialEq)]
pub struct Config {
    pub archive_after: Duration,
    /// As it was written.
    pub archive_after_text: String,
    pub port: Option<u16>,
    pub reach: Reach,
    pub sources: Vec<Source>,
    /// The program, if it is not `claude` on the PATH.
    pub claude: Option<PathBuf>,
    /// A command line, to which the folder is added.
    pub editor: Option<String>,
    pub offer_hooks: bool,
    /// Whether a title follows a change of subject, and whether a model words it.
    pub retitle: bool,
    pub retitle_with_model: bool,
    /// Whether GitHub is asked, through gh.
    pub github: bool,
    pub keep_awake: bool,
    pub prices: Prices,
    pub projects: Vec<Project>,
    pub remotes: Vec<Remote>,
    pub history: History,
    pub mcp: Mcp,
    pub notifications: Notifications,
    pub gates: Gates,
}

/// An offset in the text, and what is wrong there.
pub(super) type Mistake = (usize, String);

/// Another machine's config directory, mounted or copied here.
#[derive(Debug, Clone, PartialEq)]
pub struct Source {
    pub name: String,
    pub dir: PathBuf,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct RawConfig {
    archive_after: Option<Spanned<String>>,
    port: Option<u16>,
    listen: Option<Spanned<String>>,
    public_url: Option<Spanned<String>>,
    tls_cert: Option<Spanned<String>>,
    tls_key: Option<Spanned<String>>,
    claude: Option<Spanned<String>>,
    editor: Option<Spanned<String>>,
    offer_hooks: Option<bool>,
    retitle: Option<bool>,
    retitle_with_model: Option<bool>,
    github: Option<bool>,
    keep_awake: Option<bool>,
    #[serde(default)]
    prices: RawPrices,
    #[serde(default)]
    projects: Vec<RawProject>,
    #[serde(default)]
    remotes: Vec<Spanned<Remote>>,
    #[serde(default)]
    history: RawHistory,
    #[serde(default)]
    mcp: Mcp,
    #[serde(default)]
    sources: Vec<Spanned<RawSource>>,
    #[serde(default)]
    notifications: RawNotifications,
    #[serde(default)]
    gates: RawGates,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct RawSource {
    name: String,
    #[serde(alias = "path")]
    dir: String,
}

impl Default for Config {
    fn default() -> Self {
        Self {
            archive_after: Duration::from_hours(72),
            archive_after_text: "72h".to_owned(),
            port: None,
            reach: Reach::default(),
            sources: Vec::new(),
            claude: None,
            editor: None,
            offer_hooks: true,
            retitle: true,
            retitle_with_model: false,
            github: true,
            keep_awake: false,
            prices: Prices::default(),
            projects: Vec::new(),
            remotes: Vec::new(),
            history: History::default(),
            mcp: Mcp::default(),
            notifications: Notifications::default(),
            gates: Gates::default(),
        }
    }
}

impl Config {
    /// A project that the file does not name has the defaults.
    pub fn project(&self, path: &Path) -> Project {
        let named = self.projects.iter().find(|project| project.path == path);
        named.cloned().unwrap_or_else(|| Project { path: path.to_owned(), ..Project::default() })
    }

    /// What the nearest project at or above a folder says about keeping history.
    pub fn keeps_history_of(&self, dir: &Path) -> Option<bool> {
        let above = self.projects.iter().filter(|project| dir.starts_with(&project.path));
        above.filter_map(|project| Some((&project.path, project.keep_history?))).max().map(|(_, keeps)| keeps)
    }

    /// A missing file gives the defaults.
    pub fn load(path: &Path) -> Result<Self> {
        Self::from_text(&Self::read(path)?, path)
    }

    pub fn read(path: &Path) -> Result<String> {
        user_file::read(path).map(Option::unwrap_or_default)
    }

    pub fn from_text(text: &str, path: &Path) -> Result<Self> {
        let hint = "Correct the file. Its keys are archive_after, port, listen, public_url, tls_cert, tls_key, claude, \
            editor, offer_hooks, github, keep_awake, retitle, retitle_with_model, [history] with enabled and budget, \
            [mcp] with allow_start and allow_send, \
            [prices], [notifications], [[gates]], [[sources]] with name and dir, [[remotes]] with name, ssh, local, \
            remote, sync, offline, ignore and include, and [[projects]] with path, name, hidden, muted, \
            keep_history, template, model, permission_mode, copy, setup, issue_search and issue_template.";
        let of_prices =
            "Put the model's name in quotes, as in [prices.\"glm-4.6\"], and give plain numbers, as in input = 0.6.";
        Self::parse(text, path.parent().unwrap_or(path)).map_err(|(offset, cause)| {
            let line = text.bytes().take(offset).filter(|byte| *byte == b'\n').count() + 1;
            let table = text.lines().take(line).map(str::trim_start).filter(|line| line.starts_with('[')).last();
            let hint = if table.is_some_and(|table| table.starts_with("[prices")) { of_prices } else { hint };
            let is_pasted = text.lines().nth(line - 1).is_some_and(|line| line.contains('\u{a0}'));
            let hint = if is_pasted {
                "That line has a no-break space, as pasted text often does. Type it again."
            } else {
                hint
            };
            Error::new(ErrorKind::Invalid, format!("{}, line {line}: {cause}", path.display()), hint)
        })
    }

    pub(super) fn parse(text: &str, base: &Path) -> std::result::Result<Self, Mistake> {
        if text.len() > user_file::MAX_BYTES {
            return Err((0, "the file would be larger than 1 MiB".to_owned()));
        }
        let raw: RawConfig =
            toml::from_str(text).map_err(|error| (error.span().unwrap_or(0..0).start, error.message().to_owned()))?;
        let file = |key, text: &String| Ok(line(key, text, 4096)?.map(|path| resolve(Path::new(&path), base)));
        let mut config = Self {
            port: raw.port,
            reach: Reach {
                listen: checked(raw.listen, |text| parsed("listen", text))?,
                public_url: checked(raw.public_url, |text| parsed("public_url", text))?,
                tls_cert: checked(raw.tls_cert, |text| file("tls_cert", text))?,
                tls_key: checked(raw.tls_key, |text| file("tls_key", text))?,
            },
            claude: checked(raw.claude, |text| line("claude", text, 4096))?.map(|text| program(&text, base)),
            editor: checked(raw.editor, |text| editor(text))?,
            offer_hooks: raw.offer_hooks.unwrap_or(true),
            retitle: raw.retitle.unwrap_or(true),
            retitle_with_model: raw.retitle_with_model.unwrap_or(false),
            github: raw.github.unwrap_or(true),
            keep_awake: raw.keep_awake.unwrap_or(false),
            history: History::new(raw.history)?,
            mcp: raw.mcp,
            remotes: Remote::read_all(raw.remotes, base)?,
            prices: prices::read(raw.prices)?,
            gates: Gates::new(raw.gates, base)?,
            notifications: Notifications::new(raw.notifications)?,
            ..Self::default()
        };
        if let Some(value) = raw.archive_after {
            let expected =
                || format!("archive_after is {:?}, and should be a time such as \"72h\" or \"7d\"", value.get_ref());
            config.archive_after = duration(value.get_ref()).ok_or_else(|| (value.span().start, expected()))?;
            config.archive_after_text = value.get_ref().trim().to_owned();
        }
        let starts: Vec<usize> = raw.projects.iter().map(|raw| raw.path.span().start).collect();
        if let Some(start) = starts.get(MAX_PROJECTS) {
            return Err((*start, format!("there are more than {MAX_PROJECTS} projects")));
        }
        for raw in raw.projects {
            config.projects.push(Project::new(raw, base)?);
        }
        links::follow(config.projects.iter_mut().map(|project| &mut project.path));
        for (index, project) in config.projects.iter().enumerate() {
            if config.projects[..index].iter().any(|known| known.path == project.path) {
                return Err((starts[index], format!("two projects are the folder {}", project.path.display())));
            }
        }
        for source in raw.sources {
            let RawSource { name, dir } = source.get_ref();
            let added = Source::new(name, dir, base).and_then(|new| config.add_source(new));
            added.map_err(|cause| (source.span().start, cause))?;
        }
        Ok(config)
    }

    /// Adds sources from the command line. Each replaces one of the same name in the file.
    pub fn with_sources(mut self, extra: &[Source]) -> Result<Self> {
        self.sources.retain(|source| !extra.iter().any(|new| new.name == source.name));
        for source in extra {
            let hint = "Give each --source a name of its own.";
            self.add_source(source.clone()).map_err(|cause| Error::new(ErrorKind::Invalid, cause, hint))?;
        }
        Ok(self)
    }

    fn add_source(&mut self, source: Source) -> std::result::Result<(), String> {
        if self.sources.iter().any(|known| known.name == source.name) {
            return Err(format!("two sources are named {:?}", source.name));
        }
        if self.sources.len() == MAX_SOURCES {
            return Err(format!("there are more than {MAX_SOURCES} sources"));
        }
        self.sources.push(source);
        Ok(())
    }
}

pub(super) fn checked<T, U>(
    value: Option<Spanned<T>>,
    check: impl FnOnce(&T) -> std::result::Result<Option<U>, String>,
) -> std::result::Result<Option<U>, Mistake> {
    value.map_or(Ok(None), |value| check(value.get_ref()).map_err(|cause| (value.span().start, cause)))
}

/// `None` if it is blank.
pub(super) fn line(key: &str, value: &str, max_chars: usize) -> std::result::Result<Option<String>, String> {
    let value = value.trim();
    if value.chars().count() > max_chars || value.contains(char::is_control) {
        return Err(format!("{key} must be one line of at most {max_chars} characters"));
    }
    Ok(Some(value.to_owned()).filter(|value| !value.is_empty()))
}

fn parsed<T: FromStr<Err = String>>(key: &str, text: &str) -> std::result::Result<Option<T>, String> {
    line(key, text, 300)?.map(|text| text.parse()).transpose()
}

/// A bare name is looked up on the PATH later.
fn program(text: &str, base: &Path) -> PathBuf {
    if text.contains('/') { resolve(Path::new(text), base) } else { text.into() }
}

fn editor(text: &str) -> std::result::Result<Option<String>, String> {
    match line("editor", text, 4096)? {
        Some(editor) if shlex::split(&editor).is_none() => Err("editor has a quote that is never closed".to_owned()),
        editor => Ok(editor),
    }
}

/// Such as `90s`, `1h 30m` or `3 days`.
pub fn duration(text: &str) -> Option<Duration> {
    let span: Span = text.trim().to_lowercase().parse().ok()?;
    span.to_duration(SpanRelativeTo::days_are_24_hours()).ok()?.try_into().ok()
}

impl Source {
    fn new(name: &str, dir: &str, base: &Path) -> std::result::Result<Self, String> {
        let (name, dir) = (name.trim(), dir.trim());
        if name.is_empty() || name.chars().count() > MAX_NAME_CHARS || name.contains(char::is_control) {
            return Err(format!("a source's name must be 1 to {MAX_NAME_CHARS} printable characters"));
        }
        if name.eq_ignore_ascii_case(LOCAL) {
            return Err(format!("the name {LOCAL:?} belongs to this machine, so a source needs another"));
        }
        if dir.is_empty() {
            return Err(format!("source {name:?} has no folder"));
        }
        Ok(Self { name: name.to_owned(), dir: resolve(Path::new(dir), base) })
    }
}

impl FromStr for Source {
    type Err = String;

    fn from_str(text: &str) -> std::result::Result<Self, String> {
        let (name, dir) = text.split_once('=').ok_or("expected NAME=DIR, such as server=/mnt/server/.claude")?;
        Self::new(name, dir, Path::new("."))
    }
}
