//! Where andon's own files are.

use std::fs;
use std::path::{Path, PathBuf};

use etcetera::BaseStrategy;

use super::{Lock, create_private_dir};
use crate::error::{Error, ErrorKind, Result};

#[derive(Debug, Clone)]
pub struct Places {
    pub config_file: PathBuf,
    pub data_dir: PathBuf,
    pub cache_dir: PathBuf,
    /// The local source.
    pub claude_dir: PathBuf,
    /// `ANDON_HOME`, if it is set.
    pub chosen_home: Option<PathBuf>,
}

impl Places {
    pub fn from_env() -> Result<Self> {
        let platform = || {
            let hint = "Set HOME, or both ANDON_HOME and CLAUDE_CONFIG_DIR.";
            etcetera::base_strategy::choose_native_strategy()
                .map_err(|cause| Error::new(ErrorKind::Invalid, cause, hint))
        };
        let claude_dir = match path_from_env("CLAUDE_CONFIG_DIR") {
            Some(dir) => dir,
            None => platform()?.home_dir().join(".claude"),
        };
        if let Some(home) = path_from_env("ANDON_HOME") {
            return Ok(Self::under(&home, claude_dir));
        }
        let platform = platform()?;
        // On macOS the folder for preferences is only for property lists.
        let config_dir = if cfg!(target_os = "macos") { platform.data_dir() } else { platform.config_dir() };
        Ok(Self {
            config_file: config_dir.join("andon/config.toml"),
            data_dir: platform.data_dir().join("andon"),
            cache_dir: platform.cache_dir().join("andon"),
            chosen_home: None,
            claude_dir,
        })
    }

    pub fn under(home: &Path, claude_dir: PathBuf) -> Self {
        Self {
            config_file: home.join("config.toml"),
            data_dir: home.to_owned(),
            cache_dir: home.join("cache"),
            chosen_home: Some(home.to_owned()),
            claude_dir,
        }
    }

    pub fn store(&self) -> PathBuf {
        self.data_dir.join("andon.db")
    }

    pub fn server_file(&self) -> PathBuf {
        self.data_dir.join("server.json")
    }

    /// The same, for a hub.
    pub fn hub_file(&self) -> PathBuf {
        self.data_dir.join("hub.json")
    }

    /// A hub's own files, apart from those of the machine that it runs on.
    pub fn of_hub(&self) -> Self {
        let home = self.data_dir.join("hub");
        Self::under(&home, home.join("no-sessions"))
    }

    pub fn spool_dir(&self) -> PathBuf {
        self.data_dir.join("spool")
    }

    /// The kept copies of this machine's own transcripts.
    pub fn history_dir(&self) -> PathBuf {
        self.data_dir.join("history").join(super::LOCAL)
    }

    pub fn remotes_dir(&self) -> PathBuf {
        self.data_dir.join("remotes")
    }

    pub fn token_file(&self) -> PathBuf {
        self.data_dir.join("token")
    }

    pub fn devices_file(&self) -> PathBuf {
        self.data_dir.join("devices.json")
    }

    /// `None` if another process holds it.
    pub fn try_lock(&self) -> Result<Option<Lock>> {
        create_private_dir(&self.data_dir)?;
        let lock = Lock::take(&self.data_dir.join("lock"))?;
        if lock.is_some() {
            // Left by a server that was killed. Its port may be a stranger's by now.
            _ = fs::remove_file(self.server_file());
        }
        Ok(lock)
    }
}

fn path_from_env(name: &str) -> Option<PathBuf> {
    let path = PathBuf::from(std::env::var_os(name).filter(|value| !value.is_empty())?);
    Some(resolve(&path, Path::new(".")))
}

/// Expands `~`, and takes a relative path from `base`. It never touches the disk, which may hang.
pub(super) fn resolve(path: &Path, base: &Path) -> PathBuf {
    let expanded = base.join(path.to_str().map_or(path.to_owned(), |text| shellexpand::tilde(text).as_ref().into()));
    std::path::absolute(&expanded).unwrap_or(expanded).components().collect()
}
