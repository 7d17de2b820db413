//! `docs/reference.md`.

use clap::{Arg, Command};

use super::groups::groups;
use super::{CARD, about, full_name, meaning, usage, with_descendants};

pub fn reference(root: &Command) -> String {
    let mut text = format!(
        "# Command reference\n\n\
         <!-- Made from the code by `cargo run -- man --markdown > docs/reference.md`. Do not edit it. -->\n\n\
         `andon` alone is [`andon serve`](#andon-serve). [Commands](commands.md) has what all commands share.\n\
         `CARD` is {}.\n\n\
         | Group | Commands |\n| --- | --- |\n",
        CARD.to_lowercase()
    );
    let groups = groups(root);
    for (heading, commands) in &groups {
        let links: Vec<_> = commands.iter().map(|it| format!("[`{0}`](#andon-{0})", it.get_name())).collect();
        text += &format!("| {heading} | {} |\n", links.join(" "));
    }
    for (heading, commands) in groups {
        text += &format!("\n## {heading}\n");
        text.extend(commands.into_iter().flat_map(with_descendants).map(section));
    }
    text
}

fn section(command: &Command) -> String {
    let (name, about) = (full_name(command), escaped(about(command).trim_end_matches('.')));
    let mut text = format!("\n### {name}\n\n{about}.\n\n```text\n{}\n```\n", usage(command));
    let mut arguments: Vec<&Arg> = command.get_arguments().filter(|it| is_worth_a_row(it)).collect();
    arguments.sort_by_key(|argument| !argument.is_positional());
    if !arguments.is_empty() {
        text += "\n| Argument | Means |\n| --- | --- |\n";
        text.extend(arguments.into_iter().map(row));
    }
    if let Some(notes) = command.get_after_help() {
        text += &format!("\n```text\n{notes}\n```\n");
    }
    text
}

fn is_worth_a_row(argument: &Arg) -> bool {
    let is_obvious = argument.is_positional() && ["", CARD].contains(&meaning(argument).as_str());
    !argument.is_hide_set() && argument.get_id() != "help" && !is_obvious
}

fn row(argument: &Arg) -> String {
    let short = argument.get_short().map(|short| format!("`-{short}`, ")).unwrap_or_default();
    format!("| {short}`{argument}` | {} |\n", escaped(&meaning(argument)).replace('|', r"\|"))
}

/// Help is plain text, but for what stands between backticks.
fn escaped(text: &str) -> String {
    let outside = |part: &str| part.replace('*', r"\*").replace('<', r"\<").replace("__", r"\_\_");
    let parts = text.split('`').enumerate().map(|(at, part)| if at % 2 == 0 { outside(part) } else { part.to_owned() });
    parts.collect::<Vec<_>>().join("`")
}
