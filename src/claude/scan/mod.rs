//! Keeps up with one Claude Code config directory, and reports what changed in it.

mod agents;
mod charges;
mod forgotten;
mod history;
mod layout;
mod ledger;
mod packed_map;
mod session;
mod session_files;
mod small_files;
mod stand_ins;
#[cfg(test)]
mod tests;

use std::collections::{BTreeMap, BTreeSet};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Instant;

use serde::{Deserialize, Serialize};

use self::agents::{AgentFiles, Agents};
use self::history::History;
use self::layout::Area;
pub use self::layout::WATCHED_FOLDERS;
use self::session::Assembler;
use self::small_files::SmallFiles;
pub(super) use self::small_files::read_small_file;
use super::kept::{Folder, is_copy};
use super::problems::Problems;
use super::tasks::{self, Task};
use super::transcript::SessionPaths;
use super::{ProblemKind, ProcessIdentity};
use crate::board::observed::{Observation, Process, ProcessStatus};

/// Goes up whenever the disk answers, so that another thread can tell a slow scan from a hung one.
#[derive(Debug, Clone, Default)]
pub struct Pulse(Arc<AtomicU64>);

impl Pulse {
    pub fn beat(&self) {
        self.0.fetch_add(1, Ordering::Relaxed);
    }

    pub fn count(&self) -> u64 {
        self.0.load(Ordering::Relaxed)
    }
}

/// Asks the system about the processes that the files name.
#[derive(Clone, Copy)]
pub struct Probe<'a> {
    pub is_alive: &'a dyn Fn(&ProcessIdentity) -> bool,
    pub arguments: fn(u32) -> Vec<String>,
}

/// All that a scanner has read. With it, a later scanner reads only what changed.
#[derive(Default, Serialize, Deserialize)]
pub struct Memory {
    history: History,
    agent_files: AgentFiles,
    tasks: SmallFiles<Task>,
}

pub struct Scanner {
    root: PathBuf,
    kept: Option<Folder>,
    pulse: Pulse,
    memory: Memory,
    agents: Agents,
    due: BTreeSet<Area>,
    /// Sessions whose transcripts are unchanged, and which must be reported again all the same.
    retold: BTreeSet<String>,
    /// Transcripts that were said to have changed.
    hinted: BTreeSet<PathBuf>,
    unlisted: Vec<PathBuf>,
    reported_complete: bool,
    /// The memory differs from what was last taken.
    pub has_learned: bool,
}

#[derive(Default)]
pub struct Step {
    pub observation: Observation,
    pub paths: Vec<SessionPaths>,
}

/// One kind of problem, summed over a directory.
#[derive(Debug, Clone, PartialEq)]
pub struct ProblemCount {
    pub kind: ProblemKind,
    pub name: String,
    pub count: u64,
    pub example: PathBuf,
}

impl Scanner {
    /// With `patient`, a change that is usually followed by another is held back for a moment.
    pub fn new(root: PathBuf, memory: Memory, pulse: Pulse, patient: bool) -> Self {
        Self {
            retold: memory.history.session_ids().cloned().collect(),
            due: Area::ALL.into(),
            agents: Agents::new(patient),
            hinted: BTreeSet::new(),
            unlisted: Vec::new(),
            reported_complete: false,
            has_learned: false,
            kept: None,
            root,
            pulse,
            memory,
        }
    }

    /// Its copies stand in for the transcripts that are gone.
    pub fn with_kept(self, kept: Option<Folder>) -> Self {
        Self { kept, ..self }
    }

    /// Whether the directory holds any of Claude Code's folders. An unmounted mount point holds none.
    pub fn is_present(&self) -> io::Result<bool> {
        if self.root.is_file() {
            return Ok(false);
        }
        let found = WATCHED_FOLDERS.iter().map(|folder| self.root.join(folder).try_exists());
        Ok(found.collect::<io::Result<Vec<bool>>>()?.contains(&true))
    }

    pub fn look_at_everything(&mut self) {
        self.due.extend(Area::ALL);
    }

    /// Looks at what changes most: jobs, session files, and the transcripts of whatever runs.
    pub fn look_at_running(&mut self) {
        self.due.insert(Area::Agents);
        let running = self.agents.running_sessions();
        self.hinted.extend(running.flat_map(|id| self.memory.history.paths_of(id)).filter(|path| !is_copy(path)));
    }

