//! Finds the lines of a GitHub Actions log that say why its job failed.

use crate::board::Time;
use crate::board::text::{prefix, printable};

const MAX_LINES: usize = 100;
const MAX_LINE_BYTES: usize = 500;
const ERROR: &str = "##[error]";
/// The runner's own words, once the job's steps are over.
const CLEAN_UP: [&str; 2] = ["Post job cleanup.", "Cleaning up orphan processes"];

#[derive(Debug, PartialEq)]
pub struct Excerpt {
    pub text: String,
    pub is_whole: bool,
}

/// The lines up to the last error of the job's own steps, or else to the last of any, or else to the clean-up.
pub fn excerpt(log: &str, max_bytes: usize) -> Excerpt {
    let lines: Vec<&str> = log.lines().map(without_time).collect();
    let steps_end = lines.iter().position(|line| CLEAN_UP.contains(&line.trim_end())).unwrap_or(lines.len());
    let last_error = |lines: &[&str]| lines.iter().rposition(|line| line.starts_with(ERROR));
    let end = match last_error(&lines[..steps_end]).or_else(|| last_error(&lines)) {
        // An error's message may go on for lines, which have no time of their own.
        Some(at) => at + 1 + log.lines().skip(at + 1).take_while(|line| without_time(line) == *line).take(20).count(),
        None => steps_end,
    };
    let (mut kept, mut bytes) = (Vec::new(), 0);
    let mut is_whole = end == lines.len();
    for line in lines[..end].iter().rev().filter_map(|line| plain(line)) {
        bytes += line.len() + 1;
        if kept.len() == MAX_LINES || bytes > max_bytes {
            is_whole = false;
            break;
        }
        kept.push(line);
    }
    kept.reverse();
    Excerpt { text: kept.join("\n"), is_whole }
}

fn without_time(line: &str) -> &str {
    let (first, rest) = line.split_once(' ').unwrap_or((line, ""));
    if first.ends_with('Z') && Time::parse(first.trim_start_matches('\u{feff}')).is_some() { rest } else { line }
}

/// As a terminal would have left it. `None` if it says nothing.
fn plain(line: &str) -> Option<String> {
    let line = printable(line.trim_end().rsplit('\r').next()?);
    let line = line.strip_prefix("##[group]").unwrap_or(&line).trim_end();
    let cut = if line.len() > MAX_LINE_BYTES { "…" } else { "" };
    (!line.is_empty() && line != "##[endgroup]").then(|| format!("{}{cut}", prefix(line, MAX_LINE_BYTES)))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    /// `|` parts the lines, each of which gets a time.
    fn of(lines: &str) -> String {
        let log: Vec<String> =
            lines.split('|').map(|line| format!("2026-05-15T17:34:45.1234567Z {line}\r\n")).collect();
        excerpt(&format!("\u{feff}{}", log.concat()), 1000).text.replace('\n', "|")
    }

    #[test]
    fn the_excerpt_ends_where_the_job_failed() {
        for (log, wanted) in [
            ("##[group]Run test|##[endgroup]|\u{1b}[31mFAIL\u{1b}[0m||10%\r100%", "Run test|FAIL|100%"),
            ("##[error]one|a|##[error]two|upload|Post job cleanup.|git", "##[error]one|a|##[error]two"),
            ("a|##[error]real|Post job cleanup.|##[error]cache", "a|##[error]real"),
            ("a|Post job cleanup.|##[error]cache|b", "a|Post job cleanup.|##[error]cache"),
            ("a|b|Cleaning up orphan processes|c", "a|b"),
            ("##[error]expected 1\nbut got 2|upload", "##[error]expected 1|but got 2"),
        ] {
            assert_eq!(of(log), wanted);
        }
    }

    proptest! {
        #![proptest_config(crate::board::seeded(64))]

        #[test]
        fn any_log_gives_a_bounded_and_plain_excerpt(log in "(\n|\r|é{1,300}|\u{1b}\\[1m|\u{1b}|##\\[error\\]|Z |.){0,200}", max in 0..3000usize) {
            let text = excerpt(&log, max).text;
            prop_assert!(text.len() <= max && text.lines().count() <= MAX_LINES);
            prop_assert_eq!(printable(&text), text);
        }
    }
}
