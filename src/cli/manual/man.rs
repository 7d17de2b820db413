//! One command's man page.

use std::io;

use clap::{Arg, Command};
use clap_mangen::Man;
use clap_mangen::roff::{Roff, bold, roman};

use super::groups::groups;
use super::{about, full_name, meaning, shown_subcommands, usage};

const ENVIRONMENT: [(&str, &str); 4] = [
    ("CLAUDE_CONFIG_DIR", "Where Claude Code keeps its sessions, if not in ~/.claude"),
    ("ANDON_HOME", "One folder for andon's config.toml, data and cache, in place of the system's usual ones"),
    ("ANDON_LOG", "How much is logged on standard error: warn, info or debug"),
    ("BROWSER", "The program that opens the page"),
];

/// Such as `andon-pr-merge`.
pub fn name(command: &Command) -> String {
    full_name(command).replace(' ', "-")
}

pub fn page(command: &Command) -> io::Result<Vec<u8>> {
    let in_one_paragraph = |it: Arg| {
        let meaning = meaning(&it);
        it.help(meaning).hide_possible_values(true).hide_default_value(true)
    };
    let man = Man::new(command.clone().override_usage(usage(command)).mut_args(in_one_paragraph))
        .title(name(command).to_uppercase())
        .date(jiff::Timestamp::now().strftime("%Y-%m-%d").to_string())
        .source(concat!("andon ", env!("CARGO_PKG_VERSION")))
        .manual("andon manual");
    let mut page = Vec::new();
    for render in [
        Man::render_title,
        Man::render_name_section,
        Man::render_synopsis_section,
        Man::render_description_section,
        Man::render_options_section,
    ] {
        render(&man, &mut page)?;
    }
    ending(command).to_writer(&mut page)?;
    Ok(page)
}

/// clap_mangen would list the commands without their groups, and fill the lines of examples.
fn ending(command: &Command) -> Roff {
    let (mut roff, full_name) = (Roff::new(), full_name(command));
    let parent = full_name.rsplit_once(' ').map(|(parent, _)| parent.replace(' ', "-"));
    if shown_subcommands(command).next().is_some() {
        roff.control("SH", ["COMMANDS"]);
        let listed = if parent.is_none() { groups(command) } else { vec![("", shown_subcommands(command).collect())] };
        for (heading, commands) in listed {
            if !heading.is_empty() {
                roff.control("SS", [heading]);
            }
            for command in commands {
                roff.control("TP", []).text([bold(name(command)), roman("(1)")]).text([roman(about(command))]);
            }
        }
    }
    if let Some(notes) = command.get_after_help() {
        roff.control("SH", ["NOTES"]);
        for (index, paragraph) in notes.to_string().split("\n\n").enumerate() {
            if index > 0 {
                roff.control("PP", []);
            }
            match paragraph.contains("  ") {
                true => roff.control("nf", []).text([roman(paragraph)]).control("fi", []),
                false => roff.text([roman(paragraph)]),
            };
        }
    }
    match parent {
        Some(parent) => _ = roff.control("SH", ["SEE ALSO"]).text([bold(parent), roman("(1)")]),
        None => {
            roff.control("SH", ["ENVIRONMENT"]);
            for (name, meaning) in ENVIRONMENT {
                roff.control("TP", []).text([bold(name)]).text([roman(meaning)]);
            }
        }
    }
    roff
}
