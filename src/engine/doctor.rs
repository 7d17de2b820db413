//! Gathers what `andon doctor` reports.

use std::path::Path;
use std::time::Duration;

use tokio::process::Command;

use super::{Engine, Handle, gates};
use crate::api::backend::{KeptHistory, Setup};
use crate::api::wire::{Comparison, DoctorReport, Program, SourceReport};
use crate::board::Dependency;
use crate::board::text::one_line;
use crate::claude::agents;
use crate::config::LOCAL;
use crate::error::Result;
use crate::host::{self, RunError};

const REPORT_LIMIT: Duration = Duration::from_secs(3);

pub async fn examine(handle: &Handle) -> Result<DoctorReport> {
    let found = handle.claude().await;
    let claude = async {
        match &found {
            Ok(path) => program(Dependency::Claude, path, "--version").await,
            Err(error) => lacking(Dependency::Claude, &error.message),
        }
    };
    let (git, tmux, claude, hooks, github) = tokio::join!(
        program(Dependency::Git, Path::new("git"), "--version"),
        program(Dependency::Tmux, Path::new("tmux"), "-V"),
        claude,
        handle.hooks(),
        super::github::examine(handle),
    );
    let gate_warnings = gates::warnings(handle).await?;
    let look = |engine: &Engine| {
        let (options, cards) = (&engine.options, engine.state.cards().count());
        (engine.status(), engine.sources.ask_for_reports(), options.places.clone(), options.serves, cards)
    };
    let (mut status, reports, places, server, cards) = handle.read(look).await?;
    let history = handle.history().await?;
    status.warnings.retain(|warning| !gate_warnings.contains(warning) && !history.problems.contains(warning));
    status.warnings.extend(gate_warnings);
    let awake = super::awake::obstacle(handle).await?.filter(|warning| !status.warnings.contains(warning));
    status.warnings.extend(awake);
    if !server {
        status.warnings.extend(super::notifications::warnings(handle).await?);
    }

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
        comparison: compare(handle, found.ok().as_deref(), &places.claude_dir).await?,
        hooks: hooks?,
        history,
        github: github?,
        server,
        cards,
        sources,
    })
}

async fn program(dependency: Dependency, path: &Path, version_flag: &str) -> Program {
    match host::run(Command::new(path).arg(version_flag)).await {
        Ok(version) => Program { version: Some(one_line(&version, 80)), hint: None, ..lacking(dependency, "") },
        Err(cause) => lacking(dependency, &cause.to_string()),
    }
}

fn lacking(dependency: Dependency, cause: &str) -> Program {
    let (name, lost) = match dependency {
        Dependency::Claude => (agents::PROGRAM, "no card can be started or resumed"),
        Dependency::Git => ("git", "there are no worktrees and no diffs"),
        Dependency::Tmux => ("tmux", "there are no launches and no terminals"),
    };
    let hint = format!("{cause}, so {lost}. {}", dependency.lack().1);
    Program { name: name.to_owned(), version: None, hint: Some(hint) }
}

async fn compare(handle: &Handle, claude: Option<&Path>, claude_dir: &Path) -> Result<Comparison> {
    let skipped = |why: String| Ok(Comparison { skipped: Some(why), listed: 0, differences: Vec::new() });
    // Claude Code would create it.
    if !claude_dir.exists() {
        return skipped(format!("{} does not exist", claude_dir.display()));
    }
    let Some(claude) = claude else { return skipped("Claude Code was not found".to_owned()) };
    let listed = match host::run(Command::new(claude).args(agents::LIST_ARGUMENTS)).await {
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
