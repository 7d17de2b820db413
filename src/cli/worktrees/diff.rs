//! `andon diff`.

use std::io::{self, IsTerminal, Write};

use anstyle::{AnsiColor, Style};
use unicode_width::UnicodeWidthStr;

use crate::api::wire::worktrees::{Changes, ChangesQuery, Hunks};
use crate::board::DiffSize;
use crate::board::diff::{ChangedFile, Fold};
use crate::board::text::printable;
use crate::cli::output::{self, BOLD, DIM, Format, GREEN, Outcome, RED};
use crate::cli::{Launcher, connect};

const CYAN: Style = AnsiColor::Cyan.on_default();

#[derive(clap::Args)]
pub struct Arguments {
    card: String,
    /// Only this file, by its path from the top of the checkout
    file: Option<String>,
    /// List the files and their sizes, without the lines
    #[arg(long)]
    stat: bool,
    #[command(flatten)]
    format: Format,
}

pub async fn run(Arguments { card, file, stat, format }: Arguments, launcher: &dyn Launcher) -> Outcome {
    let file = file.map(|path| path.trim_start_matches("./").to_owned());
    let query = ChangesQuery { file, hunks: Some(if stat { Hunks::None } else { Hunks::All }), context: None };
    connect::with_client(launcher, Vec::new(), async |client| {
        let changes = client.changes(&card, &query).await?;
        let too_large = changes.files.iter().filter(|file| !stat && file.folded == Some(Fold::TooLarge)).count() as u64;
        let unlisted = if query.file.is_some() { 0 } else { changes.size.files - changes.files.len() as u64 };
        if too_large + unlisted > 0 {
            let message =
                format!("The diff is too large, and leaves out {}", output::counted(too_large + unlisted, "file"));
            output::warn(&message, "Use `git diff` in the card's folder for the rest.");
        }
        format.print(&changes, |out| match stat {
            true => print_stat(out, &changes),
            false => changes.files.iter().try_for_each(|file| print_patch(out, file)),
        })
    })
    .await
}

/// A character that a terminal would act on is spelled out, since dropping it would hide it from the review.
fn visible(text: &str) -> String {
    let mut shown = String::with_capacity(text.len());
    for c in text.chars() {
        let is_plain = matches!(c, ' '..='~' | '\t') || (!c.is_control() && !printable(&c.to_string()).is_empty());
        if is_plain { shown.push(c) } else { shown.extend(c.escape_default()) }
    }
    shown
}

/// As `git apply` reads it.
fn name(prefix: &str, path: &str) -> String {
    if visible(path) == path && !path.contains(['"', '\\', '\t']) {
        return format!("{prefix}{path}");
    }
    let escape = |byte: u8| match byte {
        b' '..=b'~' if !matches!(byte, b'"' | b'\\') => char::from(byte).to_string(),
        _ => format!("\\{byte:03o}"),
    };
    format!("\"{prefix}{}\"", path.bytes().map(escape).collect::<String>())
}

fn print_patch(out: &mut dyn Write, file: &ChangedFile) -> io::Result<()> {
    let is_link = |mode: &String| !mode.starts_with("100");
    if let (Some(old), Some(new), [removal, addition]) = (&file.old_mode, &file.mode, &file.hunks[..])
        && old != new
        && (is_link(old) || is_link(new))
    {
        print_patch(out, &ChangedFile { mode: None, hunks: vec![removal.clone()], ..file.clone() })?;
        return print_patch(out, &ChangedFile { old_mode: None, hunks: vec![addition.clone()], ..file.clone() });
    }
    let (old, new) = (name("a/", file.old_path.as_ref().unwrap_or(&file.path)), name("b/", &file.path));
    writeln!(out, "{BOLD}diff --git {old} {new}{BOLD:#}")?;
    match (&file.old_mode, &file.mode) {
        (None, Some(mode)) => writeln!(out, "new file mode {mode}")?,
        (Some(mode), None) => writeln!(out, "deleted file mode {mode}")?,
        (Some(old), Some(new)) if old != new => writeln!(out, "old mode {old}\nnew mode {new}")?,
        _ => {}
    }
    if let Some(old_path) = &file.old_path {
        writeln!(out, "rename from {}\nrename to {}", name("", old_path), name("", &file.path))?;
    }
    let side = |name: String, mode: &Option<String>| if mode.is_some() { name } else { "/dev/null".to_owned() };
    let (old, new) = (side(old, &file.old_mode), side(new, &file.mode));
    match file.folded {
        Some(Fold::Binary) => writeln!(out, "Binary files {old} and {new} differ")?,
        Some(_) => writeln!(out, "Files {old} and {new} differ")?,
        None if !file.hunks.is_empty() => writeln!(out, "{BOLD}--- {old}\n+++ {new}{BOLD:#}")?,
        None => {}
    }
    // In a file, Windows line ends must stay for the patch to apply.
    let carriage_return = if io::stdout().is_terminal() { "" } else { "\r" };
    for hunk in &file.hunks {
        let ranges = format!("-{},{} +{},{}", hunk.old_start, hunk.old_lines, hunk.new_start, hunk.new_lines);
        writeln!(out, "{CYAN}@@ {ranges} @@{CYAN:#}{}", format!(" {}", visible(&hunk.heading)).trim_end())?;
        for line in &hunk.lines {
            let style = match line.bytes().next() {
                Some(b'+') => GREEN,
                Some(b'-') => RED,
                _ => Style::new(),
            };
            let (line, end) = line.strip_suffix('\r').map_or((line.as_str(), ""), |line| (line, carriage_return));
            writeln!(out, "{style}{}{style:#}{end}", visible(line))?;
        }
    }
    Ok(())
}

fn print_stat(out: &mut dyn Write, changes: &Changes) -> io::Result<()> {
    let label = |file: &ChangedFile| match &file.old_path {
        Some(old) => visible(&format!("{old} → {}", file.path)),
        None => visible(&file.path),
    };
    let width = changes.files.iter().map(|file| label(file).width()).max().unwrap_or(0).min(70);
    for file in &changes.files {
        let (label, ChangedFile { added, removed, .. }) = (label(file), file);
        let padding = " ".repeat(width.saturating_sub(label.width()));
        match file.folded {
            Some(Fold::Binary) => writeln!(out, "{label}{padding}  {DIM}binary{DIM:#}")?,
            Some(_) => writeln!(out, "{label}{padding}  {DIM}too large{DIM:#}")?,
            None => writeln!(out, "{label}{padding}  {GREEN}+{added}{GREEN:#} {RED}-{removed}{RED:#}")?,
        }
    }
    let (DiffSize { files, added, removed }, base) = (changes.size, &changes.base);
    let against = base.branch.as_deref().or_else(|| base.commit.as_ref()?.get(..8));
    let against = against.map(|name| format!(", against {}", visible(name))).unwrap_or_default();
    writeln!(out, "{} changed, +{added} -{removed}{against}", output::counted(files, "file"))
}
