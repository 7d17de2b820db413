//! Joins jobs, pins, the roster and session files into the jobs and processes that the board sees.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};

use super::history::History;
use super::small_files::SmallFiles;
use super::{Probe, Pulse, forgotten, layout};
use crate::board::observed::{Delta, Job, JobState, Process, ProcessStatus, Worker};
use crate::board::{ForgottenWork, Tempo, Time};
use crate::claude::live::{self, ProcessIdentity, SessionFile};
use crate::claude::problems::Problems;
use crate::claude::roster::{self, Roster};
use crate::claude::{command_line, jobs, titler};

/// Claude Code writes a status before the transcript rows that explain it, and ends a worker before it says why.
/// Showing the first half alone would flash a false `interrupted` or `crashed`.
const HOLD: Duration = Duration::from_millis(600);

#[derive(Default, Serialize, Deserialize)]
pub struct AgentFiles {
    jobs: SmallFiles<Job>,
    pins: SmallFiles<Vec<String>>,
    roster: SmallFiles<Roster>,
    sessions: SmallFiles<SessionFile>,
}

impl AgentFiles {
    /// Returns whether any of them changed.
    pub fn refresh(&mut self, root: &Path, pulse: &Pulse) -> bool {
        let changes = [
            self.sessions.refresh(root, layout::session_files(root, pulse), live::parse, pulse),
            self.roster.refresh(root, layout::one_file(root, "daemon/roster.json", pulse), roster::parse, pulse),
            self.jobs.refresh(root, layout::job_states(root, pulse), jobs::parse_state, pulse),
            self.pins.refresh(root, layout::one_file(root, "jobs/pins.json", pulse), jobs::parse_pins, pulse),
        ];
        changes.iter().any(|paths| !paths.is_empty())
    }

    pub fn distrust(&mut self, path: &Path) {
        self.jobs.distrust(path);
        self.pins.distrust(path);
        self.roster.distrust(path);
        self.sessions.distrust(path);
    }

    pub fn forget(&mut self, work: &ForgottenWork) {
        self.jobs.blank(|path, job| work.has_job(forgotten::owner(path), job));
        self.sessions.blank(|_, file| work.sessions.contains(&file.process.session));
    }

    /// Those that have a session file.
    pub fn sessions(&self) -> impl Iterator<Item = &str> {
        self.sessions.values().map(|file| file.process.session.as_str())
    }

    pub fn counts(&self) -> (usize, usize) {
        (self.jobs.values().count(), self.sessions.values().count())
    }

    pub fn problems(&self, add: &mut dyn FnMut(&Path, &Problems)) {
        self.jobs.problems(add);
        self.pins.problems(add);
        self.roster.problems(add);
        self.sessions.problems(add);
    }

    fn identities(&self) -> impl Iterator<Item = &ProcessIdentity> {
        let workers = self.roster.values().flat_map(Roster::values).filter_map(|worker| worker.identity.as_ref());
        self.sessions.values().map(|file| &file.identity).chain(workers)
    }

    fn jobs(&self, alive: Option<&BTreeSet<ProcessIdentity>>) -> BTreeMap<String, Job> {
        let roster = self.roster.values().next();
        let job = |(path, job, modified): (&Path, &Job, i64)| {
            let id = path.iter().nth(1)?.to_str()?.to_owned();
            let entry = roster.and_then(|roster| roster.get(&id));
            let mut job = job.clone();
            job.pinned = self.pins.values().flatten().any(|pinned| *pinned == id);
            job.worker = match (alive.filter(|_| roster.is_some()), entry.and_then(|entry| entry.identity.as_ref())) {
                (None, _) => Worker::Unknown,
                (Some(_), None) => Worker::Unlisted,
                (Some(alive), Some(identity)) if alive.contains(identity) => Worker::Alive,
                (Some(_), Some(_)) => Worker::Dead,
            };
            job.first_sessions.splice(..0, entry.and_then(|entry| entry.moved_from.clone()));
            if job.updated_at == Time::default() {
                job.updated_at = Time::from_millis(modified.saturating_mul(1000));
                job.created_at = job.updated_at;
            }
            Some((id.clone(), Job { id, ..job }))
        };
        self.jobs.iter().filter_map(job).collect()
    }

    fn processes(
        &self,
        alive: Option<&BTreeSet<ProcessIdentity>>,
        jobs: &BTreeMap<String, Job>,
    ) -> BTreeMap<String, Process> {
        // A spare stops being one when it is given a job.
        let is_spare = |file: &SessionFile| {
            let listed =
                |id: &String| self.roster.values().any(|roster| roster.get(id).is_some_and(|entry| entry.spare));
            !file.job.as_ref().is_some_and(|id| jobs.contains_key(id))
                && (file.spare || file.job.as_ref().is_some_and(listed))
        };
        let process = |file: &SessionFile| {
            let alive = alive.is_none_or(|alive| alive.contains(&file.identity));
            (file.process.key.clone(), Process { alive, ..file.process.clone() })
        };
        let is_work = |file: &&SessionFile| !is_spare(file) && !titler::is_own_session(&file.process.session);
        self.sessions.values().filter(is_work).map(process).collect()
    }

    /// After `/clear`, 2.1.142 names the new session in a job's state only once it has judged a reply, which it can skip.
    fn follow_workers(
        &self,
        jobs: &mut BTreeMap<String, Job>,
        processes: &BTreeMap<String, Process>,
        history: &History,
    ) {
        let running = || processes.values().filter(|process| process.alive);
        for file in self.sessions.values() {
            if let Some(job) = file.job.as_ref().and_then(|id| jobs.get_mut(id))
                && let Some(process) = processes.get(&file.process.key)
                && job.worker == Worker::Alive
                && process.alive
                && !process.scripted
                && job.session.as_ref() != Some(&process.session)
                && history.has(&process.session)
                && !running().any(|other| other.background && job.session.as_ref() == Some(&other.session))
            {
                job.session = Some(process.session.clone());
            }
        }
    }
}

