//! Asks git and tmux about the folders and processes that the local source names, on a thread of its own.

use std::collections::HashSet;
use std::sync::PoisonError;
use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::time::Duration;

use super::feed::News;
use super::panes::{Terminals, Wanted};
use super::repositories::{Failures, Repositories};
use crate::api::wire::Problem;
use crate::board::observed::{Observation, Process};
use crate::claude::hooks::Tracker;
use crate::claude::scan::Scanner;

const TICK: Duration = Duration::from_secs(1);

/// How long sessions are held back for the answers about them. Later answers still count, but the card changes twice.
const FIRST_PATIENCE: Duration = Duration::from_secs(3);
const LIVE_PATIENCE: Duration = Duration::from_millis(40);

struct Question {
    dirs: Vec<String>,
    terminals: Vec<Wanted>,
    answered: Sender<()>,
}

pub struct Surveyor {
    questions: Sender<Question>,
    asked_dirs: HashSet<String>,
    asked_terminals: Vec<Wanted>,
    patience: Duration,
    failures: Failures,
}

impl Surveyor {
    /// Must be called inside the runtime.
    pub fn start(keeps_watching: bool, tell: impl Fn(News) + Send + 'static) -> Self {
        let (questions, inbox) = mpsc::channel::<Question>();
        let (runtime, failures) = (tokio::runtime::Handle::current(), Failures::default());
        let mut repositories = Repositories::new(failures.clone());
        std::thread::spawn(move || {
            let mut terminals = Terminals::default();
            loop {
                let question = match inbox.recv_timeout(if keeps_watching { TICK } else { Duration::MAX }) {
                    Err(RecvTimeoutError::Disconnected) => return,
                    question => question.ok(),
                };
                let mut observation = Observation::default();
                let (dirs, wanted, answered) =
                    question.map(|q| (q.dirs, Some(q.terminals), Some(q.answered))).unwrap_or_default();
                runtime.block_on(async {
                    repositories.look(dirs, &mut observation).await;
                    observation.panes = terminals.look(wanted).await;
                });
                if observation != Observation::default() {
                    tell(News { observation, ..News::default() });
                }
                drop(answered);
            }
        });
        Self { questions, asked_dirs: HashSet::new(), asked_terminals: Vec::new(), patience: FIRST_PATIENCE, failures }
    }

    /// Returns once the engine has the answers about what `seen` names, or patience runs out.
    pub fn survey(&mut self, seen: &Observation, scanner: &Scanner, hooks: &Tracker) {
        if *seen == Observation::default() {
            return;
        }
        let sessions = &seen.sessions.changed;
        let entered = sessions
            .iter()
            .map(|session| session.worktree.as_deref())
            .chain(seen.jobs.changed.iter().map(|job| job.worktree.as_ref()))
            .flatten();
        let named = (sessions.iter().flat_map(|session| [&session.dir, &session.shell_dir]))
            .chain(seen.processes.changed.iter().map(|process| &process.dir))
            .chain(seen.hooks.changed.iter().filter_map(|hooked| Some(&hooked.stand_in.as_ref()?.dir)))
            .chain(seen.jobs.changed.iter().map(|job| &job.dir))
            .flatten()
            .chain(entered.flat_map(|worktree| worktree.origin.iter().chain([&worktree.path])));
        let dirs: Vec<String> = named
            .filter(|dir| !self.asked_dirs.contains(*dir) && self.asked_dirs.insert((*dir).clone()))
            .cloned()
            .collect();
        let wanted = |(process, call): (&Process, _)| Wanted {
            process: process.key.clone(),
            pid: process.pid,
            call,
            ask: hooks.doubtful_ask(process).cloned(),
        };
        let terminals: Vec<Wanted> = scanner.terminal_processes().map(wanted).collect();

        if !dirs.is_empty() || terminals != self.asked_terminals {
            let is_new = |wanted: &Wanted| !self.asked_terminals.iter().any(|asked| asked.process == wanted.process);
            let worth_waiting = !dirs.is_empty() || terminals.iter().any(is_new) || self.patience == FIRST_PATIENCE;
            self.asked_terminals.clone_from(&terminals);
            let (answered, answer) = mpsc::channel();
            _ = self.questions.send(Question { dirs, terminals, answered });
            if worth_waiting && answer.recv_timeout(self.patience) == Err(RecvTimeoutError::Timeout) {
                self.patience = LIVE_PATIENCE;
            }
        }
        if seen.complete {
            self.patience = LIVE_PATIENCE;
        }
    }

    pub fn problems(&self) -> Vec<Problem> {
        let failures = self.failures.lock().unwrap_or_else(PoisonError::into_inner);
        let problem = |(repository, cause): (&String, &String)| Problem {
            kind: "git_failed".to_owned(),
            name: cause.clone(),
            count: 1,
            example: repository.clone(),
        };
        failures.iter().map(problem).collect()
    }
}
