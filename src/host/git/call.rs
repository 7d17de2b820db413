//! One run of `git`, in one checkout, that takes no optional lock and cannot be led to another repository.

use std::ffi::OsStr;
use std::io;
use std::path::Path;
use std::process::Stdio;
use std::time::Duration;

use tokio::io::{AsyncRead, AsyncReadExt, AsyncWriteExt};
use tokio::process::Command;

use crate::board::text::one_line;

const TIME_LIMIT: Duration = Duration::from_secs(30);
const MAX_OUTPUT_BYTES: usize = 64 << 20;

/// Set when andon is started from a git hook or an alias, they would change what git looks at.
pub const INHERITED: [&str; 12] = [
    "GIT_DIR",
    "GIT_WORK_TREE",
    "GIT_COMMON_DIR",
    "GIT_INDEX_FILE",
    "GIT_OBJECT_DIRECTORY",
    "GIT_ALTERNATE_OBJECT_DIRECTORIES",
    "GIT_PREFIX",
    "GIT_DIFF_OPTS",
    "GIT_LITERAL_PATHSPECS",
    "GIT_GLOB_PATHSPECS",
    "GIT_NOGLOB_PATHSPECS",
    "GIT_ICASE_PATHSPECS",
];

#[derive(Debug, thiserror::Error)]
pub enum GitError {
    #[error("git is not installed")]
    Missing,
    #[error("git did not finish within {} seconds", .0.as_secs())]
    TimedOut(Duration),
    /// With the start of it.
    #[error("git printed more than {} MiB", .0.len() >> 20)]
    TooMuch(Vec<u8>),
    #[error("{message}")]
    Failed { code: Option<i32>, message: String },
    #[error(transparent)]
    Io(#[from] io::Error),
}

pub struct Call {
    command: Command,
    input: Vec<u8>,
    time_limit: Duration,
    max_bytes: usize,
}

/// `top` is the top of a checkout. If it has lost its `.git`, the call fails and does not reach a checkout above.
pub fn git<S: AsRef<OsStr>>(top: &Path, args: impl IntoIterator<Item = S>) -> Call {
    let mut command = Command::new("git");
    command.arg("-C").arg(top).arg("--no-optional-locks").args(args);
    for name in INHERITED {
        command.env_remove(name);
    }
    command.env("GIT_CEILING_DIRECTORIES", top.parent().unwrap_or(top)).env("GIT_TERMINAL_PROMPT", "0");
    Call { command, input: Vec::new(), time_limit: TIME_LIMIT, max_bytes: MAX_OUTPUT_BYTES }
}

impl Call {
    pub fn args<S: AsRef<OsStr>>(mut self, args: impl IntoIterator<Item = S>) -> Self {
        self.command.args(args);
        self
    }

    pub fn env(mut self, name: &str, value: impl AsRef<OsStr>) -> Self {
        self.command.env(name, value);
        self
    }

    pub fn input(self, input: Vec<u8>) -> Self {
        Self { input, ..self }
    }

    pub fn within(self, time_limit: Duration) -> Self {
        Self { time_limit, ..self }
    }

    pub fn at_most(self, max_bytes: usize) -> Self {
        Self { max_bytes, ..self }
    }

    /// For a run that needs more than its output and a time limit.
    pub fn into_command(self) -> Command {
        self.command
    }

    pub async fn bytes(mut self) -> Result<Vec<u8>, GitError> {
        let command = self.command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut child = command.kill_on_drop(true).spawn().map_err(|error| match error.kind() {
            io::ErrorKind::NotFound => GitError::Missing,
            _ => error.into(),
        })?;
        let (stdin, stdout, stderr) = (child.stdin.take(), child.stdout.take(), child.stderr.take());
        let write = async {
            if let Some(mut stdin) = stdin {
                // If git has stopped reading, its status says why.
                _ = stdin.write_all(&self.input).await;
            }
            Ok(())
        };
        let wait = async { Ok(child.wait().await?) };
        let all = async { tokio::try_join!(write, read(stdout, self.max_bytes), read(stderr, MAX_OUTPUT_BYTES), wait) };
        let ((), output, complaint, status) =
            tokio::time::timeout(self.time_limit, all).await.map_err(|_| GitError::TimedOut(self.time_limit))??;
        if status.success() {
            return Ok(output);
        }
        let message = match complaint.is_empty() {
            true => format!("git ended with {status}"),
            false => one_line(&String::from_utf8_lossy(&complaint), 500),
        };
        Err(GitError::Failed { code: status.code(), message })
    }

    /// Without the last line end.
    pub async fn text(self) -> Result<String, GitError> {
        Ok(String::from_utf8_lossy(&self.bytes().await?).trim_end_matches('\n').to_owned())
    }

    /// For a question, to which git says no with status 1.
    pub async fn answer(self) -> Result<Option<String>, GitError> {
        match self.text().await {
            Err(GitError::Failed { code: Some(1), .. }) => Ok(None),
            outcome => outcome.map(Some),
        }
    }
}

async fn read(pipe: Option<impl AsyncRead + Unpin>, max_bytes: usize) -> Result<Vec<u8>, GitError> {
    let mut bytes = Vec::new();
    if let Some(pipe) = pipe {
        pipe.take(max_bytes as u64 + 1).read_to_end(&mut bytes).await?;
    }
    if bytes.len() > max_bytes { Err(GitError::TooMuch(bytes)) } else { Ok(bytes) }
}

/// The fields of what `-z` prints.
pub fn fields(output: &[u8]) -> impl Iterator<Item = &[u8]> {
    output.split(|byte| *byte == 0).filter(|field| !field.is_empty())
}
