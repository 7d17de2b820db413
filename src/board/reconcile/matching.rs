//! Decides which card a session or a job belongs to.

use super::Pass;
use crate::board::activity::Thread;
use crate::board::cards::Key;
use crate::board::links::{Bond, SessionLink};
use crate::board::observed::Job;
use crate::board::place::{self, is_trunk};
use crate::board::world::{Touched, World};
use crate::board::{Card, CardId};

const JOB_ID_CHARS: usize = 8;

impl Pass<'_, '_> {
    pub(super) fn match_work(&mut self, touched: &Touched) {
        let world = self.world;
        let mut sessions = touched.sessions.clone();
        let with_doubts: Vec<CardId> = self.stale.iter().cloned().collect();
        for id in with_doubts {
            sessions.extend(self.release_misfits(&id));
        }
        if touched.everything {
            sessions.extend(world.sessions.keys().filter(|id| self.card_of_session(id).is_none()).cloned());
        }

        // Oldest first, so that the order of arrival does not matter.
        let of_jobs = touched.jobs.iter().filter_map(|id| world.jobs.get(id)).map(|job| (job.id.as_str(), Some(job)));
        let mut work: Vec<_> = (sessions.iter().map(|id| (id.as_str(), None)).chain(of_jobs))
            .map(|(id, job)| {
                (id, job, job.map_or_else(|| Thread::of_session(world, id), |job| Thread::of_job(world, job)))
            })
            .collect();
        work.sort_by_key(|(id, job, thread)| (thread.started_at(), job.is_none(), *id));
        for (id, job, thread) in work {
            match job {
                _ if self.may_belong_to_a_launch(id, &thread) => {}
                Some(job) => self.match_job(job),
                None if self.may_be_provisional(id, &thread) || self.may_follow_unread_work(id, &thread) => {}
                None if thread.exists() && world.has_read(id) => {
                    self.match_session(id, &thread);
                }
                None => {}
            }
        }
    }

    /// Claude Code picks a job's id, and may write its files before it says which.
    fn may_belong_to_a_launch(&self, id: &str, thread: &Thread) -> bool {
        let in_background = thread.job.is_some() || thread.process.is_some_and(|process| process.background);
        let is_unclaimed = || {
            let keys = [Key::Session(id.to_owned())].into_iter().chain(thread.job.map(|job| Key::Job(job.id.clone())));
            keys.into_iter().all(|key| self.holding(&key).next().is_none())
        };
        in_background && self.holding(&Key::AwaitsJob).next().is_some() && is_unclaimed()
    }

    /// An old version that resumes a session first announces itself under a new id, which it drops before it has a status.
    fn may_be_provisional(&self, id: &str, thread: &Thread) -> bool {
        let is_starting = thread.live_process().is_some_and(|process| process.status.is_none() && !process.scripted);
        is_starting && thread.turn().is_none() && thread.job.is_none() && self.by_process(id).is_none()
    }

    /// A first scan reads the newest sessions first, but a worktree's card goes to its oldest.
    fn may_follow_unread_work(&self, id: &str, thread: &Thread) -> bool {
        !self.world.complete && self.card_of_session(id).is_none() && place::home(self.world, thread).worktree.is_some()
    }

    fn match_session(&mut self, id: &str, thread: &Thread) -> CardId {
        let holders: Vec<CardId> = self.holding(&Key::Session(id.to_owned())).map(|card| card.id.clone()).collect();
        if let Some(card) = holders.into_iter().reduce(|kept, duplicate| self.merge(&kept, &duplicate)) {
            return card;
        }
        let is_fork = self.world.fork_parent(id).is_some();
        let by_process = || Some((self.by_process(id).or_else(|| self.by_clear(id))?, Bond::Succession));
        let by_place = || Some((self.by_place(thread)?, Bond::Place));
        let by_launch = || Some((self.by_launched_job(id)?, Bond::Certain));
        let found = if is_fork { None } else { by_launch().or_else(by_process).or_else(by_place) };
        let (mut card, bond) = match found {
            Some((card, bond)) => (card.clone(), if card.links.sessions.is_empty() { Bond::Certain } else { bond }),
            None => (self.draft.blank(self.machine, id, thread.started_at()), Bond::Certain),
        };
        link(&mut card, id, bond);
        let card_id = card.id.clone();
        self.draft.put(card);
        // At once, since the next session may match it by the links that this gives it.
        self.refresh(&card_id);
        self.stale.insert(card_id.clone());
        card_id
    }

