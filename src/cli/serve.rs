//! `andon` and `andon serve`.

use std::io::Write;
use std::path::PathBuf;
use std::time::Duration;

use tokio::signal::unix::{SignalKind, signal};

use super::connect::{self, Writer};
use super::output::{self, BOLD, DIM, Outcome};
use super::{Launcher, Sources, background};
use crate::api::EngineOptions;
use crate::api::{Client, Server, ServerFile};
use crate::config::{Config, Listen, Places, PublicUrl, Reach};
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
    #[command(flatten)]
    reach: ReachFlags,
    /// For a supervisor: print no token, open no browser, and wait for any other server to end
    #[arg(long)]
    service: bool,
    /// End the server that is running. Sessions go on
    #[arg(long, exclusive = true)]
    stop: bool,
    /// Leave the terminal's session, as a server that a client has started must
    #[arg(long, hide = true)]
    detached: bool,
}

#[derive(clap::Args)]
pub struct ReachFlags {
    /// Also listen on this IP address, such as 0.0.0.0 or 192.168.1.20:8443. It needs TLS or --public-url
    #[arg(long, value_name = "ADDRESS")]
    listen: Option<Listen>,
    /// The https address under which other devices reach the board
    #[arg(long, value_name = "URL")]
    public_url: Option<PublicUrl>,
    /// Serve TLS with this PEM certificate chain
    #[arg(long, value_name = "FILE")]
    tls_cert: Option<PathBuf>,
    /// The certificate's private key, in PEM
    #[arg(long, value_name = "FILE")]
    tls_key: Option<PathBuf>,
}

impl From<ReachFlags> for Reach {
    fn from(ReachFlags { listen, public_url, tls_cert, tls_key }: ReachFlags) -> Self {
        Self { listen, public_url, tls_cert, tls_key }
    }
}

#[derive(clap::Args)]
pub struct Listening {
    /// The port on 127.0.0.1. 0 picks a free one
    #[arg(long)]
    pub port: Option<u16>,
    /// Do not open the browser
    #[arg(long)]
    pub no_open: bool,
    #[arg(skip)]
    service: bool,
}

pub async fn run(arguments: Arguments, launcher: &dyn Launcher) -> Outcome {
    let Arguments { mut listening, sources: Sources { sources }, reach, service, stop, detached } = arguments;
    if stop {
        return background::stop().await;
    }
    listening.service = service;
    if detached {
        rustix::process::setsid().map_err(std::io::Error::from)?;
    }
    let reach = Reach::from(reach);
    let places = Places::from_env()?;
    let writer = match service {
        true => Writer::ThisProcess(super::service::wait_for_turn(&places).await?),
        false => connect::find_writer(&places).await?,
    };
    match writer {
        Writer::ThisProcess(lock) => {
            let config = Config::load(&places.config_file)?;
            listening.port = listening.port.or(config.port);
            super::kept::announce_once(&places, &config);
            serve(
                EngineOptions { places, sources, lock: Some(lock), watches: true, serves: true, demo: false },
                listening,
                reach.or(config.reach),
                launcher,
            )
            .await
        }
        Writer::Server(server) => {
            if reach != Reach::default() {
                let message = format!("andon is already running as process {}, and listens as it did", server.pid);
                return Err(Error::new(ErrorKind::Conflict, message, "End it first, with `andon serve --stop`.").into());
            }
            let running = Client::remote(server.clone())?.status().await?.sources;
            if let Some(source) = connect::unserved(&sources, &running) {
                let message =
                    format!("andon is already running as process {}, without the source {}", server.pid, source.name);
                let hint = format!(
                    "Add it under [[sources]] in {}, which that server follows, or run `andon serve --stop` first.",
                    places.config_file.display()
                );
                return Err(Error::new(ErrorKind::Conflict, message, hint).into());
            }
            announce("andon is already running", &server)?;
            if !listening.no_open {
                open_browser(&signed_in_link(&server, "/").await?, launcher);
            }
            Ok(())
        }
    }
}

/// Returns when the process is told to stop.
pub async fn serve(launch: EngineOptions, listening: Listening, reach: Reach, launcher: &dyn Launcher) -> Outcome {
    let stopped = told_to_stop()?;
    let places = launch.places.clone();
    let backend = launcher.launch(launch).await?;
    let serving = async {
        let client = Client::in_memory(backend.clone());
        _ = tokio::time::timeout(HEAD_START, connect::wait_for_scan(&client)).await;
        let server = Server::start(backend.clone(), &places, listening.port, reach).await?;
        // Nobody may be reading the output, which is no reason to stop.
        if listening.service {
            _ = writeln!(std::io::stdout(), "andon is running at {}", server.file.url);
        } else {
            _ = announce("andon is running", &server.file);
        }
        if !listening.no_open && !listening.service {
            open_browser(&server.sign_in_link(), launcher);
        }
        let status = connect::wait_for_scan(&client).await?;
        connect::report_trouble(&status);
        if status.offer_hooks {
            _ = writeln!(anstream::stderr(), "{DIM}{HOOKS_OFFER}{DIM:#}");
        }
        std::future::pending().await
    };
    let outcome = tokio::select! {
        outcome = serving => outcome,
        () = stopped => Ok(()),
    };
    backend.stop().await;
    outcome
}

/// From this call on, a signal no longer ends the process by itself.
pub fn told_to_stop() -> std::io::Result<impl Future<Output = ()>> {
    let (mut interrupt, mut terminate) = (signal(SignalKind::interrupt())?, signal(SignalKind::terminate())?);
    Ok(async move {
        tokio::select! {
            _ = interrupt.recv() => {}
            _ = terminate.recv() => {}
        }
    })
}

/// A link to one of the board's pages for a browser's command line, where the token itself must not show.
pub async fn signed_in_link(server: &ServerFile, page: &str) -> Result<String, Error> {
    match Client::remote(server.clone())?.sign_in_link().await {
        // A session may show the board, but only to a browser that is signed in already.
        Err(refusal) if refusal.kind == ErrorKind::Forbidden => {
            Ok(format!("{}{}", server.url, page.trim_end_matches('/')))
        }
        link => Ok(link?.url.replacen("/?", &format!("{page}?"), 1)),
    }
}

fn announce(news: &str, server: &ServerFile) -> Outcome {
    let mut out = output::stdout();
    writeln!(
        out,
        "{news} at {BOLD}{}{BOLD:#}\n{DIM}Keep the link to yourself: it holds the token.{DIM:#}",
        server.link()
    )?;
    if let Some(address) = &server.public_url {
        writeln!(out, "Paired devices reach it at {address}. `andon pair` adds one.")?;
    }
    Ok(out.flush()?)
}

fn open_browser(link: &str, launcher: &dyn Launcher) {
    if !launcher.open_browser(link) {
        output::warn("No browser could be opened", "Open the link above yourself.");
    }
}
