//! Finding cards: one by whatever a person calls it, or many in board order.

use std::cmp::Reverse;
use std::sync::Arc;

use super::{Card, Column, Reason, Refusal, State, Time};
use unicode_normalization::UnicodeNormalization;

/// The ways to name a card, most exact first. The first way that fits any card decides.
const NAMES: [fn(&Card, &str) -> bool; 7] = [
    |card, name| card.id.as_str() == name || card.links.former_ids.iter().any(|id| id.as_str() == name),
    |card, name| card.links.session_ids().chain(card.links.job.as_deref()).any(|id| id.eq_ignore_ascii_case(name)),
    |card, name| card.title() == name,
    |card, name| is_same_title(card.title(), name),
    |card, name| card.id.as_str().starts_with(name) || card.id.as_str().trim_start_matches("card_").starts_with(name),
    |card, name| name.len() >= 8 && card.links.session_ids().any(|id| id.starts_with(name)),
    // Claude Code renames a card within seconds of its start, and a script goes on with the name that it knows.
    |card, name| card.all_titles().into_iter().chain(card.opening_title().as_deref()).any(|it| is_same_title(it, name)),
];

fn is_same_title(title: &str, name: &str) -> bool {
    title.to_lowercase().nfc().eq(name.to_lowercase().nfc())
}

pub fn find<'a>(state: &'a State, reference: &str) -> Result<&'a Arc<Card>, Refusal> {
    let name = reference.trim();
    if let Some(card) = state.card(&name.to_owned().into()).filter(|card| state.worlds.contains_key(&card.machine)) {
        return Ok(card);
    }
    for fits in NAMES.iter().filter(|_| !name.is_empty()) {
        let found: Vec<_> = state.cards().filter(|card| fits(card, name)).collect();
        match found[..] {
            [] => {}
            [card] => return Ok(card),
            _ => {
                let some = found.iter().rev().take(5).map(|card| (card.id.clone(), card.title().to_owned()));
                return Err(Refusal::Ambiguous(name.to_owned(), some.collect()));
            }
        }
    }
    let words = Words::new(name);
    let alike = state.cards().filter(|card| !words.is_empty() && words.occur_in([card.title()].into_iter()));
    let some: Vec<_> = alike.map(|card| (card.id.clone(), card.title().to_owned())).take(5).collect();
    Err(if some.is_empty() { Refusal::NoSuchCard(name.to_owned()) } else { Refusal::OnlyAlike(name.to_owned(), some) })
}

#[derive(Debug, Default)]
pub struct Filter {
    pub with_archive: bool,
    pub with_hidden: bool,
    pub column: Option<Column>,
    pub text: Option<String>,
    pub project: Option<String>,
    pub machine: Option<String>,
}

pub fn select<'a>(state: &'a State, filter: &Filter) -> Vec<&'a Arc<Card>> {
    let words = Words::new(filter.text.as_deref().unwrap_or_default());
    let in_column = |card: &Card| match filter.column {
        Some(column) => card.status.column == column,
        None => filter.with_archive || card.status.column != Column::Archive,
    };
    let shows_hidden = filter.with_hidden || filter.project.is_some();
    let mut cards: Vec<_> = state
        .cards()
        .filter(|card| in_column(card))
        .filter(|card| shows_hidden || !state.settings.look_of(card).is_some_and(|look| look.hidden))
        .filter(|card| filter.project.is_none() || card.links.project == filter.project)
        .filter(|card| filter.machine.as_ref().is_none_or(|machine| card.machine == *machine))
        .filter(|card| words.is_empty() || mentions(card, &words))
        .collect();
    cards.sort_by_cached_key(|card| Standing::of(card).rank());
    cards
}

fn mentions(card: &Card, words: &Words) -> bool {
    let links = &card.links;
    let optional = [card.facts.first_prompt.as_deref(), links.project.as_deref(), links.branch.as_deref()];
    let fields = [card.title(), &card.machine, card.id.as_str()].into_iter().chain(optional.into_iter().flatten());
    let issue = links.issue.as_ref().map(|issue| issue.name());
    words.occur_in(fields.chain(issue.as_deref()).chain(links.session_ids()).chain(links.job.as_deref()))
}

/// What a person typed to narrow the board.
#[derive(Debug, Default)]
pub struct Words(Vec<String>);

impl Words {
    pub fn new(text: &str) -> Self {
        Self(text.split_whitespace().map(folded).collect())
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Each in some field, in any letter case, and with or without accents.
    pub fn occur_in<'a>(&self, fields: impl Iterator<Item = &'a str>) -> bool {
        let text = folded(&fields.collect::<Vec<_>>().join("\n"));
        self.0.iter().all(|word| text.contains(word))
    }
}

fn folded(text: &str) -> String {
    let lower = text.to_lowercase();
    if lower.is_ascii() { lower } else { lower.nfd().filter(|c| !('\u{300}'..='\u{36f}').contains(c)).nfc().collect() }
}

/// What decides a card's place on the board. Cards of one rank go by their ids.
pub struct Standing {
    pub column: Column,
    pub reason: Option<Reason>,
    pub pinned: bool,
    pub needs_you: bool,
    pub order: i64,
    pub since: Time,
    pub updated_at: Time,
}

impl Standing {
    fn of(card: &Card) -> Self {
        Self {
            column: card.status.column,
            reason: card.status.reason,
            pinned: card.pinned(),
            needs_you: card.needs_you(),
            order: card.order(),
            since: card.status.since,
            updated_at: card.facts.updated_at,
        }
    }

    pub fn rank(self) -> impl Ord {
        let time = match self.column {
            Column::Backlog => self.order,
            Column::Waiting => self.since.millis(),
            // Not by activity, which would shuffle the cards while they work.
            Column::InProgress => -self.since.millis(),
            _ => -self.updated_at.millis(),
        };
        let leads = (self.reason.is_some_and(Reason::needs_approval), self.pinned, self.needs_you);
        (self.column, Reverse(leads), time)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_filter_ignores_accents_however_they_are_spelled() {
        let fits = |typed| Words::new(typed).occur_in(["Retry Café invoices"].into_iter());
        assert_eq!(["retry cafe", "CAFE\u{301}", "cafés"].map(fits), [true, true, false]);
    }
}
