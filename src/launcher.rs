//! Wires the command line, which knows only the API, to the engine, the hub and the demo's files.

use std::sync::Arc;

use async_trait::async_trait;
use utoipa::openapi::OpenApi;

use crate::api::EngineOptions;
use crate::api::backend::Caller;
use crate::api::wire::setup::Hooks;
use crate::api::{Backend, HubOptions, RunningHub, refusal_of_agent};
use crate::claude::command_line::variables_to_drop;
use crate::claude::demo::{Demo, Hook};
use crate::cli::Launcher;
use crate::config::{Places, Source};
use crate::error::{Error, Result};
use crate::hook::Waiter;
use crate::host::{browser, scratch};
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

    fn play_demo(&self) -> Result<(Places, Source)> {
        let folder = scratch::folder("andon-demo-");
        let folder = folder.map_err(|cause| Error::file("create a folder in", &std::env::temp_dir(), cause))?;
        let places = Places::under(&folder.join("andon"), folder.join("laptop"));
        let remote = Source { name: "build-box".to_owned(), dir: folder.join("build-box") };
        let hooks_places = places.clone();
        let hook: Hook = Arc::new(move |petition, claude| {
            _ = Waiter::begin(petition, &hooks_places).map(|waiter| std::thread::spawn(|| waiter.wait(claude)));
        });
        let demo = Demo::create(&places.claude_dir, &remote.dir, &hook);
        let mut demo = demo.map_err(|cause| Error::file("write", &folder, cause))?;
        tokio::spawn(async move {
            loop {
                tokio::time::sleep(Demo::BEAT).await;
                if let Err(cause) = demo.advance() {
                    return tracing::warn!("The demo has stopped moving: {cause}");
                }
            }
        });
        Ok((places, remote))
    }
}
