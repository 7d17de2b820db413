//! `andon hub serve`, `invite` and `status`.

use std::io::{self, Write};
use std::sync::Arc;
use std::time::Duration;

use super::membership::in_words;
use super::parse_share;
use crate::api::EngineOptions;
use crate::api::wire::team::{NewInvitation, Purpose, Team};
use crate::api::{Backend, Client, HubOptions, RunningHub, ServerFile};
use crate::board::team::{Role, Share, Sharing};
use crate::cli::output::{self, AMBER, BOLD, DIM, Format, Outcome, age, clean, fit, local_time};
use crate::cli::serve::{ReachFlags, told_to_stop};
use crate::cli::{Launcher, Sources};
use crate::config::{Membership, Places, Source, duration};
use crate::error::{Error, ErrorKind, Result};

#[derive(clap::Subcommand)]
pub enum Command {
    /// Serve the team's board
    Serve(Serve),
    /// Print a link for a new person or a machine, good for one use
    Invite(Invite),
    /// List the people and the machines
    Status(Format),
}

#[derive(clap::Args)]
pub struct Serve {
    /// The port on 127.0.0.1: 2637 unless given. 0 picks a free one
    #[arg(long)]
    port: Option<u16>,
    /// postgres://USER@HOST/NAME, or an SQLite file. ANDON_DATABASE keeps a password off the command line
    #[arg(long, value_name = "URL")]
    database: Option<String>,
    /// How long the audit trail and the history of departed machines are kept, such as 90d, or forever
    #[arg(long, value_name = "TIME", default_value = "365d", value_parser = parse_retention)]
    retention: ::std::option::Option<Duration>,
    #[command(flatten)]
    reach: ReachFlags,
    #[command(flatten)]
    sources: Sources,
    /// What the team sees of each --source: status or content
    #[arg(long, default_value = "status", value_parser = parse_share)]
    share: Share,
}

#[derive(clap::Args)]
pub struct Invite {
    /// viewer, member or admin. member unless given
    #[arg(long, value_parser = |text: &str| Role::named(text).ok_or("the roles are viewer, member and admin"))]
    role: Option<Role>,
    /// Instead, add a machine of this person
    #[arg(long, value_name = "PERSON", conflicts_with_all = ["role", "reset"])]
    machine_of: Option<String>,
    /// Instead, let this person set a new password
    #[arg(long = "reset-password", value_name = "PERSON", conflicts_with = "role")]
    reset: Option<String>,
    /// How long it is good for, up to 30d
    #[arg(long, value_name = "TIME", default_value = "7d", value_parser = parse_time)]
    expires: Duration,
    #[command(flatten)]
    format: Format,
}

fn parse_time(text: &str) -> std::result::Result<Duration, &'static str> {
    duration(text).filter(|time| !time.is_zero()).ok_or("it is a time such as 12h or 90d")
}

fn parse_retention(text: &str) -> std::result::Result<Option<Duration>, &'static str> {
    if text.trim().eq_ignore_ascii_case("forever") { Ok(None) } else { parse_time(text).map(Some) }
}

pub async fn run(command: Command, launcher: &dyn Launcher) -> Outcome {
    match command {
        Command::Serve(arguments) => serve(arguments, launcher).await,
        Command::Invite(Invite { role, machine_of, reset, expires, format }) => {
            let new = NewInvitation { role, reset, machine_of, expires_in_seconds: Some(expires.as_secs()) };
            let link = running_hub()?.invite(&new).await?;
            let uses = match link.invitation.purpose {
                Purpose::Person if link.invitation.role != Role::Viewer => {
                    "Open it in a browser, or give it to `andon join`"
                }
                Purpose::Machine => "Give it to `andon join`",
                _ => "Open it in a browser",
            };
            let until = local_time(link.invitation.expires_at);
            format
                .print(&link, |out| writeln!(out, "{}\n{DIM}{uses}. It is good once, until {until}.{DIM:#}", link.url))
        }
        Command::Status(format) => {
            let team = running_hub()?.team().await?;
            format.print(&team, |out| show(out, &team))
        }
    }
}

