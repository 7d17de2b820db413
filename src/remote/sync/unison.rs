//! Unison 2.52 or later, which is run anew for each pass.

use std::io::ErrorKind;
use std::process::Stdio;

use async_trait::async_trait;

use super::{PASS_LIMIT, Passed, Syncer};
use crate::board::text::one_line;
use crate::config::{Lock, create_private_dir};
use crate::host::RunError;
use crate::host::git::WORKTREES_FOLDER;
use crate::remote::tree::Tree;
use crate::remote::{Pair, folder};

/// A file that changes while it is copied fails, and the copy of a conflict arrives a pass late.
const MAX_RUNS: usize = 3;

pub struct Unison;

#[async_trait]
impl Syncer for Unison {
    fn program(&self) -> &'static str {
        "unison"
    }

    async fn forget(&self, pair: &Pair) -> Result<(), RunError> {
        let entries = std::fs::read_dir(pair.home.join("unison")).into_iter().flatten().flatten();
        let mut archives = entries.filter(|entry| entry.path().is_file());
        archives.try_for_each(|entry| std::fs::remove_file(entry.path())).map_err(failure)
    }

    async fn pass(&self, pair: &Pair, deletes_here: bool, turn: &Lock) -> Result<Passed, RunError> {
        let mut met_conflict = false;
        for runs in 1.. {
            let passed = run(pair, deletes_here, turn).await?;
            met_conflict |= passed.met_conflict;
            if runs == MAX_RUNS || (!passed.met_conflict && passed.remainder.is_none()) {
                return Ok(Passed { met_conflict, ..passed });
            }
        }
        unreachable!("the last run returns")
    }

    fn conflict_copies(&self, tree: &Tree) -> Vec<String> {
        let is_copy = |path: &&str| path.split_once(" (conflict").is_some_and(|(_, rest)| rest.contains("_on_"));
        tree.files.iter().filter_map(|path| path.to_str()).filter(is_copy).map(str::to_owned).collect()
    }
}

fn failure(cause: std::io::Error) -> RunError {
    if cause.kind() == ErrorKind::NotFound { RunError::Missing } else { RunError::Failed(cause.to_string()) }
}

async fn run(pair: &Pair, deletes_here: bool, turn: &Lock) -> Result<Passed, RunError> {
    let (ssh, archives) = (pair.ssh(), pair.home.join("unison"));
    create_private_dir(&archives).map_err(|error| RunError::Failed(error.message))?;
    let there = format!("ssh://{}/{}", pair.settings.ssh.trim_start_matches("ssh://"), pair.remote.display());
    // Its archives go by the hosts' names, and a laptop's changes with the network.
    let server = format!("env UNISON={} UNISONLOCALHOSTNAME=server unison", folder::state_dir(pair));
    let mut unison = ssh.program("unison");
    unison.env("UNISON", archives).env("UNISONLOCALHOSTNAME", "here").arg(&pair.local).arg(there);
    unison.args(["-servercmd", &server, "-sshargs", &ssh.session_options().collect::<Vec<_>>().join(" ")]);
    // The keeper's lock stands in for its own, which a cut link leaves behind.
    unison.args(["-ui", "text", "-batch", "-dumbtty", "-log=false", "-ignorelocks", "-confirmbigdel=false"]);
    unison.args(["-copyonconflict", "-prefer"]).arg(&pair.local).args(["-ignore", &format!("Path {WORKTREES_FOLDER}")]);
    unison.args(pair.ignored.iter().flat_map(|name| ["-ignore".to_owned(), format!("Name {name}")]));
    unison.args(["-backup", "Regex .*", "-backuploc", "central", "-maxbackups", "2"]);
    if !deletes_here {
        unison.arg("-nodeletion").arg(&pair.local);
    }
    // It holds the lock too, so that no second pass starts if the keeper is killed.
    unison.stdin(turn.share().map_err(failure)?).stdout(Stdio::piped()).stderr(Stdio::piped()).kill_on_drop(true);
    let running = unison.spawn().map_err(failure)?.wait_with_output();
    let output = tokio::time::timeout(PASS_LIMIT, running).await.map_err(|_| RunError::TimedOut(PASS_LIMIT))?;
    let output = output.map_err(failure)?;
    let (listed, said) = (String::from_utf8_lossy(&output.stdout), String::from_utf8_lossy(&output.stderr));
    let lines = |words: &[&str]| {
        let fitting = said.lines().chain(listed.lines()).filter(|line| words.iter().any(|word| line.contains(word)));
        Some(one_line(&fitting.take(3).collect::<Vec<_>>().join(" "), 400)).filter(|line| !line.is_empty())
    };
    let met_conflict = listed.contains(" ====> ");
    match output.status.code() {
        // 1 is for what it skipped: a deletion that must wait, a socket or a pipe.
        Some(0 | 1) => Ok(Passed { met_conflict, ..Passed::default() }),
        Some(2) => {
            let remainder = lines(&["Failed"]).or_else(|| Some("Unison could not copy every file".to_owned()));
            Ok(Passed { met_conflict, remainder, ..Passed::default() })
        }
        _ => Err(RunError::Failed(lines(&["rror", "No such file", "not found"]).unwrap_or(output.status.to_string()))),
    }
}
