//! Brings issues to Backlog, keeps their cards up to date, and takes them away again. Nothing here starts a card.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use xxhash_rust::xxh3::xxh3_64;

use super::quote::visible_line;
use super::{Issue, IssueSearch, IssueState, IssueTemplate, IssueTie, Repo, SeenIssue, quoted};
use crate::board::draft::Draft;
use crate::board::{Card, CardId, Column, Evidence, Task, Time, TimelineEntry, TimelineKind, prompt, reconcile};

/// How long a search must miss an issue before that alone is believed.
const PATIENCE: Duration = Duration::from_hours(1);
const MAX_TITLE_CHARS: usize = 256;
const MAX_LABEL_CHARS: usize = 50;

#[derive(Debug, Clone)]
pub enum IssueNews {
    Listed(Box<IssueListing>),
    /// These projects want no issues. The repositories in `searched` are searched for some other clone.
    SwitchedOff {
        projects: Vec<String>,
        searched: Vec<Repo>,
    },
}

/// What GitHub said of one repository's issues. A card whose issue it does not mention stays as it is.
#[derive(Debug, Clone)]
pub struct IssueListing {
    pub machine: String,
    pub repo: Repo,
    /// `None` if no project wants this repository's issues, so that only cards are followed.
    pub wish: Option<IssueWish>,
    /// Whom `@me` stands for.
    pub viewer: String,
    pub found: Vec<SeenIssue>,
    /// `found` is all that the search gave.
    pub is_complete: bool,
    /// Asked for by number, and so not through the search index.
    pub read: Vec<SeenIssue>,
    /// The numbers that the repository says it does not have.
    pub gone: Vec<u64>,
}

/// Which issues a project wants, and as what prompt.
#[derive(Debug, Clone, PartialEq)]
pub struct IssueWish {
    pub project: String,
    pub search: IssueSearch,
    pub template: IssueTemplate,
}

pub fn take_issues(draft: &mut Draft, news: IssueNews) {
    match news {
        IssueNews::Listed(listing) => take_listing(draft, &listing),
        IssueNews::SwitchedOff { projects, searched } => {
            let is_unwanted = |card: &Card, issue: &Issue| {
                card.links.project.as_ref().is_some_and(|project| projects.contains(project))
                    && issue.place().is_none_or(|repo| !searched.contains(&repo))
            };
            for card in cards_where(draft, is_unwanted) {
                put_away(draft, card, "The project's issue search was switched off.");
            }
        }
    }
}

fn take_listing(draft: &mut Draft, listing: &IssueListing) {
    let (mut holders, mut combined) = (BTreeMap::new(), BTreeSet::new());
    for card in draft.state.cards.all() {
        holders.extend(card.issue_names().map(|name| (name, card.id.clone())));
        combined.extend(card.links.other_issues.iter().cloned());
    }
    let found: BTreeSet<u64> = listing.found.iter().map(|seen| seen.issue.number).collect();
    let all: BTreeMap<u64, &SeenIssue> =
        listing.found.iter().chain(&listing.read).map(|seen| (seen.issue.number, seen)).collect();
    for (number, seen) in &all {
        let names = [seen.key.clone(), seen.issue.url.to_lowercase()];
        let is_wanted = found.contains(number) && seen.issue.state == IssueState::Open;
        let is_spoken_for = names.iter().any(|name| combined.contains(name) || draft.state.forgotten.had(name));
        let card = match (names.iter().find_map(|name| holders.get(name)), &listing.wish) {
            (Some(id), _) => draft.copy(id),
            (None, Some(wish)) if is_wanted && !is_spoken_for => Some(new_card(draft, &listing.machine, wish, seen)),
            (None, _) => None,
        };
        if let Some(card) = card {
            update(draft, card, listing, seen, is_wanted);
        }
    }
    let is_gone = |_: &Card, issue: &Issue| {
        listing.gone.contains(&issue.number)
            && !all.contains_key(&issue.number)
            && issue.place().as_ref() == Some(&listing.repo)
    };
    for card in cards_where(draft, is_gone) {
        put_away(draft, card, "Its issue was deleted, or moved to another repository.");
    }
}

fn cards_where(draft: &Draft, test: impl Fn(&Card, &Issue) -> bool) -> Vec<Card> {
    let cards = draft.state.cards.all().filter(|card| card.links.issue.as_ref().is_some_and(|issue| test(card, issue)));
    cards.map(|card| Card::clone(card)).collect()
}

/// It goes below all that is in Backlog. Its id comes from the issue alone, so it is the same if the issue comes back.
fn new_card(draft: &mut Draft, machine: &str, wish: &IssueWish, seen: &SeenIssue) -> Card {
    let mut card =
        Card { created_at: draft.now, ..draft.blank(machine, &seen.issue.url.to_lowercase(), seen.opened_at) };
    let in_backlog = draft.state.cards().filter(|card| card.status.column == Column::Backlog);
    card.choices.order = Some(in_backlog.map(|card| card.order()).fold(0, i64::max) + 1);
    card.choices.task = Some(Task { worktree: true, ..Task::default() });
    card.choices.issue_tie = Some(Box::default());
    card.links.project = Some(wish.project.clone());
    note(draft, &card.id, format!("Made for issue {}.", seen.issue.name()));
    card
}

