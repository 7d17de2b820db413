//! An ask, uncut. Every row that Claude wrote stands behind a bar, so none can pass for andon's own.

use ratatui::style::Style;
use ratatui::text::Span;

use crate::board::ask::{Ask, AskContent, AskKind};
use crate::cli::output;
use crate::cli::tui::text::{AMBER, BOLD, DIM, GREEN, INDENT, Margin, PLAIN, RED, Row, spelled, wrap};

/// A broken bar marks where a long line goes on.
const BAR: Margin = Margin("┃ ", "┆ ", AMBER);

pub fn rows(ask: &Ask, width: usize) -> Vec<Row> {
    let line = |text: &str, style| Span::styled(spelled(text).replace('\n', "\\n"), style);
    let say = |text: &str, style| wrap(&[line(text, style)], width, INDENT);
    let quote = |text: &str, style_of: fn(&str) -> Style| -> Vec<Row> {
        spelled(text).lines().flat_map(|line| wrap(&[Span::styled(line, style_of(line))], width, BAR)).collect()
    };
    let (heading, place) = match ask.kind {
        AskKind::Question => ("Claude asks".to_owned(), String::new()),
        AskKind::Plan => ("Approve this plan?".to_owned(), String::new()),
        _ if matches!(&ask.content, AskContent::Edit { path, .. } if path.starts_with('/')) => {
            (format!("Allow {}?", ask.tool), String::new())
        }
        AskKind::Permission | AskKind::Gate => (format!("Allow {}?", ask.tool), format!(" in {}", ask.cwd)),
    };
    let agent = ask.agent.as_ref().map(|agent| format!(" from subagent {agent}")).unwrap_or_default();
    let heading = [line(&heading, AMBER.patch(BOLD)), line(&format!("{agent}{place}"), DIM)];
    let mut rows = wrap(&heading, width, Margin("● ", "  ", AMBER));
    if let Some(gate) = &ask.gate {
        rows.extend(say(&format!("Held by the gate {}. {}", gate.name, gate.why), PLAIN));
    }
    match &ask.content {
        AskContent::Command { command, description } => {
            rows.extend(description.iter().flat_map(|words| say(&format!("Claude says: {words}"), DIM)));
            rows.extend(quote(command, |_| BOLD));
        }
        AskContent::Edit { path, diff, is_new_file } => {
            rows.extend(say(&format!("{} {path}", if *is_new_file { "Creates" } else { "Changes" }), PLAIN));
            rows.extend(quote(diff, |line| match line.chars().next() {
                Some('+') => GREEN,
                Some('-') => RED,
                Some('@') => DIM,
                _ => PLAIN,
            }));
        }
        AskContent::Questions { questions } => {
            for question in questions {
                let several = if question.multiple { " (one or more)" } else { "" };
                rows.extend(quote(&format!("{}{several}", question.question), |_| BOLD));
                for (number, option) in (1..).zip(&question.options) {
                    let about = option.description.as_ref().map(|about| format!("  {about}")).unwrap_or_default();
                    let number = Span::styled(format!("{number} "), AMBER.patch(BOLD));
                    rows.extend(wrap(&[number, line(&option.label, PLAIN), line(&about, DIM)], width, BAR));
                }
            }
        }
        AskContent::Plan { markdown } if markdown.trim().is_empty() => {
            rows.extend(say("Claude wants to leave plan mode, and wrote no plan.", PLAIN));
        }
        AskContent::Plan { markdown } => {
            rows.extend(quote(markdown, |line| if line.starts_with('#') { BOLD } else { PLAIN }));
        }
        AskContent::Input { json } => rows.extend(quote(json, |_| PLAIN)),
    }
    rows.extend(ask.always.iter().flat_map(|rule| say(&format!("Always adds the rule {rule}"), DIM)));
    if let Some(at) = ask.expires_at {
        rows.extend(say(&format!("At {} it is left to the terminal.", output::local_time(at)), DIM));
    }
    rows
}
