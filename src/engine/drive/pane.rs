//! Runs Claude Code, in tmux or on its own, and finds the pane in which it can be reached.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::time::Duration;

use tokio::sync::Mutex;

use crate::board::{Card, CardId, Dependency, Holder, Step};
use crate::claude::command_line::{self, CONFIG_DIR_VARIABLE};
use crate::config::{LaunchFile, Places, own_program};
use crate::engine::Handle;
use crate::error::{Error, ErrorKind, Result};
use crate::host::tmux::{self, NewSession, Server, Target};
use crate::host::{self, RunError, locate};

/// `--bg` may have to start the daemon first.
const RUN_LIMIT: Duration = Duration::from_secs(45);
/// These describe a terminal, and so must come from the pane.
const TERMINAL_VARIABLES: [&str; 7] =
    ["TMUX", "TMUX_PANE", "TERM", "TERM_PROGRAM", "TERM_PROGRAM_VERSION", "COLUMNS", "LINES"];

const KEYS_ROLE: &str = "keys-";

/// Two viewers of one job must not both make its session.
static ATTACHING: Mutex<()> = Mutex::const_new(());

/// The pane that shows a card's Claude Code, also during its launch. For a job, one is made if there is none.
pub async fn pane_of(handle: &Handle, card: &Card) -> Result<Target> {
    let (server, seat) = (Server::default(), &card.facts.seat);
    let found = match (seat.holder, &card.links.launch) {
        (_, Some(launch)) if launch.session.is_some() => {
            let pane = server.first_pane(&tmux::session_name(&card.id, "claude")).await.map_err(tmux_error)?;
            pane.filter(|_| launch.has_left_andon()).map(|pane| pane.target)
        }
        (Holder::Job, _) => {
            let (_turn, name) = (ATTACHING.lock().await, tmux::session_name(&card.id, "job"));
            match server.first_pane(&name).await.map_err(tmux_error)? {
                Some(pane) => Some(pane.target),
                None => {
                    handle.step(&card.id, Step::OpenedTerminal, None).await?;
                    Some(attach(handle, card, &name).await?)
                }
            }
        }
        _ => match seat.pid() {
            Some(pid) => tmux::pane_of(pid).await.map_err(tmux_error)?.map(|pane| pane.target()),
            None => None,
        },
    };
    found.ok_or_else(|| match card.links.launch {
        Some(_) => Error::new(ErrorKind::Conflict, "Claude Code has not started yet", "Try again in a moment."),
        None => Error::new(ErrorKind::Conflict, "Its tmux pane was not found", "`andon show CARD` gives its state."),
    })
}

/// Runs `work` on a pane whose keys go to this card and no other. A person can lead the pane that shows a job to another
/// job, or to the list where Enter starts a new one, so a job is attached to afresh.
pub async fn with_keyboard<T>(handle: &Handle, card: &Card, work: impl AsyncFnOnce(&Target) -> Result<T>) -> Result<T> {
    if card.facts.seat.holder != Holder::Job {
        return work(&pane_of(handle, card).await?).await;
    }
    let name = tmux::session_name(&card.id, &format!("{KEYS_ROLE}{:08x}", uuid::Uuid::new_v4().as_fields().0));
    let outcome = work(&attach(handle, card, &name).await?).await;
    _ = Server::default().kill_session(&name).await;
    outcome
}

/// Whether a tmux session with this role only attaches to a job. One for keys stays behind if andon dies while it types.
pub fn only_attaches(role: &str) -> bool {
    role == "job" || role.starts_with(KEYS_ROLE)
}

pub async fn close_attachments(card: &CardId) -> std::result::Result<(), RunError> {
    let (server, prefix) = (Server::default(), tmux::session_name(card, ""));
    for name in server.list(&["list-sessions", "-F", "#{session_name}"]).await? {
        if name.strip_prefix(&prefix).is_some_and(only_attaches) {
            server.kill_session(&name).await?;
        }
    }
    Ok(())
}

async fn attach(handle: &Handle, card: &Card, name: &str) -> Result<Target> {
    let hint = "Try again in a moment.";
    let job = card.links.job.as_ref().ok_or_else(|| Error::new(ErrorKind::Conflict, "Its job has no id yet", hint))?;
    // Not in the job's folder, where it would count as work that a clean-up must spare.
    run_in_tmux(handle, name, &claude(handle, Path::new("/"), command_line::attach_arguments(job)).await?, false).await
}