/// What has been reported so far.
#[derive(Default)]
pub struct Agents {
    patient: bool,
    alive: Option<BTreeSet<ProcessIdentity>>,
    processes: BTreeMap<String, Process>,
    jobs: BTreeMap<String, Job>,
    /// By session: when a change that is being held back falls due.
    held: BTreeMap<String, Instant>,
    /// By process: the wrong session that its file names.
    misnamed: BTreeMap<String, String>,
    has_reported: bool,
}

impl Agents {
    pub fn new(patient: bool) -> Self {
        Self { patient, ..Self::default() }
    }

    pub fn processes(&self) -> impl Iterator<Item = &Process> {
        self.processes.values()
    }

    pub fn running_sessions(&self) -> impl Iterator<Item = &str> {
        let unfinished =
            self.jobs.values().filter(|job| matches!(job.state, Some(JobState::Working | JobState::Blocked)));
        self.processes()
            .map(|process| process.session.as_str())
            .chain(unfinished.filter_map(|job| job.session.as_deref()))
    }

    pub fn held_until(&self) -> Option<Instant> {
        self.held.values().min().copied()
    }

    /// Without a `probe`, every session file is believed.
    pub fn changes(
        &mut self,
        files: &AgentFiles,
        files_changed: bool,
        probe: Option<Probe>,
        history: &History,
    ) -> (Delta<Process>, Delta<Job>) {
        let alive = probe.map(|Probe { is_alive, .. }| {
            // The dead stay dead, so with no new files only the living are asked.
            let known = self.alive.as_ref().filter(|_| !files_changed);
            let candidates: BTreeSet<&ProcessIdentity> =
                known.map_or_else(|| files.identities().collect(), |alive| alive.iter().collect());
            candidates.into_iter().filter(|identity| is_alive(identity)).cloned().collect()
        });
        let is_settled = self.held.is_empty() && !self.misnamed.values().any(|session| history.has(session));
        if self.has_reported && !files_changed && alive == self.alive && is_settled {
            return Default::default();
        }
        let mut jobs = files.jobs(alive.as_ref());
        let mut processes = files.processes(alive.as_ref(), &jobs);
        if let Some(probe) = probe {
            self.correct_resumed(&mut processes, probe, history);
        }
        files.follow_workers(&mut jobs, &processes, history);
        if self.patient {
            self.hold_back(&mut processes, &mut jobs, |session| history.is_mid_turn(session));
        }
        (self.alive, self.has_reported) = (alive, true);
        (replace(&mut self.processes, processes), replace(&mut self.jobs, jobs))
    }

    /// If 2.1.142 resumes while it still writes its file, the file keeps the id that the process made up at its start.
    fn correct_resumed(&mut self, processes: &mut BTreeMap<String, Process>, probe: Probe, history: &History) {
        let misnamed = std::mem::take(&mut self.misnamed);
        for (key, process) in processes {
            // It has a status once it is past its start. An id that changes after that is true.
            let is_first_id = misnamed.get(key) == Some(&process.session)
                || self.processes.get(key).is_none_or(|old| old.status.is_none());
            let is_old_and_up = process.alive && process.status.is_some() && !process.reports_dialogs;
            if is_old_and_up
                && is_first_id
                && !history.has(&process.session)
                && let Some(resumed) = command_line::resumed_session(&(probe.arguments)(process.pid))
            {
                self.misnamed.insert(key.clone(), std::mem::replace(&mut process.session, resumed.to_owned()));
            }
        }
    }

    fn hold_back(
        &mut self,
        processes: &mut BTreeMap<String, Process>,
        jobs: &mut BTreeMap<String, Job>,
        is_mid_turn: impl Fn(&str) -> bool,
    ) {
        let went_idle_early = processes.values().filter(|process| {
            let was_busy = self.processes.get(&process.key).is_some_and(|old| old.status == Some(ProcessStatus::Busy));
            was_busy
                && matches!(process.status, Some(ProcessStatus::Idle | ProcessStatus::Dialog))
                && is_mid_turn(&process.session)
        });
        let lost_their_worker = jobs.values().filter(|job| {
            let had_worker = self.jobs.get(&job.id).is_some_and(|old| old.worker == Worker::Alive);
            had_worker && job.worker != Worker::Alive && job.tempo == Some(Tempo::Active)
        });
        let doubtful = went_idle_early
            .map(|process| &process.session)
            .chain(lost_their_worker.filter_map(|job| job.session.as_ref()));
        let now = Instant::now();
        let until = |session: &String| (session.clone(), self.held.get(session).copied().unwrap_or(now + HOLD));
        self.held = doubtful.map(until).filter(|(_, until)| *until > now).collect();

        let is_held = |session: Option<&String>| session.is_some_and(|session| self.held.contains_key(session));
        processes.extend(
            self.processes
                .iter()
                .filter(|(_, old)| is_held(Some(&old.session)))
                .map(|(key, old)| (key.clone(), old.clone())),
        );
        jobs.extend(
            self.jobs
                .iter()
                .filter(|(_, old)| is_held(old.session.as_ref()))
                .map(|(id, old)| (id.clone(), old.clone())),
        );
    }
}

fn replace<T: Clone + PartialEq>(known: &mut BTreeMap<String, T>, now: BTreeMap<String, T>) -> Delta<T> {
    let delta = Delta::between(known, &now);
    *known = now;
    delta
}
