//! The service as a systemd user unit.

use std::path::{Path, PathBuf};

use async_trait::async_trait;

use super::RETRY_SECONDS;
use super::definition::{ARGUMENTS, Definition};
use super::manager::{Kind, Manager, Standing, ask};
use super::owned_file::UNSEALED;
use crate::api::wire::Warning;
use crate::config::login_name;
use crate::error::{Error, ErrorKind, Result};

const UNIT: &str = "andon.service";

pub struct Systemd {
    file: PathBuf,
}

impl Systemd {
    pub fn new(config_dir: &Path) -> Self {
        Self { file: config_dir.join("systemd/user").join(UNIT) }
    }

    async fn order(&self, arguments: &[&str]) -> Result<()> {
        ask("systemctl", &[&["--user"], arguments].concat()).await.map(drop).map_err(|cause| {
            let message = format!("`systemctl --user {}` failed: {cause}", arguments[0]);
            Error::new(ErrorKind::Unavailable, message, format!("`{}` may say more.", self.log()))
        })
    }
}

#[async_trait]
impl Manager for Systemd {
    fn kind(&self) -> Kind {
        Kind::Systemd
    }

    fn file(&self) -> &Path {
        &self.file
    }

    fn render(&self, Definition { program, variables }: &Definition) -> String {
        let setting = |(name, value)| format!("Environment={}\n", quoted(&format!("{name}={value}")));
        let (environment, arguments) = (variables.iter().map(setting).collect::<String>(), ARGUMENTS.join(" "));
        // systemd refuses a program with a quote or a backslash in its path, and expands `$` in only half of its uses.
        let start = match program.contains(['"', '\'', '\\', '$']) {
            true => format!(r#"/bin/sh -c 'exec "$$@"' sh {}"#, quoted(program).replace('$', "$$")),
            false => quoted(program),
        };
        format!(
            "\
# Written by `andon service install`, {UNSEALED}.
# Make your own changes with `systemctl --user edit andon`, which keeps them apart.

[Unit]
Description=andon, the board of Claude Code sessions
StartLimitIntervalSec=0

[Service]
Type=exec
ExecStart={start} {arguments}
WorkingDirectory=/
SyslogIdentifier=andon
Restart=on-failure
RestartSec={RETRY_SECONDS}
# tmux and Claude Code's jobs share this unit's control group, and must outlive the server.
KillMode=process
OOMPolicy=continue
{environment}
[Install]
WantedBy=default.target
"
        )
    }

    fn log(&self) -> String {
        "journalctl --user -u andon".to_owned()
    }

    fn caveat(&self) -> Option<Warning> {
        (!Path::new("/var/lib/systemd/linger").join(login_name()).exists()).then(|| Warning {
            message: "At your last logout, systemd ends the service and the sessions that it started".to_owned(),
            hint: "`loginctl enable-linger` keeps them running, and starts the service at boot.".to_owned(),
        })
    }

    async fn look(&self) -> Result<Standing> {
        let wanted = "--property=FragmentPath,MainPID,ActiveState,SubState,UnitFileState";
        let shown = ask("systemctl", &["--user", "show", UNIT, wanted]).await.map_err(|cause| {
            let hint = "On WSL2, put `systemd=true` under `[boot]` in /etc/wsl.conf, and run `wsl --shutdown` in Windows. \
                After su or sudo, log in as that user instead. Any other supervisor can run `andon serve --service`.";
            Error::new(ErrorKind::Unavailable, format!("No systemd runs for this user: {cause}"), hint)
        })?;
        let property = |name: &str| {
            shown.lines().find_map(|line| line.strip_prefix(name)?.strip_prefix('=')).filter(|value| !value.is_empty())
        };
        let has_failed = property("ActiveState") == Some("failed")
            || property("SubState").is_some_and(|state| state.contains("auto-restart"));
        Ok(Standing {
            file: property("FragmentPath").map(PathBuf::from),
            pid: property("MainPID").and_then(|pid| pid.parse().ok()).filter(|pid| *pid != 0),
            is_starting: property("ActiveState") == Some("activating"),
            starts_at_login: property("UnitFileState") == Some("enabled"),
            has_failed,
        })
    }

    async fn start(&self) -> Result<()> {
        // By its path, which links it if this shell has another XDG_CONFIG_HOME than systemd.
        self.order(&["enable", &self.file.to_string_lossy()]).await?;
        self.reload().await?;
        self.order(&["restart", UNIT]).await
    }

    async fn stop(&self) -> Result<()> {
        self.reload().await?;
        if self.look().await?.file.is_none() {
            return Ok(());
        }
        // In this order, since disabling removes a linked unit, and its KillMode with it.
        self.order(&["stop", UNIT]).await?;
        self.order(&["disable", UNIT]).await
    }

    async fn reload(&self) -> Result<()> {
        self.order(&["daemon-reload"]).await
    }
}

fn quoted(text: &str) -> String {
    format!("\"{}\"", text.replace('\\', r"\\").replace('"', "\\\"").replace('%', "%%"))
}