    /// A job names the sessions that it went through, and they are one piece of work.
    fn match_job(&mut self, job: &Job) {
        let world = self.world;
        let thread = Thread::of_job(world, job);
        let Some(current) = job.session.as_deref() else { return self.match_job_without_session(job, &thread) };
        let earlier = job.first_sessions.iter().map(String::as_str).filter(|id| *id != current);
        if !earlier.clone().chain([current]).all(|id| world.has_read(id)) {
            return;
        }
        let waiting = self.holding(&Key::Job(job.id.clone())).find(|card| card.links.sessions.is_empty());
        let mut line: Option<CardId> = waiting.map(|card| card.id.clone());
        for id in earlier.filter(|id| Thread::of_session(world, id).exists()).chain([current]) {
            // Any other session came from `/clear` or `/branch`.
            let own = job.first_sessions.iter().any(|first| first == id);
            let starts_anew = !own
                && (world.fork_parent(id).is_some()
                    || line
                        .as_ref()
                        .and_then(|card| self.draft.state.card(card))
                        .is_some_and(|card| has_shipped(card)));
            line = Some(match line.filter(|_| !starts_anew) {
                Some(card) => self.tie(&card, id, if own { Bond::Certain } else { Bond::Succession }),
                None => self.match_session(id, &Thread { job: Some(job), ..Thread::of_session(world, id) }),
            });
        }
        self.stale.extend(line);
    }

    fn match_job_without_session(&mut self, job: &Job, thread: &Thread) {
        if self.world.complete && self.holding(&Key::Job(job.id.clone())).next().is_none() {
            let mut card = (self.by_place(thread).cloned())
                .unwrap_or_else(|| self.draft.blank(self.machine, &job.id, job.created_at));
            card.links.job = Some(job.id.clone());
            self.stale.insert(card.id.clone());
            self.draft.put(card);
        }
    }

    /// Puts the session on this card, merging in the card that it had. Returns the card that remains.
    fn tie(&mut self, id: &CardId, session: &str, bond: Bond) -> CardId {
        let is_sealed = |id: &CardId| {
            let links = self.draft.state.card(id).map(|card| card.links.sessions.as_slice()).unwrap_or_default();
            links.iter().any(|link| link.id == session && link.bond == Bond::ByHand)
        };
        let id = match self.card_of_session(session) {
            Some(other) if is_sealed(&other) => return other,
            Some(other) if other != *id => self.merge(id, &other),
            _ => id.clone(),
        };
        if let Some(mut card) = self.draft.copy(&id) {
            link(&mut card, session, bond);
            self.draft.put(card);
        }
        id
    }

    /// A job is named after its first session, whose files may be read before its own.
    fn by_launched_job(&self, session: &str) -> Option<&Card> {
        let job = Key::Job(session.get(..JOB_ID_CHARS)?.to_owned());
        self.holding(&job).find(|card| card.links.launch.is_some() && card.links.sessions.is_empty())
    }

    /// The process of an earlier session now runs this one, as after `/clear`.
    fn by_process(&self, session: &str) -> Option<&Card> {
        let keys = self.world.processes_of(session).map(|process| Key::Process(process.key.clone()));
        keys.filter_map(|key| self.holding(&key).next()).find(|card| !has_shipped(card))
    }

    fn by_clear(&self, session: &str) -> Option<&Card> {
        let earlier = self.world.hooks.get(session)?.cleared_from.clone()?;
        self.holding(&Key::Session(earlier)).find(|card| !has_shipped(card))
    }

    /// The one card in the same worktree that could take it. Two candidates are none: recency never decides.
    fn by_place(&self, thread: &Thread) -> Option<&Card> {
        if thread.is_scripted() {
            return None;
        }
        let home = place::home(self.world, thread);
        let key = match (home.project, home.worktree, home.branch) {
            (Some(project), Some(_), Some(branch)) => Key::Branch { project, branch },
            (_, Some(path), None) => Key::Worktree(path),
            (None, ..) => Key::DashedWorktree(thread.session?.dashed_dir.clone()?),
            _ => return None,
        };
        let mut candidates = self.holding(&key).filter(|card| self.could_take(card, thread));
        candidates.next().filter(|_| candidates.next().is_none())
    }

