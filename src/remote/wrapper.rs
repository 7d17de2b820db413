//! Claude Code's shell. It sends each command to the server, or hands it to the real bash. What it says reaches the model.

use std::ffi::OsString;
use std::os::unix::process::CommandExt;
use std::path::{Component, Path, PathBuf};
use std::process::{Command, ExitCode};

use super::Pair;
use super::command::{self, Ending};
use super::keeper::Keeper;
use super::passes::{Occasion, Report};
use crate::board::remote::calls_local_program;
use crate::claude::shell_call::{self, SHELL_VARIABLE, ShellCall};
use crate::config::WhenOffline;
use crate::host::git::WORKTREES_FOLDER;

/// As ssh's own.
const LINK_FAILURE: u8 = 255;

pub async fn run(home: &Path, arguments: Vec<OsString>) -> ExitCode {
    let dir = std::env::current_dir().unwrap_or_else(|_| PathBuf::from("/"));
    let script = arguments.last().map(|script| script.to_string_lossy()).unwrap_or_default();
    match (ShellCall::read(&script), Pair::read(home)) {
        (Some(call), Ok(pair)) if std::env::set_current_dir(home).is_ok() => {
            if let Some(status) = on_server(&pair, &call, &dir).await {
                return status.into();
            }
        }
        (None, _) if !shell_call::looks_like_call(&script) => {}
        (None, _) => {
            say("This version of Claude Code calls its shell in a new way, so the command runs on this machine.")
        }
        _ => say("The remote's files are gone from andon's folder, so the command runs on this machine."),
    }
    let cause = Command::new("bash").args(arguments).current_dir(dir).env_remove(SHELL_VARIABLE).exec();
    say(&format!("bash cannot be run: {cause}"));
    127.into()
}

/// `None` if it is to run here.
async fn on_server(pair: &Pair, call: &ShellCall, dir: &Path) -> Option<u8> {
    let (mut keeper, name) = (Keeper::default(), &pair.settings.name);
    if calls_local_program(&call.command) || call.names_session_files(&pair.claude_dir) {
        told(keeper.ask(pair, Occasion::BeforeLocal).await);
        return None;
    }
    let Some(below) = dir.strip_prefix(&pair.local).ok().filter(|below| !below.starts_with(WORKTREES_FOLDER)) else {
        say(&format!("{} is not synced with {name}, so the command runs on this machine.", dir.display()));
        return None;
    };
    let mut failure = None;
    for occasion in [Occasion::Before, Occasion::Again] {
        let report = told(keeper.ask(pair, occasion).await);
        failure = report.failure;
        if failure.is_some() {
            break;
        }
        let status = match command::run(pair, &report.likeness, below, &call.command).await {
            Ending::NotStarted => continue,
            Ending::Exited { status, folder } => Some((status, folder)),
            Ending::CutOff => {
                say(&format!(
                    "The link to {name} was cut while the command ran. It may have done some or all of its work, and \
                     it was not run again."
                ));
                None
            }
        };
        if let Some(cause) = told(keeper.ask(pair, Occasion::After).await).failure {
            say(&format!("{cause}. What the command changed there may not have arrived here."));
        }
        let Some((status, folder)) = status else { return Some(LINK_FAILURE) };
        if status == 0 {
            remember_folder(pair, call, folder.as_deref().unwrap_or(below));
        }
        return Some(status);
    }
    let cause = failure.unwrap_or_else(|| format!("The login shell on {name} does not start commands"));
    if pair.settings.offline == WhenOffline::Fail {
        say(&format!("{cause}, so the command was not run. `andon remote check` tells the person why."));
        return Some(LINK_FAILURE);
    }
    say(&format!("{cause}, so the command runs on this machine. A later one tries the server again."));
    None
}

/// Claude Code keeps a folder only if it exists here, which an ignored one may not.
fn remember_folder(pair: &Pair, call: &ShellCall, below: &Path) {
    let folder: PathBuf = pair.local.join(below).components().collect();
    if below.components().all(|part| matches!(part, Component::Normal(_))) && std::fs::create_dir_all(&folder).is_ok() {
        _ = std::fs::write(&call.folder_file, format!("{}\n", folder.display()));
    }
}

fn told(report: Report) -> Report {
    report.notices.iter().for_each(|notice| say(notice));
    report
}

fn say(text: &str) {
    eprintln!("andon: {text}");
}
