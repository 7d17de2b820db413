//! Wires the command line, which knows only the API, to the engine and the demo's files.

use std::path::Path;
use std::sync::Arc;

use async_trait::async_trait;

use crate::api::Backend;
use crate::api::wire::setup::Hooks;
use crate::claude::demo::Demo;
use crate::cli::{Launch, Launcher};
use crate::config::Places;
use crate::engine;
use crate::error::{Error, Result};

pub struct MachineLauncher;

#[async_trait]
impl Launcher for MachineLauncher {
    async fn launch(&self, launch: Launch) -> Result<Arc<dyn Backend>> {
        let Launch { places, sources, lock, watches, serves, demo } = launch;
        engine::start(engine::Options { places, sources, lock, watches, serves, demo }).await
    }

    fn uninstall_hooks(&self, places: &Places) -> Result<Hooks> {
        engine::uninstall_hooks(places)
    }

    fn play_demo(&self, local: &Path, remote: &Path) -> Result<tokio::task::JoinHandle<()>> {
        let mut demo = Demo::create(local, remote).map_err(|cause| Error::file("write", local, cause))?;
        Ok(tokio::spawn(async move {
            loop {
                tokio::time::sleep(Demo::BEAT).await;
                if let Err(cause) = demo.advance() {
                    return tracing::warn!("The demo has stopped moving: {cause}");
                }
            }
        }))
    }
}