/// A killed hub leaves its file, and its port may be a stranger's by now.
fn running_hub() -> Result<Client> {
    let hint =
        "Run this where `andon hub serve` runs, with the same ANDON_HOME. An admin can also use the hub's settings.";
    let file = ServerFile::of_running_hub(&Places::from_env()?);
    Client::remote(file.ok_or_else(|| Error::new(ErrorKind::Unavailable, "No hub is running here", hint))?)
}

async fn serve(arguments: Serve, launcher: &dyn Launcher) -> Outcome {
    let Serve { port, database, retention, reach, sources: Sources { sources }, share } = arguments;
    let (stopped, places) = (told_to_stop()?, Places::from_env()?);
    let database =
        database.or_else(|| std::env::var("ANDON_DATABASE").ok()).filter(|address| !address.trim().is_empty());
    let hub = launcher.start_hub(&places, HubOptions { port, reach: reach.into(), database, retention }).await?;
    let reader = read_sources(&*hub, &places, sources, share, launcher).await;
    if reader.is_ok() {
        // Nobody may be reading the output, which is no reason to stop.
        _ = announce(&*hub).await;
        stopped.await;
    }
    hub.stop().await;
    if let Some(reader) = reader? {
        reader.stop().await;
    }
    Ok(())
}

/// An engine of its own reads them, and dials the hub as any machine does.
async fn read_sources(
    hub: &dyn RunningHub,
    places: &Places,
    sources: Vec<Source>,
    share: Share,
    launcher: &dyn Launcher,
) -> Result<Option<Arc<dyn Backend>>> {
    if sources.is_empty() {
        return Ok(None);
    }
    let places = places.of_hub();
    let taken = || {
        Error::new(
            ErrorKind::Conflict,
            "Another replica here reads folders already",
            "Give --source to one replica only.",
        )
    };
    let lock = Some(places.try_lock()?.ok_or_else(taken)?);
    let reader = launcher
        .launch(EngineOptions { places, sources: sources.clone(), lock, watches: true, serves: true, demo: false })
        .await?;
    for Source { name, .. } in sources {
        let (url, token, sharing) =
            (hub.file().url.clone(), hub.admit_source(&name).await?, Sharing { share, ..Sharing::default() });
        reader.report_source(name.clone(), Membership { url, token, machine: name, sharing, ..Membership::default() });
    }
    Ok(Some(reader))
}

async fn announce(hub: &dyn RunningHub) -> Outcome {
    let (file, invitation) = (hub.file(), hub.first_invitation().await?);
    let mut out = output::stdout();
    writeln!(out, "The hub is running at {BOLD}{}{BOLD:#}", file.public_url.as_ref().unwrap_or(&file.url))?;
    if let Some(link) = invitation {
        writeln!(out, "Open this within an hour to become its first admin:\n  {link}")?;
    }
    writeln!(out, "{DIM}`andon hub invite` adds people and machines.{DIM:#}")?;
    Ok(out.flush()?)
}

fn show(out: &mut dyn Write, team: &Team) -> io::Result<()> {
    writeln!(out, "{BOLD}People{BOLD:#}")?;
    for person in &team.people {
        let note = if person.has_password { "" } else { "no password" };
        writeln!(out, "  {} {} {DIM}{note}{DIM:#}", fit(&person.name, 24), fit(person.role.name(), 8))?;
    }
    writeln!(out, "{BOLD}Machines{BOLD:#}{}", if team.machines.is_empty() { "\n  None has joined." } else { "" })?;
    team.machines.iter().try_for_each(|machine| {
        let state = match machine.offline_since {
            Some(since) => format!("{AMBER}{}{AMBER:#}", fit(&format!("offline for {}", age(since)), 16)),
            None => fit(&format!("{} working", machine.working), 16),
        };
        let (name, owner) = (fit(&machine.name, 24), fit(machine.owner.as_deref().unwrap_or("a folder"), 16));
        writeln!(out, "  {name} {owner} {state} {DIM}{}{DIM:#}", clean(&in_words(&machine.sharing)))
    })
}
