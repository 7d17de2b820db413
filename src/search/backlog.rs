//! What one machine's transcripts hold that the index does not, and reading it in, newest first, a round at a time.

use std::cmp::Reverse;
use std::collections::HashMap;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};

use xxhash_rust::xxh3::Xxh3;

use super::catalog::Catalog;
use super::index::Index;
use super::piece::PieceWriter;
use super::span::{Kind, Source, Span, Stream, Tip, Unit};
use crate::board::Time;
use crate::claude::transcript::{self, Line, Lines, Passage, PassageKind, SessionPaths, TranscriptFile};

/// For all threads together. A round ends when a thread has used its share.
const MEMORY_BYTES: usize = 72 << 20;
const MAX_THREADS: usize = 4;
/// Less than this is read by one thread at full priority, and ahead of the rest.
const LIVE_BYTES: u64 = 4 << 20;
/// A round that is asked to end lasts this long, since each makes pieces and many pieces make a slow search.
const SHORTEST_ROUND: Duration = Duration::from_millis(600);

/// All that the index should hold of a unit.
pub struct Wanted {
    pub unit: Unit,
    pub paths: Option<SessionPaths>,
    pub labels: Vec<Label>,
    pub active_at: Time,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Label {
    pub text: String,
    pub is_title: bool,
}

impl Label {
    pub(super) fn kind(&self) -> Kind {
        if self.is_title { Kind::Title } else { Kind::Prompt }
    }
}

pub struct Pace<'a> {
    /// Something newer is waiting.
    pub is_wanted_back: &'a AtomicBool,
    /// Runs first on each thread that works off a long backlog.
    pub yield_to_others: fn(),
}

#[derive(Default)]
pub struct Backlog {
    jobs: HashMap<Arc<Source>, Job>,
    bytes_done: u64,
}

struct Job {
    content: Content,
    active_at: Time,
    bytes: u64,
    is_new: bool,
}

enum Content {
    Labels(Vec<Label>),
    File(PathBuf),
}

/// A source, the bytes that were read of it, and whether that is all.
type Done = (Arc<Source>, u64, bool);

impl Backlog {
    pub fn is_empty(&self) -> bool {
        self.jobs.is_empty()
    }

    /// Bytes read and bytes in all, if there is much to read.
    pub fn progress(&self) -> Option<(u64, u64)> {
        let left: u64 = self.jobs.values().map(|job| job.bytes).sum();
        (left > LIVE_BYTES).then_some((self.bytes_done, self.bytes_done + left))
    }

    /// With `all_of`, these are all the units of that machine.
    pub fn plan(&mut self, index: &Index, wanted: Vec<Wanted>, all_of: Option<&str>) {
        let by_unit: HashMap<&Unit, &Wanted> = wanted.iter().map(|wanted| (&wanted.unit, wanted)).collect();
        let is_gone = |source: &Source| match by_unit.get(&source.unit) {
            Some(wanted) if source.stream == Stream::Labels => wanted.labels.is_empty(),
            Some(wanted) => wanted.paths.as_ref().and_then(|paths| path_of(paths, &source.stream)).is_none(),
            None => all_of == Some(&*source.unit.machine),
        };
        index.remove(is_gone);
        self.jobs.retain(|source, _| !is_gone(source));

        let catalog = index.catalog();
        for Wanted { unit, paths, labels, active_at } in wanted {
            let (main, agents) = paths.map(|paths| (paths.main, paths.agents)).unwrap_or_default();
            let agents = agents.into_iter().map(|(agent, path)| (Stream::Agent(agent.into()), path));
            let files = main.map(|path| (Stream::Main, path)).into_iter().chain(agents);
            let labels = (!labels.is_empty()).then_some((Stream::Labels, Content::Labels(labels)));
            for (stream, content) in files.map(|(stream, path)| (stream, Content::File(path))).chain(labels) {
                let source = Source { unit: unit.clone(), stream };
                match content.bytes_behind(&catalog, &source, index) {
                    0 => _ = self.jobs.remove(&source),
                    bytes => _ = self.jobs.insert(Arc::new(source), Job { content, active_at, bytes, is_new: true }),
                }
            }
        }
    }

