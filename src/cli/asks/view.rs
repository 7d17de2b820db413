//! An ask in full. Every line that Claude wrote stands behind a bar, so none can pass for andon's own.

use std::io::{self, Write};

use anstyle::Style;

use crate::api::wire::{Card, CardQuery};
use crate::board::ask::{Ask, AskContent, Question};
use crate::board::text::revealed;
use crate::board::{CardAction, Column};
use crate::cli::output::{self, AMBER, BOLD, DIM, GREEN, RED, clean};

pub fn waiting() -> CardQuery {
    CardQuery { all: Some(true), column: Some(Column::Waiting), ..CardQuery::default() }
}

pub fn list(out: &mut dyn Write, asks: &[Ask], waiting: &[Card]) -> io::Result<()> {
    for ask in asks {
        let card = waiting.iter().find(|card| card.id == ask.card_id);
        let title = card.map_or(ask.card_id.as_str(), |card| &card.title);
        writeln!(out, "{BOLD}{}{BOLD:#}", clean(title))?;
        describe(out, ask)?;
        if let Some(doubt) = card.and_then(|card| card.caveat.as_ref()) {
            writeln!(out, "{AMBER}{}{AMBER:#}", clean(doubt))?;
        }
        writeln!(out)?;
    }
    if asks.is_empty() {
        writeln!(out, "No ask is open.")?;
    }
    for card in waiting {
        for why in card.unavailable.iter().filter(|control| control.action == CardAction::Answer) {
            let [title, message, hint] = [&card.title, &why.message, &why.hint].map(|text| clean(text));
            writeln!(out, "“{title}” waits, but not here. {message}. {hint}")?;
        }
    }
    Ok(())
}

pub fn describe(out: &mut dyn Write, ask: &Ask) -> io::Result<()> {
    let line = |text: &str| revealed(text).replace('\n', "\\n");
    let agent = ask.agent.as_ref().map(|agent| format!(", from subagent {}", line(agent))).unwrap_or_default();
    let (kind, age) = (ask.kind.reason().label(), output::age(ask.asked_at));
    writeln!(out, "{}  {AMBER}{kind}{AMBER:#}  {}{agent}, in {}, for {age}", ask.id, line(&ask.tool), line(&ask.cwd))?;
    if let Some(gate) = &ask.gate {
        writeln!(out, "Held by the gate {}. {}", line(&gate.name), line(&gate.why))?;
    }
    let plain = |_: &str| Style::new();
    match &ask.content {
        AskContent::Command { command, description } => {
            if let Some(description) = description {
                writeln!(out, "{DIM}Claude says: {}{DIM:#}", line(description))?;
            }
            quote(out, command, plain)?;
        }
        AskContent::Edit { path, diff, is_new_file } => {
            writeln!(out, "{} {}", if *is_new_file { "Creates" } else { "Changes" }, line(path))?;
            quote(out, diff, |line| match line.chars().next() {
                Some('+') => GREEN,
                Some('-') => RED,
                Some('@') => DIM,
                _ => Style::new(),
            })?;
        }
        AskContent::Questions { questions } => {
            questions.iter().try_for_each(|question| quote(out, &with_options(question), plain))?;
        }
        AskContent::Plan { markdown } if markdown.trim().is_empty() => {
            writeln!(out, "Claude wants to leave plan mode, and wrote no plan.")?;
        }
        AskContent::Plan { markdown: text } | AskContent::Input { json: text } => quote(out, text, plain)?,
    }
    for rule in &ask.always {
        writeln!(out, "--always adds the rule {}", line(rule))?;
    }
    if let Some(at) = ask.expires_at {
        writeln!(out, "At {} it is left to the terminal.", output::local_time(at))?;
    }
    Ok(())
}

fn with_options(question: &Question) -> String {
    let several = if question.multiple { " (one or more)" } else { "" };
    let options = question.options.iter().map(|option| match &option.description {
        Some(description) => format!("\n  - {}: {description}", option.label),
        None => format!("\n  - {}", option.label),
    });
    format!("{}{several}{}", question.question, options.collect::<String>())
}

fn quote(out: &mut dyn Write, text: &str, style_of: impl Fn(&str) -> Style) -> io::Result<()> {
    revealed(text).lines().try_for_each(|line| {
        let style = style_of(line);
        writeln!(out, "{DIM}│{DIM:#} {style}{line}{style:#}")
    })
}
