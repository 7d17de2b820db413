//! The help, the man pages and the command reference.

use std::fs;
use std::process::Command;

use crate::support::{Machine, lacks, repository};

#[test]
fn the_reference_is_as_the_code_makes_it() {
    let (made, saved) = (Machine::new().run(&["man", "--markdown"]), repository().join("docs/reference.md"));
    let is_fresh = fs::read_to_string(saved).unwrap() == made;
    assert!(is_fresh, "docs/reference.md is stale. Run: cargo run -- man --markdown > docs/reference.md");
}

#[test]
fn the_help_has_every_command_once_under_a_heading_and_fits_the_terminal() {
    let machine = Machine::new();
    let help = String::from_utf8(machine.andon(&["--help"]).env("COLUMNS", "80").output().unwrap().stdout).unwrap();
    assert!(!help.contains("Other:"), "give each command a group in src/cli/manual/groups.rs\n{help}");
    assert!(help.lines().all(|line| line.chars().count() <= 80), "{help}");
    let listing = help.split("Options, with no command:").next().unwrap();
    let mut listed: Vec<&str> = listing.lines().filter_map(|line| line.strip_prefix("  ")?.split(' ').next()).collect();
    listed.retain(|name| !name.is_empty());
    let known = machine.run(&["complete", "bash", "andon "]);
    let mut known: Vec<&str> = known.lines().skip(1).filter(|name| *name != "help").collect();
    listed.sort_unstable();
    known.sort_unstable();
    assert!(known.len() > 50);
    assert_eq!(listed, known);
}

#[test]
fn every_man_page_is_well_formed_and_reads_as_its_help_does() {
    if lacks(&["mandoc"]) {
        return;
    }
    let machine = Machine::new();
    machine.run(&["man", "--dir", "share/man1"]);
    let folder = machine.root.join("share/man1");
    let pages: Vec<_> = fs::read_dir(&folder).unwrap().map(|entry| entry.unwrap().path()).collect();
    let lint = Command::new("mandoc").args(["-Tlint", "-Wwarning"]).args(&pages).output().unwrap();
    assert!(pages.len() > 80 && lint.status.success(), "{}", String::from_utf8_lossy(&lint.stdout));

    let read = |page: &str| {
        let shown = Command::new("mandoc").args(["-Tascii", "-Owidth=200"]).arg(folder.join(page)).output().unwrap();
        // Bold is a letter, a backspace and the letter again.
        String::from_utf8(shown.stdout).unwrap().chars().fold(String::new(), |mut text, letter| {
            if letter == '\u{8}' {
                _ = text.pop()
            } else {
                text.push(letter)
            }
            text
        })
    };
    assert!(read("andon-pr-merge.1").contains("andon pr merge [OPTIONS] <CARD>"));
    assert!(read("andon-search.1").contains("  project:shop       part of the project's path or name\n"));
    assert!(read("andon.1").contains("andon-take-over(1)") && !folder.join("andon-exec.1").exists());
    assert!(machine.run(&["man", "queue", "edit"]).contains(".TH ANDON-QUEUE-EDIT 1"));
    assert!(machine.fail(&["man", "pr", "nope"]).contains("no command `andon pr nope`"));
}
