//! `andon remote`.

use std::io::{self, Write};
use std::path::Path;

use clap::Subcommand;
use serde::Serialize;

use super::output::{AMBER, BOLD, DIM, Format, Outcome, clean};
use super::{Launcher, connect};
use crate::api::Client;
use crate::api::wire::remotes::RemoteFinding;
use crate::config::{Remote, SyncProgram, WhenOffline, project_path};
use crate::error::{Error, ErrorKind};

const NONE: &str = "There is no remote. `andon remote add` adds one.";

#[derive(Subcommand)]
pub enum Command {
    /// Add a server, for `andon new --remote NAME`
    Add(Add),
    /// List the servers
    List(Format),
    /// Remove a server. No file is deleted
    Remove {
        name: String,
        #[command(flatten)]
        format: Format,
    },
    /// Try a server, or all of them, and explain what is wrong
    Check {
        name: Option<String>,
        #[command(flatten)]
        format: Format,
    },
}

#[derive(clap::Args)]
pub struct Add {
    name: String,
    /// A host of your ssh config, USER@HOST, or ssh://USER@HOST:PORT
    ssh_target: String,
    /// A project on this machine, or a folder of projects
    #[arg(long, value_name = "DIR")]
    local: String,
    /// Where that folder is on the server. Quote a ~, or your shell expands it
    #[arg(long, value_name = "DIR")]
    remote: String,
    /// The program that syncs the files
    #[arg(long, value_name = "PROGRAM", ignore_case = true, default_value = "unison")]
    sync: SyncProgram,
    /// Whether a command runs here or fails, while the server cannot be reached
    #[arg(long, value_name = "WHAT", ignore_case = true, default_value = "local")]
    offline: WhenOffline,
    /// Do not sync files and folders of this name, which may begin with *
    #[arg(long, value_name = "NAME")]
    ignore: Vec<String>,
    /// Sync this build output all the same, such as dist
    #[arg(long, value_name = "NAME")]
    include: Vec<String>,
    #[command(flatten)]
    format: Format,
}

#[derive(Serialize)]
struct Checked {
    name: String,
    ok: bool,
    findings: Vec<RemoteFinding>,
}

pub async fn run(command: Command, launcher: &dyn Launcher) -> Outcome {
    connect::with_client(launcher, Vec::new(), async |client| match command {
        Command::Add(Add { name, ssh_target: ssh, local, remote, sync, offline, ignore, include, format }) => {
            let local = project_path(&local, Path::new(".")).display().to_string();
            let added = client.add_remote(&Remote { name, ssh, local, remote, sync, offline, ignore, include }).await?;
            format.print(&added, |out| {
                show(out, &added)?;
                writeln!(out, "`andon remote check` tries it, and `andon new --remote NAME` uses it.")
            })
        }
        Command::List(format) => {
            let all = client.remotes().await?;
            format.print(&all, |out| match all.is_empty() {
                true => writeln!(out, "{NONE}"),
                false => all.iter().try_for_each(|remote| show(out, remote)),
            })
        }
        Command::Remove { name, format } => {
            let removed = client.remove_remote(&name).await?;
            format
                .print(&removed, |out| writeln!(out, "Removed {}. Its files stay on the server.", clean(&removed.name)))
        }
        Command::Check { name, format } => check(client, name, &format).await,
    })
    .await
}

fn show(out: &mut dyn Write, remote: &Remote) -> io::Result<()> {
    let [name, local, ssh, there] = [&remote.name, &remote.local, &remote.ssh, &remote.remote].map(|text| clean(text));
    writeln!(out, "{BOLD}{name}{BOLD:#}  {local} {DIM}is{DIM:#} {there} {DIM}on{DIM:#} {ssh}")
}

async fn check(client: &Client, name: Option<String>, format: &Format) -> Outcome {
    let names = match name {
        Some(name) => vec![name],
        None => client.remotes().await?.into_iter().map(|remote| remote.name).collect(),
    };
    let mut all = Vec::new();
    for name in names {
        let findings = client.check_remote(&name).await?;
        all.push(Checked { name, ok: findings.iter().all(|finding| finding.ok), findings });
    }
    format.print(&all, |out| {
        for Checked { name, findings, .. } in &all {
            writeln!(out, "{BOLD}{}{BOLD:#}", clean(name))?;
            for RemoteFinding { message, hint, .. } in findings {
                match hint {
                    Some(hint) => writeln!(out, "  {AMBER}✗ {}{AMBER:#}\n    {}", clean(message), clean(hint))?,
                    None => writeln!(out, "  ✓ {}", clean(message))?,
                }
            }
        }
        if all.is_empty() { writeln!(out, "{NONE}") } else { Ok(()) }
    })?;
    let mut findings = all.iter().flat_map(|checked| &checked.findings);
    match findings.find_map(|finding| Some((&finding.message, finding.hint.as_ref()?))) {
        Some((message, hint)) => Err(Error::new(ErrorKind::Unavailable, message, hint).into()),
        None => Ok(()),
    }
}