fn update(draft: &mut Draft, mut card: Card, listing: &IssueListing, seen: &SeenIssue, is_wanted: bool) {
    let issue = presentable(&seen.issue);
    if card.links.issue.as_ref().is_some_and(|known| known.state != issue.state) {
        let what = if issue.state == IssueState::Open { "reopened" } else { "closed" };
        note(draft, &card.id, format!("Issue {} was {what}.", issue.name()));
    }
    // From the moment that a person presses Start, the prompt is the one that they had before them.
    let is_open_to_change = card.follows_issue() && card.operation.is_none();
    if let Some(wish) = listing.wish.as_ref().filter(|_| is_open_to_change) {
        rewrite(draft, &mut card, wish, &issue, &seen.body);
    }
    card.links.issue = Some(Box::new(issue));
    let tie = card.choices.issue_tie.get_or_insert_default();
    tie.key.clone_from(&seen.key);
    let why_not = match &listing.wish {
        _ if seen.issue.state == IssueState::Closed => Some("Its issue was closed."),
        Some(wish) if is_wanted => {
            (tie.search, tie.missed_since, tie.departure) = (wish.search.as_str().to_owned(), None, None);
            None
        }
        Some(wish) => has_dropped_out(tie, &wish.search, listing, seen, draft.now)
            .then_some("Its issue no longer matches the project's search."),
        None => None,
    };
    match why_not {
        Some(why) => put_away(draft, card, why),
        None => put(draft, card),
    }
}

impl Card {
    /// With a `body`, the prompt is written as for an issue that a search found.
    pub(in crate::board) fn take_imported_issue(&mut self, body: Option<&str>, template: &IssueTemplate) {
        let Some(issue) = self.links.issue.as_deref_mut() else { return };
        *issue = presentable(issue);
        let tie = IssueTie { key: issue.url.to_lowercase(), is_edited: body.is_none(), ..IssueTie::default() };
        self.choices.issue_tie.get_or_insert(Box::new(tie));
        if let Some((task, body)) = self.choices.task.as_mut().zip(body) {
            task.prompt = template.fill(issue, body);
        }
    }
}

fn presentable(issue: &Issue) -> Issue {
    let title = Some(visible_line(&issue.title, MAX_TITLE_CHARS)).filter(|title| !title.is_empty());
    Issue {
        title: title.unwrap_or_else(|| format!("Issue {}", issue.number)),
        labels: issue.labels.iter().map(|label| visible_line(label, MAX_LABEL_CHARS)).collect(),
        author: issue.author.as_ref().map(|login| visible_line(login, MAX_LABEL_CHARS)),
        ..issue.clone()
    }
}

fn rewrite(draft: &mut Draft, card: &mut Card, wish: &IssueWish, issue: &Issue, body: &str) {
    let (Some(task), Some(tie)) = (&mut card.choices.task, &mut card.choices.issue_tie) else { return };
    let Ok(prompt) = prompt::clean(&wish.template.fill(issue, body)) else { return };
    let wording = format!("{:x}", xxh3_64(format!("{}\n{}", issue.title, quoted(body)).as_bytes()));
    if !tie.wording.is_empty() && tie.wording != wording && task.prompt != prompt {
        tie.is_reworded = true;
        note(draft, &card.id, "The issue was edited on GitHub, and the prompt with it.".to_owned());
    }
    (task.prompt, tie.wording) = (prompt, wording);
    if card.links.worktree.is_none() && card.links.given_worktree.is_none() {
        card.links.project = Some(wish.project.clone());
    }
}

/// For an open issue that the search did not give. The index may lag or fail, so the issue itself is asked first.
fn has_dropped_out(
    tie: &mut IssueTie,
    search: &IssueSearch,
    listing: &IssueListing,
    seen: &SeenIssue,
    now: Time,
) -> bool {
    match search.matches(seen, &listing.viewer) {
        Some(matches) => !matches,
        None if !listing.is_complete => false,
        None => tie.search != search.as_str() || now.since(*tie.missed_since.get_or_insert(now)) >= PATIENCE,
    }
}

/// A card on which work has begun stays. So does one that a person brought back after it had left.
fn put_away(draft: &mut Draft, mut card: Card, why: &str) {
    if card.is_planned() && card.operation.is_none() {
        if !is_touched(&card) {
            draft.change.timeline.retain(|(id, _)| *id != card.id);
            return draft.remove(&card.id);
        }
        let tie = card.choices.issue_tie.get_or_insert_default();
        if tie.departure.is_none() {
            tie.departure = Some(Evidence { text: why.to_owned(), at: draft.now });
            card.choices.placement.take_if(|placement| placement.column == Column::Backlog);
        }
    }
    put(draft, card);
}

/// Whether it holds anything that the issue could not give again.
fn is_touched(card: &Card) -> bool {
    let (links, choices) = (&card.links, &card.choices);
    let is_arranged = choices.name.is_some() || card.pinned() || choices.muted || choices.placement.is_some();
    let was_tried = choices.launch_failed_at.is_some() || links.worktree.is_some() || links.has_had_terminals;
    let has_more = !choices.queue.prompts.is_empty() || !links.pull_requests.is_empty() || !links.former_ids.is_empty();
    !card.follows_issue() || is_arranged || was_tried || has_more
}

fn put(draft: &mut Draft, card: Card) {
    if draft.state.card(&card.id).is_none_or(|known| **known != card) {
        let id = card.id.clone();
        draft.put(card);
        reconcile::review(draft, vec![id]);
    }
}

fn note(draft: &mut Draft, card: &CardId, text: String) {
    draft.change.timeline.push((card.clone(), TimelineEntry::new(TimelineKind::Linked, draft.now, text)));
}
