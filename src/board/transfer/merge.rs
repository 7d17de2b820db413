//! Finds the cards of the board that stand for the same work as those that arrive. Each arrives once.

use std::cmp::Reverse;
use std::collections::{BTreeSet, HashMap, HashSet};
use std::sync::Arc;

use serde_json::json;

use super::{Account, Arrival, Fate, Import, ImportedCard, LeftOut, Maker, join, tombstones};
use crate::board::audit::{AuditEvent, AuditKind};
use crate::board::cards::Key;
use crate::board::draft::Draft;
use crate::board::links::Bond;
use crate::board::{Card, CardId, Forgotten, Request, TimelineEntry, TimelineKind, reconcile};

/// Each costs more than the one before it.
const MAX_JOINED: usize = 100;

struct Merger<'a, 'b> {
    draft: &'a mut Draft<'b>,
    maker: Maker,
    gated: BTreeSet<CardId>,
    /// For each id that a card has or had, the one that it has.
    ids: HashMap<CardId, CardId>,
    /// By address in lower case, an id of the issue's card.
    issues: HashMap<String, CardId>,
}

pub fn import(draft: &mut Draft, import: Import, request: Request) -> Account {
    let Import { maker, is_own, mut cards, forgotten, gated, .. } = import;
    let mut account = Account::default();
    // From the start, so that nothing which it brings to light counts as news.
    draft.record(&CardId::default(), request.clone(), None);
    let buried = tombstones::take(draft, forgotten, &gated, &mut account);
    let mut merger = Merger { draft, maker, gated, ids: HashMap::new(), issues: HashMap::new() };
    let mut imported: HashSet<CardId> = HashSet::new();
    for card in merger.draft.state.cards.all().cloned().collect::<Vec<_>>() {
        merger.index(&card);
        imported.extend(card.links.imported.iter().cloned());
    }

    // Of several that end on one card, the first gives it its id and its name.
    cards.sort_by_key(|Arrival { card, .. }| (card.links.sessions.is_empty(), Reverse(card.facts.updated_at)));
    let (mut fates, mut due, mut seen) = (Vec::new(), Vec::new(), HashSet::new());
    for arrival in cards {
        let card = &arrival.card;
        let mut refuse = |subject: &str, why: &str| account.left_out.push(LeftOut::new(subject, why));
        if !seen.insert(card.id.clone()) {
            refuse(label(card), "The card was left out: another in the file has its id.");
        } else if [&merger.draft.state.forgotten, &buried].iter().any(|forgotten| is_forgotten(card, forgotten)) {
            refuse(card.id.as_str(), "The card was forgotten here, and stays so.");
        } else if imported.contains(&card.id) || (is_own && merger.ids.contains_key(&card.id)) {
            fates.push((card.id.clone(), Fate::Unchanged));
        } else if merger.holder_of(&card.id).is_some_and(|holder| holder.machine != card.machine) {
            refuse(label(card), "The card was left out: a card of another machine has its id.");
        } else {
            due.push(arrival);
        }
    }
    if maker == Maker::Andon {
        merger.part_as_in(&due);
    }
    for Arrival { card, timeline, mut losses } in due {
        let (id, title) = (card.id.clone(), label(&card).to_owned());
        if merger.holders(&card).iter().any(|holder| holder.links.imported.len() >= MAX_JOINED) {
            let reason =
                format!("The card was left out: {MAX_JOINED} others have already joined the one with its work.");
            account.left_out.push(LeftOut::new(&title, reason));
            continue;
        }
        match merger.take(card, timeline, &request, &mut losses) {
            Some(fate) => fates.push((id, fate)),
            None => losses = vec!["The card was left out: it has no conversation, task, title or worktree.".to_owned()],
        }
        account.left_out.extend(losses.into_iter().map(|loss| LeftOut::new(&title, loss)));
    }

    let listed = |(id, outcome): (CardId, Fate)| {
        let card = merger.holder_of(&id)?;
        Some(ImportedCard { id: card.id.clone(), title: card.title().to_owned(), column: card.status.column, outcome })
    };
    account.cards = fates.into_iter().filter_map(listed).collect();
    tombstones::sweep(draft, &buried);
    record(draft, maker, &account, &request);
    account
}

