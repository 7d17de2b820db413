//! The commands under headings, which clap cannot do by itself.

use clap::Command;

use super::{about, shown_subcommands};
use crate::cli::output::terminal_width;

const GROUPS: [(&str, &str); 10] = [
    ("See the board", "serve board list show status wait tray demo"),
    ("Start and steer work", "new edit start send queue interrupt stop resume take-over fork checkpoint"),
    ("Answer Claude", "asks approve deny answer gate"),
    ("Arrange cards", "pin unpin rename move reorder archive restore split combine mute unmute"),
    ("Terminals and code", "attach capture shell open diff pr github cleanup"),
    ("Look back", "transcript search index usage audit history forget"),
    ("With a team", "hub join share leave"),
    ("Move data in and out", "export import"),
    ("Set up", "project remote hooks notify pair device service completions man doctor"),
    ("For other programs", "mcp hook openapi"),
];
const NAME_WIDTH: usize = 13;

/// A command that no group names comes under "Other", which a test forbids.
pub fn groups(root: &Command) -> Vec<(&'static str, Vec<&Command>)> {
    let members = |names: &str| names.split(' ').filter_map(|name| root.find_subcommand(name)).collect();
    let is_placed = |name: &str| GROUPS.iter().any(|(_, names)| names.split(' ').any(|placed| placed == name));
    let others: Vec<_> = shown_subcommands(root).filter(|command| !is_placed(command.get_name())).collect();
    let all = GROUPS.into_iter().map(|(heading, names)| (heading, members(names))).chain([("Other", others)]);
    all.filter(|(_, commands)| !commands.is_empty()).collect()
}

/// For `andon --help`: the first sentence about each command, and then the heading of the options.
pub fn listing(root: &Command) -> String {
    let (header, literal) = (root.get_styles().get_header(), root.get_styles().get_literal());
    let width = terminal_width().unwrap_or(100).saturating_sub(NAME_WIDTH + 2).max(20);
    let mut text = String::new();
    for (heading, commands) in groups(root) {
        text += &format!("{header}{heading}:{header:#}\n");
        for command in commands {
            let (about, mut name) = (about(command), command.get_name());
            for line in wrapped(about.split(". ").next().unwrap_or_default(), width) {
                text += &format!("  {literal}{:NAME_WIDTH$}{literal:#}{line}\n", std::mem::take(&mut name));
            }
        }
        text.push('\n');
    }
    text + &format!("{header}Options, with no command:{header:#}\n")
}

fn wrapped(text: &str, width: usize) -> Vec<String> {
    let mut lines: Vec<String> = Vec::new();
    for word in text.split(' ') {
        match lines.last_mut().filter(|line| line.len() + word.len() < width) {
            Some(line) => *line += &format!(" {word}"),
            None => lines.push(word.to_owned()),
        }
    }
    lines
}
