//! Refuses to build without the page, and names the version of the readers that a scan cache belongs to.

use std::fs;
use std::io;
use std::path::Path;

use xxhash_rust::xxh3::Xxh3;

fn main() -> io::Result<()> {
    println!("cargo::rerun-if-changed=web/dist");
    println!("cargo::rerun-if-changed=migrations");
    if !Path::new("web/dist/index.html").is_file() {
        println!(
            "cargo::error=web/dist/index.html is missing. Build the page: npm --prefix web ci && npm --prefix web run build"
        );
    }

    // A cache holds what these sources made of a transcript, so any change to them must discard it.
    let mut hasher = Xxh3::new();
    for folder in ["src/claude", "src/board"] {
        println!("cargo::rerun-if-changed={folder}");
        hash_folder(Path::new(folder), &mut hasher)?;
    }
    println!("cargo::rustc-env=ANDON_READER_VERSION={:016x}", hasher.digest());
    Ok(())
}

fn hash_folder(folder: &Path, hasher: &mut Xxh3) -> io::Result<()> {
    let mut paths = fs::read_dir(folder)?.map(|entry| Ok(entry?.path())).collect::<io::Result<Vec<_>>>()?;
    paths.sort();
    for path in paths {
        if path.is_dir() {
            hash_folder(&path, hasher)?;
        } else {
            hasher.update(&fs::read(path)?);
        }
    }
    Ok(())
}
