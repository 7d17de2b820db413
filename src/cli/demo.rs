//! `andon demo`: the real board over generated files, in a temporary folder that is removed afterwards.

use super::Launcher;
use super::output::Outcome;
use super::serve::{self, Listening};
use crate::api::EngineOptions;
use crate::config::Reach;

pub async fn run(mut listening: Listening, launcher: &dyn Launcher) -> Outcome {
    let (places, remote) = launcher.play_demo()?;
    // The default port is the real board's.
    listening.port = listening.port.or(Some(0));
    let launch = EngineOptions {
        lock: places.try_lock()?,
        places,
        sources: vec![remote],
        watches: true,
        serves: true,
        demo: true,
    };
    serve::serve(launch, listening, Reach::default(), launcher).await
}
