//! `andon` and `andon serve`.

use std::io::Write;
use std::time::Duration;

use tokio::signal::unix::{SignalKind, signal};

use super::connect::{self, Writer};
use super::output::{self, BOLD, DIM, Outcome};
use super::{Launch, Launcher, Sources};
use crate::api::{Client, Server, ServerFile};
use crate::config::{Config, Places};
use crate::error::{Error, ErrorKind};

/// Most scans end within this, and then the first request already gets the whole board.
const HEAD_START: Duration = Duration::from_millis(250);

const HOOKS_OFFER: &str = "With hooks, a card says at once what Claude runs and why it waits. \
    `andon hooks install --dry-run` shows the change.";

#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    listening: Listening,
    #[command(flatten)]
    sources: Sources,
}

#[derive(clap::Args)]
pub struct Listening {
    /// The port on 127.0.0.1. 0 picks a free one
    #[arg(long)]
    pub port: Option<u16>,
    /// Do not open the browser
    #[arg(long)]
    pub no_open: bool,
}

pub async fn run(arguments: Arguments, launcher: &dyn Launcher) -> Outcome {
    let Arguments { mut listening, sources: Sources { sources } } = arguments;
    let places = Places::from_env()?;
    match connect::find_writer(&places).await? {
        Writer::ThisProcess(lock) => {
            listening.port = listening.port.or(Config::load(&places.config_file)?.port);
            serve(
                Launch { places, sources, lock: Some(lock), watches: true, serves: true, demo: false },
                listening,
                launcher,
            )
            .await
        }
        Writer::Server(server) => {
            let running = Client::remote(server.clone())?.status().await?.sources;
            let unread = sources
                .iter()
                .find(|source| !running.iter().any(|read| read.name == source.name && source.dir == *read.dir));
            if let Some(source) = unread {
                let message =
                    format!("andon is already running as process {}, without the source {}", server.pid, source.name);
                let hint = format!(
                    "Add it under [[sources]] in {}, which that server follows, or stop that server first.",
                    places.config_file.display()
                );
                return Err(Error::new(ErrorKind::Conflict, message, hint).into());
            }
            announce("andon is already running", &server, &listening).await
        }
    }
}

/// Returns when the process is told to stop.
pub async fn serve(launch: Launch, listening: Listening, launcher: &dyn Launcher) -> Outcome {
    let mut signals =
        [SignalKind::interrupt(), SignalKind::terminate()].into_iter().map(signal).collect::<Result<Vec<_>, _>>()?;
    let places = launch.places.clone();
    let backend = launcher.launch(launch).await?;
    let serving = async {
        let client = Client::in_memory(backend.clone());
        _ = tokio::time::timeout(HEAD_START, connect::wait_for_scan(&client)).await;
        let server = Server::start(backend.clone(), &places, listening.port).await?;
        // Nobody may be reading the output, which is no reason to stop.
        _ = announce("andon is running", &server.file, &listening).await;
        let status = connect::wait_for_scan(&client).await?;
        connect::report_trouble(&status);
        if status.offer_hooks {
            _ = writeln!(anstream::stderr(), "{DIM}{HOOKS_OFFER}{DIM:#}");
        }
        std::future::pending().await
    };
    let outcome = tokio::select! {
        outcome = serving => outcome,
        _ = futures_util::future::select_all(signals.iter_mut().map(|signal| Box::pin(signal.recv()))) => Ok(()),
    };
    backend.stop().await;
    outcome
}

async fn announce(news: &str, server: &ServerFile, listening: &Listening) -> Outcome {
    let mut out = output::stdout();
    writeln!(
        out,
        "{news} at {BOLD}{}{BOLD:#}\n{DIM}Keep the link to yourself: it holds the token.{DIM:#}",
        server.link()
    )?;
    out.flush()?;
    if !listening.no_open {
        let link = Client::remote(server.clone())?.sign_in_link().await?.url;
        let chosen =
            std::env::var("BROWSER").ok().filter(|program| !program.is_empty() && !program.contains([':', '%']));
        let opened = chosen
            .and_then(|program| open::with_detached(&link, program).ok())
            .or_else(|| open::that_detached(&link).ok());
        if opened.is_none() {
            output::warn("No browser could be opened", "Open the link above yourself.");
        }
    }
    Ok(())
}
