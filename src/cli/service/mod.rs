//! `andon service`: has systemd or launchd run the server. It needs no engine, so it works whatever state that is in.

mod definition;
mod launchd;
mod manager;
mod owned_file;
mod status;
mod systemd;

use std::io::Write;
use std::time::{Duration, Instant};

use self::definition::Definition;
use self::manager::{Kind, Manager};
use self::owned_file::{Authorship, OwnedFile};
use self::status::{State, Status};
use super::output::{self, Format, Outcome};
use crate::api::ServerFile;
use crate::config::{Config, Lock, Places, create_private_dir, user_file};
use crate::error::{Error, ErrorKind, Result};

const START_LIMIT: Duration = Duration::from_secs(60);
const RETRY_SECONDS: u8 = 10;

#[derive(clap::Args)]
pub struct Arguments {
    #[command(subcommand)]
    action: Action,
    /// Print JSON
    #[arg(long, global = true)]
    json: bool,
    /// For trying one system's service on the other
    #[arg(long, global = true, hide = true)]
    manager: Option<Kind>,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Start the service now and at each login. Run it again after an upgrade
    Install {
        /// Print the unit or the agent, and change nothing
        #[arg(long, conflicts_with_all = ["force", "json"])]
        dry_run: bool,
        /// Replace a file that you wrote or edited. It is kept beside the new one
        #[arg(long)]
        force: bool,
    },
    /// Stop the service and remove it. Sessions go on, and the board's data stays
    Uninstall {
        /// Also if you wrote or edited its file, which is then kept under another name
        #[arg(long)]
        force: bool,
    },
    /// Say whether it is installed and running, and where its log is
    Status,
}

pub async fn run(arguments: Arguments) -> Outcome {
    let Arguments { action, json, manager } = arguments;
    let places = Places::from_env()?;
    let manager = manager.unwrap_or_default().manager(&places)?;
    let status = match action {
        Action::Install { dry_run: true, .. } => {
            return Ok(std::io::stdout().write_all(text(&*manager, &places)?.as_bytes())?);
        }
        Action::Install { force, .. } => install(&*manager, &places, force).await?,
        Action::Uninstall { force } => uninstall(&*manager, &places, force).await?,
        Action::Status => Status::find(&*manager, &places).await?,
    };
    Format { json }.print(&status, |out| status.describe(out))
}

/// The lock, once no other server has it. A service that gave up here would leave no board when that one ends.
pub async fn wait_for_turn(places: &Places) -> Result<Lock> {
    let mut announced = None;
    loop {
        if let Some(lock) = places.try_lock()? {
            return Ok(lock);
        }
        if let Some(server) = ServerFile::read(places).filter(|server| announced != Some(server.pid)) {
            let news = format!("andon is already running as process {}", server.pid);
            output::note(&news, "The service takes over when that one ends.");
            announced = Some(server.pid);
        }
        tokio::time::sleep(Duration::from_millis(500)).await;
    }
}

async fn install(manager: &dyn Manager, places: &Places, force: bool) -> Result<Status> {
    // Now, rather than as a service that fails in its log.
    Config::load(&places.config_file)?;
    create_private_dir(&places.data_dir)?;
    write(manager, places, &OwnedFile::find(manager.file(), manager.look().await?.file)?, force)?;
    manager.start().await?;
    let left_out = definition::secrets_left_out();
    if !left_out.is_empty() {
        output::warn(
            &format!("The service, and the sessions that it starts, do not get {}", left_out.join(", ")),
            "They may hold secrets. Claude Code takes them from `env` in its settings.json, and gh from `gh auth login`.",
        );
    }
    let started = Instant::now();
    loop {
        let status = Status::find(manager, places).await?;
        match status.state {
            State::Running | State::Waiting => return Ok(status),
            State::Starting if started.elapsed() < START_LIMIT => tokio::time::sleep(Duration::from_millis(100)).await,
            _ => {
                let hint = format!("`{}` shows why. It is tried again every {RETRY_SECONDS} seconds.", status.log);
                return Err(Error::new(ErrorKind::Unavailable, "The service is installed, but has not started", hint));
            }
        }
    }
}

async fn uninstall(manager: &dyn Manager, places: &Places, force: bool) -> Result<Status> {
    let standing = manager.look().await?;
    let file = OwnedFile::find(manager.file(), standing.file)?;
    if !file.is_in_our_place {
        let message = format!("{} is not andon's to remove", file.path.display());
        return Err(Error::new(
            ErrorKind::Conflict,
            message,
            "`systemctl --user disable --now andon` switches it off.",
        ));
    }
    if file.authorship.is_some() || standing.pid.is_some() {
        if file.authorship != Some(Authorship::Andon) {
            // Stopped by the rules of any other file, the service might take the sessions with it.
            write(manager, places, &file, force)?;
        }
        manager.stop().await?;
        file.remove()?;
        manager.reload().await?;
    }
    Status::find(manager, places).await
}

fn text(manager: &dyn Manager, places: &Places) -> Result<String> {
    Ok(owned_file::sealed(&manager.render(&Definition::here(places)?)))
}

fn write(manager: &dyn Manager, places: &Places, present: &OwnedFile, force: bool) -> Result<()> {
    let text = text(manager, places)?;
    if let Some(author) = present.authorship.filter(|author| *author != Authorship::Andon) {
        if !force {
            let why = if author == Authorship::Edited { "it has been edited" } else { "andon did not write it" };
            let message = format!("{} was left alone, because {why}", present.path.display());
            let hint = "With --force it is kept under another name. `andon service install --dry-run` prints andon's.";
            return Err(Error::new(ErrorKind::Conflict, message, hint));
        }
        // One in another folder is only overshadowed.
        if present.is_in_our_place {
            output::note(&format!("Your file is now {}", present.set_aside()?.display()), "Nothing reads it there.");
        }
    }
    user_file::replace(manager.file(), &text)
}
