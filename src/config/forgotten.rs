//! An empty file for each forgotten session, by which `andon hook` knows to write down nothing of it.

use std::path::{Component, Path, PathBuf};

use super::{Places, write_private};
use crate::error::Result;

#[derive(Clone)]
pub struct ForgottenSessions(PathBuf);

impl ForgottenSessions {
    pub fn new(places: &Places) -> Self {
        Self(places.data_dir.join("forgotten"))
    }

    pub fn add(&self, session: &str) -> Result<()> {
        self.file(session).map_or(Ok(()), |file| write_private(&file, b""))
    }

    pub fn has(&self, session: &str) -> bool {
        self.file(session).is_some_and(|file| file.is_file())
    }

    /// An id comes from Claude Code's files, and must not lead out of the folder.
    fn file(&self, session: &str) -> Option<PathBuf> {
        let parts: Vec<_> = Path::new(session).components().collect();
        matches!(parts[..], [Component::Normal(_)]).then(|| self.0.join(session))
    }
}
