//! Whatever two sets of files git compares, the hunks that are read turn the one into the other.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use proptest::prelude::*;
use proptest::sample::select;

use super::call::git;
use super::{Budget, Checkout, Comparison, patch};
use crate::board::diff::Hunk;

const NAMES: &[&str] = &[
    "a",
    "a b",
    "a b/a b",
    "-x",
    ":(top)x",
    "*",
    "q\"\\",
    "tab\t",
    "new\nline",
    "\u{1b}[1m",
    "é/日本",
    "dev/null",
    "x ",
];
const LINES: &[&str] = &[
    "one\n",
    "two\n",
    "three\n",
    "\n",
    "crlf\r\n",
    "-- a/x\n",
    "++ b/x\n",
    "@@ -1 +1 @@\n",
    "diff --git a/a b/a\n",
    "\\ No newline at end of file\n",
    "no end",
];

type Files = BTreeMap<&'static str, String>;

fn files() -> impl Strategy<Value = Files> {
    let text = prop::collection::vec(select(LINES), 0..30).prop_map(|lines| lines.concat());
    prop::collection::btree_map(select(NAMES), text, 0..9).prop_map(|mut files| {
        // One cannot be both a file and a folder.
        if files.contains_key("a b") {
            files.remove("a b/a b");
        }
        files
    })
}

fn write(top: &Path, files: &Files) {
    for (name, text) in files {
        fs::create_dir_all(top.join(name).parent().unwrap()).unwrap();
        fs::write(top.join(name), text).unwrap();
    }
}

fn apply(old: &str, hunks: &[Hunk]) -> String {
    let (old, mut new, mut at) = (old.split_inclusive('\n').collect::<Vec<_>>(), String::new(), 0);
    for hunk in hunks {
        let start = (hunk.old_start - u32::from(hunk.old_lines > 0)) as usize;
        new.extend(old[at..start].iter().copied());
        at = start + hunk.old_lines as usize;
        for (index, line) in hunk.lines.iter().enumerate().filter(|(_, line)| line.starts_with([' ', '+'])) {
            let is_last = hunk.lines.get(index + 1).is_some_and(|next| next.starts_with('\\'));
            new.extend([&line[1..], if is_last { "" } else { "\n" }]);
        }
    }
    new + &old[at..].concat()
}

async fn rebuild(old: &Files, new: &Files, context: u32) -> BTreeMap<String, String> {
    let folder = tempfile::tempdir().unwrap();
    let top = folder.path();
    let run = async |args: &[&str]| git(top, args).env("GIT_CONFIG_GLOBAL", "/dev/null").text().await.unwrap();
    run(&["init", "--quiet", "--template="]).await;
    run(&["config", "core.autocrlf", "false"]).await;
    write(top, old);
    run(&["add", "."]).await;
    let base = run(&["write-tree"]).await;
    run(&["rm", "-rqf", "--ignore-unmatch", "."]).await;
    write(top, new);

    let comparison = Comparison::open(Checkout::at(top).unwrap(), Some(base), None).await.unwrap();
    let changed = comparison.read(|_| true, 100, Budget::GLANCE, context).await.unwrap();
    let mut rebuilt: BTreeMap<_, _> = old.iter().map(|(name, text)| ((*name).to_owned(), text.clone())).collect();
    for file in changed {
        let before = rebuilt.remove(file.old_path.as_ref().unwrap_or(&file.path)).unwrap_or_default();
        rebuilt.extend(file.mode.map(|_| (file.path, apply(&before, &file.hunks))));
    }
    rebuilt
}

proptest! {
    #![proptest_config(crate::board::seeded(24))]

    #[test]
    fn the_hunks_turn_the_old_files_into_the_new(old in files(), new in files(), context in 0..4_u32) {
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap();
        let expected: BTreeMap<_, _> = new.iter().map(|(name, text)| ((*name).to_owned(), text.clone())).collect();
        prop_assert_eq!(runtime.block_on(rebuild(&old, &new, context)), expected);
    }

    #[test]
    fn output_that_is_cut_anywhere_gives_a_start_of_the_whole(cut in 0..90_usize) {
        let output = b":100644 100644 a b R90\0old\0new\0:000000 100644 0 c A\0:x\x001\t2\t\0old\0new\0-\t-\t:x\0";
        let paths = |output| patch::entries(output).into_iter().flat_map(|entry| entry.paths).collect::<Vec<_>>();
        prop_assert_eq!(paths(output), [&b"old"[..], b"new", b":x", b":x"]);
        let start = paths(&output[..cut.min(output.len())]);
        prop_assert!(start.len() <= 4 && start.iter().zip(paths(output)).all(|(part, all)| all.starts_with(part)));
    }
}

#[tokio::test]
async fn a_remote_is_known_by_its_first_address() {
    let folder = tempfile::tempdir().unwrap();
    for line in ["init -q", "remote add origin first:a", "remote set-url --add origin mirror:b"] {
        git(folder.path(), line.split(' ')).bytes().await.unwrap();
    }
    let remotes = super::Repository::named(folder.path()).unwrap().remotes().await.unwrap();
    assert_eq!(remotes.addresses("origin", false).collect::<Vec<_>>(), ["first:a"; 2]);
}
