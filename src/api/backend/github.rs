//! What a backend does about the connection to GitHub.

use async_trait::async_trait;

use crate::api::wire::github::GitHubReport;
use crate::error::Result;

#[async_trait]
pub trait GitHub {
    async fn github(&self) -> Result<GitHubReport>;
    async fn refresh_github(&self) -> Result<GitHubReport>;
}
