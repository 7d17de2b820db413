//! An export as one page that needs nothing else. Its policy allows its own style and embedded images, and no more.

use base64::prelude::{BASE64_STANDARD, Engine};
use pulldown_cmark::{Alignment, CodeBlockKind, Event, Options, Parser, Tag, TagEnd, TextMergeStream};
use sha2::{Digest, Sha256};
use similar::ChangeTag;

use super::colours::coloured;
use super::part::{Fold, Image, Part, escaped, is_harmless, minute};
use crate::board::conversation::EntryKind;
use crate::board::text::printable;

const STYLE: &str = concat!(include_str!("page.css"), include_str!("icons.css"));

pub fn render(part: Part) -> String {
    match part {
        Part::Head { title, facts } => head(&escaped(&title), &facts),
        Part::Section(name) => format!("<h2 class=\"section\">{name}</h2>\n"),
        Part::Prompt { author, at, text, images } => {
            let time = at.map(|at| format!("<time datetime=\"{}\">{}</time>", at.timestamp(), minute(at)));
            let (time, text, images) = (time.unwrap_or_default(), escaped(text.trim_end()), gallery(&images));
            format!(
                "<div class=\"prompt\"><p class=\"author\"><b>{author}</b>{time}</p><p dir=\"auto\">{text}</p>{images}</div>\n"
            )
        }
        Part::Reply(text) => format!("<div class=\"reply markdown\" dir=\"auto\">{}</div>\n", markdown(&text)),
        Part::Prose(text) => format!("<div class=\"prose markdown\" dir=\"auto\">{}</div>", markdown(&text)),
        Part::Remark(kind, text) => {
            let class = match kind {
                EntryKind::Command => "command icon-terminal",
                EntryKind::Error => "error icon-info",
                _ => "icon-info",
            };
            format!("<p class=\"remark {class}\"><span dir=\"auto\">{}</span></p>\n", escaped(text.trim_end()))
        }
        Part::Open(fold) => opening(&fold),
        Part::Close => "</div></details>\n".to_owned(),
        Part::Code { language, text } => format!("<pre><code>{}</code></pre>", coloured(&language, text.trim_end())),
        Part::Diff(lines) => {
            let line = |(change, text): &(ChangeTag, String)| {
                let tag = match change {
                    ChangeTag::Equal => "span",
                    ChangeTag::Delete => "del",
                    ChangeTag::Insert => "ins",
                };
                format!("<{tag}>{}</{tag}>", escaped(text))
            };
            format!("<pre class=\"diff\">{}</pre>", lines.iter().map(line).collect::<String>())
        }
        Part::Fields(fields) => {
            let field =
                |(name, value): &(String, String)| format!("<dt>{}</dt><dd>{}</dd>", escaped(name), escaped(value));
            format!("<dl>{}</dl>", fields.iter().map(field).collect::<String>())
        }
        Part::Output { text, images, .. } if text.trim().is_empty() && !images.is_empty() => gallery(&images),
        Part::Output { text, failed, images } => {
            let text = if text.trim().is_empty() { "No output" } else { text.trim_end() };
            let class = if failed { "output failed" } else { "output" };
            format!("<pre class=\"{class}\"><samp>{}</samp></pre>{}", escaped(text), gallery(&images))
        }
        Part::Foot(text) => format!("</main>\n<footer>{}</footer>\n</body>\n</html>\n", escaped(&text)),
    }
}

fn head(title: &str, facts: &[String]) -> String {
    let hash = BASE64_STANDARD.encode(Sha256::digest(STYLE));
    let facts: String = facts.iter().map(|fact| format!("<li>{}</li>", escaped(fact))).collect();
    format!(
        r#"<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'sha256-{hash}'; img-src data:; base-uri 'none'; form-action 'none'">
<meta http-equiv="X-DNS-Prefetch-Control" content="off">
<meta name="referrer" content="no-referrer">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{title}</title>
<link rel="icon" href="data:,">
<style>{STYLE}</style>
</head>
<body>
<header><h1 dir="auto">{title}</h1><ul>{facts}</ul></header>
<main>
"#
    )
}

