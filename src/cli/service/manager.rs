//! What andon needs of systemd and of launchd.

use std::io;
use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::time::Duration;

use async_trait::async_trait;
use etcetera::BaseStrategy;
use tokio::process::Command;

use super::definition::Definition;
use super::launchd::Launchd;
use super::systemd::Systemd;
use crate::api::wire::Warning;
use crate::board::text::one_line;
use crate::config::Places;
use crate::error::{Error, ErrorKind, Result};

/// Longer than a manager waits for a service to stop.
pub const TIME_LIMIT: Duration = Duration::from_secs(100);

#[derive(Clone, Copy, Default, clap::ValueEnum, serde::Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Kind {
    #[cfg_attr(not(target_os = "macos"), default)]
    Systemd,
    #[cfg_attr(target_os = "macos", default)]
    Launchd,
}

/// What the manager says of the service.
#[derive(Default)]
pub struct Standing {
    /// The file that it goes by.
    pub file: Option<PathBuf>,
    pub pid: Option<u32>,
    pub has_failed: bool,
    pub is_starting: bool,
    pub starts_at_login: bool,
}

#[async_trait]
pub trait Manager: Sync {
    fn kind(&self) -> Kind;
    fn file(&self) -> &Path;
    /// With `owned_file::UNSEALED` in a comment.
    fn render(&self, definition: &Definition) -> String;
    /// A command line that shows the log.
    fn log(&self) -> String;
    fn caveat(&self) -> Option<Warning>;
    /// Fails if there is no such manager.
    async fn look(&self) -> Result<Standing>;
    /// From the file as it is now, in place of whatever ran. Also at each login.
    async fn start(&self) -> Result<()>;
    /// For good.
    async fn stop(&self) -> Result<()>;
    /// After the file has gone.
    async fn reload(&self) -> Result<()>;
}

impl Kind {
    pub fn manager(self, places: &Places) -> Result<Box<dyn Manager>> {
        let folders =
            etcetera::base_strategy::Xdg::new().map_err(|cause| Error::new(ErrorKind::Invalid, cause, "Set HOME."))?;
        Ok(match self {
            Self::Systemd => Box::new(Systemd::new(&folders.config_dir())),
            Self::Launchd => Box::new(Launchd::new(folders.home_dir(), places)),
        })
    }
}

/// What it printed, or why it failed.
pub async fn ask(program: &str, arguments: &[&str]) -> std::result::Result<String, String> {
    let mut command = Command::new(program);
    let running = command.args(arguments).stdin(Stdio::null()).kill_on_drop(true).output();
    match tokio::time::timeout(TIME_LIMIT, running).await.map_err(|_| format!("{program} does not answer"))? {
        Ok(output) if output.status.success() => Ok(String::from_utf8_lossy(&output.stdout).into_owned()),
        Ok(output) if output.stderr.is_empty() => Err(output.status.to_string()),
        Ok(output) => Err(one_line(&String::from_utf8_lossy(&output.stderr), 300)),
        Err(cause) if cause.kind() == io::ErrorKind::NotFound => Err(format!("{program} is not installed")),
        Err(cause) => Err(cause.to_string()),
    }
}
