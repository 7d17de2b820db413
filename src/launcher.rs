//! Wires the command line, which knows only the API, to the engine, the hub and the demo's files.

use std::path::Path;
use std::sync::{Arc, mpsc};

use async_trait::async_trait;
use utoipa::openapi::OpenApi;

use crate::api::EngineOptions;
use crate::api::backend::Caller;
use crate::api::wire::setup::Hooks;
use crate::api::{Backend, HubOptions, RunningHub, refusal_of_agent};
use crate::claude::command_line::variables_to_drop;
use crate::claude::demo::{Demo, Hook};
use crate::cli::Launcher;
use crate::config::Places;
use crate::error::{Error, Result};
use crate::hook::Waiter;
use crate::host::browser;
use crate::{engine, hub};

pub struct MachineLauncher;

#[async_trait]
impl Launcher for MachineLauncher {
    async fn launch(&self, launch: EngineOptions) -> Result<Arc<dyn Backend>> {
        engine::start(launch).await
    }

    async fn start_hub(&self, places: &Places, options: HubOptions) -> Result<Box<dyn RunningHub>> {
        hub::start(places, options).await
    }

    fn hub_openapi(&self) -> OpenApi {
        hub::openapi()
    }

    fn uninstall_hooks(&self, places: &Places) -> Result<Hooks> {
        if engine::is_inside_session(Caller::this_process(), &places.claude_dir) {
            return Err(refusal_of_agent());
        }
        engine::uninstall_hooks(places)
    }

    fn open_browser(&self, link: &str) -> bool {
        browser::open(link, &variables_to_drop())
    }

    fn play_demo(&self, places: &Places, remote: &Path) -> Result<tokio::task::JoinHandle<()>> {
        let (local, places) = (&places.claude_dir, places.clone());
        let (alive, ended) = mpsc::channel();
        let hook: Hook = Arc::new(move |petition, claude| {
            let (Some(waiter), alive) = (Waiter::begin(petition, &places), alive.clone()) else { return };
            std::thread::spawn(move || {
                waiter.wait(claude);
                drop(alive);
            });
        });
        let demo = Demo::create(local, remote, &hook).map_err(|cause| Error::file("write", local, cause))?;
        let mut playing = Playing { demo: Some(demo), waiters_ended: ended };
        Ok(tokio::spawn(async move {
            loop {
                tokio::time::sleep(Demo::BEAT).await;
                if let Some(Err(cause)) = playing.demo.as_mut().map(Demo::advance) {
                    return tracing::warn!("The demo has stopped moving: {cause}");
                }
            }
        }))
    }
}

struct Playing {
    demo: Option<Demo>,
    waiters_ended: mpsc::Receiver<()>,
}

impl Drop for Playing {
    /// A waiter writes as it leaves, which would bring back a folder that was removed.
    fn drop(&mut self) {
        self.demo = None;
        _ = self.waiters_ended.recv();
    }
}