    /// What it read is findable when it returns.
    pub fn work(&mut self, index: &Index, pace: &Pace) -> io::Result<()> {
        let fresh: u64 = self.jobs.values().filter(|job| job.is_new).map(|job| job.bytes).sum();
        let only_fresh = (1..=LIVE_BYTES).contains(&fresh);
        let mut due: Vec<_> = self.jobs.iter().filter(|(_, job)| job.is_new || !only_fresh).collect();
        due.sort_by_key(|(source, job)| (source.stream != Stream::Labels, Reverse(job.active_at)));
        let bytes: u64 = due.iter().map(|(_, job)| job.bytes).sum();
        let cores = std::thread::available_parallelism().map_or(1, usize::from);
        let threads = if bytes <= LIVE_BYTES { 1 } else { cores.min(MAX_THREADS) };
        let round = Round {
            index,
            catalog: index.catalog(),
            due: Mutex::new(due.into_iter()),
            memory: MEMORY_BYTES / threads,
            is_full: AtomicBool::new(false),
            is_wanted_back: pace.is_wanted_back,
            began: Instant::now(),
        };
        let done = if bytes <= LIVE_BYTES { vec![round.run()] } else { round.run_on(threads, pace.yield_to_others) };
        self.jobs.values_mut().for_each(|job| job.is_new = false);
        for (source, bytes, is_all) in done.into_iter().collect::<io::Result<Vec<_>>>()?.concat() {
            self.bytes_done += bytes;
            match self.jobs.get_mut(&source) {
                Some(job) if !is_all => job.bytes = job.bytes.saturating_sub(bytes).max(1),
                _ => _ = self.jobs.remove(&source),
            }
        }
        if self.jobs.is_empty() {
            *self = Self::default();
        }
        Ok(())
    }
}

pub(super) fn path_of<'a>(paths: &'a SessionPaths, stream: &Stream) -> Option<&'a Path> {
    match stream {
        Stream::Labels => None,
        Stream::Main => paths.main.as_deref(),
        Stream::Agent(id) => paths.agents.iter().find(|(agent, _)| **agent == **id).map(|(_, path)| path.as_path()),
    }
}

pub(super) fn kind_of(passage: &Passage, stream: &Stream) -> Kind {
    match passage.kind {
        PassageKind::Prompt if passage.is_sidechain || *stream != Stream::Main => Kind::Brief,
        PassageKind::Prompt => Kind::Prompt,
        PassageKind::Reply => Kind::Reply,
        PassageKind::Thinking => Kind::Thinking,
        PassageKind::ToolInput => Kind::ToolInput,
        PassageKind::ToolOutput => Kind::ToolOutput,
        PassageKind::File => Kind::File,
    }
}

impl Content {
    /// 0 for a file that cannot be read. The board hears when it can, and then so do we.
    fn bytes_behind(&self, catalog: &Catalog, source: &Source, index: &Index) -> u64 {
        let tip = catalog.tip(source);
        match self {
            Self::Labels(labels) => u64::from(tip.is_none_or(|tip| tip.fingerprint != hash(labels))),
            Self::File(path) => {
                let Ok((file, from)) = resume(path, tip) else { return 0 };
                if tip.is_some() && from.is_none() {
                    index.remove(|replaced| replaced == source);
                }
                file.size().unwrap_or(0).saturating_sub(from.map_or(0, |tip| tip.offset))
            }
        }
    }
}

/// The file, and the tip if the file still goes on from it.
fn resume(path: &Path, tip: Option<Tip>) -> io::Result<(TranscriptFile, Option<Tip>)> {
    let file = TranscriptFile::open(path)?;
    let goes_on = tip.map_or(Ok(false), |tip| file.continues(tip.offset, tip.fingerprint))?;
    Ok((file, tip.filter(|_| goes_on)))
}

