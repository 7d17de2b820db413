//! One request by `gh api`, and what its answer means.

use std::path::Path;
use std::process::Stdio;
use std::time::Duration;

use serde::Deserialize;
use serde_json::{Value, json};
use tokio::io::AsyncWriteExt;
use tokio::process::Command;

use crate::board::Time;
use crate::board::text::one_line;

const TIME_LIMIT: Duration = Duration::from_secs(30);

#[derive(Debug, Clone, thiserror::Error)]
pub enum GhError {
    #[error("gh is not installed")]
    Missing,
    #[error("gh is not logged in")]
    LoggedOut,
    #[error("GitHub's rate limit was reached")]
    RateLimited { until: Option<Time> },
    #[error("gh did not answer within {} seconds", .0.as_secs())]
    TimedOut(Duration),
    #[error("GitHub answered {status}: {message}")]
    Refused { status: u16, message: String },
    #[error("{0}")]
    Failed(String),
}

/// GraphQL answers in part: `data` has a null wherever one of `faults` points.
#[derive(Debug, Default, Deserialize)]
pub struct Answer {
    #[serde(default)]
    pub data: Value,
    #[serde(default, rename = "errors")]
    pub faults: Vec<Fault>,
    #[serde(skip)]
    pub quota: Option<Quota>,
}

#[derive(Debug, Clone, Deserialize)]
pub struct Fault {
    /// Such as `NOT_FOUND` or `FORBIDDEN`.
    #[serde(rename = "type")]
    pub kind: Option<String>,
    pub message: String,
    #[serde(default)]
    pub path: Vec<Value>,
}

#[derive(Debug, Clone, Copy)]
pub struct Quota {
    pub limit: u64,
    pub remaining: u64,
    pub resets_at: Time,
}

pub async fn graphql(gh: &Path, host: &str, query: &str, variables: Value) -> Result<Answer, GhError> {
    let body = send(gh, host, "POST", "graphql", Some(json!({"query": query, "variables": variables}))).await?;
    serde_json::from_slice(&body).map_err(|cause| GhError::Failed(format!("GitHub's answer is not JSON: {cause}")))
}

/// `path` has no leading slash. Gives the body, or its end if it is very long.
pub async fn rest(gh: &Path, host: &str, method: &str, path: &str, body: Option<Value>) -> Result<Vec<u8>, GhError> {
    send(gh, host, method, path, body).await
}

async fn send(gh: &Path, host: &str, method: &str, path: &str, body: Option<Value>) -> Result<Vec<u8>, GhError> {
    let mut command = Command::new(gh);
    command.args(["api", "--include", "--hostname", host, "--method", method]);
    command.args(body.iter().flat_map(|_| ["--input", "-"])).args(["--", path]);
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).kill_on_drop(true);
    let running = async {
        let mut child = command.spawn()?;
        let pipe = child.stdin.take();
        let feed = async { pipe?.write_all(body?.to_string().as_bytes()).await.ok() };
        tokio::join!(feed, child.wait_with_output()).1
    };
    let output = tokio::time::timeout(TIME_LIMIT, running).await.map_err(|_| GhError::TimedOut(TIME_LIMIT))?;
    let output = output.map_err(|cause| GhError::Failed(cause.to_string()))?;
    let complaint = || one_line(&String::from_utf8_lossy(&output.stderr), 300);
    let end = memchr::memmem::find(&output.stdout, b"\r\n\r\n").ok_or_else(|| GhError::Failed(complaint()))?;
    match String::from_utf8_lossy(&output.stdout[..end]).split(' ').nth(1).and_then(|status| status.parse().ok()) {
        Some(200..300) => Ok(output.stdout[end + 4..].to_vec()),
        status => Err(GhError::Refused { status: status.unwrap_or(0), message: complaint() }),
    }
}
