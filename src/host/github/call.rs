//! One request by `gh api`, and what its answer means.

use std::io;
use std::process::Stdio;
use std::time::Duration;

use serde::Deserialize;
use serde_json::{Value, json};
use tokio::io::{AsyncRead, AsyncReadExt, AsyncWriteExt};
use tokio::process::Command;

use super::head::{Head, Quota};
use crate::board::Time;
use crate::board::text::one_line;
use crate::host::{self, RunError};

pub const PROGRAM: &str = "gh";
const TIME_LIMIT: Duration = Duration::from_secs(30);
const MAX_HEAD_BYTES: usize = 64 << 10;
const MAX_ANSWER_BYTES: usize = 32 << 20;
/// Of a log, only the end is of use.
const MAX_REST_BYTES: usize = 4 << 20;
const RAW_FLAG: &str = "--allow-escape-sequences";
const TOKEN_VARIABLES: [&str; 4] = ["GH_TOKEN", "GITHUB_TOKEN", "GH_ENTERPRISE_TOKEN", "GITHUB_ENTERPRISE_TOKEN"];

#[derive(Debug, Clone, PartialEq, thiserror::Error)]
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

fn gh(host: &str) -> Command {
    let mut command = Command::new(PROGRAM);
    // gh would send these to any host at all, and a transcript can name one.
    if host != "github.com" && !std::env::var("GH_HOST").is_ok_and(|own| own.eq_ignore_ascii_case(host)) {
        TOKEN_VARIABLES.iter().for_each(|name| _ = command.env_remove(name));
    }
    // These would colour the answer, or mix a trace into it.
    ["GH_FORCE_TTY", "CLICOLOR_FORCE", "GH_DEBUG", "DEBUG"].iter().for_each(|name| _ = command.env_remove(name));
    command.envs([("GH_NO_UPDATE_NOTIFIER", "1"), ("GH_PROMPT_DISABLED", "1"), ("GH_TELEMETRY", "false")]);
    command
}

/// Asks gh alone, and not the host. The token that it prints is dropped unread.
pub async fn check_login(host: &str) -> Result<(), GhError> {
    host::run(gh(host).args(["auth", "token", "--hostname", host])).await.map(drop).map_err(|cause| match cause {
        RunError::Missing => GhError::Missing,
        RunError::TimedOut(limit) => GhError::TimedOut(limit),
        RunError::Failed(_) => GhError::LoggedOut,
    })
}

pub async fn graphql(host: &str, query: &str, variables: Value) -> Result<Answer, GhError> {
    let request = json!({"query": query, "variables": variables});
    let (head, body) = send(host, &["--method", "POST"], "graphql", Some(request), MAX_ANSWER_BYTES).await?;
    let answer: Answer = serde_json::from_slice(&body)
        .map_err(|cause| GhError::Failed(format!("GitHub's answer could not be read: {cause}")))?;
    let is_limit = |fault: &Fault| {
        fault.kind.as_deref().is_some_and(|kind| kind.starts_with("RATE_LIMIT"))
            || (fault.path.is_empty() && names_a_limit(&fault.message))
    };
    match answer.faults.iter().any(is_limit) {
        true => Err(GhError::RateLimited { until: head.retry_at(jiff::Timestamp::now().into()) }),
        false => Ok(Answer { quota: head.quota, ..answer }),
    }
}

/// `path` has no leading slash. Gives the body, or its end if it is very long.
pub async fn rest(host: &str, path: &str) -> Result<Vec<u8>, GhError> {
    // A log has colours, which a newer gh prints only with this flag. An older one refuses the flag, and sends nothing.
    match send(host, &[RAW_FLAG], path, None, MAX_REST_BYTES).await {
        Err(GhError::Failed(cause)) if cause.contains("unknown flag") => {
            send(host, &[], path, None, MAX_REST_BYTES).await
        }
        outcome => outcome,
    }
    .map(|(_, body)| body)
}

fn names_a_limit(message: &str) -> bool {
    message.to_lowercase().contains("rate limit") || message.contains("abuse detection")
}

async fn send(
    host: &str,
    flags: &[&str],
    path: &str,
    body: Option<Value>,
    max_bytes: usize,
) -> Result<(Head, Vec<u8>), GhError> {
    let mut command = gh(host);
    command.args(["api", "--include", "--hostname", host]).args(flags);
    command.args(body.iter().flat_map(|_| ["--input", "-"])).args(["--", path]);
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).kill_on_drop(true);
    let running = async {
        let mut child = command.spawn()?;
        let (stdin, stdout, stderr) = (child.stdin.take(), child.stdout.take(), child.stderr.take());
        // If gh has stopped reading, it says why.
        let feed = async { Ok(async { stdin?.write_all(body?.to_string().as_bytes()).await.ok() }.await) };
        tokio::try_join!(feed, both_ends(stdout, max_bytes), both_ends(stderr, 1024), child.wait())
    };
    let outcome = tokio::time::timeout(TIME_LIMIT, running).await.map_err(|_| GhError::TimedOut(TIME_LIMIT))?;
    let (_, output, complaint, exit) = outcome.map_err(|cause| match cause.kind() {
        io::ErrorKind::NotFound => GhError::Missing,
        _ => GhError::Failed(format!("gh could not be run: {cause}")),
    })?;
    let complaint = one_line(String::from_utf8_lossy(&complaint).trim_start_matches("gh: "), 300);
    let Some((head, body)) = Head::split(output) else {
        return Err(match exit.code() {
            Some(4) => GhError::LoggedOut,
            _ if complaint.is_empty() => GhError::Failed(format!("gh ended with {exit}")),
            _ => GhError::Failed(format!("GitHub could not be reached: {complaint}")),
        });
    };
    let retry_at = head.retry_at(jiff::Timestamp::now().into());
    let said = || Some(one_line(serde_json::from_slice::<Value>(&body).ok()?["message"].as_str()?, 300));
    match head.status {
        200..300 => Ok((head, body)),
        401 => Err(GhError::LoggedOut),
        429 => Err(GhError::RateLimited { until: retry_at }),
        403 if retry_at.is_some() || said().is_some_and(|said| names_a_limit(&said)) => {
            Err(GhError::RateLimited { until: retry_at })
        }
        status => Err(GhError::Refused { status, message: said().unwrap_or_else(|| "it gave no reason".to_owned()) }),
    }
}

/// Reads it all, and keeps room for a head and at least the last `max_bytes`.
async fn both_ends(pipe: Option<impl AsyncRead + Unpin>, max_bytes: usize) -> io::Result<Vec<u8>> {
    let (mut bytes, Some(mut pipe)) = (Vec::new(), pipe) else { return Ok(Vec::new()) };
    while pipe.read_buf(&mut bytes).await? > 0 {
        if bytes.len() > MAX_HEAD_BYTES + 2 * max_bytes {
            bytes.drain(MAX_HEAD_BYTES..bytes.len() - max_bytes);
        }
    }
    Ok(bytes)
}
