//! Gives a long-lived client its server. An engine in the client's own process would lock every other command out.

use std::fs::OpenOptions;
use std::os::unix::fs::OpenOptionsExt;
use std::process::Stdio;
use std::time::{Duration, Instant};

use tokio::process::Command;

use super::connect::{self, Writer};
use super::output;
use crate::api::{LiveBoard, ServerFile};
use crate::config::Places;
use crate::error::{Error, ErrorKind, Result};

const START_LIMIT: Duration = Duration::from_secs(120);

/// Starts a server if none runs, and says so.
pub async fn live_board() -> Result<LiveBoard> {
    let places = Places::from_env()?;
    let server = match connect::find_writer(&places).await? {
        Writer::Server(server) => server,
        Writer::ThisProcess(lock) => {
            // What a killed server left would pass for the new one's.
            _ = std::fs::remove_file(places.server_file());
            drop(lock);
            let server = start(&places).await?;
            let news = format!("Started a server at {}, which goes on in the background", server.url);
            output::note(&news, &format!("Its process is {}.", server.pid));
            server
        }
    };
    LiveBoard::open(&places, server).await
}

async fn start(places: &Places) -> Result<ServerFile> {
    let path = places.data_dir.join("server.log");
    let log = OpenOptions::new().write(true).create(true).truncate(true).mode(0o600).open(&path);
    let log = log.map_err(|cause| Error::file("write", &path, cause))?;
    let failure = |cause: &dyn std::fmt::Display| {
        let message = format!("No server could be started: {cause}");
        Error::new(ErrorKind::Unavailable, message, "Run `andon serve` to see what it needs.")
    };
    let mut serve = Command::new(std::env::current_exe().map_err(|cause| failure(&cause))?);
    // In this folder it would keep a worktree from being cleaned up, so the paths that it gets are absolute.
    serve.args(["serve", "--no-open", "--detached"]).current_dir("/");
    serve.envs(places.chosen_home.as_ref().map(|home| ("ANDON_HOME", home)));
    serve.envs(std::env::var_os("CLAUDE_CONFIG_DIR").map(|_| ("CLAUDE_CONFIG_DIR", &places.claude_dir)));
    let mut child =
        serve.stdin(Stdio::null()).stdout(Stdio::null()).stderr(log).spawn().map_err(|cause| failure(&cause))?;
    let started = Instant::now();
    while started.elapsed() < START_LIMIT {
        // It ends with success if another client's server was quicker.
        let has_ended = child.try_wait().is_ok_and(|status| status.is_some());
        if let Some(server) = ServerFile::read(places) {
            return Ok(server);
        }
        if has_ended {
            let printed = std::fs::read_to_string(&path).unwrap_or_default();
            return Err(failure(
                &printed.lines().rev().find_map(|line| line.strip_prefix("error: ")).unwrap_or("it ended"),
            ));
        }
        tokio::time::sleep(Duration::from_millis(10)).await;
    }
    Err(failure(&"it did not listen within two minutes"))
}
