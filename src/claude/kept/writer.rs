//! Brings one copy up to date. A copy grows by appending, and any other change is a new file that takes its name.

use std::fs::{self, File};
use std::io::{self, ErrorKind};
use std::os::unix::fs::{FileExt, OpenOptionsExt};
use std::path::{Path, PathBuf};

use zstd::bulk::Compressor;
use zstd::zstd_safe::CParameter;

use super::folder::{DRAFT, earlier_version};
use super::format::{self, FRAME_BYTES, Seal};
use super::{KeptFile, is_stub};
use crate::claude::transcript::{TranscriptFile, end_of_whole_lines};

pub const LEVEL: i32 = 3;
/// One call copies about this much, so that a huge transcript holds up no other.
pub const SLICE_BYTES: u64 = 8 << 20;
/// How many appends a small copy takes before it is repacked, while its session goes on and once it rests.
const BUSY_APPENDS: usize = 256;
const RESTING_APPENDS: usize = 4;

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Progress {
    Done,
    /// There is more to copy.
    Partly,
    /// The next slice does not fit.
    NoRoom,
}

pub struct Source<'a> {
    pub path: &'a Path,
    /// The same, inside Claude Code's folder.
    pub origin: &'a Path,
}

/// `room` is how much the folder may grow, and is lowered by what it did.
pub fn update(copy: &Path, source: &Source, room: &mut i64) -> io::Result<Progress> {
    // The scanner tells of an original that is gone or cannot be read.
    let Ok(original) = TranscriptFile::open(source.path) else { return Ok(Progress::Done) };
    let size = original.size()?;
    let kept = match KeptFile::open(copy) {
        Ok(kept) => Some(kept),
        Err(cause) if matches!(cause.kind(), ErrorKind::NotFound | ErrorKind::InvalidData) => None,
        Err(cause) => return Err(cause),
    };
    let mut known = Seal::default();
    let mut append_at = None;
    if let Some(index) = kept.map(|kept| kept.index) {
        if original.continues(index.seal.length, index.seal.fingerprint)? {
            (known, append_at) = (index.seal, Some(index.end));
        } else if size < index.seal.length && (is_stub(source.path, size) || is_start_of(&original, size, copy)) {
            return Ok(Progress::Done);
        }
    }
    let end = if size > known.length { end_of_whole_lines(TranscriptFile::open(source.path)?)? } else { known.length };
    if end <= known.length && (append_at.is_none() || known.origin == source.origin) {
        return Ok(Progress::Done);
    }

    let mut out = match append_at {
        Some(at) => Output::append(copy, at, room)?,
        None => Output::draft(copy)?,
    };
    let Some(length) = out.add_slice(&original, known.length, end, *room)? else { return Ok(Progress::NoRoom) };
    let seal = Seal { length, fingerprint: original.fingerprint(length)?, origin: source.origin.to_owned() };
    // If it was replaced in place meanwhile, the frames may mix two files.
    if !original.continues(known.length, known.fingerprint)? {
        return Ok(Progress::Partly);
    }
    if out.growth() + format::seal_note(&seal).len() as i64 > *room {
        return Ok(Progress::NoRoom);
    }
    out.seal(&seal)?;
    if append_at.is_none() {
        if copy.try_exists()? {
            fs::rename(copy, earlier_version(copy))?;
        }
        fs::rename(copy.with_file_name(DRAFT), copy)?;
    }
    *room -= out.finish();
    Ok(if length < end { Progress::Partly } else { Progress::Done })
}

fn is_start_of(original: &TranscriptFile, size: u64, copy: &Path) -> bool {
    let compare = || TranscriptFile::open(copy)?.continues(size, original.fingerprint(size)?);
    compare().unwrap_or(false)
}

