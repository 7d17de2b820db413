//! Makes a message's Markdown harmless within a larger document, and changes it no more than that takes.

use std::collections::BTreeMap;

use pulldown_cmark::{Event, HeadingLevel, Options, Parser, Tag, TagEnd};

use super::part::is_harmless;

/// Each escape can bring more to light, such as a link inside what was HTML.
const ROUNDS: usize = 6;
/// Stands for whatever follows the message.
const NEXT: &str = "\n\n### next";

/// What to insert at each offset.
type Repairs = BTreeMap<usize, String>;

/// It has no HTML, no image, no link but to a page or a mail, no definition that another message could use, no heading
/// that passes for a speaker's, and no fence that stays open.
pub fn inert(message: &str) -> String {
    // An indented start would go on with a list that ended the last message.
    let mut text = message.trim().to_owned();
    for _ in 0..ROUNDS {
        // A table's bars part what would otherwise be one span of code, and not every reader knows tables.
        let dialects = [Options::ENABLE_TABLES, Options::empty()].into_iter();
        let Some(repairs) = dialects.map(|dialect| repairs(&text, dialect)).find(|repairs| !repairs.is_empty()) else {
            return text;
        };
        let (mut repaired, mut from) = (String::new(), 0);
        for (at, insertion) in repairs {
            repaired.extend([&text[from..at], &insertion]);
            from = at;
        }
        text = repaired + &text[from..];
    }
    fenced("text", message)
}

/// In a fence that is longer than any in the text.
pub fn fenced(language: &str, text: &str) -> String {
    let longest = text.split(|c| c != '`').map(str::len).max().unwrap_or_default();
    let fence = "`".repeat(longest.max(2) + 1);
    let language = if language.chars().all(|c| c.is_ascii_alphanumeric()) { language } else { "" };
    format!("{fence}{language}\n{}\n{fence}", text.trim_end_matches('\n'))
}

fn repairs(text: &str, dialect: Options) -> Repairs {
    let whole = format!("{text}{NEXT}");
    let parser = Parser::new_ext(&whole, dialect);
    let mut escapes: Vec<usize> = parser.reference_definitions().iter().map(|(_, link)| link.span.start).collect();
    let (mut repairs, mut is_code) = (Repairs::new(), false);
    for (event, range) in parser.into_offset_iter().filter(|(_, range)| range.start < text.len()) {
        let (start, source) = (range.start, &whole[range.clone()]);
        match event {
            Event::Start(Tag::CodeBlock(_)) => {
                is_code = true;
                if range.end == whole.len() {
                    let fence: String = source.trim_start().chars().take_while(|c| matches!(c, '`' | '~')).collect();
                    repairs.insert(text.len(), format!("\n{fence}"));
                }
            }
            Event::End(TagEnd::CodeBlock) => is_code = false,
            // The rest of such a line is read again as Markdown, where a span of code needs no escape.
            Event::Html(_) => {
                escapes.extend(source.trim_start().starts_with('<').then(|| range.end - source.trim_start().len()))
            }
            Event::InlineHtml(_) | Event::Start(Tag::Image { .. }) => escapes.push(start),
            Event::Start(Tag::Link { dest_url, .. }) if !is_harmless(&dest_url) => escapes.push(start),
            Event::Start(Tag::Heading { level: level @ (HeadingLevel::H1 | HeadingLevel::H2), .. }) => {
                match source.trim_end().rfind('\n') {
                    Some(end) => escapes.extend(source[end..].find(['=', '-']).map(|rule| start + end + rule)),
                    None => _ = repairs.insert(start, if level == HeadingLevel::H1 { "##" } else { "#" }.to_owned()),
                }
            }
            // Another reader may see a tag or a footnote here.
            Event::Text(_) if !is_code => {
                let found = source.match_indices(['<', '[']).map(|(at, _)| start + at);
                escapes.extend(found.filter(|at| may_open_markup(&whole[*at..]) && !is_escaped(&whole[..*at])));
            }
            _ => {}
        }
    }
    repairs.extend(escapes.into_iter().filter(|at| *at < text.len()).map(|at| (at, "\\".to_owned())));
    repairs
}

fn may_open_markup(text: &str) -> bool {
    let is_tag = |rest: &str| rest.starts_with(|c: char| c.is_ascii_alphabetic() || "/!?".contains(c));
    text.starts_with("[^") || text.strip_prefix('<').is_some_and(is_tag)
}

fn is_escaped(before: &str) -> bool {
    (before.len() - before.trim_end_matches('\\').len()) % 2 == 1
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn only_what_could_act_is_changed() {
        let harmless = "### Plan\n\n- `Vec<T>`, a < b and [docs](https://example.com)\n\n```html\n<b>![a](b)\n```";
        for (message, expected) in [
            (harmless, harmless),
            ("A Vec<T>.\n\n<div>\n`<b>`\n</div>", "A Vec\\<T>.\n\n\\<div>\n`<b>`\n\\</div>"),
            ("[a](javascript:go()) <javascript:go()>", "\\[a](javascript:go()) \\<javascript:go()>"),
            ("![a](https://example.com/a.png)", "\\![a](https://example.com/a.png)"),
            ("[a]: https://example.com", "\\[a]: https://example.com"),
            ("# One\n## You\nTwo\n---", "### One\n### You\nTwo\n\\---"),
            ("````rust\nlet a;\n```", "````rust\nlet a;\n```\n````"),
        ] {
            assert_eq!(inert(message), expected);
        }
    }

    proptest! {
        #![proptest_config(crate::board::seeded(500))]

        #[test]
        fn no_message_acts_or_reaches_into_the_next(
            messages in prop::collection::vec(r"(<b>|<!--|<script>|</details>|```|~~~|`|\n|\n\n|    |> |- |# |===|\||\|-\|\n|!|\[a\]|\(javascript:x\)|\(http://x\)|: |\\|é){0,16}", 2),
        ) {
            let document = format!("{}\n\n{}\n\n## End", inert(&messages[0]), inert(&messages[1]));
            let mut speakers = 0;
            for event in Parser::new_ext(&document, Options::ENABLE_TABLES) {
                match event {
                    Event::Html(_) | Event::InlineHtml(_) | Event::Start(Tag::Image { .. }) => prop_assert!(false, "{}", document),
                    Event::Start(Tag::Link { dest_url, .. }) => prop_assert!(dest_url.starts_with("http"), "{}", document),
                    Event::Start(Tag::Heading { level, .. }) => speakers += usize::from(level <= HeadingLevel::H2),
                    _ => {}
                }
            }
            prop_assert_eq!(speakers, 1, "{}", document);
        }
    }
}
