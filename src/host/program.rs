//! Runs a program to its end, or to its time limit.

use std::io;
use std::process::Stdio;
use std::time::Duration;

use tokio::process::Command;

use crate::board::text::one_line;

const TIME_LIMIT: Duration = Duration::from_secs(10);

#[derive(Debug, thiserror::Error)]
pub enum RunError {
    #[error("it is not installed")]
    Missing,
    #[error("it did not finish within {} seconds", TIME_LIMIT.as_secs())]
    TimedOut,
    #[error("{0}")]
    Failed(String),
}

/// Returns what it printed.
pub async fn run(command: &mut Command) -> Result<String, RunError> {
    let running = command.stdin(Stdio::null()).kill_on_drop(true).output();
    match tokio::time::timeout(TIME_LIMIT, running).await.map_err(|_| RunError::TimedOut)? {
        Ok(output) if output.status.success() => Ok(String::from_utf8_lossy(&output.stdout).into_owned()),
        Ok(output) if output.stderr.is_empty() => Err(RunError::Failed(output.status.to_string())),
        Ok(output) => Err(RunError::Failed(one_line(&String::from_utf8_lossy(&output.stderr), 300))),
        Err(error) if error.kind() == io::ErrorKind::NotFound => Err(RunError::Missing),
        Err(error) => Err(RunError::Failed(error.to_string())),
    }
}
