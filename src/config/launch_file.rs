//! What `andon exec` runs in a new tmux pane. It is a private file, since tmux limits the length of a command, and a
//! pane would otherwise get the environment of whoever started the tmux server.

use std::ffi::OsString;
use std::path::{Component, Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;

use serde::{Deserialize, Serialize};

use super::write_private;
use crate::error::{Error, Result};

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct LaunchFile {
    pub program: OsString,
    pub arguments: Vec<String>,
    pub dir: PathBuf,
    /// On top of what the pane has. `None` removes a variable.
    pub variables: Vec<(OsString, Option<OsString>)>,
}

/// The path of this binary, or of the release that has replaced it.
pub fn own_program() -> Result<PathBuf> {
    let path = std::env::current_exe().map_err(|cause| Error::file("find", Path::new("andon"), cause))?;
    Ok(path.to_str().and_then(|path| path.strip_suffix(" (deleted)")).map_or(path.clone(), PathBuf::from))
}

/// As it was called, symlinks and all: a package manager keeps that path across upgrades, and not the file behind it.
pub fn lasting_program() -> Result<PathBuf> {
    static CALLED: LazyLock<Option<PathBuf>> = LazyLock::new(|| {
        let path = std::path::absolute(which::which(std::env::args_os().next()?).ok()?).ok()?;
        let has_detour = path.components().any(|part| part == Component::ParentDir);
        if has_detour { Some(path.parent()?.canonicalize().ok()?.join(path.file_name()?)) } else { Some(path) }
    });
    CALLED.clone().map_or_else(own_program, Ok)
}

impl LaunchFile {
    pub fn write(&self, path: &Path) -> Result<()> {
        write_private(path, &postcard::to_stdvec(self).map_err(|cause| Error::file("write", path, cause))?)
    }

    /// Removes the file too, as an environment holds keys.
    pub fn take(path: &Path) -> Result<Self> {
        let bytes = std::fs::read(path).map_err(|cause| Error::file("read", path, cause))?;
        let file = postcard::from_bytes(&bytes).map_err(|cause| Error::file("read", path, cause))?;
        std::fs::remove_file(path).map_err(|cause| Error::file("remove", path, cause))?;
        Ok(file)
    }

    pub fn command(&self) -> Command {
        let mut command = Command::new(&self.program);
        command.args(&self.arguments).current_dir(&self.dir).env("PWD", &self.dir);
        for (name, value) in &self.variables {
            match value {
                Some(value) => command.env(name, value),
                None => command.env_remove(name),
            };
        }
        command
    }
}
