//! Properties of the format, over any rows, any appends and any tear.

use std::fs;
use std::io::{Read, Write};
use std::path::PathBuf;

use proptest::prelude::*;
use proptest::sample::Index;
use tempfile::TempDir;

use super::format::FRAME_BYTES;
use super::{Folder, KeptFile, Progress};
use crate::claude::transcript::{SessionPaths, TranscriptFile};

struct Bench {
    folder: Folder,
    original: PathBuf,
    copy: PathBuf,
    _root: TempDir,
}

impl Bench {
    fn new() -> Self {
        let root = tempfile::tempdir().unwrap();
        let folder = Folder::new(root.path().join("kept"), root.path().to_owned());
        folder.create().unwrap();
        fs::create_dir_all(root.path().join("projects/p")).unwrap();
        let original = root.path().join("projects/p/a.b%.jsonl");
        Self { copy: folder.copy_of("a.b%", None), folder, original, _root: root }
    }

    fn append(&self, bytes: &[u8]) {
        fs::File::options().create(true).append(true).open(&self.original).unwrap().write_all(bytes).unwrap();
    }

    /// Also checks that the room follows the folder's size.
    fn update_within(&self, is_resting: bool, mut room: i64) -> Progress {
        let main = Some(self.original.clone());
        let paths = SessionPaths { session: "a.b%".into(), main, agents: Vec::new(), has_inline_agents: false };
        let budget = room + self.folder.inventory().unwrap().bytes as i64;
        let progress = self.folder.update(&paths, is_resting, &mut room).unwrap();
        assert_eq!(room + self.folder.inventory().unwrap().bytes as i64, budget);
        progress
    }

    fn update(&self, is_resting: bool) {
        assert_eq!(self.update_within(is_resting, 1 << 40), Progress::Done);
    }

    fn kept(&self) -> Vec<u8> {
        let mut bytes = Vec::new();
        if self.copy.exists() {
            TranscriptFile::open(&self.copy).unwrap().read_to_end(&mut bytes).unwrap();
        }
        bytes
    }
}

/// No start of one is JSON, so only its line break makes it whole.
fn row(seed: usize, length: usize) -> Vec<u8> {
    let letter = |at: usize| b'a' + ((at * at / 7 + seed) % 26) as u8;
    [b'?'].into_iter().chain((0..length).map(letter)).chain([b'\n']).collect()
}

fn rows() -> impl Strategy<Value = Vec<Vec<u8>>> {
    let length = prop_oneof![12 => 0..3000_usize, 1 => FRAME_BYTES - 3..FRAME_BYTES + 3, 1 => 0..3 * FRAME_BYTES];
    prop::collection::vec((0..26_usize, length).prop_map(|(seed, length)| row(seed, length)), 1..12)
}

proptest! {
    #![proptest_config(crate::board::seeded(32))]

    #[test]
    fn a_copy_holds_the_whole_rows_at_their_offsets(rows in rows(), cuts in prop::collection::vec(any::<Index>(), 0..12), reads in any::<[(Index, Index); 6]>()) {
        let (bench, whole) = (Bench::new(), rows.concat());
        let mut cuts: Vec<usize> = cuts.iter().map(|cut| cut.index(whole.len())).chain([0, whole.len()]).collect();
        cuts.sort_unstable();
        for pair in cuts.windows(2) {
            let before = fs::read(&bench.copy).unwrap_or_default();
            bench.append(&whole[pair[0]..pair[1]]);
            bench.update(false);
            let rows_end = memchr::memrchr(b'\n', &whole[..pair[1]]).map_or(0, |at| at + 1);
            prop_assert!(bench.kept() == whole[..rows_end]);
            prop_assert!(fs::read(&bench.copy).unwrap_or_default().starts_with(&before));
        }
        bench.update(true);
        prop_assert!(zstd::decode_all(&fs::read(&bench.copy).unwrap()[..]).unwrap() == whole);
        let file = TranscriptFile::open(&bench.copy).unwrap();
        for (start, length) in reads {
            let start = start.index(whole.len());
            let mut piece = vec![0; length.index(whole.len() - start + 1)];
            file.read_exact_at(&mut piece, start as u64).unwrap();
            prop_assert!(whole[start..].starts_with(&piece));
        }
        prop_assert!(file.read_exact_at(&mut [0; 2], whole.len() as u64 - 1).is_err());
        prop_assert_eq!(bench.folder.copies().unwrap().pop().unwrap().0, ("a.b%".to_owned(), None));
    }

    #[test]
    fn a_torn_append_costs_nothing_that_was_kept_and_is_made_good(old in rows(), new in rows(), tear in any::<Index>(), litter in prop_oneof![Just(vec![]), Just(vec![0; 5000]), any::<Vec<u8>>()]) {
        let (bench, old, new) = (Bench::new(), old.concat(), new.concat());
        bench.append(&old);
        bench.update(false);
        let sealed = fs::read(&bench.copy).unwrap().len();
        bench.append(&new);
        bench.update(false);
        let full = fs::read(&bench.copy).unwrap();
        fs::write(&bench.copy, [&full[..sealed + tear.index(full.len() - sealed - 4)], &litter[..]].concat()).unwrap();
        prop_assert!(bench.kept() == old);
        bench.update(false);
        prop_assert!(fs::read(&bench.copy).unwrap() == full);
    }

    #[test]
    fn a_damaged_byte_never_reads_as_other_text(rows in rows(), at in any::<Index>(), flip in 1..=255_u8) {
        let (bench, whole) = (Bench::new(), rows.concat());
        bench.append(&whole);
        bench.update(false);
        let mut bytes = fs::read(&bench.copy).unwrap();
        *at.get_mut(&mut bytes) ^= flip;
        fs::write(&bench.copy, bytes).unwrap();
        let mut read = Vec::new();
        let outcome = KeptFile::open(&bench.copy).and_then(|mut file| file.read_to_end(&mut read));
        prop_assert!(whole.starts_with(&read) && (outcome.is_err() || read == whole));
    }
}

#[test]
fn many_small_appends_end_up_as_small_as_one() {
    let (often, once) = (Bench::new(), Bench::new());
    for seed in 0..20 {
        often.append(&row(seed, 200));
        often.update(false);
    }
    once.append(&often.kept());
    once.update(false);
    assert_eq!(KeptFile::open(&often.copy).unwrap().index.frames.len(), 20);
    often.update(true);
    assert_eq!(fs::read(&often.copy).unwrap(), fs::read(&once.copy).unwrap());
}

#[test]
fn an_append_that_does_not_fit_leaves_the_copy_as_it_was() {
    let bench = Bench::new();
    bench.append(&row(0, 100));
    assert_eq!(bench.update_within(false, 50), Progress::NoRoom);
    assert_eq!(fs::read_dir(&bench.folder.dir).unwrap().count(), 0);
    bench.update(false);
    let before = fs::read(&bench.copy).unwrap();
    bench.append(&row(1, 100));
    assert_eq!(bench.update_within(false, 50), Progress::NoRoom);
    assert_eq!(fs::read(&bench.copy).unwrap(), before);
}
