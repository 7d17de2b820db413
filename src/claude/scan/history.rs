//! Every transcript of a config directory: which exist, which are behind, and reading those in parallel.

use std::cmp::Reverse;
use std::collections::{BTreeSet, HashMap, HashSet, VecDeque};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};
use std::time::Instant;

use serde::{Deserialize, Serialize};

use super::layout::{self, Listing, Stamp};
use super::ledger::Ledger;
use super::session_files::{Reading, SessionFiles};
use super::{Pulse, stand_ins};
use crate::claude::fields::Object;
use crate::claude::kept::{Folder, Name, is_copy};
use crate::claude::problems::Problems;
use crate::claude::transcript::{Line, Lines, TranscriptFile};

const MAX_THREADS: usize = 8;
/// Less than this is read sooner than a thread is started.
const PARALLEL_BYTES: u64 = 1 << 20;

#[derive(Default, Serialize, Deserialize)]
pub struct History {
    sessions: HashMap<String, SessionFiles>,
    pub ledger: Ledger,
    /// The parent of each subagent transcript whose path does not name it.
    parents: HashMap<PathBuf, String>,
    /// By the row that a summary sums up to: its text, and the session whose file holds it.
    summaries: HashMap<u64, (String, String)>,
    /// By its last row, each session that has no newer kind of title.
    last_rows: HashMap<u64, String>,
    #[serde(skip)]
    queue: VecDeque<String>,
    #[serde(skip)]
    bytes_read: u64,
    /// Kept up as files are queued, since a long scan asks for it at every step.
    #[serde(skip)]
    bytes_due: u64,
}

impl History {
    pub fn session_ids(&self) -> impl Iterator<Item = &String> {
        self.sessions.keys()
    }

    pub fn has(&self, session: &str) -> bool {
        self.sessions.contains_key(session)
    }

    /// `None` while it is being read.
    pub fn files(&self, session: &str) -> Option<&SessionFiles> {
        self.sessions.get(session).filter(|files| !files.is_behind())
    }

    pub fn paths_of(&self, session: &str) -> Vec<PathBuf> {
        let files = self.sessions.get(session).into_iter().flat_map(|files| {
            let running = files.agents.values().filter(|agent| agent.digest.turn.is_open());
            files.main.iter().chain(running)
        });
        files.map(|file| file.path.clone()).collect()
    }

    /// Whether its turn has not ended, or another is about to start.
    pub fn is_mid_turn(&self, session: &str) -> bool {
        let main = self.sessions.get(session).and_then(|files| files.main.as_ref());
        main.is_none_or(|main| main.digest.turn.is_open() || main.digest.queued > 0)
    }

    pub fn newest_open_call(&self, session: &str) -> Option<String> {
        let calls = self.sessions.get(session)?.all().filter_map(|file| file.digest.turn.turn(None)?.tool);
        calls.max_by_key(|tool| (tool.asks.is_some(), tool.at)).map(|tool| tool.id)
    }

    /// Old versions write a session's summary into whichever file is begun next.
    pub fn summary(&self, session: &str) -> Option<&str> {
        let digest = &self.sessions.get(session)?.main.as_ref()?.digest;
        let is_about_another = |row: &u64| self.last_rows.get(row).is_some_and(|other| other != session);
        let own = digest.summaries.iter().rev().find(|(row, _)| !is_about_another(row)).map(|(_, text)| text);
        self.summaries.get(&digest.last_row).map(|(text, _)| text).or(own).map(String::as_str)
    }

    pub fn progress(&self) -> Option<(u64, u64)> {
        (!self.queue.is_empty()).then(|| (self.bytes_read, self.bytes_due.max(self.bytes_read)))
    }

    pub fn problems(&self, add: &mut dyn FnMut(&Path, &Problems)) {
        self.sessions.values().flat_map(SessionFiles::all).for_each(|file| add(&file.path, &file.problems()));
    }

