//! A card's changes to files, as they are shown.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::{Card, DiffSize, State, Time};

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct ChangedFile {
    /// From the top of the checkout.
    pub path: String,
    /// Set if it was renamed.
    #[schema(required)]
    pub old_path: Option<String>,
    /// As git writes it: `100644`, `100755`, `120000` for a link, `160000` for a submodule. Null for a new file.
    #[schema(required)]
    pub old_mode: Option<String>,
    /// Null for a deleted file.
    #[schema(required)]
    pub mode: Option<String>,
    pub status: FileStatus,
    pub added: u64,
    pub removed: u64,
    /// Why its hunks are left out.
    #[schema(required)]
    pub folded: Option<Fold>,
    pub hunks: Vec<Hunk>,
    /// Differs whenever its change may have.
    pub version: String,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum FileStatus {
    Added,
    #[default]
    Modified,
    Renamed,
    Deleted,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum Fold {
    Binary,
    /// It can be asked for by name.
    Large,
    /// It is never shown.
    TooLarge,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Hunk {
    pub old_start: u32,
    pub old_lines: u32,
    pub new_start: u32,
    pub new_lines: u32,
    /// The function or section that it is in.
    pub heading: String,
    /// Each begins with a space, `+` or `-`. One that begins with `\` says that the line before has no line end.
    pub lines: Vec<String>,
}

/// What the files are compared with.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Base {
    /// The branch that the work left. Null if it is done on that branch, or left a bare commit.
    #[schema(required)]
    pub branch: Option<String>,
    /// Null if no commit is older than the work.
    #[schema(required)]
    pub commit: Option<String>,
}

impl<'a> FromIterator<&'a ChangedFile> for DiffSize {
    fn from_iter<I: IntoIterator<Item = &'a ChangedFile>>(files: I) -> Self {
        files.into_iter().fold(Self::default(), |sum, file| Self {
            files: sum.files + 1,
            added: sum.added + file.added,
            removed: sum.removed + file.removed,
        })
    }
}

impl State {
    /// When its first session started, which may be long after it was written down.
    pub fn began_at(&self, card: &Card) -> Time {
        let started_at = |id| self.worlds.get(&card.machine)?.session(id)?.started_at;
        card.links.session_ids().map(|id| started_at(id).unwrap_or(card.created_at)).min().unwrap_or(card.created_at)
    }
}
