//! The folder of pieces: adding to it, taking from it, and keeping its pieces few.

use std::collections::{BTreeMap, HashSet};
use std::fs::{self, DirBuilder};
use std::io;
use std::os::unix::fs::DirBuilderExt;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use super::catalog::{Candidate, Catalog, Listed};
use super::piece::{Draft, Piece};
use super::piece_file::PieceFile;
use super::span::{Source, Stream, Unit};

/// This many pieces of about one size are merged.
const MERGE_FACTOR: usize = 8;
const SMALL_PIECE_BYTES: u64 = 4 << 10;
/// A merge is made in memory, so larger pieces are left as they are.
const MAX_MERGED_PIECE_BYTES: u64 = 2 << 20;

pub struct Index {
    dir: PathBuf,
    catalog: Mutex<Arc<Catalog>>,
    /// Held for every change. It holds the units of which nothing may be written again.
    erased: Mutex<HashSet<Unit>>,
    merging: Mutex<()>,
    has_lost: AtomicBool,
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Index {
    /// Deletes whatever in the folder is not a sound piece.
    pub fn open(dir: PathBuf) -> io::Result<Self> {
        if dir.is_file() {
            fs::remove_file(&dir)?;
        }
        create_dir(&dir)?;
        let mut candidates = Vec::new();
        for entry in fs::read_dir(&dir)? {
            let path = entry?.path();
            match path.is_file().then(|| PieceFile::open(path.clone())) {
                Some(Ok(file)) => candidates.push(all_of(Piece::new(file))),
                _ => _ = fs::remove_file(path),
            }
        }
        let catalog = Mutex::new(Arc::new(Catalog::new(candidates)));
        Ok(Self { dir, catalog, erased: Mutex::default(), merging: Mutex::default(), has_lost: AtomicBool::new(false) })
    }

    pub fn dir(&self) -> &Path {
        &self.dir
    }

    pub(super) fn catalog(&self) -> Arc<Catalog> {
        lock(&self.catalog).clone()
    }

    /// Its sessions, the bytes of their transcripts, and its own bytes.
    pub fn size(&self) -> (usize, u64, u64) {
        let catalog = self.catalog();
        let sessions = catalog.units.iter().filter(|(unit, _)| !unit.is_card).count();
        (sessions, catalog.bytes_indexed(), catalog.bytes_on_disk())
    }

    /// Whether pieces were thrown away since the last call, so that every session must be looked at again.
    pub fn take_loss(&self) -> bool {
        self.has_lost.swap(false, Ordering::Relaxed)
    }

    /// Lets go of what only searches need.
    pub fn rest(&self) {
        self.catalog().pieces.iter().for_each(|listed| listed.piece.close());
    }

    pub fn clear(&self) {
        self.discard(|_| true);
    }

    pub fn discard_damaged(&self) {
        self.discard(|piece| !piece.file.is_intact());
    }

    pub(super) fn discard(&self, is_bad: impl Fn(&Arc<Piece>) -> bool) {
        if !self.catalog().pieces.iter().any(|listed| is_bad(&listed.piece)) {
            return;
        }
        let _changing = lock(&self.erased);
        let (bad, good): (Vec<_>, _) = self.catalog().candidates().into_iter().partition(|(piece, _)| is_bad(piece));
        self.publish(good);
        self.has_lost.fetch_or(!bad.is_empty(), Ordering::Relaxed);
        bad.iter().for_each(|(piece, _)| _ = fs::remove_file(&piece.file.path));
    }

    fn publish(&self, candidates: Vec<Candidate>) {
        let catalog = Arc::new(Catalog::new(candidates));
        *lock(&self.catalog) = catalog;
    }

    pub(super) fn is_erased(&self, unit: &Unit) -> bool {
        lock(&self.erased).contains(unit)
    }

    /// Returns false, having written nothing, if one of its units was erased meanwhile.
    pub(super) fn add(&self, draft: Draft) -> io::Result<bool> {
        let erased = lock(&self.erased);
        if draft.spans.iter().any(|span| erased.contains(&span.source.unit)) {
            return Ok(false);
        }
        let mut candidates = self.catalog().candidates();
        candidates.push(all_of(self.write(draft)?));
        self.publish(candidates);
        Ok(true)
    }

    fn write(&self, draft: Draft) -> io::Result<Arc<Piece>> {
        // The cache may be deleted at any time.
        create_dir(&self.dir)?;
        draft.write(&self.dir)
    }

    /// Their words stay on the disk until their pieces are merged.
    pub(super) fn remove(&self, is_gone: impl Fn(&Source) -> bool) {
        let _changing = lock(&self.erased);
        let catalog = self.catalog();
        if catalog.sources().any(&is_gone) {
            self.publish(catalog.candidates().into_iter().map(|candidate| without(candidate, &is_gone)).collect());
        }
    }

    pub fn keep_machines(&self, machines: &[String]) {
        self.remove(|source| !machines.iter().any(|machine| **machine == *source.unit.machine));
    }

    /// Returns once no file holds a word of these units.
    pub fn erase(&self, units: &[Unit]) -> io::Result<()> {
        lock(&self.erased).extend(units.iter().cloned());
        let _merging = lock(&self.merging);
        self.discard_damaged();
        self.remove(|source| units.contains(&source.unit));
        for listed in &self.catalog().pieces {
            // A title may also linger under a card that was combined with this one.
            let mut spans = listed.piece.file.spans.iter().zip(&listed.owners).filter(|(_, owner)| owner.is_none());
            if spans.any(|(span, _)| span.source.stream == Stream::Labels || units.contains(&span.source.unit)) {
                self.merge(&[listed.candidate()]).or_else(|_| self.give_up(&listed.piece))?;
            }
        }
        Ok(())
    }

    /// On a full disk a piece cannot be written anew, but it can be deleted.
    fn give_up(&self, piece: &Arc<Piece>) -> io::Result<()> {
        self.discard(|other| Arc::ptr_eq(other, piece));
        delete(&piece.file.path)
    }

    pub fn is_untidy(&self) -> bool {
        !due_for_merging(&self.catalog()).is_empty()
    }

    pub fn tidy(&self) -> io::Result<()> {
        loop {
            let _merging = lock(&self.merging);
            self.discard_damaged();
            let due = due_for_merging(&self.catalog());
            if due.is_empty() {
                return Ok(());
            }
            self.merge(&due)?;
        }
    }

    /// Puts one piece in the place of these, with only the spans that count.
    fn merge(&self, inputs: &[Candidate]) -> io::Result<()> {
        let is_needed = inputs.iter().any(|(_, counts)| counts.contains(&true));
        let draft = is_needed.then(|| Draft::merging(inputs)).transpose()?;
        let _changing = lock(&self.erased);
        let catalog = self.catalog();
        let mut candidates = catalog.candidates();
        candidates.retain(|(piece, _)| !inputs.iter().any(|(input, _)| Arc::ptr_eq(input, piece)));
        let was_discarded = candidates.len() + inputs.len() != catalog.pieces.len();
        if let Some(draft) = draft.filter(|_| !was_discarded) {
            candidates.push(without(all_of(self.write(draft)?), |source| catalog.tip(source).is_none()));
        }
        self.has_lost.fetch_or(was_discarded, Ordering::Relaxed);
        self.publish(candidates);
        inputs.iter().try_for_each(|(piece, _)| delete(&piece.file.path))
    }
}

fn create_dir(dir: &Path) -> io::Result<()> {
    DirBuilder::new().recursive(true).mode(0o700).create(dir)
}

fn delete(path: &Path) -> io::Result<()> {
    fs::remove_file(path).or_else(|cause| if cause.kind() == io::ErrorKind::NotFound { Ok(()) } else { Err(cause) })
}

fn all_of(piece: Arc<Piece>) -> Candidate {
    let spans = vec![true; piece.file.spans.len()];
    (piece, spans)
}

fn without((piece, mut counts): Candidate, is_gone: impl Fn(&Source) -> bool) -> Candidate {
    counts.iter_mut().zip(&piece.file.spans).for_each(|(counts, span)| *counts &= !is_gone(&span.source));
    (piece, counts)
}

/// Enough small pieces of one size, or else one of which a third no longer counts.
fn due_for_merging(catalog: &Catalog) -> Vec<Candidate> {
    let mut tiers: BTreeMap<u32, Vec<&Listed>> = BTreeMap::new();
    for listed in catalog.pieces.iter().filter(|listed| listed.piece.file.size < MAX_MERGED_PIECE_BYTES) {
        let tier = (listed.piece.file.size / SMALL_PIECE_BYTES).max(1).ilog(MERGE_FACTOR as u64);
        tiers.entry(tier).or_default().push(listed);
    }
    let is_wasteful = |listed: &&Listed| {
        let (live, all) = listed.docs();
        live * 3 < all * 2 || listed.owners.iter().all(Option::is_none)
    };
    match tiers.values().find(|tier| tier.len() >= MERGE_FACTOR) {
        Some(tier) => tier[..MERGE_FACTOR].iter().map(|listed| listed.candidate()).collect(),
        None => catalog.pieces.iter().find(is_wasteful).map(Listed::candidate).into_iter().collect(),
    }
}