    /// Looks at one transcript. Returns false if it moved, shrank or vanished, which only a full listing can sort out.
    pub fn check(&mut self, root: &Path, path: &Path) -> bool {
        let Some(stamp) = root.join(path).metadata().ok().as_ref().and_then(Stamp::of) else { return false };
        let Some((session, agent)) = self.identify(root, path) else { return true };
        let files = self.sessions.entry(session.clone()).or_default();
        let was_behind = files.is_behind();
        let file = files.slot(agent.as_deref());
        if (file.path != path && file.path != Path::new("")) || stamp.size < file.stamp.size {
            return false;
        }
        self.bytes_due += stamp.size - file.stamp.size;
        file.listed(path, stamp);
        if !was_behind && file.behind {
            self.queue.push_front(session);
        }
        true
    }

    /// Queues what changed, `first` before the rest and then newest first. Returns the sessions that are gone.
    pub fn compare(
        &mut self,
        root: &Path,
        listing: &Listing,
        kept: Option<&Folder>,
        first: &BTreeSet<&str>,
    ) -> Vec<String> {
        let mut found: HashMap<Name, (&Path, Stamp)> = HashMap::new();
        for (path, stamp) in &listing.files {
            // A session that moved may leave a stub behind, so the larger file stands for it.
            if let Some(name) = self.identify(root, path) {
                let known = found.entry(name).or_insert((path, *stamp));
                if (stamp.size, path.as_path()) > (known.1.size, known.0) {
                    *known = (path, *stamp);
                }
            }
        }
        let copies = kept.map(|folder| stand_ins::find(root, folder, &found)).transpose();
        for (name, path, stamp) in copies.iter().flatten().flatten() {
            let known = self.sessions.get(&name.0).and_then(|files| files.file(name.1.as_deref()));
            if !known.is_some_and(|known| listing.is_unsure_of(&known.path)) {
                found.insert(name.clone(), (path, *stamp));
            }
        }
        let listed: HashSet<&Path> = found.values().map(|(path, _)| *path).collect();
        for ((session, agent), (path, stamp)) in found {
            self.sessions.entry(session).or_default().slot(agent.as_deref()).listed(path, stamp);
        }
        let exists =
            |path: &Path| listed.contains(path) || listing.is_unsure_of(path) || (copies.is_err() && is_copy(path));
        self.parents.retain(|path, _| exists(path));
        let mut gone = Vec::new();
        self.sessions.retain(|id, files| {
            let lost_agents = files.agents.extract_if(.., |_, agent| !exists(&agent.path)).count();
            if let Some(main) = &mut files.main {
                // Reading it finds nothing new, and has the session reported without them.
                main.behind |= lost_agents > 0;
            }
            let lost_main = files.main.take_if(|main| !exists(&main.path)).is_some();
            if lost_main || files.all().next().is_none() {
                gone.push(id.clone());
                return false;
            }
            true
        });
        self.ledger.retire(&gone);
        if !gone.is_empty() {
            self.last_rows.retain(|_, session| self.sessions.contains_key(session));
            self.summaries.retain(|_, (_, holder)| self.sessions.contains_key(holder));
        }

        let mut behind: Vec<_> = self.sessions.iter().filter(|(_, files)| files.is_behind()).collect();
        behind.sort_by_cached_key(|(id, files)| {
            Reverse((first.contains(id.as_str()), files.all().map(|file| file.stamp.modified).max()))
        });
        self.bytes_due = self.bytes_read + behind.iter().map(|(_, files)| files.bytes_behind()).sum::<u64>();
        self.queue = behind.into_iter().map(|(id, _)| id.clone()).collect();
        gone
    }

    fn identify(&mut self, root: &Path, path: &Path) -> Option<Name> {
        let name = layout::transcript_at(path)?;
        let session = name.session.or_else(|| self.parents.get(path).cloned()).or_else(|| {
            let parent = first_session_id(&root.join(path))?;
            self.parents.insert(path.to_owned(), parent.clone());
            Some(parent)
        });
        Some((session?, name.agent))
    }

