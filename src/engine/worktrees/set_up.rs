//! Runs a project's set-up command in a new worktree.

use std::fs::File;
use std::io::{Read, Seek, SeekFrom};
use std::path::Path;
use std::process::Stdio;
use std::time::Duration;

use tokio::process::Command;

use super::file_error;
use crate::board::text::printable;
use crate::board::{Card, CardId, Launch, LaunchStage};
use crate::claude::command_line::variables_to_drop;
use crate::engine::{Handle, drive};
use crate::error::{Error, ErrorKind, Result};
use crate::host::git::{self, Checkout};
use crate::host::tether::Tether;

const TIME_LIMIT: Duration = Duration::from_mins(15);
const MAX_LOG_BYTES: u64 = 256 << 20;
const LAST_LINES: usize = 12;

pub async fn run(
    handle: &Handle,
    (card, launch): (&CardId, &Launch),
    command: &str,
    project: &Path,
    worktree: &Checkout,
) -> Result<()> {
    drive::stage(handle, card, launch, LaunchStage::SettingUp).await?;
    // It needs the same tools as the session that follows it.
    let path = drive::path_for(&handle.claude().await?).await;
    // A file and not a pipe, so that a server which the command leaves running can go on writing.
    let log = worktree.git_dir.join("andon-setup.log");
    let start = || {
        let (output, tether) = (File::create(&log)?, Tether::new()?);
        let mut shell = Command::new("/bin/sh");
        shell.arg("-c").arg(command).current_dir(&worktree.top);
        shell.env("ANDON_PROJECT", project).env("ANDON_WORKTREE", &worktree.top);
        shell.envs(path.iter().map(|path| ("PATH", path)));
        for name in git::INHERITED.into_iter().chain(variables_to_drop()) {
            shell.env_remove(name);
        }
        tether.spawn(shell.stdin(Stdio::null()).stderr(output.try_clone()?).stdout(output)).map(|child| (child, tether))
    };
    let (mut child, tether) = start().map_err(|cause| file_error("run the set-up command in", &worktree.top, cause))?;
    let is_stopped =
        |card: &Card| !launch.is_on(card) || card.links.launch.as_ref().is_some_and(Launch::has_left_andon);
    let flood = async {
        while log.metadata().map_or(0, |log| log.len()) <= MAX_LOG_BYTES {
            tokio::time::sleep(Duration::from_millis(500)).await;
        }
    };
    let fault = tokio::select! {
        status = child.wait() => match status {
            Ok(status) if status.success() => {
                tether.let_go().await;
                return Ok(());
            }
            Ok(status) => format!("failed ({status})"),
            Err(cause) => format!("failed ({cause})"),
        },
        stopped = handle.wait_until(card, TIME_LIMIT, is_stopped) => match stopped? {
            Some(_) => "was stopped".to_owned(),
            None => format!("did not finish within {} minutes", TIME_LIMIT.as_secs() / 60),
        },
        () = flood => format!("printed more than {} MiB", MAX_LOG_BYTES >> 20),
    };
    drop(tether);
    let said = last_output(&log).ok().filter(|said| !said.is_empty()).map(|said| format!(":\n{said}"));
    Err(Error::new(
        ErrorKind::Conflict,
        format!("The project's set-up command {fault}{}", said.unwrap_or_default()),
        format!("Correct `setup` in the project's settings, and try again. All of its output is in {}.", log.display()),
    ))
}

fn last_output(log: &Path) -> std::io::Result<String> {
    const MAX_BYTES: u64 = 1500;
    let (mut file, mut end) = (File::open(log)?, Vec::new());
    file.seek(SeekFrom::Start(file.metadata()?.len().saturating_sub(MAX_BYTES)))?;
    file.take(MAX_BYTES).read_to_end(&mut end)?;
    let text = printable(&String::from_utf8_lossy(&end).replace('\r', "\n"));
    let lines: Vec<&str> = text.lines().filter(|line| !line.trim().is_empty()).collect();
    Ok(lines[lines.len().saturating_sub(LAST_LINES)..].join("\n"))
}
