//! Where on GitHub a folder's work goes.

use std::path::Path;

use crate::board::github::Repo;
use crate::engine::Handle;
use crate::error::{Error, ErrorKind, Result};

/// Where a branch is pushed to, and where its pull request is opened. In a fork's clone these differ.
#[derive(Debug, Clone, PartialEq)]
pub struct Destination {
    pub base: Repo,
    /// The name of the remote that is `base`, if there is one.
    pub base_remote: Option<String>,
    pub head: Repo,
    pub push_remote: String,
    /// The branch's name on that remote.
    pub head_branch: String,
}

/// The repository that a project's issues and pull requests are in.
pub async fn base_of(_handle: &Handle, dir: &Path) -> Result<Repo> {
    Err(Error::new(ErrorKind::Conflict, format!("{} has no remote on GitHub", dir.display()), "Add one."))
}

pub async fn destination_of(handle: &Handle, dir: &Path, branch: &str) -> Result<Destination> {
    let base = base_of(handle, dir).await?;
    Ok(Destination {
        head: base.clone(),
        base,
        base_remote: None,
        push_remote: "origin".into(),
        head_branch: branch.into(),
    })
}
