//! What andon says about its own commands: the help, the man pages and the reference, all from the parser.

mod groups;
mod man;
mod markdown;

use std::io::{self, Write};
use std::path::PathBuf;

use clap::{Arg, Command, CommandFactory};

use super::CommandLine;
use super::files::expanded;
use super::output::{Outcome, counted};
use crate::error::{Error, ErrorKind};

const CARD: &str = "A card's id, a unique prefix of one, a session id, a job id or a unique title";

#[derive(clap::Args)]
#[command(after_help = "\
Read one page, or install them all:

  andon man pr merge | man -l -
  andon man --dir ~/.local/share/man/man1")]
pub struct Arguments {
    /// Whose page to print, such as `new` or `pr merge`. Without it, andon's own
    command: Vec<String>,
    /// Write every page into this folder
    #[arg(long, value_name = "DIR", conflicts_with = "command")]
    dir: Option<PathBuf>,
    /// Print the reference of all commands, as Markdown
    #[arg(long, conflicts_with_all = ["command", "dir"])]
    markdown: bool,
}

/// The parser, with its help.
pub fn command_line() -> Command {
    let command = explain_cards(CommandLine::command());
    let listing = groups::listing(&command);
    command.help_template(["{about}\n\n{usage-heading} {usage}\n\n", &listing, "{options}{after-help}"].concat())
}

fn explain_cards(command: Command) -> Command {
    let explain = |it: Arg| if it.get_id() == "card" && it.get_help().is_none() { it.help(CARD) } else { it };
    command.mut_args(explain).mut_subcommands(explain_cards)
}

pub fn run(arguments: Arguments) -> Outcome {
    let mut root = command_line().disable_help_subcommand(true);
    root.build();
    if arguments.markdown {
        return Ok(io::stdout().write_all(markdown::reference(&root).as_bytes())?);
    }
    let all = with_descendants(&root);
    let Some(dir) = arguments.dir.as_deref().map(expanded) else {
        let name = ["andon".to_owned()].into_iter().chain(arguments.command).collect::<Vec<_>>().join(" ");
        let command = all.iter().find(|command| full_name(command) == name).ok_or_else(|| {
            Error::new(ErrorKind::NotFound, format!("There is no command `{name}`"), "`andon --help` lists them.")
        })?;
        return Ok(io::stdout().write_all(&man::page(command)?)?);
    };
    let failed = |cause: io::Error| {
        let message = format!("Could not write into {}: {cause}", dir.display());
        Error::new(ErrorKind::Unavailable, message, "Choose a folder of your own, such as ~/.local/share/man/man1.")
    };
    std::fs::create_dir_all(&dir).map_err(failed)?;
    for command in &all {
        std::fs::write(dir.join(format!("{}.1", man::name(command))), man::page(command)?).map_err(failed)?;
    }
    Ok(writeln!(
        io::stdout(),
        "Wrote {} into {}",
        counted(all.len() as u64, "page"),
        super::output::clean(&dir.to_string_lossy())
    )?)
}

fn shown_subcommands(command: &Command) -> impl Iterator<Item = &Command> {
    command.get_subcommands().filter(|command| !command.is_hide_set())
}

fn with_descendants(command: &Command) -> Vec<&Command> {
    [command].into_iter().chain(shown_subcommands(command).flat_map(with_descendants)).collect()
}

/// Such as `andon pr merge`.
fn full_name(command: &Command) -> String {
    command.get_bin_name().unwrap_or(command.get_name()).to_owned()
}

fn about(command: &Command) -> String {
    command.get_about().map(ToString::to_string).unwrap_or_default()
}

/// Its help, its choices and its default.
fn meaning(argument: &Arg) -> String {
    let mut sentences: Vec<String> = argument.get_help().iter().map(ToString::to_string).collect();
    if argument.get_action().takes_values() {
        let choices = argument.get_possible_values().into_iter().filter(|choice| !choice.is_hide_set());
        let choices: Vec<_> = choices.map(|choice| format!("`{}`", choice.get_name())).collect();
        sentences.extend((!choices.is_empty()).then(|| format!("One of {}", choices.join(", "))));
        sentences.extend(argument.get_default_values().iter().map(|it| format!("Default: `{}`", it.display())));
    }
    sentences.join(". ")
}

/// One form on each line.
fn usage(command: &Command) -> String {
    let usage = command.clone().render_usage().to_string();
    usage.trim_start_matches("Usage:").lines().map(str::trim).collect::<Vec<_>>().join("\n")
}
