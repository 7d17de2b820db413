//! What is left of a card that a person had forgotten: ids and hashes, which keep it from coming back.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_128;

use super::cards::Key;
use super::draft::Draft;
use super::observed::{Delta, Job, Observation, Worktree};
use super::{Card, CardAction, CardId, Refusal, Request, State, controls};

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Tombstone {
    pub card: CardId,
    pub former_ids: Vec<CardId>,
    pub machine: String,
    pub sessions: Vec<String>,
    pub job: Option<String>,
    /// Those of its task and its queue.
    pub images: Vec<String>,
    /// Hashes of its worktree's path, its branch, and the names of its issues and pull requests.
    marks: Vec<String>,
}

/// The sessions and jobs of one machine.
#[derive(Debug, Clone, Default)]
pub struct ForgottenWork {
    pub sessions: BTreeSet<String>,
    jobs: BTreeSet<String>,
}

#[derive(Debug, Clone, Default)]
pub struct Forgotten {
    tombstones: Vec<Tombstone>,
    /// For each id that a card had, the place of its tombstone.
    cards: BTreeMap<CardId, usize>,
    work: BTreeMap<String, ForgottenWork>,
    marks: BTreeSet<String>,
}

impl Tombstone {
    fn of(card: &Card) -> Self {
        let (links, choices) = (&card.links, &card.choices);
        let worktrees = links.worktree.iter().chain(&links.given_worktree).cloned();
        let branch = links.project.as_ref().zip(links.branch.as_ref()).map(|(project, it)| branch_name(project, it));
        let names = worktrees
            .chain(branch)
            .chain(links.pull_requests.iter().map(|pr| pr.url.to_lowercase()))
            .chain(card.issue_names())
            .chain(links.other_issues.iter().cloned());
        let of_queue = choices.queue.prompts.iter().flat_map(|prompt| &prompt.images);
        Self {
            card: card.id.clone(),
            former_ids: links.former_ids.clone(),
            machine: card.machine.clone(),
            sessions: links.session_ids().map(str::to_owned).collect(),
            job: links.job.clone(),
            images: choices.task.iter().flat_map(|task| &task.images).chain(of_queue).cloned().collect(),
            marks: names.map(|name| mark(&name)).collect(),
        }
    }

    pub fn card_ids(&self) -> impl Iterator<Item = &CardId> {
        std::iter::once(&self.card).chain(&self.former_ids)
    }
}

fn branch_name(project: &str, branch: &str) -> String {
    format!("{project}\0{branch}")
}

fn mark(name: &str) -> String {
    format!("{:032x}", xxh3_128(name.as_bytes()))
}

impl ForgottenWork {
    /// An old version makes a new job for a session that is resumed.
    pub fn has_job(&self, id: &str, job: &Job) -> bool {
        self.jobs.contains(id) || job.session.as_ref().is_some_and(|session| self.sessions.contains(session))
    }

    /// What is forgotten is told as gone, since a process or a job may have come from a session that is not.
    pub(super) fn hide(&self, seen: &mut Observation) {
        fn hide<T>(delta: &mut Delta<T>, key: fn(&T) -> &String, is_forgotten: impl Fn(&T) -> bool) {
            delta.gone.extend(delta.changed.extract_if(.., |it| is_forgotten(it)).map(|it| key(&it).clone()));
        }
        hide(&mut seen.sessions, |session| &session.id, |session| self.sessions.contains(&session.id));
        hide(&mut seen.processes, |process| &process.key, |process| self.sessions.contains(&process.session));
        hide(&mut seen.hooks, |hooked| &hooked.session, |hooked| self.sessions.contains(&hooked.session));
        hide(&mut seen.jobs, |job| &job.id, |job| self.has_job(&job.id, job));
    }
}

impl Forgotten {
    pub fn add(&mut self, tombstone: Tombstone) {
        let work = self.work.entry(tombstone.machine.clone()).or_default();
        work.sessions.extend(tombstone.sessions.iter().cloned());
        work.jobs.extend(tombstone.job.clone());
        self.marks.extend(tombstone.marks.iter().cloned());
        self.cards.extend(tombstone.card_ids().map(|id| (id.clone(), self.tombstones.len())));
        self.tombstones.push(tombstone);
    }

    pub fn is_empty(&self) -> bool {
        self.tombstones.is_empty()
    }

    pub fn all(&self) -> &[Tombstone] {
        &self.tombstones
    }

    pub fn on(&self, machine: &str) -> Option<&ForgottenWork> {
        self.work.get(machine)
    }

    pub fn has_session(&self, machine: &str, session: &str) -> bool {
        self.on(machine).is_some_and(|work| work.sessions.contains(session))
    }

    /// By any id that the card had.
    pub fn tombstone(&self, card: &CardId) -> Option<&Tombstone> {
        self.tombstones.get(*self.cards.get(card)?)
    }

    pub(super) fn had_worktree(&self, project: &str, worktree: &Worktree) -> bool {
        self.had(&worktree.path) || worktree.branch.as_ref().is_some_and(|it| self.had(&branch_name(project, it)))
    }

    /// Whether a forgotten card had something of this name, such as an issue.
    pub(super) fn had(&self, name: &str) -> bool {
        !self.marks.is_empty() && self.marks.contains(&mark(name))
    }
}

/// The first half, which is stored and can be undone.
pub(super) fn forget(draft: &mut Draft, id: &CardId, request: Request) -> Result<(), Refusal> {
    let card = draft.copy(id).ok_or_else(|| Refusal::NoSuchCard(id.to_string()))?;
    controls::permit(&card, &draft.state.settings, CardAction::Forget)?;
    draft.remove(id);
    pass_on_prompt_branches(draft, &card);
    draft.change.forgotten.push(Tombstone::of(&card));
    draft.record(id, request, None);
    Ok(())
}

/// A name that was cut from its prompt must stay from the hub while another card is on that branch.
fn pass_on_prompt_branches(draft: &mut Draft, gone: &Card) {
    let Some(project) = &gone.links.project else { return };
    for branch in &gone.links.prompt_branches {
        let key = Key::Branch { project: project.clone(), branch: branch.clone() };
        let heirs =
            draft.state.cards.holding(&gone.machine, &key).filter(|it| !it.links.prompt_branches.contains(branch));
        for mut heir in heirs.map(|heir| Card::clone(heir)).collect::<Vec<_>>() {
            heir.links.prompt_branches.push(branch.clone());
            draft.put(heir);
        }
    }
}

/// The second half, once the first is on the disk. No card holds any of it, so none changes.
pub(super) fn bury(state: &mut State, tombstones: Vec<Tombstone>) {
    let machines: BTreeSet<String> = tombstones.iter().map(|tombstone| tombstone.machine.clone()).collect();
    tombstones.into_iter().for_each(|tombstone| state.forgotten.add(tombstone));
    machines.iter().for_each(|machine| hide_on(state, machine));
}

fn hide_on(state: &mut State, machine: &str) {
    let (Some(world), Some(work)) = (state.worlds.get_mut(machine), state.forgotten.on(machine)) else { return };
    let mut seen = Observation::default();
    seen.sessions.gone = work.sessions.iter().cloned().collect();
    seen.hooks.gone.clone_from(&seen.sessions.gone);
    let processes = work.sessions.iter().flat_map(|id| world.processes_of(id));
    seen.processes.gone = processes.map(|process| process.key.clone()).collect();
    seen.jobs.gone = world.jobs.iter().filter(|(id, job)| work.has_job(id, job)).map(|(id, _)| id.clone()).collect();
    world.absorb(seen);
}
