//! Starts a server for a command that needs one, and ends it. An engine in a long-lived client's own process would lock
//! every other command out.

use std::fmt::Display;
use std::fs::OpenOptions;
use std::io::Write;
use std::os::unix::fs::OpenOptionsExt;
use std::process::Stdio;
use std::time::{Duration, Instant};

use rustix::process::{Pid, Signal, kill_process};
use tokio::process::Command;

use super::connect::{self, Writer};
use super::output::{self, Outcome};
use crate::api::{LiveBoard, ServerFile};
use crate::config::{Lock, Places, own_program};
use crate::error::{Error, ErrorKind, Result};

const START_LIMIT: Duration = Duration::from_secs(120);
const STOP_LIMIT: Duration = Duration::from_secs(30);
const INTERVAL: Duration = Duration::from_millis(10);

/// Starts a server if none runs, and says so.
pub async fn live_board() -> Result<LiveBoard> {
    let places = Places::from_env()?;
    LiveBoard::open(&places, server(&places, "to follow the board").await?).await
}

/// The running server, or a new one. `purpose` says why it was started, and begins with "to".
pub async fn server(places: &Places, purpose: &str) -> Result<ServerFile> {
    match connect::find_writer(places).await? {
        Writer::Server(server) => Ok(server),
        Writer::ThisProcess(lock) => start(places, lock, purpose).await,
    }
}

async fn start(places: &Places, lock: Lock, purpose: &str) -> Result<ServerFile> {
    let path = places.data_dir.join("server.log");
    // For appending, since two clients may each start a server at the same moment.
    let log = OpenOptions::new().append(true).create(true).mode(0o600).open(&path);
    let log = log.and_then(|log| log.set_len(0).map(|()| log)).map_err(|cause| Error::file("write", &path, cause))?;
    drop(lock);
    let failure = |cause: &dyn Display| {
        let message = format!("No server could be started: {cause}");
        Error::new(ErrorKind::Unavailable, message, "Run `andon serve` to see what it needs.")
    };
    let mut serve = Command::new(own_program()?);
    // In this folder it would keep a worktree from being cleaned up, so the paths that it gets are absolute.
    serve.args(["serve", "--no-open", "--detached"]).current_dir("/");
    serve.envs(places.chosen_home.as_ref().map(|home| ("ANDON_HOME", home)));
    let has_chosen_dir = std::env::var_os("CLAUDE_CONFIG_DIR").is_some_and(|dir| !dir.is_empty());
    serve.envs(has_chosen_dir.then_some(("CLAUDE_CONFIG_DIR", &places.claude_dir)));
    serve.stdin(Stdio::null()).stdout(Stdio::null()).stderr(log);
    let mut child = serve.spawn().map_err(|cause| failure(&cause))?;
    let started = Instant::now();
    while started.elapsed() < START_LIMIT {
        let has_ended = child.try_wait().is_ok_and(|status| status.is_some());
        match ServerFile::read(places) {
            Some(server) if Some(server.pid) == child.id() => {
                let news = format!("Started a server at {} {purpose}", server.url);
                output::note(&news, "It goes on in the background until `andon serve --stop`.");
                return Ok(server);
            }
            // Another client's was quicker, and this one must not take over when that is stopped.
            Some(server) => {
                _ = child.kill().await;
                return Ok(server);
            }
            None if has_ended => {
                let printed = std::fs::read_to_string(&path).unwrap_or_default();
                let cause = printed.lines().rev().find_map(|line| line.strip_prefix("error: "));
                return Err(failure(&cause.unwrap_or("it ended")));
            }
            None => tokio::time::sleep(INTERVAL).await,
        }
    }
    Err(failure(&"it did not listen within two minutes"))
}

/// `andon serve --stop`. It returns once another server could start.
pub async fn stop() -> Outcome {
    let places = Places::from_env()?;
    // One that does not answer is stopped too, and one that is starting is waited for.
    let server = match ServerFile::of_running(&places) {
        Some(server) => server,
        None => match connect::find_writer(&places).await? {
            Writer::Server(server) => server,
            Writer::ThisProcess(_) => return say("No server is running."),
        },
    };
    let failure = |cause: &dyn Display| {
        let message = format!("The server at {} could not be stopped: {cause}", server.url);
        Error::new(ErrorKind::Unavailable, message, format!("Its process is {}.", server.pid))
    };
    let pid = server.pid.try_into().ok().and_then(Pid::from_raw).ok_or_else(|| failure(&"no such process"))?;
    // One that was suspended with Ctrl+Z must run in order to end.
    kill_process(pid, Signal::TERM).map_err(|cause| failure(&cause))?;
    _ = kill_process(pid, Signal::CONT);
    let told = Instant::now();
    while places.try_lock()?.is_none() && ServerFile::read(&places).is_none_or(|file| file.pid == server.pid) {
        if told.elapsed() > STOP_LIMIT {
            return Err(failure(&"it has not ended within 30 seconds").into());
        }
        tokio::time::sleep(INTERVAL).await;
    }
    say(&format!("Stopped the server at {}.", server.url))
}

fn say(news: &str) -> Outcome {
    Ok(writeln!(std::io::stdout(), "{news}")?)
}
