//! Everything that is known about one machine: the sum of its observations.

use std::collections::{BTreeSet, HashMap};

use super::Card;
use super::observed::{Hooked, Job, Location, Observation, Pane, Process, Session, Worktree};

const MAX_CLEARS: usize = 100;

#[derive(Debug, Clone, Default)]
pub struct World {
    /// Its processes cannot be asked, so its files are believed.
    pub mounted: bool,
    pub complete: bool,
    pub sessions: HashMap<String, Box<Session>>,
    pub processes: HashMap<String, Process>,
    pub jobs: HashMap<String, Job>,
    pub panes: HashMap<String, Pane>,
    pub hooks: HashMap<String, Hooked>,
    /// The sessions that have a waiting hook.
    asking: BTreeSet<String>,
    pub locations: HashMap<String, Location>,
    pub worktrees: HashMap<String, Vec<Worktree>>,
    processes_by_session: Index,
    jobs_by_session: Index,
}

/// What an observation may have changed.
#[derive(Debug, Default)]
pub struct Touched {
    pub sessions: BTreeSet<String>,
    pub jobs: BTreeSet<String>,
    pub processes: BTreeSet<String>,
    pub repositories: BTreeSet<String>,
    /// Folders that were given a location.
    pub dirs: BTreeSet<String>,
    /// The first scan ended just now.
    pub everything: bool,
}

impl World {
    pub fn new(mounted: bool) -> Self {
        Self { mounted, ..Self::default() }
    }

    pub fn absorb(&mut self, seen: Observation) -> Touched {
        let mut touched = Touched::default();
        for id in seen.sessions.gone {
            self.sessions.remove(&id);
            touched.sessions.insert(id);
        }
        for session in seen.sessions.changed {
            touched.sessions.insert(session.id.clone());
            self.sessions.insert(session.id.clone(), Box::new(session));
        }
        for key in seen.processes.gone {
            self.set_process(key, None, &mut touched);
        }
        for process in seen.processes.changed {
            self.set_process(process.key.clone(), Some(process), &mut touched);
        }
        for id in seen.jobs.gone {
            self.set_job(id, None, &mut touched);
        }
        for job in seen.jobs.changed {
            self.set_job(job.id.clone(), Some(job), &mut touched);
        }
        for key in seen.panes.gone {
            self.panes.remove(&key);
            touched.processes.insert(key);
        }
        for pane in seen.panes.changed {
            touched.processes.insert(pane.process.clone());
            self.panes.insert(pane.process.clone(), pane);
        }
        for id in seen.hooks.gone {
            self.hooks.remove(&id);
            self.asking.remove(&id);
            touched.sessions.insert(id);
        }
        for hooked in seen.hooks.changed {
            touched.sessions.insert(hooked.session.clone());
            match hooked.held.is_empty() {
                true => self.asking.remove(&hooked.session),
                false => self.asking.insert(hooked.session.clone()),
            };
            self.hooks.insert(hooked.session.clone(), hooked);
        }
        touched.dirs.extend(seen.locations.iter().map(|(dir, _)| dir.clone()));
        self.locations.extend(seen.locations);
        touched.repositories.extend(seen.worktrees.iter().map(|(repository, _)| repository.clone()));
        self.worktrees.extend(seen.worktrees);

        if seen.complete && !self.complete {
            self.complete = true;
            touched.everything = true;
            touched.sessions.extend(self.processes.values().map(|process| process.session.clone()));
            touched.sessions.extend(self.hooks.keys().cloned());
            touched.jobs.extend(self.jobs.keys().cloned());
            touched.repositories.extend(self.worktrees.keys().cloned());
        }
        for session in &touched.sessions {
            touched.jobs.extend(self.jobs_by_session.get(session).cloned());
        }
        touched
    }

    fn set_process(&mut self, key: String, process: Option<Process>, touched: &mut Touched) {
        if let Some(old) = self.processes.remove(&key) {
            self.processes_by_session.remove(&old.session, &key);
            touched.sessions.insert(old.session);
        }
        if let Some(process) = process {
            self.processes_by_session.add(&process.session, &key);
            touched.sessions.insert(process.session.clone());
            self.processes.insert(key.clone(), process);
        }
        touched.processes.insert(key);
    }

    fn set_job(&mut self, id: String, job: Option<Job>, touched: &mut Touched) {
        if let Some(session) = self.jobs.remove(&id).and_then(|old| old.session) {
            self.jobs_by_session.remove(&session, &id);
            touched.sessions.insert(session);
        }
        if let Some(job) = job {
            if let Some(session) = &job.session {
                self.jobs_by_session.add(session, &id);
                touched.sessions.insert(session.clone());
            }
            self.jobs.insert(id.clone(), job);
        }
        touched.jobs.insert(id);
    }

    pub fn session(&self, id: &str) -> Option<&Session> {
        self.sessions.get(id).or_else(|| self.hooks.get(id)?.stand_in.as_ref()).map(Box::as_ref)
    }

    pub fn asking_sessions(&self) -> impl Iterator<Item = &String> {
        self.asking.iter()
    }

    pub fn processes_of<'a>(&'a self, session: &str) -> impl Iterator<Item = &'a Process> + use<'a> {
        self.processes_by_session.get(session).filter_map(|key| self.processes.get(key))
    }

    /// The jobs that are now on this session.
    pub fn jobs_of<'a>(&'a self, session: &str) -> impl Iterator<Item = &'a Job> + use<'a> {
        self.jobs_by_session.get(session).filter_map(|id| self.jobs.get(id))
    }

    pub fn fork_parent(&self, session: &str) -> Option<&str> {
        self.session(session)?.forked_from.as_deref()
    }

    /// Whether the session's transcript has been read, or is known not to exist. So must those that it was cleared from,
    /// whose card it belongs on.
    pub fn has_read(&self, session: &str) -> bool {
        let line = std::iter::successors(Some(session), |id| self.hooks.get(*id)?.cleared_from.as_deref());
        self.complete || line.take(MAX_CLEARS).all(|id| self.sessions.contains_key(id))
    }

    /// Until this is so, a card stays as it was stored.
    pub fn has_read_all_of(&self, card: &Card) -> bool {
        let is_only_written = card.is_planned() && card.choices.task.is_some();
        self.complete
            || is_only_written
            || (!card.links.sessions.is_empty() && card.links.session_ids().all(|id| self.has_read(id)))
    }
}

#[derive(Debug, Clone, Default)]
struct Index(HashMap<String, BTreeSet<String>>);

impl Index {
    fn get<'a>(&'a self, key: &str) -> impl Iterator<Item = &'a String> + use<'a> {
        self.0.get(key).into_iter().flatten()
    }

    fn add(&mut self, key: &str, value: &str) {
        self.0.entry(key.to_owned()).or_default().insert(value.to_owned());
    }

    fn remove(&mut self, key: &str, value: &str) {
        if self.0.get_mut(key).is_some_and(|values| values.remove(value) && values.is_empty()) {
            self.0.remove(key);
        }
    }
}
