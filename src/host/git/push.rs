//! Sends one commit to a remote's branch, with nobody there to answer a question.

use std::io::{Read, Seek, SeekFrom};
use std::process::Stdio;
use std::time::Duration;

use super::Checkout;
use super::call::{Call, GitError, fields};
use crate::board::text::printable;
use crate::host::tether::Tether;

/// A pre-push hook may run a whole test suite.
const TIME_LIMIT: Duration = Duration::from_mins(10);
const MAX_SAID_BYTES: u64 = 2000;
const MAX_SAID_LINES: usize = 15;

/// Each holds the end of what was printed.
#[derive(Debug)]
pub enum PushError {
    /// The remote's branch has commits that this one lacks.
    Behind,
    Declined(String),
    Hook(String),
    Unreachable(String),
    TimedOut(Duration),
    Git(GitError),
}

pub struct Message {
    pub subject: String,
    pub body: String,
}

impl Checkout {
    /// The newest `limit` commits that `tip` has and the others lack, oldest first.
    pub async fn messages(&self, tip: &str, others: &[String], limit: usize) -> Result<Vec<Message>, GitError> {
        let log = self.git(["log", "-z", "--reverse", "--no-show-signature", "--encoding=UTF-8", "--format=%s%n%b"]);
        let log = log.args([&format!("--max-count={limit}"), tip, "--not"]).args(others).args(["--"]).bytes().await?;
        let message = |entry: &[u8]| {
            let entry = String::from_utf8_lossy(entry);
            let (subject, body) = entry.split_once('\n').unwrap_or((&entry, ""));
            Message { subject: subject.to_owned(), body: body.trim().to_owned() }
        };
        Ok(fields(&log).map(message).collect())
    }

    /// Gets a commit's objects, and moves no ref.
    pub async fn fetch_commit(&self, remote: &str, commit: &str) -> Result<(), GitError> {
        let options = ["--quiet", "--no-tags", "--no-write-fetch-head", "--no-recurse-submodules", "--no-auto-gc"];
        unattended(self.git(["fetch"]).args(options).args(["--", remote, commit])).bytes().await.map(drop)
    }

    /// Never forced, and with no tag or submodule beside it, whatever the user's config says.
    pub async fn push(&self, remote: &str, commit: &str, branch: &str) -> Result<(), PushError> {
        let push = self.git(["push", "--porcelain", "--no-follow-tags", "--recurse-submodules=no", "--", remote]);
        let mut command = unattended(push.args([format!("{commit}:refs/heads/{branch}")])).into_command();
        let run = async {
            // A file and not a pipe, which a hook's daemon or a shared ssh connection would hold open.
            let (mut log, tether) = (tempfile::tempfile()?, Tether::new()?);
            command.stdin(Stdio::null()).stdout(log.try_clone()?).stderr(log.try_clone()?);
            let status = tether.spawn(&mut command)?.wait().await?;
            tether.let_go().await;
            let mut end = Vec::new();
            log.seek(SeekFrom::Start(log.metadata()?.len().saturating_sub(MAX_SAID_BYTES)))?;
            log.take(MAX_SAID_BYTES).read_to_end(&mut end)?;
            std::io::Result::Ok((status, String::from_utf8_lossy(&end).into_owned()))
        };
        let outcome = tokio::time::timeout(TIME_LIMIT, run).await.map_err(|_| PushError::TimedOut(TIME_LIMIT))?;
        let (status, said) = outcome.map_err(|cause| PushError::Git(cause.into()))?;
        // The porcelain's line for a ref that was turned down. It is never translated.
        let verdict = said.lines().rfind(|line| line.starts_with("!\t"));
        match (status.code(), verdict) {
            (Some(0), _) => Ok(()),
            (_, Some(line)) if line.contains("\t[rejected]") => Err(PushError::Behind),
            (_, Some(_)) => Err(PushError::Declined(last_lines(&said))),
            // An upload that breaks off ends the same way, but for this line.
            (Some(1), None) if !said.lines().any(|line| line == "Done") => Err(PushError::Hook(last_lines(&said))),
            _ => Err(PushError::Unreachable(last_lines(&said))),
        }
    }

    /// So that a plain `git push` goes there too. A branch that follows another is left as it is.
    pub async fn follow(&self, branch: &str, remote: &str, remote_branch: &str) -> Result<(), GitError> {
        if self.git(["config", "--get", &format!("branch.{branch}.merge")]).answer().await?.is_none() {
            let upstream = format!("--set-upstream-to=refs/remotes/{remote}/{remote_branch}");
            self.git(["branch", &upstream, "--", branch]).bytes().await?;
        }
        Ok(())
    }
}

/// Credential helpers and ssh agents still work. ssh puts its questions to a program that declines, not to a terminal.
fn unattended(call: Call) -> Call {
    let call = call.env("GIT_ASKPASS", "").env("GCM_INTERACTIVE", "never");
    call.env("SSH_ASKPASS", "false").env("SSH_ASKPASS_REQUIRE", "force")
}

fn last_lines(said: &str) -> String {
    let said = printable(&said.replace('\r', "\n"));
    let lines = said.lines().filter(|line| !line.trim().is_empty() && *line != "Done");
    let lines: Vec<&str> = lines
        .map(|line| if line.starts_with("!\t") { line.rsplit('\t').next().unwrap_or(line) } else { line.trim_end() })
        .collect();
    lines[lines.len().saturating_sub(MAX_SAID_LINES)..].join("\n")
}
