//! Unison 2.52 or later, which is run anew for each pass.

use std::collections::BTreeSet;
use std::io::ErrorKind;
use std::path::Path;
use std::process::Stdio;

use async_trait::async_trait;

use super::{Care, PASS_LIMIT, Passed, Syncer};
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

    async fn pass(&self, pair: &Pair, mut care: Care<'_>, turn: &Lock) -> Result<Passed, RunError> {
        let mut met_conflict = false;
        for runs in 1.. {
            let passed = run(pair, care, turn).await?;
            care.distrusts_times |= passed.remainder.is_some();
            met_conflict |= passed.met_conflict;
            if runs == MAX_RUNS || !(passed.met_conflict || passed.is_unsettled || passed.remainder.is_some()) {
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

async fn run(pair: &Pair, care: Care<'_>, turn: &Lock) -> Result<Passed, RunError> {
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
    if !care.deletes_here {
        unison.arg("-nodeletion").arg(&pair.local);
    }
    // It would delete a folder with all that it ignores in there.
    let holders = care.repositories.iter().flat_map(|folder| Path::new(folder).ancestors().filter_map(Path::to_str));
    for folder in holders.filter(|folder| !folder.is_empty()).collect::<BTreeSet<_>>() {
        let literal: String =
            folder.chars().flat_map(|c| r"\*?[]{},".contains(c).then_some('\\').into_iter().chain([c])).collect();
        unison.args(["-nodeletionpartial", &format!("Path {literal} -> {}", pair.local.display())]);
    }
    unison.arg(format!("-fastcheck={}", !care.distrusts_times));
    // It holds the lock too, so that no second pass starts if the keeper is killed.
    unison.stdin(turn.share().map_err(failure)?).stdout(Stdio::piped()).stderr(Stdio::piped()).kill_on_drop(true);
    let running = unison.spawn().map_err(failure)?.wait_with_output();
    let output = tokio::time::timeout(PASS_LIMIT, running).await.map_err(|_| RunError::TimedOut(PASS_LIMIT))?;
    let output = output.map_err(failure)?;
    let (listed, said) = (String::from_utf8_lossy(&output.stdout), String::from_utf8_lossy(&output.stderr));
    if output.status.code().is_some_and(|code| code <= 2) {
        return Ok(outcome(&listed, &said, care.deletes_here));
    }
    let cause = said.find("No such file").and_then(|_| said.lines().find(|line| line.contains("No such file")));
    let cause = cause.or_else(|| said.find("rror").map(|at| &said[said[..at].rfind('\n').unwrap_or(0)..]));
    Err(RunError::Failed(cause.map_or(output.status.to_string(), |cause| one_line(cause.trim(), 300))))
}

/// From what it printed on standard output, and on standard error.
fn outcome(listed: &str, said: &str, deletes_here: bool) -> Passed {
    let failures =
        listed.split("Failed [").skip(1).map(|failure| failure.lines().take(2).collect::<Vec<_>>().join(" "));
    let (passing, lasting): (Vec<_>, Vec<_>) = failures.partition(|failure| failure.contains("during synchronization"));
    let skips = said.split("\n  skipped: ").skip(1).filter_map(|skip| skip.split("\n  failed: ").next());
    let skipped = skips.filter_map(|skip| match skip.split_once(" (would delete") {
        Some((path, _)) => {
            deletes_here.then(|| format!("{path} (it holds a git repository, so it was not deleted here)"))
        }
        None => (!skip.contains("unknown file type")).then(|| one_line(skip.trim(), 300)),
    });
    let gist = |failure: &String| one_line(&failure.replacen("]:", ":", 1), 300);
    Passed {
        met_conflict: listed.contains(" ====> "),
        conflicts: Vec::new(),
        remainder: lasting.first().map(gist),
        is_unsettled: !passing.is_empty(),
        skipped: skipped.collect(),
    }
}
