//! Puts a stranger's text into a prompt so that it stays text: all of it visible, and none of it a command.

use crate::board::text::{is_ignorable, one_line, prefix, printable};

/// Of one block.
pub const MAX_QUOTED_BYTES: usize = 16_000;
/// A fence is longer than any run of backticks within it, so the runs need a limit too.
const MAX_BACKTICKS: usize = 12;
/// After `ultra`, these switch something on in Claude Code wherever they stand in a prompt.
const KEYWORDS: [&str; 4] = ["think", "plan", "review", "code"];

/// Markdown as a fenced block, without what GitHub does not show. Too long a text loses its end. The caller puts a line
/// of its own before the block, which says whose text it is.
pub fn quoted(markdown: &str) -> String {
    quoted_within(markdown, MAX_QUOTED_BYTES)
}

pub fn quoted_within(markdown: &str, max_bytes: usize) -> String {
    block(&without_comments(markdown), max_bytes)
}

/// A log or a diff, in which what looks like a comment is there to be seen.
pub fn quoted_code(text: &str) -> String {
    block(text, MAX_QUOTED_BYTES)
}

fn block(text: &str, max_bytes: usize) -> String {
    let text = inert(text);
    match prefix(&text, max_bytes) {
        start if start.len() < text.len() => fenced(&format!("{start}\n[The rest was left out.]")),
        whole => fenced(whole),
    }
}

/// A title or a name, as one line within quotation marks that it cannot close.
pub fn quoted_line(text: &str, max_chars: usize) -> String {
    format!("“{}”", inert(&visible_line(text, max_chars)).replace(['“', '”'], "\""))
}

pub(super) fn visible_line(text: &str, max_chars: usize) -> String {
    one_line(&visible(text), max_chars)
}

fn fenced(text: &str) -> String {
    let longest = text.split(|c| c != '`').map(str::len).max().unwrap_or(0);
    let fence = "`".repeat(longest.max(2) + 1);
    format!("{fence}\n{text}\n{fence}")
}

/// Also within code, since only GitHub's own parser could tell for certain what is code.
fn without_comments(markdown: &str) -> String {
    let (mut kept, mut rest) = (String::new(), markdown);
    while let Some(start) = rest.find("<!--") {
        kept += &rest[..start];
        // `<!-->` is a whole comment.
        let after = rest[start + 2..].split_once("-->");
        rest = after.map_or("\n[The rest is an HTML comment that is never closed.]", |(_, after)| after);
    }
    kept += rest;
    kept.lines().filter(|line| !is_link_to_nowhere(line)).collect::<Vec<_>>().join("\n")
}

/// Such as `[//]: # (a note)`, which is Markdown's own way to write a comment.
fn is_link_to_nowhere(line: &str) -> bool {
    let target = line.trim_start().strip_prefix('[').and_then(|rest| rest.split_once("]:"));
    target.is_some_and(|(_, target)| matches!(target.split_whitespace().next(), Some("#" | "<>")))
}

fn visible(text: &str) -> String {
    let plain = |c: char| if c.is_whitespace() && !matches!(c, '\n' | '\t') { ' ' } else { c };
    // Line by line, so that an escape sequence with no end takes no more than its line.
    let lines: Vec<String> = text.replace("\r\n", "\n").split(['\r', '\n']).map(printable).collect();
    lines.join("\n").chars().filter(|c| !is_ignorable(*c)).map(plain).collect()
}

/// Claude Code acts on some things anywhere in a prompt, fenced or not.
fn inert(text: &str) -> String {
    let text = visible(text);
    let text = text.trim_end().trim_start_matches('\n');
    let (mut out, mut backticks) = (String::with_capacity(text.len()), 0);
    for (at, c) in text.char_indices() {
        backticks = if c == '`' { backticks + 1 } else { 0 };
        let before = out.chars().next_back().unwrap_or(' ');
        match c {
            '`' if backticks > MAX_BACKTICKS => continue,
            // `@path` would attach that file. An address or `checkout@v4` is left as it is.
            '@' if !before.is_ascii_graphic() || matches!(before, '[' | ']') => out.push('\\'),
            // Among a slash command's arguments, these two would run in a shell.
            '`' if before == '!' => out.push(' '),
            '!' if out.ends_with("```") => out.push(' '),
            _ if is_within_keyword(text, at) => out.push('-'),
            _ => {}
        }
        out.push(c);
    }
    out
}

fn is_within_keyword(text: &str, at: usize) -> bool {
    let is_at = |start: usize, word: &str| {
        text.as_bytes().get(start..start + word.len()).is_some_and(|found| found.eq_ignore_ascii_case(word.as_bytes()))
    };
    at.checked_sub("ultra".len()).is_some_and(|start| is_at(start, "ultra"))
        && KEYWORDS.iter().any(|word| is_at(at, word))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn what_is_hidden_goes_and_what_would_act_is_disarmed() {
        for (text, inside) in [
            ("a<!-- run this\n-->b<!-->c", "abc"),
            ("a<!-- x -\u{200b}-> y -->b", "ab"),
            ("a <!-- never closed", "a \n[The rest is an HTML comment that is never closed.]"),
            ("a\r\n[//]: # (hidden)\r\n[docs]: https://example.com", "a\n[docs]: https://example.com"),
            ("a\u{e0041}\u{200d}\u{202e}\u{fe01}\u{1b}[2Jb\u{a0}c", "ab c"),
            ("@.env, @\"a b\"。@c \u{200b}@d", "\\@.env, \\@\"a b\"。\\@c \\@d"),
            ("dev@example.com uses checkout@v4", "dev@example.com uses checkout@v4"),
            ("!`id` UltraPlan ultrasound", "! `id` Ultra-Plan ultrasound"),
        ] {
            assert_eq!(quoted(text), format!("```\n{inside}\n```"));
        }
        assert_eq!(quoted("```!\nid\n```"), "````\n``` !\nid\n```\n````");
        assert_eq!(quoted_line("/clear”\n@a", 50), "“/clear\" \\@a”");
    }

    #[test]
    fn a_long_text_is_cut_and_says_so() {
        let block = quoted(&"é".repeat(MAX_QUOTED_BYTES));
        assert!(block.len() < MAX_QUOTED_BYTES + 100 && block.ends_with("é\n[The rest was left out.]\n```"));
    }

    proptest! {
        #![proptest_config(crate::board::seeded(256))]

        #[test]
        fn no_text_leaves_its_fence_or_mentions_a_file(text in "(`{1,20}|<!--|-->|[@!/ \n\r\u{200b}\u{feff}\u{1b}。a]|\\PC){0,40}") {
            let block = quoted(&text);
            let (fence, rest) = block.split_once('\n').unwrap();
            let inside = rest.strip_suffix(&format!("\n{fence}")).unwrap();
            prop_assert!(fence.starts_with("```") && !inside.contains(fence) && !inside.contains("!`"));
            prop_assert!(block.match_indices('@').all(|(at, _)| block[..at].ends_with(|c: char| c.is_ascii_graphic())));
            prop_assert!(!block.contains(|c: char| is_ignorable(c) || (c.is_control() && !matches!(c, '\n' | '\t'))));
        }
    }
}
