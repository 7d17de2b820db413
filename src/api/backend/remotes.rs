//! What a backend does about the servers that shell commands can run on.

use async_trait::async_trait;

use crate::api::wire::remotes::RemoteFinding;
use crate::config::Remote;
use crate::error::Result;

#[async_trait]
pub trait Remotes {
    async fn remotes(&self) -> Result<Vec<Remote>>;
    async fn add_remote(&self, remote: Remote) -> Result<Remote>;
    async fn remove_remote(&self, name: String) -> Result<Remote>;
    async fn check_remote(&self, name: String) -> Result<Vec<RemoteFinding>>;
}
