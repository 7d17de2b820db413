//! The engine's side of projects, settings and hooks.

use async_trait::async_trait;

use crate::api::wire::setup::Project;
use crate::error::Result;

use super::Handle;
use crate::api::backend::Setup;

#[async_trait]
impl Setup for Handle {
    async fn projects(&self) -> Result<Vec<Project>> {
        todo!()
    }
}