    /// `path` is relative to the directory.
    pub fn look_at(&mut self, path: &Path) {
        match Area::of(path) {
            Some(Area::Transcripts) if layout::transcript_at(path).is_some() => _ = self.hinted.insert(path.to_owned()),
            Some(Area::Transcripts) => match layout::session_of_meta(path) {
                Some(session) => _ = self.retold.insert(session),
                None if layout::may_hold_transcripts(path) => _ = self.due.insert(Area::Transcripts),
                None => {}
            },
            Some(area) => {
                self.memory.agent_files.distrust(path);
                self.memory.tasks.distrust(path);
                self.due.insert(area);
            }
            None => {}
        }
    }

    /// Reads until it has caught up, or until about `deadline`, newest sessions first.
    /// Without a `probe`, every session file is believed.
    pub fn step(&mut self, deadline: Instant, probe: Option<Probe>) -> Step {
        let (root, pulse, memory) = (&self.root, &self.pulse, &mut self.memory);
        let agents_changed = self.due.remove(&Area::Agents) && memory.agent_files.refresh(root, pulse);
        if self.due.remove(&Area::Tasks) {
            let changed = memory.tasks.refresh(root, layout::task_files(root, pulse), tasks::parse, pulse);
            self.has_learned |= !changed.is_empty();
            self.retold.extend(changed.iter().filter_map(|path| Some(path.iter().nth(1)?.to_str()?.to_owned())));
        }

        let mut step = Step::default();
        let hinted = std::mem::take(&mut self.hinted);
        let list_all =
            self.due.remove(&Area::Transcripts) || !hinted.iter().all(|path| memory.history.check(root, path));
        if list_all {
            let listing = layout::list_transcripts(root, pulse);
            let running: BTreeSet<&str> = memory.agent_files.sessions().collect();
            step.observation.sessions.gone = memory.history.compare(root, &listing, self.kept.as_ref(), &running);
            self.unlisted = listing.failed;
        }
        let read = memory.history.read(root, deadline, pulse);
        self.has_learned |= agents_changed || !read.is_empty() || !step.observation.sessions.gone.is_empty();
        self.retold.extend(read);

        let assembler = Assembler { root, history: &memory.history, tasks: &memory.tasks };
        for id in std::mem::take(&mut self.retold) {
            if let Some((session, paths)) = assembler.assemble(&id) {
                step.observation.sessions.changed.push(session);
                step.paths.push(paths);
            }
        }
        let history = &memory.history;
        let (processes, jobs) = self.agents.changes(&memory.agent_files, agents_changed, probe, history);
        (step.observation.processes, step.observation.jobs) = (processes, jobs);
        step.observation.complete =
            history.progress().is_none() && !std::mem::replace(&mut self.reported_complete, true);
        step
    }

    /// Bytes read and bytes in all, while there is more to read.
    pub fn progress(&self) -> Option<(u64, u64)> {
        self.memory.history.progress()
    }

    /// When a change that was held back falls due.
    pub fn held_until(&self) -> Option<Instant> {
        self.agents.held_until()
    }

    /// Live terminal sessions, each with the tool call that it may be asking about without saying so.
    pub fn terminal_processes(&self) -> impl Iterator<Item = (&Process, Option<String>)> {
        self.agents.processes().filter(|process| process.alive && !process.background).map(|process| {
            let may_hide_a_dialog = !process.reports_dialogs && process.status != Some(ProcessStatus::Idle);
            (process, may_hide_a_dialog.then(|| self.memory.history.newest_open_call(&process.session)).flatten())
        })
    }

    /// `None` in the middle of a scan.
    pub fn memory(&self) -> Option<&Memory> {
        self.progress().is_none().then_some(&self.memory)
    }

    pub fn problems(&self) -> Vec<ProblemCount> {
        let mut totals: BTreeMap<(ProblemKind, String), (u64, PathBuf)> = BTreeMap::new();
        let mut add = |path: &Path, problems: &Problems| {
            for (kind, name, count) in problems.iter() {
                totals.entry((kind, name.to_owned())).or_insert_with(|| (0, path.to_owned())).0 += count;
            }
        };
        self.memory.history.problems(&mut add);
        self.memory.agent_files.problems(&mut add);
        self.memory.tasks.problems(&mut add);
        let mut unreadable = Problems::default();
        unreadable.note(ProblemKind::UnreadableFile, "folder");
        self.unlisted.iter().for_each(|path| add(path, &unreadable));
        totals.into_iter().map(|((kind, name), (count, example))| ProblemCount { kind, name, count, example }).collect()
    }

    /// Transcripts, jobs and session files.
    pub fn counts(&self) -> [usize; 3] {
        let (jobs, sessions) = self.memory.agent_files.counts();
        [self.memory.history.session_ids().count(), jobs, sessions]
    }
}