    fn could_take(&self, card: &Card, thread: &Thread) -> bool {
        let links = &card.links;
        let has_other_job = links.job.as_ref().is_some_and(|id| thread.job.is_some_and(|job| job.id != *id));
        let launched_at = links.session_ids().filter_map(|id| self.world.session(id)?.started_at).min();
        let predates_task = card.choices.task.is_some() && thread.started_at() < launched_at.unwrap_or(card.created_at);
        let newcomer = Sharer::of(self.world, thread);
        links.worktree.is_some()
            && !predates_task
            && links.launch.is_none()
            && !links.branch.as_deref().is_some_and(is_trunk)
            && !has_other_job
            && !has_shipped(card)
            && !links.session_ids().any(|id| Sharer::of_session(self.world, id).repels(newcomer))
    }

    /// Takes sessions off a card when later evidence shows that they are separate work, and returns them.
    fn release_misfits(&mut self, id: &CardId) -> Vec<String> {
        let world = self.world;
        let Some(card) = self.draft.state.card(id).filter(|card| card.links.sessions.len() > 1) else {
            return Vec::new();
        };
        let mut card = Card::clone(card);
        let sharer = |link: &SessionLink| Sharer::of_session(world, &link.id);
        let mut staying: Vec<Sharer> = card.links.sessions.iter().map(sharer).collect();
        let mut released = Vec::new();
        for at in (0..staying.len()).rev() {
            let (bond, own) = (card.links.sessions[at].bond, staying[at]);
            let is_repelled = || staying[..at].iter().chain(&staying[at + 1..]).any(|other| other.repels(own));
            if (is_guess(bond) && own.is_fork) || (bond == Bond::Place && is_repelled()) {
                staying.remove(at);
                let link = card.links.sessions.remove(at);
                card.links.processes.retain(|key| !world.processes_of(&link.id).any(|process| process.key == *key));
                card.links.job.take_if(|id| own.job == Some(id.as_str()));
                released.push(link.id);
            }
        }
        self.draft.put(card);
        released
    }
}

/// What decides whether a session may share a card for its worktree alone. It is worked out once for each session, since
/// every pair is compared and a long-lived worktree has hundreds.
#[derive(Clone, Copy)]
struct Sharer<'a> {
    is_fork: bool,
    is_apart: bool,
    is_live: bool,
    job: Option<&'a str>,
}

impl<'a> Sharer<'a> {
    fn of(world: &World, thread: &Thread<'a>) -> Self {
        Self {
            is_fork: thread.session.is_some_and(|session| session.forked_from.is_some()),
            is_apart: thread.is_scripted() || place::is_below_worktree(world, thread),
            is_live: thread.is_live(),
            job: thread.job.map(|job| job.id.as_str()),
        }
    }

    fn of_session(world: &'a World, id: &str) -> Self {
        Self::of(world, &Thread::of_session(world, id))
    }

    /// Whether sharing a worktree with this session is too little to put `newcomer` on its card.
    fn repels(self, newcomer: Self) -> bool {
        self.is_fork
            || self.is_apart
            || newcomer.is_apart
            || (self.is_live && newcomer.is_live)
            || self.job.zip(newcomer.job).is_some_and(|(own, theirs)| own != theirs)
    }
}

/// Its pull requests are merged or closed, so whatever follows is new work.
fn has_shipped(card: &Card) -> bool {
    card.links.pull_requests_finished_at().is_some()
}

fn is_guess(bond: Bond) -> bool {
    matches!(bond, Bond::Succession | Bond::Place)
}

/// A bond is only ever strengthened.
fn link(card: &mut Card, session: &str, bond: Bond) {
    match card.links.sessions.iter_mut().find(|link| link.id == session) {
        Some(link) if link.bond == Bond::Place || (is_guess(link.bond) && bond == Bond::Certain) => link.bond = bond,
        Some(_) => {}
        None => card.links.sessions.push(SessionLink::new(session, bond)),
    }
}
