//! Mutagen 0.15 or later. Its session watches nothing, so that it moves files only in a pass, after andon's own check.

use std::time::Duration;

use async_trait::async_trait;
use serde::Deserialize;
use tokio::process::Command;

use super::{Care, PASS_LIMIT, Passed, Syncer};
use crate::config::{Lock, write_private};
use crate::host::git::WORKTREES_FOLDER;
use crate::host::{self, RunError};
use crate::remote::Pair;

/// A session takes a moment after it has connected.
const FLUSH_TRIES: usize = 50;
const FLUSH_PAUSE: Duration = Duration::from_millis(100);
/// What it says of a file that changed while it was read.
const STILL_WRITTEN: [&str; 2] = ["hashed size mismatch", "unable to locate staged file"];

pub struct Mutagen;

#[derive(Deserialize)]
struct Session {
    #[serde(default)]
    name: String,
    #[serde(default)]
    conflicts: Vec<Conflict>,
    alpha: Endpoint,
    beta: Endpoint,
}

#[derive(Deserialize)]
struct Conflict {
    root: String,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Endpoint {
    #[serde(default)]
    transition_problems: Vec<Problem>,
    /// What it leaves out without a conflict.
    #[serde(default)]
    scan_problems: Vec<Problem>,
}

#[derive(Deserialize)]
struct Problem {
    path: String,
    error: String,
}

#[async_trait]
impl Syncer for Mutagen {
    fn program(&self) -> &'static str {
        "mutagen"
    }

    async fn forget(&self, pair: &Pair) -> Result<(), RunError> {
        match session(pair).await? {
            Some(session) => sync(["terminate", &session.name]).await.map(drop),
            None => Ok(()),
        }
    }

    /// It has no way to hold deletions back, and never deletes what it ignores.
    async fn pass(&self, pair: &Pair, _: Care<'_>, _: &Lock) -> Result<Passed, RunError> {
        let (name, creation, record) = (name_of(pair), creation(pair), pair.home.join("mutagen-session"));
        // A session keeps the names to ignore that it was made with.
        if std::fs::read_to_string(&record).ok() != Some(creation.join("\n")) {
            self.forget(pair).await?;
            write_private(&record, creation.join("\n").as_bytes()).map_err(|error| RunError::Failed(error.message))?;
        }
        match session(pair).await? {
            Some(_) => sync(["resume", &name]).await?,
            None => sync(creation.iter().map(String::as_str)).await?,
        };
        for tries in 1.. {
            match sync(["flush", &name]).await {
                Err(RunError::Failed(cause)) if tries < FLUSH_TRIES && cause.contains("not currently able") => {
                    tokio::time::sleep(FLUSH_PAUSE).await;
                }
                Err(cause) => return Err(cause),
                Ok(_) => break,
            }
        }
        session(pair).await?.map(outcome).ok_or_else(|| RunError::Failed("its session was terminated".to_owned()))
    }

    /// Or its daemon would keep a connection to the server for good.
    async fn rest(&self, pair: &Pair) {
        _ = sync(["pause", &name_of(pair)]).await;
    }
}

fn name_of(pair: &Pair) -> String {
    format!("andon-{:016x}", pair.id)
}

fn creation(pair: &Pair) -> Vec<String> {
    // The long name of `-m` differs between versions.
    let fixed = ["create", "-m", "two-way-safe", "--watch-mode=no-watch", "--no-global-configuration"];
    let ignored = pair.ignored.iter().cloned().chain([format!("/{WORKTREES_FOLDER}")]);
    let there = format!("{}:{}", pair.settings.ssh.trim_start_matches("ssh://"), pair.remote.display());
    (fixed.map(str::to_owned).into_iter())
        .chain(ignored.map(|pattern| format!("--ignore={pattern}")))
        .chain([format!("--name={}", name_of(pair)), pair.local.display().to_string(), there])
        .collect()
}

async fn sync(arguments: impl IntoIterator<Item = &str>) -> Result<String, RunError> {
    let mut mutagen = Command::new("mutagen");
    mutagen.arg("sync").args(arguments);
    host::run_with(&mut mutagen, None, PASS_LIMIT).await
}

async fn session(pair: &Pair) -> Result<Option<Session>, RunError> {
    let all: Vec<Session> = serde_json::from_str(&sync(["list", "--template={{json .}}"]).await?)
        .map_err(|cause| RunError::Failed(format!("its list of sessions is not understood: {cause}")))?;
    Ok(all.into_iter().find(|session| session.name == name_of(pair)))
}

fn outcome(Session { conflicts, alpha, beta, .. }: Session) -> Passed {
    let in_words = |problems: [Vec<Problem>; 2]| {
        let all = problems.into_iter().flatten().map(|Problem { path, error }| format!("{path}: {error}"));
        all.partition::<Vec<_>, _>(|problem| STILL_WRITTEN.iter().any(|sign| problem.contains(sign)))
    };
    let (unscanned, skipped) = in_words([alpha.scan_problems, beta.scan_problems]);
    let (unstaged, failed) = in_words([alpha.transition_problems, beta.transition_problems]);
    Passed {
        met_conflict: !conflicts.is_empty(),
        conflicts: conflicts.into_iter().map(|conflict| conflict.root).collect(),
        remainder: failed.into_iter().next(),
        is_unsettled: !unscanned.is_empty() || !unstaged.is_empty(),
        skipped,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_listed_session_gives_its_conflicts_and_what_was_left_behind() {
        let listed = r#"{"name": "andon-1", "status": "watching", "conflicts": [{"root": "a.txt", "alphaChanges": []}],
            "alpha": {"scanProblems": [{"path": "link", "error": "invalid symbolic link"}],
                "transitionProblems": [{"path": "dev.log", "error": "unable to locate staged file"}]},
            "beta": {"transitionProblems": [{"path": "b", "error": "disk full"}]}}"#;
        let passed = outcome(serde_json::from_str(listed).unwrap());
        assert!(passed.is_unsettled && passed.skipped == ["link: invalid symbolic link"]);
        assert_eq!((passed.conflicts, passed.remainder), (vec!["a.txt".to_owned()], Some("b: disk full".to_owned())));
    }
}
