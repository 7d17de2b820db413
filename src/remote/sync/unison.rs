//! Unison 2.52 or later, which is run anew for each pass.

use std::collections::BTreeSet;
use std::io::ErrorKind;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;
use std::process::Stdio;

use async_trait::async_trait;

use super::{Care, PASS_LIMIT, Passed, Syncer};
use crate::board::text::one_line;
use crate::config::{Lock, create_private_dir};
use crate::host::RunError;
use crate::host::git::WORKTREES_FOLDER;
use crate::remote::tree::Tree;
use crate::remote::{Pair, folder, quoted};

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
        let (mut met_conflict, mut spared) = (false, Vec::new());
        for runs in 1.. {
            let (passed, kept) = run(pair, care, turn).await?;
            if !kept.is_empty() && spared.is_empty() && runs < MAX_RUNS {
                make_again_there(pair, care, &kept).await?;
                let note = |path| format!("{path} (it holds files that are not synced, so those stay here)");
                spared = kept.iter().map(note).collect();
                met_conflict |= passed.met_conflict;
                continue;
            }
            care.distrusts_times |= passed.remainder.is_some();
            met_conflict |= passed.met_conflict;
            if runs == MAX_RUNS || !(passed.met_conflict || passed.is_unsettled || passed.remainder.is_some()) {
                return Ok(Passed { met_conflict, skipped: [passed.skipped, spared].concat(), ..passed });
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

/// Unison would delete a folder with all that it ignores in there.
fn folders_to_keep<'a>(care: Care<'a>) -> BTreeSet<&'a str> {
    let holders = care.guarded.iter().flat_map(|folder| Path::new(folder).ancestors().filter_map(Path::to_str));
    holders.filter(|folder| !folder.is_empty()).collect()
}

/// With the bare folders on both sides, the synced files in them are deleted one by one, and later edits go across.
async fn make_again_there(pair: &Pair, care: Care<'_>, kept: &[String]) -> Result<(), RunError> {
    let make = |folder: &str| {
        let mode = pair.local.join(folder).metadata().ok()?.permissions().mode() & 0o777;
        Some(format!("mkdir -p -m {mode:o} -- {}", quoted(pair.remote.join(folder))))
    };
    let is_kept = |folder: &&str| kept.iter().any(|top| Path::new(folder).starts_with(top));
    let lines: Vec<_> = folders_to_keep(care).into_iter().filter(is_kept).filter_map(make).collect();
    pair.ssh().run(&format!("cd\n{}", lines.join("\n"))).await.map(drop)
}

/// The root on the server, and ssh's option for the login, in which Unison would not take an `@`.
fn root_there(target: &str, folder: &Path) -> (String, Option<String>) {
    let target = target.trim_start_matches("ssh://");
    let (login, host) = target.rsplit_once('@').map_or((None, target), |(login, host)| (Some(login), host));
    (format!("ssh://{host}/{}", folder.display()), login.map(|login| format!("-l{login}")))
}

/// Also gives the folders that are gone there, and were kept here.
async fn run(pair: &Pair, care: Care<'_>, turn: &Lock) -> Result<(Passed, Vec<String>), RunError> {
    let (ssh, archives) = (pair.ssh(), pair.home.join("unison"));
    create_private_dir(&archives).map_err(|error| RunError::Failed(error.message))?;
    let (there, login) = root_there(&pair.settings.ssh, &pair.remote);
    // Its archives go by the hosts' names, and a laptop's changes with the network.
    let server = format!("env UNISON={} UNISONLOCALHOSTNAME=server unison", folder::state_dir(pair));
    let mut unison = ssh.program("unison");
    unison.env("UNISON", archives).env("UNISONLOCALHOSTNAME", "here").arg(&pair.local).arg(there);
    unison.args(["-servercmd", &server, "-sshargs", &ssh.session_options().chain(login).collect::<Vec<_>>().join(" ")]);
    // The keeper's lock stands in for its own, which a cut link leaves behind.
    unison.args(["-ui", "text", "-batch", "-dumbtty", "-log=false", "-ignorelocks", "-confirmbigdel=false"]);
    unison.args(["-copyonconflict", "-prefer"]).arg(&pair.local).args(["-ignore", &format!("Path {WORKTREES_FOLDER}")]);
    unison.args(pair.ignored.iter().flat_map(|name| ["-ignore".to_owned(), format!("Name {name}")]));
    unison.args(["-backup", "Regex .*", "-backuploc", "central", "-maxbackups", "2"]);
    // Without the owner's write bit, since it cannot back up, and so not delete, a folder that arrived read-only.
    unison.args(["-perms", "0o1577"]);
    if !care.deletes_here {
        unison.arg("-nodeletion").arg(&pair.local);
    }
    for folder in folders_to_keep(care) {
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
    // It also ends with 2 if it does not know an option.
    if output.status.code().is_some_and(|code| code < 2 || (code == 2 && listed.contains("Failed ["))) {
        return Ok(outcome(&listed, &said, care.deletes_here));
    }
    let cause = said.find("No such file").and_then(|_| said.lines().find(|line| line.contains("No such file")));
    let cause = cause.or_else(|| said.find("rror").map(|at| &said[said[..at].rfind('\n').unwrap_or(0)..]));
    Err(RunError::Failed(cause.map_or(output.status.to_string(), |cause| one_line(cause.trim(), 300))))
}

/// From what it printed on standard output, and on standard error.
fn outcome(listed: &str, said: &str, deletes_here: bool) -> (Passed, Vec<String>) {
    let failures =
        listed.split("Failed [").skip(1).map(|failure| failure.lines().take(2).collect::<Vec<_>>().join(" "));
    let (passing, lasting): (Vec<_>, Vec<_>) = failures.partition(|failure| failure.contains("during synchronization"));
    let skips = said.split("\n  skipped: ").skip(1).filter_map(|skip| skip.split("\n  failed: ").next());
    let kept = skips.clone().filter_map(|skip| Some(skip.split_once(" (would delete")?.0.to_owned()));
    let others = skips.filter(|skip| !skip.contains(" (would delete") && !skip.contains("unknown file type"));
    let gist = |failure: &String| one_line(&failure.replacen("]:", ":", 1), 300);
    let passed = Passed {
        met_conflict: listed.contains(" ====> "),
        conflicts: Vec::new(),
        remainder: lasting.first().map(gist),
        is_unsettled: !passing.is_empty(),
        skipped: others.map(|skip| one_line(skip.trim(), 300)).collect(),
    };
    (passed, kept.filter(|_| deletes_here).collect())
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_login_goes_to_ssh_and_not_into_the_root() {
        let root = |target| super::root_there(target, "/srv".as_ref());
        assert_eq!(root("box"), ("ssh://box//srv".into(), None));
        assert_eq!(root("ssh://me@example.com@box:22"), ("ssh://box:22//srv".into(), Some("-lme@example.com".into())));
    }
}
