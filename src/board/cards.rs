//! All cards, indexed by their links, so that matching costs the same however long the history is.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::sync::Arc;

use super::place::{dashed, is_trunk};
use super::{Card, CardId, Column, Time};

/// Something on one machine that a card can be found by.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub enum Key {
    Session(String),
    Job(String),
    Process(String),
    Project(String),
    Worktree(String),
    DashedWorktree(String),
    Branch { project: String, branch: String },
    PromptBranch(String),
    AwaitsJob,
}

#[derive(Debug, Clone, Default)]
pub struct Cards {
    by_id: BTreeMap<CardId, Arc<Card>>,
    by_key: HashMap<String, HashMap<Key, Vec<CardId>>>,
    by_review_time: BTreeSet<(Time, CardId)>,
    /// By machine.
    archived: HashMap<String, usize>,
}

impl Cards {
    pub fn get(&self, id: &CardId) -> Option<&Arc<Card>> {
        self.by_id.get(id)
    }

    pub fn all(&self) -> impl Iterator<Item = &Arc<Card>> {
        self.by_id.values()
    }

    /// In order of id.
    pub fn holding<'a>(&'a self, machine: &str, key: &Key) -> impl Iterator<Item = &'a Arc<Card>> + use<'a> {
        let ids = self.by_key.get(machine).and_then(|index| index.get(key));
        ids.into_iter().flatten().filter_map(|id| self.by_id.get(id))
    }

    pub fn archived(&self, machine: &str) -> usize {
        self.archived.get(machine).copied().unwrap_or(0)
    }

    pub fn due(&self, now: Time) -> Vec<CardId> {
        self.by_review_time.iter().take_while(|(at, _)| *at <= now).map(|(_, id)| id.clone()).collect()
    }

    /// Returns the card that it replaces.
    pub fn insert(&mut self, card: Arc<Card>) -> Option<Arc<Card>> {
        let old = self.by_id.insert(card.id.clone(), card.clone());
        self.reindex(&card, old.as_deref(), Some(&card));
        old
    }

    pub fn remove(&mut self, id: &CardId) -> Option<Arc<Card>> {
        let old = self.by_id.remove(id)?;
        self.reindex(&old, Some(&old), None);
        Some(old)
    }

    fn reindex(&mut self, card: &Card, old: Option<&Card>, new: Option<&Card>) {
        let review = |card: Option<&Card>| card.and_then(|card| Some((card.status.review_at?, card.id.clone())));
        if let Some(entry) = review(old) {
            self.by_review_time.remove(&entry);
        }
        self.by_review_time.extend(review(new));

        let is_archived = |card: Option<&Card>| card.is_some_and(|card| card.status.column == Column::Archive);
        if is_archived(old) != is_archived(new) {
            let count = self.archived.entry(card.machine.clone()).or_default();
            *count = if is_archived(new) { *count + 1 } else { *count - 1 };
        }

        if old.map(|card| &card.links) == new.map(|card| &card.links) {
            return;
        }
        let (old_keys, new_keys) = (old.map(keys).unwrap_or_default(), new.map(keys).unwrap_or_default());
        let index = self.by_key.entry(card.machine.clone()).or_default();
        for key in old_keys.iter().filter(|key| !new_keys.contains(key)) {
            if let Some(ids) = index.get_mut(key) {
                _ = ids.binary_search(&card.id).map(|position| ids.remove(position));
                if ids.is_empty() {
                    index.remove(key);
                }
            }
        }
        for key in new_keys.into_iter().filter(|key| !old_keys.contains(key)) {
            let ids = index.entry(key).or_insert_with(|| Vec::with_capacity(1));
            if let Err(position) = ids.binary_search(&card.id) {
                ids.insert(position, card.id.clone());
            }
        }
    }
}

fn keys(card: &Card) -> Vec<Key> {
    let links = &card.links;
    let mut keys: Vec<Key> = links.session_ids().map(|id| Key::Session(id.to_owned())).collect();
    keys.extend(links.job.clone().map(Key::Job));
    keys.extend(links.processes.iter().cloned().map(Key::Process));
    keys.extend(links.prompt_branches.iter().cloned().map(Key::PromptBranch));
    if let Some(path) = &links.worktree {
        keys.extend([Key::Worktree(path.clone()), Key::DashedWorktree(dashed(path))]);
    }
    if let Some(project) = &links.project {
        keys.push(Key::Project(project.clone()));
        let branch = links.branch.clone().filter(|branch| !is_trunk(branch));
        keys.extend(branch.map(|branch| Key::Branch { project: project.clone(), branch }));
    }
    keys.extend(card.awaits_job().then_some(Key::AwaitsJob));
    keys
}
