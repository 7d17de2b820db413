//! Mutagen 0.15 or later. Its session watches nothing, so that it moves files only in a pass, after andon's own check.

use std::time::Duration;

use async_trait::async_trait;
use serde::Deserialize;
use tokio::process::Command;

use super::{Care, PASS_LIMIT, Passed, Syncer};
use crate::config::Lock;
use crate::host::git::WORKTREES_FOLDER;
use crate::host::{self, RunError};
use crate::remote::Pair;

/// A session takes a moment after it has connected.
const FLUSH_TRIES: usize = 50;
const FLUSH_PAUSE: Duration = Duration::from_millis(100);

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
        let name = name_of(pair);
        match session(pair).await? {
            Some(_) => sync(["resume", &name]).await?,
            None => sync(creation(pair).iter().map(String::as_str)).await?,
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

fn outcome(session: Session) -> Passed {
    let problem = session.alpha.transition_problems.into_iter().chain(session.beta.transition_problems).next();
    Passed {
        met_conflict: !session.conflicts.is_empty(),
        conflicts: session.conflicts.into_iter().map(|conflict| conflict.root).collect(),
        remainder: problem.map(|Problem { path, error }| format!("{path}: {error}")),
        ..Passed::default()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_listed_session_gives_its_conflicts_and_what_was_left_behind() {
        let listed = r#"{"name": "andon-1", "status": "watching", "conflicts": [{"root": "a.txt", "alphaChanges": []}],
            "alpha": {"connected": true}, "beta": {"transitionProblems": [{"path": "b", "error": "disk full"}]}}"#;
        let passed = outcome(serde_json::from_str(listed).unwrap());
        assert_eq!((passed.conflicts, passed.remainder), (vec!["a.txt".to_owned()], Some("b: disk full".to_owned())));
    }
}