fn label(card: &Card) -> &str {
    Some(card.title()).filter(|title| !title.is_empty()).unwrap_or(card.id.as_str())
}

fn is_forgotten(card: &Card, forgotten: &Forgotten) -> bool {
    let links = &card.links;
    let is_bare = links.sessions.is_empty() && card.choices.task.as_ref().is_none_or(|_| card.follows_issue());
    forgotten.tombstone(&card.id).is_some()
        || links.session_ids().any(|session| forgotten.has_session(&card.machine, session))
        || (is_bare && card.issue_names().chain(links.worktree.clone()).any(|name| forgotten.had(&name)))
}

/// An import that changes nothing leaves no trace.
fn record(draft: &mut Draft, maker: Maker, account: &Account, request: &Request) {
    let count = |fate| account.cards.iter().filter(|card| card.outcome == fate).count();
    let (added, joined, forgotten) = (count(Fate::Added), count(Fate::Joined), account.forgotten);
    if added + joined + forgotten > 0 {
        let summary = format!("Imported cards from {}: {added} added, {joined} joined", maker.label());
        let input = json!({"from": maker, "added": added, "joined": joined, "forgotten": forgotten});
        draft.change.import = Some(Box::new(AuditEvent::of(request, AuditKind::Import, draft.now, summary, input)));
    }
}

impl Merger<'_, '_> {
    fn index(&mut self, card: &Card) {
        let ids = card.links.former_ids.iter().chain([&card.id]);
        self.ids.extend(ids.map(|id| (id.clone(), card.id.clone())));
        self.issues.extend(card.links.issue.iter().map(|issue| (issue.url.to_lowercase(), card.id.clone())));
    }

    fn holder_of(&self, id: &CardId) -> Option<&Card> {
        self.draft.state.card(self.ids.get(id)?).map(Arc::as_ref)
    }

    /// Terminals, gates, launches or an earlier import go by its id.
    fn is_in_use(&self, card: &Card) -> bool {
        let links = &card.links;
        card.current_operation().is_some()
            || links.has_had_terminals
            || !links.imported.is_empty()
            || !card.choices.queue.prompts.is_empty()
            || links.former_ids.iter().chain([&card.id]).any(|id| self.gated.contains(id))
    }

    fn may_be_regrouped(&self, card: &Card) -> bool {
        !self.is_in_use(card) && card.links.sessions.iter().all(|link| link.bond != Bond::ByHand)
    }

    /// The exporting board saw more of which sessions belong together than a scan of their files can.
    fn part_as_in(&mut self, arrivals: &[Arrival]) {
        let mut owners: HashMap<(&str, &str), &CardId> = HashMap::new();
        for Arrival { card, .. } in arrivals.iter().rev() {
            owners.extend(card.links.session_ids().map(|session| ((card.machine.as_str(), session), &card.id)));
        }
        let arriving: HashSet<&CardId> = arrivals.iter().map(|arrival| &arrival.card.id).collect();
        let loose = self.draft.state.cards.all().filter(|card| self.may_be_regrouped(card));
        for here in loose.cloned().collect::<Vec<_>>() {
            let owner = |session: &str| owners.get(&(here.machine.as_str(), session)).copied();
            let main = arriving.get(&here.id).copied().or_else(|| here.links.session_ids().find_map(owner));
            let stays = |session: &str| owner(session).is_none_or(|owner| Some(owner) == main);
            if !here.links.session_ids().all(stays) {
                let mut card = Card::clone(&here);
                card.links.sessions.retain(|link| stays(&link.id));
                // They are read again. Until then it must not pass for a worktree's own card.
                (card.links.job, card.links.processes, card.links.worktree) = Default::default();
                self.draft.put(card);
            }
        }
    }

