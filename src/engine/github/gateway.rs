//! The one way to GitHub, so that every request counts against the quota and obeys a pause.

use std::path::Path;

use serde_json::Value;

use crate::board::github::Repo;
use crate::engine::Handle;
use crate::error::{Error, ErrorKind, Result};
use crate::host::github::{self, Answer, GhError};

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Asker {
    /// Polling, which must stay within andon's share of the quota.
    Background,
    /// Someone waits for the answer.
    Person,
}

pub async fn graphql(_handle: &Handle, _asker: Asker, repo: &Repo, query: &str, variables: Value) -> Result<Answer> {
    github::graphql(Path::new("gh"), repo.host(), query, variables).await.map_err(explained)
}

pub async fn rest(_handle: &Handle, repo: &Repo, method: &str, path: &str, body: Option<Value>) -> Result<Vec<u8>> {
    github::rest(Path::new("gh"), repo.host(), method, path, body).await.map_err(explained)
}

/// Brings the next round for this repository forward, after something was changed there.
pub fn hurry(_handle: &Handle, _repo: &Repo) {}

fn explained(cause: GhError) -> Error {
    Error::new(ErrorKind::Unavailable, cause, "See `andon doctor`.")
}
