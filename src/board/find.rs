//! Finding cards: one by whatever a person calls it, or many in board order.

use std::cmp::Reverse;
use std::sync::Arc;

use super::{Card, Column, Reason, Refusal, State};

/// The ways to name a card, most exact first. The first way that fits any card decides.
const NAMES: [fn(&Card, &str) -> bool; 6] = [
    |card, name| card.id.as_str() == name || card.links.former_ids.iter().any(|id| id.as_str() == name),
    |card, name| card.links.session_ids().chain(card.links.job.as_deref()).any(|id| id.eq_ignore_ascii_case(name)),
    |card, name| card.title() == name,
    |card, name| card.title().to_lowercase() == name.to_lowercase(),
    |card, name| card.id.as_str().starts_with(name) || card.id.as_str().trim_start_matches("card_").starts_with(name),
    |card, name| name.len() >= 8 && card.links.session_ids().any(|id| id.starts_with(name)),
];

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
    Err(Refusal::NoSuchCard(name.to_owned()))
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
    let words: Vec<String> =
        filter.text.iter().flat_map(|text| text.split_whitespace()).map(str::to_lowercase).collect();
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
    cards.sort_by_key(|card| rank(card));
    cards
}

fn mentions(card: &Card, words: &[String]) -> bool {
    let links = &card.links;
    let optional = [card.facts.first_prompt.as_deref(), links.project.as_deref(), links.branch.as_deref()];
    let fields = [card.title(), &card.machine, card.id.as_str()].into_iter().chain(optional.into_iter().flatten());
    let issue = links.issue.as_ref().map(|issue| issue.name());
    let text = fields
        .chain(issue.as_deref())
        .chain(links.session_ids())
        .chain(links.job.as_deref())
        .collect::<Vec<_>>()
        .join("\n")
        .to_lowercase();
    words.iter().all(|word| text.contains(word))
}

fn rank(card: &Card) -> impl Ord + use<> {
    let status = &card.status;
    let time = match status.column {
        Column::Backlog => card.order(),
        Column::Waiting => status.since.millis(),
        // Not by activity, which would shuffle the cards while they work.
        Column::InProgress => -status.since.millis(),
        _ => -card.facts.updated_at.millis(),
    };
    let leads = (status.reason.is_some_and(Reason::needs_approval), card.pinned(), card.needs_you());
    (status.column, Reverse(leads), time)
}