fn opening(fold: &Fold) -> String {
    let span = |class: &str, text: &str| match text {
        "" => String::new(),
        _ => format!("<span class=\"{class}\">{}</span>", escaped(text)),
    };
    format!(
        "<details{}><summary class=\"icon-{}\"><b>{}</b>{}{}</summary><div class=\"{}\">",
        if fold.is_open { " open" } else { "" },
        fold.icon,
        escaped(&fold.name),
        span("gist", &fold.summary),
        span(if fold.failed { "note failed" } else { "note" }, &fold.note),
        if fold.is_group { "group" } else { "box" },
    )
}

fn gallery(images: &[Image]) -> String {
    let image = |image: &Image| match image {
        Image::Embedded(address) => format!("<img alt=\"An image from the conversation\" src=\"{address}\">"),
        Image::LeftOut => "<i>An image was left out for its size.</i>".to_owned(),
    };
    match images {
        [] => String::new(),
        _ => format!("<div class=\"images\">{}</div>", images.iter().map(image).collect::<String>()),
    }
}

/// HTML in it stays text, since Claude writes `Vec<T>` in prose. An image becomes a link, which loads nothing.
fn markdown(text: &str) -> String {
    let parser =
        Parser::new_ext(text, Options::ENABLE_TABLES | Options::ENABLE_STRIKETHROUGH | Options::ENABLE_TASKLISTS);
    // What ends each open link or image, and the language of the open block of code.
    let (mut endings, mut language) = (Vec::<String>::new(), None::<String>);
    let harmless = TextMergeStream::new(parser).map(|event| {
        // The parser has turned `&#27;` into an escape, and the page may be printed on a terminal.
        let event = if let Event::Text(text) = event { Event::Text(printable(&text).into()) } else { event };
        let is_image = matches!(event, Event::Start(Tag::Image { .. }));
        match event {
            Event::Html(text) | Event::InlineHtml(text) => Event::Text(text),
            Event::Start(Tag::HtmlBlock) => Event::Start(Tag::Paragraph),
            Event::End(TagEnd::HtmlBlock) => Event::End(TagEnd::Paragraph),
            Event::Start(Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. }) => {
                let dest_url = printable(&dest_url);
                let (before, after) = if is_image { ("[image: ", "]") } else { ("", "") };
                let (start, end) = match is_harmless(&dest_url) && endings.is_empty() {
                    true => (
                        format!("<a href=\"{0}\" title=\"{0}\" rel=\"noreferrer\">", escaped(&dest_url)),
                        "</a>".to_owned(),
                    ),
                    false => (String::new(), format!(" ({})", escaped(&dest_url))),
                };
                endings.push(format!("{after}{end}"));
                Event::InlineHtml(format!("{start}{before}").into())
            }
            Event::End(TagEnd::Link | TagEnd::Image) => Event::InlineHtml(endings.pop().unwrap_or_default().into()),
            Event::TaskListMarker(is_done) => {
                let state = if is_done { "checked aria-label=\"Done\"" } else { "aria-label=\"To do\"" };
                Event::InlineHtml(format!("<input type=\"checkbox\" disabled {state}> ").into())
            }
            // An alignment is written as a style, which the policy refuses.
            Event::Start(Tag::Table(columns)) => Event::Start(Tag::Table(vec![Alignment::None; columns.len()])),
            Event::Start(Tag::CodeBlock(kind)) => {
                language = Some(if let CodeBlockKind::Fenced(name) = kind { name.to_string() } else { String::new() });
                Event::Start(Tag::CodeBlock(CodeBlockKind::Indented))
            }
            Event::End(TagEnd::CodeBlock) => {
                language = None;
                Event::End(TagEnd::CodeBlock)
            }
            Event::Text(text) => match &language {
                Some(language) => Event::Html(coloured(language, &text).into()),
                None => Event::Text(text),
            },
            other => other,
        }
    });
    let mut html = String::new();
    pulldown_cmark::html::push_html(&mut html, harmless);
    html
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_entity_does_not_become_a_control_character() {
        assert_eq!(markdown("a&#27;[31mb&#7;&#x202e;c"), "<p>abc</p>\n");
        assert_eq!(markdown("[a](file:b&#27;[2Jc)"), "<p>a (file:bc)</p>\n");
    }
}