fn hash(labels: &[Label]) -> u64 {
    let mut hash = Xxh3::new();
    for label in labels {
        hash.update(label.text.as_bytes());
        hash.update(&[0xff, label.is_title.into()]);
    }
    hash.digest()
}

struct Round<'a> {
    index: &'a Index,
    catalog: Arc<Catalog>,
    due: Mutex<std::vec::IntoIter<(&'a Arc<Source>, &'a Job)>>,
    /// For each thread.
    memory: usize,
    is_full: AtomicBool,
    is_wanted_back: &'a AtomicBool,
    began: Instant,
}

impl Round<'_> {
    fn run_on(&self, threads: usize, prepare: fn()) -> Vec<io::Result<Vec<Done>>> {
        let work = || {
            prepare();
            self.run()
        };
        std::thread::scope(|scope| {
            let workers: Vec<_> = (0..threads).map(|_| scope.spawn(work)).collect();
            workers
                .into_iter()
                .map(|worker| worker.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
                .collect()
        })
    }

    fn run(&self) -> io::Result<Vec<Done>> {
        let mut writer = PieceWriter::default();
        let (mut done, mut has_spans) = (Vec::new(), false);
        while done.is_empty() || !self.is_over(&writer) {
            let Some((source, job)) = self.due.lock().unwrap_or_else(PoisonError::into_inner).next() else { break };
            let (span, is_all) = match &job.content {
                _ if self.index.is_erased(&source.unit) => (None, true),
                Content::Labels(labels) => (Some(self.read_labels(source, labels, &mut writer)), true),
                Content::File(path) => self.read_file(source, path, &mut writer),
            };
            done.push((source.clone(), span.as_ref().map_or(0, |span| span.tip.offset - span.from), is_all));
            has_spans |= span.map(|span| writer.end_span(span)).is_some();
        }
        Ok(if !has_spans || self.index.add(writer.finish()?)? { done } else { Vec::new() })
    }

    fn is_over(&self, writer: &PieceWriter) -> bool {
        if writer.memory() >= self.memory {
            self.is_full.store(true, Ordering::Relaxed);
        }
        let is_first = self.catalog.pieces.is_empty();
        self.is_full.load(Ordering::Relaxed)
            || ((is_first || self.is_wanted_back.load(Ordering::Relaxed)) && self.began.elapsed() > SHORTEST_ROUND)
    }

    fn read_labels(&self, source: &Arc<Source>, labels: &[Label], writer: &mut PieceWriter) -> Span {
        labels.iter().for_each(|label| writer.add(label.kind(), 0, &label.text));
        let tip = Tip { generation: self.catalog.next_generation(source), offset: 1, fingerprint: hash(labels) };
        Span { source: source.clone(), from: 0, tip, words: 0, docs: 0 }
    }

    /// Also says whether there is no more to read for now. A file that fails is left where it failed.
    fn read_file(&self, source: &Arc<Source>, path: &Path, writer: &mut PieceWriter) -> (Option<Span>, bool) {
        let Ok((file, tip)) = resume(path, self.catalog.tip(source)) else { return (None, true) };
        let from = tip.map_or(0, |tip| tip.offset);
        let Ok(mut lines) = Lines::new(file, from) else { return (None, true) };
        let mut offset = from;
        let is_all = loop {
            let passages = match lines.next() {
                Ok(Some(Line::Whole(line))) => transcript::passages(path, line),
                Ok(Some(Line::Unfinished(line))) if transcript::is_whole(line) => transcript::passages(path, line),
                Ok(Some(Line::Oversized)) => Vec::new(),
                _ => break true,
            };
            for passage in passages {
                writer.add(kind_of(&passage, &source.stream), offset, &passage.text);
            }
            offset = lines.offset();
            if self.is_over(writer) {
                break false;
            }
        };
        let generation = tip.map_or_else(|| self.catalog.next_generation(source), |tip| tip.generation);
        let tip = Tip { generation, offset, fingerprint: lines.file().fingerprint(offset).unwrap_or_default() };
        ((offset > from).then(|| Span { source: source.clone(), from, tip, words: 0, docs: 0 }), is_all)
    }
}
