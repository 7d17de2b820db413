//! Makes hostile text safe to show in one line or in a terminal.

use std::borrow::Cow;

/// Removes terminal escapes, control characters other than newline and tab, and marks that reorder text.
pub fn printable(text: &str) -> String {
    let keep = |c: &char| is_printable(*c);
    if text.contains('\u{1b}') {
        // The stripper drops tabs as well, so it gets the pieces between them.
        let pieces: Vec<String> = text.split('\t').map(strip_ansi_escapes::strip_str).collect();
        pieces.join("\t").chars().filter(keep).collect()
    } else {
        text.replace(|c| !is_printable(c), "")
    }
}

/// For what a person approves: all that would be obeyed or could not be seen is spelled out, as `\u{202e}`.
pub fn revealed(text: &str) -> String {
    let is_unseen = |c: char| {
        let is_odd_space = c.is_whitespace() && !matches!(c, ' ' | '\n' | '\t');
        // U+2800 is a blank in Braille. U+FE0F stays, as it is part of many an emoji.
        is_odd_space || c == '\u{2800}' || (is_ignorable(c) && c != '\u{fe0f}')
    };
    let mut shown = String::with_capacity(text.len());
    for c in text.chars() {
        if is_printable(c) && !is_unseen(c) { shown.push(c) } else { shown.extend(c.escape_default()) }
    }
    shown
}

/// The same JSON, with the characters escaped that JSON lets stand and a terminal obeys.
pub fn inert_json(json: String) -> String {
    // The first bytes of those characters.
    let suspects = memchr::memchr3_iter(0x7f, 0xc2, 0xe2, json.as_bytes());
    if suspects.filter_map(|at| json[at..].chars().next()).all(is_printable) {
        return json;
    }
    let mut inert = String::with_capacity(json.len() + 16);
    for c in json.chars() {
        if c < '\u{7f}' || is_printable(c) { inert.push(c) } else { inert += &format!("\\u{:04x}", u32::from(c)) }
    }
    inert
}

fn is_printable(c: char) -> bool {
    let reorders = matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    matches!(c, '\n' | '\t') || !(c.is_control() || reorders)
}

/// What Unicode says is drawn as nothing.
pub(super) fn is_ignorable(c: char) -> bool {
    matches!(c, '\u{ad}' | '\u{34f}' | '\u{61c}' | '\u{115f}' | '\u{1160}' | '\u{17b4}' | '\u{17b5}' | '\u{3164}')
        || matches!(c, '\u{180b}'..='\u{180f}' | '\u{200b}'..='\u{200f}' | '\u{2060}'..='\u{206f}')
        || matches!(c, '\u{fe00}'..='\u{fe0f}' | '\u{feff}' | '\u{ffa0}' | '\u{fff0}'..='\u{fffb}')
        || matches!(c, '\u{1bca0}'..='\u{1bca3}' | '\u{1d173}'..='\u{1d17a}' | '\u{e0000}'..='\u{e0fff}')
}

/// Printable, with white space collapsed, and at most `max_chars` long.
pub fn one_line(text: &str, max_chars: usize) -> String {
    let text = text.trim_start();
    // Enough for any line, and a 13 MB text costs no more than a short one.
    let head = prefix(text, max_chars * 8);
    let is_plain = !head.contains('\u{1b}');
    let stripped = if is_plain { Cow::Borrowed(head) } else { Cow::Owned(printable(head)) };
    let mut line = String::with_capacity(stripped.len().min(max_chars + 8));
    let (mut length, mut gap, mut is_cut) = (0, false, head.len() < text.len());
    for c in stripped.chars().filter(|c| is_printable(*c)) {
        if c.is_whitespace() {
            gap = length > 0;
            continue;
        }
        if length + usize::from(gap) >= max_chars {
            is_cut = true;
            break;
        }
        if std::mem::take(&mut gap) {
            line.push(' ');
            length += 1;
        }
        line.push(c);
        length += 1;
    }
    if is_cut {
        if length == max_chars {
            line.pop();
        }
        line.truncate(line.trim_end().len());
        line.push('…');
    }
    line
}

/// For Slack, desktops and panels, which all take tags in angle brackets.
pub fn as_entity(c: char) -> String {
    match c {
        '&' => "&amp;".to_owned(),
        '<' => "&lt;".to_owned(),
        '>' => "&gt;".to_owned(),
        _ => c.to_string(),
    }
}

/// The longest start of `text` that fits in `max_bytes`.
pub fn prefix(text: &str, max_bytes: usize) -> &str {
    &text[..text.floor_char_boundary(max_bytes)]
}

/// Whether `text` opens with a tag such as Claude Code's own, whose names all hold a dash or an underscore.
pub fn opening_tag(text: &str) -> Option<&str> {
    let rest = text.trim_start().strip_prefix('<')?;
    let end = rest.find(|c: char| !(c.is_ascii_lowercase() || c == '-' || c == '_'))?;
    let name = &rest[..end];
    let named_like_theirs = name.starts_with(char::is_alphabetic) && name.contains(['-', '_']);
    (named_like_theirs && rest[end..].starts_with(['>', ' '])).then_some(name)
}

pub fn counted(count: u64, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// The last part of a path.
pub fn folder_name(path: &str) -> &str {
    path.rsplit(['/', '\\']).find(|part| !part.is_empty()).unwrap_or(path)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn whatever_is_drawn_as_nothing_is_spelled_out_for_approval() {
        assert_eq!(revealed("a\u{34f}\u{115f}\u{2800}\u{fe01}\u{ffa0}"), r"a\u{34f}\u{115f}\u{2800}\u{fe01}\u{ffa0}");
        assert_eq!(revealed("é ⚠\u{fe0f}\n"), "é ⚠\u{fe0f}\n");
    }
}
