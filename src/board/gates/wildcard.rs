//! `*`, `?`, `[a-z]` and `{a,b}`, matched directly: the hook has no time to compile a regular expression.

const MAX_ALTERNATIVES: usize = 1000;
const MAX_EXPANDED_BYTES: usize = 1 << 20;

pub fn has_any(text: &str) -> bool {
    text.contains(['*', '?', '['])
}

pub fn matches(pattern: &str, text: &str) -> bool {
    let (mut pattern, mut text, mut retry) = (pattern, text, None);
    loop {
        if let Some(rest) = pattern.strip_prefix('*') {
            (pattern, retry) = (rest, Some((rest, text)));
            continue;
        }
        let Some(c) = text.chars().next() else { return pattern.is_empty() };
        if let Some(rest) = after_one(pattern, c) {
            (pattern, text) = (rest, &text[c.len_utf8()..]);
        } else if let Some((after_star, from)) = retry {
            (pattern, text) = (after_star, &from[from.ceil_char_boundary(1)..]);
            retry = Some((pattern, text));
        } else {
            return false;
        }
    }
}

/// The rest of the pattern, if its first element fits the character.
fn after_one(pattern: &str, c: char) -> Option<&str> {
    let Some((class, rest)) = pattern.strip_prefix('[').and_then(|rest| rest.split_once(']')) else {
        return pattern.strip_prefix(['?', c]);
    };
    let members: Vec<char> = class.trim_start_matches(['!', '^']).chars().collect();
    let in_range = members.windows(3).any(|range| range[1] == '-' && (range[0]..=range[2]).contains(&c));
    ((in_range || members.contains(&c)) != class.starts_with(['!', '^'])).then_some(rest)
}

/// `a{b,c}` gives `ab` and `ac`. `None` if there would be too many.
pub fn alternatives(text: &str, [open, comma, close]: [char; 3]) -> Option<Vec<String>> {
    let (mut done, mut waiting, mut bytes) = (Vec::new(), vec![text.to_owned()], 0);
    while let Some(text) = waiting.pop() {
        let mut start = None;
        let innermost = text.char_indices().find_map(|(at, c)| {
            start = if c == open { Some(at) } else { start };
            let from = start.take_if(|_| c == close)?;
            text[from..at].contains(comma).then_some((from, at))
        });
        let Some((from, to)) = innermost else {
            done.push(text);
            continue;
        };
        for choice in text[from + open.len_utf8()..to].rsplit(comma) {
            waiting.push([&text[..from], choice, &text[to + close.len_utf8()..]].concat());
            bytes += text.len();
            if done.len() + waiting.len() > MAX_ALTERNATIVES || bytes > MAX_EXPANDED_BYTES {
                return None;
            }
        }
    }
    Some(done)
}
