//! Calls for the connection to GitHub.

use super::Client;
use crate::api::wire::github::GitHubReport;
use crate::error::Result;

impl Client {
    pub async fn github(&self) -> Result<GitHubReport> {
        self.get("/api/github", ()).await
    }

    pub async fn refresh_github(&self) -> Result<GitHubReport> {
        self.patient()?.post("/api/github/refresh".to_owned(), &()).await
    }
}
