//! The command line: a client of the API, with one file for each command.

mod asks;
mod audit;
mod background;
mod board;
mod brief;
mod completions;
mod connect;
mod consent;
mod demo;
mod devices;
mod doctor;
mod drive;
mod edit;
mod export;
mod files;
mod forget;
mod gates;
mod github;
mod import;
mod kept;
mod lineage;
mod list;
mod manual;
mod mcp;
mod moment;
mod notifications;
mod output;
mod progress;
mod remote;
mod search;
mod serve;
mod service;
mod setup;
mod show;
mod status;
mod summary;
mod team;
mod terminals;
mod transcript;
mod tray;
mod tui;
mod usage;
mod wait;
mod worktrees;

use std::process::ExitCode;

use clap::{FromArgMatches, Parser, Subcommand};

pub use self::connect::Launcher;
use self::output::{Failure, Format, Outcome};
use crate::board::text::printable;
use crate::board::{Column, Edit};
use crate::config::Source;

/// A live board of every Claude Code session. With no command, it serves the board and opens the browser.
#[derive(Parser)]
#[command(version, args_conflicts_with_subcommands = true)]
#[command(after_help = "CARD is an id, a unique prefix of one, a session id, a job id or a unique title.
`andon COMMAND --help` says more about a command.")]
struct CommandLine {
    #[command(subcommand)]
    command: Option<Command>,
    #[command(flatten)]
    serve: serve::Arguments,
}

#[derive(Subcommand)]
enum Command {
    /// Serve the board on this machine
    Serve(serve::Arguments),
    /// List the cards
    List(list::Arguments),
    /// Show the board in this terminal, live and full screen
    Board(board::Arguments),
    /// Show one card, with its evidence and its timeline
    Show(show::Arguments),
    /// Print a card's conversation
    Transcript(transcript::Arguments),
    /// Write a card's conversation as Markdown or as one HTML file, or the whole board as JSON
    Export(export::Arguments),
    /// Print one line about the board, for tmux, Waybar or a prompt
    Status(status::Arguments),
    /// Wait until a card needs a person or ends
    Wait(wait::Arguments),
    /// Show in the panel or the menu bar how many cards need you
    Tray,
    /// Keep a card at the top of its column, and out of the archive
    Pin(edit::Target),
    /// Remove a card's pin
    Unpin(edit::Target),
    /// Give a card a title
    Rename {
        #[command(flatten)]
        target: edit::Target,
        /// The new title. An empty one gives the automatic title back
        title: String,
    },
    /// Put a card in a column, until its work goes on
    Move {
        #[command(flatten)]
        target: edit::Target,
        /// backlog, in_progress, waiting, in_review, done or archive
        #[arg(value_parser = edit::parse_column)]
        column: Column,
    },
    /// Take a card off the board, until its work goes on. Nothing is deleted
    Archive(edit::Target),
    /// Put an archived or moved card back
    Restore(edit::Target),
    #[command(flatten)]
    Drive(drive::Command),
    #[command(flatten)]
    Lineage(lineage::Command),
    #[command(flatten)]
    Terminals(terminals::Command),
    #[command(flatten)]
    Worktrees(worktrees::Command),
    #[command(flatten)]
    GitHub(github::Command),
    #[command(flatten)]
    Setup(setup::Command),
    #[command(flatten)]
    Asks(asks::Command),
    #[command(flatten)]
    Gates(gates::Command),
    #[command(flatten)]
    Notifications(notifications::Command),
    #[command(flatten)]
    Devices(devices::Command),
    #[command(flatten)]
    Audit(audit::Command),
    #[command(flatten)]
    Search(search::Command),
    #[command(flatten)]
    Usage(usage::Command),
    #[command(flatten)]
    Kept(kept::Command),
    #[command(flatten)]
    Forget(forget::Command),
    #[command(flatten)]
    Team(team::Command),
    /// Set up servers that a card's shell commands can run on
    #[command(subcommand)]
    Remote(remote::Command),
    /// Offer the board to Claude as tools, over standard input and output
    Mcp,
    /// Keep the server running, as a systemd user unit or a launchd agent
    Service(service::Arguments),
    /// Print the script that completes commands and card titles in your shell
    #[command(after_help = completions::SET_UP)]
    Completions { shell: completions::Shell },
    /// What that script asks at each Tab
    #[command(hide = true)]
    Complete(completions::Request),
    /// Print a man page, or write them all into a folder
    Man(manual::Arguments),
    /// Bring in the board of Kanban Code, or one that andon exported
    #[command(subcommand)]
    Import(import::Command),
    /// Check the set-up, and count what could not be read
    Doctor(doctor::Arguments),
    /// Show a moving board made of generated files
    Demo(serve::Listening),
    /// Print the API's OpenAPI document, with the routes that only a hub has
    Openapi,
}

