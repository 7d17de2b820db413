//! `config.toml`. A mistake in it is reported with its line, and nothing is guessed.

use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::str::FromStr;
use std::time::Duration;

use jiff::{Span, SpanRelativeTo};
use serde::Deserialize;
use toml::Spanned;

use super::places::resolve;
use crate::error::{Error, ErrorKind, Result};

/// The name of this machine's own source.
pub const LOCAL: &str = "local";

const MAX_BYTES: u64 = 1 << 20;
const MAX_SOURCES: usize = 100;
const MAX_NAME_CHARS: usize = 64;

#[derive(Debug, Clone, PartialEq)]
pub struct Config {
    pub archive_after: Duration,
    pub port: Option<u16>,
    pub sources: Vec<Source>,
    /// The program, if it is not `claude` on the PATH.
    pub claude: Option<PathBuf>,
    /// A command line, to which the folder is added.
    pub editor: Option<String>,
    pub projects: Vec<Project>,
}

#[derive(Debug, Clone, Default, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Project {
    pub path: PathBuf,
    pub name: Option<String>,
    pub hidden: bool,
    pub template: Option<String>,
    pub model: Option<String>,
    pub permission_mode: Option<crate::board::PermissionMode>,
    pub copy: Vec<String>,
    pub setup: Option<String>,
}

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
    claude: Option<PathBuf>,
    editor: Option<String>,
    #[serde(default)]
    projects: Vec<Project>,
    #[serde(default)]
    sources: Vec<Spanned<RawSource>>,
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
            port: None,
            sources: Vec::new(),
            claude: None,
            editor: None,
            projects: Vec::new(),
        }
    }
}

impl Config {
    /// A project that the file does not name has the defaults.
    pub fn project(&self, path: &Path) -> Project {
        let named = self.projects.iter().find(|project| project.path == path);
        named.cloned().unwrap_or_else(|| Project { path: path.to_owned(), ..Project::default() })
    }

    /// A missing file gives the defaults.
    pub fn load(path: &Path) -> Result<Self> {
        let hint = "Correct the file. Its keys are archive_after, port, and [[sources]] with name and dir.";
        let mut text = String::new();
        match std::fs::File::open(path).and_then(|file| file.take(MAX_BYTES + 1).read_to_string(&mut text)) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(Self::default()),
            Err(error) if error.kind() == io::ErrorKind::InvalidData => {
                return Err(Error::new(
                    ErrorKind::Invalid,
                    format!("{} is not UTF-8 text", path.display()),
                    "Save it as UTF-8.",
                ));
            }
            Err(cause) => return Err(Error::file("read", path, cause)),
            Ok(size) if size as u64 > MAX_BYTES => {
                return Err(Error::new(ErrorKind::TooLarge, format!("{} is larger than 1 MiB", path.display()), hint));
            }
            Ok(_) => {}
        }
        Self::parse(&text, path.parent().unwrap_or(path)).map_err(|(offset, cause)| {
            let line = text.bytes().take(offset).filter(|byte| *byte == b'\n').count() + 1;
            Error::new(ErrorKind::Invalid, format!("{}, line {line}: {cause}", path.display()), hint)
        })
    }

    /// An error comes with its offset in the text.
    fn parse(text: &str, base: &Path) -> std::result::Result<Self, (usize, String)> {
        let raw: RawConfig =
            toml::from_str(text).map_err(|error| (error.span().unwrap_or(0..0).start, error.message().to_owned()))?;
        let mut config =
            Self { port: raw.port, claude: raw.claude, editor: raw.editor, projects: raw.projects, ..Self::default() };
        if let Some(value) = raw.archive_after {
            let expected =
                || format!("archive_after is {:?}, and should be a time such as \"72h\" or \"7d\"", value.get_ref());
            config.archive_after = duration(value.get_ref()).ok_or_else(|| (value.span().start, expected()))?;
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

fn duration(text: &str) -> Option<Duration> {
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
