//! Runs a program to its end, or to its time limit.

use std::io;
use std::process::Stdio;
use std::time::Duration;

use tokio::io::AsyncWriteExt;
use tokio::process::Command;

use crate::board::text::one_line;

const TIME_LIMIT: Duration = Duration::from_secs(10);

#[derive(Debug, thiserror::Error)]
pub enum RunError {
    #[error("it is not installed")]
    Missing,
    #[error("it did not finish within {} seconds", .0.as_secs())]
    TimedOut(Duration),
    #[error("{0}")]
    Failed(String),
}

/// Returns what it printed.
pub async fn run(command: &mut Command) -> Result<String, RunError> {
    run_with(command, None, TIME_LIMIT).await
}

/// The same, with bytes for its standard input and a time limit of its own.
pub async fn run_with(command: &mut Command, input: Option<&[u8]>, limit: Duration) -> Result<String, RunError> {
    let stdin = if input.is_some() { Stdio::piped() } else { Stdio::null() };
    let running = async {
        let mut child =
            command.stdin(stdin).stdout(Stdio::piped()).stderr(Stdio::piped()).kill_on_drop(true).spawn()?;
        let pipe = child.stdin.take();
        // A program that does not read says why by its exit status.
        let feed = async { pipe?.write_all(input?).await.ok() };
        tokio::join!(feed, child.wait_with_output()).1
    };
    match tokio::time::timeout(limit, running).await.map_err(|_| RunError::TimedOut(limit))? {
        Ok(output) if output.status.success() => Ok(String::from_utf8_lossy(&output.stdout).into_owned()),
        Ok(output) if output.stderr.is_empty() => Err(RunError::Failed(output.status.to_string())),
        Ok(output) => Err(RunError::Failed(one_line(&String::from_utf8_lossy(&output.stderr), 300))),
        Err(error) if error.kind() == io::ErrorKind::NotFound => Err(RunError::Missing),
        Err(error) => Err(RunError::Failed(error.to_string())),
    }
}
