//! JSON files that are rewritten whole. One that is caught half-written keeps its last good value.

use std::collections::{BTreeMap, HashSet};
use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::Pulse;
use super::layout::{Listing, Stamp};
use crate::claude::problems::{ProblemKind, Problems};

/// A roster holds each job's first prompt several times over, and is the largest.
const MAX_BYTES: u64 = 32 << 20;

#[derive(Serialize, Deserialize)]
pub struct SmallFiles<T>(BTreeMap<PathBuf, SmallFile<T>>);

#[derive(Serialize, Deserialize)]
struct SmallFile<T> {
    stamp: Stamp,
    value: Option<T>,
    problems: Problems,
}

impl<T> Default for SmallFiles<T> {
    fn default() -> Self {
        Self(BTreeMap::new())
    }
}

impl<T> SmallFiles<T> {
    /// Returns the paths that were read again, or are gone.
    pub fn refresh(
        &mut self,
        root: &Path,
        listing: Listing,
        parse: fn(&Path, &str, &mut Problems) -> Option<T>,
        pulse: &Pulse,
    ) -> Vec<PathBuf> {
        let listed: HashSet<&Path> = listing.files.iter().map(|(path, _)| path.as_path()).collect();
        let gone = self.0.extract_if(.., |path, _| !listed.contains(path.as_path()) && !listing.is_unsure_of(path));
        let mut changed: Vec<PathBuf> = gone.map(|(path, _)| path).collect();
        for (path, mut stamp) in listing.files {
            if self.0.get(&path).is_some_and(|known| known.stamp == stamp) {
                continue;
            }
            let mut problems = Problems::default();
            let value = match read_small_file(&root.join(&path)).map(|json| parse(&path, &json, &mut problems)) {
                Ok(Some(value)) => Some(value),
                Ok(None) => {
                    problems.note(ProblemKind::DamagedFile, "");
                    None
                }
                Err(error) => {
                    problems.note(ProblemKind::UnreadableFile, &error.kind().to_string());
                    stamp = Stamp::default();
                    None
                }
            };
            pulse.beat();
            let value = value.or_else(|| self.0.remove(&path)?.value);
            self.0.insert(path.clone(), SmallFile { stamp, value, problems });
            changed.push(path);
        }
        changed
    }

    /// Two writes within one tick of the file system's clock can leave the same stamp.
    pub fn distrust(&mut self, path: &Path) {
        if let Some(file) = self.0.get_mut(path) {
            file.stamp = Stamp::default();
        }
    }

    /// Drops their values. Such a file is not read again until it changes.
    pub fn blank(&mut self, is_unwanted: impl Fn(&Path, &T) -> bool) {
        for (path, file) in &mut self.0 {
            file.value.take_if(|value| is_unwanted(path, value));
        }
    }

    /// Each with the time at which its file was modified, in seconds.
    pub fn iter(&self) -> impl Iterator<Item = (&Path, &T, i64)> {
        self.0.iter().filter_map(|(path, file)| Some((path.as_path(), file.value.as_ref()?, file.stamp.modified.0)))
    }

    pub fn values(&self) -> impl Iterator<Item = &T> {
        self.0.values().filter_map(|file| file.value.as_ref())
    }

    pub fn values_in(&self, folder: PathBuf) -> impl Iterator<Item = &T> {
        let inside = self.0.range(folder.clone()..).take_while(move |(path, _)| path.starts_with(&folder));
        inside.filter_map(|(_, file)| file.value.as_ref())
    }

    pub fn problems(&self, add: &mut dyn FnMut(&Path, &Problems)) {
        self.0.iter().for_each(|(path, file)| add(path, &file.problems));
    }
}

pub fn read_small_file(path: &Path) -> io::Result<String> {
    if Stamp::of(&path.metadata()?).is_none_or(|file| file.size > MAX_BYTES) {
        return Err(io::ErrorKind::FileTooLarge.into());
    }
    let mut bytes = Vec::new();
    File::open(path)?.take(MAX_BYTES).read_to_end(&mut bytes)?;
    Ok(String::from_utf8_lossy(&bytes).trim_start_matches('\u{feff}').to_owned())
}
