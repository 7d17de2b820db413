//! Keeps forgotten work out of a scanner's memory. Its files are still read, since only they show which messages and
//! pull requests a fork merely copied.

use std::path::Path;

use super::Scanner;
use crate::board::ForgottenWork;

impl Scanner {
    /// Must precede each saving of the memory.
    pub fn forget(&mut self, work: &ForgottenWork) {
        let memory = &mut self.memory;
        memory.history.forget_text(&work.sessions);
        memory.agent_files.forget(work);
        memory.tasks.blank(|path, _| work.sessions.contains(owner(path)));
    }
}

/// The job or session that a file in `jobs` or `tasks` belongs to.
pub(super) fn owner(path: &Path) -> &str {
    path.iter().nth(1).and_then(|name| name.to_str()).unwrap_or_default()
}
