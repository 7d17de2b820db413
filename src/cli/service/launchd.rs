//! The service as a launchd agent.

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use async_trait::async_trait;

use super::RETRY_SECONDS;
use super::definition::{ARGUMENTS, Definition};
use super::manager::{Kind, Manager, Standing, TIME_LIMIT, ask};
use super::owned_file::UNSEALED;
use crate::api::wire::Warning;
use crate::board::text::as_entity;
use crate::config::Places;
use crate::error::{Error, ErrorKind, Result};

const LABEL: &str = "local.andon";

pub struct Launchd {
    file: PathBuf,
    log: String,
    domain: String,
    target: String,
}

impl Launchd {
    pub fn new(home: &Path, places: &Places) -> Self {
        let domain = format!("gui/{}", rustix::process::getuid().as_raw());
        Self {
            file: home.join(format!("Library/LaunchAgents/{LABEL}.plist")),
            log: places.data_dir.join("service.log").display().to_string(),
            target: format!("{domain}/{LABEL}"),
            domain,
        }
    }

    async fn order(&self, arguments: &[&str]) -> Result<()> {
        ask("launchctl", arguments).await.map(drop).map_err(|cause| {
            let message = format!("`launchctl {}` failed: {cause}", arguments[0]);
            Error::new(
                ErrorKind::Unavailable,
                message,
                "Check that andon is allowed under Login Items in System Settings.",
            )
        })
    }

    /// `None` if it is not loaded.
    async fn print(&self) -> Option<String> {
        ask("launchctl", &["print", &self.target]).await.ok()
    }
}

#[async_trait]
impl Manager for Launchd {
    fn kind(&self) -> Kind {
        Kind::Launchd
    }

    fn file(&self) -> &Path {
        &self.file
    }

    fn render(&self, Definition { program, variables }: &Definition) -> String {
        let words = [program.as_str()].into_iter().chain(ARGUMENTS);
        let arguments: String = words.map(|word| format!("    {}\n", string(word))).collect();
        let environment: String =
            variables.iter().map(|(name, value)| format!("    <key>{name}</key>{}\n", string(value))).collect();
        let log = string(&self.log);
        format!(
            r#"<?xml version="1.0" encoding="UTF-8"?>
<!DOCTYPE plist PUBLIC "-//Apple//DTD PLIST 1.0//EN" "http://www.apple.com/DTDs/PropertyList-1.0.dtd">
<!-- Written by `andon service install`, {UNSEALED}. -->
<plist version="1.0">
<dict>
  <key>Label</key><string>{LABEL}</string>
  <key>ProgramArguments</key>
  <array>
{arguments}  </array>
  <key>EnvironmentVariables</key>
  <dict>
{environment}  </dict>
  <key>WorkingDirectory</key><string>/</string>
  <key>StandardOutPath</key>{log}
  <key>StandardErrorPath</key>{log}
  <key>RunAtLoad</key><true/>
  <key>KeepAlive</key><dict><key>SuccessfulExit</key><false/></dict>
  <key>ThrottleInterval</key><integer>{RETRY_SECONDS}</integer>
  <!-- What the server starts must outlive it, and must not be slowed down as background work. -->
  <key>AbandonProcessGroup</key><true/>
  <key>ProcessType</key><string>Interactive</string>
</dict>
</plist>
"#
        )
    }

    fn log(&self) -> String {
        format!("tail {}", shlex::try_quote(&self.log).unwrap_or_default())
    }

    fn caveat(&self) -> Option<Warning> {
        None
    }

    async fn look(&self) -> Result<Standing> {
        ask("launchctl", &["print", &self.domain]).await.map_err(|cause| {
            let message = format!("launchd has no desktop session for this user: {cause}");
            Error::new(ErrorKind::Unavailable, message, "Log in at the Mac's screen, and run this without sudo.")
        })?;
        let Some(shown) = self.print().await else { return Ok(Standing::default()) };
        let field = |name: &str| shown.lines().find_map(|line| line.trim().strip_prefix(name)?.strip_prefix(" = "));
        let (pid, exit) = (field("pid").and_then(|pid| pid.parse().ok()), field("last exit code"));
        let is_starting = exit == Some("(never exited)");
        let has_failed = pid.is_none() && !is_starting && exit != Some("0");
        Ok(Standing { file: None, pid, has_failed, is_starting, starts_at_login: true })
    }

    async fn start(&self) -> Result<()> {
        self.stop().await?;
        self.order(&["enable", &self.target]).await?;
        self.order(&["bootstrap", &self.domain, &self.file.to_string_lossy()]).await
    }

    async fn stop(&self) -> Result<()> {
        if self.print().await.is_none() {
            return Ok(());
        }
        // It returns before the agent has gone, perhaps with an error, and until then none can take its label.
        let (outcome, started) = (self.order(&["bootout", &self.target]).await, Instant::now());
        while self.print().await.is_some() {
            if started.elapsed() > TIME_LIMIT {
                let hint = format!("`launchctl print {}` shows its process.", self.target);
                return outcome.and(Err(Error::new(ErrorKind::Unavailable, "The service does not stop", hint)));
            }
            tokio::time::sleep(Duration::from_millis(100)).await;
        }
        Ok(())
    }

    async fn reload(&self) -> Result<()> {
        Ok(())
    }
}

fn string(text: &str) -> String {
    format!("<string>{}</string>", text.chars().map(as_entity).collect::<String>())
}
