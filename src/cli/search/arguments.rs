//! The command line of `andon search`, where a word may start with a dash.

use std::ffi::OsString;

use clap::Args;

use crate::board::search::Query;
use crate::cli::output::Format;

pub const SYNTAX: &str = "\
Every word must be somewhere in the session. From three letters on, the start of a word is enough.

  '\"two words\"'      a phrase; the outer quotes are for the shell
  -word              leaves out the sessions that have it; a filter takes a minus too
  project:shop       part of the project's path or name
  branch:login       part of a branch's name
  file:src/main.rs   a file that a tool read or wrote
  is:waiting         a column, a reason, or live, pinned, unread, job, pr, merged, failed
  after:7d           also before:, with a day such as 2026-05-15, today or yesterday";

#[derive(Args)]
pub struct Arguments {
    /// What to look for
    #[arg(required = true)]
    query: Vec<OsString>,
    /// Print at most this many sessions, up to 200
    #[arg(long, value_name = "N", default_value_t = 20, value_parser = clap::value_parser!(u8).range(1..=200))]
    pub limit: u8,
    #[command(flatten)]
    pub format: Format,
}

impl Arguments {
    pub fn query(&self) -> String {
        Query::head(&self.query.join(" ".as_ref()).to_string_lossy()).to_owned()
    }
}

/// Moves the words of a search behind `--`. clap alone would refuse `-word`, or else take a later `--json` for a word.
pub fn options_first(line: impl Iterator<Item = OsString>) -> Vec<OsString> {
    let mut line: Vec<OsString> = line.collect();
    if line.get(1).is_none_or(|command| command != "search") {
        return line;
    }
    let command = Arguments::augment_args(clap::Command::new("search"));
    let (mut rest, mut words) = (line.split_off(2).into_iter(), vec![OsString::from("--")]);
    while let Some(word) = rest.next() {
        let text = word.to_str().unwrap_or_default();
        let name = text.strip_prefix("--").and_then(|option| option.split('=').next());
        match command.get_arguments().find(|option| name.is_some() && option.get_long() == name) {
            Some(option) => {
                let value = (option.get_action().takes_values() && !text.contains('=')).then(|| rest.next());
                line.extend([word].into_iter().chain(value.flatten()));
            }
            None if matches!(text, "-h" | "--help") => line.push(word),
            None if text == "--" => words.extend(rest.by_ref()),
            None => words.push(word),
        }
    }
    line.extend(words);
    line
}
