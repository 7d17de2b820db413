//! Adds events up, and reports what changed. Events are kept apart by process, since a fork or a refused resume fires
//! hooks under the id of a session that another process runs.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::sync::Arc;

use super::ask::HIDDEN_WAIT;
use super::event::{Event, What};
use super::run::Run;
use crate::board::Time;
use crate::board::ask::Ask;
use crate::board::observed::{Held, Hooked, Observation, Process, ProcessStatus, Tool};

/// Past these, those that have been quiet longest are forgotten.
const MAX_SESSIONS: usize = 4096;
const MAX_RUNS: usize = 8;

#[derive(Default)]
pub struct Tracker {
    sessions: HashMap<String, Tracked>,
    /// By key, those that have a session file.
    processes: HashMap<String, Process>,
    /// By pid, the session that `/clear` has just ended, and whether it stood in.
    cleared: HashMap<u32, (String, bool)>,
    stand_ins: BTreeMap<String, Process>,
    /// By id, the asks whose hooks are alive, each with its session.
    waiting: HashMap<String, (String, Arc<Ask>)>,
    touched: BTreeSet<String>,
}

#[derive(Default)]
struct Tracked {
    runs: Vec<Run>,
    reported: Option<Hooked>,
}

impl Tracked {
    fn leader(&self) -> Option<&Run> {
        self.runs.iter().max_by_key(|run| (!run.has_ended && run.worked_at.is_some(), run.worked_at, run.at))
    }
}

impl Tracker {
    /// `has_file` tells whether a pid has a session file.
    pub fn take(&mut self, event: Event, has_file: impl Fn(u32) -> bool) {
        let (pid, session) = (event.origin.pid, event.session.clone());
        let runs = &mut self.sessions.entry(session.clone()).or_default().runs;
        let known = runs.iter().position(|run| run.origin.pid == pid);
        let mut run = known.map_or_else(|| Run::new(&event), |index| runs.remove(index));
        match event.what {
            What::Ended { cleared: true } => {
                // A session that was cleared before its first prompt may never get a card.
                let skipped = run.cleared_from.clone().filter(|_| !run.has_had_prompt());
                self.cleared.insert(pid, (skipped.unwrap_or_else(|| session.clone()), run.stands_in));
            }
            What::Started { cleared: true } => {
                if let Some((earlier, stood_in)) = self.cleared.remove(&pid).filter(|(earlier, _)| *earlier != session)
                {
                    (run.cleared_from, run.stands_in) = (Some(earlier), stood_in);
                }
            }
            What::Prompted { .. } if !run.has_had_prompt() => run.stands_in = !has_file(pid),
            What::Asked(ref call) if call.ask.is_some() && !run.has_had_prompt() => run.stands_in = !has_file(pid),
            _ => {}
        }
        run.take(event);
        if runs.len() == MAX_RUNS {
            runs.remove(0);
        }
        runs.push(run);
        self.touched.insert(session);
    }

    /// Adds the hooks' news to that of the files. `is_alive` tells whether the process that had a pid at a time runs.
    pub fn report(&mut self, seen: &mut Observation, is_alive: impl Fn(u32, Time) -> bool) {
        self.follow_files(seen);
        self.forget_oldest();
        let living = self.stand_ins.values().filter(|process| process.alive);
        self.touched.extend(living.map(|process| process.session.clone()));
        for session in std::mem::take(&mut self.touched) {
            let run = self.sessions.get(&session).and_then(Tracked::leader);
            let stand_in = run.filter(|run| run.stands_in);
            let known = self.stand_ins.remove(&session);
            // One that was already dead when it was first heard of may have ended in a way that fires no hook.
            let process = (stand_in.filter(|run| !run.has_ended))
                .map(|run| run.as_process(&session, is_alive(run.origin.pid, run.at)))
                .filter(|process| process.alive || known.is_some());
            match (&process, known) {
                (Some(process), known) if known.as_ref() != Some(process) => {
                    seen.processes.changed.push(process.clone())
                }
                (None, Some(known)) => seen.processes.gone.push(known.key),
                _ => {}
            }
            self.stand_ins.extend(process.map(|process| (session.clone(), process)));

            let stand_in = stand_in.filter(|run| run.has_had_prompt()).map(|run| Box::new(run.as_session(&session)));
            let hooked = run.map(|run| Hooked { stand_in, held: self.held(&session), ..run.hooked(&session) });
            match self.sessions.get_mut(&session) {
                Some(tracked) if tracked.reported != hooked => {
                    seen.hooks.changed.extend(hooked.clone());
                    tracked.reported = hooked;
                }
                Some(_) => {}
                None => seen.hooks.gone.push(session),
            }
        }
    }

