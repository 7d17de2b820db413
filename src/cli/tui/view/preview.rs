//! The selected card: its facts, the end of its conversation, and what it waits for.

use ratatui::layout::{self, Rect};
use ratatui::text::Span;

use super::bars::sentences;
use super::columns::status_style;
use super::{Canvas, conversation};
use crate::api::wire::Card;
use crate::board::CardAction;
use crate::cli::brief::{self, joined};
use crate::cli::output;
use crate::cli::tui::answer::Sight;
use crate::cli::tui::app::App;
use crate::cli::tui::keys::Target;
use crate::cli::tui::preview::{Preview, Window};
use crate::cli::tui::text::{self, AMBER, BOLD, DIM, Margin, PLAIN, RED, Row, paragraph, span};
use crate::cli::usage::words;

pub fn draw(app: &mut App, canvas: &mut Canvas, area: Rect) {
    let earlier = app.sight.take();
    let Some(card) = app.opened.as_ref().or(app.lanes.selected()).and_then(|id| app.live.cards.get(id)) else { return };
    let border = if card.blocked {
        AMBER
    } else if app.opened.is_some() {
        PLAIN
    } else {
        DIM
    };
    let inner = canvas.panel(area, span(&card.title, BOLD), border).inner(layout::Margin::new(1, 0));
    canvas.targets.push((area, Target::Preview));
    if inner.height < 2 {
        return;
    }
    canvas.row(inner, facts(card));
    let body = Rect { y: inner.y + 1, height: inner.height - 1, ..inner };

    let (width, height, scrolled) = (body.width.into(), usize::from(body.height), &mut app.preview);
    let afterword = afterword(card, scrolled, width);
    scrolled.lay_out(card, width);
    let (conversation, ask) = scrolled.rows();
    let ask_start = conversation.len() + afterword.len();
    let length = ask_start + ask.len();
    let last = length.saturating_sub(height);
    let resting = last.min(ask_start);
    let top = scrolled.top.unwrap_or(resting).min(last);
    canvas.rows(body, conversation.iter().chain(&afterword).chain(ask).skip(top).take(height).cloned());
    scrolled.was_shown(Window { top, height, resting, last });

    let edge = Canvas::bottom_edge(area);
    if scrolled.is_far_from_end() {
        canvas.row_at_right(edge, Span::styled(" G to the end ", BOLD));
    } else if top < last {
        canvas.row_at_right(edge, Span::styled(format!(" ↓{} ", last - top), BOLD));
    }
    let is_in_view = top + height > ask_start && app.dialog.is_none();
    if let Some(ask) = card.asks.first().filter(|_| is_in_view) {
        let sight = app.sight.insert(Sight::of(ask, earlier, top <= ask_start, top == last));
        // Right below the ask, where there is room.
        let place = match length + 1 < height {
            true => Rect::new(body.x + 1, body.y + length as u16 + 1, body.width - 1, 1),
            false => edge,
        };
        canvas.hints(place, sight.hints(ask, app.opened.is_some()), AMBER);
    }
}

fn facts(card: &Card) -> Row {
    let standing = output::standing(card.column, card.reason);
    let facts = [
        Some(text::age(card.since)),
        (card.asks.len() > 1).then(|| format!("{} asks", card.asks.len())),
        Some(output::whereabouts(card)),
        card.branch.clone(),
        card.tasks.as_ref().map(|tasks| format!("{}/{} tasks", tasks.done, tasks.total)),
        (card.subagents_running > 0).then(|| output::counted(card.subagents_running.into(), "subagent")),
        Some(brief::notes(card).join(" · ")),
        (card.tokens.total() > 0 && card.cost.usd.is_some()).then(|| words::dollars(&card.cost)),
    ];
    vec![Span::styled(standing, status_style(card)), Span::styled(" · ", DIM), span(&joined(facts), DIM)].into()
}

/// What follows the conversation, or stands in for it.
fn afterword(card: &Card, preview: &Preview, width: usize) -> Vec<Row> {
    let mut parts = Vec::new();
    let mut add = |text: &str, style, mark| parts.push(paragraph(text, style, width, Margin(mark, "  ", style)));
    if card.session_ids.is_empty() {
        match card.task.as_ref().map(|task| &task.prompt).filter(|prompt| !prompt.is_empty()) {
            Some(prompt) => add(prompt, PLAIN, conversation::PROMPT_MARK),
            None => add(card.detail.as_ref().unwrap_or(&card.evidence.text), DIM, "  "),
        }
    }
    if let Some(error) = &preview.failure {
        add(&sentences(&error.message, &error.hint), RED, "✗ ");
    }
    for prompt in &card.queue.prompts {
        add(&format!("Queued: {}", output::fit(&prompt.text, width.saturating_sub(11))), DIM, "  ");
    }
    if let Some(why) = card.queue.paused.as_ref().filter(|_| !card.queue.prompts.is_empty()) {
        add(&format!("The queue is paused. {why}"), AMBER, "! ");
    }
    if let Some(cause) = &card.launch_error {
        add(&sentences(&cause.message, &cause.hint), RED, "✗ ");
    }
    if let Some(why) = card.unavailable.iter().find(|why| why.action == CardAction::Answer) {
        let detail = card.detail.as_deref().map(|detail| format!("{detail}\n")).unwrap_or_default();
        add(&format!("{detail}{}", sentences(&why.message, &why.hint)), AMBER, "● ");
    }
    if let Some(caveat) = &card.caveat {
        add(caveat, AMBER, "! ");
    }
    let gap = (!card.asks.is_empty()).then(Row::default);
    parts.into_iter().flat_map(|rows| [Row::default()].into_iter().chain(rows)).chain(gap).collect()
}
