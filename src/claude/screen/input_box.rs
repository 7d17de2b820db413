//! The input box: whether it is there to be typed into, and what it holds.

use unicode_normalization::UnicodeNormalization;

/// For a screen without colours, where nothing else tells them from a draft.
const PLACEHOLDERS: [&str; 2] = ["Try \"", "Press up to edit queued messages"];

/// Below the input box: its mode, a status line, notices and running subagents.
const MAX_FOOTER_LINES: usize = 12;
/// The fewest that a box shows of a text which it scrolls.
const FULL_BOX_LINES: usize = 3;

#[derive(Debug, Clone, PartialEq)]
pub struct InputBox {
    /// What can be seen of its text.
    pub text: String,
    /// Its height, with blank lines.
    pub rows: usize,
    /// A draft has been put aside, and there is room for only one.
    pub has_stash: bool,
}

impl InputBox {
    /// `screen` has its escapes. The box lies between the last two rules, and a dialog takes its place.
    pub fn find(screen: &str) -> Option<Self> {
        let (plain, typed) = (strip_ansi_escapes::strip_str(screen), without_hints(screen));
        let lines: Vec<&str> = plain.lines().collect();
        let is_rule = |line: &&str| line.starts_with('─') && line.trim_end().ends_with('─');
        // The cursor of a list has a plain space after it.
        let is_inside = |line: &&str| line.is_empty() || line.starts_with("  ") || line.starts_with("❯\u{a0}");
        // A session's name that is wider than the pane leaves only the end of the top rule, and may wrap the bottom one.
        let last = lines.iter().rposition(is_rule)?;
        let bottom = lines[..last].iter().rposition(|line| !is_rule(line))? + 1;
        let is_top = |line: &&str| line.trim_end().ends_with('─') && !is_inside(line);
        let first = lines[..bottom].iter().rposition(is_top).map_or(0, |top| top + 1);
        let is_whole = first > 0 && lines[first].starts_with("❯\u{a0}") && lines[first..bottom].iter().all(is_inside);
        // A long text scrolls within the box or, in old versions, pushes the box's top off the screen.
        let is_scrolled = (first == 0 || lines[first - 1].contains('↑'))
            && lines[first..bottom].iter().all(is_inside)
            && first < bottom
            && lines[last + 1..].iter().filter(|line| !line.is_empty()).count() <= MAX_FOOTER_LINES
            && !lines[bottom..].iter().any(|line| line.trim_start().starts_with('❯'));
        if !is_whole && !is_scrolled {
            return None;
        }
        let inside: Vec<&str> = typed.lines().take(bottom).skip(first).map(str::trim).collect();
        let text = inside.join("\n").trim_start_matches('❯').trim().to_owned();
        let is_placeholder = plain == screen && PLACEHOLDERS.iter().any(|start| text.starts_with(start));
        let notices = lines[first.saturating_sub(4)..first].iter().chain(&lines[bottom..]);
        let has_stash =
            notices.into_iter().any(|line| line.contains("Stashed (auto") || line.contains("draft stashed"));
        Some(Self { text: if is_placeholder { String::new() } else { text }, rows: bottom - first, has_stash })
    }

    /// Whether the end of `input` is in it, however that was wrapped.
    pub fn shows_end_of(&self, input: &str) -> bool {
        const TAIL_CHARS: usize = 48;
        let (shown, sent) = (letters(&self.text), letters(input));
        match &sent[sent.len().saturating_sub(TAIL_CHARS)..] {
            [] => !self.text.is_empty(),
            // A small box may be full before it holds that much.
            tail if shown.len() < tail.len() => self.rows >= FULL_BOX_LINES && tail.ends_with(&shown),
            tail => shown.windows(tail.len()).any(|window| window == tail),
        }
    }

    /// Whether it has something besides `input`. A hint may follow a command.
    pub fn holds_more_than(&self, input: &str) -> bool {
        let (shown, sent) = (letters(&self.text), letters(input));
        shown.len() > sent.len() && !(input.starts_with('/') && shown.starts_with(&sent))
    }

    /// Whether a box that holds all of `input` could show just what this one does.
    pub fn may_look_the_same_with(&self, input: &str) -> bool {
        let (shown, sent) = (letters(&self.text), letters(input));
        sent.ends_with(&shown) && (sent.len() == shown.len() || self.rows >= FULL_BOX_LINES)
    }
}

/// Claude Code composes accents, and a terminal may not give back symbols as they were sent.
fn letters(text: &str) -> Vec<char> {
    text.nfc().filter(|c| c.is_ascii_graphic() || c.is_alphanumeric()).collect()
}

/// The plain text, less what is dim: placeholders and suggestions. The cursor hides that their first letter is.
fn without_hints(screen: &str) -> String {
    let (mut text, mut is_dim, mut is_reversed, mut cursor) = (String::new(), false, false, None);
    for (index, piece) in screen.split("\u{1b}[").enumerate() {
        let (codes, shown) = piece.split_once('m').filter(|_| index > 0).unwrap_or(("-", piece));
        // What follows 38, 48 or 58 is a colour.
        for code in codes.split(';').take_while(|code| !matches!(*code, "38" | "48" | "58")) {
            match code {
                "" | "0" => (is_dim, is_reversed) = (false, false),
                "2" | "22" => is_dim = code == "2",
                "7" | "27" => is_reversed = code == "7",
                _ => {}
            }
        }
        for c in shown.chars() {
            match cursor.take() {
                Some(at) if is_dim && c != '\n' => text.truncate(at),
                _ if is_reversed && c != '\n' => cursor = Some(text.len()),
                _ => {}
            }
            text.extend(Some(c).filter(|c| !is_dim || *c == '\n'));
        }
    }
    strip_ansi_escapes::strip_str(text)
}
