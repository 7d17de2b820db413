//! Finds a program that only the person's shell knows of, such as one from nvm when andon runs as a service.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::time::Duration;

use tokio::io::{AsyncBufReadExt, AsyncReadExt, BufReader};

const TIME_LIMIT: Duration = Duration::from_secs(5);
const MAX_OUTPUT_BYTES: u64 = 1 << 20;

pub fn login_shell() -> Option<OsString> {
    std::env::var_os("SHELL").filter(|shell| !shell.is_empty())
}

/// The PATH of an interactive login shell, which has read all of the person's start-up files.
pub async fn login_path() -> Option<String> {
    // An interactive shell takes over its terminal, so it gets one of its own.
    let (_terminal, side) = pty_process::open().ok()?;
    let command = pty_process::Command::new(login_shell()?).args(["-i", "-l", "-c", "echo; exec /usr/bin/env"]);
    let command = command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::null()).kill_on_drop(true);
    let mut shell = command.spawn(side).ok()?;
    let mut lines = BufReader::new(shell.stdout.take()?.take(MAX_OUTPUT_BYTES)).split(b'\n');
    let read = async {
        loop {
            if let Some(path) = lines.next_segment().await.ok()??.strip_prefix(b"PATH=") {
                return String::from_utf8(path.to_vec()).ok();
            }
        }
    };
    tokio::time::timeout(TIME_LIMIT, read).await.ok()?
}

/// On our own PATH, and then on `other_path`.
pub fn program(name: &Path, other_path: Option<&str>) -> Option<PathBuf> {
    which::which(name).or_else(|_| which::which_in(name, other_path, "/")).ok()
}
