//! A card whose shell commands run on a server: the state of its files there, and which commands stay here.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::gates;

/// They need the repository, the credentials or the board.
const LOCAL_PROGRAMS: [&str; 3] = ["git", "gh", "andon"];

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum SyncState {
    /// No pass has ended yet, or the last was cut off.
    #[default]
    Pending,
    Syncing,
    Synced,
    /// The server did not answer when it was last tried.
    Offline,
    Failed,
}

impl SyncState {
    pub fn name(self) -> &'static str {
        match self {
            Self::Pending => "not synced yet",
            Self::Syncing => "syncing",
            Self::Synced => "synced",
            Self::Offline => "offline",
            Self::Failed => "sync failed",
        }
    }
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(default)]
pub struct SyncStatus {
    #[schema(required)]
    pub state: SyncState,
    /// What is wrong, and what follows from it.
    #[schema(required)]
    pub problem: Option<String>,
    /// Files that changed on both sides, within the synced folder. At most 100.
    #[schema(required)]
    pub conflicts: Vec<String>,
}

impl SyncStatus {
    /// A line for the timeline.
    pub(super) fn news_since(&self, before: &Self) -> Option<String> {
        let conflict = self.conflicts.iter().find(|path| !before.conflicts.contains(path));
        let is_back = before.problem.is_some() && self.problem.is_none() && self.state == SyncState::Synced;
        (self.problem.clone().filter(|_| self.problem != before.problem))
            .or_else(|| conflict.map(|path| format!("Both sides changed a file: {path}.")))
            .or_else(|| is_back.then(|| "Its files are in sync with the server again.".to_owned()))
    }
}

pub fn calls_local_program(command: &str) -> bool {
    LOCAL_PROGRAMS.iter().any(|program| command.contains(program))
        && gates::programs_of(command).any(|program| LOCAL_PROGRAMS.contains(&program.as_str()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_command_stays_here_if_it_calls_git_and_not_if_it_mentions_it() {
        for command in
            ["git status", "make && /usr/bin/git add .", "echo $(gh pr view)", "A=1 env git log", "bash -c 'git gc'"]
        {
            assert!(calls_local_program(command), "{command}");
        }
        for command in ["echo git status", "cat .gitignore", "grep -r 'gh pr' .", "cargo test git", "./build git"] {
            assert!(!calls_local_program(command), "{command}");
        }
    }
}
