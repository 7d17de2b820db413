//! Makes hostile text safe to show in one line or in a terminal.

/// Removes terminal escapes, control characters other than newline and tab, and marks that reorder text.
pub fn printable(text: &str) -> String {
    let keep = |c: &char| {
        let reorders = matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
        matches!(c, '\n' | '\t') || !(c.is_control() || reorders)
    };
    if text.contains('\u{1b}') {
        // The stripper drops tabs as well, so it gets the pieces between them.
        let pieces: Vec<String> = text.split('\t').map(strip_ansi_escapes::strip_str).collect();
        pieces.join("\t").chars().filter(keep).collect()
    } else {
        text.chars().filter(keep).collect()
    }
}

/// Printable, with white space collapsed, and at most `max_chars` long.
pub fn one_line(text: &str, max_chars: usize) -> String {
    let text = text.trim_start();
    // Enough for any line, and a 13 MB text costs no more than a short one.
    let head = prefix(text, max_chars * 8);
    let line = printable(head).split_whitespace().collect::<Vec<_>>().join(" ");
    if head.len() == text.len() && line.chars().count() <= max_chars {
        return line;
    }
    let kept: String = line.chars().take(max_chars.saturating_sub(1)).collect();
    format!("{}…", kept.trim_end())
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

/// The last part of a path.
pub fn folder_name(path: &str) -> &str {
    path.rsplit(['/', '\\']).find(|part| !part.is_empty()).unwrap_or(path)
}
