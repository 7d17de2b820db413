//! The bytes of a copy: zstd frames, and between them notes, which are frames that zstd skips.

use std::fs::File;
use std::io;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::FileExt;
use std::path::PathBuf;

use xxhash_rust::xxh3::xxh3_64;

/// The most that one frame unpacks to, and so the most that a read from the middle wastes.
pub const FRAME_BYTES: usize = 128 << 10;

const START: u32 = 0x184D_2A5A;
const SIZES: u32 = 0x184D_2A5B;
const SEAL: u32 = 0x184D_2A5C;
const VERSION: &[u8] = b"andon kept history 1";

/// A note's kind and length come before its body, and a checksum after it.
const HEAD_BYTES: usize = 8;
const CHECK_BYTES: usize = 4;
const SIZES_NOTE_BYTES: usize = HEAD_BYTES + 8 + CHECK_BYTES;
const MAX_NOTE_BYTES: usize = 8192;

/// Vouches for all frames before it. It is written once they are on the disk, and only at the end of a row.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Seal {
    /// Of the transcript so far.
    pub length: u64,
    pub fingerprint: u64,
    /// Where the original is, inside Claude Code's folder.
    pub origin: PathBuf,
}

#[derive(Clone, Copy)]
pub struct Frame {
    /// Its offset in the transcript.
    pub start: u64,
    /// Its offset in the copy.
    pub at: u64,
    pub packed: u32,
    pub plain: u32,
}

/// All that a copy holds up to its last seal.
#[derive(Default)]
pub struct Index {
    pub frames: Vec<Frame>,
    pub seal: Seal,
    pub seals: usize,
    /// What the file holds past this was torn, or is being written.
    pub end: u64,
}

pub fn start_note() -> Vec<u8> {
    note(START, VERSION)
}

pub fn sizes_note(packed: usize, plain: usize) -> Vec<u8> {
    note(SIZES, [packed as u32, plain as u32].map(u32::to_le_bytes).as_flattened())
}

pub fn seal_note(seal: &Seal) -> Vec<u8> {
    let numbers = [seal.length, seal.fingerprint].map(u64::to_le_bytes);
    note(SEAL, &[numbers.as_flattened(), seal.origin.as_os_str().as_bytes()].concat())
}

fn note(kind: u32, body: &[u8]) -> Vec<u8> {
    let mut note = [[kind, (body.len() + CHECK_BYTES) as u32].map(u32::to_le_bytes).as_flattened(), body].concat();
    note.extend(checksum(&note));
    note
}

fn checksum(bytes: &[u8]) -> [u8; CHECK_BYTES] {
    (xxh3_64(bytes) as u32).to_le_bytes()
}

pub fn damaged(cause: &str) -> io::Error {
    io::Error::new(io::ErrorKind::InvalidData, format!("the kept copy {cause}"))
}

impl Index {
    /// Hops from note to note, and unpacks nothing.
    pub fn read(file: &File) -> io::Result<Self> {
        let mut note = Vec::new();
        if read_note(file, 0, &mut note)? != Some((START, VERSION)) {
            return Err(damaged("is damaged, or was written by a later release of andon"));
        }
        let (mut index, mut at, mut length, mut sealed_frames) = (Self::default(), note.len() as u64, 0, 0);
        while let Some((kind, body)) = read_note(file, at, &mut note)? {
            at += (HEAD_BYTES + body.len() + CHECK_BYTES) as u64;
            match (kind, parse_pair(body), parse_seal(body)) {
                (SIZES, Some((packed, plain)), _) if is_frame(packed as usize, plain as usize) => {
                    index.frames.push(Frame { start: length, at, packed, plain });
                    (at, length) = (at + u64::from(packed), length + u64::from(plain));
                }
                (SEAL, _, Some(seal)) if seal.length == length => {
                    (index.seal, index.seals, index.end) = (seal, index.seals + 1, at);
                    sealed_frames = index.frames.len();
                }
                _ => break,
            }
        }
        index.frames.truncate(sealed_frames);
        if index.seals == 0 { Err(damaged("is damaged")) } else { Ok(index) }
    }
}

fn is_frame(packed: usize, plain: usize) -> bool {
    (1..=FRAME_BYTES).contains(&plain) && packed <= 2 * FRAME_BYTES
}

/// `None` at the end of the file, and for anything that is not a whole note.
fn read_note<'a>(file: &File, at: u64, note: &'a mut Vec<u8>) -> io::Result<Option<(u32, &'a [u8])>> {
    let fill = |buffer: &mut [u8], at| match file.read_exact_at(buffer, at) {
        Err(cause) if cause.kind() == io::ErrorKind::UnexpectedEof => Ok(false),
        outcome => outcome.map(|()| true),
    };
    // No note is shorter, and most are no longer, so one call usually reads it.
    note.resize(SIZES_NOTE_BYTES, 0);
    let Some((kind, length)) = fill(note, at)?.then(|| parse_pair(note)).flatten() else { return Ok(None) };
    let size = HEAD_BYTES.saturating_add(length as usize);
    if !(SIZES_NOTE_BYTES..=MAX_NOTE_BYTES).contains(&size) {
        return Ok(None);
    }
    note.resize(size, 0);
    let is_whole = fill(&mut note[SIZES_NOTE_BYTES..], at + SIZES_NOTE_BYTES as u64)?;
    let (checked, check) = note.split_at(size - CHECK_BYTES);
    Ok((is_whole && checksum(checked) == check).then_some((kind, &checked[HEAD_BYTES..])))
}

fn parse_pair(bytes: &[u8]) -> Option<(u32, u32)> {
    let (first, rest) = bytes.split_first_chunk()?;
    Some((u32::from_le_bytes(*first), u32::from_le_bytes(*rest.first_chunk()?)))
}

fn parse_seal(body: &[u8]) -> Option<Seal> {
    let (length, rest) = body.split_first_chunk()?;
    let (fingerprint, origin) = rest.split_first_chunk()?;
    let origin = std::ffi::OsStr::from_bytes(origin).into();
    Some(Seal { length: u64::from_le_bytes(*length), fingerprint: u64::from_le_bytes(*fingerprint), origin })
}
