//! What a backend does about projects, settings and hooks.

use async_trait::async_trait;

use crate::api::wire::setup::Project;
use crate::error::Result;

#[async_trait]
pub trait Setup {
    async fn projects(&self) -> Result<Vec<Project>>;
}
