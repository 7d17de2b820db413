//! All that the command line knows of a hub that it runs.

use std::time::Duration;

use async_trait::async_trait;

use super::ServerFile;
use crate::config::Reach;
use crate::error::Result;

pub struct HubOptions {
    pub port: Option<u16>,
    pub reach: Reach,
    pub database: Option<String>,
    /// Without it, history is kept for ever.
    pub retention: Option<Duration>,
}

#[async_trait]
pub trait RunningHub: Send + Sync {
    /// What `hub.json` holds.
    fn file(&self) -> &ServerFile;
    /// A link for an admin, as long as none can sign in.
    async fn first_invitation(&self) -> Result<Option<String>>;
    /// Gives the token under which a folder is reported as a machine.
    async fn admit_source(&self, name: &str) -> Result<String>;
    async fn stop(self: Box<Self>);
}
