//! The person's own `ssh`, over one connection for each server. No option here touches the checking of host keys.

use std::fs::File;
use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::time::Duration;

use tokio::process::Command;
use xxhash_rust::xxh3::xxh3_64;

use crate::board::text::one_line;
use crate::config::{Lock, create_private_dir};
use crate::host::{self, RunError};

const CONNECT_LIMIT: Duration = Duration::from_secs(20);
const SCRIPT_LIMIT: Duration = Duration::from_secs(30);
const OPTIONS: [&str; 9] = [
    "-Tx",
    "-oBatchMode=yes",
    "-oConnectTimeout=8",
    "-oServerAliveInterval=5",
    "-oServerAliveCountMax=3",
    "-oClearAllForwardings=yes",
    "-oRemoteCommand=none",
    "-oPermitLocalCommand=no",
    "-oLogLevel=ERROR",
];
/// All that a session's `ssh` gets, so that no `SendEnv` can find more.
const VARIABLES: [&str; 3] = ["PATH", "HOME", "SSH_AUTH_SOCK"];

pub struct Ssh {
    target: String,
    /// A socket's path has room for about 100 bytes, so every `ssh` runs in the socket's folder.
    dir: PathBuf,
    socket: String,
}

impl Ssh {
    pub fn new(target: &str, dir: &Path) -> Self {
        Self {
            target: target.to_owned(),
            dir: dir.to_owned(),
            socket: format!("{:016x}.ssh", xxh3_64(target.as_bytes())),
        }
    }

    /// None has a space.
    pub fn session_options(&self) -> impl Iterator<Item = String> {
        let shared = ["-oControlMaster=no".to_owned(), format!("-oControlPath={}", self.socket)];
        OPTIONS.map(str::to_owned).into_iter().chain(shared)
    }

    /// `ssh`, or a program that runs it.
    pub fn program(&self, name: &str) -> Command {
        let mut command = Command::new(name);
        let kept = VARIABLES.iter().filter_map(|name| Some((name, std::env::var_os(name)?)));
        command.env_clear().envs(kept).current_dir(&self.dir);
        command
    }

    /// It takes its script on standard input, up to a zero byte, so the login shell need not be one that we can quote for.
    pub fn bash(&self, flags: &str) -> Command {
        let mut command = self.program("ssh");
        command.args(self.session_options()).args(["--", &self.target]);
        command.arg(format!(r#"exec bash {flags} 'IFS= read -r -d "" __andon && eval "$__andon"'"#));
        command
    }

    /// Gives its last line, since a profile may print before it.
    pub async fn run(&self, script: &str) -> Result<String, RunError> {
        let printed =
            host::run_with(&mut self.bash("-c"), Some(format!("{script}\0").as_bytes()), SCRIPT_LIMIT).await?;
        Ok(printed.lines().last().unwrap_or_default().to_owned())
    }

    /// Opens the shared connection, unless it is open. It has the whole environment, for a `ProxyCommand`, and no session.
    pub async fn connect(&self) -> Result<(), RunError> {
        let failed = |cause: &dyn std::fmt::Display| RunError::Failed(cause.to_string());
        create_private_dir(&self.dir).map_err(|error| failed(&error.message))?;
        let (socket, log) = (self.dir.join(&self.socket), self.dir.join(&self.socket).with_extension("log"));
        let connecting = async {
            let _turn = loop {
                match Lock::take(&socket.with_extension("lock")).map_err(|error| failed(&error.message))? {
                    Some(lock) => break lock,
                    None => tokio::time::sleep(Duration::from_millis(20)).await,
                }
            };
            let control = format!("-oControlPath={}", self.socket);
            if host::run(self.program("ssh").args([&control, "-Ocheck", "--", &self.target])).await.is_ok() {
                return Ok(());
            }
            _ = std::fs::remove_file(&socket);
            let mut master = Command::new("ssh");
            master.args(OPTIONS).args(["-fN", "-oControlMaster=yes", "-oControlPersist=600", &control]);
            master.args(["--", &self.target]).current_dir(&self.dir).process_group(0).kill_on_drop(true);
            // It stays, and would hold a pipe open.
            master
                .stdin(Stdio::null())
                .stdout(Stdio::null())
                .stderr(File::create(&log).map_err(|cause| failed(&cause))?);
            match master.status().await {
                Ok(status) if status.success() => Ok(()),
                Ok(_) => Err(failed(&gist(&std::fs::read(&log).unwrap_or_default()))),
                Err(cause) if cause.kind() == std::io::ErrorKind::NotFound => Err(RunError::Missing),
                Err(cause) => Err(failed(&cause)),
            }
        };
        tokio::time::timeout(CONNECT_LIMIT, connecting).await.unwrap_or(Err(RunError::TimedOut(CONNECT_LIMIT)))
    }
}

/// ssh names the cause last, after any banner or warning.
fn gist(complaint: &[u8]) -> String {
    one_line(String::from_utf8_lossy(complaint).trim().lines().last().unwrap_or("ssh failed"), 300)
}