#[derive(clap::Args)]
struct Sources {
    /// Also read this mounted or copied Claude Code config directory, as machine NAME
    #[arg(long = "source", value_name = "NAME=DIR")]
    sources: Vec<Source>,
}

pub fn main(launcher: &dyn Launcher) -> ExitCode {
    let matches = match manual::command_line().try_get_matches_from(search::options_first(std::env::args_os())) {
        Ok(matches) => matches,
        // clap quotes a wrong argument as it is.
        Err(error) if std::env::args_os().any(|word| printable(&word.to_string_lossy()) != word.to_string_lossy()) => {
            eprint!("{}", printable(&error.to_string()));
            return ExitCode::from(2);
        }
        Err(error) => error.exit(),
    };
    let arguments = CommandLine::from_arg_matches(&matches).unwrap_or_else(|error| error.exit());
    let runtime = tokio::runtime::Builder::new_multi_thread().worker_threads(2).enable_all().build();
    let outcome = runtime.map_err(Failure::from).and_then(|runtime| {
        let outcome = runtime.block_on(run(arguments.command.unwrap_or(Command::Serve(arguments.serve)), launcher));
        // A thread may be stuck on a hung mount, and must not hold up the exit.
        runtime.shutdown_background();
        outcome
    });
    output::conclude(outcome)
}

async fn run(command: Command, launcher: &dyn Launcher) -> Outcome {
    match command {
        Command::Serve(arguments) => serve::run(arguments, launcher).await,
        Command::List(arguments) => list::run(arguments, launcher).await,
        Command::Board(arguments) => board::run(arguments, launcher).await,
        Command::Show(arguments) => show::run(arguments, launcher).await,
        Command::Transcript(arguments) => transcript::run(arguments, launcher).await,
        Command::Export(arguments) => export::run(arguments, launcher).await,
        Command::Status(arguments) => status::run(arguments).await,
        Command::Wait(arguments) => wait::run(arguments).await,
        Command::Tray => tray::run(launcher).await,
        Command::Pin(target) => edit::run(target, Edit::Pin, launcher).await,
        Command::Unpin(target) => edit::run(target, Edit::Unpin, launcher).await,
        Command::Rename { target, title } => edit::run(target, Edit::Rename { title }, launcher).await,
        Command::Move { target, column: Column::InProgress } => drive::move_into_progress(target, launcher).await,
        Command::Move { target, column } => edit::run(target, Edit::Move { column }, launcher).await,
        Command::Archive(target) => edit::run(target, Edit::Archive, launcher).await,
        Command::Restore(target) => edit::run(target, Edit::Restore, launcher).await,
        Command::Drive(command) => drive::run(command, launcher).await,
        Command::Lineage(command) => lineage::run(command, launcher).await,
        Command::Terminals(command) => terminals::run(command, launcher).await,
        Command::Worktrees(command) => worktrees::run(command, launcher).await,
        Command::GitHub(command) => github::run(command, launcher).await,
        Command::Setup(command) => setup::run(command, launcher).await,
        Command::Asks(command) => asks::run(command, launcher).await,
        Command::Gates(command) => gates::run(command, launcher).await,
        Command::Notifications(command) => notifications::run(command, launcher).await,
        Command::Devices(command) => devices::run(command, launcher).await,
        Command::Audit(command) => audit::run(command, launcher).await,
        Command::Search(command) => search::run(command, launcher).await,
        Command::Usage(command) => usage::run(command, launcher).await,
        Command::Kept(command) => kept::run(command, launcher).await,
        Command::Forget(command) => forget::run(command, launcher).await,
        Command::Remote(command) => remote::run(command, launcher).await,
        Command::Mcp => mcp::run(launcher).await,
        Command::Service(arguments) => service::run(arguments).await,
        Command::Completions { shell } => completions::print_script(shell),
        Command::Complete(request) => completions::complete(request, launcher).await,
        Command::Man(arguments) => manual::run(arguments),
        Command::Import(command) => import::run(command, launcher).await,
        Command::Doctor(arguments) => doctor::run(arguments, launcher).await,
        Command::Demo(listening) => demo::run(listening, launcher).await,
        Command::Team(command) => team::run(command, launcher).await,
        Command::Openapi => Format::print_json(&crate::api::openapi().merge_from(launcher.hub_openapi())),
    }
}
