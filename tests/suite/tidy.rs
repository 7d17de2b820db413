//! Keeps `docs/architecture.md` true.

use std::fs;
use std::path::{Path, PathBuf};

use crate::support::repository;

fn rust_files(folder: &Path) -> Vec<PathBuf> {
    let paths = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let expand = |path: PathBuf| if path.is_dir() { rust_files(&path) } else { vec![path] };
    paths.flat_map(expand).filter(|path| path.extension().is_some_and(|end| end == "rs")).collect()
}

#[test]
fn each_folder_uses_only_what_the_architecture_page_allows() {
    let page = fs::read_to_string(repository().join("docs/architecture.md")).unwrap();
    for folder in
        fs::read_dir(repository().join("src")).unwrap().map(|entry| entry.unwrap().path()).filter(|path| path.is_dir())
    {
        let name = folder.file_name().unwrap().to_str().unwrap();
        let row = page.lines().find(|line| line.starts_with(&format!("| `src/{name}/`"))).expect(name);
        let allowed: Vec<&str> = row.rsplit('|').nth(1).unwrap().split([',', ' ']).chain([name]).collect();
        for file in rust_files(&folder) {
            for rest in fs::read_to_string(&file).unwrap().split("crate::").skip(1) {
                let used = rest.split(|c: char| !c.is_alphanumeric()).next().unwrap();
                assert!(!used.is_empty() && allowed.contains(&used), "{file:?} uses `{used}`");
            }
        }
    }
}

#[test]
fn the_board_does_no_io_and_reads_no_clock() {
    for file in rust_files(&repository().join("src/board")) {
        let source = fs::read_to_string(&file).unwrap();
        for banned in ["::now(", "std::fs", "std::io", "std::env", "std::process", "std::thread", "tokio", "getrandom"]
        {
            assert!(!source.contains(banned), "{file:?} has `{banned}`");
        }
    }
}
