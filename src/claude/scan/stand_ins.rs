//! Finds the kept copies that stand in for transcripts which are gone.

use std::collections::HashMap;
use std::io;
use std::path::{Path, PathBuf};

use super::layout::Stamp;
use crate::claude::kept::{self, Folder, KeptFile, Name};

/// Their paths are absolute, and so come out of `root.join` as they are.
pub fn find(
    root: &Path,
    folder: &Folder,
    originals: &HashMap<Name, (&Path, Stamp)>,
) -> io::Result<Vec<(Name, PathBuf, Stamp)>> {
    let mut found = Vec::new();
    for (name, copy) in folder.copies()? {
        let is_only_a_stub = |(path, stamp): &(&Path, Stamp)| {
            name.1.is_none()
                && kept::is_stub(&root.join(path), stamp.size)
                && KeptFile::open(&copy.path()).is_ok_and(|kept| kept.size() > stamp.size)
        };
        if originals.get(&name).is_none_or(is_only_a_stub) {
            let stamp = copy.metadata().ok().as_ref().and_then(Stamp::of);
            found.extend(stamp.map(|stamp| (name, copy.path(), stamp)));
        }
    }
    Ok(found)
}
