//! `andon doctor`.

use std::io::{self, Write};

use super::output::{AMBER, BOLD, DIM, Format, Outcome, clean};
use super::{Launcher, Sources, connect, setup};
use crate::api::wire::{DoctorReport, SourceReport, SourceState};

#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    sources: Sources,
    #[command(flatten)]
    format: Format,
}

pub async fn run(arguments: Arguments, launcher: &dyn Launcher) -> Outcome {
    let Arguments { sources, format } = arguments;
    connect::with_listing_client(launcher, sources.sources, async |client| {
        let report = client.doctor().await?;
        format.print(&report, |out| describe(out, &report))
    })
    .await
}

pub(super) fn finding(out: &mut dyn Write, fine: bool, text: &str) -> io::Result<()> {
    if fine { writeln!(out, "  ✓ {}", clean(text)) } else { writeln!(out, "  {AMBER}!{AMBER:#} {}", clean(text)) }
}

fn describe(out: &mut dyn Write, report: &DoctorReport) -> io::Result<()> {
    writeln!(out, "{BOLD}andon {}{BOLD:#}", clean(&report.version))?;
    finding(
        out,
        true,
        if report.server { "A server is running" } else { "No server was asked; this command read the files" },
    )?;
    finding(out, true, &format!("Config: {}", report.config))?;
    finding(out, true, &format!("Store: {}. Cards: {}", report.store, report.cards))?;
    for warning in &report.warnings {
        finding(out, false, &format!("{}. {}", warning.message, warning.hint))?;
    }
    for source in &report.sources {
        describe_source(out, source)?;
    }

    writeln!(out, "\n{BOLD}Programs{BOLD:#}")?;
    for program in &report.programs {
        let text = program.version.as_ref().or(program.hint.as_ref()).map_or("", String::as_str);
        finding(out, program.version.is_some(), &format!("{}: {text}", program.name))?;
    }

    writeln!(out, "\n{BOLD}Hooks{BOLD:#}")?;
    setup::hooks::describe(out, &report.hooks)?;

    writeln!(out, "\n{BOLD}Kept history{BOLD:#}")?;
    super::kept::describe(out, &report.history)?;

    writeln!(out, "\n{BOLD}GitHub{BOLD:#}")?;
    super::github::describe_status(out, &report.github)?;

    writeln!(out, "\n{BOLD}Compared with `claude agents --json`{BOLD:#}")?;
    let comparison = &report.comparison;
    match &comparison.skipped {
        Some(why) => writeln!(out, "  {DIM}- Skipped: {}{DIM:#}", clean(why)),
        None if comparison.differences.is_empty() => {
            finding(out, true, &format!("No differences. Sessions listed: {}", comparison.listed))
        }
        None => comparison.differences.iter().try_for_each(|difference| finding(out, false, difference)),
    }
}

fn describe_source(out: &mut dyn Write, source: &SourceReport) -> io::Result<()> {
    writeln!(out, "\n{BOLD}Source {}{BOLD:#} {DIM}{}{DIM:#}", clean(&source.status.name), clean(&source.status.dir))?;
    let SourceReport { transcripts, jobs, session_files, .. } = source;
    match source.status.state {
        SourceState::Missing => return finding(out, false, "It does not exist, or holds none of Claude Code's files"),
        SourceState::Unreachable => {
            return finding(out, false, "It does not answer, so its cards keep their last state");
        }
        _ => finding(out, true, &format!("Transcripts: {transcripts}. Jobs: {jobs}. Session files: {session_files}"))?,
    }
    if let Some(why) = &source.polling {
        finding(out, source.status.mounted, &format!("Polling, because {why}"))?;
    }
    if source.problems.is_empty() {
        finding(out, true, "Nothing damaged or unknown")?;
    }
    for problem in &source.problems {
        let name = if problem.name.is_empty() { String::new() } else { format!(" ({})", problem.name) };
        finding(
            out,
            false,
            &format!("{} × {}{name}, as in {}", problem.count, problem.kind.replace('_', " "), problem.example),
        )?;
    }
    Ok(())
}