    /// Returns the sessions of which something new is known.
    pub fn read(&mut self, root: &Path, deadline: Instant, pulse: &Pulse) -> BTreeSet<String> {
        let cores = || std::thread::available_parallelism().map_or(1, usize::from).min(MAX_THREADS);
        let is_little = self.bytes_due.saturating_sub(self.bytes_read) < PARALLEL_BYTES;
        let threads = if is_little { 1 } else { cores().min(self.queue.len()) };
        let work = Mutex::new((&mut self.queue, &mut self.sessions));
        let take = || {
            let (queue, sessions) = &mut *work.lock().unwrap_or_else(PoisonError::into_inner);
            std::iter::from_fn(|| queue.pop_front()).find_map(|id| sessions.remove_entry(&id))
        };
        let worker = || {
            let mut done: Vec<(String, SessionFiles, Reading)> = Vec::new();
            while let Some((id, mut files)) = (done.is_empty() || Instant::now() < deadline).then(take).flatten() {
                let reading = files.catch_up(root, &id, deadline, pulse);
                done.push((id, files, reading));
            }
            done
        };
        let done = std::thread::scope(|scope| {
            let helpers: Vec<_> = (1..threads).map(|_| scope.spawn(worker)).collect();
            let mut done = worker();
            done.extend(
                helpers
                    .into_iter()
                    .flat_map(|helper| helper.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))),
            );
            done
        });

        let mut changed = BTreeSet::new();
        for (id, files, reading) in done {
            self.bytes_read += reading.bytes;
            if reading.restarted {
                changed.extend(self.ledger.forget(&id));
            }
            let born_at = files.main.as_ref().and_then(|main| main.digest.born_at);
            changed.extend(self.ledger.record(&id, born_at, &reading.usages));
            if files.is_behind() {
                self.queue.push_front(id.clone());
            } else {
                changed.extend(self.index_summaries(&id, &files));
                changed.insert(id.clone());
            }
            self.sessions.insert(id, files);
        }
        if self.queue.is_empty() {
            (self.bytes_read, self.bytes_due) = (0, 0);
        }
        changed
    }

    /// Old versions write a session's summary into another's file, so that goes too.
    pub fn forget_text(&mut self, sessions: &BTreeSet<String>) {
        let last_row = |id: &String| Some(self.sessions.get(id)?.main.as_ref()?.digest.last_row);
        let rows: HashSet<u64> = sessions.iter().filter_map(last_row).filter(|row| *row != 0).collect();
        self.summaries.retain(|row, (_, holder)| !rows.contains(row) && !sessions.contains(holder));
        for (id, files) in &mut self.sessions {
            for file in files.main.iter_mut().chain(files.agents.values_mut()) {
                match sessions.contains(id) {
                    true => file.digest.forget_text(),
                    false => file.digest.summaries.retain(|(row, _)| !rows.contains(row)),
                }
            }
        }
    }

    /// Returns the other sessions whose summary this may change.
    fn index_summaries(&mut self, id: &str, files: &SessionFiles) -> Vec<String> {
        let Some(digest) = files.main.as_ref().map(|main| &main.digest) else { return Vec::new() };
        let mut affected = Vec::new();
        for (row, text) in digest.summaries.iter().filter(|(row, _)| *row != 0) {
            self.summaries.insert(*row, (text.clone(), id.to_owned()));
            affected.extend(self.last_rows.get(row).cloned());
        }
        if digest.ai_title.is_none()
            && digest.custom_title.is_none()
            && digest.last_row != 0
            && !digest.turn.is_running()
        {
            self.last_rows.insert(digest.last_row, id.to_owned());
            affected.extend(self.summaries.get(&digest.last_row).map(|(_, holder)| holder.clone()));
        }
        affected
    }
}

fn first_session_id(path: &Path) -> Option<String> {
    let mut lines = Lines::new(TranscriptFile::open(path).ok()?, 0).ok()?;
    (0..20).find_map(|_| {
        let (Line::Whole(line) | Line::Unfinished(line)) = lines.next().ok()?? else { return None };
        Object::parse(&String::from_utf8_lossy(line))?.text("sessionId", &mut Problems::default())
    })
}
