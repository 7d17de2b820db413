//! Reads a shell command, without running it, for the programs that it would run and the files that it would touch.

mod expand;
mod files;
mod outline;
mod output;
mod run;
mod variables;
mod walk;
mod wrappers;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use super::call::Touch;

/// Stands in a word for a stretch that is known only when the command runs.
pub const UNKNOWN: char = '\u{e000}';

const SHELLS: &str = "sh bash zsh dash ksh ash fish";

/// With its here-documents.
const MAX_BYTES: usize = 1 << 20;
/// Without them.
const MAX_CODE_BYTES: usize = 128 << 10;
const MAX_DEPTH: usize = 16;
/// Each turn of a loop counts.
const MAX_COMMANDS: usize = 5000;
/// All that is read or expanded, since a variable can double at each step.
const MAX_WORK_BYTES: usize = 8 << 20;

#[derive(Debug, Default)]
pub struct Reading {
    pub runs: Vec<Run>,
    pub touches: Vec<Touch>,
    /// Why there may be more than this.
    pub trouble: Option<Trouble>,
}

/// A program with its arguments. A wrapper and what it wraps are one each.
#[derive(Debug)]
pub struct Run {
    /// Without its folder.
    pub program: String,
    pub arguments: Vec<String>,
    pub dir: PathBuf,
    /// Nothing is known of the program, so it may be a wrapper.
    pub is_stranger: bool,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Trouble {
    Unparsable,
    TooLong,
    TooDeep,
    TooMuch,
}

impl Trouble {
    pub fn why(self) -> String {
        match self {
            Self::Unparsable => "The command cannot be parsed, so andon cannot tell what it does.".to_owned(),
            Self::TooLong => "The command is too long to check.".to_owned(),
            Self::TooDeep => format!("The command is nested more than {MAX_DEPTH} deep, which is too deep to check."),
            Self::TooMuch => "The command expands to too much to check.".to_owned(),
        }
    }
}

pub fn read(command: &str, dir: &Path, variables: &BTreeMap<String, String>) -> Reading {
    let mut walk = walk::Walk::new(dir, variables);
    walk.script(command, None);
    walk.finish()
}

/// Whether a word is among those in a text.
pub fn is_in(words: &str, word: &str) -> bool {
    words.split_ascii_whitespace().any(|known| known == word)
}

pub fn is_option(word: &str) -> bool {
    word.len() > 1 && word.starts_with('-')
}

/// Whether a word such as `-rf` holds this letter.
pub fn has_letter(word: &str, letter: char) -> bool {
    word.strip_prefix('-').is_some_and(|rest| rest.chars().take_while(char::is_ascii_alphanumeric).any(|c| c == letter))
}

/// The same for `/usr/bin/python3.12` as for `python`, and for `vercel@latest` as for `vercel`.
pub fn program_name(word: &str) -> String {
    let name = word.rsplit('/').next().unwrap_or(word).to_lowercase();
    let name = name.split_once('@').map_or(&*name, |(name, _)| name).trim_end_matches(".exe");
    let bare = name.trim_end_matches(|c: char| c.is_ascii_digit() || c == '.');
    if is_in("python pip ruby php", bare) { bare } else { name }.to_owned()
}

/// A script's name is no more hidden for being computed than its content is.
fn is_any_script(file: &str) -> bool {
    file.ends_with([UNKNOWN, '*']) || program_name(file).starts_with([UNKNOWN, '*'])
}

/// `docker-compose up` is `docker compose up`.
pub fn with_subcommand(program: String, arguments: &[String]) -> (String, Vec<String>) {
    match program.split_once('-').filter(|_| is_in("docker-compose podman-compose git-push", &program)) {
        Some((main, subcommand)) => (main.to_owned(), [&[subcommand.to_owned()], arguments].concat()),
        None => (program, arguments.to_vec()),
    }
}
