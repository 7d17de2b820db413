//! Claude's Markdown as rows. A table stays as it was written.

use pulldown_cmark::{Event, Parser, Tag, TagEnd};
use ratatui::style::{Modifier, Style};
use ratatui::text::Span;

use crate::board::text::printable;
use crate::cli::tui::text::{self, ACCENT, BOLD, DIM, Margin, PLAIN, Row};

pub fn rows(markdown: &str, width: usize) -> Vec<Row> {
    let mut page = Page { width, ..Page::default() };
    Parser::new(markdown).for_each(|event| page.take(event));
    page.end_line();
    while page.rows.pop_if(|row| row.spans.is_empty()).is_some() {}
    page.rows
}

#[derive(Default)]
struct Page {
    width: usize,
    rows: Vec<Row>,
    line: Vec<Span<'static>>,
    /// One for each open tag.
    styles: Vec<Style>,
    /// The next number of each open list that has numbers.
    lists: Vec<Option<u64>>,
    bullet: Option<String>,
    links: Vec<String>,
}

impl Page {
    fn take(&mut self, event: Event) {
        let style = self.styles.last().copied().unwrap_or_default();
        match event {
            Event::Start(tag) => {
                let added = self.start(tag);
                self.styles.push(style.patch(added));
            }
            Event::End(tag) => {
                self.styles.pop();
                self.end(tag);
            }
            Event::Text(text) | Event::Html(text) | Event::InlineHtml(text) => self.write(&text, style),
            Event::Code(code) => self.write(&code, style.patch(ACCENT)),
            Event::SoftBreak | Event::HardBreak => self.end_line(),
            Event::Rule => self.write("───\n", DIM),
            _ => {}
        }
    }

    fn start(&mut self, tag: Tag) -> Style {
        match tag {
            Tag::Heading { .. } | Tag::Strong => return BOLD,
            Tag::Emphasis | Tag::BlockQuote(_) => return PLAIN.add_modifier(Modifier::ITALIC),
            Tag::CodeBlock(_) => {
                self.end_line();
                return ACCENT;
            }
            Tag::Link { dest_url, .. } => self.links.push(dest_url.into_string()),
            Tag::List(first) => {
                self.end_line();
                self.lists.push(first);
            }
            Tag::Item => {
                let number = self.lists.last_mut().and_then(|next| next.replace((*next)? + 1));
                self.bullet = Some(number.map_or("• ".to_owned(), |number| format!("{number}. ")));
            }
            _ => {}
        }
        PLAIN
    }

    fn end(&mut self, tag: TagEnd) {
        match tag {
            TagEnd::Link => {
                let address =
                    self.links.pop().filter(|address| self.line.last().is_none_or(|it| it.content != *address));
                address.into_iter().for_each(|address| self.write(&format!(" ({address})"), DIM));
            }
            TagEnd::Item => self.end_line(),
            TagEnd::Paragraph | TagEnd::Heading(_) | TagEnd::CodeBlock | TagEnd::HtmlBlock | TagEnd::List(_) => {
                self.end_line();
                self.lists.pop_if(|_| matches!(tag, TagEnd::List(_)));
                if self.lists.is_empty() {
                    self.rows.push(Row::default());
                }
            }
            _ => {}
        }
    }

    /// It is made safe here, after the parser has turned `&#27;` into an escape.
    fn write(&mut self, text: &str, style: Style) {
        for line in printable(text).replace('\t', "    ").split_inclusive('\n') {
            self.line.push(Span::styled(line.trim_end_matches('\n').to_owned(), style));
            if line.ends_with('\n') {
                self.end_line();
            }
        }
    }

    fn end_line(&mut self) {
        if self.line.is_empty() {
            return;
        }
        let bullet = self.bullet.take();
        let depth = self.lists.len().min(6) + usize::from(bullet.is_none());
        let first = "  ".repeat(depth) + &bullet.unwrap_or_default();
        let rest = " ".repeat(text::cells(&first));
        self.rows.extend(text::wrap(&std::mem::take(&mut self.line), self.width, Margin(&first, &rest, PLAIN)));
    }
}
