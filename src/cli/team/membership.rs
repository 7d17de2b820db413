//! `andon join`, `andon share` and `andon leave`.

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use super::parse_share;
use crate::api::Client;
use crate::api::wire::team::{HubStatus, Joining, SharingChange};
use crate::board::team::{Grant, Share, Sharing};
use crate::cli::output::{self, AMBER, BOLD, DIM, Format, Outcome, clean, fit};
use crate::cli::{Launcher, background, connect};
use crate::config::{Places, project_path, user_file};
use crate::error::{Error, ErrorKind, Result};

/// A long history goes on being sent after this.
const SYNC_WAIT: Duration = Duration::from_secs(10);

#[derive(clap::Args)]
pub struct Join {
    /// An invitation, from `andon hub invite` or the hub's settings
    url: String,
    /// This machine's name on the hub. Without it, the host's
    #[arg(long, value_name = "MACHINE")]
    name: Option<String>,
    /// Your name on the hub, if you are new there. Without it, your login's
    #[arg(long = "as", value_name = "PERSON")]
    person: Option<String>,
    /// Trust only this authority, in PEM, for the hub's certificate
    #[arg(long, value_name = "FILE")]
    ca_cert: Option<PathBuf>,
    #[command(flatten)]
    grants: Grants,
    #[command(flatten)]
    format: Format,
}

#[derive(clap::Args)]
struct Grants {
    /// status: titles, columns, reasons, branches, pull requests and totals. content: also conversations, diffs and search
    #[arg(long, value_parser = parse_share)]
    share: Option<Share>,
    /// Let you and the admins answer asks, send prompts and start cards from the hub, which then gets each open ask in full
    #[arg(long)]
    control: bool,
    /// With control: also its terminals
    #[arg(long)]
    terminals: bool,
    /// With control: let this member control it too, or everyone
    #[arg(long, value_name = "PERSON", value_delimiter = ',')]
    allow: Vec<String>,
    /// Leave out the cards in this folder
    #[arg(long, value_name = "DIR")]
    exclude: Vec<String>,
}

#[derive(clap::Args)]
pub struct Change {
    #[command(flatten)]
    grants: Grants,
    /// Take control back, with the terminals
    #[arg(long, conflicts_with_all = ["control", "terminals", "allow"])]
    no_control: bool,
    /// Take the terminals back
    #[arg(long, conflicts_with = "terminals")]
    no_terminals: bool,
    /// Undo an --allow
    #[arg(long, value_name = "PERSON", value_delimiter = ',')]
    disallow: Vec<String>,
    /// Undo an --exclude
    #[arg(long, value_name = "DIR")]
    include: Vec<String>,
    /// List the cards as the hub gets them
    #[arg(long)]
    cards: bool,
    #[command(flatten)]
    format: Format,
}

#[derive(clap::Args)]
pub struct Leave {
    /// Leave even if the hub cannot be told. It then keeps what it has, until the machine is removed there
    #[arg(long)]
    force: bool,
    #[command(flatten)]
    format: Format,
}

fn folder(written: &str) -> String {
    project_path(written, Path::new(".")).display().to_string()
}

impl From<Grants> for SharingChange {
    fn from(Grants { share, control, terminals, allow, exclude }: Grants) -> Self {
        Self {
            share,
            control: control.then_some(true),
            terminals: terminals.then_some(true),
            allow: Some(allow).filter(|names| !names.is_empty()),
            exclude: (!exclude.is_empty()).then(|| exclude.iter().map(|written| folder(written)).collect()),
        }
    }
}

pub async fn join(Join { url, name, person, ca_cert, grants, format }: Join, launcher: &dyn Launcher) -> Outcome {
    let read = |path: PathBuf| {
        let missing =
            || Error::new(ErrorKind::NotFound, format!("{} does not exist", path.display()), "Check the path.");
        let text = user_file::read(Path::new(&folder(&path.to_string_lossy())))?.ok_or_else(missing)?;
        Result::Ok(
            text.trim_start_matches(user_file::BYTE_ORDER_MARK).lines().flat_map(|line| [line.trim(), "\n"]).collect(),
        )
    };
    let joining = Joining { url, name, person, ca_cert: ca_cert.map(read).transpose()?, sharing: grants.into() };
    let mut sign_in_url = None;
    connect::with_client(launcher, Vec::new(), async |client| {
        sign_in_url = client.join_hub(&joining).await?.sign_in_url;
        Ok(())
    })
    .await?;
    let status = HubStatus { sign_in_url, ..once_sent().await? };
    format.print(&status, |out| show(out, &status))
}

async fn once_sent() -> Result<HubStatus> {
    let client = Client::remote(background::server(&Places::from_env()?, "to hold the link to the hub").await?)?;
    let started = Instant::now();
    loop {
        let status = client.hub().await?;
        if status.hub.as_ref().is_none_or(|hub| hub.is_current || hub.problem.is_some())
            || started.elapsed() > SYNC_WAIT
        {
            return Ok(status);
        }
        tokio::time::sleep(Duration::from_millis(20)).await;
    }
}