    pub fn has_waiting_hooks(&self) -> bool {
        !self.waiting.is_empty()
    }

    pub fn knows_hook(&self, ask: &str) -> bool {
        self.waiting.contains_key(ask)
    }

    pub fn add_waiting_hook(&mut self, session: &str, ask: Arc<Ask>) {
        self.touched.insert(session.to_owned());
        self.waiting.insert(ask.id.clone(), (session.to_owned(), ask));
    }

    pub fn keep_waiting_hooks(&mut self, waits: impl Fn(&str) -> bool) {
        self.touched.extend(self.waiting.extract_if(|id, _| !waits(id)).map(|(_, (session, _))| session));
    }

    /// From every process on the session.
    fn held(&self, session: &str) -> Vec<Held> {
        let runs = self.sessions.get(session).into_iter().flat_map(|tracked| &tracked.runs);
        let of_run = runs.flat_map(|run| run.held().map(|(id, is_hidden)| (id, is_hidden, run.origin.pid)));
        let waiting = of_run.filter_map(|(id, is_hidden, pid)| {
            let (_, ask) = self.waiting.get(id)?;
            Some(Held { ask: ask.clone(), pid, hidden_until: is_hidden.then(|| ask.asked_at + HIDDEN_WAIT) })
        });
        let mut held: Vec<Held> = waiting.collect();
        held.sort_by_key(|held| held.ask.asked_at);
        held
    }

    /// The dialog that a hook announced for this process, if its own file cannot say whether it is still open.
    pub fn doubtful_ask(&self, process: &Process) -> Option<&Tool> {
        let ask = self.sessions.get(&process.session)?.reported.as_ref()?.ask.as_ref()?;
        let file_has_spoken = process.reports_dialogs && process.status_at > ask.at;
        (ask.at >= process.started_at && !file_has_spoken).then_some(ask)
    }

    fn follow_files(&mut self, seen: &Observation) {
        seen.processes.gone.iter().for_each(|key| _ = self.processes.remove(key));
        self.processes.extend(seen.processes.changed.iter().map(|process| (process.key.clone(), process.clone())));
        let news = seen.processes.changed.iter().map(|process| &process.session);
        self.touched.extend(news.filter(|session| self.sessions.contains_key(*session)).cloned());
        for process in self.processes.values().filter(|process| self.touched.contains(&process.session)) {
            for run in self.sessions.get_mut(&process.session).into_iter().flat_map(|tracked| &mut tracked.runs) {
                let is_same = run.origin.pid == process.pid;
                run.stands_in &= !(is_same || process.alive);
                if is_same && process.status == Some(ProcessStatus::Idle) {
                    run.rest(process.status_at);
                }
            }
        }
    }

    fn forget_oldest(&mut self) {
        if self.sessions.len() > MAX_SESSIONS {
            let last_event = |tracked: &Tracked| tracked.runs.last().map(|run| run.at);
            let mut ages: Vec<_> =
                self.sessions.iter().map(|(id, tracked)| (last_event(tracked), id.clone())).collect();
            ages.sort();
            for (_, id) in ages.into_iter().rev().skip(MAX_SESSIONS / 2) {
                self.sessions.remove(&id);
                self.touched.insert(id);
            }
            self.cleared.clear();
        }
    }
}
