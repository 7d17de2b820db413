//! Calls for projects, settings and hooks.

use axum::http::Method;

use super::{Client, with_query};
use crate::api::wire::setup::{Hooks, Project, ProjectChange, ProjectQuery};
use crate::error::Result;

impl Client {
    pub async fn projects(&self) -> Result<Vec<Project>> {
        self.get("/api/projects", ()).await
    }

    pub async fn set_project(&self, change: &ProjectChange) -> Result<Project> {
        self.post("/api/projects".to_owned(), change).await
    }

    pub async fn remove_project(&self, path: String) -> Result<Project> {
        self.call(Method::DELETE, with_query("/api/projects", ProjectQuery { path })?, Vec::new()).await
    }

    pub async fn hooks(&self) -> Result<Hooks> {
        self.get("/api/hooks", ()).await
    }

    pub async fn install_hooks(&self) -> Result<Hooks> {
        self.call(Method::PUT, "/api/hooks".to_owned(), Vec::new()).await
    }

    pub async fn uninstall_hooks(&self) -> Result<Hooks> {
        self.call(Method::DELETE, "/api/hooks".to_owned(), Vec::new()).await
    }
}
