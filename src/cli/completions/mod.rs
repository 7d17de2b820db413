//! `andon completions`, and the hidden command that its scripts call at each Tab. clap's own scripts are not used,
//! since they leave a title's spaces and `$(…)` unquoted in bash, and match no word that is half quoted.

mod line;
mod values;

use std::ffi::{OsStr, OsString};
use std::io::{self, Write};
use std::time::Duration;

use clap::{Arg, ValueEnum};
use clap_complete::{ArgValueCompleter, CompletionCandidate};

use self::line::Line;
use self::values::{Candidate, Subject};
use super::Launcher;
use super::output::{Outcome, clean};

/// Whatever hangs, be it a server or a disk, the prompt comes back.
const TIME_LIMIT: Duration = Duration::from_secs(3);

pub const SET_UP: &str = "\
Add the line for your shell to its start-up file:

  ~/.bashrc                    eval \"$(andon completions bash)\"
  ~/.zshrc, after compinit     eval \"$(andon completions zsh)\"
  ~/.config/fish/config.fish   andon completions fish | source";

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum Shell {
    Bash,
    Zsh,
    Fish,
}

#[derive(clap::Args)]
pub struct Request {
    shell: Shell,
    /// The command line, up to the cursor
    line: String,
    /// The end of it that bash replaces. Without it, bash only lists
    replaced: Option<String>,
}

enum Offer {
    Words(Vec<Candidate>),
    /// The shell knows better how to walk through these.
    Files,
    Folders,
}

pub fn print_script(shell: Shell) -> Outcome {
    let script = match shell {
        Shell::Bash => include_str!("andon.bash"),
        Shell::Zsh => include_str!("andon.zsh"),
        Shell::Fish => include_str!("andon.fish"),
    };
    Ok(io::stdout().write_all(script.as_bytes())?)
}

/// Prints `files`, `folders`, or `words` and then one on each line. Saved scripts rely on that.
pub async fn complete(request: Request, launcher: &dyn Launcher) -> Outcome {
    std::thread::spawn(|| {
        std::thread::sleep(TIME_LIMIT);
        std::process::exit(0);
    });
    let Request { shell, line: text, replaced } = request;
    let lines = match offer(&Line::read(&text, shell).words, launcher).await {
        Offer::Files => vec!["files".to_owned()],
        Offer::Folders => vec!["folders".to_owned()],
        Offer::Words(candidates) => {
            let kept = replaced.and_then(|end| Some(Line::read(text.strip_suffix(&end)?, shell)));
            let written = |Candidate { word, help }| match (shell, &kept) {
                (Shell::Bash, Some(kept)) => kept.continuation(&word),
                (Shell::Bash, None) => word,
                (Shell::Fish, _) => format!("{word}\t{}", clean(&help)),
                (Shell::Zsh, _) => {
                    format!("{}:{}", word.replace('\\', r"\\").replace(':', r"\:"), clean(&help).replace('\\', r"\\"))
                }
            };
            let plain = candidates.into_iter().filter(|candidate| !candidate.word.contains(char::is_control));
            ["words".to_owned()].into_iter().chain(plain.map(written)).collect()
        }
    };
    Ok(writeln!(io::stdout(), "{}", lines.join("\n"))?)
}

async fn offer(words: &[String], launcher: &dyn Launcher) -> Offer {
    let (mut command, typed) = (with_subjects(super::manual::command_line(), ""), words.last().map_or("", |it| it));
    let arguments = words.iter().map(OsString::from).collect();
    let found = clap_complete::engine::complete(&mut command, arguments, words.len().saturating_sub(1), None);
    let (mut options, mut others) = (Vec::new(), Vec::new());
    for candidate in found.unwrap_or_default().into_iter().filter(|candidate| !candidate.is_hide_set()) {
        let word = candidate.get_value().to_string_lossy().into_owned();
        match candidate.get_id().and_then(|id| Subject::from_str(id, false).ok()) {
            Some(Subject::File) if word.starts_with('-') || !typed.starts_with('-') => return Offer::Files,
            Some(Subject::Folder) if word.starts_with('-') || !typed.starts_with('-') => return Offer::Folders,
            // Its word is what goes before the value, such as `--card=`.
            Some(subject) => {
                let Some(start) = typed.strip_prefix(&word).filter(|start| !start.starts_with('-')) else { continue };
                let values = subject.values(start, launcher).await.unwrap_or_default();
                others.extend(values.into_iter().map(|it| Candidate { word: format!("{word}{}", it.word), ..it }));
            }
            None => {
                let help = candidate.get_help().map(ToString::to_string).unwrap_or_default();
                let list = if word.starts_with('-') { &mut options } else { &mut others };
                list.push(Candidate { word, help });
            }
        }
    }
    // Among cards or commands, options are only in the way.
    Offer::Words(if others.is_empty() { options } else { others })
}

/// Has each argument that names something answer with a mark, so that the board is asked only if it is needed.
fn with_subjects(command: clap::Command, parent: &str) -> clap::Command {
    let path = format!("{parent} {}", command.get_name());
    let mark = |argument: Arg| match Subject::of(path.trim_start(), &argument).and_then(|it| it.to_possible_value()) {
        Some(name) => argument.add(ArgValueCompleter::new(move |_: &OsStr| {
            vec![CompletionCandidate::new("").id(Some(name.get_name().to_owned()))]
        })),
        None => argument,
    };
    command.mut_args(mark).mut_subcommands(|command| with_subjects(command, &path))
}
