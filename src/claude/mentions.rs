//! Finds out which of some file names no transcript speaks of.

use std::collections::HashSet;
use std::fs::{self, File};
use std::io::{self, Read};
use std::path::Path;

use memchr::memmem;

const CHUNK_BYTES: u64 = 256 << 10;

/// Keeps the names that are nowhere in this Claude Code folder's transcripts. Any failure to read is an error, since
/// what was not read may hold them.
pub fn keep_unmentioned(claude_dir: &Path, names: &mut Vec<String>) -> io::Result<()> {
    let (mut folders, mut visited) = (vec![claude_dir.join("projects")], HashSet::new());
    while let Some(folder) = folders.pop().filter(|_| !names.is_empty()) {
        // Links are followed, and may lead in a circle.
        let folder = folder.canonicalize()?;
        if !visited.insert(folder.clone()) {
            continue;
        }
        for entry in fs::read_dir(folder)? {
            let path = entry?.path();
            if path.is_dir() {
                folders.push(path);
            } else if path.extension().is_some_and(|extension| extension == "jsonl") && path.is_file() {
                strike_out(File::open(path)?, names)?;
            }
        }
    }
    Ok(())
}

fn strike_out(mut text: impl Read, names: &mut Vec<String>) -> io::Result<()> {
    let (overlap, mut chunk) = (names.iter().map(String::len).max().unwrap_or(0), Vec::new());
    while !names.is_empty() && text.by_ref().take(CHUNK_BYTES).read_to_end(&mut chunk)? > 0 {
        names.retain(|name| memmem::find(&chunk, name.as_bytes()).is_none());
        chunk.drain(..chunk.len().saturating_sub(overlap));
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn links_are_followed_but_not_in_circles() {
        let root = tempfile::tempdir().unwrap();
        let [projects, elsewhere] = ["projects", "elsewhere"].map(|name| root.path().join(name));
        [&projects, &elsewhere].iter().for_each(|folder| fs::create_dir(folder).unwrap());
        fs::write(elsewhere.join("s.jsonl"), "a.png").unwrap();
        for (name, target) in [("one", &projects), ("two", &projects), ("moved", &elsewhere)] {
            std::os::unix::fs::symlink(target, projects.join(name)).unwrap();
        }
        let mut names = vec!["a.png".to_owned(), "b.png".to_owned()];
        keep_unmentioned(root.path(), &mut names).unwrap();
        assert_eq!(names, ["b.png"]);
    }

    #[test]
    fn a_name_is_found_across_the_end_of_a_chunk() {
        for before_the_end in 0..7 {
            let text = " ".repeat(CHUNK_BYTES as usize - before_the_end) + "a.png and more";
            let mut names = vec!["a.png".to_owned(), "b.png".to_owned()];
            strike_out(text.as_bytes(), &mut names).unwrap();
            assert_eq!(names, ["b.png"]);
        }
    }
}
