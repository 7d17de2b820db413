//! `andon demo`: the real board over generated files, in a temporary folder that is removed afterwards.

use tokio::signal::unix::{SignalKind, signal};

use super::Launcher;
use super::output::Outcome;
use super::serve::{self, Listening};
use crate::api::EngineOptions;
use crate::config::{Places, Reach, Source};
use crate::error::Error;

pub async fn run(mut listening: Listening, launcher: &dyn Launcher) -> Outcome {
    // A terminal that closes must not leave the folder behind either.
    let (told, mut hangup) = (serve::told_to_stop()?, signal(SignalKind::hangup())?);
    let stopped = async move {
        tokio::select! {
            () = told => {}
            _ = hangup.recv() => {}
        }
    };
    let folder = tempfile::Builder::new().prefix("andon-demo-").tempdir();
    let folder = folder.map_err(|cause| Error::file("create a folder in", &std::env::temp_dir(), cause))?;
    let places = Places::under(&folder.path().join("andon"), folder.path().join("laptop"));
    let remote = Source { name: "build-box".to_owned(), dir: folder.path().join("build-box") };
    let playing = launcher.play_demo(&places, &remote.dir)?;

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
    let outcome = serve::serve(launch, listening, Reach::default(), stopped, launcher).await;
    playing.abort();
    _ = playing.await;
    outcome
}
