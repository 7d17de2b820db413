//! Gathers what `andon doctor` reports.

use std::path::Path;
use std::time::Duration;

use tokio::process::Command;

use super::Engine;
use super::Handle;
use crate::api::wire::{Comparison, DoctorReport, Program, SourceReport};
use crate::board::text::one_line;
use crate::claude::agents;
use crate::config::LOCAL;
use crate::error::Result;
use crate::host::{self, RunError};

const REPORT_LIMIT: Duration = Duration::from_secs(3);

pub async fn examine(handle: &Handle) -> Result<DoctorReport> {
    let (git, tmux, claude) = tokio::join!(
        program("git", "--version", "Without it, worktrees are not listed."),
        program("tmux", "-V", "Without it, terminals are not found."),
        program(agents::PROGRAM, "--version", "The board still reads its files. `andon demo` needs none."),
    );
    let look = |engine: &Engine| {
        let (options, cards) = (&engine.options, engine.state.cards().count());
        (engine.status(), engine.sources.ask_for_reports(), options.places.clone(), options.serves, cards)
    };
    let (status, reports, places, server, cards) = handle.read(look).await?;

    let deadline = tokio::time::Instant::now() + REPORT_LIMIT;
    let mut sources = Vec::new();
    for (status, report) in status.sources.into_iter().zip(reports) {
        let report =
            tokio::time::timeout_at(deadline, report).await.ok().and_then(|report| report.ok()).unwrap_or_default();
        let [transcripts, jobs, session_files] = report.counts;
        sources.push(SourceReport {
            status,
            transcripts,
            jobs,
            session_files,
            polling: report.polling,
            problems: report.problems,
        });
    }
    Ok(DoctorReport {
        version: status.version,
        config: places.config_file.display().to_string(),
        store: places.store().display().to_string(),
        warnings: status.warnings,
        programs: vec![git, tmux, claude],
        comparison: compare(handle, &places.claude_dir).await?,
        server,
        cards,
        sources,
    })
}

async fn program(name: &str, version_flag: &str, without_it: &str) -> Program {
    let answer = host::run(Command::new(name).arg(version_flag)).await;
    Program {
        name: name.to_owned(),
        hint: answer.as_ref().err().map(|cause| format!("{cause}. {without_it}")),
        version: answer.ok().map(|version| one_line(&version, 80)),
    }
}

async fn compare(handle: &Handle, claude_dir: &Path) -> Result<Comparison> {
    let skipped = |why: String| Ok(Comparison { skipped: Some(why), listed: 0, differences: Vec::new() });
    // Claude Code would create it.
    if !claude_dir.exists() {
        return skipped(format!("{} does not exist", claude_dir.display()));
    }
    let listed = match host::run(Command::new(agents::PROGRAM).args(agents::LIST_ARGUMENTS)).await {
        Ok(json) => agents::parse(&json),
        Err(RunError::Failed(cause)) if cause.contains("unknown") => {
            return skipped("this version of Claude Code has no `claude agents --json`".to_owned());
        }
        Err(cause) => return skipped(format!("`claude agents --json` could not be run: {cause}")),
    };
    let Some(listed) = listed else { return skipped("`claude agents --json` did not print a JSON array".to_owned()) };
    let compare = move |engine: &Engine| {
        let cards: Vec<_> = engine.state.cards().filter(|card| card.machine == LOCAL).map(AsRef::as_ref).collect();
        Comparison { skipped: None, listed: listed.len(), differences: agents::differences(&listed, &cards) }
    };
    handle.read(compare).await
}