/// Joins the small frames that many appends left. Full ones are carried over as they are.
pub fn repack(copy: &Path, is_resting: bool, room: &mut i64) -> io::Result<()> {
    let Ok(kept) = KeptFile::open(copy) else { return Ok(()) };
    // A large copy is written again less often, which keeps the work linear.
    let allowance = kept.size() as usize / FRAME_BYTES / 16;
    if kept.index.seals <= allowance + if is_resting { RESTING_APPENDS } else { BUSY_APPENDS } {
        return Ok(());
    }
    let (mut out, mut gathered) = (Output::draft(copy)?, Vec::new());
    for frame in &kept.index.frames {
        if gathered.len() + frame.plain as usize > FRAME_BYTES {
            out.add(&std::mem::take(&mut gathered))?;
        }
        if frame.plain as usize > FRAME_BYTES / 2 && gathered.is_empty() {
            out.add_packed(&kept.packed(frame)?, frame.plain as usize)?;
        } else {
            gathered.extend(kept.unpack(frame)?);
        }
    }
    out.add(&gathered)?;
    out.seal(&kept.index.seal)?;
    let before = copy.metadata()?.len();
    fs::rename(copy.with_file_name(DRAFT), copy)?;
    *room += before as i64 - out.finish();
    Ok(())
}

pub fn create_private(path: &Path) -> io::Result<File> {
    File::options().write(true).create(true).truncate(true).mode(0o600).open(path)
}

/// What was written is taken back, unless it is finished.
struct Output {
    file: File,
    /// Set for a new file.
    draft: Option<PathBuf>,
    start: u64,
    at: u64,
    compressor: Compressor<'static>,
    is_finished: bool,
}

impl Output {
    fn new(file: File, draft: Option<PathBuf>, start: u64) -> io::Result<Self> {
        let mut compressor = Compressor::new(LEVEL)?;
        compressor.set_parameter(CParameter::ChecksumFlag(true))?;
        Ok(Self { file, draft, start, at: start, compressor, is_finished: false })
    }

    fn draft(copy: &Path) -> io::Result<Self> {
        let path = copy.with_file_name(DRAFT);
        let mut out = Self::new(create_private(&path)?, Some(path), 0)?;
        out.write(&format::start_note())?;
        Ok(out)
    }

    /// Cuts off a torn end.
    fn append(copy: &Path, at: u64, room: &mut i64) -> io::Result<Self> {
        let file = File::options().write(true).open(copy)?;
        let torn = file.metadata()?.len().saturating_sub(at);
        if torn > 0 {
            file.set_len(at)?;
            *room += torn as i64;
        }
        Self::new(file, None, at)
    }

    fn write(&mut self, bytes: &[u8]) -> io::Result<()> {
        self.file.write_all_at(bytes, self.at)?;
        self.at += bytes.len() as u64;
        Ok(())
    }

    fn add_packed(&mut self, packed: &[u8], plain: usize) -> io::Result<()> {
        self.write(&[&format::sizes_note(packed.len(), plain)[..], packed].concat())
    }

    fn add(&mut self, plain: &[u8]) -> io::Result<()> {
        if plain.is_empty() {
            return Ok(());
        }
        let packed = self.compressor.compress(plain)?;
        self.add_packed(&packed, plain.len())
    }

    /// Returns the end of the last row that it took, or `None` if they need more than `room`.
    fn add_slice(&mut self, original: &TranscriptFile, from: u64, end: u64, room: i64) -> io::Result<Option<u64>> {
        let (mut offset, mut buffer) = (from, Vec::new());
        while offset < end {
            buffer.resize((end - offset).min(FRAME_BYTES as u64) as usize, 0);
            original.read_exact_at(&mut buffer, offset)?;
            let last_break = (offset - from >= SLICE_BYTES).then(|| memchr::memrchr(b'\n', &buffer)).flatten();
            buffer.truncate(last_break.map_or(buffer.len(), |at| at + 1));
            self.add(&buffer)?;
            offset += buffer.len() as u64;
            if self.growth() > room {
                return Ok(None);
            }
            if last_break.is_some() {
                break;
            }
        }
        Ok(Some(offset))
    }

    /// After a power cut, no seal stands behind frames that never reached the disk. A draft is vouched for by its name.
    fn seal(&mut self, seal: &Seal) -> io::Result<()> {
        if self.draft.is_none() {
            self.file.sync_data()?;
        }
        self.write(&format::seal_note(seal))?;
        if self.draft.is_some() { self.file.sync_data() } else { Ok(()) }
    }

    fn growth(&self) -> i64 {
        (self.at - self.start) as i64
    }

    fn finish(mut self) -> i64 {
        self.is_finished = true;
        self.growth()
    }
}

impl Drop for Output {
    fn drop(&mut self) {
        match &self.draft {
            _ if self.is_finished => {}
            Some(draft) => _ = fs::remove_file(draft),
            None => _ = self.file.set_len(self.start),
        }
    }
}
