//! Calls for the servers that shell commands can run on.

use axum::http::Method;
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};

use super::Client;
use crate::api::wire::remotes::RemoteFinding;
use crate::config::Remote;
use crate::error::Result;

fn path_of(name: &str) -> String {
    // With a space, which the server trims, no name is taken for a part of the path.
    format!("/api/remotes/{}%20", utf8_percent_encode(name, NON_ALPHANUMERIC))
}

impl Client {
    pub async fn remotes(&self) -> Result<Vec<Remote>> {
        self.get("/api/remotes", ()).await
    }

    pub async fn add_remote(&self, remote: &Remote) -> Result<Remote> {
        self.post("/api/remotes".to_owned(), remote).await
    }

    pub async fn remove_remote(&self, name: &str) -> Result<Remote> {
        self.call(Method::DELETE, path_of(name), Vec::new()).await
    }

    pub async fn check_remote(&self, name: &str) -> Result<Vec<RemoteFinding>> {
        self.patient()?.call(Method::POST, format!("{}/check", path_of(name)), Vec::new()).await
    }
}
