//! andon: a live kanban board for Claude Code sessions. `docs/architecture.md` is the map.

mod api;
mod board;
mod claude;
mod cli;
mod config;
mod engine;
mod error;
mod hook;
mod host;
mod hub;
mod launcher;
mod notify;
mod remote;
mod search;
mod store;

use std::process::ExitCode;

use tracing::level_filters::LevelFilter;

fn main() -> ExitCode {
    if hook::is_called() {
        hook::run();
        return ExitCode::SUCCESS;
    }
    if let Some(status) = remote::run_if_called() {
        return status;
    }
    let level = std::env::var("ANDON_LOG").ok().and_then(|level| level.parse().ok()).unwrap_or(LevelFilter::WARN);
    tracing_subscriber::fmt().with_writer(std::io::stderr).with_max_level(level).with_target(false).init();
    cli::main(&launcher::MachineLauncher)
}