    /// The best claim first.
    fn holders(&self, card: &Card) -> Vec<Card> {
        let (links, cards) = (&card.links, &self.draft.state.cards);
        let holding = |key: Key| cards.holding(&card.machine, &key).map(Arc::as_ref);
        let of_work = links.session_ids().map(|id| Key::Session(id.to_owned())).chain(links.job.clone().map(Key::Job));
        let of_issue =
            links.issue.iter().filter_map(|issue| self.holder_of(self.issues.get(&issue.url.to_lowercase())?));
        let of_issue = of_issue.filter(|other| {
            other.machine == card.machine && (links.sessions.is_empty() || other.links.sessions.is_empty())
        });
        // A worktree's own card is the only one at its path.
        let of_worktree = links.worktree.clone().and_then(|path| holding(Key::Worktree(path)).next());
        let of_worktree = of_worktree.filter(|other| card.is_orphan_worktree() || other.is_orphan_worktree());
        let all = self.holder_of(&card.id).into_iter().chain(of_work.flat_map(holding));
        let mut seen = HashSet::new();
        let mut holders: Vec<Card> =
            all.chain(of_issue).chain(of_worktree).filter(|other| seen.insert(&other.id)).cloned().collect();
        holders
            .sort_by_key(|other| (other.id != card.id, other.links.sessions.is_empty(), self.may_be_regrouped(other)));
        holders
    }

    /// `None` if the board has no use for it.
    fn take(
        &mut self,
        mut card: Card,
        timeline: Vec<TimelineEntry>,
        request: &Request,
        losses: &mut Vec<String>,
    ) -> Option<Fate> {
        let given = card.id.clone();
        card.links.former_ids.retain(|id| !self.ids.contains_key(id));
        let mut holders = self.holders(&card).into_iter();
        let here = holders.next().map(|mut here| {
            holders.for_each(|other| self.gather(&mut here, other, &mut card, losses));
            here
        });
        let (fate, is_moved_here) = match &here {
            Some(here) => (Fate::Joined, here.choices.placement.is_some()),
            None => (Fate::Added, false),
        };
        if let Some(here) = here {
            // To have put an earlier session away says nothing of the work that went on from it.
            card.choices.placement.take_if(|_| !here.links.imported.is_empty());
            let id = if self.is_in_use(&here) { here.id.clone() } else { given.clone() };
            if id != here.id {
                self.draft.remove(&here.id);
                self.draft.change.merged.push((here.id.clone(), id.clone()));
            }
            card = join::join(here, card, id, losses);
        }
        card.links.imported.push(given.clone());
        card.links.imported.sort();
        card.links.imported.dedup();

        let id = card.id.clone();
        self.draft.presume(card);
        reconcile::review(self.draft, vec![id.clone()]);
        let mut card = self.draft.copy(&id)?;
        // Kanban Code does not say when a card was moved, so that may have been before the work that runs now.
        if self.maker == Maker::KanbanCode && !is_moved_here && (card.facts.seat.is_busy || card.is_blocked()) {
            card.choices.placement = None;
        }
        self.index(&card);
        self.draft.settle(card);
        let text = format!("Imported from {}.", self.maker.label());
        let note = TimelineEntry::new(TimelineKind::Edited, self.draft.now, text);
        let entries = timeline.into_iter().chain([TimelineEntry { actor: Some(request.actor.clone()), ..note }]);
        self.draft.change.timeline.extend(entries.map(|entry| (id.clone(), entry)));
        Some(fate)
    }

    /// The arrival shows `other` to be the same work as `here`, unless somebody has a reason to keep them apart.
    fn gather(&mut self, here: &mut Card, mut other: Card, arrival: &mut Card, losses: &mut Vec<String>) {
        let has_own_task = |card: &Card| card.choices.task.is_some() && !card.follows_issue();
        if self.may_be_regrouped(&other) && !(has_own_task(here) && has_own_task(&other)) {
            if other.follows_issue() {
                other.choices.task = None;
            }
            reconcile::absorb(self.draft, here, other);
            return;
        }
        let links = &mut arrival.links;
        links.sessions.retain(|link| other.links.session_ids().all(|id| id != link.id));
        links.job.take_if(|job| other.links.job.as_ref() == Some(job));
        links.checkpoints.clear();
        losses.push("A part of it is on another card here, and stays there.".to_owned());
    }
}
