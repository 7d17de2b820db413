//! `andon hooks`.

use std::io::{self, Write};

use indicatif::DecimalBytes;

use crate::api::wire::setup::{Hooks, HooksState};
use crate::board::text::printable;
use crate::cli::doctor::finding;
use crate::cli::output::{DIM, Format, Outcome, age, clean};
use crate::cli::{Launcher, connect};
use crate::config::{Config, Places};
use crate::error::{Error, ErrorKind};

#[derive(clap::Subcommand)]
pub enum Command {
    /// Add andon's hooks to Claude Code's settings.json, after making a backup
    Install {
        /// Show the change, and do not make it
        #[arg(long)]
        dry_run: bool,
        #[command(flatten)]
        format: Format,
    },
    /// Take them out again, and leave all else in the file as it is
    Uninstall(Format),
    /// Say whether they are installed, and when the last event came
    Status(Format),
}

pub async fn run(command: Command, launcher: &dyn Launcher) -> Outcome {
    let places = Places::from_env()?;
    if let Command::Uninstall(format) = &command
        && Config::load(&places.config_file).is_err()
    {
        let hooks = launcher.uninstall_hooks(&places)?;
        return format.print(&hooks, |out| uninstalled(out, &hooks));
    }
    connect::with_client(launcher, Vec::new(), async |client| match command {
        Command::Status(format) => {
            let hooks = client.hooks().await?;
            format.print(&hooks, |out| describe(out, &hooks))
        }
        Command::Install { dry_run: true, format } => {
            let hooks = client.hooks().await?;
            if let Some(problem) = hooks.problem.clone().filter(|_| hooks.state == HooksState::Unreadable) {
                return Err(Error::new(ErrorKind::Invalid, problem.message, problem.hint).into());
            }
            let preview = if hooks.preview.is_empty() { "Nothing would change.\n" } else { &hooks.preview };
            format.print(&hooks, |out| write!(out, "{}", printable(preview)))
        }
        Command::Install { format, .. } => {
            let hooks = client.install_hooks().await?;
            format.print(&hooks, |out| installed(out, &hooks))
        }
        Command::Uninstall(format) => {
            let hooks = client.uninstall_hooks().await?;
            format.print(&hooks, |out| uninstalled(out, &hooks))
        }
    })
    .await
}

fn installed(out: &mut dyn Write, hooks: &Hooks) -> io::Result<()> {
    let (count, file) = (hooks.events.len(), clean(&hooks.file));
    if hooks.changed.is_empty() {
        writeln!(out, "The hooks are already in {file}")?;
    } else {
        writeln!(out, "Added {count} hooks to {file}. Each runs:\n  {}", clean(&hooks.command))?;
        if let Some(backup) = &hooks.backup {
            writeln!(out, "The file as it was is in {}", clean(backup))?;
        }
        writeln!(out, "{DIM}Running sessions pick them up by themselves. `andon hooks uninstall` undoes this.{DIM:#}")?;
    }
    problem(out, hooks)
}

fn uninstalled(out: &mut dyn Write, hooks: &Hooks) -> io::Result<()> {
    let news = if hooks.changed.is_empty() { "There are no hooks of andon's in" } else { "Removed andon's hooks from" };
    writeln!(out, "{news} {}", clean(&hooks.file))
}

pub fn describe(out: &mut dyn Write, hooks: &Hooks) -> io::Result<()> {
    let (count, file) = (hooks.events.len(), &hooks.file);
    let text = match hooks.state {
        HooksState::Installed => format!("Installed for {count} events in {file}"),
        HooksState::Absent => format!("Not installed in {file}. `andon hooks install` adds them."),
        HooksState::Outdated => format!("Out of date in {file}. `andon hooks install` updates them."),
        HooksState::Unreadable => return problem(out, hooks),
    };
    finding(out, hooks.state == HooksState::Installed, &text)?;
    problem(out, hooks)?;
    let size = DecimalBytes(hooks.spool_bytes);
    match hooks.last_event_at {
        Some(at) => finding(out, true, &format!("Last event: {} ago. Spool: {size} in {}", age(at), hooks.spool)),
        None if hooks.state == HooksState::Absent => Ok(()),
        None => finding(out, true, "No event has come yet"),
    }
}

fn problem(out: &mut dyn Write, hooks: &Hooks) -> io::Result<()> {
    hooks.problem.iter().try_for_each(|problem| finding(out, false, &format!("{}. {}", problem.message, problem.hint)))
}
