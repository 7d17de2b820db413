//! andon's own files. They hold prompts and a token, so only their owner may read them.

use std::fs::{self, DirBuilder, File, TryLockError};
use std::io::{self, Write};
use std::os::unix::fs::{DirBuilderExt, OpenOptionsExt};
use std::path::{Path, PathBuf};

use etcetera::BaseStrategy;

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

/// The right to write the store. The system releases it when the process ends, however it ends.
pub struct Lock {
    file: File,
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

impl Lock {
    /// A child that is given this holds the lock too, for as long as it lives.
    pub fn share(&self) -> io::Result<File> {
        self.file.try_clone()
    }

    /// `None` if another process holds it.
    pub fn take(path: &Path) -> Result<Option<Self>> {
        let opened = File::options().create(true).truncate(false).write(true).mode(0o600).open(path);
        let file = opened.map_err(|cause| Error::file("open", path, cause))?;
        match file.try_lock() {
            Ok(()) => Ok(Some(Self { file })),
            Err(TryLockError::WouldBlock) => Ok(None),
            Err(TryLockError::Error(cause)) => Err(Error::file("lock", path, cause)),
        }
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

pub fn create_private_dir(dir: &Path) -> Result<()> {
    DirBuilder::new().recursive(true).mode(0o700).create(dir).map_err(|cause| Error::file("create", dir, cause))
}

/// Readers see the old content or the new, and never a part. A power cut may lose both.
pub fn write_private(path: &Path, content: &[u8]) -> Result<()> {
    write_through_draft(path, |file| file.write_all(content))
}

/// The same for what cannot be made again: it is on the disk when this returns.
pub fn write_durably(path: &Path, content: &[u8]) -> Result<()> {
    write_through_draft(path, |file| file.write_all(content).and_then(|()| file.sync_all()))?;
    sync_folder_of(path).map_err(|cause| Error::file("write", path, cause))
}

pub fn write_through_draft(path: &Path, write: impl FnOnce(&mut File) -> io::Result<()>) -> Result<()> {
    create_private_dir(path.parent().unwrap_or(path))?;
    // One name, which the lock makes safe, so that a kill leaves at most one stray file.
    let draft = path.with_extension("draft");
    let file = File::options().create(true).truncate(true).write(true).mode(0o600).open(&draft);
    let written = file.and_then(|mut file| write(&mut file)).and_then(|()| fs::rename(&draft, path));
    written.map_err(|cause| {
        // On a full disk, it would hold the last free space.
        _ = fs::remove_file(&draft);
        Error::file("write", path, cause)
    })
}

/// Or a power cut could undo a rename or a removal.
pub(super) fn sync_folder_of(path: &Path) -> io::Result<()> {
    match File::open(path.parent().unwrap_or(path))?.sync_all() {
        // Some network file systems cannot do this.
        Err(cause) if cause.kind() == io::ErrorKind::InvalidInput => Ok(()),
        outcome => outcome,
    }
}
