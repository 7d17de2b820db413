//! How the service stands: the manager's word, held against the server that really answers.

use std::io::{self, Write};
use std::time::Duration;

use serde::Serialize;

use super::RETRY_SECONDS;
use super::manager::{Kind, Manager};
use super::owned_file::{Authorship, OwnedFile};
use crate::api::wire::Warning;
use crate::api::{Client, ServerFile};
use crate::cli::doctor::finding;
use crate::config::Places;
use crate::error::Result;

const PROBE_LIMIT: Duration = Duration::from_secs(10);

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum State {
    Absent,
    Stopped,
    Starting,
    /// For another server to end.
    Waiting,
    Running,
    Failed,
}

#[derive(Serialize)]
pub struct Status {
    manager: Kind,
    pub state: State,
    file: String,
    written_by: Option<Authorship>,
    starts_at_login: bool,
    pid: Option<u32>,
    /// Of the server that runs, whoever started it. It holds no token.
    url: Option<String>,
    pub log: String,
    warnings: Vec<Warning>,
}

impl Status {
    pub async fn find(manager: &dyn Manager, places: &Places) -> Result<Self> {
        let standing = manager.look().await?;
        let (file, server) = (OwnedFile::find(manager.file(), standing.file)?, answering_server(places).await);
        let state = match (standing.pid, &server) {
            (Some(pid), Some((server, _))) if server.pid == pid => State::Running,
            (Some(_), Some(_)) => State::Waiting,
            (Some(_), None) => State::Starting,
            (None, _) if file.authorship.is_none() => State::Absent,
            (None, _) if standing.has_failed => State::Failed,
            (None, _) if standing.is_starting => State::Starting,
            (None, _) => State::Stopped,
        };
        let own_version = env!("CARGO_PKG_VERSION");
        let about_server = server.as_ref().and_then(|(server, version)| match state {
            State::Waiting => Some(Warning {
                message: format!("Another server was there first, as process {}", server.pid),
                hint: "`andon serve --stop` ends it, and no session with it.".to_owned(),
            }),
            State::Running if version != own_version => Some(Warning {
                message: format!("It runs andon {version}, and this is {own_version}"),
                hint: "`andon service install` restarts it, and the sessions go on.".to_owned(),
            }),
            _ => None,
        });
        Ok(Self {
            manager: manager.kind(),
            file: file.path.display().to_string(),
            written_by: file.authorship,
            starts_at_login: standing.starts_at_login,
            pid: standing.pid,
            url: server.map(|(server, _)| server.url),
            log: manager.log(),
            warnings: about_server.into_iter().chain(manager.caveat().filter(|_| state != State::Absent)).collect(),
            state,
        })
    }

    pub fn describe(&self, out: &mut dyn Write) -> io::Result<()> {
        let news = match self.state {
            State::Absent => return writeln!(out, "The service is not installed. `andon service install` sets it up."),
            State::Stopped => "is stopped. `andon service install` starts it".to_owned(),
            State::Starting => "is starting, or has another ANDON_HOME than this shell".to_owned(),
            State::Waiting => "is waiting, and takes over when the other server ends".to_owned(),
            State::Running => format!("is running at {}. `andon` opens its board", self.url.as_deref().unwrap_or("")),
            State::Failed => format!("has failed, and is tried again every {RETRY_SECONDS} seconds"),
        };
        writeln!(out, "The service {news}.")?;
        let starts = if self.starts_at_login { "It starts at login" } else { "It does not start at login" };
        finding(out, self.starts_at_login, starts)?;
        let author = match self.written_by {
            Some(Authorship::Edited) => ", which has been edited",
            Some(Authorship::Other) => ", which andon did not write",
            _ => "",
        };
        finding(out, true, &format!("File: {}{author}", self.file))?;
        finding(out, true, &format!("Log: {}", self.log))?;
        self.warnings.iter().try_for_each(|it| finding(out, false, &format!("{}. {}", it.message, it.hint)))
    }
}

/// With its version.
async fn answering_server(places: &Places) -> Option<(ServerFile, String)> {
    let server = ServerFile::of_running(places)?;
    let status = tokio::time::timeout(PROBE_LIMIT, Client::remote(server.clone()).ok()?.status()).await.ok()?.ok()?;
    Some((server, status.version))
}