/// A session of the card's own on the default server. An empty `program` is the person's shell.
pub async fn open_session(handle: &Handle, card: &CardId, role: &str, dir: &str, program: &[&str]) -> Result<Target> {
    handle.step(card, Step::OpenedTerminal, None).await?;
    new_session(&tmux::session_name(card, role), dir, program, false).await
}

async fn new_session(name: &str, dir: &str, program: &[&str], keeps_failure: bool) -> Result<Target> {
    let new = NewSession { name, dir, program, unset: &command_line::variables_to_drop(), keeps_failure };
    Server::default().new_session(&new).await.map_err(tmux_error)
}

pub async fn run_in_tmux(handle: &Handle, name: &str, launch: &LaunchFile, keeps_failure: bool) -> Result<Target> {
    let (andon, file) = (own_program()?, launch_file(handle, name));
    launch.write(&file)?;
    let program = [&*andon.to_string_lossy(), "exec", &*file.to_string_lossy()].map(str::to_owned);
    let made =
        new_session(name, &launch.dir.to_string_lossy(), &program.each_ref().map(String::as_str), keeps_failure).await;
    made.inspect_err(|_| _ = std::fs::remove_file(&file))
}

pub fn launch_file(handle: &Handle, session: &str) -> PathBuf {
    launches_folder(&handle.places).join(session)
}

pub fn launches_folder(places: &Places) -> PathBuf {
    places.data_dir.join("launches")
}

/// For a command that needs no terminal. Returns what it printed.
pub async fn run_to_end(launch: &LaunchFile) -> Result<String> {
    let mut command = tokio::process::Command::from(launch.command());
    // In a group of its own, or Ctrl-C at andon would reach the daemon that it starts.
    command.env_remove("TMUX").env_remove("TMUX_PANE").process_group(0);
    host::run_with(&mut command, None, RUN_LIMIT).await.map_err(|cause| {
        let message = format!("`claude {}` failed: {cause}", launch.arguments[0]);
        Error::new(ErrorKind::Unavailable, message, "Run `claude` in the project's folder to see what it needs.")
    })
}

/// Claude Code with andon's environment, less what belongs to andon's own terminal or session.
pub async fn claude(handle: &Handle, dir: &Path, arguments: Vec<String>) -> Result<LaunchFile> {
    let program = handle.claude().await?;
    let own = std::env::vars_os().filter(|(name, _)| !TERMINAL_VARIABLES.iter().any(|known| name == known));
    let mut variables: Vec<_> = own.map(|(name, value)| (name, Some(value))).collect();
    variables.push(("PATH".into(), path_for(&program).await));
    // Or a tmux server that has another would put the session out of the board's sight.
    let config_dir = std::env::var_os(CONFIG_DIR_VARIABLE).filter(|dir| !dir.is_empty());
    variables.push((CONFIG_DIR_VARIABLE.into(), config_dir.map(|_| handle.places.claude_dir.clone().into())));
    variables.extend(command_line::variables_to_drop().into_iter().map(|name| (name.into(), None)));
    Ok(LaunchFile { program: program.into(), arguments, dir: dir.to_owned(), variables })
}

/// A service's PATH that lacks Claude Code also lacks its `node`, and the person's tools.
pub async fn path_for(program: &Path) -> Option<OsString> {
    let (own, folder) = (std::env::var_os("PATH").unwrap_or_default(), program.parent()?);
    if std::env::split_paths(&own).any(|dir| dir == folder) {
        return Some(own);
    }
    let login = locate::login_path().await.unwrap_or_default();
    let all = std::env::split_paths(&login).chain(std::env::split_paths(&own)).chain([folder.to_owned()]);
    std::env::join_paths(all.filter(|dir| dir.is_absolute())).ok()
}

pub fn tmux_error(cause: RunError) -> Error {
    let (missing, install) = Dependency::Tmux.lack();
    match cause {
        RunError::Missing => Error::new(ErrorKind::Unavailable, missing, install),
        cause => {
            let hint = "See whether `tmux new-session` works. andon needs tmux 3.2 or later.";
            Error::new(ErrorKind::Unavailable, format!("tmux failed: {cause}"), hint)
        }
    }
}