/// `None` if it stays as it is.
fn amended(
    now: &[String],
    added: Option<Vec<String>>,
    removed: Vec<String>,
    what: &str,
) -> Result<Option<Vec<String>>> {
    if let Some(unknown) = removed.iter().find(|one| !now.contains(one)) {
        let message = format!("“{}” is not among {what}", clean(unknown));
        return Err(Error::new(ErrorKind::NotFound, message, "`andon share` lists them."));
    }
    let changes = added.is_some() || !removed.is_empty();
    let all = now.iter().cloned().chain(added.into_iter().flatten()).filter(|one| !removed.contains(one));
    Ok(changes.then(|| all.collect()))
}

pub async fn share(arguments: Change, launcher: &dyn Launcher) -> Outcome {
    let Change { grants, no_control, no_terminals, disallow, include, cards, format } = arguments;
    let (mut change, mut unchanged) = (SharingChange::from(grants), None);
    connect::with_client(launcher, Vec::new(), async |client| {
        let status = client.hub().await?;
        if let Some(hub) = &status.hub {
            let disallow = disallow.iter().map(|name| name.trim().to_lowercase()).collect();
            change.allow = amended(&hub.sharing.allow, change.allow.take(), disallow, "those who are allowed")?;
            let include = include.iter().map(|written| folder(written)).collect();
            change.exclude = amended(&hub.exclude, change.exclude.take(), include, "the folders that are left out")?;
        }
        change.control = change.control.or(no_control.then_some(false));
        change.terminals = change.terminals.or(no_terminals.then_some(false));
        match change == SharingChange::default() {
            true => unchanged = Some(status),
            false => _ = client.change_sharing(&change).await?,
        }
        if !cards {
            return Ok(());
        }
        let cards = client.shared_cards().await?;
        format.print(&cards, |out| {
            let line = |card: &crate::api::wire::Card| {
                format!("{} {}", fit(&output::standing(card.column, card.reason), 22), clean(&card.title))
            };
            cards.iter().try_for_each(|card| writeln!(out, "{}", line(card)))
        })
    })
    .await?;
    // The hub learns of a withdrawal only over the link.
    let status = match unchanged {
        Some(status) => status,
        None => once_sent().await?,
    };
    if cards { Ok(()) } else { format.print(&status, |out| show(out, &status)) }
}

pub async fn leave(Leave { force, format }: Leave, launcher: &dyn Launcher) -> Outcome {
    connect::with_client(launcher, Vec::new(), async |client| {
        format.print(&client.leave_hub(force).await?, |out| writeln!(out, "This machine has left its hub."))
    })
    .await
}

pub fn in_words(sharing: &Sharing) -> String {
    let level = if sharing.has(Grant::Content) { "content" } else { "status" };
    let more = [(Grant::Control, "control"), (Grant::Terminals, "terminals")]
        .into_iter()
        .filter(|(grant, _)| sharing.has(*grant));
    std::iter::once(level).chain(more.map(|(_, word)| word)).collect::<Vec<_>>().join(", ")
}

fn show(out: &mut dyn Write, status: &HubStatus) -> io::Result<()> {
    let Some(hub) = &status.hub else {
        return writeln!(out, "This machine has joined no hub. `andon join URL` joins one.");
    };
    let (sharing, owner) = (&hub.sharing, hub.owner.as_deref().unwrap_or_default());
    writeln!(
        out,
        "This is {BOLD}{}{BOLD:#}, a machine of {}, on {}",
        clean(&hub.machine),
        clean(owner),
        clean(&hub.url)
    )?;
    let seen = match (sharing.has(Grant::Content), sharing.control) {
        (true, _) => "cards in full, with conversations, diffs and search",
        (false, true) => "the status of cards, and each open ask in full",
        (false, false) => "the status of cards, and no prompt, command or reply",
    };
    let allowed = ["you", "the admins"]
        .into_iter()
        .chain(sharing.allow.iter().map(String::as_str))
        .collect::<Vec<_>>()
        .join(", ");
    let link = match &hub.problem {
        Some(problem) => format!("{AMBER}{}. {}{AMBER:#}", clean(&problem.message), clean(&problem.hint)),
        None if hub.is_current => "up to date".to_owned(),
        None => "not up to date yet. This machine's server holds it".to_owned(),
    };
    for (name, value) in [
        ("The team sees", seen.to_owned()),
        ("Control", if sharing.control { clean(&allowed) } else { "nobody".to_owned() }),
        ("Terminals", if sharing.has(Grant::Terminals) { "the same people" } else { "nobody" }.to_owned()),
        (
            "Left out",
            clean(&hub.exclude.iter().map(String::as_str).chain(["hidden projects"]).collect::<Vec<_>>().join(", ")),
        ),
        ("Link", link),
    ] {
        writeln!(out, "  {DIM}{name:14}{DIM:#}{value}")?;
    }
    status
        .sign_in_url
        .iter()
        .try_for_each(|url| writeln!(out, "Open this within a day to set your password:\n  {}", clean(url)))
}
