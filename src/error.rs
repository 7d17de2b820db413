//! The one shape of a failure that reaches a person: its kind, its cause, and what to do about it.

use std::fmt::Display;
use std::path::Path;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

pub type Result<T> = std::result::Result<T, Error>;

#[derive(Debug, Clone, PartialEq, thiserror::Error, Serialize, Deserialize, ToSchema)]
#[error("{message}")]
#[schema(as = ErrorBody)]
pub struct Error {
    pub kind: ErrorKind,
    pub message: String,
    pub hint: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum ErrorKind {
    Invalid,
    Unauthorized,
    Forbidden,
    NotFound,
    Conflict,
    TooLarge,
    /// Too many attempts in a short time.
    TooMany,
    /// A disk, a folder or a server does not answer as it should.
    Unavailable,
}

impl Error {
    pub fn new(kind: ErrorKind, message: impl Display, hint: impl Display) -> Self {
        Self { kind, message: message.to_string(), hint: hint.to_string() }
    }

    /// For andon's own files.
    pub fn file(verb: &str, path: &Path, cause: impl Display) -> Self {
        let hint = "Check the folder's permissions and free space, or set ANDON_HOME to another folder.";
        Self::new(ErrorKind::Unavailable, format!("Could not {verb} {}: {cause}", path.display()), hint)
    }
}

/// A task panicked, or the runtime is on its way out.
impl From<tokio::task::JoinError> for Error {
    fn from(cause: tokio::task::JoinError) -> Self {
        Self::new(ErrorKind::Unavailable, cause, "Try again.")
    }
}
